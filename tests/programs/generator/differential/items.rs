//! The structs, helpers, methods and kernel of a program.

use super::Generator;
use super::patterns::Site;
use super::references::Want;
use super::scope::Scope;
use super::types::{Type, U32, U64, UNIT};

/// Nodes in one statement at the top of a function.
const STATEMENT_BUDGET: usize = 22;
const MOST_SCALARS: usize = 8;

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// The struct whose method it is. Its first parameter is then the receiver.
    pub owner: Option<String>,
    /// Without the trace.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub cost: usize,
}

impl Generator {
    pub fn program(&mut self, is_long: bool) {
        let salt = self.below(1000);
        self.item(|this| format!("{} const SALT: u32 = {salt};", this.visibility()), "const SALT: u32 = 4242;");
        self.items.push("const POWERS: [u32; 5] = powers(SALT);\n".to_owned());
        self.aggregates = vec![U32.array(4), U32.array(2)];
        for index in 0..6 {
            let aggregate = self.aggregate_type(index == 2);
            self.aggregates.push(aggregate);
        }
        for owner in self.aggregates.clone() {
            if let Type::Struct(name, _) = &owner {
                let other = if self.chance(50) { owner.clone() } else { owner.reference(false) };
                for receiver in [owner.reference(true), other].into_iter().take(1 + self.below(2)) {
                    self.any_helper(Some(name), vec![receiver], 1);
                }
                if self.chance(60) {
                    self.operator_impls(name, &owner);
                }
            }
        }
        for _ in 0..2 {
            self.any_helper(None, Vec::new(), 2);
        }
        self.kernel(is_long);
    }

    fn visibility(&mut self) -> String {
        let visibility = self.pick(&["", "pub", "pub(crate)"]);
        self.maybe_fragment("vis", visibility)
    }

    /// Adds an item, at times beside a `rival` of the same name that a `cfg` removes.
    pub fn item(&mut self, mut generate: impl FnMut(&mut Self) -> String, rival: &str) {
        let mut attributed = |this: &mut Self| this.inert() + generate(this).trim_start();
        let item = self.fragment("item", |this| Some(attributed(this))).unwrap_or_else(|| attributed(self));
        let mut items = [item, self.removed(20, |_| Some(rival.to_owned())).unwrap_or_default()];
        items.rotate_left(self.below(2));
        self.items.push(items.join("\n") + "\n");
    }

    fn aggregate_type(&mut self, must_be_struct: bool) -> Type {
        let (count, choice) = (2 + self.below(2), if must_be_struct { 0 } else { self.below(11) });
        let parts: Vec<Type> = (0..count).map(|_| self.plain_type()).collect();
        let small = |ty: Type| if ty.scalars() * count > MOST_SCALARS { U32 } else { ty };
        let parts: Vec<Type> = parts.into_iter().map(small).collect();
        match choice {
            0 => self.structure_item(parts),
            1..=3 => Type::Tuple(parts),
            4..=6 => parts[0].array(count),
            7 | 8 => self.enum_item(parts),
            9 => parts[0].option(),
            _ => parts[0].result(),
        }
    }

    fn structure_item(&mut self, parts: Vec<Type>) -> Type {
        let (name, is_tuple) = (self.numbered("Record"), self.chance(25));
        let names = if is_tuple { ["0", "1", "2"] } else { ["x", "r#type", "y"] };
        let fields: Vec<(String, Type)> = names.into_iter().map(str::to_owned).zip(parts).collect();
        let label = |name: &str| if is_tuple { String::new() } else { format!("{name}: ") };
        let (ty, is_generic) = (Type::Struct(name.clone(), fields.clone()), !is_tuple && self.chance(40));
        let (declared, parameters) = if is_generic { (format!("Any{name}"), "<A>") } else { (name.clone(), "") };
        let generate = |this: &mut Self| {
            let written = |(at, (name, ty)): (usize, &(String, Type))| {
                label(name) + &if is_generic && at == 0 { "A".to_owned() } else { this.written(ty) }
            };
            let entries = fields.iter().enumerate().map(written).collect();
            let entries = this.declarations(entries, |this| label(this.pick(&["x", "missing"])) + "u64").join(", ");
            let body = if is_tuple { format!("({entries});") } else { format!(" {{ {entries} }}") };
            format!("{}pub struct {declared}{parameters}{body}", this.derives(&ty))
        };
        self.item(generate, &format!("struct {declared};"));
        let alias = is_generic.then(|| format!("type {name} = {declared}<{}>;\n", self.written(&fields[0].1)));
        let stirring = self.stir_impl(&name, &fields[1].1, &format!("self.{}.stir(by)", fields[0].0));
        self.items.extend(alias.into_iter().chain([stirring]));
        ty
    }

    pub fn derives(&mut self, ty: &Type) -> String {
        // A kernel has no `==` on a `Result`.
        let has_result = ty.mentions(&|ty| matches!(ty, Type::Result(_)));
        self.attribute(if has_result { "derive(Clone, Copy)" } else { "derive(Clone, Copy, PartialEq)" })
    }

    fn operator_impls(&mut self, name: &str, ty: &Type) {
        let sum = self.helper(None, vec![ty.clone(); 2], ty.clone(), 0).name;
        self.items.push(format!(
            "impl std::ops::Add for {name} {{ type Output = Self; fn add(self, other: Self) -> Self {{ {sum}(self, other, &mut 7) }} }}
            impl core::ops::Neg for {name} {{ type Output = {name}; fn neg(self) -> Self::Output {{ self.stirred(9) }} }}
            impl std::ops::Mul<{name}> for u32 {{ type Output = {name}; fn mul(self, other: {name}) -> {name} {{ other.stirred(self) }} }}
            impl std::ops::AddAssign<u32> for {name} {{ fn add_assign(&mut self, by: u32) {{ self.stir(by) }} }}\n"
        ));
        self.with_operators.push(ty.clone());
    }

    /// Declares a trait for one method, and a generic helper that calls it.
    fn method_trait(&mut self, function: &Function) -> String {
        let (name, method) = (self.numbered("Trait"), &function.name);
        let borrow = if let Type::Reference(is_mutable, _) = function.parameters[0] {
            super::syntax::borrow(is_mutable)
        } else {
            ""
        };
        let parameters = (1..).zip(&function.parameters[1..]);
        let (declared, given): (String, String) =
            parameters.map(|(at, ty)| (format!("p{at}: {}, ", self.written(ty)), format!("p{at}, "))).unzip();
        let rest = format!("{declared}trace: &mut u64) -> {}", self.written(&function.result));
        self.items.push(format!(
            "trait {name} {{ fn {method}({borrow}self, {rest}; }}
            fn any_{method}<T: {name}>(own: {borrow}T, {rest} {{ own.{method}({given}trace) }}\n"
        ));
        name + " for "
    }

    fn any_helper(&mut self, owner: Option<&str>, mut parameters: Vec<Type>, statements: usize) {
        for _ in 0..self.below(2) + if owner.is_some() { 0 } else { 2 } {
            let (ty, is_mutable) = (self.plain_type(), self.chance(65));
            parameters.push(match self.below(6) {
                0 | 1 => ty,
                2 => U32.slice().reference(is_mutable),
                _ => ty.reference(is_mutable),
            });
        }
        let result = match self.below(6) {
            0 => UNIT,
            1 | 2 => self.integer_type().result(),
            3 => U32,
            _ => self.plain_type(),
        };
        self.helper(owner, parameters, result, statements);
    }

    /// May be called in the middle of another function.
    pub fn helper(&mut self, owner: Option<&str>, parameters: Vec<Type>, result: Type, statements: usize) -> Function {
        let name = self.numbered("helper");
        let mut function =
            Function { name: name.clone(), owner: owner.map(str::to_owned), parameters, result, cost: 0 };
        let of = if owner.is_some() && self.chance(50) { self.method_trait(&function) } else { String::new() };
        let generate = |this: &mut Self| {
            let outer = std::mem::replace(&mut this.scope, Scope::new(function.result.clone()));
            let (head, body) = (
                this.helper_head(&function, of.is_empty()),
                this.function_body(|this| this.top_statements(statements, 2)),
            );
            function.cost = std::mem::replace(&mut this.scope, outer).cost + 1;
            owner.map_or(format!("{head} {body}"), |owner| format!("impl {of}{owner} {{\n{head} {body}\n}}"))
        };
        self.item(generate, &format!("fn {name}() {{ missing() }}"));
        self.functions.push(function.clone());
        self.functions.extend((!of.is_empty()).then(|| Function {
            name: format!("any_{name}"),
            owner: None,
            ..function.clone()
        }));
        function
    }

    fn helper_head(&mut self, function: &Function, has_visibility: bool) -> String {
        let (own, others) = function.parameters.split_at(usize::from(function.owner.is_some()));
        let receiver = own.first().map_or("", |ty| {
            let (name, is_mutable) = (self.name("self"), ty.is_plain() && self.chance(70));
            self.scope.declare(name, ty.clone(), is_mutable);
            match ty {
                Type::Reference(true, _) => "&mut self, ",
                Type::Reference(false, _) => "&self, ",
                _ if is_mutable => "mut self, ",
                _ => "self, ",
            }
        });
        let (mut bindings, mut parameters) = (Vec::new(), Vec::new());
        for ty in others {
            let pattern = match self.chance(25) {
                true => self.pattern(ty, Site::TEMPORARY, 2, &mut bindings).text,
                false => self.binding(ty, Site::VALUE, &mut bindings),
            };
            parameters.push(format!("{pattern}: {}", self.written(ty)));
        }
        self.bind(bindings);
        let inlining = match self.pick(&["", "", "inline(never)", "inline(always)", "inline"]) {
            "" => String::new(),
            meta => self.attribute(meta),
        };
        let result =
            if function.result == UNIT { String::new() } else { format!(" -> {}", self.written(&function.result)) };
        format!(
            "{inlining}{} fn {}({receiver}{}){result}",
            if has_visibility { self.visibility() } else { String::new() },
            function.name,
            self.with_trace(parameters)
        )
    }

    fn with_trace(&mut self, mut parameters: Vec<String>) -> String {
        parameters.push(format!("{}: &mut u64", self.trace()));
        self.declarations(parameters, |this| this.pick(&["a: u32", "missing: &mut u64"]).to_owned()).join(", ")
    }

    fn top_statements(&mut self, count: usize, depth: u32) -> String {
        let statement = |_| {
            self.scope.budget = STATEMENT_BUDGET;
            self.statement(depth)
        };
        (0..count).map(statement).collect()
    }

    fn function_body(&mut self, statements: impl FnOnce(&mut Self) -> String) -> String {
        let mut lines = self.exercise(0, 0) + &statements(self);
        if self.chance(40) {
            lines.extend(self.attempt(Self::consuming_loop));
        }
        lines += &self.observe_from(0);
        let (result, budget) = (self.scope.result.clone(), STATEMENT_BUDGET / 4);
        self.scope.budget = budget;
        let tail = if result == UNIT { String::new() } else { self.expected_value(&result, 2).text };
        format!("{{\n{lines}{tail}\n}}")
    }

    /// Its signature is the one that the test calls.
    fn kernel(&mut self, is_long: bool) {
        self.scope = Scope::new(U64);
        let (mut bindings, mut parameters) = (Vec::new(), Vec::new());
        for ty in [U32, U32.array(4).reference(true), U32.slice().reference(false), U32.array(2).reference(false)] {
            parameters.push(format!("{}: {}", self.binding(&ty, Site::VALUE, &mut bindings), self.written(&ty)));
        }
        self.bind(bindings);
        let parameters = self.with_trace(parameters);
        let body = self.function_body(|this| {
            let types = [&[U32, U32][..], &this.aggregates].concat();
            let mut lines: String = types.into_iter().map(|ty| this.declaration_of(ty, 0) + ";\n").collect();
            lines += &if is_long { this.long_stretch() } else { this.top_statements(4, 3) };
            for function in this.functions.clone() {
                this.scope.budget = STATEMENT_BUDGET / 2;
                lines.extend(this.attempt(|this| this.observed_call(&function, 1)));
            }
            lines + &this.top_statements(2, 3)
        });
        self.items.push(format!("{}pub fn program({parameters}) -> u64 {body}\n", super::KERNEL));
    }

    /// Hundreds of statements in a block in a loop, with jumps out of both.
    fn long_stretch(&mut self) -> String {
        self.scope.jump_rarity = 30;
        let unit = Want::plain(&UNIT);
        let stretch = |this: &mut Self, inner: &dyn Fn(&mut Self) -> Option<String>| {
            this.scoped(|this| {
                let lines = this.top_statements(20, 1) + &inner(this)? + "\n" + &this.top_statements(20, 1);
                Some(format!("{{\n{lines}{}}}", this.observe_from(this.scope.block_start)))
            })
        };
        let block =
            |this: &mut Self| this.target(false, &unit, |this| stretch(this, &|this| Some(this.top_statements(20, 2))));
        let looping = self.target(true, &unit, |this| {
            Some(format!("for _ in 0..2u32 {}\n", this.repeated(2, |this| stretch(this, &block))?))
        });
        looping.expect("a block without a value borrows nothing")
    }
}

//! Statements. Each leaves the loans as it found them.

use std::ops::Range;

use super::Generator;
use super::references::Want;
use super::types::{Type, U32, UNIT};
use super::values::WRAPPING_OPERATORS;

impl Generator {
    pub fn statements(&mut self, count: Range<usize>, depth: u32) -> String {
        let count = count.start + if self.scope.budget == 0 { 0 } else { self.below(count.len()) };
        (0..count).map(|_| self.statement(depth)).collect()
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let depth = self.spend(depth);
        self.scope.cost += self.scope.rounds;
        let removed = self.removed(4, |this| match this.below(3) {
            0 => Some(this.declaration(0) + ";\n"),
            1 => this.block(&Want::plain(&UNIT), 0).filter(|block| block.starts_with('{')).map(|block| block + "\n"),
            _ => Some(format!("mix(missing, {});\n", this.trace())),
        });
        let kept = loop {
            if let Some(statement) = self.attempt(|this| this.any_statement(depth)) {
                break statement;
            }
        };
        removed.unwrap_or_default() + &kept
    }

    fn any_statement(&mut self, depth: u32) -> Option<String> {
        let inner = depth.saturating_sub(1);
        let simple = |this: &mut Self, generate: &dyn Fn(&mut Self) -> Option<String>| {
            Some(this.fragment("stmt", generate).or_else(|| generate(this))? + ";\n")
        };
        match self.below(if depth == 0 { 13 } else { 32 }) {
            0 | 1 => simple(self, &|this| Some(this.inert() + &this.declaration(depth))),
            2 if self.chance(25) => simple(self, &|this| this.stirring(inner)),
            3 if self.chance(25) => simple(self, &|this| Some(this.assertion(inner))),
            4 if self.chance(40) => simple(self, &|this| this.overloaded_assignment(inner)),
            2..=5 => simple(self, &|this| this.assignment(depth)),
            6 => self.shadowing(depth),
            9 | 10 if matches!(self.scope.result, Type::Result(_)) => Some(self.propagation(depth)),
            7 | 8 => self.call_statement(inner),
            9..=11 => self.rebinding(depth),
            12 | 13 => self.jump(inner),
            14..=21 => self.borrowing_section(inner),
            22..=26 => Some(self.control(&Want::plain(&UNIT), inner)?.text + "\n"),
            27..=30 if self.scope.rounds < 100 => self.for_loop(inner),
            31 if self.scope.rounds < 100 => self.while_loop(inner),
            _ => None,
        }
    }

    /// A `let` of a plain type, without a semicolon.
    pub fn declaration(&mut self, depth: u32) -> String {
        let ty = self.plain_type();
        self.declaration_of(ty, depth)
    }

    pub fn declaration_of(&mut self, ty: Type, depth: u32) -> String {
        let (annotation, value) = if self.chance(35) {
            (format!(": {}", self.written(&ty)), self.expected_value(&ty, depth))
        } else {
            (String::new(), self.value(&ty, depth))
        };
        let (name, is_mutable) = (self.fresh_name(&[]), self.chance(90));
        let id = self.scope.declare(name, ty, is_mutable);
        format!("let {}{}{annotation} = {}", if is_mutable { "mut " } else { "" }, self.variable(id), value.text)
    }

    fn propagation(&mut self, depth: u32) -> String {
        let (ty, trace) = (self.plain_type(), self.trace());
        let value = self.value(&ty.result(), depth).followed_by("?");
        self.observation(&value, &ty, &trace).trim_end().to_owned() + "\n"
    }

    fn shadowing(&mut self, depth: u32) -> Option<String> {
        let mut candidates = self.usable(true);
        candidates.retain(|&id| self.scope.variables[id].ty.is_plain());
        let id = (!candidates.is_empty()).then(|| self.pick(&candidates))?;
        let (name, ty) = (self.scope.variables[id].name.clone(), self.scope.variables[id].ty.clone());
        // `self` cannot be declared.
        (self.spell(&name) != "self").then_some(())?;
        let (observation, value) = (self.observe(id), self.value(&ty, depth).text);
        let id = self.scope.declare(name, ty, true);
        Some(format!("{observation}let mut {} = {value};\n", self.variable(id)))
    }

    /// Without a semicolon. Rust evaluates the right side first, unless the operator is a trait's method.
    pub fn assignment(&mut self, depth: u32) -> Option<String> {
        self.attempt(|this| {
            this.ending_loans(|this| {
                let choice = this.below(12);
                let ty =
                    this.type_in_scope(
                        true,
                        |ty| if choice < 5 { ty.is_plain() } else { matches!(ty, Type::Integer(_)) },
                    )?;
                let (operator, value) = match choice {
                    0 => return this.destructuring_assignment(&ty, depth),
                    1..=4 => ("", this.expected_value(&ty, depth)),
                    5 => (this.pick(&["<<", ">>"]), this.value(&U32, depth)),
                    6 => (this.pick(&["/", "%"]), this.divisor(&ty, depth)),
                    7 | 8 => {
                        let (place, operator) = (this.target_place(&ty, depth)?, this.pick(&WRAPPING_OPERATORS));
                        return Some(format!(
                            "{place} {operator}= {}",
                            this.operand(&ty.reference(false), depth)?.text
                        ));
                    }
                    _ => (this.pick(&WRAPPING_OPERATORS), this.value(&ty, depth)),
                };
                Some(format!("{} {operator}= {}", this.target_place(&ty, depth)?, value.text))
            })
        })
    }

    fn overloaded_assignment(&mut self, depth: u32) -> Option<String> {
        let types = self.with_operators.clone();
        self.ending_loans(|this| {
            let place = this.place(true, depth, |ty| types.contains(ty))?.expression.text;
            Some(format!("{place} += {}", this.value(&U32, depth).text))
        })
    }

    fn target_place(&mut self, ty: &Type, depth: u32) -> Option<String> {
        Some(self.place(true, depth, |own| own == ty)?.expression.text)
    }

    fn destructuring_assignment(&mut self, first: &Type, depth: u32) -> Option<String> {
        let is_array = self.chance(40);
        let second = if is_array { first.clone() } else { self.type_in_scope(true, Type::is_plain)? };
        let ty = if is_array { first.array(2) } else { Type::Tuple(vec![first.clone(), second.clone()]) };
        let value = self.value(&ty, depth).into_temporary().text;
        let first = self.ending_loans(|this| this.target_place(first, depth))?;
        let second = if self.chance(20) { "_".to_owned() } else { self.target_place(&second, depth)? };
        Some(if is_array { format!("[{first}, {second}] = {value}") } else { format!("({first}, {second}) = {value}") })
    }

    /// Uses the variables from `first` on: writes through their mutable references, and passes two to one helper.
    pub fn exercise(&mut self, first: usize, depth: u32) -> String {
        let mut lines = self.pass_pair(first).unwrap_or_default();
        for id in first..self.scope.variables.len() {
            // The right side is evaluated first, but it names no variable.
            let Some(place) = self.ending_loans(|this| this.referent_of(id, depth.min(1))) else { continue };
            let change = match place.ty {
                Type::Bool => "^= true".to_owned(),
                _ => format!("{}= {}", self.pick(&["+", "-", "^"]), 1 + self.below(120)),
            };
            lines += &format!("{} {change};\n", place.expression.text);
        }
        lines
    }
}

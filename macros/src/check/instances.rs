//! Gives each function its type arguments, and each call of a trait's method its `impl`.
//!
//! Every function of the block is a root, at its own parameters, so that whatever depends on the whole call graph is
//! reported here and not in a block that imports it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::Span;

use super::{Checker, Declaration, body};
use crate::ir::{
    Callee, Code, Constant, Constraint, Function, GENERATED, Header, Home, Id, Passing, Place, Predicate, Proof, Role,
    Root, Rule, Site, Statement, Unifier, Value, any_statement, walk_mut,
};
use crate::limits::{MAX_CALL_DEPTH, MAX_CALL_PATHS, MAX_TYPE_DEPTH, with_stack};
use crate::passes;
use crate::types::{Bound, Derivation, Generic, Type};

/// The parameters of a root, which stay unknown in all that it leads to.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub generics: Vec<Generic>,
    pub predicates: Vec<Predicate>,
    assumed: Vec<Predicate>,
}

#[derive(Clone, Copy)]
enum State {
    Open,
    /// It has an error, which is reported.
    Broken,
    Done(usize),
}

/// What callers need to know of an instance.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// The longest chain of calls from it.
    depth: usize,
    /// The chains of calls, the empty one included, at whose end it can fail. 0 if it cannot.
    paths: u32,
}

/// A function, its generic arguments, and the context of its call.
type Key = (Id, Vec<Type>, Option<Rc<Context>>);

#[derive(Default)]
pub struct Instances {
    states: HashMap<Key, State>,
    reaches: Vec<Reach>,
    /// The value of each instance that is a constant.
    values: HashMap<usize, Option<Id>>,
}

impl Checker<'_> {
    pub fn context(&self, generics: Vec<Generic>, predicates: Vec<Predicate>) -> Rc<Context> {
        Rc::new(Context { assumed: self.program.implied(&predicates), generics, predicates })
    }

    pub fn instantiate_all(&mut self) {
        for index in 0..self.items.functions.len() {
            let id: Id = self.own(index);
            if let Some(instance) = self.root(id).filter(|_| self.program.functions[id].role == Role::Constant) {
                self.value_of(instance, self.program.functions[id].header.name.span());
            }
        }
    }

    /// A function at its own parameters. `None` after an error, or where it has no body.
    pub fn root(&mut self, id: Id) -> Option<usize> {
        let Function { header, generics, predicates, .. } =
            self.program.functions.get(id).filter(|each| each.has_body)?;
        let (context, span) = (self.context(generics.clone(), predicates.clone()), header.name.span());
        self.instance(id, Generic::types(&context.generics), &context, span)
    }

    /// `blame` is the call in this block that has fixed the arguments.
    pub fn instance(&mut self, id: Id, arguments: Vec<Type>, context: &Rc<Context>, blame: Span) -> Option<usize> {
        let key = (id, arguments.clone(), arguments.iter().any(Type::is_generic).then(|| context.clone()));
        match self.instances.states.get(&key) {
            Some(State::Done(instance)) => return Some(*instance),
            Some(State::Broken) => return None,
            None if arguments.iter().all(|ty| ty.depth() <= MAX_TYPE_DEPTH) => {}
            // Its own block has said so.
            _ if id.block != self.program.block && !self.program.is_valid => return None,
            _ => {
                let name = &self.program.functions[id].header.name;
                self.diagnostics.at(
                    blame,
                    format!("this call makes `{name}` recursive, and kernels have no recursion; write a loop"),
                );
                return None;
            }
        }
        self.instances.states.insert(key.clone(), State::Open);
        let context: Rc<Context> = key.2.clone().unwrap_or_default();
        let instance: Option<usize> = with_stack(|| self.make_instance(id, &arguments, &context, blame));
        self.instances.states.insert(key, instance.map_or(State::Broken, State::Done));
        instance
    }

    fn make_instance(&mut self, id: Id, arguments: &[Type], context: &Rc<Context>, blame: Span) -> Option<usize> {
        let mut name = self.program.functions[id].header.name.clone();
        name.set_span(blame);
        self.declared(Declaration::Body(id), &name).then_some(())?;
        let (mut function, errors) = (self.program.functions[id].clone(), self.diagnostics.count());
        // Only these can make more constant than it was where it is written.
        let mut may_fold: bool =
            function.generics.iter().any(|generic| matches!(generic.bound, Bound::Any | Bound::Number(_)));
        let fixed =
            |checker: &Self, ty: &Type| checker.program.normalised(&ty.substituted(arguments), &context.assumed);
        function.parameters.iter_mut().for_each(|parameter| parameter.ty = fixed(self, &parameter.ty));
        function.result = fixed(self, &function.result);
        (function.generics, function.predicates) = (context.generics.clone(), context.predicates.clone());
        if !function.has_body {
            body::check_built_in(self, &mut function, blame);
        } else if !arguments.is_empty() {
            function.code.map_types(|ty| fixed(self, ty));
        }
        function.is_sound.then_some(())?;

        let is_at_home: bool =
            id.block == self.program.block && arguments == Generic::types(&self.program.functions[id].generics);
        let blame: Option<Span> = (!is_at_home).then_some(blame);
        if arguments.iter().any(Type::has_atomic) {
            self.refuse_copied_atomics(&function.code, blame);
        }
        if !is_at_home {
            self.refuse_shown_secrets(&function.code, blame);
        }
        let mut constraints: Vec<Constraint> = std::mem::take(&mut function.constraints);
        if function.has_body {
            constraints
                .iter_mut()
                .for_each(|constraint| constraint.rule = constraint.rule.map_types(|ty| fixed(self, ty)));
        }
        constraints.extend(self.existence_of_types(&function.code));
        for Constraint { rule, message, span } in constraints {
            let message: String = format!("in `{}`, {message}", function.header.name);
            self.settle(Constraint { rule, message, span: blame.unwrap_or(span) }, &mut function.constraints);
        }
        (self.diagnostics.count() == errors).then_some(())?;
        let reach: Reach =
            self.link_calls(&mut function.code, context, blame, &mut function.constraints, &mut may_fold)?;
        if may_fold {
            walk_mut(&mut function.code.statements, &mut |statement| {
                if let (Statement::Loop(_, Some(unroll)), Some(blame)) = (statement, blame) {
                    unroll.span = blame;
                }
            });
            function.code =
                passes::simplified(&function.code, function.parameters.len(), &self.program, self.diagnostics);
        }
        (self.diagnostics.count() == errors).then_some(())?;
        function.is_imported = id.block != self.program.block;
        self.program.instances.push(function);
        self.instances.reaches.push(reach);
        Some(self.program.instances.len() - 1)
    }

    pub fn refuse_copied_atomics(&mut self, code: &Code, blame: Option<Span>) {
        fn holds_one(ty: &Type) -> bool {
            matches!(ty, Type::Atomic(_)) || !matches!(ty, Type::Reference(..)) && ty.children().iter().any(holds_one)
        }
        if let Some(copy) = code.locals.iter().find(|local| local.passing == Passing::Value && holds_one(&local.ty)) {
            let problem: &str = "an atomic is not `Copy`; borrow it with `&`, or read it with `.load()`";
            self.diagnostics.at(blame.unwrap_or(copy.span), problem);
        }
    }

    /// The rules that the derived widths and generic lengths in some code bring.
    fn existence_of_types(&self, code: &Code) -> Vec<Constraint> {
        let (mut seen, mut found): (HashSet<Type>, Vec<Constraint>) = Default::default();
        for local in &code.locals {
            let mut pending: Vec<Type> =
                if matches!(local.ty, Type::Scalar(_)) { continue } else { vec![local.ty.clone()] };
            while let Some(ty) = pending.pop() {
                if seen.insert(ty.clone()) {
                    pending.extend(ty.children().iter().cloned().chain(self.program.inner_types(&ty)));
                    let is_open: bool =
                        matches!(ty, Type::Derived(Derivation::Double | Derivation::Half | Derivation::Width, _));
                    if is_open || ty.has_generic_len() || ty.known_len() == Some(0) {
                        found.push(Constraint {
                            message: self.non_existence(&ty),
                            rule: Rule::Exists(ty),
                            span: local.span,
                        });
                    }
                }
            }
        }
        found
    }

    /// Makes the calls of a constant's code those of instances. Gives whether that succeeds.
    pub fn link_initialiser(&mut self, code: &mut Code, context: &Rc<Context>) -> bool {
        self.link_calls(code, context, None, &mut Vec::new(), &mut false).is_some()
    }

    /// Also numbers the chains of calls, as Ball and Larus number paths ("Efficient path profiling", 1996).
    fn link_calls(
        &mut self,
        code: &mut Code,
        context: &Rc<Context>,
        blame: Option<Span>,
        constraints: &mut Vec<Constraint>,
        has_constants: &mut bool,
    ) -> Option<Reach> {
        let can_fail = |statement: &Statement| {
            matches!(statement, Statement::Fail(..) | Statement::Let(_, Value::Operation { site: Some(_), .. }))
        };
        let (mut reach, mut is_sound) =
            (Reach { depth: 0, paths: any_statement(&code.statements, can_fail).into() }, true);
        let mut numbers: HashMap<(Option<Rc<Site>>, usize), u32> = HashMap::new();
        let Code { locals, statements, .. } = code;
        walk_mut(statements, &mut |statement| {
            let Statement::Let(local, value) = statement else { return };
            let Value::Call { callee, site, path, .. } = value else { return };
            let (Callee::Declared(id, arguments), span) = (&*callee, blame.unwrap_or(locals[*local].span)) else {
                return;
            };
            let Some((id, arguments)) = self.dispatched(*id, arguments, context, span) else { return };
            let Some(instance) = self.instance(id, arguments, context, span) else { return is_sound = false };
            let (called, below) = (&self.program.instances[instance], self.instances.reaches[instance]);
            if called.role == Role::Constant && called.generics.is_empty() {
                let Some(constant) = self.value_of(instance, span) else { return is_sound = false };
                return (*value, *has_constants) =
                    (Value::Read(Place { root: Root::Constant(constant), steps: Vec::new() }), true);
            }
            for inherited in &called.constraints {
                if constraints.iter().all(|known| known.rule != inherited.rule) {
                    constraints.push(inherited.clone());
                }
            }
            if below.depth == MAX_CALL_DEPTH {
                self.diagnostics.at(span, format!("calls nest at most {MAX_CALL_DEPTH} deep; write a loop"));
            }
            (*callee, reach.depth) = (Callee::Instance(instance), reach.depth.max(below.depth + 1));
            if below.paths > 0 {
                *path = *numbers.entry((site.clone(), instance)).or_insert_with(|| {
                    let first: u32 = reach.paths.max(1);
                    reach.paths = first.saturating_add(below.paths);
                    first
                });
            }
        });
        if reach.paths > MAX_CALL_PATHS {
            walk_mut(statements, &mut |statement| {
                if let Statement::Let(_, Value::Call { path, .. }) = statement {
                    *path = 0;
                }
            });
        }
        is_sound.then_some(reach)
    }

    /// The function that a call means, with its arguments. `None` where only a bound says that there is one.
    fn dispatched(&mut self, id: Id, arguments: &[Type], context: &Context, span: Span) -> Option<(Id, Vec<Type>)> {
        let Home::Trait(of) = self.program.functions[id].home else { return Some((id, arguments.to_vec())) };
        self.declare_impls();
        let (outer, own) = arguments.split_at(self.program.traits[of].generics.len());
        let proofs: Vec<Proof> =
            self.program.proofs(&Predicate::new(of, outer.to_vec()), &context.assumed, &Unifier::default());
        let Proof::Impl(implementation, given) =
            proofs.into_iter().find(|proof| !matches!(proof, Proof::Assumed(_)))?
        else {
            return Some((id, arguments.to_vec()));
        };
        let mut name = self.program.functions[id].header.name.clone();
        name.set_span(span);
        match self.member_named(&self.program.impls[implementation].members, &name) {
            _ if !self.program.impls[implementation].is_sound => None,
            Some(member) => self
                .declared(Declaration::Item(crate::ir::Item::Function(member)), &name)
                .then(|| (member, [&given, own].concat())),
            None => self.program.functions[id].has_body.then(|| (id, arguments.to_vec())),
        }
    }

    /// Computes a constant that has its type arguments, once.
    fn value_of(&mut self, instance: usize, span: Span) -> Option<Id> {
        if let Some(known) = self.instances.values.get(&instance) {
            return *known;
        }
        let Function { header, result, code, .. } =
            Some(&self.program.instances[instance]).filter(|each| each.generics.is_empty())?.clone();
        let constant = self.evaluated(&code, span).map(|value| Constant {
            header: Header::hidden(header.name),
            owner: None,
            ty: result,
            value: Some(value),
        });
        let id: Option<Id> = constant.map(|constant| self.program.constants.push(GENERATED, constant));
        self.instances.values.insert(instance, id);
        id
    }
}

//! Places: a variable or a reference, followed by fields, indices and dereferences.

use super::Generator;
use super::references::{Lenders, Temporaries, Want};
use super::syntax::Expression;
use super::types::{Type, USIZE};

#[derive(Clone, PartialEq)]
enum Step {
    Field(String),
    /// With the length of an array.
    Index(Option<usize>),
    Dereference,
}

#[derive(Clone)]
struct Path {
    steps: Vec<Step>,
    ty: Type,
    is_mutable: bool,
    is_behind_shared: bool,
}

pub struct Place {
    pub expression: Expression,
    /// Without its last `*`, for where Rust supplies it.
    pub implicit: Expression,
    /// Whether it ends with a `*`.
    pub is_referent: bool,
    pub starts_at_variable: bool,
    pub ty: Type,
}

fn paths(ty: &Type, is_mutable: bool) -> Vec<Path> {
    let mut all = vec![Path { steps: Vec::new(), ty: ty.clone(), is_mutable, is_behind_shared: false }];
    let mut next = 0;
    while let Some(path) = all.get(next).cloned() {
        let then = |step: Step, ty: &Type| Path { steps: [&path.steps[..], &[step]].concat(), ty: ty.clone(), ..path };
        match &path.ty {
            Type::Array(element, len) => all.push(then(Step::Index(Some(*len)), element)),
            Type::Slice(element) => all.push(then(Step::Index(None), element)),
            Type::Tuple(parts) => {
                all.extend(parts.iter().enumerate().map(|(at, ty)| then(Step::Field(at.to_string()), ty)))
            }
            Type::Struct(_, fields) => all.extend(fields.iter().map(|(name, ty)| then(Step::Field(name.clone()), ty))),
            Type::Reference(is_mutable, to) => {
                let is_behind_shared = path.is_behind_shared || !is_mutable;
                all.push(Path { is_mutable: !is_behind_shared, is_behind_shared, ..then(Step::Dereference, to) });
            }
            Type::Bool | Type::Integer(_) | Type::Enum(..) | Type::Option(_) | Type::Result(_) => {}
        }
        next += 1;
    }
    all
}

impl Generator {
    /// Prefers recent variables and those that hold references.
    fn choose_path(
        &mut self,
        is_mutable: bool,
        lenders: &Lenders,
        fits: impl Fn(&Type) -> bool,
    ) -> Option<(usize, Path)> {
        let mut candidates: Vec<(usize, usize)> = Vec::new();
        for id in self.usable(is_mutable) {
            let reach = if self.scope.variables[id].ty.is_plain() { 4 } else { 16 };
            candidates.push((id + self.below(reach + self.scope.variables.len()), id));
        }
        candidates.sort_unstable();
        candidates.into_iter().rev().find_map(|(_, id)| {
            let variable = &self.scope.variables[id];
            let mut found = paths(&variable.ty, variable.is_mutable);
            found.retain(|path| {
                let is_lent = lenders.lends(id, is_mutable, path.steps.contains(&Step::Dereference));
                is_lent && (path.is_mutable || !is_mutable) && fits(&path.ty)
            });
            (!found.is_empty()).then(|| (id, self.pick(&found)))
        })
    }

    pub fn type_in_scope(&mut self, is_mutable: bool, fits: impl Fn(&Type) -> bool) -> Option<Type> {
        self.choose_path(is_mutable, &self.lenders(Temporaries::None), fits).map(|(_, path)| path.ty)
    }

    /// A place for use within the present statement. Its loans stay in force.
    pub fn place(&mut self, is_mutable: bool, depth: u32, fits: impl Fn(&Type) -> bool) -> Option<Place> {
        self.lent_place(is_mutable, &self.lenders(Temporaries::None), depth, fits)
    }

    pub fn lent_place(
        &mut self,
        is_mutable: bool,
        lenders: &Lenders,
        depth: u32,
        fits: impl Fn(&Type) -> bool,
    ) -> Option<Place> {
        let (id, path) = self.choose_path(is_mutable, lenders, &fits)?;
        if depth > 0
            && path.ty.is_plain()
            && self.chance(20)
            && let Some(place) = self.attempt(|this| this.chosen_place(id, &path, is_mutable, lenders, depth - 1))
        {
            return Some(place);
        }
        Some(self.follow_variable(id, &path, is_mutable, depth))
    }

    /// A place behind this variable's mutable references.
    pub fn referent_of(&mut self, id: usize, depth: u32) -> Option<Place> {
        let mut found = paths(&self.scope.variables[id].ty, false);
        found.retain(|path| path.is_mutable && matches!(path.ty, Type::Integer(_) | Type::Bool));
        (self.can_use(id, true) && !found.is_empty()).then(|| {
            let path = self.pick(&found);
            self.follow_variable(id, &path, true, depth)
        })
    }

    /// This variable, or a part of it that holds references and lies behind none.
    pub fn slot_of(&mut self, ty: &Type) -> (Type, impl FnOnce(&mut Self, Expression) -> String + use<>) {
        let mut found = paths(ty, true);
        found.retain(|path| !path.ty.is_plain() && !path.steps.contains(&Step::Dereference));
        let path = self.pick(&found);
        (path.ty.clone(), move |this: &mut Self, root: Expression| this.follow(root, &path, 1).expression.text)
    }

    fn follow_variable(&mut self, id: usize, path: &Path, is_mutable: bool, depth: u32) -> Place {
        let root = Expression::postfix(self.variable(id));
        let place = self.ending_loans(|this| {
            // An index may change the array that it indexes, but not the references on the way there.
            if !this.scope.variables[id].ty.is_plain() {
                this.scope.lend(id, false);
            }
            this.follow(root, path, depth)
        });
        self.scope.lend(id, is_mutable);
        Place { starts_at_variable: true, ..place }
    }

    /// Starts at a reference that is chosen at run time, to the type of something along `model`.
    fn chosen_place(
        &mut self,
        id: usize,
        model: &Path,
        is_mutable: bool,
        lenders: &Lenders,
        depth: u32,
    ) -> Option<Place> {
        let mut along = paths(&self.scope.variables[id].ty, true);
        along.retain(|path| path.ty.is_plain() && model.steps.starts_with(&path.steps));
        let mut ty = self.pick(&along).ty.reference(is_mutable);
        if self.chance(35) {
            ty = if self.chance(60) { ty.array(2) } else { Type::Tuple(vec![self.integer_type(), ty]) };
        }
        let mut found = paths(&ty, false);
        found.retain(|path| path.ty == model.ty && path.steps.contains(&Step::Dereference));
        let root = self.expression(&Want { ty, lenders: lenders.with(Temporaries::None) }, depth.max(1))?;
        let path = self.pick(&found);
        Some(self.follow(root, &path, depth))
    }

    fn follow(&mut self, root: Expression, path: &Path, depth: u32) -> Place {
        let (mut explicit, mut implicit) = (root.clone(), root);
        for step in &path.steps {
            let base = if self.chance(75) { &implicit } else { &explicit };
            let next = match step {
                Step::Dereference => {
                    implicit = explicit.clone();
                    explicit = Expression::prefix("*", &explicit);
                    continue;
                }
                Step::Field(name) => base.followed_by(&format!(".{name}")),
                Step::Index(Some(len)) if self.chance(if depth == 0 { 65 } else { 35 }) => {
                    base.followed_by(&format!("[{}]", self.below(*len)))
                }
                Step::Index(len) => {
                    // A slice is always reached from a variable, so naming it twice has no effect.
                    let len =
                        len.map_or_else(|| base.followed_by(".len()"), |len| Expression::postfix(len.to_string()));
                    let index = if depth == 0 { self.noise().cast("usize") } else { self.value(&USIZE, depth - 1) };
                    base.followed_by(&format!("[{}]", index.binary("%", &len).text))
                }
            };
            (explicit, implicit) = (next.clone(), next);
        }
        Place {
            expression: explicit.into_place(),
            implicit: implicit.into_place(),
            is_referent: path.steps.last() == Some(&Step::Dereference),
            starts_at_variable: false,
            ty: path.ty.clone(),
        }
    }
}

//! Expressions that may hold references. Their loans stay in force until whoever asked for them is done.

use super::Generator;
use super::places::Place;
use super::syntax::{Expression, borrow};
use super::types::Type;

/// Whether a reference to a temporary would live long enough.
#[derive(Clone, Copy, PartialEq)]
pub enum Temporaries {
    None,
    /// To the end of the statement, unless a block or a branch ends first.
    InStatement,
    /// As long as the `let` that takes them, through blocks and branches too.
    Extended,
}

/// What a reference may point to.
#[derive(Clone)]
pub struct Lenders {
    /// Variables that live long enough, each with whether it may be lent mutably.
    pub variables: Vec<(usize, bool)>,
    /// Variables that do not, but whose referents do.
    pub referents: Vec<usize>,
    pub temporaries: Temporaries,
}

impl Lenders {
    pub fn lends(&self, id: usize, is_mutable: bool, is_referent: bool) -> bool {
        self.variables.iter().any(|&(lender, can_change)| lender == id && (can_change || !is_mutable))
            || is_referent && self.referents.contains(&id)
    }

    pub fn with(&self, temporaries: Temporaries) -> Lenders {
        Lenders { temporaries, ..self.clone() }
    }
}

#[derive(Clone)]
pub struct Want {
    pub ty: Type,
    pub lenders: Lenders,
}

impl Want {
    pub fn plain(ty: &Type) -> Want {
        let lenders = Lenders { variables: Vec::new(), referents: Vec::new(), temporaries: Temporaries::None };
        Want { ty: ty.clone(), lenders }
    }

    pub fn part(&self, ty: &Type) -> Want {
        Want { ty: ty.clone(), lenders: self.lenders.clone() }
    }

    pub fn without_temporaries(&self) -> Want {
        Want { ty: self.ty.clone(), lenders: self.lenders.with(Temporaries::None) }
    }

    pub fn in_block(&self) -> Want {
        if self.lenders.temporaries == Temporaries::Extended { self.clone() } else { self.without_temporaries() }
    }
}

impl Generator {
    /// Everything that is in scope.
    pub fn lenders(&self, temporaries: Temporaries) -> Lenders {
        let variables = (0..self.scope.variables.len()).map(|id| (id, true)).collect();
        Lenders { variables, referents: Vec::new(), temporaries }
    }

    /// For use within the present statement.
    pub fn operand(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        self.expression(&Want { ty: ty.clone(), lenders: self.lenders(Temporaries::InStatement) }, depth)
    }

    /// Fails only for a type that holds references, when too little is free to be borrowed.
    pub fn expression(&mut self, want: &Want, depth: u32) -> Option<Expression> {
        if want.ty.is_plain() {
            return Some(self.value(&want.ty, depth));
        }
        if let Some(fragment) = self.operand_fragment("expr", |this| this.expression(want, depth)) {
            return Some(fragment);
        }
        let depth = self.spend(depth);
        let indirect = match self.below(20) {
            0..=7 if depth > 0 => self.attempt(|this| this.control(want, depth - 1)),
            8 if depth > 0 && !want.ty.is_slice_reference() => self.attempt(|this| this.unpacked(want, depth - 1)),
            9 | 10 if depth > 0 => self.attempt(|this| this.matched_part(want, depth - 1)),
            11 | 12 => self.moved(want),
            13..=16 if want.ty.is_copy() => {
                self.lent_place(false, &want.lenders, depth, |ty| *ty == want.ty).map(|place| place.expression)
            }
            _ => None,
        };
        indirect.or_else(|| {
            self.attempt(|this| match &want.ty {
                Type::Reference(is_mutable, to) => this.borrowed(*is_mutable, &want.part(to), depth),
                _ => this.aggregate(want, depth),
            })
        })
    }

    fn moved(&mut self, want: &Want) -> Option<Expression> {
        // `&mut &T` is invariant, so mixing two of them would tie the lifetimes of their referents.
        let is_invariant = want.ty.mentions(&|ty| matches!(ty, Type::Reference(true, to) if !to.is_plain()));
        let id = self.movable(|ty| *ty == want.ty && !is_invariant, &want.lenders)?;
        Some(Expression::postfix(self.variable(id)).into_place())
    }

    /// Ends the life of a variable that is not `Copy`.
    pub fn movable(&mut self, fits: impl Fn(&Type) -> bool, lenders: &Lenders) -> Option<usize> {
        let id = self.usable(true).into_iter().rfind(|&id| {
            let variable = &self.scope.variables[id];
            let is_once = variable.repeats == self.scope.repeats;
            is_once && !variable.ty.is_copy() && fits(&variable.ty) && lenders.lends(id, true, true)
        })?;
        self.scope.variables[id].is_live = false;
        Some(id)
    }

    fn borrowed(&mut self, is_mutable: bool, referent: &Want, depth: u32) -> Option<Expression> {
        let element = if let Type::Slice(element) = &referent.ty { Some(&**element) } else { None };
        let fits = |ty: &Type| *ty == referent.ty || matches!(ty, Type::Array(own, _) if Some(&**own) == element);
        let is_invariant = is_mutable && element.is_none() && !referent.ty.is_plain();
        let has_temporaries = referent.lenders.temporaries != Temporaries::None;
        let prefers_temporary = has_temporaries && self.chance(10);
        if !is_invariant
            && !prefers_temporary
            && let Some(place) = self.lent_place(is_mutable, &referent.lenders, depth, fits)
        {
            let whole = if element.is_some() && self.chance(50) { self.sub_slice(&place) } else { place.expression };
            return Some(Expression::prefix(borrow(is_mutable), &whole));
        }
        has_temporaries.then_some(())?;
        let ty = element.map_or(referent.ty.clone(), |element| element.array(1 + self.below(3)));
        let mut value = self.expression(&referent.part(&ty), depth.saturating_sub(1))?.into_temporary();
        // Rust would expect each branch to be a slice already.
        if element.is_some() {
            value = Expression::postfix(format!("({},).0", value.text));
        }
        Some(Expression::prefix(borrow(is_mutable), &value))
    }

    /// Never an empty one.
    fn sub_slice(&mut self, whole: &Place) -> Expression {
        let len = if let Type::Array(_, len) = whole.ty { len } else { 1 };
        let at = self.noise().cast("usize").with_number("%", len).text;
        let range = self.pick(&[format!("{at}.."), format!("..={at}"), format!("{}..{len}", len / 2), "..".to_owned()]);
        whole.expression.followed_by(&format!("[{range}]"))
    }

    /// Puts a value into a tuple, an `Option` or a `Result`, and takes it out again.
    pub fn unpacked(&mut self, want: &Want, depth: u32) -> Option<Expression> {
        let want = want.without_temporaries();
        if self.chance(35) {
            let pair = Type::Tuple(vec![self.integer_type(), want.ty.clone()]);
            let pair = self.expression(&want.part(&pair), depth)?;
            return Some(pair.followed_by(".1").into_place());
        }
        if self.chance(35) {
            let option = self.expression(&want.part(&want.ty.option()), depth)?;
            return Some(option.followed_by(&format!(".unwrap_or({})", self.expression(&want, depth)?.text)));
        }
        let result = self.expression(&want.part(&want.ty.result()), depth)?;
        self.unwrapped(&result, &want, depth)
    }

    pub fn unwrapped(&mut self, result: &Expression, want: &Want, depth: u32) -> Option<Expression> {
        if matches!(self.scope.result, Type::Result(_)) && self.chance(50) {
            return Some(result.followed_by("?"));
        }
        Some(result.followed_by(&format!(".unwrap_or({})", self.expression(want, depth)?.text)))
    }
}

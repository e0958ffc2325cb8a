//! Patterns, and what they are matched against. Binding modes follow the 2024 edition.

use super::Generator;
use super::fragments::Name;
use super::references::Temporaries;
use super::references::Want;
use super::scope::Loan;
use super::syntax::{Expression, Precedence, borrow, tuple};
use super::types::{Type, U32};

/// What a pattern may do to the place that it matches.
#[derive(Clone, Copy)]
pub struct Site {
    /// The default binding mode: by value, or else whether the reference is mutable.
    by_reference: Option<bool>,
    can_move: bool,
    can_borrow: bool,
    can_change: bool,
    is_behind_shared: bool,
    can_bind: bool,
    can_fail: bool,
}

impl Site {
    pub const TEMPORARY: Site = Site {
        by_reference: None,
        can_move: true,
        can_borrow: true,
        can_change: true,
        is_behind_shared: false,
        can_bind: true,
        can_fail: false,
    };
    /// Only what lies behind its references may be borrowed.
    pub const VALUE: Site = Site { can_borrow: false, can_change: false, ..Site::TEMPORARY };
    /// It may fail, and binds nothing.
    pub const TEST: Site = Site { can_bind: false, can_fail: true, ..Site::VALUE };

    pub fn refutable(self) -> Site {
        Site { can_fail: true, ..self }
    }
}

pub struct Binding {
    pub name: Name,
    pub ty: Type,
    pub is_mutable: bool,
}

pub struct Subject {
    pub expression: Expression,
    pub ty: Type,
    pub site: Site,
    /// Loans that hold only during guards, which may not change what is being matched.
    pub guarded: Vec<Loan>,
}

impl Generator {
    /// The loans that its bindings need stay in force.
    pub fn subject(&mut self, temporaries: Temporaries, depth: u32) -> Subject {
        let has_parts = |ty: &Type| ty.is_plain() && !ty.parts().is_empty();
        let found = self.attempt(|this| match this.below(10) {
            0..=2 => {
                let is_mutable = this.chance(70);
                let place = this.place(is_mutable, depth, has_parts)?;
                Some((place.expression, place.ty, Site { can_change: is_mutable, ..Site::TEMPORARY }, Vec::new()))
            }
            3 => {
                let (place, guarded) = this.taking_loans(|this| this.place(false, depth, Type::is_plain));
                place.map(|place| (place.expression, place.ty, Site::VALUE, guarded))
            }
            choice @ 4..=8 => {
                let is_mutable = this.chance(70);
                let ty = match choice {
                    4..=6 => this.type_in_scope(is_mutable, has_parts)?.reference(is_mutable),
                    _ => {
                        let inner = this.holder_type(1);
                        this.wrapped(&inner)
                    }
                };
                let value = this.expression(&Want { ty: ty.clone(), lenders: this.lenders(temporaries) }, depth)?;
                let site = if value.is_place { Site::VALUE } else { Site::TEMPORARY };
                Some((value, ty, site, Vec::new()))
            }
            _ => None,
        });
        let (expression, ty, site, guarded) = found.unwrap_or_else(|| {
            let ty = self.plain_type();
            let value = self.value(&ty, depth);
            let value = if ty == U32 { value.with_number("%", 4) } else { value.into_temporary() };
            (value, ty, Site::TEMPORARY, Vec::new())
        });
        Subject { expression, ty, site, guarded }
    }

    pub fn bind(&mut self, bindings: Vec<Binding>) {
        for Binding { name, ty, is_mutable } in bindings {
            self.scope.declare(name, ty, is_mutable);
        }
    }

    pub fn pattern(&mut self, ty: &Type, site: Site, depth: u32, bindings: &mut Vec<Binding>) -> Expression {
        if let Some(fragment) = self.operand_fragment("pat", |this| Some(this.pattern(ty, site, depth, bindings))) {
            return fragment;
        }
        if site.can_fail && depth > 0 && self.chance(15) {
            let alternatives =
                [(); 2].map(|()| self.pattern(ty, Site { can_bind: false, ..site }, depth - 1, bindings).text);
            return Expression::new(Precedence::Or, alternatives.join(" | "));
        }
        if site.can_bind && depth > 0 && ty.is_plain() && site.by_reference != Some(true) && self.chance(10) {
            let copying = Site { can_borrow: false, can_change: false, ..site };
            let whole = self.binding(ty, copying, bindings);
            let parts = self.structure(ty, copying, depth - 1, bindings);
            let parts = parts.map_or("_".to_owned(), |parts| parts.above(Precedence::Or));
            return Expression::new(Precedence::Prefix, format!("{whole} @ {parts}"));
        }
        let percent = if ty.parts().is_empty() { 50 } else { [0, 60, 85][depth.min(2) as usize] };
        if self.chance(percent)
            && let Some(structure) = self.structure(ty, site, depth.saturating_sub(1), bindings)
        {
            return structure;
        }
        if !site.can_bind || self.chance(10) {
            return Expression::postfix("_".to_owned());
        }
        let binding = self.binding(ty, site, bindings);
        Expression::new(if binding.starts_with("mut ") { Precedence::Prefix } else { Precedence::Postfix }, binding)
    }

    pub fn binding(&mut self, ty: &Type, site: Site, bindings: &mut Vec<Binding>) -> String {
        let must_borrow = !ty.is_copy() && !site.can_move;
        let (prefix, ty) = match site.by_reference {
            Some(is_mutable) => ("", ty.reference(is_mutable)),
            None if site.can_change && self.chance(if site.can_move { 30 } else { 60 }) => {
                ("ref mut ", ty.reference(true))
            }
            None if must_borrow || site.can_borrow && self.chance(15) => ("ref ", ty.reference(false)),
            None => (if self.chance(if ty.is_plain() { 70 } else { 20 }) { "mut " } else { "" }, ty.clone()),
        };
        let name = self.fresh_name(&bindings.iter().map(|binding| binding.name.clone()).collect::<Vec<_>>());
        let text = format!("{prefix}{}", self.spell(&name));
        bindings.push(Binding { name, ty, is_mutable: prefix == "mut " });
        text
    }

    /// A pattern that looks into its value.
    fn structure(&mut self, ty: &Type, site: Site, depth: u32, bindings: &mut Vec<Binding>) -> Option<Expression> {
        Some(Expression::postfix(match ty {
            Type::Bool if site.can_fail => self.chance(50).to_string(),
            Type::Integer(name) if site.can_fail => return Some(self.integer_pattern(name)),
            Type::Tuple(_) => tuple(&self.sequence(ty.parts(), site, depth, bindings)),
            Type::Array(element, len) => {
                format!("[{}]", self.sequence(vec![element; *len], site, depth, bindings).join(", "))
            }
            Type::Struct(name, fields) if fields[0].0 == "0" => {
                format!("{name}({})", self.sequence(ty.parts(), site, depth, bindings).join(", "))
            }
            Type::Struct(name, fields) => {
                let (skipped, mut entries) = (self.below(2 * fields.len()), Vec::new());
                for (_, (field, ty)) in fields.iter().enumerate().filter(|(index, _)| *index != skipped) {
                    entries.push(format!("{field}: {}", self.pattern(ty, site, depth, bindings).text));
                }
                entries.rotate_left(self.below(fields.len() - 1));
                entries.extend((skipped < fields.len()).then(|| "..".to_owned()));
                format!("{} {{ {} }}", self.maybe_fragment("path", name), entries.join(", "))
            }
            Type::Enum(name, parts) if site.can_fail => {
                self.enum_pattern(name, parts, |this, ty| this.pattern(ty, site, depth, bindings).text)
            }
            Type::Option(_) if site.can_fail && self.chance(20) => "None".to_owned(),
            Type::Option(value) if site.can_fail => {
                format!("Some({})", self.pattern(value, site, depth, bindings).text)
            }
            Type::Result(_) if site.can_fail && self.chance(15) => "Err(_)".to_owned(),
            Type::Result(value) if site.can_fail => format!("Ok({})", self.pattern(value, site, depth, bindings).text),
            Type::Reference(_, to) if matches!(**to, Type::Slice(_)) => return None,
            Type::Reference(is_mutable, to) => return self.referent_pattern(*is_mutable, to, site, depth, bindings),
            _ => return None,
        }))
    }

    fn referent_pattern(
        &mut self,
        is_mutable: bool,
        to: &Type,
        site: Site,
        depth: u32,
        bindings: &mut Vec<Binding>,
    ) -> Option<Expression> {
        let is_behind_shared = site.is_behind_shared || !is_mutable;
        let inside =
            Site { can_move: false, can_borrow: true, can_change: !is_behind_shared, is_behind_shared, ..site };
        // Behind a `&` pattern, the default mode would try to borrow a `&mut` mutably.
        if site.by_reference.is_none() && (self.chance(35) || is_mutable && is_behind_shared) {
            let inner = self.pattern(to, inside, depth + 1, bindings).at_least(Precedence::Postfix);
            return Some(Expression::postfix(format!("{}{inner}", borrow(is_mutable))));
        }
        self.structure(to, Site { by_reference: Some(!is_behind_shared), ..inside }, depth, bindings)
    }

    fn sequence(&mut self, types: Vec<&Type>, site: Site, depth: u32, bindings: &mut Vec<Binding>) -> Vec<String> {
        let has_rest = types.len() > 1 && self.chance(15 * types.len());
        let start = self.below(types.len() + 1);
        let rest = has_rest.then(|| start..start + self.below(types.len() - start + 1).min(types.len() - 1));
        let mut parts = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            if rest.as_ref().is_none_or(|rest| !rest.contains(&index)) {
                parts.push(self.pattern(ty, site, depth, bindings).text);
            }
        }
        if has_rest {
            parts.insert(start, "..".to_owned());
        }
        parts
    }

    /// Wide ranges, since most values are far from small.
    fn integer_pattern(&mut self, ty: &str) -> Expression {
        let low = if ty.starts_with('i') { self.pick(&[-0x7000_0000, -3, 0, 1]) } else { self.pick(&[0, 0, 1, 2]) };
        let high = if ty == "u8" || ty == "u16" { 200 } else { 0x7000_0000 };
        let high = self.pick(&[3, 100, high, high]);
        match self.below(5) {
            0 => Expression::postfix(self.maybe_fragment("literal", &low.to_string())),
            1 => Expression::new(Precedence::Prefix, format!("{low}..{high}")),
            2 => Expression::new(Precedence::Prefix, format!("{high}..={ty}::MAX")),
            _ => Expression::new(Precedence::Prefix, format!("{low}..={high}")),
        }
    }
}

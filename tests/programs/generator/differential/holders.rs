//! Variables that hold references. Each lives for a section: a run of statements after which it is never named.

use super::Generator;
use super::references::{Lenders, Temporaries, Want};
use super::syntax::{Expression, Precedence};
use super::types::Type;

impl Generator {
    pub fn borrowing_section(&mut self, depth: u32) -> Option<String> {
        let section = |this: &mut Self| {
            let first = this.scope.variables.len();
            let lines = this.ending_loans(|this| {
                let opening = match this.below(16) {
                    0..=2 => this.holder(depth)?,
                    3..=5 => this.destructuring(depth)?,
                    6 => this.let_else(depth)?,
                    7 | 8 => this.late_let(depth)?,
                    9..=11 => this.rebindable(depth)?,
                    12 | 13 => this.redirected(depth)?,
                    _ if this.scope.rounds < 100 => this.carrying_loop(depth)?,
                    _ => return None,
                };
                Some(opening + &this.exercise(first, depth) + &this.statements(0..3, depth))
            })?;
            let observations = this.observe_from(first);
            this.scope.variables[first..].iter_mut().for_each(|variable| variable.is_live &= variable.ty.is_plain());
            Some(lines + &observations)
        };
        if self.chance(70) { section(self) } else { Some(format!("{}{{\n{}}}\n", self.inert(), self.scoped(section)?)) }
    }

    fn holder_or_slice_type(&mut self) -> Type {
        let is_mutable = self.chance(60);
        match self.type_in_scope(is_mutable, |ty| ty.is_plain() && matches!(ty, Type::Array(..))) {
            Some(array) if self.chance(20) => array.parts()[0].slice().reference(is_mutable),
            _ => self.holder_type(2),
        }
    }

    /// Only a written type makes a slice of an array.
    fn annotation(&mut self, ty: &Type) -> String {
        let is_written = ty.is_slice_reference() || ty.can_be_written() && self.chance(30);
        if is_written { format!(": {}", self.written(ty)) } else { String::new() }
    }

    fn declare_holder(&mut self, want: &Want, keyword: &str, depth: u32) -> Option<(usize, String)> {
        let value = self.expression(want, depth)?.text;
        let (name, annotation) = (self.fresh_name(&[]), self.annotation(&want.ty));
        let id = self.scope.declare(name, want.ty.clone(), false);
        Some((id, format!("{}{keyword} {}{annotation} = {value};\n", self.inert(), self.variable(id))))
    }

    fn holder(&mut self, depth: u32) -> Option<String> {
        let want = Want { ty: self.holder_or_slice_type(), lenders: self.lenders(Temporaries::Extended) };
        let is_mutable = self.chance(40);
        let (id, line) = self.declare_holder(&want, if is_mutable { "let mut" } else { "let" }, depth + 1)?;
        self.scope.variables[id].is_mutable = is_mutable;
        Some(line)
    }

    fn destructuring(&mut self, depth: u32) -> Option<String> {
        let (subject, mut bindings) = (self.subject(Temporaries::Extended, depth), Vec::new());
        let pattern = self.pattern(&subject.ty, subject.site, 3, &mut bindings).text;
        self.bind(bindings);
        Some(format!("let {pattern} = {};\n", subject.expression.text))
    }

    fn let_else(&mut self, depth: u32) -> Option<String> {
        // Its pattern often fails, which would leave most of a function unused.
        let target = self.any_target();
        (self.scope.jump_rarity < 8 && (target.is_some() || self.chance(25))).then_some(())?;
        let (subject, mut bindings) = (self.subject(Temporaries::Extended, depth), Vec::new());
        let exit = self.exit(target, 0)?;
        let pattern = self.pattern(&subject.ty, subject.site.refutable(), 2, &mut bindings);
        // Here, a fragment that is an or-pattern needs parentheses too.
        let pattern = if pattern.text.starts_with("$pat") {
            format!("({})", pattern.text)
        } else {
            pattern.above(Precedence::Or)
        };
        self.bind(bindings);
        // Nor may a fragment that ends with a brace or holds `&&` stand before `else`.
        let value = match &subject.expression {
            value if value.text.contains("$expr") => format!("({})", value.text),
            value => value.above(Precedence::And),
        };
        Some(format!("let {pattern} = {value} else {exit};\n"))
    }

    fn late_let(&mut self, depth: u32) -> Option<String> {
        let ty = if self.chance(25) { self.plain_type() } else { self.holder_or_slice_type() };
        let want = Want { ty: ty.clone(), lenders: self.lenders(Temporaries::None) };
        let (name, annotation) = (self.unique_name("late"), self.annotation(&ty));
        let id = self.scope.declare(name, ty, false);
        self.scope.variables[id].is_live = false;
        let (count, mut branches, mut escaped) = (1 + self.below(3), Vec::new(), Vec::new());
        for index in 1..=count {
            let condition = if index < count {
                format!("if {} ", self.value(&Type::Bool, 1).above(Precedence::Braced))
            } else {
                String::new()
            };
            let (lines, loans) = self.taking_loans(|this| {
                this.scoped(|this| {
                    let before = this.statements(0..2, depth) + &this.observe_from(id + 1);
                    Some(format!("{before}{} = {};\n", this.variable(id), this.expression(&want, depth)?.text))
                })
            });
            branches.push(format!("{condition}{{\n{}}}", lines?));
            escaped.extend(loans);
        }
        self.scope.loans.extend(escaped);
        self.scope.variables[id].is_live = true;
        Some(format!("let {}{annotation};\n{}\n", self.variable(id), branches.join(" else ")))
    }

    /// Reserves some variables for the whole section, so that any statement in it may point the holder at them.
    fn rebindable(&mut self, depth: u32) -> Option<String> {
        let want = Want { ty: self.holder_or_slice_type(), lenders: self.lenders(Temporaries::Extended) };
        let (group, first_loan, is_mutable) = (self.scope.variables.len(), self.scope.loans.len(), !want.ty.is_copy());
        let mut lines = String::new();
        // Shared references come in pairs, so that one can keep what the other pointed to.
        for _ in 0..if is_mutable { 1 } else { 2 } {
            let (id, line) = self.declare_holder(&want, "let mut", depth)?;
            self.scope.variables[id].group = Some(group);
            lines += &line;
        }
        for _ in 0..2 {
            // Only its loans are wanted.
            self.attempt(|this| {
                let lives: Vec<bool> = this.scope.variables.iter().map(|variable| variable.is_live).collect();
                this.expression(&want.without_temporaries(), 0)?;
                this.scope.variables.iter().map(|variable| variable.is_live).eq(lives).then_some(())
            });
        }
        self.scope.loans[first_loan..].iter_mut().for_each(|loan| loan.group = Some(group));
        lines += &(self.exercise(group, depth) + &self.statements(0..2, depth));
        if let Some(line) = self.attempt(|this| this.rebinding(depth)) {
            lines += &if self.chance(60) { format!("if {} {{\n{line}}}\n", self.one_in(2).text) } else { line };
        }
        Some(lines)
    }

    pub fn rebinding(&mut self, depth: u32) -> Option<String> {
        let mut candidates = self.usable(true);
        candidates.retain(|&id| self.scope.variables[id].group.is_some());
        let id = (!candidates.is_empty()).then(|| self.pick(&candidates))?;
        let (ty, group) = (self.scope.variables[id].ty.clone(), self.scope.variables[id].group?);
        let partner = self
            .usable(false)
            .into_iter()
            .find(|&other| other != id && self.scope.variables[other].group == Some(group));
        let copy = partner.filter(|_| self.chance(50)).map(|to| (to, self.can_use(to, true)));
        let kept = match copy {
            Some((to, true)) => format!("{} = {};\n", self.variable(to), self.variable(id)),
            _ => String::new(),
        };
        let reserved = self.scope.loans.iter().filter(|loan| loan.group == Some(group));
        let variables = reserved.map(|loan| (loan.variable, loan.is_mutable)).collect();
        let want = Want { ty, lenders: Lenders { variables, referents: Vec::new(), temporaries: Temporaries::None } };
        // The old value is dead while the new one is evaluated, provided that nothing jumps past the assignment.
        let excused = self.scope.excused.len();
        self.scope.excused.extend((!want.ty.is_copy()).then_some(group));
        let value = self.ending_loans(|this| {
            this.scope.lend(id, true);
            this.without_jumps(|this| this.expression(&want, depth))
        });
        self.scope.excused.truncate(excused);
        Some(format!("{kept}{} = {};\n", self.variable(id), value?.text))
    }

    /// For a holder that takes loans after its declaration. The borrow checker would count it as a use of a
    /// rebindable lender from the start.
    pub fn steady_lenders(&self) -> Lenders {
        let mut lenders = self.lenders(Temporaries::None);
        lenders.variables.retain(|&(id, _)| self.scope.variables[id].group.is_none());
        lenders
    }

    /// Overwrites a reference inside a holder, directly or through a `&mut` to one of two holders.
    fn redirected(&mut self, depth: u32) -> Option<String> {
        let want = Want { ty: self.holder_type(2), lenders: self.steady_lenders() };
        let (first, mut lines) = self.declare_holder(&want, "let mut", depth)?;
        let mut root = first;
        if self.chance(60) {
            let mut pointer = format!("&mut {}", self.variable(first));
            if self.chance(50) {
                let (second, line) = self.declare_holder(&want, "let mut", depth)?;
                self.can_use(first, true).then_some(())?;
                pointer =
                    format!("if {} {{ {pointer} }} else {{ &mut {} }}", self.one_in(2).text, self.variable(second));
                self.scope.lend(second, true);
                lines += &line;
            }
            self.scope.lend(first, true);
            let name = self.unique_name("outer");
            root = self.scope.declare(name, want.ty.reference(true), false);
            lines += &format!("let {} = {pointer};\n", self.variable(root));
        }
        lines += &self.exercise(root, depth);
        let (ty, slot) = self.slot_of(&want.ty);
        let value = self.expression(&want.part(&ty), depth)?.text;
        self.can_use(root, true).then_some(())?;
        let start = Expression::postfix(self.variable(root));
        let slot = self.ending_loans(|this| {
            this.scope.lend(root, true);
            slot(this, if root == first { start } else { Expression::prefix("*", &start) })
        });
        let assignment = format!("{slot} = {value};\n");
        Some(
            lines
                + &if self.chance(50) {
                    format!("if {} {{\n{assignment}}}\n", self.one_in(2).text)
                } else {
                    assignment
                },
        )
    }
}

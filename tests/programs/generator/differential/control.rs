//! Blocks, branches and jumps, with a value of any type or with none.

use super::Generator;
use super::patterns::{Site, Subject};
use super::references::{Temporaries, Want};
use super::scope::{Loan, Target};
use super::syntax::{Expression, Precedence};
use super::types::{Type, UNIT};

const LABELS: [&str; 3] = ["'a", "'b", "'x"];

impl Generator {
    pub fn control(&mut self, want: &Want, depth: u32) -> Option<Expression> {
        let text = match self.below(12) {
            0..=3 => self.branches(&want.in_block(), depth)?,
            4..=7 => {
                let ((arms, escaped), _) = self.taking_loans(|this| {
                    let subject = this.subject(Temporaries::InStatement, depth);
                    this.arms(&subject, &want.in_block(), false, depth).unzip()
                });
                self.scope.loans.extend(escaped?);
                arms?
            }
            8 => self.block(&want.in_block(), depth)?,
            9 | 10 => self.target(false, &want.without_temporaries(), |this| {
                this.scoped(|this| {
                    let (before, jump) =
                        (this.statements(0..2, depth), this.jump_to(this.scope.targets.len() - 1, depth)?);
                    this.rest_of_block(before + &jump, &want.without_temporaries(), depth)
                })
            })?,
            _ => self.endless_loop(&want.without_temporaries(), depth)?,
        };
        Some(Expression::braced(text))
    }

    pub fn block(&mut self, want: &Want, depth: u32) -> Option<String> {
        let fragment = self.fragment("block", |this| this.block(want, depth));
        fragment.or_else(|| self.scoped(|this| this.rest_of_block(String::new(), want, depth)))
    }

    /// The block in which the variables of the innermost scope are used, such as those of a pattern.
    pub fn body(&mut self, want: &Want, depth: u32) -> Option<String> {
        if self.scope.block_start == self.scope.variables.len() {
            return self.block(want, depth);
        }
        let start = self.exercise(self.scope.block_start, depth);
        self.rest_of_block(start, want, depth)
    }

    pub fn rest_of_block(&mut self, start: String, want: &Want, depth: u32) -> Option<String> {
        let statements = self.statements(if want.ty == UNIT { 1..3 } else { 0..2 }, depth);
        let observations = self.observe_from(self.scope.block_start);
        let tail = if want.ty == UNIT { String::new() } else { self.expression(want, depth)?.text };
        let lines = start + &statements + &observations;
        Some(if lines.is_empty() { format!("{{ {tail} }}") } else { format!("{{\n{lines}{tail}\n}}") })
    }

    /// Declares its bindings, and leaves their loans in force.
    pub fn condition(&mut self, depth: u32) -> String {
        let link = |this: &mut Self| {
            if this.chance(60) {
                return this.value(&Type::Bool, depth.max(1)).above(Precedence::Or);
            }
            let (subject, mut bindings) = (this.subject(Temporaries::InStatement, depth), Vec::new());
            let pattern = this.pattern(&subject.ty, subject.site.refutable(), 2, &mut bindings).text;
            this.bind(bindings);
            format!("let {pattern} = {}", subject.expression.above(Precedence::And))
        };
        (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| link(self)).collect::<Vec<_>>().join(" && ")
    }

    fn branches(&mut self, want: &Want, depth: u32) -> Option<String> {
        let (mut branches, mut escaped) = (Vec::new(), Vec::new());
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let (condition, (body, loans)) = self.ending_loans(|this| {
                this.scoped(|this| (this.condition(depth), this.taking_loans(|this| this.body(want, depth))))
            });
            branches.push(format!("if {condition} {}", body?));
            escaped.extend(loans);
        }
        if want.ty != UNIT || self.chance(50) {
            branches.push(self.block(want, depth)?);
        }
        self.scope.loans.extend(self.still_in_scope(escaped));
        Some(branches.join(" else "))
    }

    fn still_in_scope(&self, mut loans: Vec<Loan>) -> Vec<Loan> {
        loans.retain(|loan| loan.variable < self.scope.variables.len());
        loans
    }

    /// A reference that a pattern takes out of another.
    pub fn matched_part(&mut self, want: &Want, depth: u32) -> Option<Expression> {
        let Type::Reference(is_mutable, part) = &want.ty else { return None };
        let whole = self.type_in_scope(*is_mutable, |ty| ty.is_plain() && ty.parts().contains(&&**part))?;
        let ty = whole.reference(*is_mutable);
        let expression = self.expression(&want.without_temporaries().part(&ty), depth)?;
        let subject = Subject { expression, ty, site: Site::VALUE, guarded: Vec::new() };
        let (arms, escaped) = self.arms(&subject, &want.in_block(), true, depth)?;
        self.scope.loans.extend(escaped);
        Some(Expression::braced(arms))
    }

    /// A `match`, and the loans in its value.
    fn arms(
        &mut self,
        subject: &Subject,
        want: &Want,
        lends_bindings: bool,
        depth: u32,
    ) -> Option<(String, Vec<Loan>)> {
        let (mut arms, mut escaped, count) = (String::new(), Vec::new(), self.pick(&[1, 2, 2, 3]));
        for index in 1..=count {
            let arm = |this: &mut Self, can_fail: bool| {
                this.scoped(|this| this.arm(subject, want, can_fail, lends_bindings, depth))
            };
            arms.extend(self.removed(10, |this| arm(this, false)));
            let (text, loans) = self.taking_loans(|this| arm(this, index < count));
            arms += &(self.inert() + &text?);
            escaped.extend(loans);
        }
        Some((format!("match {} {{\n{arms}}}", subject.expression.above(Precedence::Braced)), escaped))
    }

    fn arm(
        &mut self,
        subject: &Subject,
        want: &Want,
        can_fail: bool,
        lends_bindings: bool,
        depth: u32,
    ) -> Option<String> {
        let (site, mut bindings) = (if can_fail { subject.site.refutable() } else { subject.site }, Vec::new());
        let mut head = self.pattern(&subject.ty, site, 2, &mut bindings).text;
        self.bind(bindings);
        let bound = self.scope.block_start..self.scope.variables.len();
        // The borrow checker keeps a guarded `ref mut` that outlives its arm in force in the later arms too.
        let can_guard = can_fail && (!lends_bindings || want.ty.is_copy());
        if can_guard && self.chance(if head.contains('|') { 80 } else { 40 }) {
            head += &self.ending_loans(|this| {
                this.scope.loans.extend(&subject.guarded);
                bound.clone().for_each(|id| this.scope.lend(id, false));
                // Each choice among the or-patterns runs the guard again.
                let guard = this.repeated(2, |this| this.value(&Type::Bool, depth.max(1)));
                if this.chance(50) {
                    return format!(" if {}", guard.text);
                }
                format!(" if {{ mix(1, {}); {} }}", this.trace(), guard.text)
            });
        }
        let mut want = want.clone();
        want.lenders.referents.extend(bound.clone().filter(|_| lends_bindings));
        let is_bare = bound.is_empty() && want.ty != UNIT && self.chance(60);
        let value = if is_bare { self.expression(&want, depth)?.text } else { self.body(&want, depth)? };
        Some(format!("{head} => {value},\n"))
    }

    /// Labels a loop or a block, and lets the code in it jump out.
    pub fn target(
        &mut self,
        is_loop: bool,
        want: &Want,
        generate: impl FnOnce(&mut Self) -> Option<String>,
    ) -> Option<String> {
        let text = self.pick(&LABELS);
        let label = (!is_loop || self.chance(60)).then(|| self.name(text));
        let prefix = label.as_ref().map_or(String::new(), |label| self.spell(label) + ": ");
        let first_variable = self.scope.variables.len();
        self.scope.targets.push(Target { label, is_loop, want: want.clone(), first_variable, escaped: Vec::new() });
        let generated = generate(self);
        let target = self.scope.targets.pop()?;
        self.scope.loans.extend(self.still_in_scope(target.escaped));
        Some(prefix + &generated?)
    }

    /// `break` or `continue`, without a semicolon.
    pub fn leave(&mut self, index: usize, may_continue: bool, depth: u32) -> Option<String> {
        let (target, inner) = (self.scope.targets[index].clone(), &self.scope.targets[index + 1..]);
        let is_visible =
            |label: &_| self.can_spell(label) && inner.iter().all(|other| other.label.as_ref() != Some(label));
        let (label, is_innermost_loop) = (target.label.filter(is_visible), target.is_loop && inner.is_empty());
        let label = match label {
            Some(label) if !is_innermost_loop || self.chance(50) => format!(" {}", self.spell(&label)),
            _ => is_innermost_loop.then(String::new)?,
        };
        if target.is_loop && may_continue && self.chance(50) {
            return Some(format!("continue{label}"));
        }
        if target.want.ty == UNIT {
            return Some(format!("break{label}"));
        }
        let (value, loans) = self.taking_loans(|this| this.expression(&target.want, depth));
        self.scope.targets[index].escaped.extend(loans);
        Some(format!("break{label} {}", value?.above(Precedence::Braced)))
    }

    fn jump_to(&mut self, index: usize, depth: u32) -> Option<String> {
        let mut condition = self.one_in(self.scope.jump_rarity);
        if self.chance(30) {
            condition = self.value(&Type::Bool, depth).binary("&&", &condition);
        }
        Some(format!("if {} {}\n", condition.text, self.exit(Some(index), depth)?))
    }

    /// A block that jumps to a target, or else returns.
    pub fn exit(&mut self, target: Option<usize>, depth: u32) -> Option<String> {
        let observations = self.observe_from(target.map_or(0, |index| self.scope.targets[index].first_variable));
        let jump = match (target, self.scope.result.clone()) {
            (Some(index), _) => self.leave(index, true, depth)?,
            (None, ty) if ty == UNIT => "return".to_owned(),
            (None, Type::Result(_)) if self.chance(50) => format!("return {}", self.error(depth)),
            (None, ty) => format!("return {}", self.expected_value(&ty, depth).text),
        };
        Some(format!("{{\n{observations}{jump};\n}}"))
    }

    pub fn any_target(&mut self) -> Option<usize> {
        (!self.scope.targets.is_empty() && self.chance(90)).then(|| self.below(self.scope.targets.len()))
    }

    pub fn jump(&mut self, depth: u32) -> Option<String> {
        match self.any_target() {
            Some(index) => self.jump_to(index, depth),
            None if self.chance(40) => {
                Some(format!("if {} {}\n", self.one_in(3 * self.scope.jump_rarity).text, self.exit(None, depth)?))
            }
            None => None,
        }
    }
}

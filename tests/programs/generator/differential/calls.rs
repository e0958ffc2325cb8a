//! Calls of helpers and methods.

use super::Generator;
use super::items::Function;
use super::references::Want;
use super::syntax::Expression;
use super::types::{Type, UNIT};

/// Bounds the statements that one call site runs, and so the growth from inlining too.
const MOST_COST: usize = 1500;

impl Generator {
    fn callable(&mut self, fits: impl Fn(&Function) -> bool) -> Option<Function> {
        let is_affordable = |function: &&Function| function.cost * self.scope.rounds <= MOST_COST && fits(function);
        let candidates: Vec<Function> = self.functions.iter().filter(is_affordable).cloned().collect();
        (!candidates.is_empty()).then(|| self.pick(&candidates))
    }

    pub fn call_giving(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let function = self.callable(|function| function.result == *ty || function.result == ty.result())?;
        let call = self.call(&function, depth)?;
        if function.result == *ty { Some(call) } else { self.unwrapped(&call, &Want::plain(ty), depth) }
    }

    pub fn call_statement(&mut self, depth: u32) -> Option<String> {
        let function = self.callable(|_| true)?;
        self.observed_call(&function, depth)
    }

    pub fn observed_call(&mut self, function: &Function, depth: u32) -> Option<String> {
        let (call, trace) = (self.call(function, depth)?, self.trace());
        if function.result == UNIT {
            return Some(call.text + ";\n");
        }
        Some(self.inert() + self.observation(&call, &function.result, &trace).trim_end() + "\n")
    }

    /// The trace comes last, so that the other arguments can use it.
    fn call(&mut self, function: &Function, depth: u32) -> Option<Expression> {
        self.scope.cost += function.cost * self.scope.rounds;
        self.ending_loans(|this| {
            let is_dotted = function.owner.is_some() && this.chance(85);
            let (own, others) = function.parameters.split_at(usize::from(is_dotted));
            let receiver = if is_dotted { Some(this.receiver(&own[0], others, depth)?) } else { None };
            let mut arguments: Vec<Expression> =
                others.iter().map(|ty| this.argument(ty, depth)).collect::<Option<_>>()?;
            arguments.push(Expression::postfix(this.trace()));
            let (name, arguments) = (&function.name, this.operands(arguments).join(", "));
            let path = function.owner.as_ref().map_or(name.clone(), |owner| format!("{owner}::{name}"));
            Some(match receiver {
                Some(receiver) => receiver.followed_by(&format!(".{name}({arguments})")),
                None => Expression::postfix(format!("{}({arguments})", this.maybe_fragment("path", &path))),
            })
        })
    }

    fn receiver(&mut self, ty: &Type, others: &[Type], depth: u32) -> Option<Expression> {
        let Type::Reference(is_mutable, owner) = ty else {
            if self.chance(50) {
                return Some(self.value(ty, depth));
            }
            return self.ending_loans(|this| Some(this.place(false, depth, |own| own == ty)?.implicit));
        };
        match self.below(10) {
            // A copy takes the change, and its source must not.
            0 | 1 => Some(self.value(owner, depth).into_temporary()),
            2..=4 => self.operand(ty, depth.max(1)),
            _ => {
                let place = self.place(*is_mutable, depth, |own| own == &**owner)?;
                // A two-phase borrow lets the arguments read the receiver.
                if place.starts_at_variable && others.iter().all(Type::is_plain) {
                    self.scope.loans.last_mut()?.is_mutable = false;
                }
                Some(place.implicit)
            }
        }
    }

    fn argument(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let Type::Reference(is_mutable, to) = ty else { return Some(self.expected_value(ty, depth)) };
        let reborrowed = self.attempt(|this| {
            let place = this.place(*is_mutable, 0, |own| own == &**to)?;
            (place.is_referent && this.chance(70)).then_some(place.implicit)
        });
        reborrowed.or_else(|| self.operand(ty, depth))
    }

    /// Passes two mutable references from `first` on, which often point into one value, to a helper made for them.
    pub fn pass_pair(&mut self, first: usize) -> Option<String> {
        let mut found = self.usable(true);
        found.retain(|&id| {
            id >= first && matches!(&self.scope.variables[id].ty, Type::Reference(true, to) if to.is_plain())
        });
        let &[.., left, right] = &found[..] else { return None };
        let parameters = [left, right].map(|id| self.scope.variables[id].ty.clone()).to_vec();
        let function = match self.callable(|known| known.owner.is_none() && known.parameters == parameters) {
            Some(function) => function,
            None if self.spare_helpers > 0 && !self.in_fragment => {
                self.spare_helpers -= 1;
                self.helper(None, parameters, UNIT, 1)
            }
            None => return None,
        };
        self.scope.cost += function.cost * self.scope.rounds;
        Some(format!("{}({}, {}, {});\n", function.name, self.variable(left), self.variable(right), self.trace()))
    }
}

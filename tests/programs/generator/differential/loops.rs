//! Loops. Each ends after a few rounds.

use super::Generator;
use super::patterns::Site;
use super::references::{Lenders, Temporaries, Want};
use super::syntax::{Expression, Precedence, borrow};
use super::types::{Type, U32, UNIT, USIZE};

/// No array, table or range is longer.
const MOST_ROUNDS: usize = 5;

struct Iteration {
    expression: Expression,
    item: Type,
    is_iterator: bool,
    /// Whether it is an `ExactSizeIterator`, which `rev` needs after `enumerate` or `step_by`.
    is_exact: bool,
    has_constant_length: bool,
}

fn is_sequence(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, _) | Type::Slice(element) if element.is_plain())
}

impl Generator {
    /// A counter that nothing else names, and its declaration.
    fn fuel(&mut self) -> (String, String) {
        let name = self.numbered("fuel");
        let declaration = format!("let mut {name} = {};\n", self.value(&U32, 0).with_number("%", 4).text);
        (name, declaration)
    }

    pub fn endless_loop(&mut self, want: &Want, depth: u32) -> Option<String> {
        let (fuel, declaration) = self.fuel();
        let looping = self.target(true, want, |this| {
            this.repeated(MOST_ROUNDS, |this| {
                // Its value is too shallow to hold a `continue`, which would skip the counting.
                let own = this.scope.targets.len() - 1;
                let last = this.leave(own, false, 0)?;
                let start = format!("if {fuel} == 0 {{ {last}; }}\n{fuel} -= 1;\n");
                Some(format!("loop {}", this.scoped(|this| this.rest_of_block(start, &Want::plain(&UNIT), depth))?))
            })
        })?;
        Some(format!("{{\n{declaration}{looping}\n}}"))
    }

    pub fn while_loop(&mut self, depth: u32) -> Option<String> {
        let ((fuel, declaration), unit) = (self.fuel(), Want::plain(&UNIT));
        let generate = |this: &mut Self| {
            let condition = this.without_jumps(|this| this.condition(depth.min(1)));
            let (condition, counting) = if this.chance(50) {
                (format!("{fuel} > 0 && {condition}"), format!("{fuel} -= 1;\n"))
            } else {
                (condition, format!("if {fuel} == 0 {{ break; }}\n{fuel} -= 1;\n"))
            };
            let start = counting + &this.exercise(this.scope.block_start, depth);
            Some(format!("while {condition} {}\n", this.rest_of_block(start, &unit, depth)?))
        };
        let looping = self.ending_loans(|this| {
            this.target(true, &unit, |this| this.repeated(MOST_ROUNDS, |this| this.scoped(generate)))
        });
        Some(declaration + &looping?)
    }

    fn range(&mut self, depth: u32) -> Iteration {
        let name = self.pick(&["u32", "u32", "usize", "u8", "i32", "u64"]);
        let (item, has_constant_length, is_inclusive) = (Type::Integer(name), self.chance(50), self.chance(30));
        let start = if name == "i32" { -1 } else { self.below(2) as i32 };
        let end = if has_constant_length {
            (1 + self.below(3)).to_string()
        } else {
            self.value(&item, depth).with_number("&", 3).text
        };
        let text = format!("{start}{name}..{}{end}", if is_inclusive { "=" } else { "" });
        let is_exact = name == "u8" || name != "u64" && !is_inclusive;
        Iteration {
            expression: Expression::new(Precedence::Or, text),
            item,
            is_iterator: true,
            is_exact,
            has_constant_length,
        }
    }

    fn moved_elements(&mut self, lenders: &Lenders, fits: impl Fn(&Type) -> bool) -> Option<Iteration> {
        let id = self.movable(|ty| matches!(ty, Type::Reference(true, to) if fits(to)), lenders)?;
        let (expression, sequence) = (Expression::postfix(self.variable(id)), self.scope.variables[id].ty.parts()[0]);
        let (item, has_constant_length) = (sequence.parts()[0].reference(true), matches!(sequence, Type::Array(..)));
        Some(Iteration { expression, item, is_iterator: false, is_exact: true, has_constant_length })
    }

    /// References to the elements of an array or a slice.
    fn elements(
        &mut self,
        is_mutable: bool,
        lenders: &Lenders,
        depth: u32,
        fits: impl Fn(&Type) -> bool,
    ) -> Option<Iteration> {
        if is_mutable
            && self.chance(30)
            && let Some(iteration) = self.moved_elements(lenders, &fits)
        {
            return Some(iteration);
        }
        let (expression, ty, is_iterator) = if self.chance(25) {
            let ty = self.type_in_scope(is_mutable, |ty| fits(ty) && ty.is_plain())?;
            (
                self.expression(&Want { ty: ty.reference(is_mutable), lenders: lenders.clone() }, depth.max(1))?,
                ty,
                false,
            )
        } else {
            let place = self.lent_place(is_mutable, lenders, depth, &fits)?;
            if self.chance(25) {
                (Expression::prefix(borrow(is_mutable), &place.expression), place.ty, false)
            } else {
                (place.implicit.followed_by(if is_mutable { ".iter_mut()" } else { ".iter()" }), place.ty, true)
            }
        };
        let (item, has_constant_length) = (ty.parts()[0].reference(is_mutable), matches!(ty, Type::Array(..)));
        Some(Iteration { expression, item, is_iterator, is_exact: true, has_constant_length })
    }

    fn iteration(&mut self, depth: u32) -> Option<Iteration> {
        let (ty, lenders) = match self.below(14) {
            0..=2 => return Some(self.range(depth)),
            3 => (self.holder_type(1).array(2), self.lenders(Temporaries::InStatement)),
            4 | 5 => {
                (self.type_in_scope(false, |ty| is_sequence(ty) && ty.is_plain())?, self.lenders(Temporaries::None))
            }
            6 => {
                // `for x in xs`, where `xs` is a shared reference.
                let place = self.place(false, 0, |ty| matches!(ty, Type::Reference(false, to) if is_sequence(to)))?;
                let (expression, item) = (place.expression, place.ty.parts()[0].parts()[0].reference(false));
                return Some(Iteration {
                    expression,
                    item,
                    is_iterator: false,
                    is_exact: true,
                    has_constant_length: false,
                });
            }
            choice => return self.elements(choice > 9, &self.lenders(Temporaries::InStatement), depth, is_sequence),
        };
        let (item, expression) = (ty.parts()[0].clone(), self.expression(&Want { ty, lenders }, depth)?);
        Some(Iteration { expression, item, is_iterator: false, is_exact: true, has_constant_length: true })
    }

    fn adapt(&mut self, iteration: &mut Iteration, keeps_items: bool) {
        let mut can_reverse = true;
        for _ in 0..if iteration.is_iterator { self.below(4) } else { 0 } {
            let adaptor = match (self.below(7), iteration.item.clone()) {
                (0 | 1 | 4, Type::Reference(false, to)) if !keeps_items => {
                    iteration.item = *to;
                    ".copied()".to_owned()
                }
                (1 | 2, item) if !keeps_items && !matches!(item, Type::Tuple(_)) => {
                    (iteration.item, can_reverse) = (Type::Tuple(vec![USIZE, item]), iteration.is_exact);
                    ".enumerate()".to_owned()
                }
                (3, _) => {
                    can_reverse = iteration.is_exact;
                    format!(".step_by({})", 1 + self.below(3))
                }
                (5, _) => {
                    can_reverse = iteration.is_exact;
                    format!(".{}({})", self.pick(&["skip", "take"]), self.below(4))
                }
                (6, item) if !keeps_items => {
                    (iteration.item, can_reverse) = (Type::Tuple(vec![item, U32]), iteration.is_exact);
                    format!(".zip({})", self.pick(&["POWERS", "3..6u32", "(0..4u32).rev()"]))
                }
                _ if can_reverse => ".rev()".to_owned(),
                _ => continue,
            };
            iteration.expression = iteration.expression.followed_by(&adaptor);
        }
    }

    fn for_loop_with(
        &mut self,
        iteration: &Iteration,
        inside: impl FnOnce(&mut Self) -> Option<(String, String)>,
    ) -> Option<String> {
        let unrolls = iteration.has_constant_length && self.scope.rounds <= MOST_ROUNDS && self.chance(30);
        let attribute = if unrolls { super::UNROLL.to_owned() } else { self.inert() };
        let looping = self.target(true, &Want::plain(&UNIT), |this| {
            let (pattern, body) = this.repeated(MOST_ROUNDS, |this| this.scoped(inside))?;
            Some(format!("for {pattern} in {} {body}\n", iteration.expression.above(Precedence::Braced)))
        });
        Some(attribute + &looping?)
    }

    fn for_loop_over(&mut self, iteration: &Iteration, depth: u32) -> Option<String> {
        self.for_loop_with(iteration, |this| {
            let mut bindings = Vec::new();
            let site = if this.chance(20) { Site::TEMPORARY } else { Site::VALUE };
            let pattern = this.pattern(&iteration.item, site, 2, &mut bindings).text;
            this.bind(bindings);
            Some((pattern, this.body(&Want::plain(&UNIT), depth)?))
        })
    }

    pub fn for_loop(&mut self, depth: u32) -> Option<String> {
        self.ending_loans(|this| {
            let mut iteration = this.iteration(depth)?;
            this.adapt(&mut iteration, false);
            this.for_loop_over(&iteration, depth)
        })
    }

    /// `for x in xs` over a `&mut`, which moves it. It suits the end of a function.
    pub fn consuming_loop(&mut self) -> Option<String> {
        let iteration = self.moved_elements(&self.lenders(Temporaries::None), is_sequence)?;
        self.for_loop_over(&iteration, 0)
    }

    /// A loop that keeps each element's reference for the next round. Its loans stay in force.
    pub fn carrying_loop(&mut self, depth: u32) -> Option<String> {
        let (is_mutable, lenders) = (self.chance(60), self.steady_lenders());
        let sequence = self.type_in_scope(is_mutable, is_sequence)?;
        let ty = sequence.parts()[0].reference(is_mutable);
        let first = self.expression(&Want { ty: ty.clone(), lenders: lenders.with(Temporaries::Extended) }, 0)?.text;
        let mut iteration = self.elements(is_mutable, &lenders, 0, |ty| *ty == sequence)?;
        self.adapt(&mut iteration, true);
        let (name, element) = (self.unique_name("previous"), self.unique_name("element"));
        let previous = self.scope.declare(name, ty.clone(), false);
        // Nothing else may move it.
        self.scope.variables[previous].repeats = u32::MAX;
        let looping = self.for_loop_with(&iteration, |this| {
            let element = this.scope.declare(element, ty, false);
            this.scope.variables[element].repeats = u32::MAX;
            let lines = this.exercise(previous, depth) + &this.statements(0..2, depth) + &this.observe_from(previous);
            let carry = format!("{} = {};", this.variable(previous), this.variable(element));
            let carry = if this.chance(40) { format!("if {} {{ {carry} }}", this.one_in(2).text) } else { carry };
            Some((this.variable(element), format!("{{\n{lines}{carry}\n}}")))
        })?;
        Some(format!("let mut {} = {first};\n{looping}", self.variable(previous)))
    }
}

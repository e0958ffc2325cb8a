//! Computes constants. An initialiser is checked as a body is, and its IR is then run here.

use std::collections::HashMap;

use limbfuse_core::operations::Op;
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};
use syn::Expr;

use super::{Checker, Scope, body};
use crate::ir::{BinaryOp, Code, Known, Label, Local, LocalId, Root, Statement, Step, UnaryOp, Value};
use crate::passes::lower_references;
use crate::types::{Scalar, Type};

const WHAT_IS_CONSTANT: &str = "this cannot be computed at compile time; a constant is made of literals, other constants, \
                                arrays, structs, and `+ - * / % << >> & | ^` that do not fail";

impl Checker<'_> {
    /// `None` after an error.
    pub fn known(&mut self, expression: &Expr, ty: &Type, scope: &Scope) -> Option<Known> {
        let errors = self.diagnostics.count();
        let code: Code = body::check_initialiser(self, expression, ty, scope);
        if self.diagnostics.count() > errors || code.locals.iter().any(|local| local.ty.mentions(&Type::is_excused)) {
            return None;
        }
        let code: Code = lower_references(code, &mut self.program, self.diagnostics);
        let mut evaluator = Evaluator { checker: self, locals: &code.locals, values: HashMap::new(), met_error: false };
        let value: Option<Known> = match evaluator.run(&code.statements) {
            Some(Ending::Return(result)) => evaluator.values.remove(&result),
            _ => None,
        };
        if value.is_none() && !evaluator.met_error {
            self.error(expression, WHAT_IS_CONSTANT);
        }
        value
    }

    /// A width, a lane count or a length, of any integer type.
    pub fn size(&mut self, expression: &Expr, scope: &Scope) -> Option<u64> {
        let size = match self.known(expression, &Type::Error, scope)? {
            Known::Number(number) => number.to_u64(),
            Known::Parts(_) => None,
        };
        if size.is_none() {
            self.error(expression, "expected a whole number, 0 or more");
        }
        size
    }
}

struct Evaluator<'a, 'b> {
    checker: &'a Checker<'b>,
    locals: &'a [Local],
    values: HashMap<LocalId, Known>,
    /// Whether it stopped at a constant whose error is already reported.
    met_error: bool,
}

/// How a list of statements is left.
enum Ending {
    Passed,
    Break(Label),
    Return(LocalId),
}

impl Evaluator<'_, '_> {
    fn run(&mut self, statements: &[Statement]) -> Option<Ending> {
        for statement in statements {
            let ending: Ending = match statement {
                Statement::Let(local, value) => {
                    let known: Known = self.value(value, &self.locals[*local].ty)?;
                    self.values.insert(*local, known);
                    continue;
                }
                Statement::Assign(place, value) => {
                    self.values.insert(place.whole_local()?, self.values.get(value)?.clone());
                    continue;
                }
                Statement::Declare(_) => continue,
                Statement::If(condition, yes, no) => {
                    self.run(if self.number(*condition)?.is_one() { yes } else { no })?
                }
                Statement::Block(own, body) => match self.run(body)? {
                    Ending::Break(label) if label == *own => continue,
                    other => other,
                },
                Statement::Break(label) => Ending::Break(*label),
                Statement::Return(value) => Ending::Return(*value),
                Statement::Loop(..) | Statement::Fail(..) => return None,
            };
            if !matches!(ending, Ending::Passed) {
                return Some(ending);
            }
        }
        Some(Ending::Passed)
    }

    fn number(&self, local: LocalId) -> Option<BigInt> {
        if let Known::Number(number) = self.values.get(&local)? { Some(number.clone()) } else { None }
    }

    fn parts(&self, locals: &[LocalId]) -> Option<Known> {
        locals.iter().map(|local| self.values.get(local).cloned()).collect::<Option<_>>().map(Known::Parts)
    }

    /// The lowest value of a type, and how many it has.
    fn range(&self, ty: &Type) -> Option<(BigInt, BigInt)> {
        match ty {
            Type::Scalar(scalar) => Some((scalar.lowest(), BigInt::one() << scalar.bits())),
            Type::Uint(descriptor) => Some((BigInt::ZERO, BigInt::one() << descriptor.bits)),
            Type::Field(id, _) => Some((BigInt::ZERO, self.checker.program.fields[*id].modulus.clone().into())),
            _ => None,
        }
    }

    fn value(&mut self, value: &Value, ty: &Type) -> Option<Known> {
        let number = match value {
            Value::Literal(number) => number.clone(),
            Value::Read(place) | Value::Length(place) => {
                let mut known = match place.root {
                    Root::Local(local) => self.values.get(&local)?,
                    Root::Constant(id) => {
                        let value = &self.checker.program.constants[id].value;
                        self.met_error |= value.is_none();
                        value.as_ref()?
                    }
                };
                for step in &place.steps {
                    known = known.part(match step {
                        Step::Part(position, _) => *position,
                        Step::At(position) => *position as usize,
                        Step::Index(index) => self.number(*index)?.to_usize()?,
                        Step::OkValue | Step::Deref(_) => return None,
                    })?;
                }
                match (value, known) {
                    (Value::Length(_), Known::Parts(parts)) => parts.len().into(),
                    _ => return Some(known.clone()),
                }
            }
            Value::Aggregate(parts) => return self.parts(parts),
            Value::Unary(UnaryOp::Repeat, element) => {
                let Type::Array(_, len) = ty else { return None };
                return Some(Known::Parts(vec![self.values.get(element)?.clone(); *len as usize].into()));
            }
            Value::Unary(UnaryOp::Cast, operand) => self.number(*operand)?,
            Value::Unary(UnaryOp::Not, operand) => !self.number(*operand)?,
            Value::Equal(a, b) => u8::from(self.values.get(a)? == self.values.get(b)?).into(),
            Value::Binary(op, a, b) => {
                op.wrapping(ty.integer().unwrap_or(Scalar::Bool), self.number(*a)?, self.number(*b)?)?
            }
            Value::Operation { row, operands, .. } if matches!(row.op, Op::Wide | Op::FromRaw) => {
                return self.parts(operands);
            }
            Value::Operation { row, subject, operands, .. } => self.operation(row.op, subject, operands)?,
            _ => return None,
        };
        let (lowest, count) = self.range(ty)?;
        let offset = (number - &lowest) % &count;
        Some(Known::Number(if offset.is_negative() { offset + count } else { offset } + lowest))
    }

    fn operation(&self, op: Op, subject: &Type, operands: &[LocalId]) -> Option<BigInt> {
        let operand = |position: usize| self.number(*operands.get(position)?);
        let op: BinaryOp = match op {
            Op::Zero | Op::FieldZero => return Some(BigInt::ZERO),
            Op::One | Op::FieldOne => return Some(BigInt::one()),
            Op::MaxValue => return Some(-BigInt::one()),
            Op::Width => return Some((self.range(subject)?.1.bits() - 1).into()),
            Op::FieldModulus => return Some(self.range(subject)?.1),
            Op::From | Op::FieldFrom | Op::FieldNew | Op::FieldValue | Op::Resize => return operand(0),
            Op::FieldNeg | Op::WrappingNeg => return Some(-operand(0)?),
            Op::BitNot => return Some(!operand(0)?),
            Op::FromLimbs => {
                let Known::Parts(limbs) = self.values.get(&operands[0])? else { return None };
                let append = |high: BigInt, limb: &Known| {
                    if let Known::Number(limb) = limb { Some(high << 32 | limb) } else { None }
                };
                return limbs.iter().rev().try_fold(BigInt::ZERO, append);
            }
            Op::Add | Op::AddScalar | Op::FieldAdd => BinaryOp::Add,
            Op::Sub | Op::SubScalar | Op::FieldSub => BinaryOp::Sub,
            Op::MulLow | Op::MulScalar | Op::FieldMul => BinaryOp::Mul,
            Op::Quotient => BinaryOp::Div,
            Op::Modulo => BinaryOp::Rem,
            Op::ShiftLeft => BinaryOp::Shl,
            Op::ShiftRight => BinaryOp::Shr,
            Op::BitAnd => BinaryOp::And,
            Op::BitOr => BinaryOp::Or,
            Op::BitXor => BinaryOp::Xor,
            _ => return None,
        };
        op.exact(operand(0)?, operand(1)?)
    }
}

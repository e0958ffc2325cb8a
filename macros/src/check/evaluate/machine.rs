//! Runs the IR at compile time.

use std::rc::Rc;

use limbfuse_core::error::ArithError;
use num_bigint::BigInt;
use num_traits::{One, ToPrimitive, Zero};

use super::operations::{self, steps_of};
use crate::ir::{Argument, Code, Known, Label, LocalId, Place, Program, Root, Site, Statement, Step, UnaryOp, Value};
use crate::limits::{MAX_CONSTANT_STEPS, with_stack};
use crate::types::{Scalar, Type};

/// Why there is no value.
pub enum Stop {
    /// It needs something whose error is already reported.
    AfterError,
    Generic,
    AtRunTime,
    TooLong,
    Failed(ArithError, Rc<Site>),
}

/// How a list of statements is left.
enum Ending {
    Passed,
    Break(Label),
    Return(LocalId),
}

pub struct Machine<'a> {
    program: &'a Program,
    steps: u64,
}

struct Frame<'a> {
    code: &'a Code,
    values: Vec<Known>,
}

const NOTHING: Known = Known::Number(BigInt::ZERO);

pub fn flag(value: bool) -> Known {
    Known::Number(u8::from(value).into())
}

pub fn stored_error(error: ArithError) -> Known {
    Known::Parts(<[u32; 2]>::from(error.encode()).map(|word| Known::Number(word.into())).into())
}

fn error_in(stored: &Known) -> Option<ArithError> {
    let word = |position: usize| stored.part(position)?.number()?.to_u32();
    ArithError::decode(word(0)?, word(1)?)
}

fn are_equal(a: &Known, b: &Known) -> bool {
    a.number() == b.number() && a.parts().zip(b.parts()).all(|(a, b)| are_equal(a, b))
}

fn parts_mut(whole: &mut Known) -> &mut [Known] {
    if let Known::Repeated(..) = whole {
        *whole = Known::Parts(whole.parts().cloned().collect());
    }
    if let Known::Parts(parts) = whole { Rc::make_mut(parts) } else { &mut [] }
}

impl Frame<'_> {
    fn number(&self, local: LocalId) -> Result<&BigInt, Stop> {
        self.values[local].number().ok_or(Stop::AfterError)
    }

    /// The positions on the way to a place, and the range that it ends in if it is a sub-slice.
    fn way(&self, place: &Place) -> (Vec<usize>, Option<std::ops::Range<usize>>) {
        let index =
            |local: &LocalId| self.values[*local].number().and_then(ToPrimitive::to_usize).unwrap_or(usize::MAX);
        let (mut positions, mut range) = (Vec::new(), None);
        for step in &place.steps {
            match step {
                Step::Part(position) => positions.push(*position),
                Step::At(position) => positions.push(*position as usize),
                Step::Index(local) => positions.push(index(local)),
                Step::OkValue => positions.push(1),
                Step::Range(start, len) => range = Some(index(start)..index(start) + index(len)),
                Step::Deref(_) => unreachable!("references are lowered"),
            }
        }
        (positions, range)
    }

    fn write(&mut self, place: &Place, value: Known) -> Result<(), Stop> {
        let (Root::Local(local), (positions, range)) = (place.root, self.way(place)) else {
            return Err(Stop::AfterError);
        };
        let mut target: &mut Known = &mut self.values[local];
        for position in positions {
            target = parts_mut(target).get_mut(position).ok_or(Stop::AfterError)?;
        }
        match range {
            Some(range) => {
                parts_mut(target)[range].iter_mut().zip(value.parts()).for_each(|(old, new)| *old = new.clone())
            }
            None => *target = value,
        }
        Ok(())
    }
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program) -> Self {
        Machine { program, steps: 0 }
    }

    pub fn run(&mut self, code: &'a Code) -> Result<Known, Stop> {
        self.call(code, Vec::new()).map(|(result, _)| result)
    }

    /// The result, and the locals as they are at the end.
    fn call(&mut self, code: &'a Code, mut values: Vec<Known>) -> Result<(Known, Vec<Known>), Stop> {
        values.resize(code.locals.len(), NOTHING);
        let mut frame = Frame { code, values };
        let Ending::Return(result) = with_stack(|| self.list(&code.statements, &mut frame))? else {
            return Err(Stop::AfterError);
        };
        Ok((frame.values[result].clone(), frame.values))
    }

    fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps > MAX_CONSTANT_STEPS { Err(Stop::TooLong) } else { Ok(()) }
    }

    fn list(&mut self, statements: &[Statement], frame: &mut Frame<'a>) -> Result<Ending, Stop> {
        self.spend(1 + statements.len() as u64)?;
        for statement in statements {
            let ending: Ending = match statement {
                Statement::Let(local, value) => {
                    frame.values[*local] = self.value(value, &frame.code.locals[*local].ty, frame)?;
                    continue;
                }
                Statement::Declare(local) => {
                    frame.values[*local] = self.program.blank(&frame.code.locals[*local].ty);
                    continue;
                }
                Statement::Assign(place, value) => {
                    frame.write(place, frame.values[*value].clone())?;
                    continue;
                }
                Statement::If(condition, yes, no) => {
                    self.list(if frame.number(*condition)?.is_one() { yes } else { no }, frame)?
                }
                Statement::Block(own, body) => match self.list(body, frame)? {
                    Ending::Break(label) if label == *own => continue,
                    other => other,
                },
                Statement::Loop(body, _) => loop {
                    match self.list(body, frame)? {
                        Ending::Passed => {}
                        other => break other,
                    }
                },
                Statement::Break(label) => Ending::Break(*label),
                Statement::Return(value) => Ending::Return(*value),
                Statement::Fail(error, site) => {
                    return Err(error_in(&frame.values[*error])
                        .map_or(Stop::AfterError, |error| Stop::Failed(error, site.clone())));
                }
            };
            if !matches!(ending, Ending::Passed) {
                return Ok(ending);
            }
        }
        Ok(Ending::Passed)
    }

    fn read(&self, place: &Place, frame: &Frame<'_>) -> Result<Known, Stop> {
        let root: Option<&Known> = match place.root {
            Root::Local(local) => Some(&frame.values[local]),
            Root::Constant(id) => self.program.constants[id].value.as_ref(),
        };
        let (positions, range) = frame.way(place);
        let found: &Known =
            positions.into_iter().fold(root, |whole, position| whole?.part(position)).ok_or(Stop::AfterError)?;
        Ok(range.map_or_else(
            || found.clone(),
            |range| Known::Parts(range.filter_map(|at| found.part(at).cloned()).collect()),
        ))
    }

    fn value(&mut self, value: &Value, ty: &Type, frame: &mut Frame<'a>) -> Result<Known, Stop> {
        let scalar: Scalar = match ty {
            Type::Scalar(scalar) => *scalar,
            _ if ty.is_generic() => return Err(Stop::Generic),
            _ => Scalar::Bool,
        };
        Ok(match value {
            Value::Literal(number) if ty.is_field() => operations::fitted(self.program, ty, number.clone()),
            Value::Literal(number) => Known::Number(number.clone()),
            Value::Blank => self.program.blank(ty),
            Value::Read(place) => self.read(place, frame)?,
            Value::Length(place) => Known::Number(self.read(place, frame)?.len().into()),
            Value::Error(error) => stored_error(*error),
            Value::Aggregate(parts) => Known::Parts(parts.iter().map(|&part| frame.values[part].clone()).collect()),
            Value::Unary(op, operand) => {
                self.unary(*op, ty, &frame.values[*operand], &frame.code.locals[*operand].ty).ok_or(Stop::AfterError)?
            }
            Value::Binary(op, a, b) => Known::Number(
                op.wrapping(scalar, frame.number(*a)?.clone(), frame.number(*b)?.clone()).ok_or(Stop::AfterError)?,
            ),
            Value::Equal(a, b) => {
                self.spend(frame.values[*a].len() as u64)?;
                flag(are_equal(&frame.values[*a], &frame.values[*b]))
            }
            Value::Select(condition, a, b) => {
                frame.values[if frame.number(*condition)?.is_one() { *a } else { *b }].clone()
            }
            Value::Operation { subject, .. } if subject.is_generic() => return Err(Stop::Generic),
            Value::Operation { row, subject, operands, site, .. } => {
                let operands: Vec<&Known> = operands.iter().map(|&operand| &frame.values[operand]).collect();
                self.spend(steps_of(row, subject, &operands))?;
                let gives_result: bool = matches!(ty, Type::Result(_));
                let inner: &Type = if gives_result { &ty.children()[0] } else { ty };
                match (operations::apply(self.program, row.op, subject, &operands, inner), site) {
                    (outcome, _) if gives_result => self.result(outcome.map_err(stored_error), inner),
                    (Ok(value), _) => value,
                    (Err(error), site) => {
                        return Err(site.clone().map_or(Stop::AfterError, |site| Stop::Failed(error, site)));
                    }
                }
            }
            Value::Call { arguments, .. } => self.called(value.callee().ok_or(Stop::Generic)?, arguments, frame)?,
            Value::Number(_) => return Err(Stop::Generic),
            // The failure that follows has the text without its values.
            Value::Print(text, _) if text.stream == crate::ir::Stream::Failure => NOTHING,
            Value::Instance | Value::Instances | Value::Barrier | Value::Atomic(..) | Value::Print(..) => {
                return Err(Stop::AtRunTime);
            }
            Value::Borrow(..) => unreachable!("references are lowered"),
        })
    }

    /// No two arguments overlap where one is written, so a copy that is stored back does what a reference would.
    fn called(&mut self, instance: usize, arguments: &[Argument], frame: &mut Frame<'a>) -> Result<Known, Stop> {
        let mut given: Vec<Known> = Vec::new();
        for argument in arguments {
            given.push(match argument {
                Argument::Value(local) => frame.values[*local].clone(),
                Argument::Borrowed(place) | Argument::BorrowedMut(place) => self.read(place, frame)?,
            });
            // With no other owner, the callee changes an array in place.
            if let Argument::BorrowedMut(place) = argument {
                frame.write(place, NOTHING)?;
            }
        }
        let (result, locals) = self.call(&self.program.instances[instance].code, given)?;
        for (argument, value) in arguments.iter().zip(locals) {
            if let Argument::BorrowedMut(place) = argument {
                frame.write(place, value)?;
            }
        }
        Ok(result)
    }

    fn result(&self, outcome: Result<Known, Known>, value: &Type) -> Known {
        let parts: [Known; 2] = match outcome {
            Ok(value) => [self.program.blank(&Type::ArithError), value],
            Err(error) => [error, self.program.blank(value)],
        };
        Known::Parts(parts.into())
    }

    fn unary(&self, op: UnaryOp, ty: &Type, operand: &Known, operand_type: &Type) -> Option<Known> {
        Some(match (op, ty, operand_type) {
            (UnaryOp::Repeat, ..) => Known::Repeated(operand.clone().into(), ty.known_len()? as usize),
            (UnaryOp::Ok, Type::Result(value), _) => self.result(Ok(operand.clone()), value),
            (UnaryOp::Err, Type::Result(value), _) => self.result(Err(operand.clone()), value),
            (UnaryOp::IsOk, ..) => flag(operand.part(0)?.part(0)?.number()?.is_zero()),
            (UnaryOp::ErrorOf | UnaryOp::ErrorCode, ..) => operand.part(0)?.clone(),
            (UnaryOp::ErrorPayload, ..) => operand.part(1)?.clone(),
            (UnaryOp::User, ..) => stored_error(ArithError::User(operand.number()?.to_u32()?)),
            (_, Type::Scalar(result), Type::Scalar(from)) => {
                Known::Number(result.wrapped(&op.exact(*from, operand.number()?)?))
            }
            _ => return None,
        })
    }
}

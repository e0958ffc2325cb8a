//! Function bodies. Every operand is a local, so the order of statements is the order of evaluation.

use std::collections::BTreeSet;
use std::rc::Rc;

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::Operation;
use num_bigint::BigInt;
use proc_macro2::Span;
use serde::{Deserialize, Serialize};
use syn::Ident;

use super::{AtomicOp, BinaryOp, Id, Place, UnaryOp, portable};
use crate::types::{ReferenceId, Type};

pub type LocalId = usize;
pub type Label = usize;
type Row = &'static Operation;

/// An operation that can stop an instance, or a call that can lead to one.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub operation: String,
    /// Its file, line and column. `None` in the language's own `impl`s, whose callers are to blame.
    pub place: Option<(Id, u32, u32)>,
    /// The text of an `expect` or an assertion.
    pub message: Option<String>,
}

/// Where text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stream {
    Out,
    Err,
    /// Into the error of the failure that follows.
    Failure,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Text {
    /// For `format!`, with each argument by its position.
    pub format: String,
    pub stream: Stream,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Callee {
    /// With its type arguments. In an instance, only a trait's method on a type that is still generic.
    Declared(Id, Vec<Type>),
    /// By its position among the instances, or among a kernel's functions.
    Instance(usize),
}

/// How a function holds a local.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    Value,
    Borrowed,
    BorrowedMut,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Local {
    /// `None` for a temporary.
    #[serde(with = "portable::optional_ident")]
    pub name: Option<Ident>,
    pub ty: Type,
    pub passing: Passing,
    #[serde(skip, default = "Span::call_site")]
    pub span: Span,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Argument {
    Value(LocalId),
    Borrowed(Place),
    BorrowedMut(Place),
}

/// Its type is that of the local that it defines.
#[derive(Clone, Serialize, Deserialize)]
pub enum Value {
    Literal(BigInt),
    /// That of a const parameter or a length.
    Number(Type),
    /// All zeros.
    Blank,
    Read(Place),
    /// A reference to the place. None is left once references are lowered.
    Borrow(ReferenceId, Place),
    Length(Place),
    Instance,
    /// How many instances the batch has.
    Instances,
    /// Waits for the other instances of the block.
    Barrier,
    Atomic(AtomicOp, Place, Vec<LocalId>),
    Error(#[serde(with = "portable::error")] ArithError),
    /// With a tuple of the arguments.
    Print(Rc<Text>, LocalId),
    /// A tuple, array or struct.
    Aggregate(Vec<LocalId>),
    Unary(UnaryOp, LocalId),
    Binary(BinaryOp, LocalId, LocalId),
    Equal(LocalId, LocalId),
    Select(LocalId, LocalId, LocalId),
    Operation {
        #[serde(with = "portable::row")]
        row: Row,
        /// The row's `F`, or else its `U`.
        subject: Type,
        target: Option<Type>,
        operands: Vec<LocalId>,
        /// `None` if it cannot fail.
        site: Option<Rc<Site>>,
        /// On the device, it is a call of one copy for all its uses.
        is_shared: bool,
        /// It is a power, whose modulus is the same for all instances that wait there together.
        has_one_modulus: bool,
    },
    Call {
        callee: Callee,
        arguments: Vec<Argument>,
        /// `None` for the call of a piece of a function.
        site: Option<Rc<Site>>,
        /// What a failure in the callee adds to its number for the calls that led to it.
        path: u32,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Unroll {
    #[serde(skip, default = "Span::call_site")]
    pub span: Span,
}

/// A local has one `Let` or `Declare`, and is in scope from there to the end of that list of statements.
#[derive(Clone, Serialize, Deserialize)]
pub enum Statement {
    Let(LocalId, Value),
    /// A local that gets its value from assignments.
    Declare(LocalId),
    Assign(Place, LocalId),
    If(LocalId, Vec<Statement>, Vec<Statement>),
    /// Ends only by a jump. With an `#[unroll]` that is yet to be obeyed.
    Loop(Vec<Statement>, Option<Unroll>),
    Block(Label, Vec<Statement>),
    /// To the end of an enclosing block.
    Break(Label),
    Return(LocalId),
    /// Stops the instance with an `ArithError`.
    Fail(LocalId, Rc<Site>),
}

/// A function's parameters are its first locals.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Code {
    pub locals: Vec<Local>,
    pub statements: Vec<Statement>,
    /// Every label is below this.
    pub labels: usize,
}

impl Code {
    pub fn temporary(&mut self, ty: Type, span: Span) -> LocalId {
        self.locals.push(Local { name: None, ty, passing: Passing::Value, span });
        self.locals.len() - 1
    }

    /// A new temporary of the same type.
    pub fn twin(&mut self, local: LocalId) -> LocalId {
        self.temporary(self.locals[local].ty.clone(), self.locals[local].span)
    }

    /// A temporary, whose `Let` goes to the end of `output`.
    pub fn define(&mut self, output: &mut Vec<Statement>, ty: Type, value: Value, span: Span) -> LocalId {
        let local: LocalId = self.temporary(ty, span);
        output.push(Statement::Let(local, value));
        local
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    /// Moves the declarations of these locals to `declarations`, and leaves assignments in their place.
    pub fn declare_outside(
        &mut self,
        statements: &mut Vec<Statement>,
        locals: &BTreeSet<LocalId>,
        declarations: &mut Vec<Statement>,
    ) {
        for mut statement in std::mem::take(statements) {
            statement.lists_mut().for_each(|inside| self.declare_outside(inside, locals, declarations));
            match statement {
                Statement::Declare(local) if locals.contains(&local) => declarations.push(statement),
                Statement::Let(local, value) if locals.contains(&local) => {
                    let twin: LocalId = self.twin(local);
                    statements.extend([Statement::Let(twin, value), Statement::Assign(Place::of(local), twin)]);
                    declarations.push(Statement::Declare(local));
                }
                other => statements.push(other),
            }
        }
    }

    /// Changes every type that the code names.
    pub fn map_types(&mut self, change: impl Fn(&Type) -> Type) {
        self.locals.iter_mut().for_each(|local| local.ty = change(&local.ty));
        super::walk_mut(&mut self.statements, &mut |statement| match statement {
            Statement::Let(_, Value::Call { callee: Callee::Declared(_, generics), .. }) => {
                generics.iter_mut().for_each(|ty| *ty = change(ty));
            }
            Statement::Let(_, value @ Value::Number(_)) => {
                let Value::Number(number) = value else { return };
                *value = Value::of_number(change(number));
            }
            Statement::Let(_, Value::Operation { subject, target, .. }) => {
                std::iter::once(subject).chain(target).for_each(|ty| *ty = change(ty));
            }
            _ => {}
        });
    }
}

impl Value {
    pub fn of_number(number: Type) -> Value {
        if let Type::Number(known) = number { Value::Literal(known.into()) } else { Value::Number(number) }
    }

    /// The instance that it calls.
    pub fn callee(&self) -> Option<usize> {
        if let Value::Call { callee: Callee::Instance(id), .. } = self { Some(*id) } else { None }
    }

    /// Whether it counts towards the limit on operations.
    pub fn is_operation(&self) -> bool {
        match self {
            Value::Literal(_) | Value::Number(_) | Value::Blank | Value::Read(_) => false,
            Value::Aggregate(parts) => !parts.is_empty(),
            _ => true,
        }
    }

    /// Whether all that it does is to give a value.
    pub fn is_pure(&self) -> bool {
        !matches!(
            self,
            Value::Call { .. }
                | Value::Print(..)
                | Value::Barrier
                | Value::Atomic(..)
                | Value::Operation { site: Some(_), .. }
        )
    }
}

pub const OVERLAPPING_ARGUMENTS: &str = "this overlaps another argument, and one of the two is `&mut`; pass a copy";

impl Argument {
    /// Whether rustc would refuse the two in one call.
    pub fn conflicts_with(&self, other: &Argument) -> bool {
        let is_written: bool = [self, other].iter().any(|each| matches!(each, Argument::BorrowedMut(_)));
        is_written && self.place().zip(other.place()).is_some_and(|(a, b)| a.overlaps(b))
    }

    pub fn place(&self) -> Option<&Place> {
        if let Argument::Borrowed(place) | Argument::BorrowedMut(place) = self { Some(place) } else { None }
    }

    pub fn place_mut(&mut self) -> Option<&mut Place> {
        if let Argument::Borrowed(place) | Argument::BorrowedMut(place) = self { Some(place) } else { None }
    }
}

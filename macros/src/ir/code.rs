//! Function bodies. Every operand is a local, so the order of statements is the order of evaluation.

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::Operation;
use num_bigint::BigInt;

use crate::types::Type;

pub type LocalId = usize;
pub type Label = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Local(LocalId),
    Constant(usize),
}

#[derive(Clone, PartialEq)]
pub enum Step {
    /// A field's position, and its name in Rust.
    Part(usize, syn::Member),
    /// By a `usize` that is known to be in range.
    Index(LocalId),
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

impl Place {
    pub fn of(local: LocalId) -> Place {
        Place { root: Root::Local(local), steps: Vec::new() }
    }

    pub fn then(mut self, step: Step) -> Place {
        self.steps.push(step);
        self
    }

    /// As for Rust's borrows, any two indices may be equal.
    pub fn overlaps(&self, other: &Place) -> bool {
        let may_meet = |(a, b): (&Step, &Step)| a == b || matches!(a, Step::Index(_));
        self.root == other.root && self.steps.iter().zip(&other.steps).all(may_meet)
    }
}

/// On two scalars of one type, but for shifts, whose amount is a `u32`. A divisor is not zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Less,
    Min,
    Max,
}

impl BinaryOp {
    /// Rust's name for it, which the device library shares; or else its symbol.
    pub fn spelling(self) -> Result<String, &'static str> {
        match self {
            BinaryOp::And => Err("&"),
            BinaryOp::Or => Err("|"),
            BinaryOp::Xor => Err("^"),
            BinaryOp::Less => Err("<"),
            BinaryOp::Min | BinaryOp::Max => Ok(format!("{self:?}").to_lowercase()),
            _ => Ok(format!("wrapping_{self:?}").to_lowercase()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum UnaryOp {
    Not,
    /// To the type of the local that it defines.
    Cast,
    /// `leading_zeros`, `trailing_zeros` or `count_ones` of a scalar.
    Count(&'static str),
    Ok,
    Err,
    IsOk,
    /// Of a `Result` that is `Ok`.
    ValueOf,
    /// Of a `Result` that is `Err`.
    ErrorOf,
    User,
    ErrorCode,
    ErrorPayload,
    Repeat,
}

pub enum Argument {
    Value(LocalId),
    Borrowed(Place),
    BorrowedMut(Place),
}

/// Its type is that of the local that it defines.
pub enum Value {
    Literal(BigInt),
    Read(Place),
    Length(Place),
    Instance,
    Error(ArithError),
    /// A tuple, array or struct.
    Aggregate(Vec<LocalId>),
    Unary(UnaryOp, LocalId),
    Binary(BinaryOp, LocalId, LocalId),
    Equal(LocalId, LocalId),
    Select(LocalId, LocalId, LocalId),
    Operation {
        row: &'static Operation,
        /// The row's `F`, or else its `U`.
        subject: Type,
        target: Option<Type>,
        operands: Vec<LocalId>,
        site: usize,
    },
    Call {
        function: usize,
        generics: Vec<Type>,
        arguments: Vec<Argument>,
    },
}

pub enum Statement {
    Let(LocalId, Value),
    /// A local that is assigned before it is read.
    Declare(LocalId),
    Assign(Place, LocalId),
    If(LocalId, Vec<Statement>, Vec<Statement>),
    /// Ends only by a jump.
    Loop(Vec<Statement>),
    Block(Label, Vec<Statement>),
    /// To the end of an enclosing block.
    Break(Label),
    Return(LocalId),
    /// Stops the instance with an `ArithError`, at a site.
    Fail(LocalId, usize),
}

impl Statement {
    pub fn loops(&self) -> bool {
        match self {
            Statement::Loop(_) => true,
            Statement::If(_, yes, no) => yes.iter().chain(no).any(Statement::loops),
            Statement::Block(_, body) => body.iter().any(Statement::loops),
            _ => false,
        }
    }

    pub fn values_mut(statements: &mut [Statement], visit: &mut impl FnMut(&mut Value)) {
        for statement in statements {
            match statement {
                Statement::Let(_, value) => visit(value),
                Statement::If(_, yes, no) => {
                    [yes, no].into_iter().for_each(|branch| Statement::values_mut(branch, visit))
                }
                Statement::Loop(body) | Statement::Block(_, body) => Statement::values_mut(body, visit),
                _ => {}
            }
        }
    }
}

/// Every definition in a body, in order.
pub fn each_value(statements: &[Statement]) -> Vec<(LocalId, &Value)> {
    let inside = |statement| match statement {
        &Statement::Let(local, ref value) => vec![(local, value)],
        Statement::If(_, yes, no) => [each_value(yes), each_value(no)].concat(),
        Statement::Loop(body) | Statement::Block(_, body) => each_value(body),
        _ => Vec::new(),
    };
    statements.iter().flat_map(inside).collect()
}

//! About how many machine instructions a statement becomes.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::ir::{
    Argument, BinaryOp, Callee, Code, LocalId, Passing, Place, Program, Root, Statement, UnaryOp, Value, walk,
};
use crate::types::Type;

/// A carry chain, a second one to reduce it, and a selection.
const INSTRUCTIONS_A_LIMB: u64 = 3;
const CALL_INSTRUCTIONS: u64 = 8;
const DIVISION_INSTRUCTIONS: u64 = 20;
/// The device library moves a larger value in a loop.
const MOST_WORDS_MOVED: u64 = 256;

pub struct Sizes<'a> {
    program: &'a Program,
    /// For each function so far, its size if it is inlined.
    pub inlined: Vec<Option<u64>>,
    words: RefCell<HashMap<Type, u64>>,
}

impl<'a> Sizes<'a> {
    pub fn new(program: &'a Program) -> Self {
        Sizes { program, inlined: Vec::new(), words: RefCell::default() }
    }

    fn words(&self, ty: &Type) -> u64 {
        *self.words.borrow_mut().entry(ty.clone()).or_insert_with(|| self.program.lane_words(ty).min(MOST_WORDS_MOVED))
    }

    pub fn of_code(&self, code: &Code) -> u64 {
        let mut total: u64 = 0;
        walk(&code.statements, &mut |statement| total = total.saturating_add(self.of(code, statement)));
        total
    }

    /// Without the statements inside it.
    pub fn of(&self, code: &Code, statement: &Statement) -> u64 {
        let words = |local: &LocalId| self.words(&code.locals[*local].ty);
        // Within registers, a move is mostly a new name.
        let moved = |place: &Place, value: &LocalId| match (place.root, place.steps.is_empty()) {
            (Root::Local(local), true) if code.locals[local].passing == Passing::Value => {
                words(value) / MOST_WORDS_MOVED * 16
            }
            _ => words(value),
        };
        match statement {
            Statement::Let(
                _,
                Value::Literal(_) | Value::Number(_) | Value::Blank | Value::Length(_) | Value::Error(_),
            )
            | Statement::Declare(_) => 0,
            Statement::Let(local, Value::Read(place)) | Statement::Assign(place, local) => moved(place, local),
            Statement::Let(_, Value::Binary(BinaryOp::Div | BinaryOp::Rem, ..)) => DIVISION_INSTRUCTIONS,
            Statement::Let(_, Value::Aggregate(parts)) => parts.len() as u64,
            Statement::Let(local, Value::Unary(UnaryOp::Repeat, _) | Value::Select(..))
            | Statement::Let(_, Value::Equal(local, _)) => words(local),
            // A product, a division or a power is a call wherever there are many.
            Statement::Let(_, Value::Operation { subject, .. }) => {
                INSTRUCTIONS_A_LIMB * self.words(subject) + CALL_INSTRUCTIONS
            }
            Statement::Let(local, Value::Call { callee: Callee::Instance(function), arguments, .. }) => {
                match self.inlined.get(*function) {
                    Some(Some(size)) => size.saturating_add(CALL_INSTRUCTIONS),
                    _ => {
                        let passed = arguments
                            .iter()
                            .map(|argument| if let Argument::Value(value) = argument { words(value) } else { 2 });
                        CALL_INSTRUCTIONS + words(local) + passed.sum::<u64>()
                    }
                }
            }
            Statement::If(..) | Statement::Loop(..) | Statement::Fail(..) => 4,
            _ => 1,
        }
    }
}

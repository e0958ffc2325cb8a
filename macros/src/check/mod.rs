//! Checks a block's items, and lowers them to the IR.
//!
//! A failed check reports one error and gives `Type::Error`, which no later check complains about.

mod body;
mod constraints;
mod declarations;
mod descriptors;
mod evaluate;
mod kernels;
mod naming;
mod resolve;
mod signatures;

use std::collections::HashMap;
use std::fmt::Display;

use quote::ToTokens;

use crate::diagnostics::Diagnostics;
use crate::ir::Program;
use crate::parse::Items;
use crate::types::{Generic, Type};

/// An item that others may name before it is declared, so it is checked when first named.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Declaration {
    Alias(usize),
    Struct(usize),
    Field(usize),
    Constant(usize),
}

#[derive(Clone, Copy)]
enum Progress {
    Started,
    /// With its index in the program's list of that kind.
    Done(usize),
}

/// The names that an item adds for its own types.
#[derive(Clone, Default)]
struct Scope {
    generics: Vec<Generic>,
    self_type: Option<Type>,
}

struct Checker<'a> {
    items: &'a Items,
    diagnostics: &'a mut Diagnostics,
    program: Program,
    type_names: HashMap<String, Declaration>,
    progress: HashMap<Declaration, Progress>,
}

pub fn program(items: &Items, diagnostics: &mut Diagnostics) -> Program {
    let mut checker = Checker {
        items,
        diagnostics,
        program: Program::default(),
        type_names: HashMap::new(),
        progress: HashMap::new(),
    };
    checker.declare_all();
    for function in &items.functions {
        checker.declare_function(function);
    }
    checker.refuse_repeated_names();
    for (id, function) in items.functions.iter().enumerate() {
        body::check_function(&mut checker, id, function);
    }
    checker.analyse_kernels();
    Program { is_valid: checker.diagnostics.count() == 0, ..checker.program }
}

impl Checker<'_> {
    fn error(&mut self, tokens: impl ToTokens, message: impl Display) -> Type {
        self.diagnostics.on(tokens, message);
        Type::Error
    }
}

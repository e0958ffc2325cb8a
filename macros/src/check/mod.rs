//! Checks a block's items, and lowers them to the IR.
//!
//! A failed check reports one error and gives `Type::Error`, which no later check complains about.

mod body;
mod constraints;
mod declarations;
mod descriptors;
mod evaluate;
mod kernels;
mod lanes;
mod naming;
mod recursion;
mod resolve;
mod signatures;

use std::collections::HashMap;
use std::fmt::Display;

use quote::ToTokens;
use syn::Ident;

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
    /// The positions among the items of all that have one name, in any `impl` or in none.
    constant_names: HashMap<String, Vec<usize>>,
    function_names: HashMap<String, Vec<usize>>,
    progress: HashMap<Declaration, Progress>,
}

fn by_name<'a>(names: impl Iterator<Item = &'a Ident>) -> HashMap<String, Vec<usize>> {
    let mut positions: HashMap<String, Vec<usize>> = HashMap::new();
    names.enumerate().for_each(|(position, name)| positions.entry(name.to_string()).or_default().push(position));
    positions
}

pub fn program(items: &Items, diagnostics: &mut Diagnostics) -> Program {
    let mut checker = Checker {
        items,
        diagnostics,
        program: Program::default(),
        type_names: HashMap::new(),
        constant_names: by_name(items.constants.iter().map(|constant| &constant.name)),
        function_names: by_name(items.functions.iter().map(|function| &function.signature.ident)),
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
    checker.program
}

impl Checker<'_> {
    fn error(&mut self, tokens: impl ToTokens, message: impl Display) -> Type {
        self.diagnostics.on(tokens, message);
        Type::Error
    }

    /// Whether the name is that of an item which already has its error.
    fn is_refused(&self, name: &Ident) -> bool {
        self.items.refused_names.contains(name)
    }
}

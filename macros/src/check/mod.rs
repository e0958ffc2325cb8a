//! Checks a block's items, and lowers them to the IR.
//!
//! A failed check reports one error and gives `Type::Error`, which no later check complains about.

mod barriers;
mod body;
mod conformity;
mod constraints;
mod declarations;
mod descriptors;
mod evaluate;
mod generics;
mod hosts;
mod instances;
mod kernels;
mod kinds;
mod lanes;
mod leaks;
mod names;
mod naming;
mod prelude;
mod resolve;
mod signatures;
mod structs;
mod traits;

use std::collections::HashMap;
use std::fmt::Display;

use proc_macro2::Span;
use quote::ToTokens;
use syn::Ident;

pub use prelude::prelude;

use crate::diagnostics::Diagnostics;
use crate::ir::{Id, Item, Predicate, Program};
use crate::limits::with_stack;
use crate::link::Imported;
use crate::parse::Items;
use crate::types::{Generic, Type};
use instances::Instances;
use names::Names;

/// What others may need before its turn, so it is checked when first needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Declaration {
    Item(Item),
    Impl(Id),
    Body(Id),
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Started,
    Done,
}

/// The names and bounds that an item adds for its own types.
#[derive(Clone, Default)]
struct Scope {
    generics: Vec<Generic>,
    predicates: Vec<Predicate>,
    self_type: Option<Type>,
    /// In the `impl` of a trait, what that gives.
    implemented: Option<Predicate>,
    /// In one of the language's own templates, the types that it is given. It sees none of the block's names.
    template: Option<Vec<(&'static str, Type)>>,
}

struct Checker<'a> {
    items: &'a Items,
    diagnostics: &'a mut Diagnostics,
    program: Program,
    names: Names,
    progress: HashMap<Declaration, Progress>,
    /// The names of the types whose check has started and not ended.
    unfinished_types: Vec<Ident>,
    has_all_impls: bool,
    /// What written types need, each with the bounds that it may assume. They wait until every `impl` is known.
    obligations: Vec<(Predicate, Vec<Predicate>, Span)>,
    instances: Instances,
    file_ids: HashMap<String, Id>,
}

/// Adds a block to a program that has the blocks which it reaches.
pub fn program(program: Program, items: &Items, imported: &Imported, diagnostics: &mut Diagnostics) -> Program {
    let mut checker = Checker {
        items,
        diagnostics,
        program,
        names: Names::default(),
        progress: HashMap::new(),
        unfinished_types: Vec::new(),
        has_all_impls: false,
        obligations: Vec::new(),
        instances: Instances::default(),
        file_ids: HashMap::new(),
    };
    checker.program.is_valid = !imported.has_errors;
    let own: Vec<(Item, &Ident)> = checker.gather_names(imported);
    for &(item, name) in &own {
        checker.declared(Declaration::Item(item), name);
    }
    checker.declare_impls();
    checker.refuse_repeated_members();
    checker.check_impls();
    for (index, function) in items.functions.iter().enumerate() {
        checker.declared(Declaration::Body(checker.own(index)), &function.signature.ident);
    }
    checker.settle_obligations();
    checker.instantiate_all();
    checker.analyse_kernels();
    checker.gather_host_functions();
    checker.program
}

impl Checker<'_> {
    fn error(&mut self, tokens: impl ToTokens, message: impl Display) -> Type {
        self.diagnostics.on(tokens, message);
        Type::Error
    }

    /// The id of this block's item at this position among its kind.
    fn own(&self, index: usize) -> Id {
        Id { block: self.program.block, index }
    }

    /// Whether it is in the program now. It is not, if it needs itself.
    fn declared(&mut self, declaration: Declaration, mention: impl ToTokens) -> bool {
        let id: Id = match declaration {
            Declaration::Item(item) => item.id(),
            Declaration::Impl(id) | Declaration::Body(id) => id,
        };
        match self.progress.get(&declaration) {
            _ if id.block != self.program.block => return true,
            Some(Progress::Done) => return true,
            Some(Progress::Started) => {
                self.error(&mention, format!("`{}` is defined in terms of itself", mention.to_token_stream()));
                return false;
            }
            None => self.progress.insert(declaration, Progress::Started),
        };
        let (items, index) = (self.items, id.index);
        let type_name: Option<&Ident> = match declaration {
            Declaration::Item(Item::Alias(_)) => Some(&items.aliases[index].ident),
            Declaration::Item(Item::Struct(_)) => Some(&items.structs[index].ident),
            Declaration::Item(Item::Field(_)) => Some(&items.fields[index].ident),
            _ => None,
        };
        self.unfinished_types.extend(type_name.cloned());
        with_stack(|| match declaration {
            Declaration::Item(Item::Alias(_)) => self.declare_alias(id, &items.aliases[index]),
            Declaration::Item(Item::Struct(_)) => self.declare_struct(id, &items.structs[index]),
            Declaration::Item(Item::Field(_)) => self.declare_field(id, &items.fields[index]),
            Declaration::Item(Item::Trait(_)) => self.declare_trait(id, &items.traits[index]),
            Declaration::Item(Item::Constant(_)) => self.declare_constant(id, &items.constants[index]),
            Declaration::Item(Item::Function(_)) => self.declare_function(id, &items.functions[index]),
            Declaration::Impl(_) => self.declare_impl(id, &items.impls[index]),
            Declaration::Body(_) => body::check_function(self, id, &items.functions[index]),
        });
        self.unfinished_types.pop_if(|_| type_name.is_some());
        self.progress.insert(declaration, Progress::Done);
        true
    }

    /// The file, line and column of a site.
    fn place_of(&mut self, span: Span) -> (Id, u32, u32) {
        let (program, start) = (&mut self.program, span.start());
        let file: Id = *self
            .file_ids
            .entry(span.file())
            .or_insert_with_key(|file| program.files.push(program.block, file.clone()));
        (file, start.line as u32, start.column as u32)
    }
}

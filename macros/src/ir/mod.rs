//! The checked program, which is all that the emitters see.

mod built_in;
mod code;
mod device;
mod items;
mod layout;
mod place;
pub mod portable;
mod scalar_ops;
mod table;
mod traits;
mod unifier;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use syn::Ident;

pub use built_in::{OPERATOR_TRAITS, rows_for, sort_of, subject_of, type_of};
pub use code::{
    Argument, Callee, Code, Label, Local, LocalId, OVERLAPPING_ARGUMENTS, Passing, Site, Statement, Stream, Text,
    Unroll, Value,
};
pub use device::{DeviceCode, ExponentBits, Form, Pause, PowerQueue, Room, Stages, Task, combining_count};
pub use items::{
    Alias, Brackets, Constant, Constraint, Field, Function, Header, Home, Inline, Item, Known, OPTION, Parameter,
    Privacy, Reference, Role, Rule, SECRET, Struct, StructField, Variant,
};
pub use place::{Place, Root, Step};
pub use scalar_ops::{AtomicOp, BinaryOp, BitCount, Spelling, UnaryOp};
pub use table::{BlockId, GENERATED, Id, PRELUDE, Table};
pub use traits::{AssociatedType, Impl, Predicate, Proof, Trait};
pub use unifier::{Unifier, pairs_of};
pub use walk::{
    Mention, any_statement, each_call, each_mention, each_value, falls_through, mention_counts, walk, walk_mut,
    written_locals,
};

use crate::types::{Generic, Type};

/// What a kernel's whole call graph amounts to.
pub struct Kernel {
    pub function: Id,
    /// `None` after an error.
    pub instance: Option<usize>,
    /// The instance that calls its combining function.
    pub combiner: Option<usize>,
    pub lanes: Option<u32>,
    pub descriptors: Vec<Type>,
    pub device: DeviceCode,
}

/// A function that the host can call.
pub struct HostFunction {
    /// For the default method of a trait, that trait's.
    pub declared: Id,
    /// The `impl` that it is part of.
    pub home: Home,
    /// Those of that `impl`, then its own.
    pub generics: Vec<Generic>,
    pub predicates: Vec<Predicate>,
    pub instance: usize,
}

/// A name that hygiene keeps from the latest variable of its spelling.
pub struct HiddenName {
    /// The variable that it means, then the later ones.
    pub variables: Vec<Ident>,
    pub mention: Ident,
}

/// One block, with all the blocks that it reaches by `use`.
#[derive(Default)]
pub struct Program {
    pub block: BlockId,
    /// Without this only the declarations hold, and only stubs are emitted.
    pub is_valid: bool,
    pub aliases: Table<Alias>,
    pub structs: Table<Struct>,
    pub fields: Table<Field>,
    pub constants: Table<Constant>,
    pub traits: Table<Trait>,
    pub impls: Table<Impl>,
    pub functions: Table<Function>,
    /// The files that sites are in.
    pub files: Table<String>,
    /// What this block declares, outside any `impl`.
    pub names: BTreeMap<String, Vec<Item>>,
    /// The same for the prelude.
    pub built_in_names: BTreeMap<String, Vec<Item>>,
    /// What it imports, with the path by which its Rust can name that.
    pub paths: Vec<(Item, syn::Path)>,
    /// Functions at their type arguments, each after those that it calls. Any generic parameters that are left are those
    /// of the kernel, or other function, that leads there.
    pub instances: Vec<Function>,
    pub kernels: Vec<Kernel>,
    pub host_functions: Vec<HostFunction>,
    pub hidden_names: Vec<HiddenName>,
}

impl Program {
    /// Those that a kernel or the host reaches, in order. None, if the block has errors.
    pub fn running_instances(&self) -> Vec<usize> {
        let kernels = self.kernels.iter().flat_map(|kernel| [kernel.instance, kernel.combiner]).flatten();
        let roots = kernels.chain(self.host_functions.iter().map(|each| each.instance));
        self.reached_from(roots.filter(|_| self.is_valid)).into_iter().collect()
    }

    /// Whether this instance, or one that it leads to, computes such a value.
    pub fn leads_to(&self, root: usize, wanted: impl Fn(&Value) -> bool) -> bool {
        let has_it = |&id: &usize| each_value(&self.instances[id].code.statements).iter().any(|each| wanted(each.1));
        self.reached_from([root]).iter().any(has_it)
    }

    /// These instances, and all that they lead to.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let (mut pending, mut found): (Vec<usize>, BTreeSet<usize>) = (Vec::from_iter(roots), BTreeSet::new());
        while let Some(instance) = pending.pop() {
            if found.insert(instance) {
                pending
                    .extend(each_call(&self.instances[instance].code.statements).into_iter().map(|(_, callee)| callee));
            }
        }
        found
    }

    /// `None` for an item that an error has kept out.
    pub fn header(&self, item: Item) -> Option<&Header> {
        match item {
            Item::Alias(id) => self.aliases.get(id).map(|each| &each.header),
            Item::Struct(id) => self.structs.get(id).map(|each| &each.header),
            Item::Field(id) => self.fields.get(id).map(|each| &each.header),
            Item::Trait(id) => self.traits.get(id).map(|each| &each.header),
            Item::Constant(id) => self.constants.get(id).map(|each| &each.header),
            Item::Function(id) => self.functions.get(id).map(|each| &each.header),
        }
    }

    /// `None` for a function that no `impl` or trait holds.
    pub fn self_type(&self, home: Home) -> Option<Type> {
        match home {
            Home::Block => None,
            Home::Impl(id) => Some(self.impls[id].ty.clone()),
            Home::Trait(id) => Some(Type::Generic(self.traits[id].generics[0].clone())),
        }
    }

    /// How many of a function's generic parameters are those of its home.
    pub fn outer_generics(&self, home: Home) -> usize {
        match home {
            Home::Block => 0,
            Home::Impl(id) => self.impls[id].generics.len(),
            Home::Trait(id) => self.traits[id].generics.len(),
        }
    }

    /// The struct, if the type is an enum.
    pub fn as_enum(&self, ty: &Type) -> Option<&Struct> {
        let Type::Struct(id, _) = ty else { return None };
        Some(&self.structs[*id]).filter(|declared| !declared.variants.is_empty())
    }
}

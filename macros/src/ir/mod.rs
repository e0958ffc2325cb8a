//! The checked program, which is all that the emitters see.

mod code;
mod device;
mod layout;
mod place;
mod scalar_ops;
mod walk;

use std::rc::Rc;

use limbfuse_core::descriptor::Descriptor;
use num_bigint::{BigInt, BigUint};
use proc_macro2::Span;
use syn::{Attribute, Ident, Member, Visibility};

pub use code::{Argument, Code, Label, Local, LocalId, OVERLAPPING_ARGUMENTS, Passing, SiteId, Statement, Value};
pub use device::{DeviceCode, ExponentBits, Form, Pause, PowerQueue, Room, Stages, Task};
pub use place::{Place, Root, Step};
pub use scalar_ops::{BinaryOp, BitCount, Spelling, UnaryOp};
pub use walk::{
    Mention, any_statement, each_call, each_mention, each_value, falls_through, walk, walk_mut, written_locals,
};

use crate::types::{Generic, Type};

/// What an item passes on to the host.
#[derive(Clone)]
pub struct Header {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
}

pub struct Alias {
    pub header: Header,
    pub ty: Type,
}

pub struct StructField {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Member,
    pub ty: Type,
}

pub struct Struct {
    pub header: Header,
    pub generics: Vec<Generic>,
    /// One for each generic parameter.
    pub defaults: Vec<Option<Type>>,
    pub fields: Vec<StructField>,
}

pub struct Field {
    pub header: Header,
    /// Of the descriptor that it wraps.
    pub inner_visibility: Visibility,
    pub descriptor: Descriptor,
    pub modulus: BigUint,
}

/// A value known at compile time. A field element is its plain value, and a `bool` is 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    Number(BigInt),
    /// Shared, since an array may repeat a large element.
    Parts(Rc<[Known]>),
}

pub struct Constant {
    pub header: Header,
    pub owner: Option<Type>,
    pub ty: Type,
    /// `None` after an error.
    pub value: Option<Known>,
    /// The compiler made it from an array in a body.
    pub is_hidden: bool,
}

/// How a parameter is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    None,
    Shared,
    Mutable,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Ident,
    pub ty: Type,
    pub reference: Reference,
    pub passing: Passing,
    pub span: Span,
}

/// A rule on widths. In a generic function it waits until the types are known.
#[derive(Clone, PartialEq)]
pub enum Rule {
    /// The descriptor or field holds this literal.
    Holds(Type, BigUint),
    /// The first descriptor or `Wide` is no wider than the second.
    NoWider(Type, Type),
    /// The first descriptor has half the width of the second.
    HalfOf(Type, Type),
    /// A local of this type is within the size limit.
    SmallEnough(Type),
}

#[derive(Clone)]
pub struct Constraint {
    pub rule: Rule,
    /// What to say if it is broken.
    pub message: String,
    pub span: Span,
}

/// Whether a function's code goes into its callers'.
#[derive(Clone, Copy, PartialEq)]
pub enum Inline {
    BySize,
    Always,
    Never,
}

/// A helper, a method, or the body of a kernel.
#[derive(Clone)]
pub struct Function {
    pub header: Header,
    pub owner: Option<Type>,
    pub generics: Vec<Generic>,
    pub parameters: Vec<Parameter>,
    pub has_receiver: bool,
    pub result: Type,
    pub inline: Inline,
    pub is_kernel: bool,
    pub is_unsafe: bool,
    pub code: Code,
    pub constraints: Vec<Constraint>,
}

/// An operation that can stop an instance.
pub struct Site {
    pub operation: String,
    pub line: u32,
    /// The text of an `expect`.
    pub message: Option<String>,
}

/// What a kernel's whole call graph amounts to.
#[derive(Default)]
pub struct Kernel {
    pub function: usize,
    pub lanes: Option<u32>,
    pub descriptors: Vec<Type>,
    /// The constraints that depend on its type arguments.
    pub requirements: Vec<Constraint>,
    pub device: DeviceCode,
}

/// A name that hygiene keeps from the latest variable of its spelling.
pub struct HiddenName {
    /// The variable that it means, then the later ones.
    pub variables: Vec<Ident>,
    pub mention: Ident,
}

#[derive(Default)]
pub struct Program {
    /// Without this only the declarations hold, and only stubs are emitted.
    pub is_valid: bool,
    pub aliases: Vec<Alias>,
    /// Each after the structs that it contains.
    pub structs: Vec<Struct>,
    pub fields: Vec<Field>,
    pub constants: Vec<Constant>,
    pub functions: Vec<Function>,
    pub kernels: Vec<Kernel>,
    pub sites: Vec<Site>,
    pub hidden_names: Vec<HiddenName>,
}

impl Known {
    pub fn part(&self, position: usize) -> Option<&Known> {
        if let Known::Parts(parts) = self { parts.get(position) } else { None }
    }
}

impl Function {
    /// What a kernel's buffers hold: those of its parameters, then those of its outputs.
    pub fn stored_types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|parameter| parameter.table_element().unwrap_or(&parameter.ty)).chain(self.outputs())
    }

    /// The buffers that a kernel fills: one for each part of a tuple.
    pub fn outputs(&self) -> &[Type] {
        match &self.result {
            Type::Tuple(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }
}

impl Parameter {
    pub fn table_element(&self) -> Option<&Type> {
        if let Type::Slice(element) = &self.ty { Some(element) } else { None }
    }

    pub fn is_per_instance(&self) -> bool {
        self.table_element().is_none() && self.reference != Reference::Shared
    }

    /// Whether a kernel works on a copy, which it stores if the instance succeeds.
    pub fn is_copied(&self) -> bool {
        self.table_element().is_none() && self.passing == Passing::BorrowedMut
    }

    pub fn scatters(&self) -> bool {
        self.table_element().is_some() && self.reference == Reference::Mutable
    }
}

//! The checked program, which is all that the emitters see.

mod code;
mod layout;

use limbfuse_core::descriptor::Descriptor;
use limbfuse_core::operations::Work;
use num_bigint::{BigInt, BigUint};
use proc_macro2::Span;
use syn::{Attribute, Ident, Member, Visibility};

pub use code::{Argument, BinaryOp, Label, LocalId, Place, Root, Statement, Step, UnaryOp, Value, each_value};
pub use layout::{MAX_LOCAL_BYTES, MAX_TYPE_BYTES};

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
    pub fields: Vec<StructField>,
}

pub struct Field {
    pub header: Header,
    pub descriptor: Descriptor,
    pub modulus: BigUint,
}

/// A value known at compile time. A field element is its plain value, and a `bool` is 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    Number(BigInt),
    Parts(Vec<Known>),
}

pub struct Constant {
    pub header: Header,
    pub owner: Option<Type>,
    pub ty: Type,
    /// `None` after an error.
    pub value: Option<Known>,
}

/// How a function holds a local.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Borrowed,
    BorrowedMut,
}

pub struct Local {
    /// `None` for a temporary.
    pub name: Option<Ident>,
    pub ty: Type,
    pub passing: Passing,
    pub span: Span,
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

/// A helper, a method, or the body of a kernel. Its parameters are its first locals.
pub struct Function {
    pub header: Header,
    pub owner: Option<Type>,
    pub generics: Vec<Generic>,
    pub parameters: Vec<Parameter>,
    pub has_receiver: bool,
    pub result: Type,
    pub never_inline: bool,
    pub is_kernel: bool,
    pub is_unsafe: bool,
    pub locals: Vec<Local>,
    pub body: Vec<Statement>,
    pub constraints: Vec<Constraint>,
}

/// An operation that can stop an instance.
pub struct Site {
    pub operation: String,
    pub line: u32,
}

/// What a kernel's whole call graph amounts to.
#[derive(Default)]
pub struct Kernel {
    pub function: usize,
    /// Every function that it reaches, each after those that it calls.
    pub reached: Vec<usize>,
    pub lanes: Option<u32>,
    pub descriptors: Vec<Type>,
    /// The descriptors that it multiplies or divides.
    pub busy_descriptors: Vec<Type>,
    /// The descriptors that it multiplies.
    pub multiplied_descriptors: Vec<Type>,
    pub work: Work,
    pub product_sites: u32,
    pub loop_sites: u32,
    /// The constraints that depend on its type arguments.
    pub requirements: Vec<Constraint>,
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
}

impl Function {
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

    pub fn scatters(&self) -> bool {
        self.table_element().is_some() && self.reference == Reference::Mutable
    }
}

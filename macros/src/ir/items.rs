//! A block's items as they are declared, which is what another block imports.

use std::rc::Rc;

use limbfuse_core::descriptor::Descriptor;
use limbfuse_core::kind::Kind;
use num_bigint::{BigInt, BigUint};
use proc_macro2::Span;
use serde::{Deserialize, Serialize};
use syn::{Attribute, Ident, Member, Visibility};

use super::portable::{self, DescriptorForm};
use super::{BlockId, Code, Id, PRELUDE, Passing, Predicate};
use crate::types::{Generic, Scalar, Type};

/// The first enum of the prelude.
pub const OPTION: Id = Id { block: PRELUDE, index: 0 };
/// Its first struct.
pub const SECRET: Id = Id { block: PRELUDE, index: 1 };

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Item {
    Alias(Id),
    /// Or an enum.
    Struct(Id),
    Field(Id),
    Trait(Id),
    Constant(Id),
    Function(Id),
}

/// Who may name a field, a method or an associated constant.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Privacy {
    Public,
    /// With a hash of its name and version.
    Crate(u64),
    /// The module of this block, and those inside it.
    Module(BlockId),
}

/// What an item passes on to the host.
#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    #[serde(skip)]
    pub attributes: Vec<Attribute>,
    #[serde(skip, default = "portable::inherited")]
    pub visibility: Visibility,
    #[serde(with = "portable::ident")]
    pub name: Ident,
    pub privacy: Privacy,
}

#[derive(Serialize, Deserialize)]
pub struct Alias {
    pub header: Header,
    pub ty: Type,
}

#[derive(Serialize, Deserialize)]
pub struct StructField {
    #[serde(skip)]
    pub attributes: Vec<Attribute>,
    #[serde(skip, default = "portable::inherited")]
    pub visibility: Visibility,
    #[serde(with = "portable::member")]
    pub name: Member,
    pub privacy: Privacy,
    pub ty: Type,
}

/// How a struct or a variant is written.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Brackets {
    None,
    Round,
    Curly,
}

#[derive(Serialize, Deserialize)]
pub struct Variant {
    pub header: Header,
    pub brackets: Brackets,
    /// Its own among the enum's.
    pub fields: std::ops::Range<usize>,
    pub discriminant: BigInt,
    pub is_numbered: bool,
}

/// An enum is a struct too: the position of its variant as a `u32`, then the fields of all variants side by side.
/// Those of the other variants are zero, so equal values have equal fields.
#[derive(Serialize, Deserialize)]
pub struct Struct {
    pub header: Header,
    pub generics: Vec<Generic>,
    pub predicates: Vec<Predicate>,
    /// One for each generic parameter.
    pub defaults: Vec<Option<Type>>,
    pub brackets: Brackets,
    pub fields: Vec<StructField>,
    /// Empty unless it is an enum.
    pub variants: Vec<Variant>,
}

#[derive(Serialize, Deserialize)]
pub struct Field {
    pub header: Header,
    /// Of the descriptor that it wraps.
    #[serde(skip, default = "portable::inherited")]
    pub inner_visibility: Visibility,
    #[serde(with = "DescriptorForm")]
    pub descriptor: Descriptor,
    pub modulus: BigUint,
    pub is_host: bool,
}

/// A value known at compile time, by its parts in memory. A field element is its plain value, and a `bool` is 0 or 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Known {
    Number(BigInt),
    /// Shared, since an array may repeat a large element.
    Parts(Rc<[Known]>),
    /// An array of this many equal elements.
    Repeated(Rc<Known>, usize),
}

#[derive(Serialize, Deserialize)]
pub struct Constant {
    pub header: Header,
    pub owner: Option<Type>,
    pub ty: Type,
    /// `None` after an error.
    pub value: Option<Known>,
}

/// How a parameter is written.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reference {
    None,
    Shared,
    Mutable,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parameter {
    #[serde(with = "portable::ident")]
    pub name: Ident,
    pub ty: Type,
    pub reference: Reference,
    pub passing: Passing,
    /// Whether it is `#[shared]`, so that a block has it and the host does not pass it.
    pub is_scratch: bool,
    #[serde(skip, default = "Span::call_site")]
    pub span: Span,
}

/// A rule on types. In a generic function it waits until they are known.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    /// The descriptor or field holds this literal.
    Holds(Type, BigUint),
    /// The first descriptor or `Wide` is no wider than the second.
    NoWider(Type, Type),
    /// The first descriptor has half the width of the second.
    HalfOf(Type, Type),
    /// A local of this type is within the size limit.
    SmallEnough(Type),
    /// A derived width is a width, or an array has elements.
    Exists(Type),
    /// It holds no `Result`.
    Comparable(Type),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Constraint {
    pub rule: Rule,
    /// What to say if it is broken.
    pub message: String,
    #[serde(skip, default = "Span::call_site")]
    pub span: Span,
}

/// Whether a function's code goes into its callers'.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Inline {
    BySize,
    Always,
    Never,
}

/// Where a function or a constant is declared.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Home {
    Block,
    Impl(Id),
    Trait(Id),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Helper,
    Kernel,
    /// Calls a kernel's combining function. It takes two values, and then what the kernel shares with it.
    Combiner,
    /// One that may be generic, as a function without parameters.
    Constant,
}

/// A helper, a method, or the body of a kernel.
#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub header: Header,
    pub home: Home,
    pub role: Role,
    /// Of a kernel, which no block imports.
    #[serde(skip)]
    pub kind: Kind,
    /// Those of its home, then its own.
    pub generics: Vec<Generic>,
    pub predicates: Vec<Predicate>,
    pub parameters: Vec<Parameter>,
    pub has_receiver: bool,
    pub result: Type,
    pub inline: Inline,
    pub is_unsafe: bool,
    /// A trait may leave it out.
    pub has_body: bool,
    /// Without this its code is empty.
    pub is_sound: bool,
    /// Of an instance: whether another block has its text.
    pub is_imported: bool,
    pub code: Code,
    pub constraints: Vec<Constraint>,
}

impl Item {
    pub fn id(self) -> Id {
        let (Item::Alias(id)
        | Item::Struct(id)
        | Item::Field(id)
        | Item::Trait(id)
        | Item::Constant(id)
        | Item::Function(id)) = self;
        id
    }

    /// Whether its name is among those of types, and not of values.
    pub fn is_type(self) -> bool {
        !matches!(self, Item::Constant(_) | Item::Function(_))
    }
}

impl Header {
    /// For what the compiler makes.
    pub fn hidden(name: Ident) -> Header {
        Header { attributes: Vec::new(), visibility: Visibility::Inherited, name, privacy: Privacy::Public }
    }
}

impl Known {
    pub fn part(&self, position: usize) -> Option<&Known> {
        match self {
            Known::Number(_) => None,
            Known::Parts(parts) => parts.get(position),
            Known::Repeated(element, len) => (position < *len).then_some(element),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Known::Number(_) => 0,
            Known::Parts(parts) => parts.len(),
            Known::Repeated(_, len) => *len,
        }
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Known> {
        (0..self.len()).filter_map(|position| self.part(position))
    }

    pub fn number(&self) -> Option<&BigInt> {
        if let Known::Number(number) = self { Some(number) } else { None }
    }
}

impl Function {
    pub fn is_kernel(&self) -> bool {
        self.role == Role::Kernel
    }

    /// Whether an entry calls it, and no function does.
    pub fn is_root(&self) -> bool {
        matches!(self.role, Role::Kernel | Role::Combiner)
    }

    /// The parameters that the host passes, each with its position among all.
    pub fn given(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        self.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_scratch)
    }

    pub fn scratch(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_scratch)
    }

    /// Those of a kernel that its combining function may take.
    pub fn shared_with_combiner(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        let written = self.given().take(self.parameters.len() - usize::from(self.kind == Kind::ReduceByKey));
        written.filter(|(_, parameter)| parameter.reference == Reference::Shared && !parameter.ty.has_atomic())
    }

    /// What a kernel's buffers hold: those of its parameters, then those of its outputs.
    pub fn stored_types(&self) -> impl Iterator<Item = &Type> {
        self.given().map(|(_, parameter)| parameter.stored_type()).chain(self.outputs())
    }

    /// What a kernel stores for an instance: each part of a tuple on its own, unless it is to be combined whole.
    pub fn outputs(&self) -> &[Type] {
        match (self.kind, &self.result) {
            (Kind::Map | Kind::Block(_) | Kind::ReduceByKey, Type::Tuple(parts)) => parts,
            (Kind::Filter, Type::Struct(OPTION, value)) => value,
            (_, single) => std::slice::from_ref(single),
        }
    }
}

impl Parameter {
    pub fn table_element(&self) -> Option<&Type> {
        if let Type::Slice(element) = &self.ty { Some(element) } else { None }
    }

    /// That of an element of its buffer.
    pub fn stored_type(&self) -> &Type {
        match self.table_element().unwrap_or(&self.ty) {
            Type::Atomic(Scalar::U32) => &Type::U32,
            Type::Atomic(_) => &Type::U64,
            plain => plain,
        }
    }

    pub fn is_per_instance(&self) -> bool {
        self.table_element().is_none() && self.reference != Reference::Shared && !self.is_scratch
    }

    /// Whether a kernel works on a copy, which it stores if the instance succeeds.
    pub fn is_copied(&self) -> bool {
        self.is_per_instance() && self.passing == Passing::BorrowedMut
    }

    pub fn is_written(&self) -> bool {
        self.reference == Reference::Mutable || self.ty.has_atomic()
    }

    pub fn may_race(&self) -> bool {
        self.reference == Reference::Mutable && !self.is_per_instance()
    }

    pub fn scatters(&self) -> bool {
        self.table_element().is_some() && self.reference == Reference::Mutable
    }
}

//! The language's types.

use limbfuse_core::descriptor::{Descriptor, Mode, Policy};
use serde::{Deserialize, Serialize};

use crate::ir::Id;
use crate::ir::portable::{self, DescriptorForm};
pub use crate::scalar::Scalar;

/// The library types that are built on one descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrapper {
    Wide,
    Mont,
    Barrett,
    MontgomeryModulus,
}

impl Wrapper {
    pub fn named(name: &str) -> Option<Wrapper> {
        [Self::Wide, Self::Mont, Self::Barrett, Self::MontgomeryModulus]
            .into_iter()
            .find(|wrapper| wrapper.name() == name)
    }

    /// In a kernel, on the host and in the device library.
    pub fn name(self) -> &'static str {
        match self {
            Wrapper::Wide => "Wide",
            Wrapper::Mont => "Mont",
            Wrapper::Barrett => "Barrett",
            Wrapper::MontgomeryModulus => "MontgomeryModulus",
        }
    }

    /// Its fields in memory.
    pub fn parts(self, uint: &Type) -> Vec<Type> {
        match self {
            Wrapper::Wide | Wrapper::Barrett => vec![uint.clone(), uint.clone()],
            Wrapper::Mont => vec![uint.clone()],
            Wrapper::MontgomeryModulus => vec![uint.clone(), Type::U32],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Bound {
    Any,
    Unsigned,
    Field,
    /// `const N` of this type.
    Number(Scalar),
}

impl Bound {
    pub fn allows(self, ty: &Type) -> bool {
        match (self, ty) {
            (Bound::Number(scalar), Type::Number(number)) => scalar.holds(&(*number).into()),
            (Bound::Number(scalar), Type::Derived(Derivation::Bytes, _)) => scalar == Scalar::Usize,
            (Bound::Number(_), _) => ty.bound() == Some(self),
            (Bound::Any, _) => !ty.is_number(),
            (Bound::Unsigned, Type::Uint(descriptor)) => descriptor.mode == Mode::Auto,
            (Bound::Unsigned, _) => ty.is_uint(),
            (Bound::Field, _) => ty.is_field(),
        }
    }
}

/// How a descriptor or a length follows from another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Derivation {
    /// `F::Uint`.
    Uint,
    /// `U::Double`.
    Double,
    /// `U::Half`.
    Half,
    /// `U::BYTES`.
    Bytes,
    /// `Uint<N>`.
    Width,
}

/// One of a trait's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Associated {
    pub of: Id,
    pub position: usize,
    pub bound: Bound,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Generic {
    pub index: usize,
    #[serde(with = "portable::ident")]
    pub name: syn::Ident,
    pub bound: Bound,
}

impl Generic {
    pub fn types(generics: &[Generic]) -> Vec<Type> {
        generics.iter().cloned().map(Type::Generic).collect()
    }
}

/// Within one function, references that can reach the same variable have the same id.
pub type ReferenceId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Of an expression whose error is already reported. It agrees with every type.
    Error,
    /// Of an expression that never gives a value.
    Never,
    /// Not inferred yet. None is left in a checked function.
    Unknown(usize),
    Scalar(Scalar),
    /// Of a `u32` or a `u64`. It is only ever behind a reference.
    Atomic(Scalar),
    Uint(#[serde(with = "DescriptorForm")] Descriptor),
    Wrapped(Wrapper, Box<Type>),
    /// With its descriptor.
    Field(Id, #[serde(with = "DescriptorForm")] Descriptor),
    Generic(Generic),
    /// No type, but a length or a const argument.
    Number(u64),
    /// Of what is generic, or has no such type.
    Derived(Derivation, Box<Type>),
    /// With the trait's arguments, for which no `impl` is known yet.
    Associated(Associated, Vec<Type>),
    Tuple(Vec<Type>),
    /// With its length.
    Array(Box<Type>, Box<Type>),
    Slice(Box<Type>),
    /// Or an enum.
    Struct(Id, Vec<Type>),
    Result(Box<Type>),
    ArithError,
    /// Only a local has one in its type, and none does once references are lowered.
    Reference(ReferenceId, Box<Type>),
}

impl Type {
    pub const UNIT: Type = Type::Tuple(Vec::new());
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    pub const U8: Type = Type::Scalar(Scalar::U8);
    pub const U32: Type = Type::Scalar(Scalar::U32);
    pub const U64: Type = Type::Scalar(Scalar::U64);
    pub const USIZE: Type = Type::Scalar(Scalar::Usize);
    pub const I32: Type = Type::Scalar(Scalar::I32);

    /// All that is known of a type parameter, or of an associated type.
    pub fn bound(&self) -> Option<Bound> {
        match self {
            Type::Generic(Generic { bound, .. }) | Type::Associated(Associated { bound, .. }, _) => Some(*bound),
            _ => None,
        }
    }

    pub fn is_uint(&self) -> bool {
        matches!(self, Type::Uint(_) | Type::Derived(..)) && !self.is_number() || self.bound() == Some(Bound::Unsigned)
    }

    pub fn is_field(&self) -> bool {
        matches!(self, Type::Field(..)) || self.bound() == Some(Bound::Field)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Number(_) | Type::Derived(Derivation::Bytes, _))
            || matches!(self.bound(), Some(Bound::Number(_)))
    }

    pub fn array(self, len: u64) -> Type {
        Type::Array(Box::new(self), Box::new(Type::Number(len)))
    }

    /// Of an array whose length is known.
    pub fn known_len(&self) -> Option<u64> {
        let Type::Array(_, len) = self else { return None };
        if let Type::Number(len) = **len { Some(len) } else { None }
    }

    /// What an `Option` holds.
    pub fn optional_value(&self) -> Option<&Type> {
        if let Type::Struct(crate::ir::OPTION, value) = self { value.first() } else { None }
    }

    /// What a `Secret` holds.
    pub fn secret_value(&self) -> Option<&Type> {
        if let Type::Struct(crate::ir::SECRET, value) = self { value.first() } else { None }
    }

    pub fn secret(self) -> Type {
        Type::Struct(crate::ir::SECRET, vec![self])
    }

    pub fn derived(self, derivation: Derivation) -> Type {
        let uint = |descriptor: Descriptor, bits: u64| {
            let descriptor = Descriptor { bits: bits.try_into().ok()?, ..descriptor };
            descriptor.is_valid().then_some(Type::Uint(descriptor))
        };
        let known: Option<Type> = match (derivation, &self) {
            (_, Type::Error) => Some(Type::Error),
            (Derivation::Uint, Type::Field(_, descriptor)) => Some(Type::Uint(*descriptor)),
            (Derivation::Double, Type::Uint(descriptor)) => uint(*descriptor, u64::from(descriptor.bits) * 2),
            (Derivation::Half, Type::Uint(descriptor)) => uint(*descriptor, u64::from(descriptor.bits) / 2),
            (Derivation::Double, Type::Derived(Derivation::Half, whole))
            | (Derivation::Half, Type::Derived(Derivation::Double, whole)) => Some((**whole).clone()),
            (Derivation::Bytes, Type::Uint(descriptor)) => Some(Type::Number((descriptor.bits / 8).into())),
            (Derivation::Width, Type::Number(bits)) => {
                uint(Descriptor { bits: 0, mode: Mode::Auto, policy: Policy::Report }, *bits)
            }
            _ => None,
        };
        known.unwrap_or_else(|| Type::Derived(derivation, Box::new(self)))
    }

    pub fn integer(&self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) if *scalar != Scalar::Bool => Some(*scalar),
            _ => None,
        }
    }

    /// Whether an expression of this type needs no further checks.
    pub fn is_excused(&self) -> bool {
        matches!(self, Type::Error | Type::Never)
    }

    /// The descriptor that a descriptor, a wrapper or a field is built on.
    pub fn uint(&self) -> Option<Type> {
        match self {
            Type::Wrapped(_, uint) => Some((**uint).clone()),
            Type::Field(_, descriptor) => Some(Type::Uint(*descriptor)),
            _ if self.is_field() => Some(self.clone().derived(Derivation::Uint)),
            _ => self.is_uint().then(|| self.clone()),
        }
    }

    pub fn wrapped(self, wrapper: Wrapper) -> Type {
        Type::Wrapped(wrapper, Box::new(self))
    }

    /// The types that are written inside this one, but for an array's length.
    pub fn children(&self) -> &[Type] {
        match self {
            Type::Wrapped(_, inner)
            | Type::Derived(_, inner)
            | Type::Array(inner, _)
            | Type::Slice(inner)
            | Type::Reference(_, inner)
            | Type::Result(inner) => std::slice::from_ref(inner),
            Type::Tuple(children) | Type::Struct(_, children) | Type::Associated(_, children) => children,
            _ => &[],
        }
    }

    pub fn map_children(&self, mut change: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::Wrapped(wrapper, inner) => change(inner).wrapped(*wrapper),
            Type::Derived(derivation, base) => change(base).derived(*derivation),
            Type::Associated(which, children) => Type::Associated(*which, children.iter().map(change).collect()),
            Type::Array(inner, len) => Type::Array(Box::new(change(inner)), Box::new(change(len))),
            Type::Slice(inner) => Type::Slice(Box::new(change(inner))),
            Type::Result(inner) => Type::Result(Box::new(change(inner))),
            Type::Reference(id, inner) => Type::Reference(*id, Box::new(change(inner))),
            Type::Tuple(children) => Type::Tuple(children.iter().map(change).collect()),
            Type::Struct(id, children) => Type::Struct(*id, children.iter().map(change).collect()),
            leaf => leaf.clone(),
        }
    }

    pub fn mentions(&self, wanted: &impl Fn(&Type) -> bool) -> bool {
        wanted(self)
            || self.children().iter().any(|child| child.mentions(wanted))
            || matches!(self, Type::Array(_, len) if len.mentions(wanted))
    }

    /// Types inside types, as they are written.
    pub fn depth(&self) -> usize {
        self.children().iter().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    pub fn has_atomic(&self) -> bool {
        self.mentions(&|ty| matches!(ty, Type::Atomic(_)))
    }

    pub fn has_associated(&self) -> bool {
        self.mentions(&|ty| matches!(ty, Type::Associated(..)))
    }

    /// Whether it follows from other types, which cannot be told from it.
    pub fn is_lazy(&self) -> bool {
        matches!(self, Type::Associated(..) | Type::Derived(..)) && !matches!(self, Type::Derived(Derivation::Width, _))
    }

    pub fn awaits_inference(&self) -> bool {
        self.is_lazy() && self.mentions(&|ty| matches!(ty, Type::Unknown(_)))
    }

    /// How many arguments it needs to be substituted.
    pub fn generic_count(&self) -> usize {
        (0..)
            .find(|&count| !self.mentions(&|ty| matches!(ty, Type::Generic(generic) if generic.index >= count)))
            .unwrap_or(0)
    }

    pub fn has_generic_len(&self) -> bool {
        matches!(self, Type::Array(..)) && self.known_len().is_none()
    }

    /// What is behind any references.
    pub fn referent(&self) -> &Type {
        if let Type::Reference(_, inner) = self { inner.referent() } else { self }
    }

    pub fn is_generic(&self) -> bool {
        self.mentions(&|ty| matches!(ty, Type::Generic(_)))
    }

    pub fn replaced(&self, old: &Type, new: &Type) -> Type {
        if self == old { new.clone() } else { self.map_children(|child| child.replaced(old, new)) }
    }

    pub fn substituted(&self, arguments: &[Type]) -> Type {
        match self {
            Type::Generic(generic) => arguments.get(generic.index).cloned().unwrap_or(Type::Error),
            _ => self.map_children(|child| child.substituted(arguments)),
        }
    }
}

//! The language's types.

use limbfuse_core::descriptor::Descriptor;
use num_bigint::BigInt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    U8,
    U32,
    U64,
    Usize,
    I32,
    I64,
}

impl Scalar {
    pub const ALL: [Scalar; 7] = [Self::Bool, Self::U8, Self::U32, Self::U64, Self::Usize, Self::I32, Self::I64];

    pub fn named(name: &str) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::U8 => "u8",
            Scalar::U32 => "u32",
            Scalar::U64 => "u64",
            Scalar::Usize => "usize",
            Scalar::I32 => "i32",
            Scalar::I64 => "i64",
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::U8 => 8,
            Scalar::U32 | Scalar::I32 => 32,
            Scalar::U64 | Scalar::Usize | Scalar::I64 => 64,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::I64)
    }

    pub fn lowest(self) -> BigInt {
        BigInt::from(-(i128::from(self.is_signed()) << (self.bits() - 1)))
    }

    pub fn highest(self) -> BigInt {
        BigInt::from(u64::MAX >> (64 - self.bits() + u32::from(self.is_signed())))
    }

    pub fn holds(self, value: &BigInt) -> bool {
        (self.lowest()..=self.highest()).contains(value)
    }

    /// The value with the same low bits, as `as` gives it.
    pub fn wrapped(self, value: &BigInt) -> BigInt {
        ((value - self.lowest()) & BigInt::from(u64::MAX >> (64 - self.bits()))) + self.lowest()
    }
}

/// The library types that are built on one descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Unsigned,
    Field,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Generic {
    pub index: usize,
    pub name: syn::Ident,
    pub bound: Bound,
}

/// Within one function, references that can reach the same variable have the same id.
pub type ReferenceId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of an expression whose error is already reported. It agrees with every type.
    Error,
    /// Of an expression that never gives a value.
    Never,
    /// Not inferred yet. None is left in a checked function.
    Unknown(usize),
    Scalar(Scalar),
    Uint(Descriptor),
    Wrapped(Wrapper, Box<Type>),
    /// An index into the program's fields, and that field's descriptor.
    Field(usize, Descriptor),
    Generic(Generic),
    /// The descriptor of a generic field.
    UintOf(Box<Type>),
    Tuple(Vec<Type>),
    Array(Box<Type>, u64),
    Slice(Box<Type>),
    Struct(usize, Vec<Type>),
    Result(Box<Type>),
    ArithError,
    /// Only a local has one in its type, and none does once references are lowered.
    Reference(ReferenceId, Box<Type>),
}

impl Type {
    pub const UNIT: Type = Type::Tuple(Vec::new());
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    pub const U32: Type = Type::Scalar(Scalar::U32);
    pub const U64: Type = Type::Scalar(Scalar::U64);
    pub const USIZE: Type = Type::Scalar(Scalar::Usize);
    pub const I32: Type = Type::Scalar(Scalar::I32);

    pub fn is_uint(&self) -> bool {
        matches!(self, Type::Uint(_) | Type::UintOf(_) | Type::Generic(Generic { bound: Bound::Unsigned, .. }))
    }

    pub fn is_field(&self) -> bool {
        matches!(self, Type::Field(..) | Type::Generic(Generic { bound: Bound::Field, .. }))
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
            _ if self.is_field() => Some(Type::UintOf(Box::new(self.clone()))),
            _ => self.is_uint().then(|| self.clone()),
        }
    }

    pub fn wrapped(self, wrapper: Wrapper) -> Type {
        Type::Wrapped(wrapper, Box::new(self))
    }

    /// The types that are written inside this one.
    pub fn children(&self) -> &[Type] {
        match self {
            Type::Wrapped(_, inner)
            | Type::UintOf(inner)
            | Type::Array(inner, _)
            | Type::Slice(inner)
            | Type::Reference(_, inner)
            | Type::Result(inner) => std::slice::from_ref(inner),
            Type::Tuple(children) | Type::Struct(_, children) => children,
            _ => &[],
        }
    }

    pub fn map_children(&self, mut change: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::Wrapped(wrapper, inner) => change(inner).wrapped(*wrapper),
            Type::UintOf(field) => match change(field) {
                Type::Field(_, descriptor) => Type::Uint(descriptor),
                Type::Error => Type::Error,
                other => Type::UintOf(Box::new(other)),
            },
            Type::Array(inner, len) => Type::Array(Box::new(change(inner)), *len),
            Type::Slice(inner) => Type::Slice(Box::new(change(inner))),
            Type::Result(inner) => Type::Result(Box::new(change(inner))),
            Type::Reference(id, inner) => Type::Reference(*id, Box::new(change(inner))),
            Type::Tuple(children) => Type::Tuple(children.iter().map(change).collect()),
            Type::Struct(id, children) => Type::Struct(*id, children.iter().map(change).collect()),
            leaf => leaf.clone(),
        }
    }

    pub fn mentions(&self, wanted: &impl Fn(&Type) -> bool) -> bool {
        wanted(self) || self.children().iter().any(|child| child.mentions(wanted))
    }

    /// What is behind any references.
    pub fn referent(&self) -> &Type {
        if let Type::Reference(_, inner) = self { inner.referent() } else { self }
    }

    pub fn is_generic(&self) -> bool {
        self.mentions(&|ty| matches!(ty, Type::Generic(_)))
    }

    pub fn substituted(&self, arguments: &[Type]) -> Type {
        match self {
            Type::Generic(generic) => arguments.get(generic.index).cloned().unwrap_or(Type::Error),
            _ => self.map_children(|child| child.substituted(arguments)),
        }
    }
}

//! The types of a program.

use super::Generator;

pub const U32: Type = Type::Integer("u32");
pub const U64: Type = Type::Integer("u64");
pub const USIZE: Type = Type::Integer("usize");
pub const UNIT: Type = Type::Tuple(Vec::new());
pub const INTEGERS: [&str; 8] = ["u32", "u8", "u16", "u64", "u128", "usize", "i32", "i64"];

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    Integer(&'static str),
    Array(Box<Type>, usize),
    /// Never empty at run time, so a remainder by its length is an index.
    Slice(Box<Type>),
    Tuple(Vec<Type>),
    /// Its name and its fields, which a tuple struct names by number.
    Struct(String, Vec<(String, Type)>),
    /// Its name, and the parts of all its variants.
    Enum(String, Vec<Type>),
    Option(Box<Type>),
    Result(Box<Type>),
    /// Whether it is mutable, and its referent.
    Reference(bool, Box<Type>),
}

impl Type {
    pub fn array(&self, len: usize) -> Type {
        Type::Array(Box::new(self.clone()), len)
    }

    pub fn slice(&self) -> Type {
        Type::Slice(Box::new(self.clone()))
    }

    pub fn result(&self) -> Type {
        Type::Result(Box::new(self.clone()))
    }

    pub fn option(&self) -> Type {
        Type::Option(Box::new(self.clone()))
    }

    pub fn reference(&self, is_mutable: bool) -> Type {
        Type::Reference(is_mutable, Box::new(self.clone()))
    }

    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Bool | Type::Integer(_) => Vec::new(),
            Type::Array(part, _)
            | Type::Slice(part)
            | Type::Option(part)
            | Type::Result(part)
            | Type::Reference(_, part) => vec![part],
            Type::Tuple(parts) | Type::Enum(_, parts) => parts.iter().collect(),
            Type::Struct(_, fields) => fields.iter().map(|field| &field.1).collect(),
        }
    }

    pub fn mentions(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.mentions(test))
    }

    /// Whether it is sized and holds no reference.
    pub fn is_plain(&self) -> bool {
        !self.mentions(&|ty| matches!(ty, Type::Reference(..) | Type::Slice(_)))
    }

    pub fn is_copy(&self) -> bool {
        !self.mentions(&|ty| matches!(ty, Type::Reference(true, _)))
    }

    /// A kernel takes a reference only at the top of a written type.
    pub fn can_be_written(&self) -> bool {
        self.is_plain() || self.is_slice_reference() || matches!(self, Type::Reference(_, to) if to.is_plain())
    }

    pub fn is_slice_reference(&self) -> bool {
        matches!(self, Type::Reference(_, to) if matches!(**to, Type::Slice(_)))
    }

    pub fn scalars(&self) -> usize {
        let parts = self.parts().into_iter().map(Type::scalars).sum::<usize>().max(1);
        if let Type::Array(_, len) = self { parts * len } else { parts }
    }
}

impl Generator {
    pub fn integer_type(&mut self) -> Type {
        // `u32` is common, so that variables often have one type.
        if self.chance(45) { U32 } else { Type::Integer(self.pick(&INTEGERS)) }
    }

    pub fn plain_type(&mut self) -> Type {
        match self.below(10) {
            0 => Type::Bool,
            1..=4 => self.integer_type(),
            _ => self.pick(&self.aggregates.clone()),
        }
    }

    /// A reference to something that is in scope, or an aggregate that holds such references.
    pub fn holder_type(&mut self, depth: u32) -> Type {
        if depth == 0 || self.chance(55) {
            let is_mutable = self.chance(65);
            return self.type_in_scope(is_mutable, Type::is_plain).unwrap_or(U32).reference(is_mutable);
        }
        let inner = self.holder_type(depth - 1);
        self.wrapped(&inner)
    }

    pub fn wrapped(&mut self, inner: &Type) -> Type {
        match self.below(9) {
            0 => Type::Tuple(vec![inner.clone(), self.integer_type()]),
            1 => Type::Tuple(vec![self.plain_type(), inner.clone()]),
            2 | 3 => Type::Tuple(vec![inner.clone(), self.holder_type(0)]),
            4..=6 => inner.array(2),
            7 if self.chance(50) => inner.option(),
            7 => inner.result(),
            _ => inner.reference(self.chance(60)),
        }
    }

    pub fn written(&mut self, ty: &Type) -> String {
        if let Some(fragment) = self.fragment("ty", |this| Some(this.written(ty))) {
            return fragment;
        }
        match ty {
            Type::Bool => "bool".to_owned(),
            Type::Integer(name) => (*name).to_owned(),
            Type::Array(element, len) => format!("[{}; {len}]", self.written(element)),
            Type::Slice(element) => format!("[{}]", self.written(element)),
            Type::Tuple(parts) => {
                super::syntax::tuple(&parts.iter().map(|part| self.written(part)).collect::<Vec<_>>())
            }
            Type::Struct(name, _) | Type::Enum(name, _) => name.clone(),
            Type::Option(value) => format!("Option<{}>", self.written(value)),
            Type::Result(value) => format!("Result<{}>", self.written(value)),
            Type::Reference(is_mutable, to) => format!("{}{}", super::syntax::borrow(*is_mutable), self.written(to)),
        }
    }
}

//! Types as the host has them, by paths that no item of the user's can shadow.

use limbfuse_core::descriptor::{Descriptor, Mode};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident};
use syn::Ident;

use super::{Emitter, hidden, unlinted};
use crate::ir::{Id, Item, PRELUDE};
use crate::types::{Derivation, Generic, Type};

pub fn descriptor(descriptor: Descriptor) -> TokenStream {
    let (bits, policy) = (Literal::u32_unsuffixed(descriptor.bits), format_ident!("{}", descriptor.policy.to_string()));
    let mode = match descriptor.mode {
        Mode::Auto => code!(Auto),
        Mode::Thread => code!(Thread),
        Mode::Warp(lanes) => {
            let lanes = Literal::u32_unsuffixed(lanes);
            code!(Warp<#lanes>)
        }
    };
    code!(::limbfuse::Uint<#bits, ::limbfuse::#mode, ::limbfuse::#policy>)
}

pub fn item_of(ty: &Type) -> Option<Item> {
    match ty {
        Type::Struct(id, _) => Some(Item::Struct(*id)),
        Type::Field(id, _) => Some(Item::Field(*id)),
        _ => None,
    }
}

impl Emitter<'_> {
    /// Aliases are written out, so a parameter must not hide a struct that one of them names.
    pub(super) fn generic_name(&self, generic: &Generic) -> Ident {
        let is_declared: bool = self
            .program
            .names
            .get(&generic.name.to_string())
            .is_some_and(|items| items.iter().any(|item| !matches!(item, Item::Alias(_))));
        let is_taken: bool =
            is_declared || self.program.paths.iter().any(|(_, path)| path.segments[0].ident == generic.name);
        if is_taken { hidden("__Generic", generic.index) } else { unlinted(&generic.name) }
    }

    /// How this block's Rust names an item, if it can.
    pub(super) fn path_of(&self, item: Item) -> Option<TokenStream> {
        let name: &Ident = &self.program.header(item)?.name;
        match item.id().block {
            PRELUDE => Some(match name.to_string().as_str() {
                "Option" => code!(::core::option::Option),
                "Secret" => code!(::limbfuse::Secret),
                "From" => code!(::core::convert::From),
                "PartialOrd" => code!(::core::cmp::PartialOrd),
                _ => code!(::core::ops::#name),
            }),
            block if block == self.program.block => Some(name.to_token_stream()),
            _ => self
                .program
                .paths
                .iter()
                .find(|(imported, _)| *imported == item)
                .map(|(_, path)| path.to_token_stream()),
        }
    }

    /// An imported alias, for a type that has a part with no other name here.
    pub(super) fn alias_of(&self, ty: &Type) -> Option<TokenStream> {
        let is_alias = |item: &Item| matches!(item, Item::Alias(id) if self.program.aliases[*id].ty == *ty);
        let (_, path) = self.program.paths.iter().find(|(item, _)| is_alias(item))?;
        ty.mentions(&|part| item_of(part).is_some_and(|item| self.path_of(item).is_none()))
            .then(|| path.to_token_stream())
    }

    /// The same as `path_of`, with an error where there is none.
    pub(super) fn required_path(&self, item: Item) -> Option<TokenStream> {
        let path: Option<TokenStream> = self.path_of(item);
        if let (None, Some(header)) = (&path, self.program.header(item)) {
            self.refuse(format!(
                "the host's code needs a name for `{}` here; add a `use` of it to this block",
                header.name
            ));
        }
        path
    }

    /// `Trait<..>`, with these arguments after `Self` and then `more`.
    pub(super) fn trait_path(&self, of: Id, arguments: &[Type], more: Vec<TokenStream>) -> Option<TokenStream> {
        let (path, arguments) =
            (self.required_path(Item::Trait(of))?, arguments[1..].iter().map(|ty| self.ty(ty)).chain(more));
        Some(code!(#path<#(#arguments),*>))
    }

    /// A tuple, array, table or `Result`, whose parts `inner` spells.
    pub(super) fn compound(&self, ty: &Type, inner: fn(&Self, &Type) -> TokenStream) -> TokenStream {
        let children = ty.children().iter().map(|child| inner(self, child));
        match ty {
            Type::Array(_, len) => {
                let len: TokenStream = self.ty(len);
                code!([#(#children)*; #len])
            }
            Type::Slice(_) => code!([#(#children)*]),
            Type::Result(_) => code!(::core::result::Result<#(#children)*, ::limbfuse::ArithError>),
            _ => code!((#(#children,)*)),
        }
    }

    pub(super) fn ty(&self, ty: &Type) -> TokenStream {
        self.alias_of(ty).or_else(|| self.written_out(ty)).unwrap_or_else(|| code!(::limbfuse::Uint<32>))
    }

    /// `None` only where the block does not compile, so that any type will do.
    fn written_out(&self, ty: &Type) -> Option<TokenStream> {
        let children = || Vec::from_iter(ty.children().iter().map(|child| self.ty(child)));
        let named = |name: TokenStream| {
            if let children @ [_, ..] = &children()[..] { code!(#name<#(#children),*>) } else { name }
        };
        let of_descriptor = |base: &Type, name: TokenStream| {
            let base: TokenStream = self.ty(base);
            code!(<#base as ::limbfuse::Descriptor>::#name)
        };
        Some(match ty {
            Type::Scalar(scalar) => {
                let name = format_ident!("{}", scalar.name());
                code!(::core::primitive::#name)
            }
            Type::Atomic(scalar) => {
                let name = format_ident!("AtomicU{}", scalar.bits());
                code!(::core::sync::atomic::#name)
            }
            Type::Uint(uint) => descriptor(*uint),
            Type::Wrapped(wrapper, _) => {
                let name = format_ident!("{}", wrapper.name());
                named(code!(::limbfuse::#name))
            }
            Type::Field(..) | Type::Struct(..) => named(self.required_path(item_of(ty)?)?),
            Type::Generic(generic) => self.generic_name(generic).into_token_stream(),
            Type::Number(number) => Literal::u64_unsuffixed(*number).into_token_stream(),
            Type::Derived(Derivation::Uint, field) => {
                let field: TokenStream = self.ty(field);
                code!(<#field as ::limbfuse::__private::FieldConstants>::Uint)
            }
            Type::Derived(Derivation::Double, base) => of_descriptor(base, code!(__Double)),
            Type::Derived(Derivation::Half, base) => of_descriptor(base, code!(__Half)),
            Type::Derived(Derivation::Width, _) => named(code!(::limbfuse::Uint)),
            Type::Array(element, len) if **element == Type::U8 && matches!(**len, Type::Derived(..)) => {
                of_descriptor(&len.children()[0], code!(__Bytes))
            }
            Type::Derived(Derivation::Bytes, _) => {
                self.refuse(
                    "where the host chooses the width, `U::BYTES` can be only the length of a `[u8; _]`".to_owned(),
                );
                code!(1)
            }
            Type::Associated(which, arguments) => {
                let (own, name) =
                    (self.ty(&arguments[0]), &self.program.traits[which.of].types[which.position].header.name);
                if self.path_of(Item::Trait(which.of)).is_none() && matches!(arguments[0], Type::Generic(_)) {
                    return Some(code!(#own::#name));
                }
                let of: TokenStream = self.trait_path(which.of, arguments, Vec::new())?;
                code!(<#own as #of>::#name)
            }
            Type::Tuple(_) | Type::Array(..) | Type::Slice(_) | Type::Result(_) => self.compound(ty, Self::ty),
            Type::ArithError => code!(::limbfuse::ArithError),
            Type::Error | Type::Never | Type::Unknown(_) | Type::Reference(..) => return None,
        })
    }
}

//! The CPU back end's own copy of each struct and field, with the layout of the host's.
//!
//! Rust could not name a type that an import only leads to, nor reach its private fields. So the CPU's code has none
//! of the host's types, and values pass between the two as bytes, as they do for a GPU.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{Ident, Index, Member};

use super::{Emitter, Piece, hidden};
use crate::ir::{Brackets, Id, Struct};
use crate::types::{Derivation, Type};

/// Whether the host has another Rust type for it than the CPU back end.
pub fn is_mirrored(ty: &Type) -> bool {
    match ty {
        Type::Struct(..) | Type::Field(..) => true,
        Type::Associated(..) | Type::Derived(..) => false,
        _ => {
            matches!(ty, Type::Array(_, len) if matches!(**len, Type::Derived(..)))
                || ty.children().iter().any(is_mirrored)
        }
    }
}

impl Emitter<'_> {
    pub(super) fn mirror(&self, ty: &Type) -> TokenStream {
        match ty {
            Type::Field(..) => self.mirror_name(ty),
            Type::Struct(..) => {
                let name: TokenStream = self.mirror_name(ty);
                let parts: Vec<Type> = if ty.is_generic() { self.program.parts(ty) } else { Vec::new() };
                let arguments = parts.iter().filter(|part| part.is_generic()).map(|part| self.mirror(part));
                code!(#name<#(#arguments),*>)
            }
            Type::Array(element, len)
                if **element == Type::U8 && matches!(**len, Type::Derived(Derivation::Bytes, _)) =>
            {
                let bytes: TokenStream = self.ty(ty);
                code!(::limbfuse::__private::ByteArray<#bytes>)
            }
            Type::Tuple(_) | Type::Array(..) | Type::Slice(_) | Type::Result(_) => self.compound(ty, Self::mirror),
            _ => self.ty(ty),
        }
    }

    /// Without type arguments. A struct has one for each field that is generic.
    pub(super) fn mirror_name(&self, ty: &Type) -> TokenStream {
        self.declared(Piece::Mirror(ty.clone()), "__Type", |name| match ty {
            Type::Field(id, _) => {
                let (uint, members) =
                    (self.ty(&Type::Uint(self.program.fields[*id].descriptor)), self.field_members(*id, name));
                code! {
                    #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq)]
                    #[repr(transparent)]
                    struct #name(#uint);
                    #members
                }
            }
            Type::Struct(id, _) => self.mirrored_struct(name, *id, &self.program.parts(ty)),
            _ => unreachable!("no other type has a name of its own"),
        })
    }

    fn mirrored_struct(&self, name: &Ident, id: Id, parts: &[Type]) -> TokenStream {
        let generic = (0..parts.len()).filter(|&position| parts[position].is_generic());
        let parameters: Vec<Ident> = generic.map(|position| hidden("__Part", position)).collect();
        let field = |(position, part): (usize, &Type)| match part.is_generic() {
            true => quote::ToTokens::into_token_stream(hidden("__Part", position)),
            false => self.mirror(part),
        };
        let (types, positions) =
            (Vec::from_iter(parts.iter().enumerate().map(field)), (0..parts.len()).map(Index::from));
        let debug = self.prints.then(|| {
            let shown: TokenStream = shown(&self.program.structs[id]);
            code! {
                impl<#(#parameters: ::core::fmt::Debug),*> ::core::fmt::Debug for #name<#(#parameters),*> {
                    fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        #shown
                    }
                }
            }
        });
        code! {
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq)]
            #[repr(C)]
            struct #name<#(#parameters),*>(#(#types),*);
            impl<#(#parameters: ::limbfuse::Element),*> ::limbfuse::Element for #name<#(#parameters),*> {
                ::limbfuse::__struct_element!(#(#positions: #types,)*);
            }
            #debug
        }
    }
}

/// What `#[derive(Debug)]` writes for the host's type.
fn shown(declared: &Struct) -> TokenStream {
    let written = |name: &Ident, brackets: Brackets, fields: std::ops::Range<usize>| {
        let field = |position: usize| {
            let label = if let Member::Named(label) = &declared.fields[position].name {
                Some(label.unraw().to_string())
            } else {
                None
            };
            let (label, position) = (label.iter(), Index::from(position));
            code!(.field(#(#label,)* &self.#position))
        };
        let (name, fields) = (name.unraw().to_string(), fields.map(field));
        let start: TokenStream = if brackets == Brackets::Round { code!(debug_tuple) } else { code!(debug_struct) };
        code!(formatter.#start(#name)#(#fields)*.finish())
    };
    if declared.variants.is_empty() {
        return written(&declared.header.name, declared.brackets, 0..declared.fields.len());
    }
    let (positions, arms) = (
        0..declared.variants.len() as u32,
        declared.variants.iter().map(|each| written(&each.header.name, each.brackets, each.fields.clone())),
    );
    code!(match self.0 { #(#positions => #arms,)* _ => formatter.write_str("?") })
}

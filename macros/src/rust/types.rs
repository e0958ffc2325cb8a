//! Types and constant values in Rust, by paths that no item of the user's can shadow.

use limbfuse_core::descriptor::{Descriptor, LIMB_BITS, Mode};
use num_bigint::{BigInt, Sign};
use proc_macro2::{Literal, TokenStream};
use quote::format_ident;
use syn::Ident;

use super::{Emitter, hidden, unlinted};
use crate::ir::Known;
use crate::types::{Bound, Generic, Scalar, Type, Wrapper};

pub fn bound(generic: &Generic, uint_bound: &TokenStream) -> TokenStream {
    if generic.bound == Bound::Field { code!(::limbfuse::Field) } else { uint_bound.clone() }
}

pub fn scalar(scalar: Scalar, number: &BigInt) -> TokenStream {
    let text = if scalar == Scalar::Bool {
        (number.sign() != Sign::NoSign).to_string()
    } else {
        format!("{number}{}", scalar.name())
    };
    text.parse().unwrap_or_default()
}

fn descriptor(descriptor: Descriptor) -> TokenStream {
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

impl Emitter<'_> {
    /// Aliases are written out, so a parameter must not hide a struct that one of them names.
    pub(super) fn generic_name(&self, generic: &Generic) -> Ident {
        let (structs, fields) =
            (self.program.structs.iter().map(|each| &each.header), self.program.fields.iter().map(|each| &each.header));
        let is_taken: bool = structs.chain(fields).any(|header| header.name == generic.name);
        if is_taken { hidden("__Generic", generic.index) } else { unlinted(&generic.name) }
    }

    /// The parameters with their bounds, and their names alone.
    pub(super) fn generics(&self, generics: &[Generic], uint_bound: &TokenStream) -> (TokenStream, TokenStream) {
        let names: Vec<Ident> = generics.iter().map(|generic| self.generic_name(generic)).collect();
        let bounds = generics.iter().map(|generic| bound(generic, uint_bound));
        (code!(<#(#names: #bounds),*>), code!(<#(#names),*>))
    }

    pub(super) fn ty(&self, ty: &Type) -> TokenStream {
        let children: Vec<TokenStream> = ty.children().iter().map(|child| self.ty(child)).collect();
        let named = |name: &Ident| if children.is_empty() { code!(#name) } else { code!(#name<#(#children),*>) };
        match ty {
            Type::Scalar(scalar) => {
                let name = format_ident!("{}", scalar.name());
                code!(::core::primitive::#name)
            }
            Type::Uint(uint) => descriptor(*uint),
            Type::Wrapped(wrapper, _) => {
                let name = named(&format_ident!("{}", wrapper.name()));
                code!(::limbfuse::#name)
            }
            Type::Field(id, _) => named(&self.program.fields[*id].header.name),
            Type::Generic(generic) => named(&self.generic_name(generic)),
            Type::Struct(id, _) => named(&self.program.structs[*id].header.name),
            Type::UintOf(_) => code!(<#(#children)* as ::limbfuse::__private::FieldConstants>::Uint),
            Type::Tuple(_) => code!((#(#children,)*)),
            Type::Array(_, len) => {
                let len = Literal::u64_unsuffixed(*len);
                code!([#(#children)*; #len])
            }
            Type::Slice(_) => code!([#(#children)*]),
            Type::Result(_) => code!(::core::result::Result<#(#children)*, ::limbfuse::ArithError>),
            Type::ArithError => code!(::limbfuse::ArithError),
            // Any type will do, since the block does not compile.
            Type::Error | Type::Never | Type::Unknown(_) | Type::Reference(..) => code!(::limbfuse::Uint<32>),
        }
    }

    /// A tuple, array, struct or wrapper of these parts.
    pub(super) fn aggregate(&self, ty: &Type, parts: &[TokenStream]) -> TokenStream {
        match ty {
            Type::Array(..) => code!([#(#parts),*]),
            Type::Struct(id, _) => {
                let declared = &self.program.structs[*id];
                let (name, members) = (&declared.header.name, declared.fields.iter().map(|field| &field.name));
                code!(#name { #(#members: #parts),* })
            }
            Type::Wrapped(Wrapper::Wide, _) => code!(::limbfuse::Wide::new(#(#parts),*)),
            Type::Wrapped(..) => code!(::limbfuse::Mont::from_raw(#(#parts),*)),
            _ => code!((#(#parts,)*)),
        }
    }

    /// A `const` expression.
    pub(super) fn known(&self, ty: &Type, value: &Known) -> TokenStream {
        match (value, ty) {
            (Known::Parts(parts), Type::Array(element, _))
                if parts.len() > 1 && parts.iter().all(|part| *part == parts[0]) =>
            {
                let (element, len) = (self.known(element, &parts[0]), parts.len());
                code!([#element; #len])
            }
            (Known::Parts(parts), _) => {
                let parts = self.program.typed_parts(ty, parts).into_iter().map(|(ty, part)| self.known(&ty, part));
                self.aggregate(ty, &parts.collect::<Vec<_>>())
            }
            (Known::Number(number), Type::Uint(uint) | Type::Field(_, uint)) => {
                let (mut limbs, inner, outer) = (self.program.limbs(ty, number), descriptor(*uint), self.ty(ty));
                limbs.resize((uint.bits / LIMB_BITS) as usize, 0);
                let raw = code!(<#inner>::from_limbs([#(#limbs),*]));
                if ty.is_field() { code!(#outer(#raw)) } else { raw }
            }
            (Known::Number(number), _) => scalar(ty.integer().unwrap_or(Scalar::Bool), number),
        }
    }
}

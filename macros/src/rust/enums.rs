//! How an enum of the host goes to and from a buffer.

use proc_macro2::{Literal, TokenStream};

use super::{Emitter, hidden};
use crate::ir::{Struct, Variant};

impl Emitter<'_> {
    /// The inside of its declaration.
    pub(super) fn variants(&self, declared: &Struct) -> TokenStream {
        let variant = |Variant { header, brackets, fields, discriminant, is_numbered }: &Variant| {
            let (attributes, name, fields) = (
                &header.attributes,
                super::unlinted(&header.name),
                self.fields(*brackets, &declared.fields[fields.clone()]),
            );
            let number =
                is_numbered.then(|| Literal::i128_unsuffixed(discriminant.try_into().unwrap_or(0))).into_iter();
            code!(#(#attributes)* #name #fields #(= #number)*)
        };
        let variants = declared.variants.iter().map(variant);
        code!({ #(#variants),* })
    }

    /// The inside of its `impl Element`.
    pub(super) fn enum_element(&self, declared: &Struct) -> TokenStream {
        let types: Vec<TokenStream> = declared.fields.iter().map(|field| self.ty(&field.ty)).collect();
        let (u8, usize, private) =
            (code!(::core::primitive::u8), code!(::core::primitive::usize), code!(::limbfuse::__private));
        let layouts: TokenStream = code!(&[#(<#types as ::limbfuse::Element>::LAYOUT),*]);
        let (mut encodings, mut decodings): (TokenStream, TokenStream) = Default::default();
        for (number, variant) in (0u32..).zip(&declared.variants) {
            let (name, positions) = (&variant.header.name, Vec::from_iter(variant.fields.clone()));
            let members: Vec<&syn::Member> =
                positions.iter().map(|&position| &declared.fields[position].name).collect();
            let values: Vec<syn::Ident> = positions.iter().map(|&position| hidden("__field_", position)).collect();
            encodings.extend(code! {
                Self::#name { #(#members: #values),* } => {
                    #private::encode_field(__layouts, 0, &#number, __bytes);
                    #(#private::encode_field(__layouts, #positions, #values, __bytes);)*
                }
            });
            decodings.extend(code!(#number => Self::#name { #(#members: #private::decode_field(__layouts, #positions, __bytes)?),* },));
        }
        let first = declared.variants.first().map(|Variant { header, fields, .. }| {
            let (name, members) = (&header.name, declared.fields[fields.clone()].iter().map(|field| &field.name));
            code!(Self::#name { #(#members: ::limbfuse::Element::blank()),* })
        });
        code! {
            const LAYOUT: (#usize, #usize) = #private::c_layout(#layouts);
            const NESTED_BYTES: #usize = #private::total(&[::core::mem::size_of::<Self>(), #(<#types as ::limbfuse::Element>::NESTED_BYTES),*]);

            fn blank() -> Self {
                #first
            }
            fn encode(&self, __bytes: &mut [#u8]) {
                let __layouts: &[(#usize, #usize)] = #layouts;
                __bytes.fill(0);
                match self { #encodings }
            }
            fn decode(__bytes: &[#u8]) -> ::core::option::Option<Self> {
                let __layouts: &[(#usize, #usize)] = #layouts;
                ::core::option::Option::Some(match #private::decode_field::<::core::primitive::u32>(__layouts, 0, __bytes)? {
                    #decodings
                    _ => return ::core::option::Option::None,
                })
            }
        }
    }
}

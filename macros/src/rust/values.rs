//! Constant values in Rust.

use limbfuse_core::descriptor::LIMB_BITS;
use limbfuse_core::error::ArithError;
use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use proc_macro2::{Literal, TokenStream};
use quote::format_ident;

use super::types::{descriptor, item_of};
use super::{Emitter, Side};
use crate::ir::{Known, Privacy, Struct};
use crate::types::{Scalar, Type};

pub fn scalar(scalar: Scalar, number: &BigInt) -> TokenStream {
    let text = if scalar == Scalar::Bool {
        (number.sign() != Sign::NoSign).to_string()
    } else {
        format!("{number}{}", scalar.name())
    };
    text.parse().unwrap_or_default()
}

pub fn error(error: ArithError) -> TokenStream {
    let (name, payload) =
        (format_ident!("{}", error.name()), matches!(error, ArithError::User(_)).then(|| error.encode().1).into_iter());
    code!(::limbfuse::ArithError::#name #((#payload))*)
}

fn stored_error(stored: &Known) -> Option<ArithError> {
    let word = |position: usize| stored.part(position)?.number()?.to_u32();
    ArithError::decode(word(0)?, word(1)?)
}

impl Emitter<'_> {
    /// A `const` expression. `None` where the host's code cannot reach a struct or its fields.
    pub(super) fn known(&self, ty: &Type, value: &Known, side: Side) -> Option<TokenStream> {
        let parts = || {
            self.program
                .typed_parts(ty, value)
                .into_iter()
                .map(|(ty, part)| self.known(&ty, part, side))
                .collect::<Option<Vec<TokenStream>>>()
        };
        Some(match (value, ty) {
            (Known::Number(number), Type::Scalar(kind)) => scalar(*kind, number),
            (Known::Number(number), Type::Uint(uint)) => {
                let (mut limbs, inner) = (self.program.limbs(ty, number), descriptor(*uint));
                limbs.resize((uint.bits / LIMB_BITS) as usize, 0);
                code!(<#inner>::from_limbs([#(#limbs),*]))
            }
            (Known::Repeated(element, len), _) => {
                let element: TokenStream = self.known(&ty.children()[0], element, side)?;
                code!([#element; #len])
            }
            _ if self.program.is_plain(ty) => {
                let mut bytes: Vec<u8> = Vec::new();
                self.program.encode(ty, value, &mut bytes);
                let bytes: Literal = Literal::byte_string(&bytes);
                code!(::limbfuse::__private::plain_constant(#bytes))
            }
            (_, Type::ArithError) => error(stored_error(value).unwrap_or(ArithError::DivideByZero)),
            (_, Type::Result(inner)) => match stored_error(value.part(0)?).map(error) {
                Some(error) => code!(::core::result::Result::Err(#error)),
                None => {
                    let inner: TokenStream = self.known(inner, value.part(1)?, side)?;
                    code!(::core::result::Result::Ok(#inner))
                }
            },
            (_, Type::Struct(id, _)) if side == Side::Host => {
                self.known_struct(ty, &self.program.structs[*id], value)?
            }
            _ => self.aggregate(ty, &parts()?),
        })
    }

    fn known_struct(&self, ty: &Type, declared: &Struct, value: &Known) -> Option<TokenStream> {
        let item = item_of(ty)?;
        let (mut path, mut positions) = (self.path_of(item).or_else(|| self.alias_of(ty))?, 0..declared.fields.len());
        if !declared.variants.is_empty() {
            let variant = &declared.variants[value.part(0)?.number()?.to_usize()?];
            let name: &syn::Ident = &variant.header.name;
            (path, positions) = (code!(#path::#name), variant.fields.clone());
        }
        let types: Vec<Type> = self.program.parts(ty);
        let field = |position: usize| {
            let field = Some(&declared.fields[position])
                .filter(|field| field.privacy == Privacy::Public || item.id().block == self.program.block)?;
            let (name, value) = (&field.name, self.known(&types[position], value.part(position)?, Side::Host)?);
            Some(code!(#name: #value))
        };
        let fields: Vec<TokenStream> = positions.map(field).collect::<Option<_>>()?;
        Some(code!(#path { #(#fields),* }))
    }

    /// A tuple, an array, a `Wide` or the mirror of a struct.
    pub(super) fn aggregate(&self, ty: &Type, parts: &[TokenStream]) -> TokenStream {
        match ty {
            Type::Array(..) => code!([#(#parts),*]),
            Type::Struct(..) => {
                let name: TokenStream = self.mirror_name(ty);
                code!(#name(#(#parts),*))
            }
            Type::Wrapped(..) => code!(::limbfuse::Wide::new(#(#parts),*)),
            _ => code!((#(#parts,)*)),
        }
    }
}

//! Prime fields on the host.

use limbfuse_core::montgomery::{m_prime, to_form};
use num_bigint::BigUint;
use proc_macro2::TokenStream;
use syn::Ident;
use syn::ext::IdentExt;

use super::items::type_head;
use super::{Emitted, Emitter, Side};
use crate::ir::{Field, Header, Id, Known};
use crate::parse::derives;
use crate::types::Type;

/// A field's derived order would be that of its Montgomery form.
const ORDERS: [&str; 2] = ["PartialOrd", "Ord"];

impl Emitter<'_> {
    /// The traits that make the struct of this name a field.
    pub(super) fn field_members(&self, id: Id, name: &Ident) -> TokenStream {
        let Field { header, descriptor, modulus, .. } = &self.program.fields[id];
        // The modulus is 0 after an error.
        let in_form = |value: &BigUint| to_form(value, modulus.max(&1u32.into()), descriptor.bits);
        let (r, uint) = (in_form(&1u32.into()), Type::Uint(*descriptor));
        let numbers = [modulus.clone(), r.clone(), in_form(&r)]
            .map(|value| self.known(&uint, &Known::Number(value.into()), Side::Host));
        let (label, uint, m_prime) =
            (header.name.unraw().to_string(), self.ty(&uint), m_prime(modulus.iter_u32_digits().next().unwrap_or(1)));
        code!(::limbfuse::__field!(#name, #label, #uint, #(#numbers,)* #m_prime);)
    }

    pub(super) fn field(&self, id: Id) -> Emitted {
        let field: &Field = &self.program.fields[id];
        let supplied: &[&str] =
            if field.is_host { &[ORDERS[0], ORDERS[1], "Default", "Serialize", "Deserialize"] } else { &ORDERS };
        let (name, head) = (&field.header.name, type_head(&field.header, code!(struct), supplied));
        let (element, uint) = (Type::Field(id, field.descriptor), self.ty(&Type::Uint(field.descriptor)));
        let (members, host) =
            (self.field_members(id, name), field.is_host.then(|| code!(::limbfuse::__host_field!(#name);)));
        let private = code! {
            #members
            #host
            impl #name {
                /// The element 0.
                pub const ZERO: Self = Self(<#uint>::ZERO);
                /// The element 1.
                pub const ONE: Self = Self(<Self as ::limbfuse::__private::FieldConstants>::__R);
                /// The field's modulus.
                pub const MODULUS: #uint = <Self as ::limbfuse::__private::FieldConstants>::MODULUS;

                /// The element that a value reduces to.
                pub fn new(value: #uint) -> Self {
                    ::limbfuse::Field::new(value)
                }
                /// The plain value, below the modulus.
                pub fn value(&self) -> #uint {
                    ::limbfuse::Field::value(self)
                }
            }
            impl ::core::convert::From<::core::primitive::u32> for #name {
                fn from(value: ::core::primitive::u32) -> Self {
                    Self::new(::core::convert::From::from(value))
                }
            }
        };
        let (visibility, assertions) = (&field.inner_visibility, self.layout_assertions(&element, &[]));
        let (order, (checked, check)) = (
            order_by_value(&field.header),
            if field.is_host { Emitted::default() } else { check_when_read(&field.header, &uint) },
        );
        (code!(#[repr(transparent)] #head(#checked #visibility #uint);), code!(#private #order #check #assertions))
    }
}

/// Those of `ORDERS` that a field derives.
fn order_by_value(Header { attributes, name, .. }: &Header) -> TokenStream {
    let [partial, total] = ORDERS.map(|order| derives::derived(attributes, order));
    let order: TokenStream = code!(::core::cmp::Ord::cmp(&self.value(), &other.value()));
    let partial = partial.map(|_| {
        code! {
            impl ::core::cmp::PartialOrd for #name {
                fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                    ::core::option::Option::Some(#order)
                }
            }
        }
    });
    let total = total.map(|_| {
        code! {
            impl ::core::cmp::Ord for #name {
                fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                    #order
                }
            }
        }
    });
    code!(#partial #total)
}

/// For a field that derives `Deserialize`, the attribute of its inside, and the function that this names.
/// A string cannot hold `$crate`, so it goes through the field's own type.
fn check_when_read(Header { attributes, name, .. }: &Header, uint: &TokenStream) -> Emitted {
    if derives::deserialises_its_fields(attributes).is_none() {
        return Emitted::default();
    }
    let path: String = format!("{name}::__reduced_form");
    let function: TokenStream = code! {
        impl #name {
            fn __reduced_form<'de, __D: ::limbfuse::__private::serde::Deserializer<'de>>(deserializer: __D) -> ::core::result::Result<#uint, __D::Error> {
                ::limbfuse::__private::reduced_form::<Self, __D>(deserializer)
            }
        }
    };
    (code!(#[serde(deserialize_with = #path)]), function)
}

//! Aliases, structs, fields and constants on the host.

use limbfuse_core::montgomery::{m_prime, to_form};
use num_bigint::BigUint;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Member, Path, Visibility};

use super::types::bound;
use super::{Emitted, Emitter, unlinted};
use crate::ir::{Alias, Constant, Header, Known};
use crate::parse::{derives, find_attribute};
use crate::types::Type;

/// What every struct gets, whether or not the user derives it.
const SUPPLIED: [&str; 7] = ["Clone", "Copy", "Debug", "PartialEq", "Eq", "Pod", "Zeroable"];

/// A field's derived order would be that of its Montgomery form.
const ORDERS: [&str; 2] = ["PartialOrd", "Ord"];

fn without_supplied_derives(attribute: &Attribute, also_supplied: &[&str]) -> TokenStream {
    let Some(derived) = derives::derived_paths(attribute) else { return quote!(#attribute) };
    let is_supplied = |path: &Path| {
        path.segments.last().is_some_and(|last| SUPPLIED.iter().chain(also_supplied).any(|name| last.ident == name))
    };
    let others = derived.iter().filter(|path| !is_supplied(path));
    quote!(#[derive(#(#others),*)])
}

/// An item starts at its visibility, and is linted if that is the user's.
pub(super) fn unlinted_visibility(visibility: &Visibility) -> TokenStream {
    let own = |mut tree: TokenTree| {
        tree.set_span(tree.span().resolved_at(Span::call_site()));
        tree
    };
    quote!(#visibility).into_iter().map(own).collect()
}

fn struct_head(header: &Header, also_supplied: &[&str]) -> TokenStream {
    let (attributes, visibility, name) = (
        header.attributes.iter().map(|attribute| without_supplied_derives(attribute, also_supplied)),
        unlinted_visibility(&header.visibility),
        unlinted(&header.name),
    );
    code! {
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq)]
        #(#attributes)*
        #visibility struct #name
    }
}

/// For a type that has no padding, and whose fields take any bits.
fn plain_data(bounds: &TokenStream, ty: &TokenStream) -> TokenStream {
    quote! {
        unsafe impl #bounds ::limbfuse::__private::Zeroable for #ty {}
        unsafe impl #bounds ::limbfuse::__private::Pod for #ty {}
        impl #bounds ::limbfuse::Element for #ty {
            ::limbfuse::__plain_element!();
        }
    }
}

impl Emitter<'_> {
    pub(super) fn alias(&self, alias: &Alias) -> Emitted {
        let (Header { attributes, visibility, name }, ty) = (&alias.header, self.ty(&alias.ty));
        let (visibility, name) = (unlinted_visibility(visibility), unlinted(name));
        (code!(#(#attributes)* #visibility type #name = #ty;), TokenStream::new())
    }

    pub(super) fn constant(&self, constant: &Constant) -> Emitted {
        let (Header { attributes, visibility, name }, ty) = (&constant.header, self.ty(&constant.ty));
        let value = match &constant.value {
            Some(value) => self.known(&constant.ty, value),
            // Never runs, since the block has an error.
            None => quote!(unsafe { ::core::mem::zeroed() }),
        };
        let (visibility, name) = (unlinted_visibility(visibility), unlinted(name));
        let item = code!(#(#attributes)* #[allow(clippy::large_const_arrays)] #visibility const #name: #ty = #value;);
        match &constant.owner {
            None if constant.is_hidden => (TokenStream::new(), item),
            None => (item, TokenStream::new()),
            Some(owner) if owner.is_generic() || owner.mentions(&Type::is_excused) => Emitted::default(),
            Some(owner) => {
                let owner = self.ty(owner);
                (TokenStream::new(), code!(impl #owner { #item }))
            }
        }
    }

    pub(super) fn structure(&self, id: usize) -> Emitted {
        let declared = &self.program.structs[id];
        let (bounds, _) = self.generics(&declared.generics, &code!(::limbfuse::Descriptor));
        let whole = Type::Struct(id, declared.generics.iter().cloned().map(Type::Generic).collect());
        let members: Vec<&Member> = declared.fields.iter().map(|field| &field.name).collect();
        let types: Vec<TokenStream> = declared.fields.iter().map(|field| self.ty(&field.ty)).collect();
        let starts = declared.fields.iter().map(|field| {
            let (attributes, visibility) = (&field.attributes, &field.visibility);
            code!(#(#attributes)* #visibility)
        });
        let fields = match members.first() {
            Some(Member::Unnamed(_)) => code!((#(#starts #types),*);),
            _ => code!({ #(#starts #members: #types),* }),
        };
        let (head, ty) = (struct_head(&declared.header, &[]), self.ty(&whole));
        let parameters = declared.generics.iter().zip(&declared.defaults).map(|(generic, default)| {
            let (name, bound) = (self.generic_name(generic), bound(generic, &code!(::limbfuse::Descriptor)));
            let default = default.iter().map(|ty| self.ty(ty));
            code!(#name: #bound #(= #default)*)
        });
        let public = code!(#[derive(::core::fmt::Debug)] #[repr(C)] #head <#(#parameters),*> #fields);
        let assertions: TokenStream = self.layout_assertions(&whole, &members);
        if self.program.is_plain(&whole) {
            let plain: TokenStream = plain_data(&bounds, &ty);
            return (public, code!(#plain #assertions));
        }
        let (u8, usize) = (code!(::core::primitive::u8), code!(::core::primitive::usize));
        let element = code! {
            impl #bounds ::limbfuse::Element for #ty {
                const LAYOUT: (#usize, #usize) = ::limbfuse::__private::c_layout(&[#(<#types as ::limbfuse::Element>::LAYOUT),*]);
                const NESTED_BYTES: #usize = ::core::mem::size_of::<Self>() #(+ <#types as ::limbfuse::Element>::NESTED_BYTES)*;

                fn blank() -> Self {
                    Self { #(#members: ::limbfuse::Element::blank()),* }
                }
                fn encode(&self, bytes: &mut [#u8]) {
                    let mut cursor: ::limbfuse::__private::Cursor = ::core::default::Default::default();
                    #(cursor.encode(&self.#members, bytes);)*
                }
                fn decode(bytes: &[#u8]) -> ::core::option::Option<Self> {
                    let mut cursor: ::limbfuse::__private::Cursor = ::core::default::Default::default();
                    ::core::option::Option::Some(Self { #(#members: cursor.decode(bytes)?),* })
                }
            }
            #assertions
        };
        (public, element)
    }

    /// Has rustc confirm the layout that the CUDA assumes. A generic struct's is confirmed as its kernel is compiled.
    fn layout_assertions(&self, ty: &Type, members: &[&Member]) -> TokenStream {
        if ty.is_generic() || !self.program.is_valid {
            return TokenStream::new();
        }
        let (name, offsets, (size, alignment)) = (self.ty(ty), self.program.laid_out(ty).0, self.program.layout(ty));
        let (size, alignment, offsets) =
            (size as usize, alignment as usize, offsets.into_iter().map(|offset| offset as usize));
        let problem = format!("an attribute gives `{name}` another layout than the device's; remove it");
        // Any other struct is copied field by field.
        let in_place = self
            .program
            .is_plain(ty)
            .then(|| code!(#(::core::assert!(::core::mem::offset_of!(#name, #members) == #offsets, #problem);)*));
        code! {
            const _: () = {
                ::core::assert!(::core::matches!(<#name as ::limbfuse::Element>::LAYOUT, (#size, #alignment)), #problem);
                #in_place
            };
        }
    }

    /// Whether generated code would be warned about its use of the block's own items.
    pub(super) fn has_deprecated_items(&self) -> bool {
        let program = self.program;
        let headers = (program.structs.iter().map(|each| &each.header))
            .chain(program.fields.iter().map(|each| &each.header))
            .chain(program.constants.iter().map(|each| &each.header))
            .chain(program.functions.iter().map(|each| &each.header));
        let members = program.structs.iter().flat_map(|each| &each.fields).map(|field| &field.attributes);
        headers
            .map(|header| &header.attributes)
            .chain(members)
            .any(|attributes| find_attribute(attributes, "deprecated").is_some())
    }

    pub(super) fn field(&self, id: usize) -> Emitted {
        let field = &self.program.fields[id];
        let (name, head) = (&field.header.name, struct_head(&field.header, &ORDERS));
        let (element, inner) = (Type::Field(id, field.descriptor), Type::Uint(field.descriptor));
        let uint = self.ty(&inner);
        let modulus = self.known(&inner, &Known::Number(field.modulus.clone().into()));
        let [zero, one] = [0, 1].map(|value: u32| {
            if field.modulus.bit(0) {
                self.known(&element, &Known::Number(value.into()))
            } else {
                code!(#name(#modulus))
            }
        });
        let r: BigUint = to_form(&BigUint::from(1u32), &field.modulus.clone().max(1u32.into()), field.descriptor.bits);
        let r_squared: BigUint = to_form(&r, &field.modulus.clone().max(1u32.into()), field.descriptor.bits);
        let [r, r_squared] = [r, r_squared].map(|value| self.known(&inner, &Known::Number(value.into())));
        let (label, m_prime) = (name.to_string(), m_prime(field.modulus.iter_u32_digits().next().unwrap_or(1)));
        let private = code! {
            ::limbfuse::__field!(#name, #label, #uint, #modulus, #r, #r_squared, #m_prime);
            impl #name {
                /// The element 0.
                pub const ZERO: Self = #zero;
                /// The element 1.
                pub const ONE: Self = #one;
                /// The field's modulus.
                pub const MODULUS: #uint = #modulus;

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
        let (order, (checked, check)) = (order_by_value(&field.header), check_when_read(&field.header, &uint));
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

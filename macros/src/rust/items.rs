//! Aliases, structs, enums and constants on the host.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Member, Path, Visibility};

use super::bounds::Needs;
use super::{Emitted, Emitter, Side, unlinted, unlinted_visibility};
use crate::ir::{Alias, Brackets, Constant, Header, Id, Struct, StructField};
use crate::parse::{derives, find_attribute};
use crate::types::{Generic, Type};

/// What every struct gets, whether or not the user derives it.
const SUPPLIED: [&str; 7] = ["Clone", "Copy", "Debug", "PartialEq", "Eq", "Pod", "Zeroable"];

fn without_supplied_derives(attribute: &Attribute, also_supplied: &[&str]) -> TokenStream {
    let Some(derived) = derives::derived_paths(attribute) else { return quote!(#attribute) };
    let is_supplied = |path: &Path| {
        path.segments.last().is_some_and(|last| SUPPLIED.iter().chain(also_supplied).any(|name| last.ident == name))
    };
    let others = derived.iter().filter(|path| !is_supplied(path));
    quote!(#[derive(#(#others),*)])
}

pub(super) fn type_head(header: &Header, keyword: TokenStream, also_supplied: &[&str]) -> TokenStream {
    let (attributes, visibility, name) = (
        header.attributes.iter().map(|attribute| without_supplied_derives(attribute, also_supplied)),
        unlinted_visibility(&header.visibility),
        unlinted(&header.name),
    );
    code! {
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq)]
        #(#attributes)*
        #visibility #keyword #name
    }
}

impl Emitter<'_> {
    pub(super) fn alias(&self, alias: &Alias) -> Emitted {
        let (Header { attributes, visibility, name, .. }, ty) = (self.blamed(&alias.header), self.ty(&alias.ty));
        let (visibility, name) = (unlinted_visibility(visibility), unlinted(name));
        (code!(#(#attributes)* #visibility type #name = #ty;), TokenStream::new())
    }

    pub(super) fn constant(&self, constant: &Constant) -> Emitted {
        let Header { attributes, visibility, name, .. } = self.blamed(&constant.header);
        let is_unnamed = |part: &Type| super::types::item_of(part).is_some_and(|item| self.path_of(item).is_none());
        let has_type: bool = !constant.ty.mentions(&is_unnamed) || self.alias_of(&constant.ty).is_some();
        let value: TokenStream = match constant.value.as_ref().map(|value| self.known(&constant.ty, value, Side::Host))
        {
            // The kernels have it all the same.
            Some(value) if (value.is_none() || !has_type) && *visibility == Visibility::Inherited => {
                return Emitted::default();
            }
            Some(Some(value)) => value,
            Some(None) => {
                self.refuse("the host cannot write this value, since a struct in it has no `use` here, or private fields; mend that, or make the constant private".to_owned());
                return Emitted::default();
            }
            // Never runs, since the block has an error.
            None => quote!(unsafe { ::core::mem::zeroed() }),
        };
        let ty: TokenStream = self.ty(&constant.ty);
        let (visibility, name) = (unlinted_visibility(visibility), unlinted(name));
        let item = code!(#(#attributes)* #[allow(clippy::large_const_arrays)] #visibility const #name: #ty = #value;);
        match &constant.owner {
            None => (item, TokenStream::new()),
            Some(owner) if owner.is_generic() || owner.mentions(&Type::is_excused) => Emitted::default(),
            Some(owner) => {
                let owner = self.ty(owner);
                (TokenStream::new(), code!(impl #owner { #item }))
            }
        }
    }

    pub(super) fn parameters_with_defaults(&self, generics: &[Generic], defaults: &[Option<Type>]) -> TokenStream {
        let parameters = generics.iter().zip(defaults).map(|(generic, default)| {
            let (parameter, default) = (self.parameter(generic), default.iter().map(|ty| self.ty(ty)));
            code!(#parameter #(= #default)*)
        });
        code!(<#(#parameters),*>)
    }

    /// Those of a struct or of a variant, in their brackets.
    pub(super) fn fields(&self, brackets: Brackets, fields: &[StructField]) -> TokenStream {
        let fields = fields.iter().map(|StructField { attributes, visibility, name, ty, .. }| {
            let (name, ty) = (matches!(name, Member::Named(_)).then_some(name).into_iter(), self.ty(ty));
            code!(#(#attributes)* #visibility #(#name:)* #ty)
        });
        match brackets {
            Brackets::None => TokenStream::new(),
            Brackets::Round => code!((#(#fields),*)),
            Brackets::Curly => code!({ #(#fields),* }),
        }
    }

    pub(super) fn structure(&self, id: Id) -> Emitted {
        let declared: &Struct = &self.program.structs[id];
        let (header, whole) = (self.blamed(&declared.header), Type::Struct(id, Generic::types(&declared.generics)));
        let has_associated: bool = self.program.contains(&whole, &Type::has_associated)
            || declared.fields.iter().any(|field| field.ty.has_associated());
        let needs: Needs =
            self.needs(&declared.generics, if has_associated { &declared.predicates } else { &[] }, [&whole]);
        let (parameters, clause) =
            (self.parameters_with_defaults(&declared.generics, &declared.defaults), self.where_clause(&needs));
        let (bounds, ty) = (self.parameters(&declared.generics), self.ty(&whole));
        if !declared.variants.is_empty() {
            let (head, variants, element) =
                (type_head(header, code!(enum), &[]), self.variants(declared), self.enum_element(declared));
            let assertions: TokenStream = self.layout_assertions(&whole, &[]);
            let public = code!(#[derive(::core::fmt::Debug)] #head #parameters #clause #variants);
            return (public, code!(impl #bounds ::limbfuse::Element for #ty #clause { #element } #assertions));
        }
        let (head, fields) = (type_head(header, code!(struct), &[]), self.fields(declared.brackets, &declared.fields));
        let rest: TokenStream =
            if declared.brackets == Brackets::Curly { code!(#clause #fields) } else { code!(#fields #clause;) };
        let members: Vec<&Member> = declared.fields.iter().map(|field| &field.name).collect();
        let (types, assertions) =
            (declared.fields.iter().map(|field| self.ty(&field.ty)), self.layout_assertions(&whole, &members));
        // SAFETY: it has no padding, and its fields take any bits.
        let plain = self.program.is_plain(&whole).then(|| {
            quote! {
                unsafe impl #bounds ::limbfuse::__private::Zeroable for #ty #clause {}
                unsafe impl #bounds ::limbfuse::__private::Pod for #ty #clause {}
            }
        });
        let element = code!(impl #bounds ::limbfuse::Element for #ty #clause { ::limbfuse::__struct_element!(#(#members: #types,)*); });
        (code!(#[derive(::core::fmt::Debug)] #[repr(C)] #head #parameters #rest), code!(#plain #element #assertions))
    }

    /// Has rustc confirm the layout that the CUDA assumes. A generic struct's is confirmed as its kernel is compiled.
    pub(super) fn layout_assertions(&self, ty: &Type, members: &[&Member]) -> TokenStream {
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
        let headers = program.names.values().flatten().filter_map(|&item| program.header(item));
        let headers = headers.chain(program.functions.of(program.block).map(|(_, each)| &each.header));
        let structs = || program.structs.of(program.block).map(|(_, declared)| declared);
        let headers = headers.chain(structs().flat_map(|each| &each.variants).map(|variant| &variant.header));
        let members = structs().flat_map(|each| &each.fields).map(|field| &field.attributes);
        headers
            .map(|header| &header.attributes)
            .chain(members)
            .any(|attributes| find_attribute(attributes, "deprecated").is_some())
    }
}

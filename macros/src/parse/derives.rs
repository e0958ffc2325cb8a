//! What an item's `#[derive(..)]`s name.

use proc_macro2::TokenTree;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Meta, Path, Token};

/// `None` for any other attribute.
pub fn derived_paths(attribute: &Attribute) -> Option<Punctuated<Path, Token![,]>> {
    attribute.parse_args_with(Punctuated::parse_terminated).ok().filter(|_| attribute.path().is_ident("derive"))
}

/// Where a trait of this name is derived.
pub fn derived(attributes: &[Attribute], name: &str) -> Option<Ident> {
    let paths = attributes.iter().filter_map(derived_paths).flatten();
    paths.filter_map(|path| Some(path.segments.last()?.ident.clone())).find(|last| last == name)
}

/// Where serde's trait is derived for the item's own fields, and not through one of these conversions.
fn derived_directly(attributes: &[Attribute], name: &str, conversions: &[&str]) -> Option<Ident> {
    let is_conversion =
        |tree: TokenTree| matches!(tree, TokenTree::Ident(word) if conversions.iter().any(|each| word == each));
    let converts = |attribute: &Attribute| matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("serde") && list.tokens.clone().into_iter().any(is_conversion));
    derived(attributes, name).filter(|_| !attributes.iter().any(converts))
}

pub fn serialises_its_fields(attributes: &[Attribute]) -> Option<Ident> {
    derived_directly(attributes, "Serialize", &["into"])
}

pub fn deserialises_its_fields(attributes: &[Attribute]) -> Option<Ident> {
    derived_directly(attributes, "Deserialize", &["from", "try_from"])
}

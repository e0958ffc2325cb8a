//! The macros by which other blocks import this one's items.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Visibility};

use super::{Parcels, VERSION, is_helper_name, is_standard_macro, private_name};
use crate::ir::{Header, Id, Item, Program, Table};
use crate::parse::Import;
use crate::rust::{unlinted, unlinted_visibility};

/// `import::receive` reads these in the same order.
fn encoded(program: &Program) -> String {
    fn own<'a, T>(program: &Program, table: &'a Table<T>) -> Vec<(Id, &'a T)> {
        table.of(program.block).collect()
    }
    let types = (own(program, &program.aliases), own(program, &program.structs), own(program, &program.fields));
    let traits = (own(program, &program.traits), own(program, &program.impls));
    let mut functions = own(program, &program.functions);
    functions.retain(|(_, function)| !function.is_root());
    let values = (own(program, &program.constants), functions, own(program, &program.files));
    let all = (VERSION, program.is_valid, &program.names, types, traits, values);
    BASE64_STANDARD.encode(postcard::to_stdvec(&all).unwrap_or_default())
}

/// A `pub use` is one in Rust too, which takes the item's macro along.
fn reexport(import: &Import) -> TokenStream {
    let Import { attributes, visibility, path, name } = import;
    let (visibility, name) = (unlinted_visibility(visibility), unlinted(name));
    let source: syn::Path = super::import::macro_path(import);
    let private: Option<Ident> = is_helper_name(&name).then(|| private_name(&name));
    let aliases = private.iter();
    // A helper without `#[host]` may have no name but its second.
    let own = (*path == source).then(|| quote!(#(#attributes)* #visibility use #path as #name;));
    let renamed = (*path != source && !is_standard_macro(&name)).then(|| quote!(#visibility use #source as #name;));
    quote!(#own #renamed #(#[doc(hidden)] #visibility use #source as #aliases;)*)
}

pub fn exports(program: &Program, imports: &[Import], parcels: &Parcels) -> TokenStream {
    let mut by_visibility: BTreeMap<String, (&Visibility, Vec<TokenStream>)> = BTreeMap::new();
    let is_no_kernel = |item: &&Item| !matches!(item, Item::Function(id) if program.functions[*id].is_kernel());
    for (number, (key, items)) in program.names.iter().enumerate() {
        let Some(Header { visibility, name, .. }) =
            items.iter().filter(is_no_kernel).find_map(|&item| program.header(item))
        else {
            continue;
        };
        let mut name: Ident = name.clone();
        name.set_span(Span::call_site());
        let is_private_helper: bool = is_helper_name(&name) && *visibility == Visibility::Inherited;
        let second: Option<Ident> = is_helper_name(&name).then(|| private_name(&name));
        let names = (!is_private_helper && !is_standard_macro(&name)).then_some(name).into_iter().chain(second);
        let unique: Ident = format_ident!("__limbfuse_{:x}_{number}", program.block);
        let group = by_visibility.entry(quote!(#visibility).to_string()).or_insert((visibility, Vec::new()));
        group.1.push(quote!(#unique #key (#(#names)*)));
    }
    let is_public = |import: &&Import| import.visibility != Visibility::Inherited && !import.is_built_in();
    let mut output: TokenStream = imports.iter().filter(is_public).map(reexport).collect();
    if by_visibility.is_empty() {
        return output;
    }
    let (block, own, others) =
        (program.block, encoded(program), parcels.iter().map(|(id, parcel)| quote!(#id #parcel)));
    let parcels: TokenStream = quote!((#block (#own) #(#others)*));
    for (number, (visibility, entries)) in by_visibility.into_values().enumerate() {
        let module: Ident = format_ident!("__limbfuse_{block:x}_module_{number}");
        let reach: TokenStream =
            if let Visibility::Public(_) = visibility { quote!(everywhere) } else { quote!(in_crate) };
        let visibility: TokenStream = unlinted_visibility(visibility);
        output.extend(quote!(::limbfuse::__export! { #reach [#visibility] #module $ #parcels #(#entries)* }));
    }
    output
}

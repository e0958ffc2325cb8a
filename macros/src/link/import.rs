//! Asks for the items that a block imports, and takes them in.

use std::collections::{BTreeMap, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

use super::{Parcels, VERSION, is_helper_name, is_standard_macro, private_name};
use crate::diagnostics::Diagnostics;
use crate::ir::{BlockId, Item, Program};
use crate::parse::Import;

type Names = BTreeMap<String, Vec<Item>>;

#[derive(Default)]
pub struct Imported {
    /// For each import that is not built in, what it stands for. Nothing, if that block has errors.
    pub items: Vec<Vec<Item>>,
    pub parcels: Parcels,
    /// Whether a block that it reaches has errors.
    pub has_errors: bool,
}

pub(super) fn macro_path(import: &Import) -> syn::Path {
    let (mut path, name) = (import.path.clone(), import.original());
    if is_helper_name(name) && import.is_from_within() || is_standard_macro(name) {
        path.segments.last_mut().into_iter().for_each(|last| last.ident = private_name(name));
    }
    path
}

/// The call of the first import's macro. `None` if the block has no import.
pub fn chain(imports: &[Import], block: &TokenStream) -> Option<TokenStream> {
    let mut paths = imports.iter().filter(|import| !import.is_built_in()).map(macro_path);
    let first: syn::Path = paths.next()?;
    Some(quote!(#first! { #([#paths])* [::limbfuse::__private::bigint_kernel_with] (::limbfuse) { #block } }))
}

/// Adds a block to the program. Gives whether it is free of errors, and its names. `None` if another release wrote it.
fn unpack(parcel: &Group, program: &mut Program) -> Option<(bool, Names)> {
    let bytes: Vec<u8> = BASE64_STANDARD.decode(parcel.stream().to_string().trim_matches('"')).ok()?;
    let (_, rest) = postcard::take_from_bytes::<&str>(&bytes).ok().filter(|(version, _)| *version == VERSION)?;
    let (is_valid, names, (aliases, structs, fields), (traits, impls), (constants, functions, files)) =
        postcard::from_bytes(rest).ok()?;
    program.aliases.receive(aliases);
    program.structs.receive(structs);
    program.fields.receive(fields);
    program.traits.receive(traits);
    program.impls.receive(impls);
    program.constants.receive(constants);
    program.functions.receive(functions);
    program.files.receive(files);
    Some((is_valid, names))
}

/// An item's name at home, and its block followed by those that this one reaches.
fn opened(answer: &TokenTree) -> Option<(String, Vec<(BlockId, Group)>)> {
    let TokenTree::Group(answer) = answer else { return None };
    let trees: Vec<TokenTree> = answer.stream().into_iter().collect();
    let [name, TokenTree::Group(blocks)] = trees.as_slice() else { return None };
    let blocks: Vec<TokenTree> = blocks.stream().into_iter().collect();
    let block = |[id, parcel]: &[TokenTree; 2]| match parcel {
        TokenTree::Group(parcel) => Some((id.to_string().trim_end_matches("u64").parse().ok()?, parcel.clone())),
        _ => None,
    };
    Some((
        name.to_string().trim_matches('"').to_owned(),
        blocks.as_chunks().0.iter().map(block).collect::<Option<_>>()?,
    ))
}

/// `answers` are what the chain of macros added, in the order of the imports.
pub fn receive(
    imports: &[Import],
    answers: &[TokenTree],
    program: &mut Program,
    diagnostics: &mut Diagnostics,
) -> Imported {
    let (mut imported, mut names): (Imported, HashMap<BlockId, Names>) = Default::default();
    for (import, answer) in imports.iter().filter(|import| !import.is_built_in()).zip(answers) {
        let mut take_in = || {
            let (name, blocks) = opened(answer)?;
            for (id, parcel) in &blocks {
                if !names.contains_key(id) {
                    let (is_valid, own) = unpack(parcel, program)?;
                    imported.has_errors |= !is_valid;
                    imported.parcels.insert(*id, parcel.clone());
                    names.insert(*id, own);
                }
            }
            names[&blocks.first()?.0].get(&name).cloned()
        };
        let items: Option<Vec<Item>> = take_in();
        if items.is_none() {
            let problem = format!(
                "this comes from another release of limbfuse than {VERSION}; `cargo tree -d` shows which crate has it"
            );
            diagnostics.on(&import.path, problem);
        }
        imported.items.push(items.unwrap_or_default());
    }
    imported
}

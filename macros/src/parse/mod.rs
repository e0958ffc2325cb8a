//! From a block's tokens to its items.

mod attributes;
mod conditions;
pub mod derives;
mod extent;
mod fragments;
mod imports;
mod items;
mod kinds;
mod tokens;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Attribute;

use crate::diagnostics::Diagnostics;
pub use conditions::{UNCHECKED, for_each_outcome};
pub use extent::longest_chain;
pub use imports::Import;
pub use items::{Constant, Function, Impl, Items, Owner, Trait};
pub use kinds::{WrittenKind, kernel_kind};
pub use tokens::{integer_parts, normalised};

pub fn find_attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

/// The same delimiters, in the same place, around other tokens.
fn refilled(group: &Group, inside: TokenStream) -> TokenTree {
    let mut rebuilt = Group::new(group.delimiter(), inside);
    rebuilt.set_span(group.span());
    rebuilt.into()
}

/// Reports each function body that is not Rust, and puts an endless loop in its place, so that the rest is checked.
fn without_broken_bodies(tokens: TokenStream, diagnostics: &mut Diagnostics) -> TokenStream {
    let mut keyword = String::new();
    let mend = |tree: TokenTree| match &tree {
        TokenTree::Ident(word) if word == "fn" || (word == "impl" || word == "trait") && keyword.is_empty() => {
            keyword = word.to_string();
            tree
        }
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inside = match std::mem::take(&mut keyword).as_str() {
                "impl" | "trait" => without_broken_bodies(group.stream(), diagnostics),
                "fn" => match syn::parse2::<syn::Block>(tree.clone().into()) {
                    Ok(_) => return tree,
                    Err(error) => {
                        diagnostics.push(error);
                        quote::quote!(loop {})
                    }
                },
                _ => return tree,
            };
            refilled(group, inside)
        }
        _ => tree,
    };
    tokens.into_iter().map(mend).collect()
}

/// The items of a block whose tokens are normalised, and whose conditions are decided.
pub fn items(input: TokenStream, diagnostics: &mut Diagnostics) -> Items {
    let read = |tokens: TokenStream| syn::parse2::<syn::File>(tokens);
    let mut items = Items::default();
    match read(input.clone()).or_else(|_| read(without_broken_bodies(input, diagnostics))) {
        Ok(mut file) => {
            conditions::remove_disabled(&mut file);
            attributes::refuse_idle(&mut file, diagnostics);
            file.items.into_iter().for_each(|item| items.add(item, diagnostics));
        }
        // The rest of the block is unread, so the bodies that came before may name what is missing.
        Err(error) => diagnostics.push(error),
    }
    items
}

/// For an expression from inside a macro, which the block's own pass did not see.
pub fn obey_attributes(expression: &mut syn::Expr, diagnostics: &mut Diagnostics) {
    conditions::remove_disabled_in(expression);
    attributes::refuse_idle_in(expression, diagnostics);
}

/// The arguments of a macro in a body, which syn left as tokens.
pub fn macro_arguments(call: &syn::Macro, diagnostics: &mut Diagnostics) -> syn::Result<Vec<syn::Expr>> {
    let elems = call.parse_body_with(syn::punctuated::Punctuated::parse_terminated)?;
    let mut list = syn::Expr::Array(syn::ExprArray { attrs: Vec::new(), bracket_token: Default::default(), elems });
    obey_attributes(&mut list, diagnostics);
    Ok(if let syn::Expr::Array(list) = list { list.elems.into_iter().collect() } else { Vec::new() })
}

/// The same tokens, as if all were written at one place.
pub fn respanned(tokens: TokenStream, span: proc_macro2::Span) -> TokenStream {
    let moved = |tree: TokenTree| {
        let mut tree: TokenTree =
            if let TokenTree::Group(group) = &tree { refilled(group, respanned(group.stream(), span)) } else { tree };
        tree.set_span(span);
        tree
    };
    tokens.into_iter().map(moved).collect()
}

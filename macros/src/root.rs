//! Generated code is written against `::limbfuse`. This points it at the crate that the macro came from.

use proc_macro2::{Group, Span, TokenStream, TokenTree};

/// By its span, since the user's own paths and attributes pass through too.
fn is_generated_root(tree: &TokenTree) -> bool {
    let is_generated = |span: Span| span.start() == Span::call_site().start() && span.end() == Span::call_site().end();
    matches!(tree, TokenTree::Ident(name) if name == "limbfuse" && is_generated(name.span()))
}

pub fn rooted_at(root: &TokenStream, tokens: TokenStream) -> TokenStream {
    let is_colon = |tree: &TokenTree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ':');
    let mut output: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        if let TokenTree::Group(group) = &tree {
            let mut inside = Group::new(group.delimiter(), rooted_at(root, group.stream()));
            inside.set_span(group.span());
            output.push(inside.into());
        } else if is_generated_root(&tree) && output.last_chunk::<2>().is_some_and(|last| last.iter().all(is_colon)) {
            output.truncate(output.len() - 2);
            output.extend(root.clone());
        } else {
            output.push(tree);
        }
    }
    output.into_iter().collect()
}

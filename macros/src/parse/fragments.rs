//! `macro_rules!` wraps each fragment in an invisible group. syn expects one only around an expression or a type.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};

fn is_mark(tree: &TokenTree, marks: &str) -> bool {
    matches!(tree, TokenTree::Punct(mark) if marks.contains(mark.as_char()))
}

fn invisible(tree: &TokenTree) -> Option<&Group> {
    if let TokenTree::Group(group) = tree {
        Some(group).filter(|group| group.delimiter() == Delimiter::None)
    } else {
        None
    }
}

/// The inside of a fragment that stands alone.
pub fn without_wrapping(tokens: TokenStream) -> TokenStream {
    let trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    match trees.as_slice() {
        [only] => invisible(only).map_or(tokens, |group| without_wrapping(group.stream())),
        _ => tokens,
    }
}

fn is_let(tokens: TokenStream) -> bool {
    let read = |input: ParseStream<'_>| {
        input.call(syn::Attribute::parse_outer)?;
        input.parse::<syn::Token![let]>()?;
        input.parse::<TokenStream>()
    };
    read.parse2(tokens).is_ok()
}

/// A `stmt` fragment needs no `;` after it. These tokens cannot go on with an expression.
fn starts_statement(tree: &TokenTree) -> bool {
    match tree {
        TokenTree::Ident(word) => word != "as",
        TokenTree::Punct(_) => is_mark(tree, "#'"),
        TokenTree::Group(_) => invisible(tree).is_some(),
        TokenTree::Literal(_) => true,
    }
}

fn in_group(delimiter: Delimiter, inside: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group.into()
}

/// `Uint::<64>` for `Uint<64>`, since syn may meet a type fragment where it reads an expression, as in `$t::ONE`.
fn with_turbofish(mut path: syn::TypePath) -> TokenStream {
    for segment in &mut path.path.segments {
        if let syn::PathArguments::AngleBracketed(list) = &mut segment.arguments {
            list.colon2_token = Some(syn::Token![::](list.lt_token.span));
        }
    }
    path.into_token_stream()
}

/// What stands for one fragment between these neighbours. `has_arms` says that they are the inside of a `match`.
fn opened_fragment(
    group: &Group,
    previous: Option<&TokenTree>,
    next: Option<&TokenTree>,
    has_arms: bool,
) -> Vec<TokenTree> {
    let (tokens, span) = (group.stream(), group.span());
    let inside: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let follows = |marks: &str| previous.is_some_and(|mark| is_mark(mark, marks));
    let semicolon = quote_spanned!(span=> ;).into_iter();
    // `@` and `&` bind more tightly than the `|` of a pattern, and `&` would take the `mut` of a binding.
    let splits_alternatives: bool = follows("@&") && inside.iter().any(|each| is_mark(each, "|"));
    let loses_mut: bool = follows("&") && matches!(inside.first(), Some(TokenTree::Ident(word)) if word == "mut");
    if inside.len() <= 1 {
        inside
    } else if splits_alternatives || loses_mut {
        vec![in_group(Delimiter::Parenthesis, tokens, span)]
    } else if is_let(tokens.clone()) {
        inside.into_iter().chain(semicolon).collect()
    } else if let Ok(path) = syn::parse2::<syn::TypePath>(tokens.clone()) {
        with_turbofish(path).into_iter().collect()
    } else if syn::parse2::<syn::Expr>(tokens.clone()).is_err() {
        if syn::parse2::<syn::Type>(tokens).is_ok() { vec![group.clone().into()] } else { inside }
    } else if follows("<") && next.is_some_and(|mark| is_mark(mark, ">,")) {
        // As in `Uint<$bits>`, where syn takes an expression only in braces.
        vec![in_group(Delimiter::Brace, tokens, span)]
    } else {
        let is_block =
            |tree: &TokenTree| matches!(tree, TokenTree::Group(block) if block.delimiter() == Delimiter::Brace);
        let is_first: bool = follows(";") || previous.is_none_or(is_block);
        // syn wants a `;` even after a block that is inside a group.
        let is_statement: bool = is_first && !has_arms && next.is_some_and(starts_statement);
        std::iter::once(group.clone().into()).chain(semicolon.filter(|_| is_statement)).collect()
    }
}

/// The same trees, with each fragment in a form that syn reads as rustc does.
pub fn opened(trees: Vec<TokenTree>) -> TokenStream {
    let has_arms: bool = trees.windows(2).any(|pair| is_mark(&pair[0], "=") && is_mark(&pair[1], ">"));
    let mut output: Vec<TokenTree> = Vec::new();
    for (position, tree) in trees.iter().enumerate() {
        match invisible(tree) {
            Some(group) => output.extend(opened_fragment(group, output.last(), trees.get(position + 1), has_arms)),
            None => output.push(tree.clone()),
        }
    }
    output.into_iter().collect()
}

//! `macro_rules!` wraps each fragment in an invisible group. syn expects one only around an expression or a type.

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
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

/// The same trees, with each fragment in a form that syn reads as rustc does.
pub fn opened(trees: Vec<TokenTree>) -> TokenStream {
    let has_arms = trees.windows(2).any(|pair| is_mark(&pair[0], "=") && is_mark(&pair[1], ">"));
    let mut output: Vec<TokenTree> = Vec::new();
    for (position, tree) in trees.iter().enumerate() {
        let Some(group) = invisible(tree) else {
            output.push(tree.clone());
            continue;
        };
        let inside: Vec<TokenTree> = group.stream().into_iter().collect();
        let (previous, next) = (output.last(), trees.get(position + 1));
        let mut semicolon = Punct::new(';', Spacing::Alone);
        semicolon.set_span(group.span());
        if inside.len() <= 1 {
            output.extend(inside);
        } else if previous.is_some_and(|mark| is_mark(mark, "@&")) && inside.iter().any(|each| is_mark(each, "|")) {
            // Both bind more tightly than the `|` of a pattern.
            let mut visible = Group::new(Delimiter::Parenthesis, group.stream());
            visible.set_span(group.span());
            output.push(visible.into());
        } else if is_let(group.stream()) {
            output.extend(inside.into_iter().chain([semicolon.into()]));
        } else if syn::parse2::<syn::Expr>(group.stream()).is_ok() {
            let is_block =
                |tree: &TokenTree| matches!(tree, TokenTree::Group(block) if block.delimiter() == Delimiter::Brace);
            let is_first = previous.is_none_or(|end| is_mark(end, ";") || is_block(end));
            // syn wants a `;` even after a block that is inside a group.
            let is_statement = is_first && !has_arms && next.is_some_and(starts_statement);
            output.push(tree.clone());
            output.extend(is_statement.then(|| semicolon.into()));
        } else if syn::parse2::<syn::Type>(group.stream()).is_ok() {
            output.push(tree.clone());
        } else {
            output.extend(inside);
        }
    }
    output.into_iter().collect()
}

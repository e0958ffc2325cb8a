//! Measures a block before anything recurses over it, and refuses one that is too deep.

use limbfuse_core::descriptor::MAX_BITS;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::tokens::wide_integer;
use crate::limits::{MAX_CHAIN_TOKENS, MAX_NESTING};

/// The most tokens on any way from the block into its innermost brackets, which bounds the depth of its syntax tree.
pub fn longest_chain(tokens: TokenStream) -> syn::Result<usize> {
    measure(tokens, 0)
}

/// Whether a new item, statement, arm or element starts after `previous`.
fn starts_afresh(previous: &TokenTree, next: &TokenTree) -> bool {
    match (previous, next) {
        (TokenTree::Punct(mark), _) => matches!(mark.as_char(), ';' | ','),
        (TokenTree::Group(group), _) if !matches!(group.delimiter(), Delimiter::Brace | Delimiter::None) => false,
        (TokenTree::Group(_), TokenTree::Ident(word)) => word != "else" && word != "as",
        (TokenTree::Group(_), TokenTree::Punct(mark)) => matches!(mark.as_char(), '#' | '\''),
        (TokenTree::Group(_), _) => true,
        _ => false,
    }
}

fn measure(tokens: TokenStream, depth: usize) -> syn::Result<usize> {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mut longest: usize = 0;
    for chain in trees.chunk_by(|previous, next| !starts_afresh(previous, next)) {
        let mut inside: usize = 0;
        for tree in chain {
            match tree {
                TokenTree::Group(group) if depth == MAX_NESTING => {
                    let problem = format!("brackets nest at most {MAX_NESTING} deep; move the inner part to a helper");
                    return Err(syn::Error::new(group.span_open(), problem));
                }
                TokenTree::Group(group) => inside = inside.max(measure(group.stream(), depth + 1)?),
                TokenTree::Literal(literal) if wide_integer(literal).is_some_and(|wide| wide.is_too_long()) => {
                    return Err(syn::Error::new(literal.span(), format!("a literal has at most {MAX_BITS} bits")));
                }
                _ => {}
            }
        }
        longest = longest.max(chain.len() + inside);
        if longest > MAX_CHAIN_TOKENS {
            let problem = format!(
                "an expression is a chain of at most {MAX_CHAIN_TOKENS} tokens; split it with `let`, or write a `match` for many `else if`s"
            );
            return Err(syn::Error::new(chain[0].span(), problem));
        }
    }
    Ok(longest)
}

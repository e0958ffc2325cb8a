//! Gives each token one spelling, in a form that syn reads rightly and quickly.

use limbfuse_core::descriptor::MAX_BITS;
use num_bigint::BigInt;
use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::{fragments, refilled};

/// syn converts digits in quadratic time, at every look. So a longer literal becomes a 0 with its digits in the suffix.
const LONGEST_PLAIN_LITERAL: usize = 100;
const WIDE_MARK: &str = "wide_literal_";

pub(super) struct WideInteger {
    radix: u32,
    /// Without underscores and leading zeros.
    digits: String,
    suffix: String,
}

impl WideInteger {
    /// Surely so, by the count of digits alone.
    pub fn is_too_long(&self) -> bool {
        self.digits.len().saturating_sub(1) * self.radix.ilog2() as usize >= MAX_BITS as usize
    }
}

pub(super) fn wide_integer(literal: &Literal) -> Option<WideInteger> {
    let text: String = literal.to_string();
    if text.len() <= LONGEST_PLAIN_LITERAL || !text.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    let (rest, radix): (&str, u32) = prefixed.into_iter().flatten().next().unwrap_or((&text, 10));
    let suffix: &str = rest.trim_start_matches(|each: char| each.is_digit(radix) || each == '_');
    let digits: String = rest[..rest.len() - suffix.len()].replace('_', "").trim_start_matches('0').to_owned();
    (suffix.is_empty() || suffix.starts_with(['u', 'i'])).then(|| WideInteger {
        radix,
        digits,
        suffix: suffix.to_owned(),
    })
}

/// The value and the suffix of a normalised literal.
pub fn integer_parts(literal: &syn::LitInt) -> Option<(BigInt, &str)> {
    let Some(wide) = literal.suffix().strip_prefix(WIDE_MARK) else {
        return Some((literal.base10_digits().parse().ok()?, literal.suffix()));
    };
    let (radix, rest) = wide.split_once('_')?;
    let (digits, suffix) = rest.split_once('_')?;
    let radix: u32 = radix.parse().ok().filter(|radix| (2..=16).contains(radix))?;
    let magnitude: BigInt = BigInt::parse_bytes(digits.as_bytes(), radix)?;
    Some((if literal.base10_digits().starts_with('-') { -magnitude } else { magnitude }, suffix))
}

fn normalised_literal(literal: Literal) -> Literal {
    let quick = |WideInteger { radix, digits, suffix }| format!("0{WIDE_MARK}{radix}_0{digits}_{suffix}").parse().ok();
    let Some(mut quick): Option<Literal> = wide_integer(&literal).and_then(quick) else { return literal };
    quick.set_span(literal.span());
    quick
}

/// `r#x` is `x`. cuPQC's `a.mod(m)` has a keyword for a name; as a raw name it reaches the checker, which has advice.
fn normalised_name(name: Ident, follows_dot: bool) -> Ident {
    let text: String = name.to_string();
    match text.strip_prefix("r#") {
        // syn does not know this keyword of the 2024 edition.
        Some("gen") => name,
        Some(plain) if syn::parse_str::<Ident>(plain).is_ok() => name.unraw(),
        None if text == "gen" || text == "mod" && follows_dot => Ident::new_raw(&text, name.span()),
        _ => name,
    }
}

pub fn normalised(tokens: TokenStream) -> TokenStream {
    let mut trees: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        let follows = |wanted: char| matches!(trees.last(), Some(TokenTree::Punct(mark)) if mark.as_char() == wanted);
        trees.push(match tree {
            TokenTree::Ident(name) => normalised_name(name, follows('.')).into(),
            TokenTree::Literal(literal) => normalised_literal(literal).into(),
            TokenTree::Group(group) if follows('#') => refilled(&group, normalised_attribute(group.stream())),
            TokenTree::Group(group) => refilled(&group, normalised(group.stream())),
            mark => mark,
        });
    }
    fragments::opened(trees)
}

/// An attribute that is not ours passes on to rustc as it is written.
pub(super) fn normalised_attribute(tokens: TokenStream) -> TokenStream {
    let tokens: TokenStream = fragments::without_wrapping(tokens);
    let is_modulus = matches!(tokens.clone().into_iter().next(), Some(TokenTree::Ident(name)) if name == "modulus");
    if is_modulus { normalised(tokens) } else { tokens }
}

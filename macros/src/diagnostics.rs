//! Collects every error of a block, so that one mistake does not hide the next.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Default)]
pub struct Diagnostics(Vec<syn::Error>);

impl Diagnostics {
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// A helper is checked again for each kernel that uses it, and must not repeat itself.
    pub fn push(&mut self, error: syn::Error) {
        let key = |error: &syn::Error| (error.span().start(), error.to_string());
        if self.0.iter().all(|earlier| key(earlier) != key(&error)) {
            self.0.push(error);
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn into_tokens(mut self) -> TokenStream {
        self.0.sort_by_key(|error| error.span().start());
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// "; did you mean `x`?" for the nearest candidate, or nothing if none is near.
pub fn suggestion<S: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let distance = |name: &S| strsim::damerau_levenshtein(&written.to_lowercase(), &name.as_ref().to_lowercase());
    let near = |name: &S| name.as_ref() != written && distance(name) <= written.chars().count() / 3;
    let nearest = candidates.into_iter().filter(near).min_by_key(|name| (distance(name), name.as_ref().to_owned()));
    nearest.map_or_else(String::new, |name| format!("; did you mean `{}`?", name.as_ref()))
}

/// "1 argument" or "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

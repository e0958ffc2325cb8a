//! Collects every error of a block, so that one mistake does not hide the next.

use std::collections::BTreeMap;
use std::fmt::Display;

use proc_macro2::{LineColumn, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Attribute;

#[derive(Default)]
pub struct Diagnostics {
    /// By place and text. A helper is checked again for each kernel that uses it, and must not repeat itself.
    errors: BTreeMap<(LineColumn, String), syn::Error>,
    count: usize,
    warnings: TokenStream,
}

impl Diagnostics {
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.count += 1;
        self.errors.entry((error.span().start(), error.to_string())).or_insert(error);
    }

    /// A macro can warn only by using something deprecated. An `allow` among the attributes can silence that.
    pub fn warn(&mut self, span: Span, message: &str, attributes: &[Attribute]) {
        let allowances = attributes.iter().filter(|attribute| attribute.path().is_ident("allow"));
        let mention: TokenStream = quote_spanned!(span=> LIMBFUSE_WARNING);
        self.warnings.extend(quote! {
            #(#allowances)*
            const _: () = {
                #[deprecated(note = #message)]
                const LIMBFUSE_WARNING: () = ();
                #mention
            };
        });
    }

    /// Errors so far, repeats included.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn into_tokens(self) -> TokenStream {
        if self.count == 0 {
            self.warnings
        } else {
            self.errors.into_values().map(syn::Error::into_compile_error).collect()
        }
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

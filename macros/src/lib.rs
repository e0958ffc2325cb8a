//! The compiler behind `limbfuse::bigint_kernel!`: parse, check, typed IR, then CUDA and Rust.

mod check;
mod cuda;
mod diagnostics;
mod ir;
mod parse;
mod rust;
mod types;

use proc_macro2::TokenStream;

use diagnostics::Diagnostics;

/// Declares big-integer kernels, with the types, constants and helpers that they use.
///
/// A block holds `type`, `const`, `struct`, `impl`, `fn` and `#[kernel] fn` items. Types, constants and
/// structs become ordinary Rust items. Each kernel becomes a struct of its name, with `load` and `run`.
/// The manual's `docs/language.md` describes the language.
#[proc_macro]
pub fn bigint_kernel(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input.into()).into()
}

fn expand(input: TokenStream) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let items = parse::items(input, &mut diagnostics);
    let program = check::program(&items, &mut diagnostics);
    let mut output = rust::emit(&program, cuda::emit);
    output.extend(diagnostics.into_tokens());
    output
}

#[cfg(test)]
mod tests;

//! The compiler behind `limbfuse::bigint_kernel!`: parse, check, typed IR, passes, then CUDA and Rust.

mod check;
mod cuda;
mod diagnostics;
mod ir;
mod limits;
mod link;
mod parse;
mod passes;
mod root;
mod rust;
mod scalar;
mod types;

use limbfuse_core::descriptor::{LIMB_BITS, MAX_BITS};
use proc_macro2::{TokenStream, TokenTree};

use diagnostics::Diagnostics;
use ir::Program;
use link::Imported;
use parse::Items;

/// syn and the checker recurse for each token of a chain such as `a + b + c`, in frames that are not optimised.
const STACK_BYTES_A_TOKEN: usize = 32 << 10;
const STACK_BYTES_BESIDES: usize = 16 << 20;

/// `limbfuse::bigint_kernel!`, for a crate that knows limbfuse by that name.
#[proc_macro]
pub fn bigint_kernel(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input.into(), None).into()
}

/// The same after `($crate)`, which leads to limbfuse whatever it is called.
#[doc(hidden)]
#[proc_macro]
pub fn bigint_kernel_in(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut tokens = TokenStream::from(input).into_iter();
    let Some(TokenTree::Group(root)) = tokens.next() else { return proc_macro::TokenStream::new() };
    root::rooted_at(&root.stream(), expand(tokens.collect(), None)).into()
}

/// The end of a chain of imports: `($crate) { block }`, then the answer of each import's macro.
#[doc(hidden)]
#[proc_macro]
pub fn bigint_kernel_with(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let trees: Vec<TokenTree> = TokenStream::from(input).into_iter().collect();
    let [TokenTree::Group(root), TokenTree::Group(block), answers @ ..] = trees.as_slice() else {
        return proc_macro::TokenStream::new();
    };
    root::rooted_at(&root.stream(), expand(block.stream(), Some(answers))).into()
}

/// Calls the macro of this name with a row of literals for each width. rustc would take seconds to tell apart a
/// thousand `impl`s whose widths are expressions.
#[doc(hidden)]
#[proc_macro]
pub fn for_each_width(name: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let row = |limbs: u32| {
        let [bits, double, half] = [limbs, 2 * limbs, limbs.div_ceil(2)].map(|limbs| MAX_BITS.min(limbs * LIMB_BITS));
        format!("{bits} {limbs} {} {} {double} {half};", bits / u8::BITS, bits.div_ceil(u64::BITS))
    };
    format!("{name}! {{ {} }}", (1..=MAX_BITS / LIMB_BITS).map(row).collect::<String>()).parse().unwrap_or_default()
}

/// `answers` is `None` until the block's imports have been asked for.
fn expand(input: TokenStream, answers: Option<&[TokenTree]>) -> TokenStream {
    let within_limits = |longest_chain: usize| {
        stacker::grow(STACK_BYTES_BESIDES + longest_chain * STACK_BYTES_A_TOKEN, || {
            let tokens: TokenStream = parse::normalised(input.clone());
            Ok(parse::for_each_outcome(&tokens)?.unwrap_or_else(|| compile(tokens, answers)))
        })
    };
    parse::longest_chain(input.clone()).and_then(within_limits).unwrap_or_else(syn::Error::into_compile_error)
}

fn compile(tokens: TokenStream, answers: Option<&[TokenTree]>) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let items: Items = parse::items(tokens.clone(), &mut diagnostics);
    if let Some(chain) = link::chain(&items.imports, &tokens).filter(|_| answers.is_none()) {
        return chain;
    }
    let mut program: Program = check::prelude();
    program.block = link::block_id(&tokens);
    let imported: Imported = link::receive(&items.imports, answers.unwrap_or_default(), &mut program, &mut diagnostics);
    let mut program: Program = check::program(program, &items, &imported, &mut diagnostics);
    passes::lower(&mut program, &mut diagnostics);
    let mut output: TokenStream = rust::emit(&program, cuda::emit, &mut diagnostics);
    output.extend(link::exports(&program, &items.imports, &imported.parcels));
    output.extend(diagnostics.into_tokens());
    output
}

#[cfg(test)]
mod tests;

//! Emits a block's Rust: its items for the host, and its kernels for the CPU back end.

/// `quote!` whose locals and labels cannot meet the user's.
macro_rules! code {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}

mod batch;
mod definition;
mod functions;
mod items;
mod kernels;
mod types;

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use syn::Ident;

use crate::ir::{Form, HiddenName, Kernel, Program};

/// An item's public declaration, and what only generated code sees.
type Emitted = (TokenStream, TokenStream);

struct Emitter<'a> {
    program: &'a Program,
}

pub fn emit(program: &Program, cuda: fn(&Program, &Kernel, Form) -> String) -> TokenStream {
    let emitter = Emitter { program };
    // A repeated name already has its error, and rustc would add another.
    let mut names = HashSet::new();
    let mut is_first =
        |owner: Option<&crate::types::Type>, name: &Ident| names.insert((owner.cloned(), name.to_string()));
    let constants: Vec<_> =
        program.constants.iter().filter(|each| is_first(each.owner.as_ref(), &each.header.name)).collect();
    let kernels =
        program.kernels.iter().filter(|kernel| is_first(None, &program.functions[kernel.function].header.name));

    let (public, private): (TokenStream, TokenStream) = (program.aliases.iter().map(|alias| emitter.alias(alias)))
        .chain((0..program.structs.len()).map(|id| emitter.structure(id)))
        .chain((0..program.fields.len()).map(|id| emitter.field(id)))
        .chain(constants.into_iter().map(|constant| emitter.constant(constant)))
        .chain(kernels.map(|kernel| {
            emitter.kernel(kernel, &|form: Form| {
                if program.is_valid { cuda(program, kernel, form) } else { String::new() }
            })
        }))
        .unzip();
    let (sites, hygiene) =
        (emitter.sites(), program.hidden_names.iter().filter(|_| program.is_valid).map(hygiene_check));
    let deprecation = emitter.has_deprecated_items().then(|| code!(#[allow(deprecated)]));
    let functions = (0..program.functions.len()).filter(|_| program.is_valid).map(|id| emitter.function(id));
    code! {
        #public
        #[allow(unconditional_panic, clippy::all, clippy::pedantic, clippy::restriction)]
        #deprecation
        const _: () = {
            #sites
            #private
            #(#hygiene)*
            #(#functions)*
        };
    }
}

/// Has rustc confirm which variable a name means, since the checker sees hygiene only in part.
fn hygiene_check(HiddenName { variables, mention }: &HiddenName) -> TokenStream {
    let (variables, is_meant) = (variables.iter(), (0..variables.len()).map(|position| position == 0));
    let problem = format!("cannot tell which `{mention}` this is, since several macros wrote that name; rename one");
    let assertion: TokenStream = quote::quote_spanned!(mention.span()=> ::core::assert!(#mention, #problem));
    code! {
        const _: () = {
            #(let #variables: ::core::primitive::bool = #is_meant; let _ = #variables;)*
            #assertion;
        };
    }
}

/// The same name as this macro's own, which rustc does not lint. An `allow` would clash with a user's `forbid`.
fn unlinted(name: &Ident) -> Ident {
    let mut own: Ident = name.clone();
    own.set_span(name.span().resolved_at(Span::call_site()));
    own
}

fn hidden(name: &str, id: usize) -> Ident {
    Ident::new(&format!("{name}{id}"), Span::mixed_site())
}

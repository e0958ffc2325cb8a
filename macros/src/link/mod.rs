//! `use` between blocks.
//!
//! A macro sees only its own tokens, so each item is also a `macro_rules!` of its name, and rustc resolves the paths,
//! renames and re-exports. Such a macro holds its block as checked IR, with every block that this one reaches.
//! A block with imports expands to a chain of those macros, each of which adds its part, and which ends in the compiler.

mod export;
mod import;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Group, Span, TokenStream};
use quote::format_ident;
use syn::Ident;
use syn::ext::IdentExt;

pub use export::exports;
pub use import::{Imported, chain, receive};

use crate::ir::BlockId;

/// The IR's encoding may change with any release.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A macro of one of these names would make the standard one ambiguous.
const STANDARD_MACROS: [&str; 36] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "cfg_select",
    "column",
    "compile_error",
    "concat",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "env",
    "eprint",
    "eprintln",
    "file",
    "format",
    "format_args",
    "include",
    "include_bytes",
    "include_str",
    "line",
    "matches",
    "module_path",
    "option_env",
    "panic",
    "print",
    "println",
    "stringify",
    "thread_local",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// Other blocks as they arrived: each one's encoding, in a group that is opened at most once.
pub type Parcels = BTreeMap<BlockId, Group>;

/// A helper's second name. Where its own might be that of a macro which the module uses, this is its only one.
fn private_name(name: &Ident) -> Ident {
    format_ident!("__limbfuse_{}", name.unraw(), span = name.span())
}

fn is_helper_name(name: &Ident) -> bool {
    !name.to_string().starts_with(char::is_uppercase)
}

fn is_standard_macro(name: &Ident) -> bool {
    STANDARD_MACROS.iter().any(|standard| name == standard)
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Tells apart the crates of a build, and the versions of one.
pub fn crate_id() -> u64 {
    hash_of(["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(std::env::var_os))
}

/// A `macro_rules!` can put the same tokens in two modules. Only `Debug` shows which expansion a span is from.
pub fn block_id(tokens: &TokenStream) -> BlockId {
    hash_of((crate_id(), format!("{:?}", Span::call_site()), tokens.to_string()))
}

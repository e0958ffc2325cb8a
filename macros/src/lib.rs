//! x
/// x
#[proc_macro] pub fn bigint_kernel(i: proc_macro::TokenStream)->proc_macro::TokenStream{i}

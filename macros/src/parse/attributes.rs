//! Refuses each attribute that would have no effect where it stands.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Ident, ImplItem, Item, Meta, TraitItem};

use super::conditions::is_disabling;
use super::kinds::{KERNEL_FORMS, kernel_kind};
use crate::diagnostics::Diagnostics;

/// These change no result.
const REMARKS: [&str; 8] = ["doc", "allow", "expect", "warn", "deny", "forbid", "rustfmt", "clippy"];

/// What the attributes being visited stand on.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Function,
    Struct,
    Field,
    Enum,
    Trait,
    Impl,
    /// Anything else that the host gets, with its attributes.
    PassedOn,
    Loop,
    Parameter,
    Other,
}

struct Inspector<'a> {
    diagnostics: &'a mut Diagnostics,
    /// syn visits a node's attributes first, and they take this.
    holder: Holder,
}

fn refusal(attribute: &Attribute, holder: Holder) -> Option<&'static str> {
    let name: String = attribute.path().segments.first()?.ident.to_string();
    let is_bare = matches!(attribute.meta, Meta::Path(_));
    let has_word =
        |words: &[&str]| attribute.parse_args::<Ident>().is_ok_and(|word| words.iter().any(|each| word == each));
    Some(match (name.as_str(), holder) {
        (name, _) if REMARKS.contains(&name) => return None,
        ("cfg", _) if is_disabling(attribute) => "`#[cfg]` cannot remove this; put it on a whole statement",
        ("cfg" | "cfg_attr", _) => "write one condition, as in `#[cfg(test)]` or `#[cfg_attr(test, ..)]`",
        ("kernel", Holder::Function) if kernel_kind(attribute).is_some() => return None,
        ("kernel", Holder::Function) => KERNEL_FORMS,
        ("shared", Holder::Parameter) if is_bare => return None,
        ("shared", Holder::Parameter) => "`#[shared]` takes no arguments",
        ("inline", Holder::Function) if is_bare || has_word(&["always", "never"]) => return None,
        ("inline", Holder::Function) => "write `#[inline]`, `#[inline(always)]` or `#[inline(never)]`",
        ("kernel" | "inline", _) => "this attribute belongs on a function",
        ("unroll", Holder::Loop) if is_bare => return None,
        ("unroll", Holder::Loop) => "`#[unroll]` takes no arguments; it unrolls the whole loop",
        ("unroll", _) => "`#[unroll]` belongs on a loop",
        ("host", Holder::Function | Holder::Field | Holder::Trait | Holder::Impl) if is_bare => return None,
        ("host", Holder::Function | Holder::Field | Holder::Trait | Holder::Impl) => "`#[host]` takes no arguments",
        ("host", _) => {
            "`#[host]` belongs on a helper, an `impl`, a trait or a field; types and constants are on the host as they are"
        }
        ("modulus", Holder::Field) | ("repr", Holder::Enum) => return None,
        ("repr", Holder::Struct | Holder::Field) if has_word(&["C"]) => return None,
        ("repr", Holder::Struct | Holder::Field) => {
            "every struct is `#[repr(C)]`, so that it has one layout on the host and the device"
        }
        ("modulus" | "repr", _) => "this attribute belongs on a struct",
        ("must_use" | "deprecated", Holder::Function)
        | (_, Holder::Struct | Holder::Field | Holder::Enum | Holder::Trait | Holder::PassedOn) => return None,
        (_, Holder::Function) => {
            "a function here takes `#[kernel]`, `#[host]`, `#[inline]`, `#[cfg]`, docs and lint levels"
        }
        _ => "this attribute would have no effect; here there are `#[cfg]`, lint levels, and `#[unroll]` on a loop",
    })
}

impl VisitMut for Inspector<'_> {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        let holder: Holder = std::mem::replace(&mut self.holder, Holder::Other);
        let mut seen: Vec<Ident> = Vec::new();
        attributes.retain(|attribute| {
            let single = attribute.path().get_ident().filter(|name| {
                ["modulus", "inline"].iter().any(|own| name == own)
                    || *name == "kernel" && !matches!(attribute.meta, Meta::Path(_))
            });
            let repeat = single.filter(|name| seen.contains(name)).map(|_| "this attribute is given twice");
            seen.extend(attribute.path().get_ident().cloned());
            let Some(problem) = refusal(attribute, holder).or(repeat) else { return true };
            self.diagnostics.on(attribute, problem);
            // The host's code still names the kernel.
            attribute.path().is_ident("kernel")
        });
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        self.holder = match item {
            Item::Fn(_) => Holder::Function,
            Item::Struct(item) if super::find_attribute(&item.attrs, "modulus").is_some() => Holder::Field,
            Item::Struct(_) => Holder::Struct,
            Item::Enum(_) => Holder::Enum,
            Item::Trait(_) => Holder::Trait,
            Item::Type(_) | Item::Const(_) => Holder::PassedOn,
            Item::Impl(_) => Holder::Impl,
            Item::Use(_) => Holder::Other,
            // It is refused as a whole.
            _ => return,
        };
        visit_mut::visit_item_mut(self, item);
    }

    fn visit_impl_item_mut(&mut self, item: &mut ImplItem) {
        self.holder = if let ImplItem::Fn(_) = item { Holder::Function } else { Holder::PassedOn };
        visit_mut::visit_impl_item_mut(self, item);
    }

    fn visit_trait_item_mut(&mut self, item: &mut TraitItem) {
        self.holder = if let TraitItem::Fn(_) = item { Holder::Function } else { Holder::PassedOn };
        visit_mut::visit_trait_item_mut(self, item);
    }

    fn visit_fn_arg_mut(&mut self, input: &mut syn::FnArg) {
        self.holder = if let syn::FnArg::Typed(_) = input { Holder::Parameter } else { Holder::Other };
        visit_mut::visit_fn_arg_mut(self, input);
    }

    fn visit_variant_mut(&mut self, variant: &mut syn::Variant) {
        self.holder = Holder::PassedOn;
        visit_mut::visit_variant_mut(self, variant);
    }

    fn visit_field_mut(&mut self, field: &mut syn::Field) {
        self.holder = Holder::PassedOn;
        visit_mut::visit_field_mut(self, field);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let is_loop = matches!(expression, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        self.holder = if is_loop { Holder::Loop } else { Holder::Other };
        visit_mut::visit_expr_mut(self, expression);
    }
}

/// Reports them, and takes them out.
pub fn refuse_idle(file: &mut syn::File, diagnostics: &mut Diagnostics) {
    Inspector { diagnostics, holder: Holder::Other }.visit_file_mut(file);
}

pub fn refuse_idle_in(expression: &mut Expr, diagnostics: &mut Diagnostics) {
    Inspector { diagnostics, holder: Holder::Other }.visit_expr_mut(expression);
}

//! `#[cfg]` and `#[cfg_attr]`.
//!
//! A macro cannot see the configuration, so it has rustc decide one condition at a time: it expands to two calls of
//! itself, under the condition and under its opposite, with `all()` or `any()` in the condition's place.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, FnArg, GenericParam, ImplItem, Item, Stmt, TraitItem};

use super::refilled;
use super::tokens::normalised_attribute;
use crate::limits::MAX_CONDITIONS;

/// The inside of `#[cfg(predicate)]` or of `#[cfg_attr(predicate, attributes..)]`.
struct Condition {
    predicate: TokenStream,
    /// `None` for `cfg`.
    attributes: Option<Vec<TokenStream>>,
}

impl Condition {
    fn of(attribute: TokenStream) -> Option<Condition> {
        let list: syn::MetaList = syn::parse2(attribute).ok()?;
        let trees: Vec<TokenTree> = list.tokens.into_iter().collect();
        let is_comma = |tree: &TokenTree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ',');
        let mut parts =
            trees.split(is_comma).filter(|part| !part.is_empty()).map(|part| part.iter().cloned().collect());
        let (predicate, rest): (TokenStream, Vec<TokenStream>) = (parts.next()?, parts.collect());
        let is_cfg = list.path.is_ident("cfg") && rest.is_empty();
        let is_sound = syn::parse2::<syn::Meta>(predicate.clone()).is_ok()
            || syn::parse2::<syn::LitBool>(predicate.clone()).is_ok();
        (is_sound && (is_cfg || list.path.is_ident("cfg_attr")))
            .then(|| Condition { predicate, attributes: (!is_cfg).then_some(rest) })
    }

    /// Only a `cfg` that is known to be false stays in a block.
    fn is_disabling(&self) -> bool {
        self.attributes.is_none() && self.predicate.to_string().replace(' ', "") == "any()"
    }
}

/// Puts the attributes that `change` gives in the place of each conditional one for which it gives any.
fn rewritten(tokens: TokenStream, change: &mut impl FnMut(Condition) -> Option<Vec<TokenStream>>) -> TokenStream {
    let mut output: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        let TokenTree::Group(group) = &tree else {
            output.push(tree);
            continue;
        };
        let is_mark = |back: usize, wanted: char| matches!(output.iter().nth_back(back), Some(TokenTree::Punct(mark)) if mark.as_char() == wanted);
        let marks: usize = if is_mark(0, '#') { 1 } else { 2 * usize::from(is_mark(0, '!') && is_mark(1, '#')) };
        if marks == 0 || group.delimiter() != Delimiter::Bracket {
            output.push(refilled(group, rewritten(group.stream(), change)));
        } else if let Some(attributes) = Condition::of(group.stream()).and_then(&mut *change) {
            let start: Vec<TokenTree> = output.split_off(output.len() - marks);
            for inside in attributes {
                output.extend(start.iter().cloned().chain([refilled(group, normalised_attribute(inside))]));
            }
        } else {
            output.push(tree);
        }
    }
    output.into_iter().collect()
}

/// The two calls for the block's first open condition, if it has one.
pub fn for_each_outcome(tokens: &TokenStream) -> syn::Result<Option<TokenStream>> {
    let (mut open, mut seen): (Vec<TokenStream>, BTreeSet<String>) = Default::default();
    rewritten(tokens.clone(), &mut |condition| {
        if !condition.is_disabling() && seen.insert(condition.predicate.to_string()) {
            open.push(condition.predicate);
        }
        None
    });
    if let Some(excess) = open.get(MAX_CONDITIONS) {
        let problem = format!("a block has at most {MAX_CONDITIONS} different conditions; split it");
        return Err(syn::Error::new_spanned(excess, problem));
    }
    let Some(predicate) = open.first() else {
        let mut has_any: bool = false;
        let holding: TokenStream = with_debug_assertions(tokens.clone(), "", &mut has_any);
        let failing = || with_debug_assertions(tokens.clone(), UNCHECKED, &mut false);
        return Ok(has_any.then(|| either(&quote!(debug_assertions), [holding, failing()])));
    };
    let (text, span) = (predicate.to_string(), syn::spanned::Spanned::span(predicate));
    let [holding, failing]: [TokenStream; 2] = [true, false].map(|holds| {
        rewritten(tokens.clone(), &mut |condition| match condition.attributes {
            _ if condition.predicate.to_string() != text => None,
            Some(attributes) if holds => Some(attributes),
            None if !holds => Some(vec![quote_spanned!(span=> cfg(any()))]),
            _ => Some(Vec::new()),
        })
    });
    Ok(Some(either(predicate, [holding, failing])))
}

/// Not through `bigint_kernel!`, which would take a second level of rustc's recursion limit for each condition.
fn either(predicate: &TokenStream, [holding, failing]: [TokenStream; 2]) -> TokenStream {
    quote! {
        #[cfg(#predicate)]
        ::limbfuse::__private::bigint_kernel_in! { (::limbfuse) #holding }
        #[cfg(not(#predicate))]
        ::limbfuse::__private::bigint_kernel_in! { (::limbfuse) #failing }
    }
}

/// Takes the place of the `debug_` in an assertion that is only to be type-checked.
pub const UNCHECKED: &str = "__unchecked_";

/// Puts this in the place of the `debug_` of each `debug_assert!` and its like.
fn with_debug_assertions(tokens: TokenStream, prefix: &str, has_any: &mut bool) -> TokenStream {
    let mut output: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        if let (TokenTree::Group(_), [.., TokenTree::Ident(name), TokenTree::Punct(mark)]) =
            (&tree, output.as_mut_slice())
            && mark.as_char() == '!'
            && let Some(rest) = name.to_string().strip_prefix("debug_assert")
        {
            (*name, *has_any) = (syn::Ident::new(&format!("{prefix}assert{rest}"), name.span()), true);
        }
        output.push(match &tree {
            TokenTree::Group(group) => refilled(group, with_debug_assertions(group.stream(), prefix, has_any)),
            _ => tree,
        });
    }
    output.into_iter().collect()
}

pub fn is_disabling(attribute: &Attribute) -> bool {
    let meta: &syn::Meta = &attribute.meta;
    attribute.path().is_ident("cfg") && Condition::of(quote!(#meta)).is_some_and(|condition| condition.is_disabling())
}

/// The attributes of whichever of these variants a node is.
macro_rules! attributes_of {
    ($node:expr, $kind:ident: $($variant:ident)*) => {
        match $node {
            $($kind::$variant(inner) => inner.attrs.as_slice(),)*
            #[allow(unreachable_patterns)]
            _ => &[],
        }
    };
}

/// Those written before it, which syn gives to its first operand.
fn expression_attributes(expression: &Expr) -> &[Attribute] {
    match expression {
        Expr::Assign(syn::ExprAssign { left: first, attrs, .. })
        | Expr::Binary(syn::ExprBinary { left: first, attrs, .. })
        | Expr::Cast(syn::ExprCast { expr: first, attrs, .. })
        | Expr::Group(syn::ExprGroup { expr: first, attrs, .. }) => {
            if attrs.is_empty() {
                expression_attributes(first)
            } else {
                attrs
            }
        }
        other => attributes_of!(other, Expr:
            Array Block Break Call Closure Const Continue Field ForLoop If Index Lit Loop Macro Match MethodCall Paren Path
            Reference Repeat Return Struct Try Tuple Unary Unsafe While),
    }
}

fn item_attributes(item: &Item) -> &[Attribute] {
    attributes_of!(item, Item: Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

fn statement_attributes(statement: &Stmt) -> &[Attribute] {
    match statement {
        Stmt::Expr(expression, _) => expression_attributes(expression),
        Stmt::Item(item) => item_attributes(item),
        other => attributes_of!(other, Stmt: Local Macro),
    }
}

fn retain<T, P: Default>(list: &mut Punctuated<T, P>, attributes: fn(&T) -> &[Attribute]) {
    if list.iter().any(|each| attributes(each).iter().any(is_disabling)) {
        *list = std::mem::take(list).into_iter().filter(|each| !attributes(each).iter().any(is_disabling)).collect();
    }
}

fn retain_in<T>(list: &mut Vec<T>, attributes: fn(&T) -> &[Attribute]) {
    list.retain(|each| !attributes(each).iter().any(is_disabling));
}

struct Remover;

macro_rules! removals {
    ($($visit:ident($node:ident): $retain:ident($list:ident, $attributes:expr);)*) => {
        impl VisitMut for Remover {$(
            fn $visit(&mut self, node: &mut syn::$node) {
                $retain(&mut node.$list, $attributes);
                visit_mut::$visit(self, node);
            }
        )*}
    };
}

removals! {
    visit_file_mut(File): retain_in(items, item_attributes);
    visit_item_impl_mut(ItemImpl): retain_in(items, |item| attributes_of!(item, ImplItem: Const Fn Type Macro));
    visit_item_trait_mut(ItemTrait): retain_in(items, |item| attributes_of!(item, TraitItem: Const Fn Type Macro));
    visit_item_enum_mut(ItemEnum): retain(variants, |variant| &variant.attrs);
    visit_fields_named_mut(FieldsNamed): retain(named, |field| &field.attrs);
    visit_fields_unnamed_mut(FieldsUnnamed): retain(unnamed, |field| &field.attrs);
    visit_generics_mut(Generics): retain(params, |each| attributes_of!(each, GenericParam: Lifetime Type Const));
    visit_signature_mut(Signature): retain(inputs, |input| attributes_of!(input, FnArg: Receiver Typed));
    visit_block_mut(Block): retain_in(stmts, statement_attributes);
    visit_expr_match_mut(ExprMatch): retain_in(arms, |arm| &arm.attrs);
    visit_expr_array_mut(ExprArray): retain(elems, expression_attributes);
    visit_expr_tuple_mut(ExprTuple): retain(elems, expression_attributes);
    visit_expr_call_mut(ExprCall): retain(args, expression_attributes);
    visit_expr_method_call_mut(ExprMethodCall): retain(args, expression_attributes);
    visit_expr_struct_mut(ExprStruct): retain(fields, |field| &field.attrs);
    visit_pat_struct_mut(PatStruct): retain(fields, |field| &field.attrs);
}

/// Removes what a false condition stands on, wherever Rust does.
pub fn remove_disabled(file: &mut syn::File) {
    if file.attrs.iter().any(is_disabling) {
        (file.attrs, file.items) = Default::default();
    }
    Remover.visit_file_mut(file);
}

pub fn remove_disabled_in(expression: &mut Expr) {
    Remover.visit_expr_mut(expression);
}

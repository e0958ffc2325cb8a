//! The argument of `#[kernel(..)]`.

use limbfuse_core::kind::Kind;
use syn::{Attribute, Expr, ExprPath, Meta};

pub const KERNEL_FORMS: &str = "write `#[kernel]`, or `#[kernel(..)]` with one of `reduce = f`, `scan = f`, \
     `reduce_by_key = f`, `filter` and `block = N`, where `f` names a function; `load_with` sets the lanes";

pub enum WrittenKind {
    Plain(Kind),
    Combining(Kind, ExprPath),
    Block(Expr),
}

fn as_path(value: Expr) -> Option<ExprPath> {
    match value {
        Expr::Group(inner) => as_path(*inner.expr),
        Expr::Paren(inner) => as_path(*inner.expr),
        Expr::Path(path) => Some(path),
        _ => None,
    }
}

/// `None` for none of the forms.
pub fn kernel_kind(attribute: &Attribute) -> Option<WrittenKind> {
    if let Meta::Path(_) = attribute.meta {
        return Some(WrittenKind::Plain(Kind::Map));
    }
    let list = attribute.parse_args_with(syn::punctuated::Punctuated::<Meta, syn::Token![,]>::parse_terminated).ok()?;
    let [only]: [Meta; 1] = Vec::from_iter(list).try_into().ok()?;
    let name: String = only.path().get_ident()?.to_string();
    let combining = |kind: Kind, value: Expr| as_path(value).map(|path| WrittenKind::Combining(kind, path));
    match (name.as_str(), only) {
        ("filter", Meta::Path(_)) => Some(WrittenKind::Plain(Kind::Filter)),
        ("block", Meta::NameValue(pair)) => Some(WrittenKind::Block(pair.value)),
        ("reduce", Meta::NameValue(pair)) => combining(Kind::Reduce, pair.value),
        ("scan", Meta::NameValue(pair)) => combining(Kind::Scan, pair.value),
        ("reduce_by_key", Meta::NameValue(pair)) => combining(Kind::ReduceByKey, pair.value),
        _ => None,
    }
}

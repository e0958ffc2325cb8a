//! Sorts a block's items by kind, and refuses the kinds that the language lacks.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Generics, Ident, ImplItem, Item, ItemStruct, ItemType, Signature, Visibility};

use crate::diagnostics::Diagnostics;

/// The header of an `impl` block.
#[derive(Clone)]
pub struct Owner {
    pub generics: Generics,
    pub ty: syn::Type,
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub body: syn::Block,
    pub owner: Option<Owner>,
}

pub struct Constant {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub ty: syn::Type,
    pub value: Expr,
    pub owner: Option<Owner>,
}

#[derive(Default)]
pub struct Items {
    pub aliases: Vec<ItemType>,
    pub structs: Vec<ItemStruct>,
    /// Structs with `#[modulus = ..]`.
    pub fields: Vec<ItemStruct>,
    pub constants: Vec<Constant>,
    pub functions: Vec<Function>,
}

pub fn find_attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

/// The same delimiters, in the same place, around other tokens.
fn refilled(group: &Group, inside: TokenStream) -> TokenTree {
    let mut rebuilt = Group::new(group.delimiter(), inside);
    rebuilt.set_span(group.span());
    rebuilt.into()
}

/// `macro_rules!` wraps each fragment in an invisible group. Around one token it means nothing.
fn without_single_groups(tokens: TokenStream) -> TokenStream {
    let rewrite = |token: TokenTree| match token {
        TokenTree::Group(group) => {
            let inner = without_single_groups(group.stream());
            if group.delimiter() == Delimiter::None && inner.clone().into_iter().count() <= 1 {
                return inner;
            }
            refilled(&group, inner).into()
        }
        other => other.into(),
    };
    tokens.into_iter().map(rewrite).collect()
}

/// Reports each function body that is not Rust, and puts an endless loop in its place, so that the rest is checked.
fn without_broken_bodies(tokens: TokenStream, diagnostics: &mut Diagnostics) -> TokenStream {
    let mut keyword = String::new();
    let mend = |tree: TokenTree| match &tree {
        TokenTree::Ident(word) if word == "fn" || word == "impl" && keyword.is_empty() => {
            keyword = word.to_string();
            tree
        }
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inside = match std::mem::take(&mut keyword).as_str() {
                "impl" => without_broken_bodies(group.stream(), diagnostics),
                "fn" => match syn::parse2::<syn::Block>(tree.clone().into()) {
                    Ok(_) => return tree,
                    Err(error) => {
                        diagnostics.push(error);
                        quote::quote!(loop {})
                    }
                },
                _ => return tree,
            };
            refilled(group, inside)
        }
        _ => tree,
    };
    tokens.into_iter().map(mend).collect()
}

/// cuPQC's `a.mod(m)` has a keyword for a name. As a raw name it reaches the checker, which has advice.
fn with_mod_as_name(tokens: TokenStream) -> TokenStream {
    let mut follows_dot = false;
    let rewrite = |tree: TokenTree| {
        let is_dot = matches!(&tree, TokenTree::Punct(mark) if mark.as_char() == '.');
        match (std::mem::replace(&mut follows_dot, is_dot), tree) {
            (true, TokenTree::Ident(word)) if word == "mod" => Ident::new_raw("mod", word.span()).into(),
            (_, TokenTree::Group(group)) => refilled(&group, with_mod_as_name(group.stream())),
            (_, other) => other,
        }
    };
    tokens.into_iter().map(rewrite).collect()
}

pub fn items(input: TokenStream, diagnostics: &mut Diagnostics) -> Items {
    let input = without_broken_bodies(with_mod_as_name(without_single_groups(input)), diagnostics);
    let mut items = Items::default();
    let read_all = |stream: ParseStream<'_>| {
        while !stream.is_empty() {
            items.add(stream.parse()?, diagnostics);
        }
        Ok(())
    };
    if let Err(error) = read_all.parse2(input) {
        diagnostics.push(error);
        // The rest of the block is unread, so the bodies that came before may name what is missing.
        return Items::default();
    }
    items
}

impl Items {
    fn add(&mut self, item: Item, diagnostics: &mut Diagnostics) {
        match item {
            Item::Type(alias) => self.aliases.push(alias),
            Item::Struct(item) if find_attribute(&item.attrs, "modulus").is_some() => self.fields.push(item),
            Item::Struct(item) => self.structs.push(item),
            Item::Const(item) => {
                let (attributes, visibility, name) = (item.attrs, item.vis, item.ident);
                self.constants.push(Constant {
                    attributes,
                    visibility,
                    name,
                    ty: *item.ty,
                    value: *item.expr,
                    owner: None,
                });
            }
            Item::Fn(item) => {
                let (attributes, visibility, signature) = (item.attrs, item.vis, item.sig);
                self.functions.push(Function { attributes, visibility, signature, body: *item.block, owner: None });
            }
            Item::Impl(block) => self.add_members(block, diagnostics),
            Item::Use(item) => {
                diagnostics.on(item, "a block cannot name items from outside; declare them in the block. `Uint`, `Warp` and the language's other names need no `use`");
            }
            Item::Trait(item) => diagnostics.on(item.trait_token, NO_TRAITS),
            Item::Enum(item) => diagnostics.on(item.enum_token, "kernels have no enums; use `u32` constants"),
            Item::Static(item) => {
                diagnostics.on(item.static_token, "kernels have no statics; use a `const`, or pass a `&T` parameter")
            }
            other => {
                diagnostics.on(other, "a block holds only `type`, `const`, `struct`, `impl`, `fn` and `#[kernel] fn`")
            }
        }
    }

    fn add_members(&mut self, block: syn::ItemImpl, diagnostics: &mut Diagnostics) {
        if let Some((_, path, _)) = &block.trait_ {
            return diagnostics.on(path, NO_TRAITS);
        }
        if let Some(condition) = find_attribute(&block.attrs, "cfg") {
            diagnostics.on(condition, NO_CFG);
        }
        let owner = Some(Owner { generics: block.generics, ty: *block.self_ty });
        for member in block.items {
            let owner = owner.clone();
            match member {
                ImplItem::Fn(item) => {
                    let (attributes, visibility, signature) = (item.attrs, item.vis, item.sig);
                    self.functions.push(Function { attributes, visibility, signature, body: item.block, owner });
                }
                ImplItem::Const(item) => {
                    let (attributes, visibility, name) = (item.attrs, item.vis, item.ident);
                    self.constants.push(Constant {
                        attributes,
                        visibility,
                        name,
                        ty: item.ty,
                        value: item.expr,
                        owner,
                    });
                }
                other => diagnostics.on(other, "an `impl` block holds only `fn` and `const`"),
            }
        }
    }
}

const NO_TRAITS: &str = "kernels have no traits; write a method in a plain `impl` block";
pub const NO_CFG: &str = "`#[cfg]` does not work inside a block; put it on the whole `bigint_kernel!`";

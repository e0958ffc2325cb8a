//! Sorts a block's items by kind, and refuses the kinds that the language lacks.

mod attributes;
mod conditions;
pub mod derives;
mod extent;
mod fragments;
mod tokens;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::{Attribute, Expr, Generics, Ident, ImplItem, Item, ItemStruct, ItemType, Signature, UseTree, Visibility};

use crate::diagnostics::Diagnostics;
pub use conditions::for_each_outcome;
pub use extent::longest_chain;
pub use tokens::{integer_parts, normalised};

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
    /// What the items that the language lacks would have declared.
    pub refused_names: Vec<Ident>,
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

/// The items of a block whose tokens are normalised, and whose conditions are decided.
pub fn items(input: TokenStream, diagnostics: &mut Diagnostics) -> Items {
    let read = |tokens: TokenStream| syn::parse2::<syn::File>(tokens);
    let mut items = Items::default();
    match read(input.clone()).or_else(|_| read(without_broken_bodies(input, diagnostics))) {
        Ok(mut file) => {
            conditions::remove_disabled(&mut file);
            attributes::refuse_idle(&mut file, diagnostics);
            file.items.into_iter().for_each(|item| items.add(item, diagnostics));
        }
        // The rest of the block is unread, so the bodies that came before may name what is missing.
        Err(error) => diagnostics.push(error),
    }
    items
}

fn add_imported_names(tree: &UseTree, names: &mut Vec<Ident>) {
    match tree {
        UseTree::Path(path) => add_imported_names(&path.tree, names),
        UseTree::Group(group) => group.items.iter().for_each(|inner| add_imported_names(inner, names)),
        UseTree::Name(syn::UseName { ident: name }) | UseTree::Rename(syn::UseRename { rename: name, .. }) => {
            names.push(name.clone())
        }
        UseTree::Glob(_) => {}
    }
}

impl Items {
    fn add(&mut self, item: Item, diagnostics: &mut Diagnostics) {
        match &item {
            Item::Use(item) => add_imported_names(&item.tree, &mut self.refused_names),
            Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Mod(syn::ItemMod { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. })
            | Item::Union(syn::ItemUnion { ident, .. }) => self.refused_names.push(ident.clone()),
            _ => {}
        }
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
                diagnostics.on(item, "a block cannot name items from outside; move your own into the block, and write out what the standard library would do. `Uint`, `Warp` and the language's other names need no `use`");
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

//! Takes a `use` apart, into one import for each name.

use quote::ToTokens;
use syn::{Attribute, Ident, ItemUse, Path, UseTree, Visibility};

use super::Items;
use crate::diagnostics::Diagnostics;

pub struct Import {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub path: Path,
    /// In this block.
    pub name: Ident,
}

impl Import {
    /// Whether it names what the language has itself, and no item of another block.
    pub fn is_built_in(&self) -> bool {
        self.path.segments.len() > 1
            && ["std", "core", "alloc", "limbfuse"].iter().any(|root| self.path.segments[0].ident == root)
    }

    /// The last name of its path.
    pub fn original(&self) -> &Ident {
        &self.path.segments[self.path.segments.len() - 1].ident
    }

    /// Whether it comes from this module or one around it, whose private items Rust lets it see.
    pub fn is_from_within(&self) -> bool {
        let mut modules = self.path.segments.iter().rev().skip(1);
        self.path.leading_colon.is_none() && modules.all(|module| module.ident == "self" || module.ident == "super")
    }
}

pub(super) fn add(item: ItemUse, items: &mut Items, diagnostics: &mut Diagnostics) {
    let root = Path { leading_colon: item.leading_colon, segments: Default::default() };
    add_tree(&item, &item.tree, root, items, diagnostics);
}

fn add_tree(item: &ItemUse, tree: &UseTree, mut path: Path, items: &mut Items, diagnostics: &mut Diagnostics) {
    let (original, name): (&Ident, &Ident) = match tree {
        UseTree::Path(inner) => {
            path.segments.push(inner.ident.clone().into());
            return add_tree(item, &inner.tree, path, items, diagnostics);
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|inner| add_tree(item, inner, path.clone(), items, diagnostics));
        }
        UseTree::Glob(glob) => {
            let module: String = path.to_token_stream().to_string().replace(' ', "");
            return diagnostics.on(
                glob,
                format!("a block cannot list what a module holds; name each item, as in `use {module}::{{A, b}}`"),
            );
        }
        UseTree::Name(plain) => (&plain.ident, &plain.ident),
        UseTree::Rename(renamed) => (&renamed.ident, &renamed.rename),
    };
    let parent: Option<Ident> = path.segments.last().map(|parent| parent.ident.clone());
    let problem: String = match parent {
        _ if ["self", "super", "crate"].iter().any(|word| original == word) => {
            "a block imports items, not modules; name each one that it needs".to_owned()
        }
        Some(parent) if parent.to_string().starts_with(char::is_uppercase) => {
            format!("a block imports no part of an item; import `{parent}`, and write `{parent}::{original}`")
        }
        _ => {
            path.segments.push(original.clone().into());
            let (attributes, visibility) = (item.attrs.clone(), item.vis.clone());
            return items.imports.push(Import { attributes, visibility, path, name: name.clone() });
        }
    };
    diagnostics.on(tree, problem);
    items.refused_names.extend(if name == "self" {
        path.segments.last().map(|module| module.ident.clone())
    } else {
        Some(name.clone())
    });
}

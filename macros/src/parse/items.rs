//! Sorts a block's items by kind, and refuses the kinds that the language lacks.

use syn::spanned::Spanned;
use syn::{
    Attribute, DeriveInput, Expr, Generics, Ident, ImplItem, ImplItemType, Item, ItemImpl, ItemStruct, ItemTrait,
    ItemType, Signature, TraitItem, TraitItemType, TypeParamBound, Visibility,
};

use super::{Import, find_attribute, imports};
use crate::diagnostics::Diagnostics;

/// What holds a function or a constant, by its position among its kind.
#[derive(Clone, Copy)]
pub enum Owner {
    Block,
    Impl(usize),
    Trait(usize),
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// A trait may leave it out.
    pub body: Option<syn::Block>,
    pub owner: Owner,
    /// It is written as a constant, whose value may depend on type arguments.
    pub is_constant: bool,
}

pub struct Constant {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub ty: syn::Type,
    pub value: Expr,
    pub owner: Owner,
}

pub struct Impl {
    pub attributes: Vec<Attribute>,
    pub generics: Generics,
    pub of: Option<syn::Path>,
    pub ty: syn::Type,
    pub types: Vec<ImplItemType>,
    pub functions: std::ops::Range<usize>,
}

pub struct Trait {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub supertraits: Vec<TypeParamBound>,
    pub types: Vec<TraitItemType>,
    pub functions: std::ops::Range<usize>,
}

#[derive(Default)]
pub struct Items {
    pub imports: Vec<Import>,
    pub aliases: Vec<ItemType>,
    /// And enums.
    pub structs: Vec<DeriveInput>,
    /// Structs with `#[modulus = ..]`.
    pub fields: Vec<ItemStruct>,
    pub constants: Vec<Constant>,
    pub traits: Vec<Trait>,
    pub impls: Vec<Impl>,
    pub functions: Vec<Function>,
    /// What the items that the language lacks would have declared.
    pub refused_names: Vec<Ident>,
}

impl Function {
    fn new(
        attributes: Vec<Attribute>,
        visibility: Visibility,
        signature: Signature,
        body: Option<syn::Block>,
        owner: Owner,
    ) -> Self {
        Function { attributes, visibility, signature, body, owner, is_constant: false }
    }

    fn for_constant(
        (attributes, visibility): (Vec<Attribute>, Visibility),
        (name, ty): (Ident, syn::Type),
        value: Option<Expr>,
        owner: Owner,
    ) -> Self {
        let mut signature: Signature = syn::parse_quote_spanned!(name.span()=> fn #name());
        signature.output = syn::ReturnType::Type(syn::Token![->](name.span()), Box::new(ty));
        let block = |value: Expr| syn::Block {
            brace_token: syn::token::Brace(name.span()),
            stmts: vec![syn::Stmt::Expr(value, None)],
        };
        Function { is_constant: true, ..Function::new(attributes, visibility, signature, value.map(block), owner) }
    }
}

impl Items {
    pub(super) fn add(&mut self, item: Item, diagnostics: &mut Diagnostics) {
        if let Item::Mod(syn::ItemMod { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Union(syn::ItemUnion { ident, .. }) = &item
        {
            self.refused_names.push(ident.clone());
        }
        match item {
            Item::Use(item) => imports::add(item, self, diagnostics),
            Item::Type(alias) => self.aliases.push(alias),
            Item::Struct(item) if find_attribute(&item.attrs, "modulus").is_some() => self.fields.push(item),
            Item::Struct(item) => self.structs.push(item.into()),
            Item::Enum(item) => self.structs.push(item.into()),
            Item::Const(item) => {
                let (attributes, visibility, name, ty, value) =
                    (item.attrs, item.vis, item.ident, *item.ty, *item.expr);
                self.constants.push(Constant { attributes, visibility, name, ty, value, owner: Owner::Block });
            }
            Item::Fn(item) => {
                self.functions.push(Function::new(item.attrs, item.vis, item.sig, Some(*item.block), Owner::Block))
            }
            Item::Impl(item) => self.add_impl(item, diagnostics),
            Item::Trait(item) => self.add_trait(item, diagnostics),
            Item::Static(item) => {
                diagnostics.on(item.static_token, "kernels have no statics; use a `const`, or pass a `&T` parameter")
            }
            Item::Mod(item) => diagnostics
                .on(item.mod_token, "a block holds no module; put a block in the module, and `use` its items"),
            other => diagnostics.on(
                other,
                "a block holds only `use`, `type`, `const`, `struct`, `enum`, `trait`, `impl`, `fn` and `#[kernel] fn`",
            ),
        }
    }

    fn add_impl(&mut self, block: ItemImpl, diagnostics: &mut Diagnostics) {
        let (owner, first) = (Owner::Impl(self.impls.len()), self.functions.len());
        let negation = block.trait_.as_ref().and_then(|(mark, ..)| *mark).map(|mark| mark.span());
        if let Some(span) =
            negation.or(block.unsafety.map(|word| word.span)).or(block.defaultness.map(|word| word.span))
        {
            diagnostics.at(span, "an `impl` in a block cannot be `unsafe`, `default` or negative");
        }
        let (of, mut types) = (block.trait_.map(|(_, path, _)| path), Vec::new());
        for member in block.items {
            match member {
                ImplItem::Fn(item) => {
                    self.functions.push(Function::new(item.attrs, item.vis, item.sig, Some(item.block), owner))
                }
                ImplItem::Const(item) if of.is_some() || !block.generics.params.is_empty() => {
                    self.functions.push(Function::for_constant(
                        (item.attrs, item.vis),
                        (item.ident, item.ty),
                        Some(item.expr),
                        owner,
                    ));
                }
                ImplItem::Const(item) => {
                    let (attributes, visibility, name, ty, value) =
                        (item.attrs, item.vis, item.ident, item.ty, item.expr);
                    self.constants.push(Constant { attributes, visibility, name, ty, value, owner });
                }
                ImplItem::Type(item) if of.is_some() => types.push(item),
                other => diagnostics
                    .on(other, "an `impl` block holds only `fn` and `const`, and that of a trait also `type`"),
            }
        }
        let (attributes, generics, ty) = (block.attrs, block.generics, *block.self_ty);
        self.impls.push(Impl { attributes, generics, of, ty, types, functions: first..self.functions.len() });
    }

    fn add_trait(&mut self, item: ItemTrait, diagnostics: &mut Diagnostics) {
        let (owner, first, mut types) = (Owner::Trait(self.traits.len()), self.functions.len(), Vec::new());
        if let Some(span) = item.unsafety.map(|word| word.span).or(item.auto_token.map(|word| word.span)) {
            diagnostics.at(span, "a trait in a block cannot be `unsafe` or `auto`");
        }
        for member in item.items {
            match member {
                TraitItem::Fn(item) => {
                    self.functions.push(Function::new(item.attrs, Visibility::Inherited, item.sig, item.default, owner))
                }
                TraitItem::Const(item) => {
                    let value: Option<Expr> = item.default.map(|(_, value)| value);
                    self.functions.push(Function::for_constant(
                        (item.attrs, Visibility::Inherited),
                        (item.ident, item.ty),
                        value,
                        owner,
                    ));
                }
                TraitItem::Type(item) => types.push(item),
                other => diagnostics.on(other, "a trait holds only `fn`, `const` and `type`"),
            }
        }
        self.traits.push(Trait {
            attributes: item.attrs,
            visibility: item.vis,
            name: item.ident,
            generics: item.generics,
            supertraits: item.supertraits.into_iter().collect(),
            types,
            functions: first..self.functions.len(),
        });
    }
}

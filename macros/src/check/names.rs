//! What the names in a block stand for: its own items, then its imports, then the language's.

use std::collections::{HashMap, HashSet};

use syn::{Ident, Visibility};

use super::resolve::LIBRARY_TYPES;
use super::{Checker, Declaration, Scope};
use crate::ir::{BlockId, Home, Id, Item, Privacy, Unifier};
use crate::link::{Imported, crate_id};
use crate::parse::{Import, Owner, find_attribute};
use crate::types::Type;

/// Names of the language that are no items, and so need no `use` and take no other name.
const OTHER_BUILT_INS: [&str; 13] = [
    "Auto",
    "Thread",
    "Warp",
    "OnErrorReport",
    "OnErrorNone",
    "OnErrorTrap",
    "OnErrorPrintTrap",
    "Unsigned",
    "Field",
    "Debug",
    "Ord",
    "PartialEq",
    "Eq",
];

#[derive(Default)]
pub struct Names {
    /// A type and a value may share a name.
    in_block: HashMap<String, Vec<Item>>,
    /// The methods and constants of every trait, and of every `impl` that is of no trait.
    members: HashMap<String, Vec<Item>>,
    /// Those whose private members this one sees.
    near_blocks: HashSet<BlockId>,
    /// Of items that already have their error.
    refused: Vec<Ident>,
}

/// Whether two owners are one struct or field, whatever their type arguments.
pub fn same_owner(a: &Type, b: &Type) -> bool {
    matches!((a, b), (Type::Struct(a, _), Type::Struct(b, _)) if a == b) || a == b
}

impl<'a> Checker<'a> {
    /// Gives the block's own items, in the order in which they are checked.
    pub fn gather_names(&mut self, imported: &Imported) -> Vec<(Item, &'a Ident)> {
        let items = self.items;
        self.names.refused.clone_from(&items.refused_names);
        self.names.near_blocks.insert(self.program.block);
        self.gather_imported_members();
        let mut own: Vec<(Item, &'a Ident, Owner)> = Vec::new();
        let mut add = |kind: fn(Id) -> Item, named: &mut dyn Iterator<Item = (&'a Ident, Owner)>| {
            own.extend(named.enumerate().map(|(index, (name, owner))| (kind(self.own(index)), name, owner)));
        };
        add(Item::Alias, &mut items.aliases.iter().map(|item| (&item.ident, Owner::Block)));
        add(Item::Struct, &mut items.structs.iter().map(|item| (&item.ident, Owner::Block)));
        add(Item::Field, &mut items.fields.iter().map(|item| (&item.ident, Owner::Block)));
        add(Item::Trait, &mut items.traits.iter().map(|item| (&item.name, Owner::Block)));
        add(Item::Constant, &mut items.constants.iter().map(|item| (&item.name, item.owner)));
        add(Item::Function, &mut items.functions.iter().map(|item| (&item.signature.ident, item.owner)));
        own.retain(|&(item, name, owner)| {
            match owner {
                Owner::Block if self.bind(name, item) => {
                    self.program.names.entry(name.to_string()).or_default().push(item)
                }
                Owner::Block => return !item.is_type(),
                Owner::Impl(index) if items.impls[index].of.is_some() => {}
                _ => self.names.members.entry(name.to_string()).or_default().push(item),
            }
            true
        });
        let mut answers = imported.items.iter();
        for import in &items.imports {
            let found: Vec<Item> = if import.is_built_in() {
                self.built_in_import(import)
            } else {
                answers.next().cloned().unwrap_or_default()
            };
            self.names.refused.extend((found.is_empty() && !import.is_built_in()).then(|| import.name.clone()));
            for item in found {
                self.bind(&import.name, item);
                self.program.paths.push((item, import.path.clone()));
                self.names.near_blocks.extend(import.is_from_within().then_some(item.id().block));
            }
        }
        let kernels =
            items.functions.iter().filter(|function| find_attribute(&function.attributes, "kernel").is_some());
        for name in kernels.map(|kernel| &kernel.signature.ident) {
            if self
                .program
                .names
                .get(&name.to_string())
                .is_some_and(|namesakes| namesakes.iter().any(|item| item.is_type()))
            {
                self.error(name, format!("`{name}` is already a type, and a kernel becomes a struct of its own name"));
            }
        }
        own.into_iter().map(|(item, name, _)| (item, name)).collect()
    }

    fn gather_imported_members(&mut self) {
        let program = &self.program;
        let is_listed = |home: Home| match home {
            Home::Block => false,
            Home::Impl(id) => program.impls[id].gives.is_none(),
            Home::Trait(_) => true,
        };
        let functions = program.functions.iter().filter(|(_, function)| is_listed(function.home));
        let constants = program.constants.iter().filter(|(_, constant)| constant.owner.is_some());
        let members = functions.map(|(id, each)| (Item::Function(id), &each.header));
        for (item, header) in members.chain(constants.map(|(id, each)| (Item::Constant(id), &each.header))) {
            self.names.members.entry(header.name.to_string()).or_default().push(item);
        }
    }

    /// Gives whether the name was free.
    fn bind(&mut self, name: &Ident, item: Item) -> bool {
        let namesakes: &mut Vec<Item> = self.names.in_block.entry(name.to_string()).or_default();
        let is_free: bool =
            name == "_" || namesakes.iter().all(|other| other.is_type() != item.is_type() || *other == item);
        if is_free {
            namesakes.push(item);
        } else {
            self.error(name, format!("`{name}` is declared twice"));
        }
        is_free
    }

    fn built_in_import(&mut self, import: &Import) -> Vec<Item> {
        let original: String = import.original().to_string();
        let found: Vec<Item> = self.program.built_in_names.get(&original).cloned().unwrap_or_default();
        let is_known: bool = LIBRARY_TYPES.iter().chain(&OTHER_BUILT_INS).any(|known| *known == original);
        if import.visibility != Visibility::Inherited {
            self.error(
                &import.visibility,
                "every block has the language's own names; move this `use` out of the block",
            );
        } else if found.is_empty() && !is_known {
            self.error(&import.path, "a block imports only the items of other blocks; write out what this would do");
            self.names.refused.push(import.name.clone());
        } else if found.is_empty() && import.name != original {
            self.error(&import.name, format!("`{original}` takes no other name; it needs no `use`"));
            self.names.refused.push(import.name.clone());
        }
        found
    }

    pub fn is_refused(&self, name: &Ident) -> bool {
        self.names.refused.contains(name)
    }

    /// The item of the wanted kind that a plain name stands for.
    pub fn named(&self, name: &Ident, scope: &Scope, is_wanted: fn(Item) -> bool) -> Option<Item> {
        let text: String = name.to_string();
        let own = self.names.in_block.get(&text).filter(|_| scope.template.is_none());
        own.into_iter().chain(self.program.built_in_names.get(&text)).flatten().copied().find(|&item| is_wanted(item))
    }

    /// What the block can call by these kinds of item.
    pub fn names_of(&self, is_wanted: fn(Item) -> bool) -> impl Iterator<Item = &str> {
        let has_any = move |(_, items): &(&String, &Vec<Item>)| items.iter().any(|&item| is_wanted(item));
        self.names.in_block.iter().filter(has_any).map(|(name, _)| name.as_str())
    }

    /// The block's own name for an item. Of several, always the same.
    pub fn local_name(&self, is_wanted: impl Fn(Item) -> bool) -> Option<&str> {
        let named = self.names.in_block.iter().filter(|(name, _)| *name != "_");
        let found =
            named.filter_map(|(name, items)| Some((items.iter().find(|&&item| is_wanted(item))?.id(), name.as_str())));
        found.min_by_key(|(id, name)| (id.block != self.program.block, id.index, *name)).map(|(_, name)| name)
    }

    pub fn is_in_scope(&self, of: Id) -> bool {
        of.block == crate::ir::PRELUDE
            || of.block == self.program.block
            || self.program.paths.iter().any(|(item, _)| *item == Item::Trait(of))
    }

    pub fn privacy(&self, visibility: &Visibility) -> Privacy {
        match visibility {
            Visibility::Public(_) => Privacy::Public,
            Visibility::Restricted(place) if !place.path.is_ident("self") => Privacy::Crate(crate_id()),
            _ => Privacy::Module(self.program.block),
        }
    }

    pub fn is_visible(&self, privacy: Privacy) -> bool {
        match privacy {
            Privacy::Public => true,
            Privacy::Crate(home) => home == crate_id(),
            Privacy::Module(block) => self.names.near_blocks.contains(&block),
        }
    }

    /// Reports a member that this block may not name.
    pub fn require_visible(&mut self, privacy: Privacy, name: impl quote::ToTokens) {
        if !self.is_visible(privacy) {
            let home: &str = if let Privacy::Crate(_) = privacy { "crate" } else { "module" };
            self.error(&name, format!("`{}` is private to its {home}; declare it `pub`", name.to_token_stream()));
        }
    }

    /// The type whose own `impl` has this member. `None` for that of a trait.
    fn owner_of(&mut self, member: Item, mention: &Ident) -> Option<Type> {
        let owner: Owner = match member {
            Item::Constant(id) if id.block != self.program.block => return self.program.constants[id].owner.clone(),
            Item::Function(id) if id.block != self.program.block => {
                let Home::Impl(home) = self.program.functions[id].home else { return None };
                return Some(self.program.impls[home].ty.clone());
            }
            Item::Constant(id) => self.items.constants[id.index].owner,
            _ => self.items.functions[member.id().index].owner,
        };
        let Owner::Impl(index) = owner else { return None };
        let id: Id = self.own(index);
        self.declared(Declaration::Impl(id), mention).then(|| self.program.impls[id].ty.clone())
    }

    fn may_be_equal(a: &Type, b: &Type) -> bool {
        let mut unifier = Unifier::default();
        let [a, b] = [a, b].map(|ty| ty.substituted(&unifier.fresh(ty.generic_count())));
        unifier.unify(&a, &b)
    }

    /// A method or a constant from one of a type's own `impl`s. `Some(None)` after an error.
    pub fn inherent_member(&mut self, owner: &Type, name: &Ident) -> Option<Option<Item>> {
        if !matches!(owner, Type::Struct(..) | Type::Field(..)) {
            return None;
        }
        let namesakes: Vec<Item> = self.names.members.get(&name.to_string())?.clone();
        let mut owned: Vec<(Item, Type)> =
            namesakes.into_iter().filter_map(|member| Some((member, self.owner_of(member, name)?))).collect();
        owned.retain(|(_, ty)| same_owner(ty, owner));
        let (member, _) = *owned.iter().find(|(_, ty)| Self::may_be_equal(ty, owner)).or(owned.first())?;
        Some(self.declared(Declaration::Item(member), name).then_some(member))
    }

    /// Every trait that has a method or a constant of this name, with that member.
    pub fn trait_members(&mut self, name: &Ident) -> Vec<(Id, Id)> {
        let mut found: Vec<(Id, Id)> = Vec::new();
        for member in self.names.members.get(&name.to_string()).cloned().unwrap_or_default() {
            let Item::Function(id) = member else { continue };
            let is_candidate: bool =
                id.block != self.program.block || matches!(self.items.functions[id.index].owner, Owner::Trait(_));
            if is_candidate
                && self.declared(Declaration::Item(member), name)
                && let Home::Trait(of) = self.program.functions[id].home
            {
                found.push((of, id));
            }
        }
        found
    }

    pub fn refuse_repeated_members(&mut self) {
        let block: BlockId = self.program.block;
        let is_own =
            |members: &Vec<Item>| members.iter().copied().filter(|member| member.id().block == block).collect();
        for namesakes in self.names.members.values().map(is_own).collect::<Vec<Vec<Item>>>() {
            let mut earlier: Vec<Type> = Vec::new();
            for member in namesakes {
                let Some(name) = self.program.header(member).map(|header| header.name.clone()) else { continue };
                let Some(owner) = self.owner_of(member, &name).filter(|owner| !owner.is_excused()) else { continue };
                if earlier.iter().any(|other| Self::may_be_equal(other, &owner)) {
                    self.error(&name, format!("`{name}` is declared twice"));
                }
                earlier.push(owner);
            }
        }
    }
}

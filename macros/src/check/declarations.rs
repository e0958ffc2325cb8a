//! Checks aliases, structs, fields and constants.

use std::collections::HashSet;

use limbfuse_core::descriptor::{Descriptor, Mode, Policy};
use num_bigint::BigUint;
use num_traits::Zero;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, ItemStruct, ItemType, Member, Visibility};

use super::{Checker, Declaration, Progress, Scope};
use crate::ir::{Alias, Constant, Field, Header, Known, Struct, StructField};
use crate::limits::{MAX_STRUCT_FIELDS, MAX_TYPE_BYTES, with_stack};
use crate::parse::derives;
use crate::parse::{self, find_attribute};
use crate::types::Type;

/// Stands in for the descriptor of a field that has an error.
const PLACEHOLDER: Descriptor = Descriptor { bits: 32, mode: Mode::Auto, policy: Policy::Report };

/// What a field has on the host.
const FIELD_MEMBERS: [&str; 5] = ["ZERO", "ONE", "MODULUS", "new", "value"];

impl Checker<'_> {
    pub fn declare_all(&mut self) {
        let items = self.items;
        let aliases = items.aliases.iter().enumerate().map(|(index, item)| (&item.ident, Declaration::Alias(index)));
        let structs = items.structs.iter().enumerate().map(|(index, item)| (&item.ident, Declaration::Struct(index)));
        let fields = items.fields.iter().enumerate().map(|(index, item)| (&item.ident, Declaration::Field(index)));
        let mut all: Vec<(&Ident, Declaration)> = aliases.chain(structs).chain(fields).collect();
        all.retain(|&(name, declaration)| {
            let kept = *self.type_names.entry(name.to_string()).or_insert(declaration) == declaration;
            if !kept {
                self.diagnostics.on(name, format!("`{name}` is declared twice"));
            }
            kept
        });
        all.extend(items.constants.iter().enumerate().map(|(index, item)| (&item.name, Declaration::Constant(index))));
        for (name, declaration) in all {
            self.declared(declaration, name);
        }
    }

    /// The item's index in the program, once it is checked.
    pub fn declared(&mut self, declaration: Declaration, mention: &Ident) -> Option<usize> {
        match self.progress.get(&declaration) {
            Some(Progress::Done(id)) => return Some(*id),
            Some(Progress::Started) => {
                self.error(mention, format!("`{mention}` is defined in terms of itself"));
                return None;
            }
            None => self.progress.insert(declaration, Progress::Started),
        };
        let items = self.items;
        let id: usize = with_stack(|| match declaration {
            Declaration::Alias(index) => self.declare_alias(&items.aliases[index]),
            Declaration::Struct(index) => self.declare_struct(&items.structs[index]),
            Declaration::Field(index) => self.declare_field(&items.fields[index]),
            Declaration::Constant(index) => self.declare_constant(&items.constants[index]),
        });
        self.progress.insert(declaration, Progress::Done(id));
        Some(id)
    }

    pub fn header(&mut self, attributes: &[Attribute], visibility: &Visibility, name: &Ident) -> Header {
        let is_ours = |attribute: &Attribute| {
            ["repr", "kernel", "modulus", "inline"].iter().any(|name| attribute.path().is_ident(name))
        };
        let attributes: Vec<Attribute> = attributes.iter().filter(|attribute| !is_ours(attribute)).cloned().collect();
        Header { attributes, visibility: visibility.clone(), name: name.clone() }
    }

    /// The type, if values of it can be kept in a buffer.
    pub fn storable(&mut self, ty: Type, written: &syn::Type) -> Type {
        if ty.mentions(&|part| *part == Type::ArithError) {
            return self.error(written, "an `ArithError` cannot be stored alone; use `Result<T>`");
        }
        if self.program.layout(&ty).0 == 0 && !self.program.contains(&ty, &Type::is_excused) {
            return self.error(written, "this type holds no data");
        }
        ty
    }

    fn declare_alias(&mut self, item: &ItemType) -> usize {
        let ty = if item.generics.params.is_empty() {
            self.ty(&item.ty, &Scope::default())
        } else {
            self.error(&item.generics, "a type alias cannot be generic; a struct can")
        };
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        self.program.aliases.push(Alias { header, ty });
        self.program.aliases.len() - 1
    }

    fn declare_struct(&mut self, item: &ItemStruct) -> usize {
        let mut scope = Scope::default();
        self.add_generics(&item.generics, &mut scope);
        let mut defaults: Vec<Option<Type>> = Vec::new();
        for (parameter, generic) in item.generics.type_params().zip(scope.generics.clone()) {
            let earlier = Scope { generics: scope.generics[..generic.index].to_vec(), self_type: None };
            let default: Option<Type> = parameter.default.as_ref().map(|written| self.ty(written, &earlier));
            defaults.push(default.map(|ty| self.bounded(&generic, ty, &parameter.default)));
        }
        let (mut fields, mut names): (Vec<StructField>, HashSet<Member>) = Default::default();
        for (field, name) in item.fields.iter().zip(item.fields.members()) {
            if let (Member::Named(name), false) = (&name, names.insert(name.clone())) {
                self.error(name, format!("`{name}` is declared twice"));
                continue;
            }
            let ty = self.ty(&field.ty, &scope);
            let (ty, attributes) = (self.storable(ty, &field.ty), field.attrs.clone());
            fields.push(StructField { attributes, visibility: field.vis.clone(), name, ty });
        }
        if fields.is_empty() {
            self.error(&item.ident, "a struct needs at least one field");
        } else if fields.len() > MAX_STRUCT_FIELDS {
            self.error(&item.ident, format!("a struct has at most {MAX_STRUCT_FIELDS} fields; use an array"));
            fields.iter_mut().for_each(|field| field.ty = Type::Error);
        }
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        if fields.iter().map(|field| self.program.layout(&field.ty).0).sum::<u64>() > MAX_TYPE_BYTES {
            self.error(
                &item.ident,
                format!("a struct holds at most {} MiB; pass a table, `&[T]`", MAX_TYPE_BYTES >> 20),
            );
            fields.iter_mut().for_each(|field| field.ty = Type::Error);
        }
        if fields.len() <= MAX_STRUCT_FIELDS
            && self.bounded_in_extent(Type::Tuple(fields.iter().map(|field| field.ty.clone()).collect()), &item.ident)
                == Type::Error
        {
            fields.iter_mut().for_each(|field| field.ty = Type::Error);
        }
        self.program.structs.push(Struct { header, generics: scope.generics, defaults, fields });
        self.program.structs.len() - 1
    }

    fn declare_field(&mut self, item: &ItemStruct) -> usize {
        let (descriptor, modulus) = self.field_parts(item).unwrap_or((PLACEHOLDER, BigUint::ZERO));
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        let inner: Option<&syn::Field> = item.fields.iter().next();
        for attribute in
            inner.iter().flat_map(|field| &field.attrs).filter(|attribute| !attribute.path().is_ident("doc"))
        {
            let note = "a field's Montgomery form takes no attributes, so this one has no effect; remove it";
            self.diagnostics.warn(attribute.path().span(), note, &item.attrs);
        }
        if let Some(name) =
            derives::deserialises_its_fields(&item.attrs).or(derives::serialises_its_fields(&item.attrs))
        {
            let note = "this derive stores a field's Montgomery form, so a stored 5 is not the element 5. For the plain \
                        value, store `.value()` and read it with `new`. To keep the form, write `#[allow(deprecated)]` on the field";
            self.diagnostics.warn(name.span(), note, &item.attrs);
        }
        let inner_visibility: Visibility = inner.map_or(Visibility::Inherited, |field| field.vis.clone());
        self.program.fields.push(Field { header, inner_visibility, descriptor, modulus });
        self.program.fields.len() - 1
    }

    pub fn field_type(&self, id: usize) -> Type {
        let field = &self.program.fields[id];
        if field.modulus.is_zero() { Type::Error } else { Type::Field(id, field.descriptor) }
    }

    fn field_parts(&mut self, item: &ItemStruct) -> Option<(Descriptor, BigUint)> {
        let attribute = find_attribute(&item.attrs, "modulus")?;
        let inner = item
            .fields
            .iter()
            .next()
            .filter(|field| field.ident.is_none() && item.fields.len() == 1 && item.generics.params.is_empty());
        let (uint, descriptor) = match inner.map(|field| self.ty(&field.ty, &Scope::default())) {
            Some(Type::Uint(descriptor)) => (Type::Uint(descriptor), descriptor),
            Some(Type::Error) => return None,
            _ => {
                self.error(
                    &item.ident,
                    format!("a field wraps one descriptor, as in `struct {}(Uint<256>);`", item.ident),
                );
                return None;
            }
        };
        let syn::Meta::NameValue(pair) = &attribute.meta else {
            self.error(attribute, "write `#[modulus = 0x...]`");
            return None;
        };
        let Known::Number(modulus) = self.known(&pair.value, &uint, &Scope::default())? else { return None };
        if !modulus.bit(0) || modulus.bits() < 2 {
            self.error(&pair.value, "a field's modulus is an odd number above 1");
            return None;
        }
        Some((descriptor, modulus.magnitude().clone()))
    }

    fn declare_constant(&mut self, item: &parse::Constant) -> usize {
        let mut scope = self.owner_scope(item.owner.as_ref());
        if !scope.generics.is_empty() {
            scope.self_type = Some(self.error(&item.name, "a constant cannot be generic; write a function"));
        }
        if scope.self_type.as_ref().is_some_and(Type::is_field)
            && FIELD_MEMBERS.iter().any(|member| item.name == member)
        {
            scope.self_type =
                Some(self.error(
                    &item.name,
                    format!("every field has `{}` already; remove this one, or rename it", item.name),
                ));
        }
        let ty = self.ty(&item.ty, &scope);
        let ty = if scope.generics.is_empty() { ty } else { Type::Error };
        let value = if ty.mentions(&Type::is_excused) { None } else { self.known(&item.value, &ty, &scope) };
        let header = self.header(&item.attributes, &item.visibility, &item.name);
        self.program.constants.push(Constant { header, owner: scope.self_type, ty, value, is_hidden: false });
        self.program.constants.len() - 1
    }

    /// The constant of this name, in an `impl` block for `owner` or in none.
    pub fn find_constant(&mut self, owner: Option<&Type>, name: &Ident) -> Option<Option<usize>> {
        let items = self.items;
        for index in self.constant_names.get(&name.to_string())?.clone() {
            if self.owner_scope(items.constants[index].owner.as_ref()).self_type.as_ref() == owner {
                return Some(self.declared(Declaration::Constant(index), name));
            }
        }
        None
    }
}

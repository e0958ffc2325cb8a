//! Checks aliases, structs, fields and constants.

use limbfuse_core::descriptor::{Descriptor, Mode, Policy};
use num_bigint::BigUint;
use num_traits::Zero;
use syn::{Attribute, Ident, ItemStruct, ItemType, Member, Visibility};

use super::{Checker, Declaration, Progress, Scope};
use crate::ir::{Alias, Constant, Field, Header, Known, MAX_TYPE_BYTES, Struct, StructField};
use crate::parse::{self, NO_CFG, find_attribute};
use crate::types::Type;

/// Stands in for the descriptor of a field that has an error.
const PLACEHOLDER: Descriptor = Descriptor { bits: 32, mode: Mode::Auto, policy: Policy::Report };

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
        let id = match declaration {
            Declaration::Alias(index) => self.declare_alias(&items.aliases[index]),
            Declaration::Struct(index) => self.declare_struct(&items.structs[index]),
            Declaration::Field(index) => self.declare_field(&items.fields[index]),
            Declaration::Constant(index) => self.declare_constant(&items.constants[index]),
        };
        self.progress.insert(declaration, Progress::Done(id));
        Some(id)
    }

    /// The attributes that pass through to the host.
    fn passed_attributes(&mut self, attributes: &[Attribute]) -> Vec<Attribute> {
        if let Some(condition) = find_attribute(attributes, "cfg") {
            self.error(condition, NO_CFG);
        }
        if let Some(layout) = find_attribute(attributes, "repr")
            .filter(|layout| !layout.parse_args::<Ident>().is_ok_and(|name| name == "C"))
        {
            self.error(layout, "every struct is `#[repr(C)]`, so that it has one layout on the host and the device");
        }
        let is_ours = |attribute: &Attribute| {
            ["cfg", "repr", "kernel", "modulus", "inline"].iter().any(|name| attribute.path().is_ident(name))
        };
        attributes.iter().filter(|attribute| !is_ours(attribute)).cloned().collect()
    }

    pub fn header(&mut self, attributes: &[Attribute], visibility: &Visibility, name: &Ident) -> Header {
        Header { attributes: self.passed_attributes(attributes), visibility: visibility.clone(), name: name.clone() }
    }

    /// The type, if values of it can be kept in a buffer.
    pub fn storable(&mut self, ty: Type, written: &syn::Type) -> Type {
        if ty.mentions(&|part| *part == Type::ArithError) {
            return self.error(written, "an `ArithError` cannot be stored alone; use `Result<T>`");
        }
        if self.program.layout(&ty).0 == 0 && !ty.mentions(&Type::is_excused) {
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
        let mut fields: Vec<StructField> = Vec::new();
        for (field, name) in item.fields.iter().zip(item.fields.members()) {
            if let (Member::Named(name), true) = (&name, fields.iter().any(|earlier| earlier.name == name)) {
                self.error(name, format!("`{name}` is declared twice"));
                continue;
            }
            let ty = self.ty(&field.ty, &scope);
            let (ty, attributes) = (self.storable(ty, &field.ty), self.passed_attributes(&field.attrs));
            fields.push(StructField { attributes, visibility: field.vis.clone(), name, ty });
        }
        if fields.is_empty() {
            self.error(&item.ident, "a struct needs at least one field");
        }
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        if fields.iter().map(|field| self.program.layout(&field.ty).0).sum::<u64>() > MAX_TYPE_BYTES {
            self.error(
                &item.ident,
                format!("a struct holds at most {} MiB; pass a table, `&[T]`", MAX_TYPE_BYTES >> 20),
            );
            fields.iter_mut().for_each(|field| field.ty = Type::Error);
        }
        self.program.structs.push(Struct { header, generics: scope.generics, fields });
        self.program.structs.len() - 1
    }

    fn declare_field(&mut self, item: &ItemStruct) -> usize {
        let (descriptor, modulus) = self.field_parts(item).unwrap_or((PLACEHOLDER, BigUint::ZERO));
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        self.program.fields.push(Field { header, descriptor, modulus });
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
        let ty = self.ty(&item.ty, &scope);
        let ty = if scope.generics.is_empty() { ty } else { Type::Error };
        let value = if ty.mentions(&Type::is_excused) { None } else { self.known(&item.value, &ty, &scope) };
        let header = self.header(&item.attributes, &item.visibility, &item.name);
        self.program.constants.push(Constant { header, owner: scope.self_type, ty, value });
        self.program.constants.len() - 1
    }

    /// The constant of this name, in an `impl` block for `owner` or in none.
    pub fn find_constant(&mut self, owner: Option<&Type>, name: &Ident) -> Option<Option<usize>> {
        let items = self.items;
        for (index, item) in items.constants.iter().enumerate().filter(|(_, item)| item.name == *name) {
            if self.owner_scope(item.owner.as_ref()).self_type.as_ref() == owner {
                return Some(self.declared(Declaration::Constant(index), name));
            }
        }
        None
    }
}

//! Checks aliases, fields and constants.

use limbfuse_core::descriptor::{Descriptor, Mode, Policy};
use num_bigint::BigUint;
use num_traits::Zero;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, ItemStruct, ItemType, Visibility};

use super::{Checker, Scope};
use crate::ir::{Alias, Constant, Field, Header, Home, Id, Known};
use crate::parse::derives;
use crate::parse::{self, find_attribute};
use crate::types::Type;

/// Stands in for the descriptor of a field that has an error.
const PLACEHOLDER: Descriptor = Descriptor { bits: 32, mode: Mode::Auto, policy: Policy::Report };

/// What a field has on the host.
const FIELD_MEMBERS: [&str; 5] = ["ZERO", "ONE", "MODULUS", "new", "value"];

impl Checker<'_> {
    pub fn header(&mut self, attributes: &[Attribute], visibility: &Visibility, name: &Ident) -> Header {
        let is_ours = |attribute: &Attribute| {
            let is_layout =
                attribute.path().is_ident("repr") && attribute.parse_args::<Ident>().is_ok_and(|word| word == "C");
            is_layout || ["kernel", "modulus", "inline", "host"].iter().any(|name| attribute.path().is_ident(name))
        };
        let attributes: Vec<Attribute> = attributes.iter().filter(|attribute| !is_ours(attribute)).cloned().collect();
        Header { attributes, visibility: visibility.clone(), name: name.clone(), privacy: self.privacy(visibility) }
    }

    /// The type, if values of it can be kept in a buffer.
    pub fn storable(&mut self, ty: Type, written: &syn::Type) -> Type {
        if ty.mentions(&|part| *part == Type::ArithError) {
            return self.error(written, "an `ArithError` cannot be stored alone; use `Result<T>`");
        }
        if ty.has_atomic() {
            return self
                .error(written, "atomics come only as a table, as in `&[AtomicU32]`, or as a `#[shared]` array");
        }
        if self.program.layout(&ty).0 == 0 && !self.program.contains(&ty, &Type::is_excused) {
            return self.error(written, "this type holds no data");
        }
        ty
    }

    pub fn declare_alias(&mut self, id: Id, item: &ItemType) {
        let ty = if item.generics.params.is_empty() {
            self.ty(&item.ty, &Scope::default())
        } else {
            self.error(&item.generics, "a type alias cannot be generic; a struct can")
        };
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        self.program.aliases.insert(id, Alias { header, ty });
    }

    pub fn declare_field(&mut self, id: Id, item: &ItemStruct) {
        let (descriptor, modulus) = self.field_parts(item).unwrap_or((PLACEHOLDER, BigUint::ZERO));
        let header = self.header(&item.attrs, &item.vis, &item.ident);
        let inner: Option<&syn::Field> = item.fields.iter().next();
        for attribute in
            inner.iter().flat_map(|field| &field.attrs).filter(|attribute| !attribute.path().is_ident("doc"))
        {
            let note = "a field's Montgomery form takes no attributes, so this one has no effect; remove it";
            self.diagnostics.warn(attribute.path().span(), note, &item.attrs);
        }
        let is_host: bool = find_attribute(&item.attrs, "host").is_some();
        if let Some(name) = derives::derived(&item.attrs, "Deserialize")
            .or(derives::derived(&item.attrs, "Serialize"))
            .filter(|_| is_host)
        {
            self.error(name, "`#[host]` gives serde by plain value, which would misread what this derive has stored; remove one of the two");
        } else if let Some(name) =
            derives::deserialises_its_fields(&item.attrs).or(derives::serialises_its_fields(&item.attrs))
        {
            let note = "this derive stores a field's Montgomery form, so a stored 5 is not the element 5. For the plain \
                        value, write `#[host]` in its place. To keep the form, write `#[allow(deprecated)]` on the field";
            self.diagnostics.warn(name.span(), note, &item.attrs);
        }
        let inner_visibility: Visibility = inner.map_or(Visibility::Inherited, |field| field.vis.clone());
        self.program.fields.insert(id, Field { header, inner_visibility, descriptor, modulus, is_host });
    }

    pub fn field_type(&self, id: Id) -> Type {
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

    pub fn declare_constant(&mut self, id: Id, item: &parse::Constant) {
        let home: Home = self.home(item.owner, &item.name);
        let mut scope: Scope = self.scope_of(home);
        if scope.self_type.as_ref().is_some_and(Type::is_field)
            && FIELD_MEMBERS.iter().any(|member| item.name == member)
        {
            let problem = format!("every field has `{}` already; remove this one, or rename it", item.name);
            scope.self_type = Some(self.error(&item.name, problem));
        }
        let ty: Type = self.ty(&item.ty, &scope);
        let value: Option<Known> =
            if ty.mentions(&Type::is_excused) { None } else { self.known(&item.value, &ty, &scope) };
        let header: Header = self.header(&item.attributes, &item.visibility, &item.name);
        self.program.constants.insert(id, Constant { header, owner: scope.self_type, ty, value });
    }
}

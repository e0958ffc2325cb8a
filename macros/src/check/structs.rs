//! Checks structs and enums.

use std::collections::HashSet;

use num_bigint::BigInt;
use quote::format_ident;
use syn::{Data, DeriveInput, Fields, Member, Visibility};

use super::{Checker, Scope};
use crate::ir::{Brackets, Header, Id, Privacy, Struct, StructField, Variant};
use crate::limits::{MAX_STRUCT_FIELDS, MAX_TYPE_BYTES};
use crate::types::{Scalar, Type};

fn brackets_of(fields: &Fields) -> Brackets {
    match fields {
        Fields::Unit => Brackets::None,
        Fields::Unnamed(_) => Brackets::Round,
        Fields::Named(_) => Brackets::Curly,
    }
}

impl Checker<'_> {
    pub fn declare_struct(&mut self, id: Id, item: &DeriveInput) {
        let mut scope = Scope::default();
        self.add_generics(&item.generics, &mut scope);
        let defaults: Vec<Option<Type>> = self.defaults(&item.generics, &scope);
        let (mut fields, brackets, variants) = match &item.data {
            Data::Struct(data) => (self.fields(&data.fields, &scope), brackets_of(&data.fields), Vec::new()),
            Data::Enum(data) => {
                let (fields, variants) = self.variants(data, &scope);
                if variants.is_empty() {
                    self.error(&item.ident, "an enum needs at least one variant");
                }
                (fields, Brackets::Curly, variants)
            }
            Data::Union(_) => unreachable!("a union is refused as an item"),
        };
        let (types, errors) = (Vec::from_iter(fields.iter().map(|field| field.ty.clone())), self.diagnostics.count());
        if fields.len() > MAX_STRUCT_FIELDS {
            self.error(&item.ident, format!("a struct has at most {MAX_STRUCT_FIELDS} fields; use an array"));
        } else if types.iter().map(|ty| self.program.layout(ty).0).sum::<u64>() > MAX_TYPE_BYTES {
            self.error(
                &item.ident,
                format!("a struct holds at most {} MiB; pass a table, `&[T]`", MAX_TYPE_BYTES >> 20),
            );
        } else {
            self.bounded_in_extent(Type::Tuple(types), &item.ident);
        }
        fields.iter_mut().filter(|_| self.diagnostics.count() > errors).for_each(|field| field.ty = Type::Error);
        let header: Header = self.header(&item.attrs, &item.vis, &item.ident);
        let Scope { generics, predicates, .. } = scope;
        self.program.structs.insert(id, Struct { header, generics, predicates, defaults, brackets, fields, variants });
    }

    fn fields(&mut self, written: &Fields, scope: &Scope) -> Vec<StructField> {
        let (mut fields, mut names): (Vec<StructField>, HashSet<Member>) = Default::default();
        for (field, name) in written.iter().zip(written.members()) {
            if let (Member::Named(name), false) = (&name, names.insert(name.clone())) {
                self.error(name, format!("`{name}` is declared twice"));
                continue;
            }
            let ty: Type = self.ty(&field.ty, scope);
            // A struct without fields may mark a type.
            let ty: Type = if let Type::Struct(..) = ty { ty } else { self.storable(ty, &field.ty) };
            let (attributes, visibility, privacy) = (field.attrs.clone(), field.vis.clone(), self.privacy(&field.vis));
            fields.push(StructField { attributes, visibility, name, privacy, ty });
        }
        fields
    }

    fn variants(&mut self, data: &syn::DataEnum, scope: &Scope) -> (Vec<StructField>, Vec<Variant>) {
        let (visibility, privacy, name) = (Visibility::Inherited, Privacy::Public, format_ident!("variant").into());
        let mut fields: Vec<StructField> =
            vec![StructField { attributes: Vec::new(), visibility, name, privacy, ty: Type::U32 }];
        let (mut variants, mut next): (Vec<Variant>, BigInt) = Default::default();
        for variant in &data.variants {
            let (name, first) = (&variant.ident, fields.len());
            if variants.iter().any(|earlier| earlier.header.name == *name) {
                self.error(name, format!("`{name}` is declared twice"));
                continue;
            }
            fields
                .extend(self.fields(&variant.fields, scope).into_iter().map(|field| StructField { privacy, ..field }));
            let written = variant
                .discriminant
                .as_ref()
                .and_then(|(_, value)| self.known(value, &Type::Scalar(Scalar::I64), scope));
            let discriminant: BigInt = written.as_ref().and_then(|known| known.number().cloned()).unwrap_or(next);
            next = &discriminant + 1;
            variants.push(Variant {
                header: self.header(&variant.attrs, &Visibility::Inherited, name),
                brackets: brackets_of(&variant.fields),
                fields: first..fields.len(),
                discriminant,
                is_numbered: written.is_some(),
            });
        }
        (fields, variants)
    }
}

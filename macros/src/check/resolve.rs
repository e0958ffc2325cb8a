//! From a type as it is written to a `Type`.

use limbfuse_core::descriptor::Mode;
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, PathSegment};

use super::naming::advice_for_unknown;
use super::{Checker, Declaration, Scope};
use crate::diagnostics::{counted, suggestion};
use crate::ir::Reference;
use crate::limits::{MAX_FIELDS, MAX_TUPLE_LEN, MAX_TYPE_BYTES, MAX_TYPE_DEPTH};
use crate::types::{Bound, Generic, Scalar, Type, Wrapper};

pub const LIBRARY_TYPES: [&str; 7] = ["Uint", "Wide", "Mont", "Barrett", "MontgomeryModulus", "Result", "ArithError"];

pub fn arguments_of(segment: &PathSegment) -> Vec<&GenericArgument> {
    match &segment.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// The language's names mean the same after `limbfuse::`.
pub fn segments_of(path: &syn::Path) -> Vec<&PathSegment> {
    let prefixed = path.segments.len() > 1 && path.segments[0].ident == "limbfuse";
    path.segments.iter().skip(usize::from(prefixed)).collect()
}

fn unwrapped(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(inner) => unwrapped(&inner.elem),
        syn::Type::Paren(inner) => unwrapped(&inner.elem),
        _ => ty,
    }
}

pub fn single_segment(ty: &syn::Type) -> Option<&PathSegment> {
    let syn::Type::Path(path) = unwrapped(ty) else { return None };
    if let [segment] = segments_of(&path.path)[..] { Some(segment) } else { None }
}

impl Checker<'_> {
    /// The type of a parameter or a `let`, which may be a reference.
    pub fn referenced_type(&mut self, ty: &syn::Type, scope: &Scope) -> (Reference, Type) {
        let syn::Type::Reference(reference) = unwrapped(ty) else { return (Reference::None, self.ty(ty, scope)) };
        let target = match unwrapped(&reference.elem) {
            syn::Type::Slice(slice) => Type::Slice(Box::new(self.ty(&slice.elem, scope))),
            other => self.ty(other, scope),
        };
        (if reference.mutability.is_some() { Reference::Mutable } else { Reference::Shared }, target)
    }

    pub fn ty(&mut self, ty: &syn::Type, scope: &Scope) -> Type {
        match unwrapped(ty) {
            syn::Type::Path(path) if path.qself.is_none() => match segments_of(&path.path)[..] {
                [segment] => self.named_type(segment, scope),
                [field, member] if member.ident == "Uint" && self.names_type(&field.ident, scope) => {
                    match self.named_type(field, scope) {
                        field if field.is_field() || field == Type::Error => field.uint().unwrap_or(Type::Error),
                        _ => self.error(member, "only a field has a `Uint` type"),
                    }
                }
                _ => self.unknown_path(&path.path, "type"),
            },
            syn::Type::Tuple(tuple) if tuple.elems.len() > MAX_TUPLE_LEN => {
                self.error(ty, format!("a tuple has at most {MAX_TUPLE_LEN} parts; use a struct or an array"))
            }
            syn::Type::Tuple(tuple) => {
                let parts: Vec<Type> = tuple.elems.iter().map(|part| self.ty(part, scope)).collect();
                self.bounded_in_extent(Type::Tuple(parts), ty)
            }
            syn::Type::Array(array) => {
                let element = self.ty(&array.elem, scope);
                self.size(&array.len, scope).map_or(Type::Error, |len| self.array_type(element, len, ty))
            }
            syn::Type::Reference(reference) => {
                self.error(ty, if reference.mutability.is_some() {
                    "only the whole type of a parameter or a `let` can be written as a reference; leave out a `let`'s type, and elsewhere use an index"
                } else {
                    "only the whole type of a parameter or a `let` can be written as a reference; every value is `Copy`, so drop the `&`"
                })
            }
            syn::Type::Slice(_) => self.error(ty, "a table is a parameter of type `&[T]`; an array is `[T; N]`"),
            syn::Type::Infer(_) => self.error(ty, "write this type out, or leave out the whole annotation"),
            _ => self.error(ty, "kernels have no such type"),
        }
    }

    pub fn array_type(&mut self, element: Type, len: u64, at: impl ToTokens) -> Type {
        let array = Type::Array(Box::new(element), len);
        if len == 0 {
            self.error(at, "an array needs at least one element")
        } else if len > MAX_TYPE_BYTES || self.program.layout(&array).0 > MAX_TYPE_BYTES {
            self.error(at, format!("an array holds at most {} MiB; pass a table, `&[T]`", MAX_TYPE_BYTES >> 20))
        } else {
            self.bounded_in_extent(array, at)
        }
    }

    /// The type, if a walk over all of it is quick.
    pub fn bounded_in_extent(&mut self, ty: Type, at: impl ToTokens) -> Type {
        match self.program.extent(&ty) {
            (fields, _) if fields > MAX_FIELDS => self.error(
                at,
                format!(
                    "a type has at most {MAX_FIELDS} fields, with those of the structs and tuples in it; use an array"
                ),
            ),
            (_, depth) if depth > MAX_TYPE_DEPTH => {
                self.error(at, format!("types nest at most {MAX_TYPE_DEPTH} deep; flatten this one"))
            }
            _ => ty,
        }
    }

    pub fn names_type(&self, name: &syn::Ident, scope: &Scope) -> bool {
        let text = name.to_string();
        self.type_names.contains_key(&text)
            || scope.generics.iter().any(|generic| generic.name == *name)
            || text == "Self"
            || Scalar::named(&text).is_some()
            || LIBRARY_TYPES.contains(&text.as_str())
    }

    pub fn type_arguments(&mut self, arguments: &[&GenericArgument], scope: &Scope) -> Vec<Type> {
        let resolve = |argument: &&GenericArgument| match argument {
            GenericArgument::Type(ty) => self.ty(ty, scope),
            other => self.error(other, "expected a type"),
        };
        arguments.iter().map(resolve).collect()
    }

    pub fn named_type(&mut self, segment: &PathSegment, scope: &Scope) -> Type {
        let name = segment.ident.to_string();
        let generic = scope.generics.iter().find(|generic| generic.name == segment.ident).cloned().map(Type::Generic);
        let own = generic.or_else(|| scope.self_type.clone().filter(|_| name == "Self"));
        let declared = self.type_names.get(&name).copied();
        if own.is_none() && declared.is_none() && name == "Uint" {
            return self.descriptor(segment, scope);
        }
        let mut arguments = self.type_arguments(&arguments_of(segment), scope);
        let (ty, wanted) = match (own, declared) {
            (Some(ty), _) => (ty, 0),
            (None, Some(declaration)) => {
                let Some(id) = self.declared(declaration, &segment.ident) else { return Type::Error };
                match declaration {
                    Declaration::Struct(_) => {
                        let generics = self.program.structs[id].generics.clone();
                        while let Some(Some(default)) = self.program.structs[id].defaults.get(arguments.len()) {
                            arguments.push(default.substituted(&arguments));
                        }
                        for (generic, argument) in generics.iter().zip(&mut arguments) {
                            *argument = self.bounded(generic, argument.clone(), segment);
                        }
                        (Type::Struct(id, arguments.clone()), generics.len())
                    }
                    Declaration::Field(_) => (self.field_type(id), 0),
                    _ => (self.program.aliases[id].ty.clone(), 0),
                }
            }
            (None, None) => return self.library_type(segment, &arguments),
        };
        if arguments.len() == wanted {
            ty
        } else {
            self.error(segment, format!("`{name}` takes {}", counted(wanted, "type argument")))
        }
    }

    fn library_type(&mut self, segment: &PathSegment, arguments: &[Type]) -> Type {
        let name = segment.ident.to_string();
        if arguments.contains(&Type::Error) || self.is_refused(&segment.ident) {
            return Type::Error;
        }
        let problem = match (name.as_str(), Wrapper::named(&name), Scalar::named(&name), arguments) {
            (_, _, Some(scalar), []) => return Type::Scalar(scalar),
            (_, Some(wrapper), _, [uint]) if uint.is_uint() => return uint.clone().wrapped(wrapper),
            (_, Some(_), ..) => format!("`{name}` takes one descriptor, as in `{name}<Uint<256>>`"),
            ("ArithError", .., []) => return Type::ArithError,
            ("Result", .., [value] | [value, Type::ArithError]) => {
                return self.bounded_in_extent(Type::Result(Box::new(value.clone())), segment);
            }
            ("Result", ..) => {
                "write `Result<T>`; the error is always an `ArithError`, and `ArithError::User(code)` is yours"
                    .to_owned()
            }
            ("f32" | "f64", ..) => "kernels have no floats".to_owned(),
            ("u16" | "u128" | "i8" | "i16" | "i128" | "isize" | "char", ..) => {
                format!(
                    "kernels have no `{name}`; the scalars are `bool`, `u8`, `u32`, `u64`, `usize`, `i32` and `i64`"
                )
            }
            ("Option", ..) => "kernels have no `Option`; use `Result<T>`, or a tuple with a `bool`".to_owned(),
            ("Vec" | "Box" | "String", ..) => {
                format!("kernels have no `{name}`; use an array `[T; N]`, or a table `&[T]`")
            }
            _ => {
                let nearest = suggestion(&name, self.type_names.keys().map(String::as_str).chain(LIBRARY_TYPES));
                format!("cannot find the type `{name}`{}", advice_for_unknown(&segment.ident, &nearest))
            }
        };
        self.error(segment, problem)
    }

    /// The argument, if the parameter's bound allows it.
    pub fn bounded(&mut self, generic: &Generic, argument: Type, at: impl ToTokens) -> Type {
        let (name, given) = (&generic.name, self.name(&argument));
        match (generic.bound, &argument) {
            (_, Type::Error) => argument,
            (Bound::Unsigned, Type::Uint(descriptor)) if descriptor.mode != Mode::Auto => self.error(
                at,
                format!("`{name}: Unsigned` takes only `Auto` descriptors, and `{given}` is `{}`", descriptor.mode),
            ),
            (Bound::Unsigned, Type::Uint(_) | Type::Generic(Generic { bound: Bound::Unsigned, .. })) => argument,
            (Bound::Field, _) if argument.is_field() => argument,
            (bound, _) => self.error(at, format!("`{name}` must be `{bound:?}`, and `{given}` is not")),
        }
    }

    /// Adds an item's type parameters to a scope.
    pub fn add_generics(&mut self, generics: &syn::Generics, scope: &mut Scope) {
        if let Some(clause) = &generics.where_clause {
            self.error(clause, "write the bound beside the parameter, as in `<U: Unsigned>`");
        }
        for parameter in &generics.params {
            if let syn::GenericParam::Lifetime(lifetime) = parameter {
                self.error(lifetime, "a kernel's code names no lifetimes; remove it, here and after each `&`");
                continue;
            }
            let syn::GenericParam::Type(parameter) = parameter else {
                self.error(parameter, "a generic parameter is `U: Unsigned` or `F: Field`");
                continue;
            };
            let written = parameter.bounds.to_token_stream().to_string();
            let bound = if written.ends_with("Field") { Bound::Field } else { Bound::Unsigned };
            let repeated = scope.generics.iter().any(|earlier| earlier.name == parameter.ident);
            if repeated {
                self.error(&parameter.ident, format!("`{}` is already a generic parameter", parameter.ident));
                continue;
            }
            if written.trim_start_matches("limbfuse :: ") != format!("{bound:?}") && generics.where_clause.is_none() {
                self.error(
                    parameter,
                    format!("write `{0}: Unsigned` or `{0}: Field`; kernels have no other bounds", parameter.ident),
                );
            }
            scope.generics.push(Generic { index: scope.generics.len(), name: parameter.ident.clone(), bound });
        }
    }
}

//! From a type as it is written to a `Type`.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{GenericArgument, Ident, PathArguments, PathSegment, QSelf};

use super::generics::Demand;
use super::naming::advice_for_unknown;
use super::{Checker, Declaration, Scope};
use crate::diagnostics::suggestion;
use crate::ir::{Item, Predicate, Reference, Unifier};
use crate::limits::{MAX_FIELDS, MAX_TUPLE_LEN, MAX_TYPE_BYTES, MAX_TYPE_DEPTH};
use crate::types::{Bound, Derivation, Scalar, Type, Wrapper};

pub const LIBRARY_TYPES: [&str; 9] =
    ["Uint", "Wide", "Mont", "Barrett", "MontgomeryModulus", "Result", "ArithError", "AtomicU32", "AtomicU64"];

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
            syn::Type::Path(syn::TypePath { qself: Some(qself), path }) => self.path_type(Some(qself), &Vec::from_iter(&path.segments), scope),
            syn::Type::Path(syn::TypePath { path, .. }) => match &segments_of(path)[..] {
                [first, _, ..] if !self.names_type(&first.ident, scope) => self.unknown_path(path, "type"),
                segments => self.path_type(None, segments, scope),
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
                let len: Type = self.number(&array.len, scope);
                self.array_type(element, len, ty)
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
            syn::Type::ImplTrait(_) | syn::Type::TraitObject(_) => {
                self.error(ty, "a trait is no type; write a parameter with a bound, as in `fn f<T: Trait>(x: T)`")
            }
            _ => self.error(ty, "kernels have no such type"),
        }
    }

    pub fn array_type(&mut self, element: Type, length: Type, at: impl ToTokens) -> Type {
        let array = Type::Array(Box::new(element), Box::new(length.clone()));
        let len: u64 = array.known_len().unwrap_or(1);
        if length == Type::Error {
            Type::Error
        } else if !Bound::Number(Scalar::Usize).allows(&length) && !matches!(length, Type::Unknown(_)) {
            self.error(at, format!("a length is a `usize`, and `{}` is not", self.name(&length)))
        } else if len == 0 {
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

    /// A generic parameter, or what a template is given.
    pub fn parameter_named(name: &Ident, scope: &Scope) -> Option<Type> {
        match &scope.template {
            Some(given) => given.iter().find(|(known, _)| name == known).map(|(_, ty)| ty.clone()),
            None if name == "Self" => scope.self_type.clone(),
            None => scope.generics.iter().find(|generic| generic.name == *name).cloned().map(Type::Generic),
        }
    }

    pub fn names_type(&self, name: &Ident, scope: &Scope) -> bool {
        let text: String = name.to_string();
        self.named(name, scope, Item::is_type).is_some()
            || Self::parameter_named(name, scope).is_some()
            || text == "Self"
            || Scalar::named(&text).is_some()
            || LIBRARY_TYPES.contains(&text.as_str())
    }

    /// Types, and the numbers for const parameters.
    pub fn type_arguments(&mut self, arguments: &[&GenericArgument], scope: &Scope) -> Vec<Type> {
        let is_number = |checker: &Self, name: &Ident| match Self::parameter_named(name, scope) {
            Some(parameter) => parameter.is_number(),
            None => {
                !checker.names_type(name, scope)
                    && checker.named(name, scope, |item| matches!(item, Item::Constant(_))).is_some()
            }
        };
        let resolve = |argument: &&GenericArgument| match argument {
            GenericArgument::Type(ty) if single_segment(ty).is_none_or(|only| !is_number(self, &only.ident)) => {
                self.ty(ty, scope)
            }
            GenericArgument::Type(_) | GenericArgument::Const(_) => self.number_argument(argument, scope),
            other => self.error(other, "expected a type"),
        };
        arguments.iter().map(resolve).collect()
    }

    /// The trait in `<T as Trait>::..`, for that `T`. `Some(None)` after an error.
    pub fn qualifier(
        &mut self,
        qself: &QSelf,
        ty: &Type,
        segments: &[&PathSegment],
        scope: &Scope,
    ) -> Option<Option<Predicate>> {
        let last: &PathSegment = segments.get(qself.position.checked_sub(1)?)?;
        let path =
            syn::Path { leading_colon: None, segments: segments[..qself.position].iter().copied().cloned().collect() };
        Some(match self.demand(&path, scope) {
            Demand::Trait(of) => self.predicates_for(of, ty, last, scope).into_iter().next(),
            Demand::Kind(_) => return None,
            Demand::Nothing => {
                self.error(last, format!("write the type without `as {}`", last.ident));
                None
            }
        })
    }

    pub fn path_type(&mut self, qself: Option<&QSelf>, segments: &[&PathSegment], scope: &Scope) -> Type {
        let (mut ty, rest): (Type, &[&PathSegment]) = match qself {
            Some(qself) => (self.ty(&qself.ty, scope), &segments[qself.position..]),
            None => (self.named_type(segments[0], scope), &segments[1..]),
        };
        let mut qualifier: Option<Predicate> = match qself.and_then(|qself| self.qualifier(qself, &ty, segments, scope))
        {
            Some(None) => return Type::Error,
            given => given.flatten(),
        };
        for member in rest {
            ty = self.member_type(&ty, member, qualifier.take(), scope);
        }
        ty
    }

    /// `ty::member`.
    pub fn member_type(
        &mut self,
        ty: &Type,
        member: &PathSegment,
        qualifier: Option<Predicate>,
        scope: &Scope,
    ) -> Type {
        let (name, own) = (&member.ident, self.name(ty));
        if ty.mentions(&Type::is_excused) {
            return Type::Error;
        } else if !member.arguments.is_none() {
            return self.error(&member.arguments, format!("`{name}` takes no type arguments"));
        }
        self.declare_impls();
        let given: Vec<Predicate> = qualifier
            .clone()
            .map_or_else(|| scope.predicates.iter().chain(&scope.implemented).cloned().collect(), |only| vec![only]);
        let mut holders: Vec<(Predicate, usize)> = self.holders_of_type(&given, ty, name);
        let assumed: Vec<Predicate> = self.program.implied(&scope.predicates);
        if holders.is_empty() && qualifier.is_none() {
            let plain = self
                .program
                .traits
                .iter()
                .filter(|(of, declared)| declared.generics.len() == 1 && self.is_in_scope(*of));
            let mut held: Vec<Predicate> = plain.map(|(of, _)| Predicate::new(of, vec![ty.clone()])).collect();
            held.retain(|each| {
                each.of.block != crate::ir::PRELUDE
                    && !self.program.proofs(each, &assumed, &Unifier::default()).is_empty()
            });
            holders = self.holders_of_type(&held, ty, name);
        }
        // An `impl` means its own type, though a supertrait or a bound has one of that name.
        if let Some(implemented) = holders.iter().find(|(holder, _)| {
            scope.implemented.as_ref().is_some_and(|own| (own.of, &own.arguments) == (holder.of, &holder.arguments))
        }) {
            holders = vec![implemented.clone()];
        }
        let derivation: Derivation = match (holders.as_slice(), name.to_string().as_str()) {
            ([(holder, position)], _) => {
                self.obligations.extend(qualifier.map(|wanted| (wanted, scope.predicates.clone(), name.span())));
                return self.program.normalised(&self.program.associated(holder, *position), &assumed);
            }
            ([(first, _), ..], _) => {
                return self.error(
                    name,
                    format!(
                        "`{own}` has several types `{name}`; write `<{own} as {}>::{name}`",
                        self.trait_name(first)
                    ),
                );
            }
            (_, "Uint") if ty.is_field() => Derivation::Uint,
            (_, "Double") if ty.is_uint() => Derivation::Double,
            (_, "Half") if ty.is_uint() => Derivation::Half,
            (_, "Uint") => return self.error(name, "only a field has a `Uint` type"),
            _ => return self.error(name, format!("`{own}` has no type `{name}`")),
        };
        match ty.clone().derived(derivation) {
            missing @ Type::Derived(..) if !missing.is_generic() => self.error(name, self.non_existence(&missing)),
            derived => derived,
        }
    }

    pub fn named_type(&mut self, segment: &PathSegment, scope: &Scope) -> Type {
        let name: &Ident = &segment.ident;
        let (own, item) = (Self::parameter_named(name, scope), self.named(name, scope, Item::is_type));
        if own.is_none() && item.is_none() && name == "Uint" {
            return self.descriptor(segment, scope);
        }
        let arguments: Vec<Type> = self.type_arguments(&arguments_of(segment), scope);
        let ty: Type = match (own, item) {
            (Some(number), _) if number.is_number() => {
                return self.error(name, format!("`{name}` is a number, not a type"));
            }
            (Some(ty), _) => ty,
            (None, None) => return self.library_type(segment, &arguments),
            (None, Some(item)) if !self.declared(Declaration::Item(item), name) => return Type::Error,
            (None, Some(Item::Struct(id))) => {
                let declared = &self.program.structs[id];
                let (generics, defaults) = (declared.generics.clone(), declared.defaults.clone());
                let Some(arguments) = self.completed_arguments(arguments, (&generics, &defaults), 0, segment) else {
                    return Type::Error;
                };
                let wanted =
                    self.program.structs[id].predicates.iter().map(|predicate| predicate.substituted(&arguments));
                self.obligations.extend(wanted.map(|wanted| (wanted, scope.predicates.clone(), segment.span())));
                return if arguments.is_empty() {
                    Type::Struct(id, arguments)
                } else {
                    self.sound_struct(Type::Struct(id, arguments), segment)
                };
            }
            (None, Some(Item::Field(id))) => self.field_type(id),
            (None, Some(Item::Alias(id))) => self.program.aliases[id].ty.clone(),
            (None, Some(_)) => {
                return self.error(name, format!("`{name}` is a trait, not a type; write a parameter with that bound"));
            }
        };
        if arguments.is_empty() { ty } else { self.error(segment, format!("`{name}` takes 0 type arguments")) }
    }

    /// The struct, if its arguments keep it within the limits and give it types that exist.
    fn sound_struct(&mut self, ty: Type, at: &PathSegment) -> Type {
        if let Type::Struct(id, _) = &ty
            && self.program.structs[*id].fields.iter().any(|field| field.ty.has_associated())
        {
            self.declare_impls();
        }
        let ty: Type = self.bounded_in_extent(ty, at);
        let is_missing =
            |part: &Type| matches!(part, Type::Derived(..)) && !part.is_generic() || part.known_len() == Some(0);
        match self.program.find_inside(&ty, &is_missing) {
            Some(missing) => self.error(at, self.non_existence(&missing)),
            None => ty,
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
            ("AtomicU32", .., []) => return Type::Atomic(Scalar::U32),
            ("AtomicU64", .., []) => return Type::Atomic(Scalar::U64),
            ("AtomicBool" | "AtomicU8" | "AtomicU16" | "AtomicUsize" | "AtomicI32" | "AtomicI64", ..) => {
                format!("kernels have no `{name}`; the atomics are `AtomicU32` and `AtomicU64`")
            }
            ("Result", .., [value] | [value, Type::ArithError]) => {
                return self.bounded_in_extent(Type::Result(Box::new(value.clone())), segment);
            }
            ("Result", ..) => {
                "write `Result<T>`; the error is always an `ArithError`, and `ArithError::User(code)` is yours"
                    .to_owned()
            }
            ("f32" | "f64", ..) => "kernels have no floats".to_owned(),
            ("i8" | "i16" | "i128" | "isize" | "char", ..) => {
                format!(
                    "kernels have no `{name}`; the scalars are `bool`, `u8`, `u16`, `u32`, `u64`, `u128`, `usize`, `i32` and `i64`"
                )
            }
            ("Vec" | "Box" | "String", ..) => {
                format!("kernels have no `{name}`; use an array `[T; N]`, or a table `&[T]`")
            }
            _ => {
                let nearest = suggestion(&name, self.names_of(Item::is_type).chain(LIBRARY_TYPES).chain(["Option"]));
                format!("cannot find the type `{name}`{}", advice_for_unknown(&segment.ident, &nearest))
            }
        };
        self.error(segment, problem)
    }
}

//! Names in expressions: variables, constants, and what belongs to a type.

use limbfuse_core::error::ArithError;
use syn::{ExprPath, Ident, PathSegment};

use super::Body;
use super::inference::Variable;
use super::places::{Access, Target};
use crate::check::Declaration;
use crate::check::naming::{FROM_OUTSIDE, advice_for_unknown};
use crate::check::resolve::{arguments_of, segments_of};
use crate::diagnostics::suggestion;
use crate::ir::{LocalId, Place, Root, Value};
use crate::types::{Type, Wrapper};

impl Body<'_, '_> {
    /// A type that is named in an expression, where its arguments may be left to inference.
    pub fn type_in_expression(&mut self, segment: &PathSegment) -> Type {
        let name = segment.ident.to_string();
        match (self.checker.type_names.get(&name).copied(), Wrapper::named(&name)) {
            _ if !arguments_of(segment).is_empty() => {}
            (Some(declaration @ Declaration::Struct(_)), _) => {
                let Some(id) = self.checker.declared(declaration, &segment.ident) else { return Type::Error };
                let generics = self.checker.program.structs[id].generics.clone();
                let arguments: Vec<Type> = generics.iter().map(|_| self.fresh(Variable::Free)).collect();
                self.bounds.extend(
                    generics
                        .into_iter()
                        .zip(arguments.clone())
                        .map(|(generic, ty)| (generic, ty, segment.ident.clone())),
                );
                return Type::Struct(id, arguments);
            }
            (None, Some(wrapper)) => return self.fresh(Variable::Free).wrapped(wrapper),
            _ => {}
        }
        self.checker.named_type(segment, &self.scope)
    }

    /// Splits `Owner::member`. The owner is `None` for a plain name, and `Type::Error` after an error.
    pub fn split_path<'p>(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &'p syn::Path,
    ) -> (Option<Type>, &'p PathSegment) {
        let segments = segments_of(path);
        let owner = match (qself, &segments[..]) {
            (None, [_]) => None,
            (Some(qself), [_]) => Some(self.checker.ty(&qself.ty, &self.scope)),
            (None, [owner, _])
                if self.checker.names_type(&owner.ident, &self.scope)
                    || owner.ident.to_string().starts_with(char::is_uppercase) =>
            {
                Some(self.type_in_expression(owner))
            }
            (None, [field, uint, _]) if uint.ident == "Uint" => {
                Some(self.checker.ty(&syn::parse_quote!(#field::#uint), &self.scope))
            }
            _ => Some(self.checker.unknown_path(path, "name")),
        };
        (owner, segments[segments.len() - 1])
    }

    pub fn path_target(&mut self, path: &ExprPath) -> Target {
        let (owner, last) = self.split_path(path.qself.as_ref(), &path.path);
        let name = &last.ident;
        if !last.arguments.is_none() && owner != Some(Type::Error) {
            return self.failed_target(last, format!("`{name}` takes no type arguments here"));
        }
        if owner.is_none()
            && let Some(target) = self.variable(name)
        {
            return target;
        }
        let value = match (self.checker.find_constant(owner.as_ref(), name), owner) {
            (Some(Some(id)), _) => {
                let (place, ty) = (
                    Place { root: Root::Constant(id), steps: Vec::new() },
                    self.checker.program.constants[id].ty.clone(),
                );
                return Target::new(place, ty, Access::Constant(name.clone()));
            }
            (Some(None), _) | (_, Some(Type::Error)) => self.excused(Type::Error),
            (None, Some(owner)) => self.associated_constant(&owner, name),
            (None, None) => self.unknown_name(name),
        };
        self.target_of(value)
    }

    fn unknown_name(&mut self, name: &Ident) -> LocalId {
        let items = self.checker.items;
        if self.checker.is_refused(name) {
            return self.excused(Type::Error);
        }
        if items.functions.iter().any(|function| function.signature.ident == *name) || name == "instance" {
            return self.error(
                name,
                format!("`{name}` is a function, and functions are not values; call it, as in `{name}(..)`"),
            );
        }
        let known = self
            .bindings
            .iter()
            .map(|binding| &binding.written)
            .chain(items.constants.iter().map(|constant| &constant.name));
        let nearest = suggestion(&name.to_string(), known.map(Ident::to_string));
        let advice: &str = match advice_for_unknown(name, &nearest) {
            FROM_OUTSIDE => {
                "; a block cannot see outside itself, so declare it in the block, or pass it as a parameter"
            }
            advice => advice,
        };
        self.error(name, format!("cannot find `{name}`{advice}"))
    }

    /// A variant of `ArithError`, or `None` after an error.
    pub fn error_variant(&mut self, name: &Ident) -> Option<ArithError> {
        let found = ArithError::ALL.into_iter().find(|error| *name == error.name());
        if found.is_none() {
            let nearest = suggestion(&name.to_string(), ArithError::ALL.map(ArithError::name));
            self.error(name, format!("`ArithError` has no variant `{name}`{nearest}"));
        }
        found
    }

    fn associated_constant(&mut self, owner: &Type, name: &Ident) -> LocalId {
        let span = name.span();
        match (owner.integer(), name.to_string().as_str()) {
            (Some(scalar), "MAX") => self.number(owner.clone(), scalar.highest(), span),
            (Some(scalar), "MIN") => self.number(owner.clone(), scalar.lowest(), span),
            (Some(scalar), "BITS") => self.number(Type::U32, scalar.bits(), span),
            _ if *owner == Type::ArithError => match self.error_variant(name) {
                Some(ArithError::User(_)) => self.error(name, "`User` takes a code, as in `ArithError::User(1)`"),
                Some(error) => self.define(Type::ArithError, Value::Error(error), span),
                None => self.excused(Type::Error),
            },
            _ => self.library_constant(owner, name),
        }
    }
}

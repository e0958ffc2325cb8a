//! Checks what functions and kernels take and return.

use limbfuse_core::kind::Kind;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{FnArg, GenericParam, Ident, Pat};

use super::kinds::{count_of_keys, is_marked_shared};
use super::{Checker, Scope};
use crate::ir::{Code, Function, Header, Home, Id, Inline, Parameter, Passing, Privacy, Reference, Role};
use crate::parse::{self, find_attribute};
use crate::types::{Bound, Type};

impl Checker<'_> {
    pub fn declare_function(&mut self, id: Id, item: &parse::Function) {
        let signature = &item.signature;
        let home: Home = self.home(item.owner, &signature.ident);
        let mut scope: Scope = self.scope_of(home);
        let is_of_trait: bool = matches!(home, Home::Trait(_)) || scope.implemented.is_some();
        self.add_generics(&signature.generics, &mut scope);
        let mut kind: Option<Kind> = find_attribute(&item.attributes, "kernel").map(|own| self.kind(own, &scope));
        self.check_qualifiers(item);
        if kind.take_if(|_| home != Home::Block).is_some() {
            self.error(&signature.ident, "a kernel cannot be in an `impl` block or a trait");
        }
        let inputs = signature.inputs.iter().enumerate();
        let mut parameters: Vec<Parameter> =
            inputs.map(|(position, input)| self.parameter(position, input, &scope, kind)).collect();
        parameters.extend((kind == Some(Kind::ReduceByKey)).then(|| count_of_keys(signature.ident.span())));
        // A call is made before its `impl` is known, so all of them take a `&` in one way.
        for parameter in
            parameters.iter_mut().filter(|parameter| is_of_trait && parameter.reference == Reference::Shared)
        {
            parameter.passing = Passing::Borrowed;
        }
        if is_of_trait && item.visibility != syn::Visibility::Inherited {
            self.error(&item.visibility, "the members of a trait have the trait's visibility; remove this");
        }
        let header: Header = self.header(&item.attributes, &item.visibility, &signature.ident);
        let mut result: Type = if let syn::ReturnType::Type(_, written) = &signature.output {
            self.ty(written, &scope)
        } else {
            Type::UNIT
        };
        if let Some(kind) = kind {
            result = self.kernel_result(kind, result, signature);
        }
        let function = Function {
            header: Header { privacy: if is_of_trait { Privacy::Public } else { header.privacy }, ..header },
            home,
            kind: kind.unwrap_or_default(),
            role: if kind.is_some() {
                Role::Kernel
            } else if item.is_constant {
                Role::Constant
            } else {
                Role::Helper
            },
            generics: scope.generics,
            predicates: scope.predicates,
            parameters,
            has_receiver: signature.receiver().is_some(),
            result,
            inline: match find_attribute(&item.attributes, "inline")
                .and_then(|inline| inline.parse_args::<Ident>().ok())
            {
                Some(how) if how == "never" => Inline::Never,
                Some(_) => Inline::Always,
                None => Inline::BySize,
            },
            is_unsafe: signature.unsafety.is_some(),
            has_body: item.body.is_some(),
            is_sound: false,
            is_imported: false,
            code: Code::default(),
            constraints: Vec::new(),
        };
        if kind.is_some() {
            self.check_kernel(&function);
        }
        self.program.functions.insert(id, function);
    }

    fn check_qualifiers(&mut self, item: &parse::Function) {
        let signature = &item.signature;
        if signature.asyncness.is_some() || signature.abi.is_some() || signature.variadic.is_some() {
            self.error(signature.fn_token, "a function in a block cannot be `async`, `extern` or variadic");
        }
        for parameter in &signature.generics.params {
            let default: Option<&dyn quote::ToTokens> = match parameter {
                GenericParam::Type(own) => own.default.as_ref().map(|default| default as _),
                GenericParam::Const(own) => own.default.as_ref().map(|default| default as _),
                GenericParam::Lifetime(_) => None,
            };
            default.map(|default| {
                self.error(default, "only the parameter of a struct, an enum or a trait can have a default")
            });
        }
    }

    /// `kind` is `None` for a helper.
    fn parameter(&mut self, position: usize, input: &FnArg, scope: &Scope, kind: Option<Kind>) -> Parameter {
        let (name, written, is_read_only) = match input {
            FnArg::Receiver(receiver) => (Ident::new("this", receiver.self_token.span), &receiver.ty, false),
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(binding) => {
                    (binding.ident.clone(), &typed.ty, binding.mutability.is_none() && binding.subpat.is_none())
                }
                _ => (format_ident!("argument_{position}"), &typed.ty, false),
            },
        };
        let (reference, mut ty) = match input {
            FnArg::Receiver(receiver) if scope.self_type.is_none() => {
                (Reference::None, self.error(receiver, "`self` needs an `impl` block"))
            }
            _ => self.referenced_type(written, scope),
        };
        let (is_kernel, is_scratch) = (kind.is_some(), is_marked_shared(input));
        if is_scratch {
            ty = self.scratch_type(kind.unwrap_or_default(), (reference, ty), written);
        } else if is_kernel {
            ty = match ty {
                Type::Slice(ref element) if matches!(**element, Type::Atomic(_)) && reference == Reference::Shared => {
                    ty
                }
                Type::Slice(element) => Type::Slice(Box::new(self.storable(*element, written))),
                whole => self.storable(whole, written),
            };
        }
        // What may be large or indexed stays where it is. Numbers go in registers.
        let is_compound =
            matches!(ty, Type::Slice(_) | Type::Array(..) | Type::Struct(..) | Type::Tuple(_) | Type::Atomic(_))
                || ty.bound() == Some(Bound::Any);
        let is_read_in_parts: bool = matches!(ty, Type::Struct(..)) || self.program.contains_array(&ty);
        let passing = match reference {
            Reference::Mutable => Passing::BorrowedMut,
            Reference::Shared if is_compound => Passing::Borrowed,
            Reference::None if is_kernel && is_read_only && is_read_in_parts => Passing::Borrowed,
            _ => Passing::Value,
        };
        Parameter { name, ty, reference, passing, is_scratch, span: written.span() }
    }
}

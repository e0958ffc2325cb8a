//! Checks what functions and kernels take and return.

use std::collections::HashMap;

use quote::format_ident;
use syn::spanned::Spanned;
use syn::{FnArg, Ident, Pat};

use super::{Checker, Scope};
use crate::ir::{Code, Function, Inline, Parameter, Passing, Reference};
use crate::parse::{self, Owner, find_attribute};
use crate::types::{Bound, Type};

/// Whether two owners are one struct or field, whatever their type arguments.
pub fn same_owner(a: Option<&Type>, b: Option<&Type>) -> bool {
    match (a, b) {
        (Some(Type::Struct(a, _)), Some(Type::Struct(b, _))) => a == b,
        _ => a == b,
    }
}

impl Checker<'_> {
    pub fn owner_scope(&mut self, owner: Option<&Owner>) -> Scope {
        let mut scope = Scope::default();
        if let Some(owner) = owner {
            self.add_generics(&owner.generics, &mut scope);
            scope.self_type = Some(match self.ty(&owner.ty, &scope) {
                ty @ (Type::Struct(..) | Type::Field(..) | Type::Error) => ty,
                _ => self.error(
                    &owner.ty,
                    "only a struct or a field of this block can have an `impl`; write a helper function",
                ),
            });
        }
        scope
    }

    pub fn declare_function(&mut self, item: &parse::Function) {
        let signature = &item.signature;
        let mut scope = self.owner_scope(item.owner.as_ref());
        self.add_generics(&signature.generics, &mut scope);
        let mut is_kernel = find_attribute(&item.attributes, "kernel").is_some();
        self.check_qualifiers(item);
        if is_kernel && item.owner.is_some() {
            self.error(&signature.ident, "a kernel cannot be in an `impl` block");
            is_kernel = false;
        }
        let inputs = signature.inputs.iter().enumerate();
        let parameters: Vec<Parameter> =
            inputs.map(|(position, input)| self.parameter(position, input, &scope, is_kernel)).collect();
        let mut result = Type::UNIT;
        if let syn::ReturnType::Type(_, written) = &signature.output {
            result = self.ty(written, &scope);
            if let (true, Type::Tuple(parts)) = (is_kernel, &result) {
                result = Type::Tuple(parts.iter().map(|part| self.storable(part.clone(), written)).collect());
            } else if is_kernel {
                result = self.storable(result, written);
            }
        }
        let function = Function {
            header: self.header(&item.attributes, &item.visibility, &signature.ident),
            owner: scope.self_type,
            generics: scope.generics,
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
            is_kernel,
            is_unsafe: signature.unsafety.is_some(),
            code: Code::default(),
            constraints: Vec::new(),
        };
        if is_kernel {
            self.check_kernel(&function);
        }
        self.program.functions.push(function);
    }

    fn check_qualifiers(&mut self, item: &parse::Function) {
        let signature = &item.signature;
        if signature.asyncness.is_some() || signature.abi.is_some() || signature.variadic.is_some() {
            self.error(signature.fn_token, "a function in a block cannot be `async`, `extern` or variadic");
        }
        for default in signature.generics.type_params().filter_map(|parameter| parameter.default.as_ref()) {
            self.error(default, "only a struct's type parameter can have a default");
        }
    }

    fn parameter(&mut self, position: usize, input: &FnArg, scope: &Scope, is_kernel: bool) -> Parameter {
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
        if is_kernel {
            ty = match ty {
                Type::Slice(element) => Type::Slice(Box::new(self.storable(*element, written))),
                whole => self.storable(whole, written),
            };
        }
        // What may be large or indexed stays where it is. Numbers go in registers.
        let is_compound = matches!(ty, Type::Slice(_) | Type::Array(..) | Type::Struct(..) | Type::Tuple(_));
        let passing = match reference {
            Reference::Mutable => Passing::BorrowedMut,
            Reference::Shared if is_compound => Passing::Borrowed,
            Reference::None if is_kernel && is_read_only && self.program.contains_array(&ty) => Passing::Borrowed,
            _ => Passing::Value,
        };
        Parameter { name, ty, reference, passing, span: written.span() }
    }

    fn check_kernel(&mut self, kernel: &Function) {
        for generic in kernel.generics.iter().filter(|generic| generic.bound == Bound::Field) {
            self.error(&generic.name, "a kernel can be generic only over `Unsigned`; put the code in a generic helper, and call it with each field");
        }
        for parameter in kernel.parameters.iter().filter(|parameter| parameter.scatters() && !kernel.is_unsafe) {
            let advice = "write `unsafe fn`, whose caller promises that they do not, or take `&mut T` for this instance's own element";
            self.error(&parameter.name, format!("instances could race on `{}`; {advice}", parameter.name));
        }
    }

    pub fn refuse_repeated_names(&mut self) {
        let functions = self.program.functions.iter().map(|function| (function.owner.as_ref(), &function.header.name));
        let constants = self.program.constants.iter().map(|constant| (constant.owner.as_ref(), &constant.header.name));
        let mut seen: HashMap<String, Vec<Option<&Type>>> = HashMap::new();
        for (owner, name) in constants.chain(functions) {
            let earlier: &mut Vec<Option<&Type>> = seen.entry(name.to_string()).or_default();
            if owner != Some(&Type::Error) && earlier.iter().any(|other| same_owner(*other, owner)) {
                self.diagnostics.on(name, format!("`{name}` is declared twice"));
            }
            earlier.push(owner);
        }
        for kernel in self.program.functions.iter().filter(|function| function.is_kernel) {
            let name = &kernel.header.name;
            if self.type_names.contains_key(&name.to_string()) {
                self.diagnostics
                    .on(name, format!("`{name}` is already a type, and a kernel becomes a struct of its own name"));
            }
        }
    }
}

//! Traits and `impl`s on the host, and the functions that `#[host]` asks for.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::Ident;
use syn::ext::IdentExt;

use super::bounds::{Needs, kind_bounds};
use super::functions::function_name;
use super::mirrors::is_mirrored;
use super::{Emitted, Emitter, Side, unlinted, unlinted_visibility};
use crate::ir::{AssociatedType, Function, Header, Home, HostFunction, Id, Parameter, Passing, Reference, Trait};
use crate::types::Type;

impl Emitter<'_> {
    pub(super) fn trait_declaration(&self, id: Id) -> Emitted {
        let Trait { header, generics, defaults, predicates, types, members, is_host } = &self.program.traits[id];
        let Header { attributes, visibility, name, .. } = self.blamed(header);
        let (visibility, name, supertraits) =
            (unlinted_visibility(visibility), unlinted(name), kind_bounds(generics[0].bound));
        let parameters: TokenStream = self.parameters_with_defaults(&generics[1..], &defaults[1..]);
        let clause: TokenStream = self.where_clause(&self.needs(generics, predicates, []));
        let types = types.iter().map(|AssociatedType { header: Header { attributes, name, .. }, bound }| {
            let (name, bounds) = (unlinted(name), kind_bounds(*bound));
            code!(#(#attributes)* type #name: #bounds;)
        });
        let methods = members.iter().filter(|_| *is_host).map(|&member| {
            let function: &Function = &self.program.functions[member];
            let mut needs: Needs = self.needs_to_run(&function.generics, &function.predicates, &[]);
            needs.widths = self
                .needs(
                    &function.generics,
                    &[],
                    function.parameters.iter().map(|each| &each.ty).chain([&function.result]),
                )
                .widths;
            let (attributes, signature) =
                (&function.header.attributes, self.signature(function, &needs.split(generics.len()).1));
            code!(#(#attributes)* #signature;)
        });
        (
            code!(#(#attributes)* #visibility trait #name #parameters: #supertraits #clause { #(#types)* #(#methods)* }),
            TokenStream::new(),
        )
    }

    fn needs_of(&self, function: &HostFunction) -> Needs {
        self.needs_to_run(
            &function.generics,
            &function.predicates,
            &self.program.instances[function.instance].constraints,
        )
    }

    /// An `impl`, with what the host needs of it.
    pub(super) fn implementation(&self, id: Id) -> Emitted {
        let declared = &self.program.impls[id];
        let functions: Vec<&HostFunction> =
            self.program.host_functions.iter().filter(|each| each.home == Home::Impl(id)).collect();
        if !declared.is_sound
            || functions.is_empty()
                && declared.gives.as_ref().is_none_or(|gives| !self.program.matters_on_host(gives.of))
        {
            return Emitted::default();
        }
        self.blame.set(declared.span);
        let mut needs: Needs = self.needs(
            &declared.generics,
            &declared.predicates,
            declared.gives.iter().flat_map(|gives| gives.types()).chain([&declared.ty]),
        );
        let mut methods = TokenStream::new();
        for function in functions {
            let (outer, own) = self.needs_of(function).split(declared.generics.len());
            needs.predicates.extend(
                outer.predicates.into_iter().filter(|each| !needs.predicates.contains(each)).collect::<Vec<_>>(),
            );
            needs.widths.extend(outer.widths);
            let (Header { attributes, visibility, .. }, instance) =
                (&self.program.functions[function.declared].header, &self.program.instances[function.instance]);
            let is_own: bool = self.program.functions[function.declared].home == function.home;
            let (attributes, visibility) = (attributes.iter().filter(|_| is_own), unlinted_visibility(visibility));
            let (signature, body) = (self.signature(instance, &own), self.host_body(function.instance));
            methods.extend(code!(#(#attributes)* #visibility #signature { #body }));
        }
        let (parameters, ty, clause) =
            (self.parameters(&declared.generics), self.ty(&declared.ty), self.where_clause(&needs));
        let of = declared.gives.iter().filter_map(|gives| self.trait_path(gives.of, &gives.arguments, Vec::new()));
        let outputs = declared.gives.iter().flat_map(|gives| {
            gives
                .outputs
                .iter()
                .map(|(position, ty)| (&self.program.traits[gives.of].types[*position].header.name, self.ty(ty)))
        });
        let (names, types): (Vec<&Ident>, Vec<TokenStream>) = outputs.unzip();
        (TokenStream::new(), code!(impl #parameters #(#of for)* #ty #clause { #(type #names = #types;)* #methods }))
    }

    /// The CPU's code is in a scope without a name, so a type beside the function leads there.
    pub(super) fn host_helper(&self, function: &HostFunction) -> Emitted {
        let instance: &Function = &self.program.instances[function.instance];
        let Header { attributes, visibility, name, .. } =
            self.blamed(&self.program.functions[function.declared].header);
        let (visibility, name, door) = (
            unlinted_visibility(visibility),
            unlinted(name),
            unlinted(&format_ident!("__limbfuse_host_{}", name.unraw())),
        );
        let (signature, body) = (self.signature(instance, &self.needs_of(function)), self.host_body(function.instance));
        let (generics, arguments) = (
            self.arguments(&function.generics),
            (0..instance.parameters.len()).map(|index| self.parameter_name(instance, index)),
        );
        let call: TokenStream = code!(#door::#name::#generics(#(#arguments),*));
        // SAFETY: the two functions are one, and the inner is sound whatever it is given.
        let call: TokenStream = if instance.is_unsafe { quote::quote!(unsafe { #call }) } else { call };
        (
            code!(#[doc(hidden)] enum #door {} #(#attributes)* #visibility #signature { #call }),
            code!(impl #door { #signature { #body } }),
        )
    }

    /// `own` is what its own generic parameters need.
    fn signature(&self, function: &Function, own: &Needs) -> TokenStream {
        let parameter = |(index, Parameter { ty, reference, .. }): (usize, &Parameter)| {
            let (name, borrow) = (self.parameter_name(function, index), borrow_of(*reference));
            if index == 0 && function.has_receiver {
                return code!(#borrow #name);
            }
            let ty: TokenStream = self.ty(ty);
            code!(#name: #borrow #ty)
        };
        let (unsafety, name) = (function.is_unsafe.then(|| quote::quote!(unsafe)), unlinted(&function.header.name));
        let (generics, parameters) =
            (self.parameters(&own.generics), function.parameters.iter().enumerate().map(parameter));
        let (result, clause) = (self.ty(&function.result), self.where_clause(own));
        code!(#unsafety fn #name #generics(#(#parameters),*) -> #result #clause)
    }

    fn host_body(&self, id: usize) -> TokenStream {
        if !self.program.is_valid {
            return code!(::core::unreachable!("the block has errors"));
        }
        let instance: &Function = &self.program.instances[id];
        let argument = |(index, parameter): (usize, &Parameter)| {
            let name: TokenStream = self.parameter_name(instance, index).into_token_stream();
            let given: TokenStream = if parameter.reference == Reference::None { code!(&#name) } else { name };
            self.handed_over(&given, &parameter.ty, parameter.passing, Side::Cpu)
        };
        let (function, generics, arguments) = (
            function_name(id),
            self.arguments(&instance.generics),
            instance.parameters.iter().enumerate().map(argument),
        );
        let (requirements, root) =
            (instance.constraints.iter().map(|constraint| self.requirement(constraint)), id as u32);
        let result: TokenStream = self.handed_over(&code!(&__result), &instance.result, Passing::Value, Side::Host);
        code! {
            let __result = ::limbfuse::__private::on_host(&__LIMBFUSE_PLACES, #root, &[#(#requirements),*], |__instance| {
                #function::#generics(__instance, #(#arguments),*)
            });
            #result
        }
    }

    /// From a reference to a value on one side, the argument for a function on the other.
    pub(super) fn handed_over(&self, reference: &TokenStream, ty: &Type, passing: Passing, to: Side) -> TokenStream {
        if !is_mirrored(ty) {
            return if passing == Passing::Value { code!((*#reference)) } else { reference.clone() };
        }
        let (is_table, private) = (matches!(ty, Type::Slice(_)), code!(::limbfuse::__private));
        let element: &Type = if is_table { &ty.children()[0] } else { ty };
        let target: TokenStream = if to == Side::Cpu { self.mirror(element) } else { self.ty(element) };
        match (passing, is_table) {
            (Passing::Value, _) => code!(#private::converted::<_, #target>(#reference)),
            (Passing::Borrowed, true) => code!(&#private::Lent::<#target>::new(#reference)),
            (Passing::Borrowed, false) => {
                code!(&#private::Lent::<#target>::new(::core::slice::from_ref(#reference))[0])
            }
            (Passing::BorrowedMut, true) => code!(#private::LentMut::<_, #target>::new(#reference).values()),
            (Passing::BorrowedMut, false) => {
                code!(&mut #private::LentMut::<_, #target>::new(::core::slice::from_mut(#reference)).values()[0])
            }
        }
    }
}

fn borrow_of(reference: Reference) -> TokenStream {
    match reference {
        Reference::None => code!(),
        Reference::Shared => code!(&),
        Reference::Mutable => code!(&mut),
    }
}

//! A kernel's struct on the host: its name, and how it loads.

use proc_macro2::Span;
use syn::Ident;

use super::{Emitted, Emitter, hidden, unlinted, unlinted_visibility};
use crate::ir::{Form, Function, Header, Item, Kernel};
use crate::types::Bound;

impl Emitter<'_> {
    pub(super) fn kernel(&self, kernel: &Kernel, cuda: &dyn Fn(Form) -> String) -> Emitted {
        let declared: &Function = &self.program.functions[kernel.function];
        let function: &Function = kernel.instance.map_or(declared, |instance| &self.program.instances[instance]);
        let Header { attributes, visibility, name, .. } = self.blamed(&declared.header);
        let (visibility, name) = (unlinted_visibility(visibility), unlinted(name));
        let bounds = declared.generics.iter().map(|generic| {
            let (parameter, auto) =
                (self.parameter(generic), (generic.bound == Bound::Unsigned).then(|| code!(+ ::limbfuse::Unsigned)));
            code!(#parameter #auto)
        });
        let (bounds, names) = (code!(<#(#bounds),*>), self.arguments(&declared.generics));
        let combiner = kernel.combiner.iter().flat_map(|&id| &self.program.instances[id].constraints);
        let mut needs = self.needs_to_run(
            &declared.generics,
            &[],
            &Vec::from_iter(function.constraints.iter().chain(combiner).cloned()),
        );
        needs.widths.extend(
            self.needs(&declared.generics, &[], function.stored_types().chain(function.scratch().map(|each| &each.ty)))
                .widths,
        );
        let types = declared.generics.iter().filter(|generic| !matches!(generic.bound, Bound::Number(_)));
        let (generic_names, clause) = (types.map(|generic| self.generic_name(generic)), self.where_clause(&needs));
        let public = code! {
            #(#attributes)*
            #[derive(::core::clone::Clone)]
            #visibility struct #name #bounds {
                kernel: ::limbfuse::__private::Kernel,
                widths: ::core::marker::PhantomData<(#(#generic_names,)*)>,
            }
        };
        let form: Form = if kernel.device.is_fused() { Form::Combining } else { Form::Whole };
        let (source, definition, runs) = (cuda(form), self.definition(kernel, cuda), self.runs(function));
        let (result, str) = (code!(::core::result::Result), code!(::core::primitive::str));
        let private = code! {
            impl #bounds #name #names #clause {
                /// The generated CUDA C++.
                pub const CUDA_SOURCE: &'static #str = #source;

                /// Compiles the kernel for a device, unless a cache has it.
                pub fn load(device: &::limbfuse::Device) -> #result<Self, ::limbfuse::Error> {
                    Self::load_with(device, ::limbfuse::LoadOptions::new())
                }
                /// The same, with a batch size, lanes or a block size.
                pub fn load_with(device: &::limbfuse::Device, options: ::limbfuse::LoadOptions) -> #result<Self, ::limbfuse::Error> {
                    ::limbfuse::__private::Kernel::load(<Self as ::limbfuse::Loadable>::__definition(), device, options).map(<Self as ::limbfuse::Loadable>::__wrap)
                }
                /// Fills the disk cache for an architecture such as `sm_90`. It needs NVRTC, but no GPU.
                pub fn precompile(architecture: &#str, options: ::limbfuse::LoadOptions) -> #result<::limbfuse::KernelInfo, ::limbfuse::Error> {
                    ::limbfuse::__private::Kernel::precompile(<Self as ::limbfuse::Loadable>::__definition(), architecture, options)
                }
                /// Its lanes and engines and the reason for them, its registers, spills and JIT time.
                pub fn info(&self) -> &::limbfuse::KernelInfo {
                    self.kernel.info()
                }
                #runs
            }
            impl #bounds ::limbfuse::Loadable for #name #names #clause {
                fn __definition() -> ::limbfuse::__private::Definition {
                    #definition
                }
                fn __wrap(kernel: ::limbfuse::__private::Kernel) -> Self {
                    Self { kernel, widths: ::core::marker::PhantomData }
                }
            }
            impl #bounds ::core::fmt::Debug for #name #names #clause {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(&self.kernel, formatter)
                }
            }
        };
        (public, private)
    }

    pub(super) fn parameter_name(&self, function: &Function, index: usize) -> Ident {
        let name: &Ident = &function.parameters[index].name;
        let is_repeated: bool =
            function.parameters[..index].iter().skip(function.has_receiver.into()).any(|earlier| earlier.name == *name);
        // Rust would take the name of a constant or a struct for a pattern.
        let is_value = |item: &Item| matches!(item, Item::Constant(_) | Item::Struct(_));
        let is_taken: bool = self.program.names.get(&name.to_string()).is_some_and(|items| items.iter().any(is_value));
        match index {
            0 if function.has_receiver => Ident::new("self", Span::mixed_site()),
            _ if is_repeated || is_taken => hidden("argument_", index),
            _ => unlinted(name),
        }
    }
}

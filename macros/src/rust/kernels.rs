//! A kernel's struct on the host: how it loads, and the forms in which it runs.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;
use syn::ext::IdentExt;

use super::{Emitted, Emitter, hidden, unlinted, unlinted_visibility};
use crate::ir::{Form, Function, Header, Item, Kernel, Parameter, Reference};
use crate::types::{Bound, Type};

/// Where a form of `run` takes its batches and tables from.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    Anywhere,
    /// What is written must stay on the device, since nothing waits to copy it back.
    WritesOnDevice,
    OnHost,
}

/// Parameters of a method, each with the `Argument` that it becomes.
type Passed = (Vec<TokenStream>, Vec<TokenStream>);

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
        let mut needs = self.needs_to_run(&declared.generics, &[], &function.constraints);
        needs.widths.extend(self.needs(&declared.generics, &[], function.stored_types()).widths);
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
        let (source, definition, runs) = (cuda(Form::Whole), self.definition(kernel, cuda), self.runs(function));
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

    fn data(
        &self,
        name: &Ident,
        element: &Type,
        role: &str,
        is_written: bool,
        data: Data,
    ) -> (TokenStream, TokenStream) {
        let (ty, label, role) = (self.ty(element), name.unraw().to_string(), Ident::new(role, Span::call_site()));
        let (source, method) =
            if is_written { (code!(SourceMut), code!(argument_mut)) } else { (code!(Source), code!(argument)) };
        let holder = match data {
            Data::OnHost => code!([#ty]),
            Data::WritesOnDevice if is_written => code!(::limbfuse::Buffer<#ty>),
            _ => code!((impl ::limbfuse::#source<#ty> + ?::core::marker::Sized)),
        };
        let mutability = is_written.then(|| code!(mut));
        (
            code!(#name: &#mutability #holder),
            code!(::limbfuse::#source::<#ty>::#method(#name, #label, ::limbfuse::__private::Role::#role)),
        )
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

    fn inputs(&self, kernel: &Function, data: Data) -> Passed {
        let input = |(index, parameter): (usize, &Parameter)| {
            let name: &Ident = &self.parameter_name(kernel, index);
            let is_written = parameter.reference == Reference::Mutable;
            match parameter.table_element() {
                Some(element) => self.data(name, element, "Table", is_written, data),
                None if parameter.is_per_instance() => self.data(name, &parameter.ty, "Each", is_written, data),
                None => {
                    let (ty, label) = (self.ty(&parameter.ty), name.unraw().to_string());
                    (code!(#name: &#ty), code!(::limbfuse::__private::Argument::shared(#label, #name)))
                }
            }
        };
        kernel.parameters.iter().enumerate().map(input).unzip()
    }

    /// Each call of the runtime is sound because its arguments are made here, from the kernel's signature.
    fn runs(&self, kernel: &Function) -> TokenStream {
        let outputs = kernel.outputs();
        let names: Vec<Ident> = (0..outputs.len())
            .map(|index| if outputs.len() == 1 { Ident::new("out", Span::mixed_site()) } else { hidden("out_", index) })
            .collect();
        let types: Vec<TokenStream> = outputs.iter().map(|ty| self.ty(ty)).collect();
        let written = |data: Data| -> Passed {
            names.iter().zip(outputs).map(|(name, ty)| self.data(name, ty, "Output", true, data)).unzip()
        };
        let grouped = |parts: TokenStream| if let Type::Tuple(_) = kernel.result { code!((#parts)) } else { parts };
        let comma = matches!(&kernel.result, Type::Tuple(parts) if !parts.is_empty()).then(|| code!(,));
        let results = grouped(code!(#(#names),* #comma));
        let (buffers, vectors) = (
            grouped(code!(#(::limbfuse::Buffer<#types>),* #comma)),
            grouped(code!(#(::std::vec::Vec<#types>),* #comma)),
        );

        let takes_count = !kernel.parameters.iter().any(Parameter::is_per_instance);
        let count = takes_count.then(|| code!(count: ::core::primitive::usize,));
        let given =
            if takes_count { code!(::core::option::Option::Some(count)) } else { code!(::core::option::Option::None) };
        let promise = "\n\n# Safety\nNo element of a `&mut [T]` is written by one instance and touched by another.";
        let start = if kernel.is_unsafe { quote!(#[doc = #promise] pub unsafe fn) } else { quote!(pub fn) };
        let (result, error, unsafety) = (code!(::core::result::Result), code!(::limbfuse::Error), quote!(unsafe));

        let ((inputs, arguments), (outs, out_arguments)) =
            (self.inputs(kernel, Data::Anywhere), written(Data::Anywhere));
        let mut methods = code! {
            /// Runs every instance, waits, and reports the lowest one that failed.
            #start run(&self, #count #(#inputs),*) -> #result<#buffers, #error> {
                let instances = self.kernel.count(#given, &[#(#arguments),*])?;
                #(let mut #names: ::limbfuse::Buffer<#types> = self.kernel.output(instances)?;)*
                {
                    #(let #names = &mut #names;)*
                    #unsafety { self.kernel.run(#given, &mut [#(#arguments,)* #(#out_arguments),*]) }?;
                }
                #result::Ok(#results)
            }
            /// As `run`, into room that the caller has.
            #start run_into(&self, #count #(#inputs,)* #(#outs),*) -> #result<(), #error> {
                #unsafety { self.kernel.run(#given, &mut [#(#arguments,)* #(#out_arguments),*]) }
            }
        };
        let (inputs, outs) = (self.inputs(kernel, Data::WritesOnDevice).0, written(Data::WritesOnDevice).0);
        methods.extend(code! {
            /// As `run_into`, without waiting.
            #start enqueue(&self, #count #(#inputs,)* #(#outs),*) -> #result<::limbfuse::Pending, #error> {
                #unsafety { self.kernel.enqueue(#given, &mut [#(#arguments,)* #(#out_arguments),*]) }
            }
        });
        let inputs = self.inputs(kernel, Data::OnHost).0;
        methods.extend((!kernel.parameters.iter().any(Parameter::scatters)).then(|| code! {
            /// As `run`, from host memory to host memory in chunks, so that the batch may exceed the device's memory.
            #start run_streamed(&self, streaming: &::limbfuse::Streaming<'_>, #count #(#inputs),*) -> #result<#vectors, #error> {
                let instances = self.kernel.count(#given, &[#(#arguments),*])?;
                #(let mut #names: ::std::vec::Vec<#types> = ::limbfuse::__private::host_output(instances)?;)*
                {
                    #(let #names = &mut #names;)*
                    #unsafety { self.kernel.run_streamed(streaming, instances, &mut [#(#arguments,)* #(#out_arguments),*]) }?;
                }
                #result::Ok(#results)
            }
        }));
        methods
    }
}

//! The forms in which a kernel runs.
//!
//! Each call of the runtime is sound because its arguments are made here, from the kernel's signature.

use limbfuse_core::kind::Kind;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;
use syn::ext::IdentExt;

use super::definition::optional;
use super::{Emitter, hidden};
use crate::ir::{Function, OPTION, Parameter};
use crate::types::Type;

const PROMISE: &str = "\n\n# Safety\nNo element of a `&mut [T]` or of a block's `&mut` scratch is written by one \
    instance and touched by another, unless they are of one block and a barrier lies between.";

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

/// What all forms have.
struct Forms<'a, 'b> {
    emitter: &'a Emitter<'b>,
    kernel: &'a Function,
    /// Up to a method's name.
    start: TokenStream,
    /// The count of instances, if the caller gives it.
    given: TokenStream,
    /// The elements of the buffers that a run gives.
    outputs: Vec<Type>,
    names: Vec<Ident>,
}

impl Emitter<'_> {
    pub(super) fn runs(&self, kernel: &Function) -> TokenStream {
        let outputs: Vec<Type> = match (kernel.kind, kernel.outputs()) {
            (Kind::ReduceByKey, [.., value]) => vec![Type::Struct(OPTION, vec![value.clone()])],
            (_, outputs) => outputs.to_vec(),
        };
        let name = |index: usize| {
            if outputs.len() == 1 { Ident::new("out", Span::mixed_site()) } else { hidden("out_", index) }
        };
        let start = if kernel.is_unsafe { quote!(#[doc = #PROMISE] pub unsafe fn) } else { quote!(pub fn) };
        let given: TokenStream = optional(takes_count(kernel).then(|| code!(count)));
        let forms =
            Forms { emitter: self, kernel, start, given, names: (0..outputs.len()).map(name).collect(), outputs };
        let waiting: TokenStream = if kernel.kind == Kind::Filter { forms.filtering() } else { forms.with_buffers() };
        let writes_tables: bool = kernel.given().any(|(_, each)| each.is_written() && !each.is_per_instance());
        let streamed: Option<TokenStream> = (!writes_tables).then(|| forms.streamed());
        code!(#waiting #streamed)
    }
}

fn takes_count(kernel: &Function) -> bool {
    !kernel.parameters.iter().any(Parameter::is_per_instance)
}

impl Forms<'_, '_> {
    fn data(
        &self,
        name: &Ident,
        element: &Type,
        role: &str,
        is_written: bool,
        data: Data,
    ) -> (TokenStream, TokenStream) {
        let (ty, label, role) =
            (self.emitter.ty(element), name.unraw().to_string(), Ident::new(role, Span::call_site()));
        let (source, method) =
            if is_written { (code!(SourceMut), code!(argument_mut)) } else { (code!(Source), code!(argument)) };
        let holder = match data {
            Data::OnHost => code!([#ty]),
            Data::WritesOnDevice if is_written => code!(::limbfuse::Elements<#ty>),
            _ => code!((impl ::limbfuse::#source<#ty> + ?::core::marker::Sized)),
        };
        let mutability = is_written.then(|| code!(mut));
        (
            code!(#name: &#mutability #holder),
            code!(::limbfuse::#source::<#ty>::#method(#name, #label, ::limbfuse::__private::Role::#role)),
        )
    }

    fn inputs(&self, data: Data) -> Passed {
        let input = |(index, parameter): (usize, &Parameter)| {
            let name: &Ident = &self.emitter.parameter_name(self.kernel, index);
            match parameter.table_element() {
                Some(_) => self.data(name, parameter.stored_type(), "Table", parameter.is_written(), data),
                None if parameter.is_per_instance() => {
                    self.data(name, &parameter.ty, "Each", parameter.is_written(), data)
                }
                None => {
                    let (ty, label) = (self.emitter.ty(&parameter.ty), name.unraw().to_string());
                    (code!(#name: &#ty), code!(::limbfuse::__private::Argument::shared(#label, #name)))
                }
            }
        };
        let (mut parameters, mut arguments): Passed = self.kernel.given().map(input).unzip();
        if takes_count(self.kernel) {
            parameters.insert(0, code!(count: ::core::primitive::usize));
        }
        if self.kernel.kind == Kind::ReduceByKey {
            let _hidden = (parameters.pop(), arguments.pop());
            parameters.insert(0, code!(keys: ::core::primitive::usize));
            arguments.push(code!(::limbfuse::__private::Argument::keys(&keys)));
        }
        (parameters, arguments)
    }

    fn written(&self, data: Data) -> Passed {
        let role: &str = if self.kernel.kind.gathers() { "Gathered" } else { "Output" };
        self.names.iter().zip(&self.outputs).map(|(name, ty)| self.data(name, ty, role, true, data)).unzip()
    }

    fn types(&self) -> Vec<TokenStream> {
        self.outputs.iter().map(|ty| self.emitter.ty(ty)).collect()
    }

    /// One for each output, as a tuple where the kernel's result is split.
    fn grouped(&self, parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let parts = parts.into_iter();
        let is_split: bool = matches!(self.kernel.result, Type::Tuple(_)) && !self.kernel.kind.gathers();
        if is_split { code!((#(#parts,)*)) } else { code!(#(#parts)*) }
    }

    fn with_buffers(&self) -> TokenStream {
        let Forms { start, given, names, .. } = self;
        let (result, error, unsafety) = (code!(::core::result::Result), code!(::limbfuse::Error), quote!(unsafe));
        let ((inputs, arguments), (outs, out_arguments)) = (self.inputs(Data::Anywhere), self.written(Data::Anywhere));
        let (queued_inputs, queued_outs) = (self.inputs(Data::WritesOnDevice).0, self.written(Data::WritesOnDevice).0);
        let (types, all) = (self.types(), code!(#given, &mut [#(#arguments,)* #(#out_arguments),*]));
        let buffers: TokenStream = self.grouped(types.iter().map(|ty| code!(::limbfuse::Buffer<#ty>)));
        let results: TokenStream = self.grouped(names.iter().map(|name| code!(#name)));
        code! {
            /// Runs every instance, waits, and reports the lowest one that failed.
            #start run(&self, #(#inputs),*) -> #result<#buffers, #error> {
                let len = self.kernel.output_len(#given, &[#(#arguments),*])?;
                #(let mut #names: ::limbfuse::Buffer<#types> = self.kernel.output(len)?;)*
                {
                    #(let #names = &mut #names;)*
                    #unsafety { self.kernel.run(#all) }?;
                }
                #result::Ok(#results)
            }
            /// As `run`, into room that the caller has.
            #start run_into(&self, #(#inputs,)* #(#outs),*) -> #result<(), #error> {
                #unsafety { self.kernel.run(#all) }
            }
            /// As `run_into`, without waiting.
            #start enqueue(&self, #(#queued_inputs,)* #(#queued_outs),*) -> #result<::limbfuse::Pending, #error> {
                #unsafety { self.kernel.enqueue(#all) }
            }
        }
    }

    fn filtering(&self) -> TokenStream {
        let Forms { start, given, kernel, .. } = self;
        let (result, error, unsafety) = (code!(::core::result::Result), code!(::limbfuse::Error), quote!(unsafe));
        let ((inputs, arguments), ty) = (self.inputs(Data::Anywhere), self.grouped(self.types()));
        // How many instances run is unspecified, and so would be what they write.
        let first = (!kernel.parameters.iter().any(Parameter::is_written)).then(|| {
            code! {
                /// The value of the lowest instance that has one. Later instances may not run, and their failures do not count.
                #start find_first(&self, #(#inputs),*) -> #result<::core::option::Option<#ty>, #error> {
                    #unsafety { self.kernel.find_first(#given, &mut [#(#arguments),*]) }
                }
            }
        });
        code! {
            /// Runs every instance, and gives the values that are `Some`, in order. It reports the lowest one that failed.
            #start run(&self, #(#inputs),*) -> #result<::limbfuse::Buffer<#ty>, #error> {
                #unsafety { self.kernel.filter(#given, &mut [#(#arguments),*]) }
            }
            #first
        }
    }

    fn streamed(&self) -> TokenStream {
        let Forms { start, given, names, .. } = self;
        let (result, error, unsafety) = (code!(::core::result::Result), code!(::limbfuse::Error), quote!(unsafe));
        let ((inputs, arguments), out_arguments, types) =
            (self.inputs(Data::OnHost), self.written(Data::OnHost).1, self.types());
        let vectors: TokenStream = self.grouped(types.iter().map(|ty| code!(::std::vec::Vec<#ty>)));
        let results: TokenStream = self.grouped(names.iter().map(|name| code!(#name)));
        let body: TokenStream = match self.kernel.kind.gathers() {
            true => code!(#unsafety { self.kernel.gather_streamed(streaming, instances, &mut [#(#arguments),*]) }),
            false => code! {
                #(let mut #names: ::std::vec::Vec<#types> = ::limbfuse::__private::host_output(instances)?;)*
                {
                    #(let #names = &mut #names;)*
                    #unsafety { self.kernel.run_streamed(streaming, instances, &mut [#(#arguments,)* #(#out_arguments),*]) }?;
                }
                #result::Ok(#results)
            },
        };
        code! {
            /// As `run`, from host memory to host memory in chunks, so that the batch may exceed the device's memory.
            #start run_streamed(&self, streaming: &::limbfuse::Streaming<'_>, #(#inputs),*) -> #result<#vectors, #error> {
                let instances = self.kernel.count(#given, &[#(#arguments),*])?;
                #body
            }
        }
    }
}

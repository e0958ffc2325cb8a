//! What the runtime is told about a kernel.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::ext::IdentExt;

use super::Emitter;
use crate::ir::{Constraint, ExponentBits, Form, Kernel, Room, Rule, Site, Stages, Task};
use crate::limits::MAX_LOCAL_BYTES;
use crate::types::Type;

fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| code!(::core::option::Option::None), |value| code!(::core::option::Option::Some(#value)))
}

impl Emitter<'_> {
    /// One list for all the block's kernels, which share the functions of the CPU back end.
    pub(super) fn sites(&self) -> TokenStream {
        let sites =
            self.program.sites.iter().filter(|_| self.program.is_valid).map(|Site { operation, line, message }| {
                let message: TokenStream = optional(message.as_ref());
                code!(::limbfuse::__private::Site(#operation, #line, #message))
            });
        code!(static __LIMBFUSE_SITES: &[::limbfuse::__private::Site] = &[#(#sites),*];)
    }

    pub(super) fn definition(&self, kernel: &Kernel, cuda: &dyn Fn(Form) -> String) -> TokenStream {
        if !self.program.is_valid {
            return code!(::core::unreachable!("the block has errors"));
        }
        let function = &self.program.functions[kernel.function];
        let (name, on_cpu) = (function.header.name.unraw().to_string(), self.batch(kernel.function));
        let (is_long, runs_long): (bool, bool) = (kernel.device.is_long, kernel.device.runs_long());
        let device_sites = kernel.device.sites.iter().map(|&site| site as u32);
        let layouts = function.stored_types().map(|ty| self.ty(ty));
        let generics = function.generics.iter().map(|generic| self.generic_name(generic));
        let requirements = kernel.requirements.iter().map(|constraint| self.requirement(constraint));
        let (lanes, widths) = (optional(kernel.lanes), kernel.descriptors.iter().map(|ty| self.bits(ty)));
        let tasks = kernel.device.tasks.iter().map(|task| self.task(task));
        let stages = Some(&kernel.device.stages).filter(|stages| !stages.queues.is_empty());
        let stages: TokenStream = optional(stages.map(|stages| self.stages(stages, &cuda(Form::Staged))));
        let file: String = function.header.name.span().file();
        code! {
            ::limbfuse::__private::Definition {
                name: #name,
                file: #file,
                source: Self::CUDA_SOURCE,
                on_cpu: #on_cpu,
                sites: __LIMBFUSE_SITES,
                device_sites: &[#(#device_sites),*],
                layouts: ::std::vec![#(<#layouts as ::limbfuse::Element>::LAYOUT),*],
                generics: ::std::vec![#(::limbfuse::__private::describe::<#generics>()),*],
                requirements: ::std::vec![#(#requirements),*],
                lanes: #lanes,
                widths: ::std::vec![#(#widths),*],
                tasks: ::std::vec![#(#tasks),*],
                stages: #stages,
                is_long: #is_long,
                runs_long: #runs_long,
            }
        }
    }

    /// The width of a descriptor or a scalar.
    fn bits(&self, ty: &Type) -> TokenStream {
        if let Type::Scalar(scalar) = ty {
            return quote::ToTokens::to_token_stream(&scalar.bits());
        }
        let descriptor: TokenStream = self.ty(ty);
        code!(<#descriptor as ::limbfuse::Descriptor>::BITS)
    }

    fn task(&self, Task { work, descriptor, multiplies, exponent, queue, times }: &Task) -> TokenStream {
        let exponent_bits: TokenStream = match exponent {
            None => code!(0),
            Some(ExponentBits::Known(bits)) => code!(#bits),
            Some(ExponentBits::WidthOf(descriptor)) => self.bits(descriptor),
        };
        let (work, bits, queue) = (format_ident!("{}", work.name()), self.bits(descriptor), optional(*queue));
        code! {
            ::limbfuse::__private::Task {
                work: ::limbfuse::__private::Work::#work,
                bits: #bits,
                multiplies: #multiplies,
                exponent_bits: #exponent_bits,
                queue: #queue,
                times: #times,
            }
        }
    }

    fn stages(&self, Stages { queues, most_pauses, stack, moves, .. }: &Stages, source: &str) -> TokenStream {
        let exponent_widths = queues.iter().map(|queue| self.bits(&queue.exponent));
        let (most_pauses, Room { fixed, generic_numbers }) = (optional(*most_pauses), stack);
        code! {
            ::limbfuse::__private::Stages {
                source: #source,
                exponent_widths: ::std::vec![#(#exponent_widths),*],
                most_pauses: #most_pauses,
                moves: #moves,
                stack_bytes: #fixed,
                generics_on_stack: #generic_numbers,
            }
        }
    }

    fn requirement(&self, constraint: &Constraint) -> TokenStream {
        let size = |ty: &Type| {
            let ty = self.ty(ty);
            code!(::core::mem::size_of::<#ty>())
        };
        let number = |bytes: u64| quote::ToTokens::to_token_stream(&(bytes as usize));
        let (left, relation, right) = match &constraint.rule {
            Rule::Holds(ty, literal) => (number(literal.bits().div_ceil(8)), code!(<=), size(ty)),
            Rule::NoWider(narrow, wide) => (size(narrow), code!(<=), size(wide)),
            Rule::HalfOf(half, whole) => (size(half), code!(* 2 ==), size(whole)),
            Rule::SmallEnough(ty) => (size(ty), code!(<=), number(MAX_LOCAL_BYTES)),
        };
        let message = &constraint.message;
        code!(::limbfuse::__private::Requirement(#left #relation #right, #message))
    }
}

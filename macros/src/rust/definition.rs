//! What the runtime is told about a kernel.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::ext::IdentExt;

use super::Emitter;
use crate::ir::{Constraint, ExponentBits, Form, Kernel, Room, Rule, Stages, Task, Text};
use crate::limits::MAX_LOCAL_BYTES;
use crate::types::{Bound, Derivation, Type};

pub(super) fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| code!(::core::option::Option::None), |value| code!(::core::option::Option::Some(#value)))
}

/// The `String` for a tuple of values.
pub(super) fn filled(text: &Text, ty: &Type, values: &TokenStream) -> TokenStream {
    let (format, positions) = (&text.format, (0..ty.children().len()).map(syn::Index::from));
    code!(::std::format!(#format, #(#values.#positions),*))
}

impl Emitter<'_> {
    pub(super) fn definition(&self, kernel: &Kernel, cuda: &dyn Fn(Form) -> String) -> TokenStream {
        let Some(instance) = kernel.instance.filter(|_| self.program.is_valid) else {
            return code!(::core::unreachable!("the block has errors"));
        };
        let (function, root) = (&self.program.instances[instance], instance as u32);
        let (name, on_cpu) = (function.header.name.unraw().to_string(), self.batch(instance));
        let (is_long, runs_long): (bool, bool) = (kernel.device.is_long, kernel.device.runs_long());
        let has_secrets: bool = kernel.device.has_secrets;
        let device_sites = kernel.device.sites.iter().map(|site| self.site_number(site));
        let texts = kernel.device.texts.iter().map(|(text, values)| self.text(text, values));
        let layouts = function.stored_types().map(|ty| self.ty(ty));
        let generics = function.generics.iter().map(|generic| {
            let name: syn::Ident = self.generic_name(generic);
            match generic.bound {
                Bound::Field => code!(of_field::<#name>()),
                Bound::Number(_) => code!(Number(#name as ::core::primitive::u64)),
                _ => code!(Uint(::limbfuse::__private::describe::<#name>())),
            }
        });
        let combiner_constraints = kernel.combiner.iter().flat_map(|&id| &self.program.instances[id].constraints);
        let requirements =
            function.constraints.iter().chain(combiner_constraints).map(|constraint| self.requirement(constraint));
        let (lanes, widths) = (optional(kernel.lanes), kernel.descriptors.iter().map(|ty| self.bits(ty)));
        let tasks = kernel.device.tasks.iter().map(|task| self.task(task));
        let stages = Some(&kernel.device.stages).filter(|stages| !stages.queues.is_empty());
        let stages: TokenStream = optional(stages.map(|stages| self.stages(stages, &cuda(Form::Staged))));
        let kind: TokenStream = format!("{:?}", function.kind).parse().unwrap_or_default();
        let combiner: TokenStream =
            optional(kernel.combiner.map(|combiner| self.combiner(kernel, instance, combiner, cuda)));
        let scratch_sizes = function.scratch().map(|parameter| {
            let ty: TokenStream = self.mirror(&parameter.ty);
            if parameter.ty.has_atomic() {
                code!(::core::mem::size_of::<#ty>())
            } else {
                code!(<#ty as ::limbfuse::Element>::LAYOUT.0)
            }
        });
        code! {
            ::limbfuse::__private::Definition {
                name: #name,
                kind: ::limbfuse::__private::Kind::#kind,
                combiner: #combiner,
                scratch_sizes: ::std::vec![#(#scratch_sizes),*],
                source: Self::CUDA_SOURCE,
                on_cpu: #on_cpu,
                places: &__LIMBFUSE_PLACES,
                root: #root,
                texts: ::std::vec![#(#texts),*],
                device_sites: &[#(#device_sites),*],
                layouts: ::std::vec![#(<#layouts as ::limbfuse::Element>::LAYOUT),*],
                generics: ::std::vec![#(::limbfuse::__private::TypeArgument::#generics),*],
                requirements: ::std::vec![#(#requirements),*],
                lanes: #lanes,
                widths: ::std::vec![#(#widths),*],
                tasks: ::std::vec![#(#tasks),*],
                stages: #stages,
                is_long: #is_long,
                runs_long: #runs_long,
                has_secrets: #has_secrets,
            }
        }
    }

    fn combiner(&self, kernel: &Kernel, body: usize, combiner: usize, cuda: &dyn Fn(Form) -> String) -> TokenStream {
        let source: TokenStream = optional((!kernel.device.is_fused()).then(|| cuda(Form::Combining)));
        let (on_cpu, root, is_light) =
            (self.combining_pass(body, combiner), combiner as u32, kernel.device.combines_lightly());
        code!(::limbfuse::__private::Combiner { source: #source, on_cpu: #on_cpu, root: #root, is_light: #is_light })
    }

    /// The width of a descriptor or a scalar.
    fn bits(&self, ty: &Type) -> TokenStream {
        if let Type::Scalar(scalar) = ty {
            return quote::ToTokens::to_token_stream(&scalar.bits());
        }
        let descriptor: TokenStream = self.mirror(ty);
        code!(<#descriptor as ::limbfuse::Descriptor>::BITS)
    }

    fn text(&self, text: &Text, values: &Type) -> TokenStream {
        let (stream, ty, filled) = (
            format_ident!("{}", format!("{:?}", text.stream)),
            self.mirror(values),
            filled(text, values, &code!(__values)),
        );
        code! {
            ::limbfuse::__private::Text {
                stream: ::limbfuse::__private::Stream::#stream,
                bytes: <#ty as ::limbfuse::Element>::LAYOUT.0,
                fill: |__bytes| <#ty as ::limbfuse::Element>::decode(__bytes).map(|__values| #filled),
            }
        }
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
        let are_secret = queues.iter().map(|queue| queue.secret.is_some());
        let (most_pauses, Room { fixed, generic_numbers }) = (optional(*most_pauses), stack);
        code! {
            ::limbfuse::__private::Stages {
                source: #source,
                exponent_widths: ::std::vec![#(#exponent_widths),*],
                are_secret: &[#(#are_secret),*],
                most_pauses: #most_pauses,
                moves: #moves,
                stack_bytes: #fixed,
                generics_on_stack: #generic_numbers,
            }
        }
    }

    pub(super) fn requirement(&self, Constraint { rule, message, .. }: &Constraint) -> TokenStream {
        let size = |ty: &Type| {
            let ty: TokenStream = self.mirror(ty);
            code!(<#ty as ::limbfuse::Element>::LAYOUT.0)
        };
        let number = |bytes: u64| quote::ToTokens::to_token_stream(&(bytes as usize));
        let (left, relation, right) = match rule {
            Rule::Holds(ty, literal) if ty.is_field() => {
                let (field, limbs) = (self.ty(ty), literal.to_u32_digits());
                let modulus: TokenStream = code!(<#field as ::limbfuse::__private::FieldConstants>::MODULUS);
                (
                    code!(::limbfuse::BigUint::from_slice(&[#(#limbs),*])),
                    code!(<),
                    code!(::core::convert::Into::<::limbfuse::BigUint>::into(#modulus)),
                )
            }
            Rule::Holds(ty, literal) => (number(literal.bits().div_ceil(8)), code!(<=), size(ty)),
            Rule::NoWider(narrow, wide) => (size(narrow), code!(<=), size(wide)),
            Rule::HalfOf(half, whole) => (size(half), code!(* 2 ==), size(whole)),
            Rule::SmallEnough(ty) => (size(ty), code!(<=), number(MAX_LOCAL_BYTES)),
            Rule::Exists(double @ Type::Derived(Derivation::Double, base)) => (size(base), code!(* 2 ==), size(double)),
            Rule::Exists(half @ Type::Derived(Derivation::Half, base)) => (size(half), code!(* 2 ==), size(base)),
            Rule::Exists(Type::Array(_, len)) => (number(0), code!(<), self.ty(len)),
            // rustc sees to a width, and on the host a `Result` can be compared.
            Rule::Exists(_) | Rule::Comparable(_) => (code!(), code!(true), code!()),
        };
        code!(::limbfuse::__private::Requirement(#left #relation #right, #message))
    }
}

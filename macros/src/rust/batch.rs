//! The CPU back end's entries to a kernel, which read an instance's arguments and store its results.

use limbfuse_core::kind::Kind;
use proc_macro2::TokenStream;
use syn::Ident;
use syn::ext::IdentExt;

use super::{Emitter, hidden};
use crate::ir::{Function, Parameter, Passing};
use crate::types::Type;

impl Emitter<'_> {
    /// A size that divides the offset of every part of a value that an instance can touch alone.
    fn granule(&self, ty: &Type, is_in_struct: bool) -> TokenStream {
        let (own, parts): (TokenStream, Vec<Type>) = (self.mirror(ty), self.program.parts(ty));
        match ty {
            Type::Array(element, _) | Type::Slice(element) => self.granule(element, is_in_struct),
            _ if parts.is_empty() && !is_in_struct => code!(::core::mem::size_of::<#own>()),
            _ => {
                let parts = parts.iter().map(|part| self.granule(part, true));
                code!(::core::mem::align_of::<#own>() #(.min(#parts))*)
            }
        }
    }

    /// The statement that takes the argument at this position, and what an instance passes on for it.
    fn argument(&self, parameter: &Parameter, at: usize, all: &Ident) -> (TokenStream, TokenStream) {
        let ty: TokenStream = self.mirror(parameter.table_element().unwrap_or(&parameter.ty));
        let (name, granule) =
            (parameter.name.unraw().to_string(), parameter.may_race().then(|| self.granule(&parameter.ty, false)));
        let position = if parameter.is_per_instance() { code!(__position) } else { code!(0) };
        let (taken, passed): (TokenStream, TokenStream) = match (parameter.passing, &parameter.ty) {
            (_, Type::Array(element, len)) if parameter.is_scratch => {
                match (element.has_atomic(), self.mirror(element)) {
                    (true, atomic) => {
                        let len: TokenStream = self.ty(len);
                        (code!([const { #atomic::new(0) }; #len]), code!(&#all))
                    }
                    (false, element) => (
                        code!(__batch.scratch::<#ty>(#name, ::core::mem::size_of::<#element>(), #granule)),
                        code!(&mut *#all.alias()),
                    ),
                }
            }
            _ if parameter.scatters() => {
                (code!(__batch.scattered::<#ty>(#at, #name, #granule)?), code!(&mut *#all.alias()))
            }
            (_, table) if table.has_atomic() => (code!(__batch.atomics::<#ty>(#at)), code!(#all)),
            (_, Type::Slice(_)) => (code!(__batch.borrowed::<#ty>(#at)?), code!(&#all)),
            (Passing::Borrowed, _) => (code!(__batch.borrowed::<#ty>(#at)?), code!(&#all[#position])),
            (Passing::Value, _) => (code!(__batch.each::<#ty>(#at)), code!(#all.get(#position))),
            (Passing::BorrowedMut, _) => (code!(__batch.updated::<#ty>(#at)), code!(#all.get(__position))),
        };
        (code!(let #all = #taken;), passed)
    }

    /// What stores an instance's `__result`.
    fn stores(&self, kernel: &Function) -> TokenStream {
        let first: usize = kernel.given().count();
        match (kernel.kind, &kernel.result) {
            (Kind::Filter, _) => code!(if __result.0 != 0 { __batch.add_hit(#first, __position, __result.1); }),
            (Kind::Map | Kind::Block(_) | Kind::ReduceByKey, Type::Tuple(parts)) => {
                let (arguments, parts) = (first..first + parts.len(), (0..parts.len()).map(syn::Index::from));
                code!(#(__batch.store(#arguments, __position, &[__result.#parts]);)*)
            }
            _ => code!(__batch.store(#first, __position, &[__result]);),
        }
    }

    /// A closure for `Definition::on_cpu`.
    pub(super) fn batch(&self, id: usize) -> TokenStream {
        let kernel: &Function = &self.program.instances[id];
        let [mut reads, mut scratch, mut copies, mut updates]: [TokenStream; 4] = Default::default();
        let (mut arguments, mut updated): (Vec<TokenStream>, Vec<Ident>) = Default::default();
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let (all, copy) = (hidden("__all_", index), hidden("__copy_", index));
            let (taking, passed) = self.argument(parameter, kernel.given().filter(|each| each.0 < index).count(), &all);
            if parameter.is_scratch { &mut scratch } else { &mut reads }.extend(taking);
            arguments.push(if parameter.is_copied() { code!(&mut #copy) } else { passed.clone() });
            if parameter.is_copied() {
                copies.extend(code!(let mut #copy = #passed;));
                updates.extend(code!(#all.set(__position, &#copy);));
                updated.push(copy);
            }
        }
        let mut call: TokenStream = self.call(id, arguments);
        if let Type::Result(_) = kernel.result {
            call = code!(::limbfuse::__private::steps::caught(#call));
            updates = code!(if __result.is_ok() { #updates });
        }
        let stores: TokenStream = self.stores(kernel);
        let instance: TokenStream =
            code!(|__position, __instance| { #copies ::core::result::Result::Ok((#call?, #(#updated),*)) });
        let keep: TokenStream = code!(|__batch, __position, (__result, #(#updated),*)| { #stores #updates });
        let all: TokenStream = match kernel.kind {
            Kind::Block(size) => {
                code!(for __block in __batch.blocks(#size) { #scratch __batch.in_turns(__block, async #instance, #keep); })
            }
            _ if kernel.parameters.iter().any(Parameter::scatters) => code!(__batch.in_order(#instance, #keep);),
            _ => code!(__batch.in_parallel(#instance, #keep);),
        };
        code!(|__batch| { #reads #all ::core::result::Result::Ok(()) })
    }

    /// A closure for `Combiner::on_cpu`.
    pub(super) fn combining_pass(&self, kernel: usize, combiner: usize) -> TokenStream {
        let shared = self.program.instances[kernel].shared_with_combiner();
        let (reads, arguments): (TokenStream, Vec<TokenStream>) =
            shared.map(|(index, parameter)| self.argument(parameter, index, &hidden("__all_", index))).unzip();
        let call: TokenStream = self.call(combiner, [code!(__left), code!(__right)].into_iter().chain(arguments));
        code!(|__batch, __pass| { #reads __batch.combine(__pass, |__instance, __left, __right| #call) })
    }
}

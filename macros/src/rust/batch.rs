//! The CPU back end's entry to a kernel, which reads an instance's arguments and stores its results.

use proc_macro2::TokenStream;

use super::functions::function_name;
use super::{Emitter, hidden};
use crate::ir::{Parameter, Passing};
use crate::types::Type;

impl Emitter<'_> {
    /// A closure for `Definition::on_cpu`.
    pub(super) fn batch(&self, id: usize) -> TokenStream {
        let kernel = &self.program.functions[id];
        let [mut reads, mut copies, mut updates, mut scattered]: [TokenStream; 4] = Default::default();
        let (mut arguments, mut updated) = (Vec::new(), Vec::new());
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let (all, ty) = (hidden("__all_", index), self.ty(parameter.table_element().unwrap_or(&parameter.ty)));
            reads.extend(code!(let mut #all: ::std::vec::Vec<#ty> = __batch.values(#index)?;));
            let position = if parameter.is_per_instance() { code!(__position) } else { code!(0) };
            arguments.push(match parameter.passing {
                _ if parameter.scatters() => {
                    scattered.extend(code!(__batch.store(#index, 0, &#all);));
                    code!(&mut #all)
                }
                _ if parameter.table_element().is_some() => code!(&#all),
                Passing::Value => code!(#all[#position]),
                Passing::Borrowed => code!(&#all[#position]),
                Passing::BorrowedMut => {
                    let copy = hidden("__copy_", index);
                    copies.extend(code!(let mut #copy: #ty = #all[__position];));
                    updates.extend(code!(__batch.store(#index, __position, &[#copy]);));
                    updated.push(copy.clone());
                    code!(&mut #copy)
                }
            });
        }
        let (function, generics) =
            (function_name(id), kernel.generics.iter().map(|generic| self.generic_name(generic)));
        let mut call = code!(#function::<#(#generics),*>(__instance, #(#arguments),*));
        if let Type::Result(_) = kernel.result {
            call = code!(::limbfuse::__private::steps::caught(#call));
            updates = code!(if __result.is_ok() { #updates });
        }
        let outputs = (0..kernel.outputs().len()).map(|index| {
            let (argument, part) = (kernel.parameters.len() + index, syn::Index::from(index));
            let value = if let Type::Tuple(_) = kernel.result { code!(__result.#part) } else { code!(__result) };
            code!(__batch.store(#argument, __position, &[#value]);)
        });
        let order =
            if kernel.parameters.iter().any(Parameter::scatters) { code!(in_order) } else { code!(in_parallel) };
        code! {
            |__batch| {
                #reads
                __batch.#order(
                    |__position, __instance| {
                        #copies
                        ::core::result::Result::Ok((#call?, #(#updated),*))
                    },
                    |__batch, __position, (__result, #(#updated),*)| {
                        #(#outputs)*
                        #updates
                    },
                );
                #scattered
                ::core::result::Result::Ok(())
            }
        }
    }
}

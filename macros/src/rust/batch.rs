//! The CPU back end's entry to a kernel, which reads an instance's arguments and stores its results.

use proc_macro2::TokenStream;

use super::functions::function_name;
use super::{Emitter, hidden};
use crate::ir::{Parameter, Passing};
use crate::types::Type;

impl Emitter<'_> {
    /// A closure for `Definition::on_cpu`.
    pub(super) fn batch(&self, id: usize) -> TokenStream {
        let kernel = &self.program.instances[id];
        let [mut reads, mut copies, mut updates]: [TokenStream; 3] = Default::default();
        let (mut arguments, mut updated) = (Vec::new(), Vec::new());
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let (all, ty) = (hidden("__all_", index), self.mirror(parameter.table_element().unwrap_or(&parameter.ty)));
            let is_table = parameter.table_element().is_some();
            reads.extend(match parameter.passing {
                _ if parameter.scatters() => code!(let mut #all = __batch.scattered::<#ty>(#index)?;),
                Passing::Value => code!(let #all = __batch.elements::<#ty>(#index);),
                Passing::BorrowedMut => code!(let #all = __batch.updated::<#ty>(#index);),
                _ => code!(let #all = __batch.borrowed::<#ty>(#index)?;),
            });
            let position = if parameter.is_per_instance() { code!(__position) } else { code!(0) };
            arguments.push(match parameter.passing {
                _ if parameter.scatters() => code!(#all.values()),
                _ if is_table => code!(&#all),
                Passing::Value => code!(#all.get(#position)),
                Passing::Borrowed => code!(&#all[#position]),
                Passing::BorrowedMut => {
                    let copy = hidden("__copy_", index);
                    copies.extend(code!(let mut #copy: #ty = #all.get(__position);));
                    updates.extend(code!(#all.set(__position, &#copy);));
                    updated.push(copy.clone());
                    code!(&mut #copy)
                }
            });
        }
        let (function, generics) = (function_name(id), self.arguments(&kernel.generics));
        let mut call = code!(#function::#generics(__instance, #(#arguments),*));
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
                ::core::result::Result::Ok(())
            }
        }
    }
}

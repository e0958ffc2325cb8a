//! The tables from which the runtime says where an instance failed, and by which calls it got there.

use std::rc::Rc;

use proc_macro2::TokenStream;

use super::Emitter;
use super::definition::optional;
use crate::ir::{Site, Value, each_value};

impl Emitter<'_> {
    /// One numbering for all the block's kernels, which share the functions of the CPU back end.
    pub(super) fn site_number(&self, site: &Rc<Site>) -> u32 {
        let mut numbers = self.sites.borrow_mut();
        let next: u32 = numbers.len() as u32;
        *numbers.entry(site.clone()).or_insert(next)
    }

    /// Those that can fail. The pieces of a function count as the function.
    fn calls_in(&self, instance: usize, calls: &mut Vec<TokenStream>) {
        for (_, value) in each_value(&self.program.instances[instance].code.statements) {
            match (value, value.callee()) {
                (Value::Call { site: None, .. }, Some(piece)) => self.calls_in(piece, calls),
                (Value::Call { site: Some(site), path: path @ 1.., .. }, Some(callee)) => {
                    let (callee, site) = (callee as u32, self.site_number(site));
                    calls.push(code!(#path, #callee, #site));
                }
                _ => {}
            }
        }
    }

    /// After all else, which numbers the sites.
    pub(super) fn places(&self, instances: &[usize]) -> TokenStream {
        let mut calls: Vec<TokenStream> = Vec::new();
        for &instance in instances {
            let (mut own, caller) = (Vec::new(), instance as u32);
            self.calls_in(instance, &mut own);
            calls.extend(own.iter().map(|call| code!(::limbfuse::__private::Link(#caller, #call))));
        }
        let mut sites: Vec<(Rc<Site>, u32)> = self.sites.take().into_iter().collect();
        sites.sort_by_key(|(_, number)| *number);
        let sites = sites.iter().map(|(site, _)| {
            let place = site.place.map(|(file, line, _)| (&self.program.files[file], line));
            let (operation, place, message) = (
                &site.operation,
                optional(place.map(|(file, line)| code!((#file, #line)))),
                optional(site.message.as_ref()),
            );
            code!(::limbfuse::__private::Site(#operation, #place, #message))
        });
        code! {
            static __LIMBFUSE_PLACES: ::limbfuse::__private::Places = ::limbfuse::__private::Places { sites: &[#(#sites),*], links: &[#(#calls),*] };
        }
    }
}

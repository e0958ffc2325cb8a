//! Checks that the descriptors of one kernel can have one lane count.

use limbfuse_core::descriptor::{Descriptor, MAX_LANE_BITS, fewest_lanes};
use proc_macro2::Span;

use super::Checker;
use crate::types::Type;

impl Checker<'_> {
    /// The lane count that the explicit modes agree on.
    pub fn common_lanes(&mut self, used: &[(Type, Span)]) -> Option<u32> {
        let concrete =
            |(ty, span): &(Type, Span)| if let Type::Uint(descriptor) = ty { Some((*descriptor, *span)) } else { None };
        let used: Vec<(Descriptor, Span)> = used.iter().filter_map(concrete).collect();
        let (first, lanes) = used.iter().find_map(|(descriptor, _)| Some((*descriptor, descriptor.mode.lanes()?)))?;
        let fixed = format!("`{}` is `{}`", self.name(&Type::Uint(first)), first.mode);
        for (other, span) in used {
            let (name, mode, bits) = (self.name(&Type::Uint(other)), other.mode, other.bits);
            if mode.lanes().is_some_and(|own| own != lanes) {
                let problem = format!(
                    "a kernel has one lane count, but `{name}` is `{mode}` and {fixed}; give both one mode, or make one `Auto`"
                );
                self.diagnostics.at(span, problem);
            } else if bits > lanes * MAX_LANE_BITS {
                let fewest = fewest_lanes(bits);
                let problem = format!(
                    "`{name}` needs at least {fewest} lanes, but {fixed}, which fixes the kernel's lanes; make that `Auto`"
                );
                self.diagnostics.at(span, problem);
            }
        }
        Some(lanes)
    }
}

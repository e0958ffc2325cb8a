//! Checks `Uint<BITS, Mode, Policy>`.

use limbfuse_core::descriptor::{
    Descriptor, LANE_COUNTS, LIMB_BITS, MAX_BITS, MAX_LANE_BITS, Mode, Policy, fewest_lanes,
};
use syn::{Expr, GenericArgument, PathSegment};

use super::resolve::{arguments_of, single_segment};
use super::{Checker, Scope};
use crate::diagnostics::suggestion;
use crate::types::{Bound, Derivation, Scalar, Type};

fn segment_of(argument: &GenericArgument) -> Option<&PathSegment> {
    if let GenericArgument::Type(ty) = argument { single_segment(ty) } else { None }
}

impl Checker<'_> {
    pub fn descriptor(&mut self, segment: &PathSegment, scope: &Scope) -> Type {
        let arguments = arguments_of(segment);
        if !(1..=3).contains(&arguments.len()) {
            return self.error(segment, "write `Uint<BITS>`, `Uint<BITS, Mode>` or `Uint<BITS, Mode, Policy>`");
        }
        let bits: Option<u32> = match self.number_argument(arguments[0], scope) {
            Type::Number(bits) => self.width(bits, arguments[0]),
            Type::Error => None,
            width if arguments.len() == 1 && width.bound() == Some(Bound::Number(Scalar::Usize)) => {
                return width.derived(Derivation::Width);
            }
            _ => {
                return self
                    .error(segment, "a generic width is a `const N: usize`, with no mode or policy: write `Uint<N>`");
            }
        };
        let mode = arguments.get(1).map_or(Some(Mode::Auto), |argument| self.mode(argument, scope));
        let policy = arguments.get(2).map_or(Some(Policy::Report), |argument| self.policy(argument));
        let (Some(bits), Some(mode), Some(policy)) = (bits, mode, policy) else { return Type::Error };
        let (limbs, fewest) = (bits / LIMB_BITS, fewest_lanes(bits));
        match mode.lanes() {
            Some(lanes) if lanes < fewest => {
                let most = lanes * MAX_LANE_BITS;
                self.error(arguments[1], format!("`{mode}` holds at most {most} bits, 32 limbs a lane, and this has {bits}; write `Warp<{fewest}>` or `Auto`"))
            }
            Some(lanes) if lanes > limbs => {
                let most = 1 << limbs.ilog2();
                self.error(arguments[1], format!("`{mode}` has more lanes than {bits} bits have limbs ({limbs}); write `Warp<{most}>` or `Auto`"))
            }
            _ if mode.is_cooperative() && policy.traps() => {
                self.error(arguments[2], format!("`{policy}` is thread-only, and the mode is `{mode}`; write `OnErrorReport`, or make the mode `Auto`"))
            }
            _ => Type::Uint(Descriptor { bits, mode, policy }),
        }
    }

    /// syn reads a constant's name in this place as a type.
    pub fn number_argument(&mut self, argument: &GenericArgument, scope: &Scope) -> Type {
        match syn::parse2::<Expr>(quote::quote!(#argument)) {
            Ok(expression) => self.number(&expression, scope),
            Err(_) => self.error(argument, "expected a number"),
        }
    }

    fn width(&mut self, bits: u64, argument: &GenericArgument) -> Option<u32> {
        let problem = if bits == 0 || bits > MAX_BITS.into() {
            format!("a width is from {LIMB_BITS} to {MAX_BITS} bits, and this is {bits}")
        } else if !bits.is_multiple_of(LIMB_BITS.into()) {
            format!(
                "a width is a multiple of {LIMB_BITS} bits; write {} to hold {bits}",
                bits.next_multiple_of(LIMB_BITS.into())
            )
        } else {
            return Some(bits as u32);
        };
        self.error(argument, problem);
        None
    }

    fn mode(&mut self, argument: &GenericArgument, scope: &Scope) -> Option<Mode> {
        let (name, inner) =
            segment_of(argument).map(|segment| (segment.ident.to_string(), arguments_of(segment))).unwrap_or_default();
        match (name.as_str(), inner.as_slice()) {
            ("Auto", []) => return Some(Mode::Auto),
            ("Thread", []) => return Some(Mode::Thread),
            ("Warp", [count]) => match self.number_argument(count, scope) {
                Type::Number(lanes) if LANE_COUNTS.map(u64::from).contains(&lanes) => {
                    return Some(Mode::Warp(lanes as u32));
                }
                Type::Error => Type::Error,
                lanes => {
                    self.error(count, format!("a value has 1, 2, 4, 8, 16 or 32 lanes, not {}", self.name(&lanes)))
                }
            },
            _ if name.starts_with("OnError") => {
                self.error(argument, format!("the mode comes before the policy; write `Auto, {name}`"))
            }
            _ => self.error(argument, "the mode is `Auto`, `Thread` or `Warp<LANES>`"),
        };
        None
    }

    fn policy(&mut self, argument: &GenericArgument) -> Option<Policy> {
        let name = segment_of(argument).map(|segment| segment.ident.to_string()).unwrap_or_default();
        let found = Policy::ALL.into_iter().find(|policy| policy.to_string() == name);
        if found.is_none() {
            let nearest = suggestion(&name, Policy::ALL.map(|policy| policy.to_string()));
            self.error(
                argument,
                format!("the policy is `OnErrorReport`, `OnErrorNone`, `OnErrorTrap` or `OnErrorPrintTrap`{nearest}"),
            );
        }
        found
    }
}

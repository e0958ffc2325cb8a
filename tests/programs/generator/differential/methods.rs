//! The methods of scalars and of `Option`, with arguments at which Rust does not panic.

use super::Generator;
use super::syntax::{Expression, Precedence};
use super::types::{Type, U32};

/// `_` is another value of the type, `#` one from 1 to 16, and `@` any `u32`. Each gives the type or a `bool`, or casts to it.
const ON_ANY: [&str; 34] = [
    "count_zeros()",
    "leading_ones()",
    "trailing_ones()",
    "reverse_bits()",
    "swap_bytes()",
    "rotate_left(@)",
    "rotate_right(@)",
    "wrapping_shl(@)",
    "wrapping_shr(@)",
    "wrapping_pow(@)",
    "wrapping_neg()",
    "wrapping_div(#)",
    "overflowing_add(_).1",
    "overflowing_sub(_).1",
    "overflowing_mul(_).1",
    "checked_add(_).unwrap_or(7)",
    "checked_sub(_).unwrap_or(7)",
    "checked_mul(_).unwrap_or(7)",
    "checked_div(_).unwrap_or(7)",
    "checked_rem(_).is_none()",
    "checked_neg().is_some()",
    "checked_shl(@).unwrap_or(7)",
    "checked_shr(@).or(Some(3)).unwrap()",
    "saturating_add(_)",
    "saturating_sub(_)",
    "saturating_mul(_)",
    "abs_diff(_)",
    "div_euclid(#)",
    "rem_euclid(#)",
    "clamp(#, 99)",
    "max(#).ilog2()",
    "max(#).isqrt()",
    "to_le_bytes()[0]",
    "to_be_bytes()[0]",
];
const ON_UNSIGNED: [&str; 5] =
    ["div_ceil(#)", "next_multiple_of(#)", "is_multiple_of(_)", "is_power_of_two()", "next_power_of_two()"];
const ON_SIGNED: [&str; 5] = ["abs()", "unsigned_abs()", "signum()", "is_negative()", "is_positive()"];

impl Generator {
    pub fn scalar_method(&mut self, name: &'static str, depth: u32) -> Expression {
        let (ty, own) = (Type::Integer(name), if name.starts_with('i') { ON_SIGNED } else { ON_UNSIGNED });
        let (receiver, method) = (self.value(&ty, depth), self.pick(&[&ON_ANY[..], &own].concat()));
        if self.chance(5) {
            let (from, to) = (self.pick(&["le", "be"]), self.pick(&["le", "be"]));
            let bytes = receiver.followed_by(&format!(".to_{to}_bytes()")).text;
            return Expression::postfix(format!("{name}::from_{from}_bytes({bytes})"));
        }
        let filled = match ["(_", "(#", "(@"].into_iter().find(|hole| method.contains(hole)) {
            Some("(_") => method.replace("(_", &format!("({}", self.value(&ty, depth).text)),
            Some("(#") => method.replace('#', &self.divisor(&ty, depth).text),
            Some(_) => method.replace('@', &self.value(&U32, depth).text),
            None => method.to_owned(),
        };
        receiver.followed_by(&format!(".{filled}")).cast(name)
    }

    /// The operator that `operator_impls` gives a struct.
    pub fn overloaded(&mut self, ty: &Type, depth: u32) -> Expression {
        match self.below(3) {
            0 => Expression::prefix("-", &self.value(ty, depth)),
            1 => self.value(&U32, depth).binary("*", &self.value(ty, depth)),
            _ => self.value(ty, depth).binary("+", &self.value(ty, depth)),
        }
    }

    /// It holds, but only after its condition has had its effects.
    pub fn assertion(&mut self, depth: u32) -> String {
        let (condition, trace) = (self.value(&Type::Bool, depth).above(Precedence::Or), self.trace());
        match self.below(3) {
            0 => format!("assert!({condition} || true, \"{{}}\", note(1, {trace}))"),
            1 => format!("assert_eq!({condition} || true, true)"),
            _ => format!("if {condition} && false {{ unreachable!() }}"),
        }
    }
}

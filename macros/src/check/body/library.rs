//! The methods of scalars, `Option`, `Result` and slices that are written in the language itself, one on each line.
//!
//! Each is checked anew where it is called, so a failure in it has the user's line. `T` is the scalar, the descriptor
//! or the element. For a scalar, `W` is its width without a sign, `D` twice that with its sign, and `N` its bytes.

use crate::types::{Scalar, Type};

const INTEGERS: &str = r#"
fn count_zeros(a: T) -> u32 { (!a).count_ones() }
fn leading_ones(a: T) -> u32 { (!a).leading_zeros() }
fn trailing_ones(a: T) -> u32 { (!a).trailing_zeros() }
fn rotate_left(a: T, n: u32) -> T { ((a as W) << n | (a as W) >> n.wrapping_neg()) as T }
fn rotate_right(a: T, n: u32) -> T { ((a as W) >> n | (a as W) << n.wrapping_neg()) as T }
fn wrapping_shl(a: T, n: u32) -> T { a << n }
fn wrapping_shr(a: T, n: u32) -> T { a >> n }
fn wrapping_div(a: T, b: T) -> T { a / b }
fn wrapping_rem(a: T, b: T) -> T { a % b }
fn wrapping_pow(a: T, n: u32) -> T { a.pow(n) }
fn overflowing_add(a: T, b: T) -> (T, bool) { (a + b, (a + b < a) != (b < 0)) }
fn overflowing_sub(a: T, b: T) -> (T, bool) { (a - b, (a - b > a) != (b < 0)) }
fn overflowing_mul(a: T, b: T) -> (T, bool) { (a * b, a != 0 && (a * b / a != b || b < 0 && b == T::MIN && a == !0)) }
fn checked_add(a: T, b: T) -> Option<T> { match a.overflowing_add(b) { (sum, false) => Some(sum), _ => None } }
fn checked_sub(a: T, b: T) -> Option<T> { match a.overflowing_sub(b) { (rest, false) => Some(rest), _ => None } }
fn checked_mul(a: T, b: T) -> Option<T> { match a.overflowing_mul(b) { (product, false) => Some(product), _ => None } }
fn checked_div(a: T, b: T) -> Option<T> { if b == 0 || a < 0 && a == T::MIN && b == !0 { None } else { Some(a / b) } }
fn checked_rem(a: T, b: T) -> Option<T> { if b == 0 || a < 0 && a == T::MIN && b == !0 { None } else { Some(a % b) } }
fn checked_neg(a: T) -> Option<T> { (0 as T).checked_sub(a) }
fn checked_shl(a: T, n: u32) -> Option<T> { if n < T::BITS { Some(a << n) } else { None } }
fn checked_shr(a: T, n: u32) -> Option<T> { if n < T::BITS { Some(a >> n) } else { None } }
fn saturating_add(a: T, b: T) -> T { a.checked_add(b).unwrap_or(if b < 0 { T::MIN } else { T::MAX }) }
fn saturating_sub(a: T, b: T) -> T { a.checked_sub(b).unwrap_or(if b < 0 { T::MAX } else { T::MIN }) }
fn saturating_mul(a: T, b: T) -> T { a.checked_mul(b).unwrap_or(if (a < 0) != (b < 0) { T::MIN } else { T::MAX }) }
fn abs_diff(a: T, b: T) -> W { (a.max(b) - a.min(b)) as W }
fn div_euclid(a: T, b: T) -> T { if a % b >= 0 { a / b } else if b > 0 { a / b - 1 } else { a / b + 1 } }
fn rem_euclid(a: T, b: T) -> T { if a % b >= 0 { a % b } else if b > 0 { a % b + b } else { a % b - b } }
fn clamp(a: T, low: T, high: T) -> T { assert!(low <= high, "the lower end is above the upper"); a.max(low).min(high) }
fn ilog2(a: T) -> u32 { assert!(a > 0, "only a positive number has a logarithm"); T::BITS - 1 - a.leading_zeros() }
fn pow(a: T, n: u32) -> T { let mut power: T = 1; for at in (0..32 - n.leading_zeros()).rev() { power *= power * if n >> at & 1 == 1 { a } else { 1 }; } power }
fn isqrt(a: T) -> T { assert!(a >= 0, "a negative number has no root"); let mut root: W = 0; for at in (0..T::BITS / 2).rev() { let next = root | (1 as W) << at; if next * next <= a as W { root = next; } } root as T }
fn to_le_bytes(a: T) -> [u8; N] { let mut bytes = [0; N]; #[unroll] for at in 0..N { bytes[at] = (a >> 8 * at) as u8; } bytes }
fn to_be_bytes(a: T) -> [u8; N] { a.swap_bytes().to_le_bytes() }
"#;

/// Those for which a scalar has a wider one.
const NARROW: &str = "
fn overflowing_mul(a: T, b: T) -> (T, bool) { (a * b, a as D * b as D != (a * b) as D) }
";

const UNSIGNED: &str = "
fn div_ceil(a: T, b: T) -> T { a / b + (a % b != 0) as T }
fn next_multiple_of(a: T, b: T) -> T { a.div_ceil(b) * b }
fn is_multiple_of(a: T, b: T) -> bool { if b == 0 { a == 0 } else { a % b == 0 } }
fn is_power_of_two(a: T) -> bool { a.count_ones() == 1 }
fn next_power_of_two(a: T) -> T { if a <= 1 { 1 } else { (T::MAX >> (a - 1).leading_zeros()) + 1 } }
";

const SIGNED: &str = "
fn abs(a: T) -> T { if a < 0 { -a } else { a } }
fn wrapping_abs(a: T) -> T { a.abs() }
fn unsigned_abs(a: T) -> W { a.abs() as W }
fn signum(a: T) -> T { (a > 0) as T - (a < 0) as T }
fn is_negative(a: T) -> bool { a < 0 }
fn is_positive(a: T) -> bool { a > 0 }
";

const OPTION: &str = r#"
fn is_some(a: Option<T>) -> bool { matches!(a, Some(_)) }
fn is_none(a: Option<T>) -> bool { matches!(a, None) }
fn unwrap_or(a: Option<T>, other: T) { match a { Some(value) => value, None => other } }
fn or(a: Option<T>, other: Option<T>) { if a.is_some() { a } else { other } }
fn ok_or(a: Option<T>, error: ArithError) { match a { Some(value) => Ok(value), None => Err(error) } }
fn copied(a: Option<T>) { match a { Some(&value) => Some(value), None => None } }
fn as_ref(a: &Option<T>) { match a { Some(value) => Some(value), None => None } }
fn as_mut(a: &mut Option<T>) { match a { Some(value) => Some(value), None => None } }
fn take(a: &mut Option<T>) { let old = *a; *a = None; old }
fn replace(a: &mut Option<T>, value: T) { let old = *a; *a = Some(value); old }
"#;

const RESULT: &str = "
fn ok(a: Result<T>) { match a { Ok(value) => Some(value), Err(_) => None } }
fn err(a: Result<T>) { match a { Ok(_) => None, Err(error) => Some(error) } }
";

/// `N` is left to inference.
const SEQUENCES: &str = r#"
fn get(a: &[T], at: usize) { if at < a.len() { Some(&a[at]) } else { None } }
fn first(a: &[T]) { a.get(0) }
fn last(a: &[T]) { a.get(a.len() - 1) }
fn contains(a: &[T], wanted: T) -> bool { let mut found = false; for each in a { found |= each == wanted; } found }
fn fill(a: &mut [T], value: T) { for at in 0..a.len() { a[at] = value; } }
fn swap(a: &mut [T], first: usize, second: usize) { (a[first], a[second]) = (a[second], a[first]); }
fn reverse(a: &mut [T]) { for at in 0..a.len() / 2 { a.swap(at, a.len() - 1 - at); } }
fn copy_from_slice(a: &mut [T], b: &[T]) { assert!(a.len() == b.len(), "the slices differ in length"); for at in 0..a.len() { a[at] = b[at]; } }
"#;

const INTEGER_FUNCTIONS: &str = "
fn from_le_bytes(bytes: [u8; N]) -> T { let mut a: T = 0; #[unroll] for at in 0..N { a |= (bytes[at] as T) << 8 * at; } a }
fn from_be_bytes(bytes: [u8; N]) -> T { T::from_le_bytes(bytes).swap_bytes() }
";

const DESCRIPTOR_FUNCTIONS: &str = "
fn from_u64(a: u64) -> T { T::from((a >> 32) as u32) << 32 | T::from(a as u32) }
fn from_u128(a: u128) -> T { T::from_u64((a >> 64) as u64) << 64 | T::from_u64(a as u64) }
";

pub const TRY_INTO: &str = "
fn try_into(a: &[T]) -> Result<[T; N]> { if a.len() == N { let mut all = [a[0]; N]; for at in 1..N { all[at] = a[at]; } Ok(all) } else { Err(ArithError::IndexOutOfBounds) } }
";

pub fn doubled(scalar: Scalar) -> Option<Scalar> {
    match scalar {
        Scalar::U8 | Scalar::U16 => Some(Scalar::U32),
        Scalar::U32 => Some(Scalar::U64),
        Scalar::I32 => Some(Scalar::I64),
        Scalar::U64 | Scalar::Usize => Some(Scalar::U128),
        Scalar::Bool | Scalar::U128 | Scalar::I64 => None,
    }
}

fn name_of(line: &str) -> Option<&str> {
    Some(line.strip_prefix("fn ")?.split_once('(')?.0)
}

/// Each method of a type, with its source. Of two of one name, the first counts.
pub fn methods(ty: &Type) -> impl Iterator<Item = (&'static str, &'static str)> {
    let groups: [&str; 3] = match (ty, ty.integer()) {
        (_, Some(scalar)) => {
            [doubled(scalar).map_or("", |_| NARROW), INTEGERS, if scalar.is_signed() { SIGNED } else { UNSIGNED }]
        }
        (Type::Array(..) | Type::Slice(_), _) => [SEQUENCES, "", ""],
        (Type::Result(_), _) => [RESULT, "", ""],
        _ => [if ty.optional_value().is_some() { OPTION } else { "" }, "", ""],
    };
    groups.into_iter().flat_map(str::lines).filter_map(|line| Some((name_of(line)?, line)))
}

/// The source of `Type::name`.
pub fn function(ty: &Type, name: &str) -> Option<&'static str> {
    let group: &str = if ty.is_uint() { DESCRIPTOR_FUNCTIONS } else { ty.integer().map_or("", |_| INTEGER_FUNCTIONS) };
    group.lines().find(|line| name_of(line) == Some(name))
}

//! Division, roots and Euclid's algorithm, by ruint. Its widths are fixed, so a number takes the first that holds it.

use ruint::Uint;

use super::bit_length;

/// Evaluates the body with `$ty` as a type of at least `$bits` bits. Each size has its own frame.
macro_rules! sized {
    ($bits:expr, $ty:ident => $body:expr) => {
        sized!($bits, $ty => $body; 2 4 8 16 64 256)
    };
    ($bits:expr, $ty:ident => $body:expr; $($words:literal)*) => {
        match $bits {
            $(bits if bits <= 64 * $words => sized!(@with $words, $ty => $body),)*
            _ => sized!(@with 1024, $ty => $body),
        }
    };
    (@with $words:literal, $ty:ident => $body:expr) => {{
        type $ty = Uint<{ 64 * $words }, $words>;
        in_own_frame(|| $body)
    }};
}

#[inline(never)]
fn in_own_frame<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// The value fits.
fn store(target: &mut [u64], value: &[u64]) {
    let len: usize = target.len().min(value.len());
    target[..len].copy_from_slice(&value[..len]);
    target[len..].fill(0);
}

/// Leaves the quotient in the dividend and the remainder in the divisor, which is not 0. They have any lengths up to 1024.
pub fn divide(dividend: &mut [u64], divisor: &mut [u64]) {
    sized!(bit_length(dividend).max(bit_length(divisor)), Number => {
        let (quotient, rest) = Number::from_limbs_slice(dividend).div_rem(Number::from_limbs_slice(divisor));
        store(dividend, quotient.as_limbs());
        store(divisor, rest.as_limbs());
    })
}

/// In place.
pub fn gcd(a: &mut [u64], b: &[u64]) {
    sized!(bit_length(a).max(bit_length(b)), Number => {
        let found: Number = Number::from_limbs_slice(a).gcd(Number::from_limbs_slice(b));
        store(a, found.as_limbs());
    })
}

/// In place, for `a` below `m`. Gives whether there is one.
pub fn inverse(a: &mut [u64], m: &[u64]) -> bool {
    sized!(bit_length(m), Number => {
        let found: Option<Number> = Number::from_limbs_slice(a).inv_mod(Number::from_limbs_slice(m));
        found.inspect(|inverse| store(a, inverse.as_limbs())).is_some()
    })
}

/// In place, rounded down. Newton's iteration falls from a power of two that is too large until it reaches the root.
pub fn square_root(a: &mut [u64]) {
    let bits: usize = bit_length(a);
    sized!(bits, Number => {
        let (square, mut root) = (Number::from_limbs_slice(a), Number::ONE << bits.div_ceil(2));
        while let Some(next) = square.checked_div(root).map(|other| (root + other) >> 1).filter(|next| *next < root) {
            root = next;
        }
        store(a, root.as_limbs());
    })
}

//! The host's arithmetic, on little-endian slices of 64-bit words. Nothing here allocates.
//!
//! Slices have equal lengths unless a function says otherwise. What is `inline(always)` unrolls for a caller that knows them.

mod division;
mod powers;
mod products;

pub use division::{divide, gcd, inverse, square_root};
pub use powers::{POWER_SCRATCH, montgomery_power, plain_power};
pub use products::{Modulus, multiply};

/// `a += b`. Gives the carry.
#[inline(always)]
pub fn add(a: &mut [u64], b: &[u64]) -> bool {
    let mut carry: bool = false;
    for k in 0..a.len() {
        let sum: u128 = a[k] as u128 + b[k] as u128 + carry as u128;
        (a[k], carry) = (sum as u64, sum >> 64 != 0);
    }
    carry
}

/// `a -= b`. Gives the borrow.
#[inline(always)]
pub fn subtract(a: &mut [u64], b: &[u64]) -> bool {
    let mut borrow: bool = false;
    for k in 0..a.len() {
        let difference: u128 = (a[k] as u128).wrapping_sub(b[k] as u128 + borrow as u128);
        (a[k], borrow) = (difference as u64, difference >> 64 != 0);
    }
    borrow
}

/// Takes `m` from `a + carry * 2^(64 * len)` unless that is below it.
#[inline(always)]
pub fn reduce_once(a: &mut [u64], carry: bool, m: &[u64]) {
    if carry || a.iter().rev().ge(m.iter().rev()) {
        subtract(a, m);
    }
}

/// The length up to the highest 1.
pub fn bit_length(a: &[u64]) -> usize {
    a.iter().rposition(|&word| word != 0).map_or(0, |top| 64 * top + a[top].ilog2() as usize + 1)
}

/// The 64 bits from position `at`. Beyond either end there are zeros.
#[inline]
pub fn word_at(a: &[u64], at: i64) -> u64 {
    let word = |index: i64| usize::try_from(index).ok().and_then(|index| a.get(index)).map_or(0, |&word| word as u128);
    ((word((at >> 6) + 1) << 64 | word(at >> 6)) >> (at & 63)) as u64
}

/// `target = source >> shift`, at any two lengths. A negative shift goes left.
pub fn shift(target: &mut [u64], source: &[u64], shift: i64) {
    for (k, word) in (0..).zip(target) {
        *word = word_at(source, 64 * k + shift);
    }
}

//! Powers by fixed windows (Menezes, van Oorschot and Vanstone, "Handbook of applied cryptography", algorithm 14.82).

use super::{Modulus, bit_length, divide, multiply, word_at};

const WIDEST_WINDOW: usize = 4;
/// Below this length of exponent, a table costs more products than it saves.
const FEWEST_BITS_FOR_WINDOWS: usize = 48;
/// A power's scratch holds this many values: the table, a result, and a product of twice the width.
pub const POWER_SCRATCH: usize = (1 << WIDEST_WINDOW) + 2;

/// The exponent is not 0.
#[inline(always)]
fn power(value: &mut [u64], exponent: &[u64], scratch: &mut [u64], mut times: impl FnMut(&mut [u64], &[u64], &[u64])) {
    let (len, bits) = (value.len(), bit_length(exponent));
    let window: usize = if bits < FEWEST_BITS_FOR_WINDOWS { 1 } else { WIDEST_WINDOW };
    // Entry k of the table is the power k + 1.
    let (next, table) = scratch.split_at_mut(len);
    table[..len].copy_from_slice(value);
    for entry in 1..(1 << window) - 1 {
        let (earlier, rest) = table.split_at_mut(entry * len);
        times(&mut rest[..len], &earlier[(entry - 1) * len..], value);
    }
    let digit = |position: usize| word_at(exponent, (position * window) as i64) as usize % (1 << window);
    let entry = |digit: usize| &table[(digit - 1) * len..][..len];
    let top: usize = (bits - 1) / window;
    value.copy_from_slice(entry(digit(top)));
    for digit in (0..top).rev().map(digit) {
        for _ in 0..window {
            times(next, value, value);
            value.copy_from_slice(next);
        }
        if digit != 0 {
            times(next, value, entry(digit));
            value.copy_from_slice(next);
        }
    }
}

/// Raises a Montgomery form to an exponent of any length, other than 0.
pub fn montgomery_power(value: &mut [u64], exponent: &[u64], m: Modulus<'_>, scratch: &mut [u64]) {
    // The usual fields get copies in which the length is known.
    macro_rules! unrolled_for {
        ($($len:literal)*) => {
            match m.words.len() {
                $($len => power(&mut value[..$len], exponent, scratch, |product, a, b| m.cut_to($len).multiply(product, a, b)),)*
                _ => power(value, exponent, scratch, |product, a, b| m.multiply(product, a, b)),
            }
        };
    }
    unrolled_for!(1 4 6)
}

/// The same for a plain value below any modulus, with a division for each product.
pub fn plain_power(value: &mut [u64], exponent: &[u64], m: &[u64], scratch: &mut [u64]) {
    let (wide, scratch) = scratch.split_at_mut(2 * m.len());
    power(value, exponent, scratch, |product, a, b| {
        multiply(wide, a, b);
        product.copy_from_slice(m);
        divide(wide, product);
    });
}

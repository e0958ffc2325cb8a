//! Schoolbook and Montgomery products.

use super::reduce_once;

/// Up to this many words, a product is unrolled where it is used.
const MOST_UNROLLED_WORDS: usize = 8;

/// `a * b + c + d`, which is below 2^128, as its low and its high word.
#[inline(always)]
fn multiply_add(a: u64, b: u64, c: u64, d: u64) -> (u64, u64) {
    let sum: u128 = (a as u128).wrapping_mul(b as u128).wrapping_add(c as u128).wrapping_add(d as u128);
    (sum as u64, (sum >> 64) as u64)
}

/// `product` has the words of both factors.
pub fn multiply(product: &mut [u64], a: &[u64], b: &[u64]) {
    product.fill(0);
    for (row, &factor) in a.iter().enumerate().filter(|(_, factor)| **factor != 0) {
        let mut carry: u64 = 0;
        for (sum, &word) in product[row..].iter_mut().zip(b) {
            (*sum, carry) = multiply_add(factor, word, *sum, carry);
        }
        product[row + b.len()] = carry;
    }
}

/// An odd modulus, for Montgomery products with `R = 2^bits`.
#[derive(Clone, Copy)]
pub struct Modulus<'a> {
    pub(super) words: &'a [u64],
    /// `-1/m mod 2^64`.
    factor: u64,
    /// Whether `R` ends in the middle of the top word.
    has_half_word: bool,
}

impl<'a> Modulus<'a> {
    /// `m_prime` is `-1/m mod 2^32`.
    #[inline(always)]
    pub fn new(words: &'a [u64], bits: u32, m_prime: u32) -> Self {
        // One step of Newton's iteration doubles the bits that are right.
        let factor: u64 = (m_prime as u64).wrapping_mul(words[0].wrapping_mul(m_prime as u64).wrapping_add(2));
        Modulus { words, factor, has_half_word: !bits.is_multiple_of(64) }
    }

    /// The same, where the compiler knows the length.
    #[inline(always)]
    pub(super) fn cut_to(self, len: usize) -> Self {
        Modulus { words: &self.words[..len], ..self }
    }

    /// `product = a * b / R`, reduced, for `a < R` and `b < m`.
    #[inline(always)]
    pub fn multiply(self, product: &mut [u64], a: &[u64], b: &[u64]) {
        if self.words.len() <= MOST_UNROLLED_WORDS {
            self.interleave(product, a, b)
        } else {
            self.multiply_in_loops(product, a, b)
        }
    }

    #[inline(never)]
    fn multiply_in_loops(self, product: &mut [u64], a: &[u64], b: &[u64]) {
        self.interleave(product, a, b);
    }

    /// The method FIOS of Koç, Acar and Kaliski, "Analyzing and comparing Montgomery multiplication algorithms" (1996).
    /// Each round adds one word of `a` times `b`, and the multiple of `m` that clears the lowest word. The sum stays below `2m`.
    #[inline(always)]
    fn interleave(self, product: &mut [u64], a: &[u64], b: &[u64]) {
        let (m, len) = (self.words, self.words.len());
        let (sum, a, b) = (&mut product[..len], &a[..len], &b[..len]);
        let mut top: u64 = 0;
        sum.fill(0);
        for row in 0..len {
            // The rounds divide by whole words, so a half word too many is made up for by `a << 32`, which fits.
            let below: u64 = if row == 0 { 0 } else { a[row - 1] };
            let word: u64 = if self.has_half_word { a[row] << 32 | below >> 32 } else { a[row] };
            let (lowest, mut carry) = multiply_add(word, b[0], sum[0], 0);
            let multiple: u64 = lowest.wrapping_mul(self.factor);
            let (_, mut second_carry) = multiply_add(multiple, m[0], lowest, 0);
            for k in 1..len {
                let partial: u64;
                (partial, carry) = multiply_add(word, b[k], sum[k], carry);
                (sum[k - 1], second_carry) = multiply_add(multiple, m[k], partial, second_carry);
            }
            (sum[len - 1], top) = multiply_add(1, top, carry, second_carry);
        }
        reduce_once(sum, top != 0, m);
    }
}

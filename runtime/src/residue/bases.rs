//! The two bases of primes, and the bounds that they must keep.

use std::sync::LazyLock;

use limbfuse_core::shared_constants::MAX_RESIDUE_BITS;
use num_bigint::BigUint;

use super::LANES;

/// Every prime is below this.
const PRIME_LIMIT: u32 = 1 << 31;
/// Narrower powers gain nothing, and take these.
pub(super) const FEWEST_GROUPS: usize = 5;
const MOST_GROUPS: usize = 34;
/// Beyond this the first base needs the larger primes, which a secret modulus may deny it.
pub const MAX_SECRET_BITS: u32 = 3168;
/// A result is below this many times its modulus, which `leave.cuh` relies on.
const MOST_OVERSHOOT: u64 = 1 << 18;

/// The largest primes below the limit, falling.
static PRIMES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    // A sieve of Eratosthenes on the numbers PRIME_LIMIT - 1 - index.
    let mut is_prime: Vec<bool> = vec![true; 8192];
    for divisor in 2..=PRIME_LIMIT.isqrt() as usize {
        let first: usize = (PRIME_LIMIT as usize - 1) % divisor;
        is_prime.iter_mut().skip(first).step_by(divisor).for_each(|flag| *flag = false);
    }
    (1..PRIME_LIMIT).rev().zip(is_prime).filter(|each| each.1).map(|each| each.0).collect()
});

pub(super) struct Base {
    /// For the slots from 1 up.
    pub primes: &'static [u32],
    pub product: BigUint,
}

/// The first base has the larger primes, since its words are left furthest from reduced.
pub(super) fn bases(groups: usize) -> [Base; 2] {
    let count: usize = LANES * groups - 1;
    [&PRIMES[..count], &PRIMES[count..2 * count]].map(|primes| Base { primes, product: primes.iter().product() })
}

/// The most that the bytes of a base's words add up to, and so the multiples of its product that an extension adds.
fn overshoot(groups: usize) -> u64 {
    4 * 255 * (LANES * groups) as u64
}

/// Whether both products exceed 4 c N for every modulus N of this width, where c is the overshoot.
fn holds(groups: usize, bits: u32) -> bool {
    bases(groups).iter().all(|base| base.product > BigUint::from(4 * overshoot(groups)) << bits)
}

/// The groups for a width up to `MAX_RESIDUE_BITS`.
pub fn groups_for(bits: u32) -> usize {
    assert!(bits <= MAX_RESIDUE_BITS);
    let fewest: usize = FEWEST_GROUPS.max(bits as usize / (31 * LANES));
    (fewest..=MOST_GROUPS).find(|&groups| holds(groups, bits)).expect("the most groups hold the widest power")
}

/// Panics unless every word and sum of the device's code stays in its range.
pub(super) fn assert_word_bounds(groups: usize) {
    let [first, second] = bases(groups).map(|base| u64::from(PRIME_LIMIT - base.primes[base.primes.len() - 1]));
    // Bases that suit a secret modulus are made of the same primes, in any order.
    let first: u64 = if groups <= groups_for(MAX_SECRET_BITS) { second } else { first };
    let (limit, slots, c) = (u64::from(PRIME_LIMIT), (LANES * groups) as u64, overshoot(groups));
    // A sum's quotient by 2^31 is at most the sum of its bytes. On the way back those are of 31-bit words, and count
    // again as the overshoot.
    let first_word: u64 = limit + c.max(2 * slots * (3 * 255 + 127)) * first;
    assert!(first_word.pow(2).div_ceil(1 << 32) + limit <= 1 << 32, "a product in the first base fits a word");
    assert!(limit + c * first.max(second) < 2 * (limit - second), "one subtraction reduces a folded sum");
    assert!(2 * c < limit, "the fractions' errors add up to less than a half");
    assert!(c < MOST_OVERSHOOT, "a result is a short multiple of its modulus");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_finds_exactly_the_primes() {
        let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
        let count = 2 * (LANES * MOST_GROUPS - 1);
        assert_eq!(PRIMES[..count], (0..PRIME_LIMIT).rev().filter(is_prime).take(count).collect::<Vec<_>>());
    }

    #[test]
    fn every_width_keeps_the_bounds_with_the_fewest_groups() {
        for bits in (32..=MAX_RESIDUE_BITS).step_by(32) {
            let groups = groups_for(bits);
            assert_word_bounds(groups);
            assert!(holds(groups, bits) && (groups == FEWEST_GROUPS || !holds(groups - 1, bits)));
        }
        assert!(!holds(MOST_GROUPS, MAX_RESIDUE_BITS + 32));
        assert!(groups_for(MAX_SECRET_BITS) == 26 && groups_for(MAX_SECRET_BITS + 32) == 27);
        assert_eq!([512, 1024, 1536, 2048, 3072, 4096].map(groups_for), [5, 9, 13, 17, 26, 34]);
    }
}

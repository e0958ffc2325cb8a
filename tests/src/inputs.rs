//! Seeded inputs that reach the rare carries, which uniform limbs almost never do.

use limbfuse::{BigUint, Descriptor};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const BOUNDARY_LIMBS: [u32; 5] = [0, 1, 1 << 31, u32::MAX - 1, u32::MAX];

/// The same numbers on every machine.
pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Below `2^bits`. A third each are uniform, of boundary limbs, and of long runs of equal bits.
/// Half have the full length, and the rest any length.
pub fn number(random: &mut impl Rng, bits: u32) -> BigUint {
    let length = if random.random() { bits } else { random.random_range(0..=bits) };
    let limbs = 0..length.div_ceil(32);
    let value = match random.random_range(0..3) {
        0 => BigUint::new(limbs.map(|_| random.random()).collect()),
        1 => BigUint::new(limbs.filter_map(|_| BOUNDARY_LIMBS.choose(random).copied()).collect()),
        _ => {
            let edges = random.random_range(0..6);
            (0..edges).fold(ones(length), |runs, _| runs ^ ones(random.random_range(0..=length)))
        }
    };
    value & ones(length)
}

/// `2^count - 1`.
pub fn ones(count: u32) -> BigUint {
    (BigUint::from(1u32) << count) - 1u32
}

/// A number that is known to fit.
pub fn uint<U: Descriptor>(value: &BigUint) -> U {
    U::try_from(value).unwrap()
}

/// `count` values of the mix.
pub fn values<U: Descriptor>(seed: u64, count: usize) -> Vec<U> {
    let mut random = seeded(seed);
    (0..count).map(|_| uint(&number(&mut random, U::BITS))).collect()
}

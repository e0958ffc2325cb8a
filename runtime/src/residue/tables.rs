//! Builds `Tables` of `engines/residue/tables.cuh`, word by word.

use num_bigint::BigUint;
use num_integer::{ExtendedGcd, Integer};
use num_traits::ToPrimitive;

use super::LANES;
use super::bases::{Base, assert_word_bounds, bases};

/// Montgomery's R for one word.
const R: u64 = 1 << 32;
/// The bits of the fractions that add up to the overshoot.
const FRACTION_BITS: u32 = 31;

/// A matrix has rows for whole steps of two groups.
fn input_groups(groups: usize) -> usize {
    groups.next_multiple_of(2)
}

/// An entry for each byte of each input slot and each output slot.
pub fn matrix_bytes(groups: usize) -> usize {
    4 * (4 * LANES * input_groups(groups)) * (LANES * groups)
}

/// Both bases of a number, in whole pieces of four words a lane.
pub fn value_bytes(groups: usize) -> usize {
    4 * LANES * (2 * groups).next_multiple_of(4)
}

pub(super) fn primes_bytes(groups: usize) -> usize {
    3 * 8 * LANES * groups
}

pub fn table_bytes(groups: usize) -> usize {
    let slots: usize = LANES * groups;
    5 * matrix_bytes(groups) + primes_bytes(groups) + value_bytes(groups) + 4 * slots * (2 + 4 + slots)
}

/// Arithmetic modulo one word.
#[derive(Clone, Copy)]
struct Modulo(u64);

impl Modulo {
    fn of(self, x: &BigUint) -> u64 {
        (x % self.0).to_u64().unwrap_or(0)
    }

    fn times(self, a: u64, b: u64) -> u64 {
        (a % self.0) * (b % self.0) % self.0
    }

    fn inverse(self, x: u64) -> u64 {
        let euclid: ExtendedGcd<i64> = (x as i64).extended_gcd(&(self.0 as i64));
        assert_eq!(euclid.gcd, 1, "the primes are odd and distinct");
        euclid.x.rem_euclid(self.0 as i64) as u64
    }
}

/// One prime of a base.
struct Slot {
    prime: Modulo,
    /// What a number is multiplied by here: 1 in the first base, and R / M in the second.
    scale: u64,
    /// The base's product over the prime.
    cofactor: BigUint,
    /// For each byte of the slot's word, its share of the number is this many cofactors: the Chinese remainder theorem.
    weights: [u64; 4],
}

/// From slot 1 up.
fn slots_of(base: &Base, scale_for: impl Fn(Modulo) -> u64) -> Vec<Slot> {
    let slot = |&prime: &u32| {
        let (cofactor, prime) = (&base.product / prime, Modulo(prime.into()));
        let scale: u64 = scale_for(prime);
        let unit: u64 = prime.inverse(prime.times(prime.of(&cofactor), scale));
        Slot { prime, scale, cofactor, weights: [0, 8, 16, 24].map(|shift| prime.times(unit, 1 << shift)) }
    };
    base.primes.iter().map(slot).collect()
}

/// `row` gives the entries of an input slot's byte, by output slot.
fn matrix(groups: usize, row: impl Fn(usize, usize) -> Vec<u32>) -> Vec<u32> {
    let mut words: Vec<u32> = vec![0; matrix_bytes(groups) / 4];
    for (input, byte) in (0..LANES * groups).flat_map(|input| (0..4).map(move |byte| (input, byte))) {
        for (output, entry) in row(input, byte).into_iter().enumerate() {
            for (column, part) in entry.to_le_bytes().into_iter().enumerate() {
                let tile: usize = (2 * (output / LANES) + column / 2) * input_groups(groups) + input / LANES;
                words[32 * tile + 8 * (output % LANES) + 4 * (column % 2) + input % LANES] |=
                    u32::from(part) << (8 * byte);
            }
        }
    }
    words
}

/// A word for each slot, with `spare` in slot 0.
fn by_slot(spare: u64, slots: &[Slot], word: impl Fn(usize, &Slot) -> u64) -> Vec<u32> {
    let words = slots.iter().enumerate().map(|(index, slot)| word(index, slot));
    std::iter::once(spare).chain(words).map(|word| word as u32).collect()
}

fn limbs(number: &BigUint, count: usize) -> Vec<u32> {
    number.iter_u32_digits().chain(std::iter::repeat(0)).take(count).collect()
}

/// The constants for this many groups, as they lie on the device.
pub fn tables(groups: usize) -> Vec<u32> {
    assert_word_bounds(groups);
    let (count, [first_base, second_base]) = (LANES * groups, bases(groups));
    let (m, m_second) = (&first_base.product, &second_base.product);
    let (first, second) = (slots_of(&first_base, |_| 1), slots_of(&second_base, |q| q.times(R, q.inverse(q.of(m)))));
    let across = |from: &[Slot], to: &[Slot]| -> Vec<Vec<u64>> {
        let residues = |slot: &Slot| to.iter().map(|p| p.prime.times(p.prime.of(&slot.cofactor), p.scale)).collect();
        from.iter().map(residues).collect()
    };
    let (cofactors_forward, cofactors_back) = (across(&first, &second), across(&second, &first));
    let minus_m_second = |p: &Slot| p.prime.0 - p.prime.of(m_second);

    let forward = matrix(groups, |input, byte| {
        let Some(i) = input.checked_sub(1) else { return Vec::new() };
        by_slot(0, &second, |j, q| q.prime.times(cofactors_forward[i][j], first[i].weights[byte]))
    });
    let back = matrix(groups, |input, byte| {
        let Some(j) = input.checked_sub(1) else {
            return by_slot(0, &first, |_, p| p.prime.times(minus_m_second(p), 1 << (8 * byte)));
        };
        let weight: u64 = second[j].weights[byte];
        by_slot((weight << FRACTION_BITS) / second[j].prime.0, &first, |i, p| {
            p.prime.times(cofactors_back[j][i], weight)
        })
    });
    let from_limbs = |slots: &[Slot]| {
        let times_256 = |row: &Vec<u32>| Some(by_slot(0, slots, |i, p| p.prime.times(row[i + 1].into(), 256)));
        let rows = std::iter::successors(Some(by_slot(0, slots, |_, p| p.scale)), times_256);
        let rows: Vec<Vec<u32>> = rows.take(4 * count).collect();
        matrix(groups, |limb, byte| rows[4 * limb + byte].clone())
    };
    let to_limbs = matrix(groups, |input, byte| {
        let share: BigUint = match input.checked_sub(1) {
            Some(j) => &second[j].cofactor * second[j].weights[byte],
            None => ((BigUint::from(1u32) << (32 * count)) - m_second) << (8 * byte),
        };
        let limbs: Vec<u32> = limbs(&share, count);
        (0..count).map(|output| limbs[output % LANES * groups + output / LANES]).collect()
    });

    // Slot 0 computes modulo 1, and nothing reads what it gives.
    let pairs = |slots: &[Slot], a: &dyn Fn(&Slot) -> u64, b: &dyn Fn(&Slot) -> u64| -> Vec<u32> {
        let (a, b) = (by_slot(1, slots, |_, p| a(p)), by_slot(0, slots, |_, p| b(p)));
        a.into_iter().zip(b).flat_map(<[u32; 2]>::from).collect()
    };
    let montgomery = |slots: &[Slot]| pairs(slots, &|p| p.prime.0, &|p| R - Modulo(R).inverse(p.prime.0));
    let primes = [montgomery(&first), montgomery(&second), pairs(&first, &|p| R - p.prime.0, &minus_m_second)].concat();

    let mut one: Vec<u32> = vec![0; value_bytes(groups) / 4];
    for (slot, word) in [&first, &second].into_iter().flat_map(|base| by_slot(0, base, |_, p| p.scale)).enumerate() {
        let (index, lane) = (slot / LANES, slot % LANES);
        one[4 * (index / 4 * LANES + lane) + index % 4] = word;
    }

    let weights = [0; 4].into_iter().chain(first.iter().flat_map(|p| p.weights)).map(|weight| weight as u32).collect();
    let times_r_squared = |row: &Vec<u64>| by_slot(0, &second, |j, q| q.prime.times(row[j], q.prime.times(R, R)));
    let cofactors = std::iter::repeat_n(0, count).chain(cofactors_forward.iter().flat_map(times_r_squared)).collect();
    let matrices: Vec<u32> = [forward, back, from_limbs(&first), from_limbs(&second), to_limbs].concat();
    let words: Vec<u32> = [matrices, primes, one, limbs(&(m * m), 2 * count), weights, cofactors].concat();
    assert_eq!(4 * words.len(), table_bytes(groups));
    words
}

//! The residue engine's own cases: shared and own operands, and moduli that are even, tiny or made of its primes.

use limbfuse::{BigUint, Device, Uint, Unsigned, bigint_kernel};
use rand::Rng;
use rayon::prelude::*;

use super::{Effort, Suite, Tally};
use crate::inputs::{number, ones, seeded, uint};

bigint_kernel! {
    #[kernel]
    fn power<U: Unsigned>(base: U, exponent: U, modulus: U) -> U {
        base.pow_mod(exponent, modulus)
    }
}

/// The largest primes below 2^31, in falling order. The engine's bases start with them.
fn base_primes() -> impl Iterator<Item = u32> {
    (0..1u32 << 31).rev().filter(|n| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor)))
}

/// The moduli that random ones would never be. The first three have the full width.
pub fn awkward_moduli(bits: u32) -> Vec<BigUint> {
    let limbs: usize = bits as usize / 32;
    let primes: Vec<u32> = base_primes().take(3 * limbs + 40).collect();
    let product = |from: usize| primes[from..from + limbs].iter().product::<BigUint>();
    let mut moduli: Vec<BigUint> = vec![ones(bits), ones(bits) - 1u32, ones(bits - 1) + 1u32, product(0)];
    moduli.extend([product(limbs + 20), ones(bits - 31) * primes[limbs / 2]]);
    moduli.extend([1, 2, 3, primes[0], u32::MAX].map(BigUint::from));
    moduli
}

fn at_width<U: Unsigned>(device: &Device, _lanes: &[u32], effort: Effort) -> Result<Tally, String> {
    let kernel = power::<U>::load_with(device, effort.powers.options()).map_err(|error| error.to_string())?;
    let (mut random, awkward) = (seeded(u64::from(U::BITS)), awkward_moduli(U::BITS));
    let longest: u32 = effort.exponent_bits(U::BITS) as u32;
    let mut any = |bits: u32| (0..effort.inputs).map(|_| number(&mut random, bits)).collect::<Vec<BigUint>>();
    let (mut bases, exponents, others) = (any(U::BITS), any(longest), any(U::BITS));
    bases.iter_mut().step_by(7).for_each(|base| *base = ones(U::BITS));
    let moduli: Vec<BigUint> = awkward.iter().cloned().chain(others.into_iter().map(|m| m.max(ones(1)))).collect();
    let usual: BigUint = BigUint::new((0..U::BITS / 32).map(|_| random.random()).collect());
    let long: BigUint = &usual & ones(longest);

    // A list of one is shared by all instances.
    let one = std::slice::from_ref;
    let cases: [(&[BigUint], &[BigUint]); 8] = [
        (&exponents, &moduli),
        (one(&long), &moduli),
        (&exponents, one(&usual)),
        (one(&long), one(&awkward[1])),
        (&[65537u32.into()], one(&awkward[0])),
        (&[BigUint::ZERO], one(&awkward[2])),
        (&exponents, one(&awkward[4])),
        (&[3u32.into()], one(&awkward[3])),
    ];
    for (case, (exponents, moduli)) in cases.into_iter().enumerate() {
        let [a, e, m]: [Vec<U>; 3] =
            [&bases, exponents, moduli].map(|list| list.iter().cycle().take(effort.inputs).map(uint).collect());
        let found: Vec<U> = kernel.run(&a, &e, &m).and_then(|all| all.to_vec()).map_err(|error| error.to_string())?;
        let expected = |at: usize| bases[at].modpow(&e[at].into(), &m[at].into());
        if let Some(at) = (0..found.len()).into_par_iter().find_first(|&at| expected(at) != found[at].into()) {
            let (operands, bits) = ([a[at], e[at], m[at]], U::BITS);
            return Err(format!("case {case} at {bits} bits, instance {at}, on {operands:x?}\nfound {:x?}", found[at]));
        }
    }
    Ok(Tally { instances: cases.len() * effort.inputs, kernels: 1, slowest_jit: kernel.info().jit_time })
}

macro_rules! suites {
    ($($limbs:literal)*) => { &[$(($limbs, at_width::<Uint<{ 32 * $limbs }>>)),*] };
}

/// For each count of primes, the widest number that it takes, where its bounds are tightest.
pub const TIGHTEST_WIDTHS: &[(u32, Suite)] =
    suites!(17 21 25 29 33 37 41 44 48 52 56 60 64 68 72 75 79 83 87 91 95 99 103 106 110 114 118 122 126 130);

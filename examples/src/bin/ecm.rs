//! Stage 1 of the elliptic curve method. Each instance is a curve, whose point stays on the device between launches.

use std::collections::BTreeSet;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Device, MontgomeryModulus, bigint_kernel};
use limbfuse_examples::{Outcome, check, run_example, timed};

bigint_kernel! {
    use limbfuse_algorithms::number_theory::Residue;

    type U256 = Uint<256>;
    type Modulus = MontgomeryModulus<U256>;
    type Number = Residue<U256>;

    /// A point on a Montgomery curve, without its y.
    struct Curve {
        x: Mont<U256>,
        z: Mont<U256>,
        /// (A + 2) / 4.
        a24: Mont<U256>,
    }

    fn doubled([x, z]: [Number; 2], a24: Number) -> [Number; 2] {
        let (sum, difference) = ((x + z).square(), (x - z).square());
        [sum * difference, (sum - difference) * (a24 * (sum - difference) + difference)]
    }

    fn plus([x, z]: [Number; 2], [other_x, other_z]: [Number; 2], difference: [Number; 2]) -> [Number; 2] {
        let (u, v) = ((x - z) * (other_x + other_z), (x + z) * (other_x - other_z));
        [(u + v).square() * difference[1], (u - v).square() * difference[0]]
    }

    /// Suyama's curves, whose orders are multiples of 12. One with no inverse here is merely wasted.
    #[kernel]
    fn pick_curve(n: &Modulus) -> Curve {
        let (sigma, m) = (U256::from(instance() as u64 + 6), n.modulus());
        let (u, v) = (sigma.mul_low(sigma) - 5, sigma * 4);
        let (x, z) = (u.pow_mod(3, n), v.pow_mod(3, n));
        let numerator = U256::ZERO.sub_mod((u - v).pow_mod(3, n), m).mul_mod(u * 3 + v, m);
        let a24 = numerator.mul_mod(x.mul_mod(v * 16, m).inv_mod_odd(m).unwrap_or(0), m);
        Curve { x: x.to_montgomery(n), z: z.to_montgomery(n), a24: a24.to_montgomery(n) }
    }

    #[kernel]
    fn multiply(curve: &mut Curve, factors: &[u64], n: &Modulus) {
        let a24: Number = Residue { form: curve.a24, modulus: *n };
        for factor in factors {
            let point: [Number; 2] = [Residue { form: curve.x, modulus: *n }, Residue { form: curve.z, modulus: *n }];
            let (mut low, mut high) = (point, doubled(point, a24));
            for bit in (0..63 - factor.leading_zeros()).rev() {
                let is_set = factor >> bit & 1 == 1;
                swap_if(is_set, &mut low, &mut high);
                (low, high) = (doubled(low, a24), plus(low, high, point));
                swap_if(is_set, &mut low, &mut high);
            }
            (curve.x, curve.z) = (low[0].form, low[1].form);
        }
    }

    #[kernel]
    fn common_factor(curve: Curve, n: &Modulus) -> U256 {
        curve.z.raw().gcd(n.modulus())
    }
}

/// Looks for factors of a number.
#[derive(Parser)]
struct Options {
    /// An odd number of up to 256 bits. The default is 2^101 - 1, which 7432339208719 divides.
    #[arg(default_value = "0x1f_ffff_ffff_ffff_ffff_ffff_ffff")]
    number: U256,
    /// The largest prime power to multiply by.
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u64).range(2..=100_000_000))]
    bound: u64,
    /// How many curves.
    #[arg(long)]
    count: Option<usize>,
}

fn factor(device: &Device, options: &Options) -> Outcome {
    let count = options.count.unwrap_or(if device.is_gpu() { 1 << 17 } else { 128 });
    let n = MontgomeryModulus::new(options.number)?;
    let primes = num_prime::nt_funcs::primes(options.bound).into_iter();
    let powers: Vec<u64> = primes.map(|prime| prime.pow(options.bound.ilog(prime))).collect();

    let (mut curves, multiply) = (pick_curve::load(device)?.run(count, &n)?, multiply::load(device)?);
    // Short launches leave room for a checkpoint, and for a display's watchdog.
    timed("curves", count, multiply.info(), || {
        powers.chunks(64).try_for_each(|some| multiply.run(&mut curves, some, &n))
    })?;

    let divisors = common_factor::load(device)?.run(&curves, &n)?.to_vec()?.into_iter();
    let found: BTreeSet<U256> = divisors.filter(|&divisor| divisor != U256::ONE && divisor != options.number).collect();
    if found.is_empty() {
        return Err("no factor was found; try another --bound, or a larger --count".into());
    }
    found.iter().for_each(|factor| println!("factor: {factor}"));
    let divides = |factor: &U256| BigUint::from(options.number) % BigUint::from(factor) == BigUint::ZERO;
    check(found.iter().all(divides), "num-bigint divides by each with no remainder")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| factor(device, &options))
}

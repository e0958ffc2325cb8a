//! Stage 1 of the elliptic curve method. Each instance is a curve, whose point stays on the device between launches.

use std::collections::BTreeSet;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Device, MontgomeryModulus, bigint_kernel};
use limbfuse_examples::{Outcome, check, run_example, timed};

bigint_kernel! {
    type U256 = Uint<256>;
    type Modulus = MontgomeryModulus<U256>;
    type Residue = Mont<U256>;

    /// On a Montgomery curve, without its y.
    struct Point {
        x: Residue,
        z: Residue,
    }

    struct Curve {
        point: Point,
        /// (A + 2) / 4.
        a24: Residue,
    }

    impl Point {
        fn doubled(self, a24: Residue, n: &Modulus) -> Point {
            let (sum, difference) = (self.x.add_mod(self.z, n).square_montgomery(n), self.x.sub_mod(self.z, n).square_montgomery(n));
            let cross = sum.sub_mod(difference, n);
            let z = cross.mul_montgomery(a24.mul_montgomery(cross, n).add_mod(difference, n), n);
            Point { x: sum.mul_montgomery(difference, n), z }
        }

        fn plus(self, other: Point, difference: Point, n: &Modulus) -> Point {
            let u = self.x.sub_mod(self.z, n).mul_montgomery(other.x.add_mod(other.z, n), n);
            let v = self.x.add_mod(self.z, n).mul_montgomery(other.x.sub_mod(other.z, n), n);
            let x = u.add_mod(v, n).square_montgomery(n).mul_montgomery(difference.z, n);
            Point { x, z: u.sub_mod(v, n).square_montgomery(n).mul_montgomery(difference.x, n) }
        }
    }

    /// Suyama's curves, whose orders are multiples of 12. One with no inverse here is merely wasted.
    #[kernel]
    fn pick_curve(n: &Modulus) -> Curve {
        let (sigma, m) = (U256::from(instance() as u64 + 6), n.modulus());
        let (u, v) = (sigma.mul_low(sigma) - 5, sigma * 4);
        let (x, z) = (u.pow_mod(3, n), v.pow_mod(3, n));
        let numerator = U256::ZERO.sub_mod((u - v).pow_mod(3, n), m).mul_mod(u * 3 + v, m);
        let a24 = numerator.mul_mod(x.mul_mod(v * 16, m).inv_mod_odd(m).unwrap_or(0), m);
        Curve { point: Point { x: x.to_montgomery(n), z: z.to_montgomery(n) }, a24: a24.to_montgomery(n) }
    }

    #[kernel]
    fn multiply(curve: &mut Curve, factors: &[u64], n: &Modulus) {
        for factor in factors {
            let (mut low, mut high) = (curve.point, curve.point.doubled(curve.a24, n));
            for bit in (0..63 - factor.leading_zeros()).rev() {
                let is_set = factor >> bit & 1 == 1;
                swap_if(is_set, &mut low, &mut high);
                (low, high) = (low.doubled(curve.a24, n), low.plus(high, curve.point, n));
                swap_if(is_set, &mut low, &mut high);
            }
            curve.point = low;
        }
    }

    #[kernel]
    fn common_factor(curve: Curve, n: &Modulus) -> U256 {
        curve.point.z.raw().gcd(n.modulus())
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

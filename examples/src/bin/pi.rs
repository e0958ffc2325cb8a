//! Hex digits of pi at an offset, without the digits before them, by the formula of Bailey, Borwein and Plouffe.

use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Device, bigint_kernel};
use limbfuse_examples::{Outcome, check, run_example, timed};

/// Of a fraction's 64 digits, the rest absorb the rounding.
const DIGITS: usize = 32;
/// From Bailey, Borwein and Plouffe, "On the rapid computation of various polylogarithmic constants" (1997).
const PUBLISHED: [(u64, &str); 3] =
    [(999_999, "26c65e52cb4593"), (9_999_999, "17af5863efed8d"), (99_999_999, "ecb840e21926ec")];
/// Up to here, computing every digit on the host is quick.
const LAST_OFFSET_TO_RECOMPUTE: u64 = 20_000;

bigint_kernel! {
    /// In units of 2^-256. Sums wrap, which drops their integer part.
    type Fraction = Uint<256>;
    type U64 = Uint<64>;

    /// The fraction of 16^(offset - k) / (8k + j).
    fn part(offset: u64, k: u64, j: u64) -> Fraction {
        let divisor = U64::from(8 * k + j);
        let dividend = if k <= offset {
            Wide::new(0, U64::from(16).pow_mod(offset - k, divisor).widen::<Fraction>())
        } else {
            Wide::new(Fraction::MAX >> (4 * (k - offset)) as u32, 0)
        };
        dividend.div_rem(divisor.widen::<Fraction>()).unwrap().0
    }

    #[kernel]
    fn term(offset: &u64) -> Fraction {
        let k = instance() as u64;
        let mut sum = part(*offset, k, 1) * 4;
        for (j, weight) in [(4, 2), (5, 1), (6, 1)] {
            sum -= part(*offset, k, j) * weight;
        }
        sum
    }

    #[kernel]
    fn partial_sum(terms: &[Fraction], stride: &usize) -> Fraction {
        let mut sum = Fraction::ZERO;
        for index in (instance()..terms.len()).step_by(*stride) {
            sum += terms[index];
        }
        sum
    }
}

/// Prints 32 hex digits of pi.
#[derive(Parser)]
struct Options {
    /// How many digits after the point to skip.
    #[arg(default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=1_000_000_000))]
    offset: u64,
}

/// The same digits by Machin's formula, which needs all those before them.
fn by_machin(offset: usize) -> String {
    let arctan_of_inverse = |x: u32| {
        let (mut power, mut sums) =
            ((BigUint::from(1u32) << (4 * (offset + 2 * DIGITS))) / x, [BigUint::ZERO, BigUint::ZERO]);
        for k in 0..offset + 2 * DIGITS {
            sums[k % 2] += &power / (2 * k + 1);
            power /= x * x;
        }
        &sums[0] - &sums[1]
    };
    format!("{:x}", arctan_of_inverse(5) * 16u32 - arctan_of_inverse(239) * 4u32)[1 + offset..][..DIGITS].to_owned()
}

fn print_digits(device: &Device, offset: u64) -> Outcome {
    let (term, partial_sum, count) = (term::load(device)?, partial_sum::load(device)?, offset as usize + 64);
    let mut terms = timed("terms", count, term.info(), || term.run(count, &offset))?;
    while terms.len() > 1 {
        let sums = terms.len().div_ceil(256);
        terms = partial_sum.run(sums, &terms, &sums)?;
    }
    let digits = &format!("{:064x}", terms.to_vec()?[0])[..DIGITS];
    println!("{digits}");
    if let Some((_, known)) = PUBLISHED.iter().find(|known| known.0 == offset) {
        return check(digits.starts_with(known), "these start as published");
    }
    if offset <= LAST_OFFSET_TO_RECOMPUTE {
        return check(digits == by_machin(offset as usize), "Machin's formula in num-bigint gives the same");
    }
    println!("not checked: there is no reference for this offset");
    Ok(())
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| print_digits(device, options.offset))
}

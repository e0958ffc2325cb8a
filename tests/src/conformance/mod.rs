//! Compares every operation on a device, and on the CPU back end, with num-bigint.
//!
//! A mode only sets a kernel's lanes, so pinning the lanes of `Auto` runs the device code of every mode.

pub mod kernels;
mod oracle;
mod residue;

use std::time::Duration;

use limbfuse::{ArithError, BigUint, Device, Error, KernelInfo, LoadOptions, Uint, Unsigned};
use limbfuse_core::descriptor::{LANE_COUNTS, fewest_lanes};
use num_traits::{ToPrimitive, Zero};
use rand::Rng;
use rayon::prelude::*;

use crate::Powers;
use crate::inputs::{number, seeded, uint};
use kernels::NO_SUCH_OPCODE;
use oracle::{Case, Oracle};
pub use residue::{TIGHTEST_WIDTHS, awkward_moduli};

const PROBED_OPCODES: u32 = 256;

/// How much to run.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Inputs for each opcode.
    pub inputs: usize,
    /// Bounds inputs times exponent bits times limbs squared, for powers and likewise for inverses.
    pub limb_products: usize,
    /// On the residue engine, only powers run.
    pub powers: Powers,
}

impl Effort {
    fn affordable_products(self, bits: u32) -> usize {
        self.limb_products / (bits as usize / 32).pow(2)
    }

    fn exponent_bits(self, bits: u32) -> usize {
        (self.affordable_products(bits) / self.inputs).clamp(12, bits as usize)
    }
}

/// What was compared.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Instances that gave the right answer.
    pub instances: usize,
    /// Kernels loaded.
    pub kernels: usize,
    /// The longest load.
    pub slowest_jit: Duration,
}

impl Tally {
    /// Both together.
    pub fn and(self, other: Tally) -> Tally {
        let slowest_jit = self.slowest_jit.max(other.slowest_jit);
        Tally { instances: self.instances + other.instances, kernels: self.kernels + other.kernels, slowest_jit }
    }
}

type Answers<U> = Vec<Result<(U, U, u64), ArithError>>;
type Runner<U> = fn(&Device, LoadOptions, &Batch<U>) -> Result<(Answers<U>, KernelInfo), Error>;
/// Runs all kernels of one width at each lane count. An `Err` describes a wrong answer.
pub type Suite = fn(&Device, &[u32], Effort) -> Result<Tally, String>;

#[derive(Default)]
struct Batch<U> {
    opcodes: Vec<u32>,
    operands: [Vec<U>; 3],
    scalars: Vec<u64>,
}

/// A kernel of `kernels.rs`, and what it must give.
struct Subject<U> {
    name: &'static str,
    run: Runner<U>,
    oracle: Oracle,
    divisor_bits: u32,
}

macro_rules! subject {
    ($kernel:ident $($generics:ty),*) => {
        Subject {
            name: stringify!($kernel),
            run: |device, options, batch| {
                let (kernel, [a, b, c]) = (kernels::$kernel::<$($generics),*>::load_with(device, options)?, &batch.operands);
                Ok((kernel.run(&batch.opcodes, a, b, c, &batch.scalars)?.to_vec()?, kernel.info().clone()))
            },
            oracle: oracle::$kernel,
            divisor_bits: *[$(<$generics>::BITS),*].last().unwrap(),
        }
    };
}

impl<U: Unsigned> Subject<U> {
    fn expected(&self, batch: &Batch<U>) -> Answers<U> {
        let cut = |value: BigUint| uint::<U>(&(value % (BigUint::from(1u32) << U::BITS)));
        let answer = |index: usize| {
            let (opcode, scalar) = (batch.opcodes[index], batch.scalars[index]);
            let operands: [BigUint; 3] = batch.operands.each_ref().map(|all| all[index].into());
            (self.oracle)(&Case { opcode, operands, scalar, bits: U::BITS, divisor_bits: self.divisor_bits })
        };
        // Wide values would fill the stack under rayon's recursion, so they are made afterwards.
        let answers: Vec<oracle::Answer> = (0..batch.opcodes.len()).into_par_iter().map(answer).collect();
        answers
            .into_iter()
            .map(|answer| answer.map(|(first, second, scalar)| (cut(first), cut(second), scalar)))
            .collect()
    }
}

impl<U: Unsigned> Batch<U> {
    /// Neighbours have different opcodes, so every warp diverges.
    fn new(opcodes: u32, inputs: usize, exponent_bits: Option<u32>) -> Self {
        let (mut random, mut batch) = (seeded(u64::from(U::BITS)), Self::default());
        for opcode in (0..inputs).flat_map(|_| 0..opcodes) {
            let [mut a, mut b, mut c]: [BigUint; 3] = std::array::from_fn(|_| number(&mut random, U::BITS));
            // Most operations need an odd modulus, or operands below it, to get past their checks.
            c |= BigUint::from(random.random::<bool>());
            match random.random_range(0..16) {
                0 => b.clone_from(&a),
                1 => c = number(&mut random, 2),
                2 if !c.is_zero() => (a, b) = (&c - 1u32, &c - 1u32),
                3..=9 if !c.is_zero() => (a, b) = (a % &c, b % &c),
                _ => {}
            }
            let dropped = exponent_bits.map(|most| b.bits().saturating_sub(most.into()));
            batch.scalars.push(dropped.or(number(&mut random, 64).to_u64()).unwrap_or(0));
            batch.opcodes.push(opcode);
            batch.operands.iter_mut().zip([a, b, c]).for_each(|(all, value)| all.push(uint(&value)));
        }
        batch
    }
}

/// Refuses a numbering under which some opcode would never be compared.
fn opcode_count(exists: &[bool]) -> Result<usize, String> {
    let count: usize = exists.iter().take_while(|&&exists| exists).count();
    match exists.iter().rposition(|&exists| exists) {
        None => Err("has no opcode".to_owned()),
        Some(last) if last >= count => Err(format!("has opcode {last}, but lacks opcode {count}")),
        Some(_) if count == exists.len() => Err(format!("has all {count} opcodes that are tried, and may have more")),
        Some(_) => Ok(count),
    }
}

fn compare<U: Unsigned>(
    subject: Subject<U>,
    device: &Device,
    (lanes, powers): (&[u32], Powers),
    inputs: usize,
    exponent_bits: Option<u32>,
) -> Result<Tally, String> {
    let Subject { name, run, .. } = subject;
    let (probes, _) = run(&Device::cpu(), LoadOptions::new(), &Batch::new(PROBED_OPCODES, 1, Some(1)))
        .map_err(|error| error.to_string())?;
    let exists: Vec<bool> = probes.iter().map(|answer| *answer != Err(NO_SUCH_OPCODE)).collect();
    let opcodes = opcode_count(&exists).map_err(|reason| format!("`{name}` {reason}"))?;
    let batch = Batch::new(opcodes as u32, inputs, exponent_bits);
    let expected = subject.expected(&batch);
    let check = |device: &Device, options: LoadOptions, place: &str| {
        let context = format!("`{name}` at {} bits on {place}", U::BITS);
        let (found, info) = run(device, options, &batch).map_err(|error| format!("{context}: {error}"))?;
        let Some(wrong) = (0..expected.len()).find(|&index| found[index] != expected[index]) else {
            return Ok(Tally { instances: expected.len(), kernels: 1, slowest_jit: info.jit_time });
        };
        let (operands, opcode, k) =
            (batch.operands.each_ref().map(|all| all[wrong]), batch.opcodes[wrong], batch.scalars[wrong]);
        Err(format!(
            "{context}, opcode {opcode}, on {operands:x?} and {k:#x}\nexpected {:x?}\n   found {:x?}",
            expected[wrong], found[wrong]
        ))
    };
    check(&Device::cpu(), LoadOptions::new(), "the CPU")?;
    let at_lanes = |&lanes: &u32| check(device, powers.options().lanes(lanes), &format!("{lanes} lanes"));
    lanes.par_iter().map(at_lanes).try_reduce(Tally::default, |a, b| Ok(a.and(b)))
}

fn one_width<U: Unsigned>(device: &Device, lanes: &[u32], effort: Effort) -> Result<Tally, String> {
    let (affordable, exponent_bits) = (effort.affordable_products(U::BITS), effort.exponent_bits(U::BITS));
    let inputs_at = |cost: usize| (affordable / cost).clamp(effort.inputs.min(6), effort.inputs);
    let groups: [(Subject<U>, usize, Option<u32>); 5] = [
        (subject!(linear U), effort.inputs, None),
        (subject!(products U), effort.inputs, None),
        (subject!(divisions U), inputs_at(1), None),
        (subject!(inverses U), inputs_at(8), None),
        (subject!(powers U), inputs_at(exponent_bits), Some(exponent_bits as u32)),
    ];
    let chosen = groups.into_par_iter().filter(|group| effort.powers == Powers::InPlace || group.2.is_some());
    let tallies =
        chosen.map(|(subject, inputs, exponent)| compare(subject, device, (lanes, effort.powers), inputs, exponent));
    tallies.try_reduce(Tally::default, |a, b| Ok(a.and(b)))
}

fn three_widths<U: Unsigned, H: Unsigned, D: Unsigned>(
    device: &Device,
    lanes: &[u32],
    effort: Effort,
) -> Result<Tally, String> {
    compare::<U>(subject!(mixed_widths U, H, D), device, (lanes, effort.powers), effort.inputs, None)
}

macro_rules! suites {
    ($($limbs:literal)*; $($whole:literal / $divisor:literal)*) => {
        /// A suite for each limb count, for the operations on one width.
        pub const ONE_WIDTH: &[(u32, Suite)] = &[$(($limbs, one_width::<Uint<{ 32 * $limbs }>>)),*];
        /// The same for the operations that mix widths.
        pub const MIXED_WIDTHS: &[(u32, Suite)] =
            &[$(($whole, three_widths::<Uint<{ 32 * $whole }>, Uint<{ 16 * $whole }>, Uint<{ 32 * $divisor }>>)),*];
    };
}
suites!(1 2 3 4 5 6 7 8 9 12 17 31 32 33 37 64 65 96 127 128 193 256 512 1024; 2/1 6/5 8/4 34/17 64/37 128/64 1024/1000);

/// Every lane count that can hold this many limbs.
pub fn legal_lanes(limbs: u32) -> Vec<u32> {
    LANE_COUNTS.into_iter().filter(|&lanes| lanes >= fewest_lanes(32 * limbs)).collect()
}

#[cfg(test)]
mod tests {
    use super::opcode_count;

    #[test]
    fn no_opcode_is_left_out_in_silence() {
        assert_eq!(opcode_count(&[true, true, false, false]), Ok(2));
        assert_eq!(opcode_count(&[true, false, true, false]).unwrap_err(), "has opcode 2, but lacks opcode 1");
        assert!(opcode_count(&[false, false]).is_err() && opcode_count(&[true, true]).is_err());
    }
}

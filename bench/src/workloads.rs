//! The rows of the benchmark, their inputs, and how one is timed and checked.

use std::time::Duration;

use bytemuck::Pod;
use limbfuse::{Device, Element, Error, KernelInfo, LoadOptions, Uint};
use limbfuse_core::shared_constants::MAX_RESIDUE_BITS;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::compile_time::Precompile;
use crate::kernels::{self, CHAIN_LENGTH};
use crate::{Failure, median_seconds};

/// An H100's 32-bit multiply-adds, and its bytes read or written, in a second.
const CARD_PRODUCTS: f64 = 8.4e12;
const CARD_BYTES: f64 = 3.0e12;
/// Bits in one operand's batch: from several waves of threads, to several times the L2 cache.
const BATCH_BITS: (usize, usize) = (1 << 27, 1 << 31);
/// The residue engine has many more instances in hand at once, so it needs this for several rounds.
const RESIDUE_BATCH_BITS: usize = 1 << 29;
/// Of one run at the card's limit. In a shorter one, a last wave of threads that is part empty would show.
const TARGET_SECONDS: f64 = 0.15;
pub(crate) const TIMED_SPAN: Duration = Duration::from_millis(50);
const CHECKED_INSTANCES: usize = 8;

/// Times a loaded kernel on this many instances, and checks a sample against the CPU back end.
pub type Measure = Box<dyn Fn(usize) -> Result<f64, Failure> + Send + Sync>;

/// Compiles a kernel for a device.
pub type Load = fn(&Device, LoadOptions) -> Result<(KernelInfo, Measure), Error>;

/// One workload at one width.
pub struct Row {
    /// The kernel's name.
    pub name: &'static str,
    /// Its width.
    pub bits: usize,
    /// Compiles it for a device.
    pub load: Load,
    /// Compiles it for an architecture. `None` for a row of several kernels, which takes no options either.
    pub precompile: Option<Precompile>,
}

/// The last argument of a kernel, from its batch of moduli on the host and on the device.
macro_rules! moduli {
    (own, $on_host:expr, $on_device:expr) => {
        &$on_device
    };
    (one, $on_host:expr, $on_device:expr) => {
        &$on_host[0]
    };
}

macro_rules! row {
    ($name:ident, $kernel:ty, $bits:literal, $spare_bits:literal, $whose:ident) => {
        Row {
            name: stringify!($name),
            bits: $bits,
            precompile: Some(<$kernel>::precompile),
            load: |device, options| {
                let (kernel, device) = (<$kernel>::load_with(device, options)?, device.clone());
                let info = kernel.info().clone();
                let measure = move |count: usize| {
                    let operands = operands(count, $spare_bits, stringify!($name) != "pow_mod_even");
                    let [a, b, _m] =
                        [device.upload(&operands[0])?, device.upload(&operands[1])?, device.upload(&operands[2])?];
                    let (m, mut out) = (moduli!($whose, operands[2], _m), device.zeros(count)?);
                    let seconds = median_seconds(TIMED_SPAN, || kernel.run_into(&a, &b, m, &mut out))?;
                    let [a, b, _m] = operands.each_ref().map(|all| sample(all));
                    let m = moduli!($whose, operands[2], _m);
                    let expected = <$kernel>::load(&Device::cpu())?.run(&a, &b, m)?.to_vec()?;
                    if sample(&out.to_vec()?) == expected {
                        Ok(seconds)
                    } else {
                        Err("a result differs from the CPU back end's".into())
                    }
                };
                Ok((info, Box::new(measure)))
            },
        }
    };
}

/// Every row, in the order of the report.
pub fn rows() -> Vec<Row> {
    macro_rules! at_widths {
        ($name:ident, $whose:ident: $($bits:literal)*) => { vec![$(row!($name, kernels::$name<Uint<$bits>>, $bits, 1, $whose)),*] };
        ($($name:ident)*) => { [$(at_widths!($name, own: 256 384 512 1024 2048 3072 4096 8192)),*].into_iter().flatten() };
    }
    // Four spare bits keep random limbs below each field's modulus.
    macro_rules! in_fields {
        ($($bits:literal: $($name:ident)*;)*) => { [$($(row!($name, kernels::$name, $bits, 4, own)),*),*] };
    }
    let powers = [
        at_widths!(pow_mod, own: 256 384 512 1024 1056 1184 1536 2048 2080 3072 4096 6144 8192),
        at_widths!(pow_mod_one, one: 512 1024 1536 2048 3072 4096),
        at_widths!(pow_mod_secret, one: 1024 2048),
        vec![row!(pow_mod_even, kernels::pow_mod<Uint<2048>>, 2048, 1, own)],
        at_widths!(pow_65537_one, one: 1024 2048 4096),
    ];
    let fields = in_fields! {
        256: bn254_mul bn254_square bn254_inv secp256k1_mul secp256k1_square secp256k1_inv;
        384: bls12_381_mul bls12_381_square bls12_381_inv;
    };
    let others = at_widths!(mont_chain pow_65537 add mul_wide mul_mod div_rem_wide inv_mod gcd);
    powers
        .into_iter()
        .flatten()
        .chain(others)
        .chain(fields)
        .chain(crate::across::rows())
        .chain(crate::algorithms::rows())
        .collect()
}

/// Random `a` and `b` with their top bits clear, and `m` with its top bit set.
pub(crate) fn operands<T: Element + Pod>(count: usize, spare_bits: u32, m_is_odd: bool) -> [Vec<T>; 3] {
    let mut operands = [(); 3].map(|()| vec![T::zeroed(); count]);
    std::thread::scope(|scope| {
        for (index, values) in operands.iter_mut().enumerate() {
            scope.spawn(move || {
                let words: &mut [u32] = bytemuck::cast_slice_mut(values);
                ChaCha8Rng::seed_from_u64(index as u64).fill(words);
                for limbs in words.chunks_mut(size_of::<T>() / 4) {
                    let top = limbs.len() - 1;
                    limbs[top] = if index == 2 { limbs[top] | 1 << 31 } else { limbs[top] >> spare_bits };
                    if index == 2 {
                        limbs[0] = limbs[0] & !1 | u32::from(m_is_odd);
                    }
                }
            });
        }
    });
    operands
}

fn sample<T: Copy>(all: &[T]) -> Vec<T> {
    all.iter().rev().step_by(all.len().div_ceil(CHECKED_INSTANCES)).copied().collect()
}

impl Row {
    /// The operations that one instance counts for.
    pub fn operations(&self) -> f64 {
        let is_chain = self.name == "mont_chain" || self.name.ends_with("_mul") || self.name.ends_with("_square");
        if is_chain { CHAIN_LENGTH.into() } else { 1.0 }
    }

    /// Operations a second that an H100's integer pipe or memory allows to the schoolbook method.
    /// Dedicated squares and tensor cores can pass it. For Euclid's algorithm only memory is counted.
    pub fn card_limit(&self) -> f64 {
        let (wide_products, values_moved) = match self.name {
            "pow_mod" | "pow_mod_one" | "pow_mod_even" | "pow_mod_secret" => (2.4 * self.bits as f64, 4.0),
            "pow_65537" | "pow_65537_one" => (34.0, 3.0),
            "mul_wide" => (1.0, 4.0),
            "mul_mod" => (2.0, 4.0),
            "div_rem_wide" => (1.0, 5.0),
            "bn254_sum" => (0.0, 1.0),
            "bn254_prefix_sum" => (0.0, 2.0),
            // Four passes read and write a key and a value.
            "sort_pairs" => (0.0, 16.0),
            // Half a Montgomery product for each level; ten for each of about 16 windows.
            _ if self.name.contains("_ntt_") => (f64::from(self.batch_size().ilog2()), 2.0),
            _ if self.name.contains("_msm_") => (320.0, 3.0),
            _ if self.name.contains("product") => (2.0, 1.0),
            _ if self.operations() > 1.0 => (2.0, 0.0),
            _ if self.name.ends_with("_inv") => (0.0, 2.0),
            _ => (0.0, 3.0),
        };
        let limbs = self.bits as f64 / 32.0;
        (CARD_PRODUCTS / (wide_products * limbs * limbs)).min(CARD_BYTES / (values_moved * 4.0 * limbs))
    }

    /// Instances enough to fill a large card.
    pub fn batch_size(&self) -> usize {
        if let Some(bits) = self
            .name
            .rsplit_once('_')
            .and_then(|(_, last)| last.parse::<u32>().ok())
            .filter(|_| self.precompile.is_none())
        {
            return 1 << bits;
        } else if self.name.ends_with("_sum") || self.name == "sort_pairs" {
            return 1 << 24;
        } else if self.name.contains("product") {
            return 1 << 20;
        }
        let wanted = TARGET_SECONDS * self.card_limit() / self.operations();
        let has_rounds: bool = self.name.starts_with("pow_mod") && self.bits <= MAX_RESIDUE_BITS as usize;
        let fewest_bits: usize = if has_rounds { RESIDUE_BATCH_BITS } else { BATCH_BITS.0 };
        (wanted as usize).clamp(fewest_bits / self.bits, BATCH_BITS.1 / self.bits)
    }
}

//! The number-theoretic transform, between a polynomial's coefficients and its values.

mod kernels;

use std::fmt;

use limbfuse::{BigUint, Buffer, Bundle, Device, Error, Field, KernelInfo, LoadOptions, Pending};
use limbfuse_core::kind::MAX_SHARED_BYTES;

use crate::curves::{bls12_381, bn254};
use crate::fields::{BabyBear, Goldilocks};
use kernels::{BLOCK_TILE, HELD, LOW_POWERS, Step, powers, scale, short_pass, tiled_pass, twiddles};

/// A prime field with roots of unity.
pub trait NttField: Field {
    /// No square in the field. The root of order n is its power (p - 1) / n, as with the `GENERATOR` of arkworks.
    const GENERATOR: u32;
}

macro_rules! ntt_fields {
    ($($field:ty: $generator:literal),*) => { $(impl NttField for $field { const GENERATOR: u32 = $generator; })* };
}
ntt_fields!(bn254::Fr: 5, bls12_381::Fr: 7, Goldilocks: 7, BabyBear: 31);

/// Queues a step from the first buffer to the second, with the twiddles in the third.
type Pass<F> = Box<dyn Fn(&Buffer<F>, &mut Buffer<F>, &Buffer<F>, Step) -> Result<Pending, Error> + Send + Sync>;

/// Transforms of one size, in natural order on both sides: value i is the polynomial's at power i of the root.
///
/// Each method takes any number of transforms, one after another in one buffer. It keeps a table of the size, and a second
/// buffer as long as the last that it was given, with which that may change places.
pub struct Ntt<F: NttField> {
    device: Device,
    size: u32,
    pass: Pass<F>,
    info: KernelInfo,
    powers: powers<F>,
    scale: scale<F>,
    twiddles: Buffer<F>,
    spare: Buffer<F>,
}

/// The pass, and its kernel's info.
macro_rules! load_pass {
    ($kernel:ty, $device:expr, $tile:expr) => {{
        let kernel = <$kernel>::load($device)?;
        let info: KernelInfo = kernel.info().clone();
        let pass: Pass<F> = Box::new(move |input, output, twiddles, step| {
            let count: usize = input.len().next_multiple_of($tile) / HELD as usize;
            // SAFETY: `Ntt::forward` makes the steps, for a size that is a power of two, with rows that fit this tile.
            unsafe { kernel.enqueue(count, input, output, twiddles, &step) }
        });
        (pass, info)
    }};
}

/// The base to a power, modulo p.
fn power<F: Field>(base: impl Into<BigUint>, exponent: &BigUint) -> Result<F, Error> {
    Ok(F::new((&base.into().modpow(exponent, &F::MODULUS.into())).try_into()?))
}

fn inverse<F: Field>(number: impl Into<BigUint>) -> Result<F, Error> {
    power(number, &(F::MODULUS.into() - 2u32))
}

impl<F: NttField> Ntt<F> {
    const IS_TILED: bool = size_of::<F>() * BLOCK_TILE <= MAX_SHARED_BYTES as usize;
    /// Of two levels each, in one pass. Fewer rows leave a tile more columns, which memory needs to serve narrow elements well.
    const MOST_ROUNDS: u32 = match size_of::<F>() {
        _ if !Self::IS_TILED => 1,
        ..8 => 3,
        8.. => 4,
    };

    /// The size is a power of two, up to 2^31, that divides p - 1.
    pub fn load(device: &Device, size: usize) -> Result<Ntt<F>, Error> {
        let order: BigUint = F::MODULUS.into() - 1u32;
        let most_bits: u64 = order.trailing_zeros().unwrap_or(0).min(31);
        if !size.is_power_of_two() || size > 1 << most_bits {
            let rule: String = format!("a power of two, up to 2^{most_bits} in this field");
            return Err(Error::InvalidArgument(format!("the size of a transform is {rule}, and not {size}")));
        } else if power::<F>(F::GENERATOR, &(&order / 2u32))?.value().into() != order {
            return Err(Error::InvalidArgument(format!("{} is a square in this field, so no generator", F::GENERATOR)));
        }
        let (pass, info): (Pass<F>, KernelInfo) = if Self::IS_TILED {
            load_pass!(tiled_pass<F>, device, BLOCK_TILE)
        } else {
            load_pass!(short_pass<F>, device, HELD as usize)
        };
        Ok(Ntt {
            device: device.clone(),
            size: size as u32,
            pass,
            info,
            powers: powers::load(device)?,
            scale: scale::load(device)?,
            twiddles: twiddles::load(device)?.run(size, &power::<F>(F::GENERATOR, &(order / size))?)?,
            spare: device.zeros(0)?,
        })
    }

    /// Compiles the kernels for an architecture such as `sm_90`. They serve every size.
    pub fn add_to_bundle(bundle: &mut Bundle, architecture: &str) -> Result<(), Error> {
        let pass = if Self::IS_TILED { Bundle::add::<tiled_pass<F>> } else { Bundle::add::<short_pass<F>> };
        let all = [pass, Bundle::add::<twiddles<F>>, Bundle::add::<powers<F>>, Bundle::add::<scale<F>>];
        all.into_iter().try_for_each(|add| add(bundle, architecture, LoadOptions::new()).map(drop))
    }

    /// Of the kernel that does most of the work.
    pub fn info(&self) -> &KernelInfo {
        &self.info
    }

    /// From coefficients to values.
    pub fn forward(&mut self, values: &mut Buffer<F>) -> Result<(), Error> {
        self.make_room(values)?;
        let (mut span, mut queued): (u32, Vec<Pending>) = (1, Vec::new());
        while span < self.size {
            // The passes share the rounds evenly, and the first takes any odd level.
            let left: u32 = (self.size / span).ilog2();
            let rounds: u32 = left.div_ceil(2);
            let levels: u32 = 2 * rounds.div_ceil(rounds.div_ceil(Self::MOST_ROUNDS)) - left % 2;
            let step = Step { stride: self.size >> levels, span, levels };
            queued.push((self.pass)(values, &mut self.spare, &self.twiddles, step)?);
            std::mem::swap(values, &mut self.spare);
            span <<= levels;
        }
        // From the last, so that the next transform's passes each find their step still on the device.
        queued.into_iter().rev().try_for_each(Pending::wait)
    }

    /// From values to coefficients.
    pub fn inverse(&mut self, values: &mut Buffer<F>) -> Result<(), Error> {
        self.inverse_on_coset(values, F::new(1.into()))
    }

    /// To the values at the offset times each power of the root.
    pub fn forward_on_coset(&mut self, values: &mut Buffer<F>, offset: F) -> Result<(), Error> {
        self.make_room(values)?;
        self.multiply(values, offset, F::new(1.into()), false)?;
        self.forward(values)
    }

    /// From those values, for an offset other than 0.
    pub fn inverse_on_coset(&mut self, values: &mut Buffer<F>, offset: F) -> Result<(), Error> {
        if offset.value() == 0.into() {
            return Err(Error::InvalidArgument("values on a coset with the offset 0 give no coefficients".to_owned()));
        }
        // The transform by the root's inverse is the same one, mirrored.
        self.forward(values)?;
        self.multiply(values, inverse(offset.value())?, inverse(self.size)?, true)
    }

    fn make_room(&mut self, values: &Buffer<F>) -> Result<(), Error> {
        let (len, size) = (values.len(), self.size);
        if !len.is_multiple_of(size as usize) || u32::try_from(len).is_err() {
            let rule: String = format!("transforms of {size} take a multiple of that many values, below 2^32");
            return Err(Error::InvalidArgument(format!("{rule}, and not {len}")));
        } else if self.spare.len() != len {
            self.spare = self.device.zeros(len)?;
        }
        Ok(())
    }

    fn multiply(&mut self, values: &mut Buffer<F>, base: F, factor: F, is_mirrored: bool) -> Result<(), Error> {
        let table: Buffer<F> =
            self.powers.run((LOW_POWERS + self.size.div_ceil(LOW_POWERS)) as usize, &base, &factor)?;
        self.scale.run_into(values.len(), values, &table, &self.size, &is_mirrored, &mut self.spare)?;
        std::mem::swap(values, &mut self.spare);
        Ok(())
    }
}

impl<F: NttField> fmt::Debug for Ntt<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ntt({} on {})", self.size, self.device)
    }
}

//! Multi-scalar multiplication, by Pippenger's bucket method with signed digits.

mod bucket;
mod digits;
mod sums;

use std::fmt;

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use limbfuse::{Arkworks, Bundle, Device, Elements, Error, KernelInfo, LoadOptions, Uint, Unsigned};

use digits::{Digits, cut};
pub use sums::Coordinate;
use sums::WindowSums;

/// The points of one sort. That bounds the scratch, and keeps the count of digits within a word.
const POINTS_A_PART: usize = 1 << 23;

/// Sums of points times scalars, on any short Weierstrass curve of arkworks whose coordinates T can hold.
pub struct Msm<T: Coordinate, S: Unsigned = Uint<256>> {
    device: Device,
    cut: cut<S>,
    window_sums: WindowSums<T>,
    info: KernelInfo,
}

impl<T: Coordinate, S: Unsigned> Msm<T, S> {
    /// Compiles the kernels, which serve every size.
    pub fn load(device: &Device) -> Result<Msm<T, S>, Error> {
        let (info, window_sums) = T::__load(device)?;
        Ok(Msm { device: device.clone(), cut: cut::load(device)?, window_sums, info })
    }

    /// Compiles them for an architecture such as `sm_90`.
    pub fn add_to_bundle(bundle: &mut Bundle, architecture: &str) -> Result<(), Error> {
        bundle.add::<cut<S>>(architecture, LoadOptions::new())?;
        bundle.add_sorting(architecture)?;
        T::__add_to_bundle(bundle, architecture)
    }

    /// Of the kernel that does most of the work.
    pub fn info(&self) -> &KernelInfo {
        &self.info
    }

    /// From data on the device, as `upload_arkworks` makes it: the x and y of each point, or zeros for infinity, and plain scalars.
    /// It does not check that a point is on the curve.
    pub fn run<P: SWCurveConfig>(
        &self,
        points: &Elements<[T; 2]>,
        scalars: &Elements<S>,
    ) -> Result<Projective<P>, Error>
    where
        P::BaseField: Arkworks,
        Projective<P>: Arkworks,
    {
        self.run_in_parts(points, scalars, POINTS_A_PART)
    }

    fn run_in_parts<P: SWCurveConfig>(
        &self,
        points: &Elements<[T; 2]>,
        scalars: &Elements<S>,
        most: usize,
    ) -> Result<Projective<P>, Error>
    where
        P::BaseField: Arkworks,
        Projective<P>: Arkworks,
    {
        let a: T = self.device.upload_arkworks(&[P::COEFF_A])?.get(0)?;
        let u: Option<P::BaseField> = P::BaseField::from_base_prime_field_elems([0u32, 1].map(From::from));
        if u.is_some_and(|u| u.square() != -P::BaseField::ONE) {
            return Err(Error::InvalidArgument("this curve's extension is not by a square root of -1".to_owned()));
        } else if points.len() != scalars.len() {
            let (points, scalars) = (points.len(), scalars.len());
            return Err(Error::InvalidArgument(format!("there are {points} points and {scalars} scalars")));
        }
        let mut total: Projective<P> = Projective::ZERO;
        for first in (0..points.len()).step_by(most) {
            let part = first..points.len().min(first + most);
            let bits: u32 = P::ScalarField::MODULUS_BIT_SIZE.min(S::BITS);
            let digits: Digits = Digits::new(&self.device, &self.cut, &scalars.slice(part.clone())?, bits)?;
            let windows: Vec<Projective<P>> = (self.window_sums)(&digits, &points.slice(part)?, &a)?.to_arkworks()?;
            // Horner's rule is one long chain, which the host runs sooner.
            let shifted = |sum: Projective<P>| (0..digits.plan.width).fold(sum, |sum, _| sum.double());
            total += windows.iter().rfold(Projective::ZERO, |sum, window| shifted(sum) + window);
        }
        Ok(total)
    }

    /// The same from arkworks' own values.
    pub fn run_arkworks<P: SWCurveConfig>(
        &self,
        points: &[Affine<P>],
        scalars: &[P::ScalarField],
    ) -> Result<Projective<P>, Error>
    where
        P::BaseField: Arkworks,
        P::ScalarField: Arkworks,
        Affine<P>: Arkworks,
        Projective<P>: Arkworks,
    {
        self.run(&*self.device.upload_arkworks(points)?, &*self.device.upload_arkworks(scalars)?)
    }
}

impl<T: Coordinate, S: Unsigned> fmt::Debug for Msm<T, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Msm(on {})", self.device)
    }
}

#[cfg(test)]
mod tests {
    use ark_bn254::{Fr, G1Affine};
    use ark_ec::{AffineRepr, CurveGroup};

    use super::*;

    #[test]
    fn parts_add_up() {
        let (device, numbers) = (Device::cpu(), [2, 3, 5, 7, 11].map(Fr::from));
        let points = device.upload_arkworks(&numbers.map(|k| (G1Affine::generator() * k).into_affine())).unwrap();
        let msm = Msm::<crate::curves::bn254::Fq>::load(&device).unwrap();
        let total = msm.run_in_parts(&points, &device.upload_arkworks(&numbers).unwrap(), 2);
        assert_eq!(total, Ok(G1Affine::generator() * Fr::from(4 + 9 + 25 + 49 + 121)));
    }
}

//! The types of arkworks that go to and from buffers, each as a list of elements of one prime field.

use ark_ec::{short_weierstrass, twisted_edwards};
use ark_ff::{
    CubicExtConfig, CubicExtField, Field, Fp, MontBackend, MontConfig, PrimeField, QuadExtConfig, QuadExtField, Zero,
};

/// A field element, an extension's element or a curve's point of arkworks 0.5. Nothing else implements this.
pub trait Arkworks: Coordinates {}

impl<A: Coordinates> Arkworks for A {}

/// A prime field in Montgomery form.
pub trait Prime: PrimeField {
    fn form(&self) -> &Self::BigInt;
    fn from_form(form: Self::BigInt) -> Self;
}

impl<C: MontConfig<N>, const N: usize> Prime for Fp<MontBackend<C, N>, N> {
    fn form(&self) -> &Self::BigInt {
        &self.0
    }

    fn from_form(form: Self::BigInt) -> Self {
        Self::new_unchecked(form)
    }
}

/// How a value that has no coordinates is told from the others.
#[derive(PartialEq)]
pub enum Infinity {
    /// There is no such value.
    Absent,
    /// (0, 0) is not on the curve, and can stand for it.
    Zeros,
    NeedsFlag,
}

pub trait Coordinates: Copy + Send + Sync {
    type Base: Field<BasePrimeField: Prime>;
    const COUNT: usize;

    /// `None` at infinity.
    fn coordinates(&self) -> Option<impl IntoIterator<Item = Self::Base>>;
    fn from_coordinates(next: impl FnMut() -> Option<Self::Base>) -> Option<Self>;

    fn infinity() -> (Infinity, Option<Self>) {
        (Infinity::Absent, None)
    }
}

macro_rules! field_elements {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Coordinates for $ty {
            type Base = Self;
            const COUNT: usize = 1;

            fn coordinates(&self) -> Option<impl IntoIterator<Item = Self>> {
                Some([*self])
            }
            fn from_coordinates(mut next: impl FnMut() -> Option<Self>) -> Option<Self> {
                next()
            }
        }
    )*};
}
field_elements! {
    [C: MontConfig<N>, const N: usize] Fp<MontBackend<C, N>, N>;
    [C: QuadExtConfig<BasePrimeField: Prime>] QuadExtField<C>;
    [C: CubicExtConfig<BasePrimeField: Prime>] CubicExtField<C>;
}

macro_rules! finite_points {
    ($($model:ident::$point:ident<$config:ident> { $($coordinate:ident),* })*) => {$(
        impl<C: $model::$config<BaseField: Field<BasePrimeField: Prime>>> Coordinates for $model::$point<C> {
            type Base = C::BaseField;
            const COUNT: usize = [$(stringify!($coordinate)),*].len();

            fn coordinates(&self) -> Option<impl IntoIterator<Item = C::BaseField>> {
                Some([$(self.$coordinate),*])
            }
            fn from_coordinates(mut next: impl FnMut() -> Option<C::BaseField>) -> Option<Self> {
                Some(Self { $($coordinate: next()?),* })
            }
        }
    )*};
}
finite_points! {
    short_weierstrass::Projective<SWCurveConfig> { x, y, z }
    twisted_edwards::Affine<TECurveConfig> { x, y }
    twisted_edwards::Projective<TECurveConfig> { x, y, t, z }
}

impl<C: short_weierstrass::SWCurveConfig<BaseField: Field<BasePrimeField: Prime>>> Coordinates
    for short_weierstrass::Affine<C>
{
    type Base = C::BaseField;
    const COUNT: usize = 2;

    fn coordinates(&self) -> Option<impl IntoIterator<Item = C::BaseField>> {
        (!self.infinity).then_some([self.x, self.y])
    }

    fn from_coordinates(mut next: impl FnMut() -> Option<C::BaseField>) -> Option<Self> {
        Some(Self::new_unchecked(next()?, next()?))
    }

    fn infinity() -> (Infinity, Option<Self>) {
        (if C::COEFF_B.is_zero() { Infinity::NeedsFlag } else { Infinity::Zeros }, Some(Self::identity()))
    }
}

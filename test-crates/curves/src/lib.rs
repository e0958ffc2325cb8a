//! One copy of the formulas for y^2 = x^3 + b, over any coordinates. It knows limbfuse by another name.

kernels::bigint_kernel! {
    pub use fields::Coordinate as Scalar;

    pub trait Curve {
        type Base: Scalar;
        const B: Self::Base;
    }

    /// In projective coordinates.
    pub struct Point<C: Curve> {
        x: C::Base,
        y: C::Base,
        z: C::Base,
    }

    impl<C: Curve> Point<C> {
        pub const INFINITY: Self = Point { x: C::Base::NOUGHT, y: C::Base::UNIT, z: C::Base::NOUGHT };

        /// (0, 0) is infinity.
        pub fn new([x, y]: [C::Base; 2]) -> Self {
            if y == C::Base::NOUGHT {
                return Self::INFINITY;
            }
            assert!(y * y == x * x * x + C::B, "{x:?} is not on the curve");
            Point { x, y, z: C::Base::UNIT }
        }

        pub fn affine(self) -> [C::Base; 2] {
            let scale: C::Base = self.z.inverse().unwrap_or(C::Base::NOUGHT);
            [self.x * scale, self.y * scale]
        }
    }

    /// The complete formulas of Renes, Costello and Batina (2016).
    impl<C: Curve> Add for Point<C> {
        type Output = Self;

        #[inline(never)]
        fn add(self, other: Self) -> Self {
            let (xx, yy, zz) = (self.x * other.x, self.y * other.y, self.z * other.z);
            let xy: C::Base = (self.x + self.y) * (other.x + other.y) - xx - yy;
            let yz: C::Base = (self.y + self.z) * (other.y + other.z) - yy - zz;
            let xz: C::Base = ((self.x + self.z) * (other.x + other.z) - xx - zz) * C::B.tripled();
            let (xx, zz) = (xx.tripled(), zz * C::B.tripled());
            Point { x: xy * (yy - zz) - yz * xz, y: (yy + zz) * (yy - zz) + xx * xz, z: yz * (yy + zz) + xx * xy }
        }
    }

    impl<C: Curve, U: Unsigned> Mul<U> for Point<C> {
        type Output = Self;

        fn mul(self, scalar: U) -> Self {
            let mut sum: Self = Self::INFINITY;
            for bit in (0..U::BITS - scalar.leading_zeros()).rev() {
                sum += sum;
                if scalar.bit(bit) {
                    sum += self;
                }
            }
            sum
        }
    }
}

/// The same field by a second way.
pub mod bn254 {
    pub use fields::Fq as BaseField;
    pub use fields::extension::*;
}

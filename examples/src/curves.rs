//! Points on y^2 = x^3 + b, written once for the examples' kernels.

limbfuse::bigint_kernel! {
    /// A scalar, or a coordinate's plain value.
    pub type U256 = Uint<256>;

    /// One such curve.
    pub trait Curve {
        /// The field of its coordinates.
        type Base: Field;
        const B: Self::Base;
        const B_TRIPLED: Self::Base = Self::B.double() + Self::B;
        /// The length of its group's order.
        const SCALAR_BITS: u32;
    }

    /// A point other than infinity.
    pub struct Affine<C: Curve> {
        /// Its first coordinate.
        pub x: C::Base,
        /// Its second.
        pub y: C::Base,
    }

    /// The point (x / z, y / z), or infinity where z is 0.
    pub struct Projective<C: Curve> {
        x: C::Base,
        y: C::Base,
        z: C::Base,
    }

    /// The point (x / z^2, y / z^3), or infinity where z is 0.
    pub struct Jacobian<C: Curve> {
        x: C::Base,
        y: C::Base,
        z: C::Base,
    }

    impl<C: Curve> Affine<C> {
        pub fn is_on_curve(self) -> bool {
            self.y.square() == self.x.square() * self.x + C::B
        }
    }

    impl<C: Curve> From<Affine<C>> for Projective<C> {
        fn from(Affine { x, y }: Affine<C>) -> Self {
            Projective { x, y, z: 1 }
        }
    }

    impl<C: Curve> Projective<C> {
        pub const INFINITY: Self = Projective { x: 0, y: 1, z: 0 };

        pub fn doubled(self) -> Self {
            let (yy, zz) = (self.y.square(), self.z.square() * C::B_TRIPLED);
            let (gap, yy8) = (yy - zz.double() - zz, yy.double().double().double());
            Projective { x: (self.x * self.y).double() * gap, y: gap * (yy + zz) + yy8 * zz, z: yy8 * self.y * self.z }
        }

        /// `None` at infinity.
        pub fn affine_x(self) -> Option<C::Base> {
            Some(self.x * self.z.inv().ok()?)
        }
    }

    /// The complete formulas of Renes, Costello and Batina (2016): no case is special, so no warp diverges.
    impl<C: Curve> Add for Projective<C> {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            let (xx, yy, zz) = (self.x * other.x, self.y * other.y, self.z * other.z);
            let xy = (self.x + self.y) * (other.x + other.y) - xx - yy;
            let yz = (self.y + self.z) * (other.y + other.z) - yy - zz;
            let xz = ((self.x + self.z) * (other.x + other.z) - xx - zz) * C::B_TRIPLED;
            let (xx, zz) = (xx.double() + xx, zz * C::B_TRIPLED);
            Projective { x: xy * (yy - zz) - yz * xz, y: (yy + zz) * (yy - zz) + xx * xz, z: yz * (yy + zz) + xx * xy }
        }
    }

    impl<C: Curve> Jacobian<C> {
        fn double(&mut self) {
            let (xx, yy2) = (self.x.square(), self.y.square().double());
            let (slope, s) = (xx.double() + xx, (self.x * yy2).double());
            self.z = (self.y * self.z).double();
            self.x = slope.square() - s.double();
            self.y = slope * (s - self.x) - yy2.square().double();
        }
    }

    /// The points must differ, as they do in a ladder whose scalar is below the group's order.
    impl<C: Curve> AddAssign<Affine<C>> for Jacobian<C> {
        fn add_assign(&mut self, Affine { x, y }: Affine<C>) {
            if self.z.is_zero() {
                *self = Jacobian { x, y, z: 1 };
                return;
            }
            let zz = self.z.square();
            let (run, rise) = (x * zz - self.x, y * zz * self.z - self.y);
            let run_squared = run.square();
            let (run_cubed, v) = (run_squared * run, self.x * run_squared);
            self.x = rise.square() - run_cubed - v.double();
            self.y = rise * (v - self.x) - self.y * run_cubed;
            self.z *= run;
        }
    }

    impl<C: Curve> Affine<C> {
        /// The scalar must be below the group's order. By reference, the point takes no registers between its uses.
        pub fn times(&self, scalar: U256) -> Jacobian<C> {
            let mut sum = Jacobian { x: 1, y: 1, z: 0 };
            for bit in (0..C::SCALAR_BITS).rev() {
                sum.double();
                if scalar.bit(bit) {
                    sum += *self;
                }
            }
            sum
        }
    }
}

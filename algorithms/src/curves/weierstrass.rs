limbfuse::bigint_kernel! {
    use crate::fields::AnyField;

    /// A curve y^2 = x^3 + a x + b, where b is not 0.
    pub trait Curve {
        /// The field of its coordinates.
        type Base: AnyField;
        const A: Self::Base;
        const B: Self::Base;
        /// The x and y of a point of the group's prime order.
        const GENERATOR: [Self::Base; 2];
    }

    /// A point by its coordinates. (0, 0) is infinity.
    pub struct Affine<C: Curve> {
        /// Its first coordinate.
        pub x: C::Base,
        /// Its second.
        pub y: C::Base,
    }

    /// The point (x / z^2, y / z^3), or infinity where z is 0, as in arkworks. `==` compares these coordinates, so compare `affine()`s.
    pub struct Point<C: Curve> {
        x: C::Base,
        y: C::Base,
        z: C::Base,
    }

    impl<C: Curve> Affine<C> {
        pub const GENERATOR: Self = Affine { x: C::GENERATOR[0], y: C::GENERATOR[1] };
        pub const INFINITY: Self = Affine { x: C::Base::zero(), y: C::Base::zero() };

        /// Infinity is not. Where the curve has a cofactor, a point on it may still be outside the group.
        pub fn is_on_curve(self) -> bool {
            self.y.squared() == (self.x.squared() + C::A) * self.x + C::B
        }

        /// By doubling and adding. By reference, the point takes no registers between its uses.
        pub fn times<U: Unsigned>(&self, scalar: U) -> Point<C> {
            let mut sum: Point<C> = Point::INFINITY;
            for bit in (0..U::BITS - scalar.leading_zeros()).rev() {
                sum = sum.doubled();
                if scalar.bit(bit) {
                    sum += *self;
                }
            }
            sum
        }
    }

    impl<C: Curve> Point<C> {
        pub const INFINITY: Self = Point { x: C::Base::one(), y: C::Base::one(), z: C::Base::zero() };

        pub fn is_infinity(self) -> bool {
            self.z == C::Base::zero()
        }

        pub fn affine(self) -> Affine<C> {
            let scale: C::Base = self.z.inverse().unwrap_or(C::Base::zero());
            let square: C::Base = scale.squared();
            Affine { x: self.x * square, y: self.y * square * scale }
        }

        /// The formulas here and below are those of Cohen, Miyaji and Ono (1998).
        pub fn doubled(self) -> Self {
            let (xx, yy2) = (self.x.squared(), self.y.squared().doubled());
            let (mut slope, s) = (xx.doubled() + xx, (self.x * yy2).doubled());
            if C::A != C::Base::zero() {
                slope += C::A * self.z.squared().squared();
            }
            let x: C::Base = slope.squared() - s.doubled();
            Point { x, y: slope * (s - x) - yy2.squared().doubled(), z: (self.y * self.z).doubled() }
        }

        #[inline(never)]
        fn doubled_rarely(self) -> Self {
            self.doubled()
        }

        /// The sum with the point that has these coordinates and the same z. Neither is infinity.
        fn plus_level(self, x: C::Base, y: C::Base) -> Self {
            let (run, rise) = (x - self.x, y - self.y);
            if run == C::Base::zero() && rise == C::Base::zero() {
                return self.doubled_rarely();
            }
            let run_squared: C::Base = run.squared();
            let (run_cubed, v) = (run_squared * run, self.x * run_squared);
            let x: C::Base = rise.squared() - run_cubed - v.doubled();
            Point { x, y: rise * (v - x) - self.y * run_cubed, z: self.z * run }
        }
    }

    impl<C: Curve> From<Affine<C>> for Point<C> {
        fn from(point: Affine<C>) -> Self {
            if point == Affine::INFINITY { Self::INFINITY } else { Point { x: point.x, y: point.y, z: C::Base::one() } }
        }
    }

    impl<C: Curve> Neg for Affine<C> {
        type Output = Self;
        fn neg(self) -> Self { Affine { x: self.x, y: -self.y } }
    }

    impl<C: Curve> Neg for Point<C> {
        type Output = Self;
        fn neg(self) -> Self { Point { x: self.x, y: -self.y, z: self.z } }
    }

    impl<C: Curve> Add<Affine<C>> for Point<C> {
        type Output = Self;
        fn add(self, other: Affine<C>) -> Self {
            if self.is_infinity() {
                return other.into();
            } else if other == Affine::INFINITY {
                return self;
            }
            let zz: C::Base = self.z.squared();
            self.plus_level(other.x * zz, other.y * zz * self.z)
        }
    }

    impl<C: Curve> Add for Point<C> {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            if self.is_infinity() || other.is_infinity() {
                return select(self.is_infinity(), other, self);
            }
            let (own, others) = (self.z.squared(), other.z.squared());
            let level: Self = Point { x: self.x * others, y: self.y * others * other.z, z: self.z * other.z };
            level.plus_level(other.x * own, other.y * own * self.z)
        }
    }

    impl<C: Curve> Sub for Point<C> {
        type Output = Self;
        fn sub(self, other: Self) -> Self { self + -other }
    }
}

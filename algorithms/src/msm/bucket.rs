limbfuse::bigint_kernel! {
    use crate::fields::AnyField;

    /// The point (x / zz, y / zzz), where zz^3 is zzz^2, or infinity where zz is 0. These coordinates, of Sutherland (2008),
    /// spare an addition one square of `Point`'s. Only a doubling needs the curve, and of that only its `a`.
    pub struct Bucket<T> {
        x: T,
        y: T,
        zz: T,
        zzz: T,
    }

    impl<T: AnyField> Bucket<T> {
        pub fn empty() -> Self {
            Bucket { x: T::zero(), y: T::zero(), zz: T::zero(), zzz: T::zero() }
        }

        pub fn jacobian(self) -> [T; 3] {
            [self.x * self.zz, self.y * self.zzz, self.zz]
        }

        /// The sum with the other point on the line of this slope, which is a chord or else the tangent.
        fn along(self, run: T, rise: T, is_chord: bool) -> Self {
            let run_squared: T = run.squared();
            let (run_cubed, v) = (run_squared * run, self.x * run_squared);
            let x: T = rise.squared() - v.doubled() - select(is_chord, run_cubed, T::zero());
            Bucket { x, y: rise * (v - x) - self.y * run_cubed, zz: self.zz * run_squared, zzz: self.zzz * run_cubed }
        }

        /// The sum with the point that has these coordinates at the same scale. Neither is infinity.
        fn plus_level(self, x: T, y: T, a: &T) -> Self {
            let (mut run, mut rise) = (x - self.x, y - self.y);
            let is_chord: bool = run != T::zero() || rise != T::zero();
            if !is_chord {
                let xx: T = x.squared();
                (run, rise) = (y.doubled(), xx.doubled() + xx + *a * self.zz.squared());
            }
            self.along(run, rise, is_chord)
        }

        /// (0, 0) is infinity.
        pub fn plus_affine(self, x: T, y: T, a: &T) -> Self {
            if x == T::zero() && y == T::zero() {
                self
            } else if self.zz == T::zero() {
                Bucket { x, y, zz: T::one(), zzz: T::one() }
            } else {
                self.plus_level(x * self.zz, y * self.zzz, a)
            }
        }

        pub fn times(self, count: u32, a: &T) -> Self {
            let mut sum: Self = Self::empty();
            for bit in (0..32 - count.leading_zeros()).rev() {
                sum = joined(sum, sum, a);
                if count >> bit & 1 == 1 {
                    sum = joined(sum, self, a);
                }
            }
            sum
        }
    }

    #[inline(never)]
    pub fn joined<T: AnyField>(p: Bucket<T>, q: Bucket<T>, a: &T) -> Bucket<T> {
        if p.zz == T::zero() || q.zz == T::zero() {
            return select(p.zz == T::zero(), q, p);
        }
        let level: Bucket<T> = Bucket { x: p.x * q.zz, y: p.y * q.zzz, zz: p.zz * q.zz, zzz: p.zzz * q.zzz };
        level.plus_level(q.x * p.zz, q.y * p.zzz, a)
    }
}

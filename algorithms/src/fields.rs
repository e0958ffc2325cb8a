//! What formulas need of a field, quadratic extensions, and the two small fields of STARKs. Each curve's module has its own fields.

limbfuse::bigint_kernel! {
    /// The integers modulo 2^64 - 2^32 + 1.
    #[host]
    #[modulus = 0xffff_ffff_0000_0001]
    pub struct Goldilocks(Uint<64>);

    /// The integers modulo 2^31 - 2^27 + 1.
    #[host]
    #[modulus = 0x7800_0001]
    pub struct BabyBear(Uint<32>);

    /// A prime field, or an extension of one.
    pub trait AnyField: Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
        fn zero() -> Self;
        fn one() -> Self;
        /// `None` for 0.
        fn inverse(self) -> Option<Self>;
        fn squared(self) -> Self { self * self }
        fn doubled(self) -> Self { self + self }
    }

    impl<F: Field> AnyField for F {
        fn zero() -> F { F::ZERO }
        fn one() -> F { F::ONE }
        fn inverse(self) -> Option<F> { self.inv().ok() }
        fn squared(self) -> F { self.square() }
        fn doubled(self) -> F { self.double() }
    }

    /// Names a quadratic extension, by an element of the field below that is no square there.
    pub trait NonSquare {
        /// The field below, which may be an extension itself.
        type Base: AnyField;
        /// The product by that element.
        fn times(x: Self::Base) -> Self::Base;
    }

    /// `c0 + c1 u`, where the square of u is the element that N names.
    pub struct Quadratic<N: NonSquare> {
        /// The part in the field below.
        pub c0: N::Base,
        /// The coefficient of u.
        pub c1: N::Base,
    }

    impl<N: NonSquare> Add for Quadratic<N> {
        type Output = Self;
        fn add(self, other: Self) -> Self { Quadratic { c0: self.c0 + other.c0, c1: self.c1 + other.c1 } }
    }

    impl<N: NonSquare> Sub for Quadratic<N> {
        type Output = Self;
        fn sub(self, other: Self) -> Self { Quadratic { c0: self.c0 - other.c0, c1: self.c1 - other.c1 } }
    }

    impl<N: NonSquare> Neg for Quadratic<N> {
        type Output = Self;
        fn neg(self) -> Self { Quadratic { c0: -self.c0, c1: -self.c1 } }
    }

    /// Karatsuba's three products.
    impl<N: NonSquare> Mul for Quadratic<N> {
        type Output = Self;
        fn mul(self, other: Self) -> Self {
            let (low, high) = (self.c0 * other.c0, self.c1 * other.c1);
            Quadratic { c0: low + N::times(high), c1: (self.c0 + self.c1) * (other.c0 + other.c1) - low - high }
        }
    }

    impl<N: NonSquare> AnyField for Quadratic<N> {
        fn zero() -> Self { Quadratic { c0: N::Base::zero(), c1: N::Base::zero() } }
        fn one() -> Self { Quadratic { c0: N::Base::one(), c1: N::Base::zero() } }

        /// The conjugate over the norm.
        fn inverse(self) -> Option<Self> {
            let scale: N::Base = (self.c0.squared() - N::times(self.c1.squared())).inverse()?;
            Some(Quadratic { c0: self.c0 * scale, c1: -self.c1 * scale })
        }

        fn squared(self) -> Self {
            let cross: N::Base = self.c0 * self.c1;
            Quadratic { c0: (self.c0 + self.c1) * (self.c0 + N::times(self.c1)) - cross - N::times(cross), c1: cross.doubled() }
        }
    }

    /// Names -1, which is no square where the modulus is 3 mod 4.
    pub struct MinusOne<F: Field>(F);

    impl<F: Field> NonSquare for MinusOne<F> {
        type Base = F;
        fn times(x: F) -> F { -x }
    }

    /// Names a small number.
    pub struct Small<F: Field, const VALUE: u32>(F);

    impl<F: Field, const VALUE: u32> NonSquare for Small<F, VALUE> {
        type Base = F;
        fn times(x: F) -> F { x * F::from(VALUE) }
    }

    /// Names the u of a quadratic extension.
    pub struct RootOf<N: NonSquare>(N);

    impl<N: NonSquare> NonSquare for RootOf<N> {
        type Base = Quadratic<N>;
        fn times(x: Quadratic<N>) -> Quadratic<N> { Quadratic { c0: N::times(x.c1), c1: x.c0 } }
    }

    /// Goldilocks with a square root of 7.
    pub type Goldilocks2 = Quadratic<Small<Goldilocks, 7>>;
    /// BabyBear with a fourth root w of 11. Its parts are the coefficients of 1, w^2, w and w^3.
    pub type BabyBear4 = Quadratic<RootOf<Small<BabyBear, 11>>>;

    /// Inverts each value but the zeros, by Montgomery's trick: one inverse for all, and three products for each.
    pub fn batch_inverse<T: AnyField, const COUNT: usize>(values: &mut [T; COUNT]) {
        let (mut before, mut product): ([T; COUNT], T) = (*values, T::one());
        for at in 0..COUNT {
            before[at] = product;
            product *= select(values[at] == T::zero(), T::one(), values[at]);
        }
        let mut inverse: T = product.inverse().expect("the modulus is not prime");
        for at in (0..COUNT).rev() {
            if values[at] != T::zero() {
                (values[at], inverse) = (inverse * before[at], inverse * values[at]);
            }
        }
    }
}

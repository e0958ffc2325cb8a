limbfuse::bigint_kernel! {
    /// A signed integer of N bits. As with scalars, its operators wrap, and `/` and `%` round towards 0.
    pub struct Int<const N: usize> {
        /// Its two's complement.
        pub bits: Uint<N>,
    }

    impl<const N: usize> Int<N> {
        pub fn new(is_negative: bool, magnitude: Uint<N>) -> Self {
            Int { bits: select(is_negative, magnitude.wrapping_neg(), magnitude) }
        }

        pub fn is_negative(self) -> bool {
            self.bits.bit(N as u32 - 1)
        }

        pub fn unsigned_abs(self) -> Uint<N> {
            Self::new(self.is_negative(), self.bits).bits
        }

        /// -1, 0 or 1.
        pub fn compare(self, other: Self) -> i32 {
            let order: i32 = self.bits.compare(other.bits);
            select(self.is_negative() == other.is_negative(), order, -order)
        }

        /// The remainder that is not negative.
        pub fn modulo(self, modulus: Uint<N>) -> Uint<N> {
            let rest: Uint<N> = self.unsigned_abs().modulo(modulus);
            select(self.is_negative() && !rest.is_zero(), modulus - rest, rest)
        }
    }

    impl<const N: usize> From<i32> for Int<N> {
        fn from(value: i32) -> Self {
            Self::new(value < 0, Uint::<N>::from(value.unsigned_abs()))
        }
    }

    impl<const N: usize> Neg for Int<N> {
        type Output = Self;
        fn neg(self) -> Self { Int { bits: self.bits.wrapping_neg() } }
    }

    impl<const N: usize> Add for Int<N> {
        type Output = Self;
        fn add(self, other: Self) -> Self { Int { bits: self.bits + other.bits } }
    }

    impl<const N: usize> Sub for Int<N> {
        type Output = Self;
        fn sub(self, other: Self) -> Self { Int { bits: self.bits - other.bits } }
    }

    impl<const N: usize> Mul for Int<N> {
        type Output = Self;
        fn mul(self, other: Self) -> Self { Int { bits: self.bits.mul_low(other.bits) } }
    }

    impl<const N: usize> Div for Int<N> {
        type Output = Self;
        fn div(self, other: Self) -> Self {
            Self::new(self.is_negative() != other.is_negative(), self.unsigned_abs() / other.unsigned_abs())
        }
    }

    impl<const N: usize> Rem for Int<N> {
        type Output = Self;
        fn rem(self, other: Self) -> Self { Self::new(self.is_negative(), self.unsigned_abs() % other.unsigned_abs()) }
    }

    impl<const N: usize> Shl<u32> for Int<N> {
        type Output = Self;
        fn shl(self, places: u32) -> Self { Int { bits: self.bits << places } }
    }

    /// It rounds down.
    impl<const N: usize> Shr<u32> for Int<N> {
        type Output = Self;
        fn shr(self, places: u32) -> Self {
            Int { bits: if self.is_negative() { !(!self.bits >> places) } else { self.bits >> places } }
        }
    }
}

limbfuse::bigint_kernel! {
    /// A number modulo an odd number that is known only at run time, with the operators of a field.
    ///
    /// Both operands must have one modulus. It is part of each value, so a large table should rather hold `Mont`s.
    pub struct Residue<U: Unsigned> {
        /// The number.
        pub form: Mont<U>,
        /// Its modulus.
        pub modulus: MontgomeryModulus<U>,
    }

    impl<U: Unsigned> Residue<U> {
        pub fn new(value: U, modulus: &MontgomeryModulus<U>) -> Self {
            Residue { form: value.to_montgomery(modulus), modulus: *modulus }
        }

        fn with(self, form: Mont<U>) -> Self {
            Residue { form, modulus: self.modulus }
        }

        pub fn value(self) -> U { self.form.from_montgomery(&self.modulus) }
        pub fn is_zero(self) -> bool { self.form.raw().is_zero() }
        pub fn square(self) -> Self { self.with(self.form.square_montgomery(&self.modulus)) }
        pub fn double(self) -> Self { self + self }
        pub fn pow<E: Unsigned>(self, exponent: E) -> Self { self.with(self.form.pow_montgomery(exponent, &self.modulus)) }

        pub fn inv(self) -> Result<Self> {
            Ok(Self::new(self.value().inv_mod_odd(self.modulus.modulus())?, &self.modulus))
        }
    }

    impl<U: Unsigned> Add for Residue<U> {
        type Output = Self;
        fn add(self, other: Self) -> Self { self.with(self.form.add_mod(other.form, &self.modulus)) }
    }

    impl<U: Unsigned> Sub for Residue<U> {
        type Output = Self;
        fn sub(self, other: Self) -> Self { self.with(self.form.sub_mod(other.form, &self.modulus)) }
    }

    impl<U: Unsigned> Mul for Residue<U> {
        type Output = Self;
        fn mul(self, other: Self) -> Self { self.with(self.form.mul_montgomery(other.form, &self.modulus)) }
    }

    impl<U: Unsigned> Neg for Residue<U> {
        type Output = Self;
        fn neg(self) -> Self { self.with(Mont::from_raw(U::ZERO)) - self }
    }
}

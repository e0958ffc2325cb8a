limbfuse::bigint_kernel! {
    /// The product of each base to its exponent, by Straus's method (1964), in which they share the squares.
    /// It takes field elements, residues, or any other type with a product.
    pub fn multi_power<T: Mul<Output = T>, E: Unsigned>(one: T, bases: &[T], exponents: &[E]) -> T {
        assert_eq!(bases.len(), exponents.len(), "each base needs one exponent");
        let (mut product, mut bits): (T, u32) = (one, 0);
        for exponent in exponents {
            bits = bits.max(E::BITS - exponent.leading_zeros());
        }
        for bit in (0..bits).rev() {
            product = product * product;
            for (base, exponent) in bases.iter().zip(exponents) {
                if exponent.bit(bit) {
                    product = product * *base;
                }
            }
        }
        product
    }

    /// Powers of one base from a table, with a product for each WINDOW bits of the exponent, and no square.
    /// One kernel makes the table, with an instance for each entry.
    pub struct FixedBase<const WINDOW: u32>;

    #[host]
    impl<const WINDOW: u32> FixedBase<WINDOW> {
        /// The entries for exponents of this length.
        pub fn table_len(exponent_bits: u32) -> usize {
            (exponent_bits.div_ceil(WINDOW) as usize) << WINDOW
        }
    }

    impl<const WINDOW: u32> FixedBase<WINDOW> {
        /// Entry `row 2^WINDOW + digit` is the base to the power `digit 2^(row WINDOW)`.
        pub fn entry<T: Mul<Output = T>>(one: T, base: T, index: usize) -> T {
            let mut power: T = multi_power(one, &[base], &[Uint::<32>::from(index as u32 % (1 << WINDOW))]);
            for _ in 0..(index >> WINDOW) as u32 * WINDOW {
                power = power * power;
            }
            power
        }

        pub fn power<T: Mul<Output = T>, E: Unsigned>(table: &[T], exponent: E) -> T {
            let mut product: T = table[exponent.bits(0, WINDOW)];
            for row in 1..(E::BITS - exponent.leading_zeros()).div_ceil(WINDOW) {
                product = product * table[row << WINDOW | exponent.bits(row * WINDOW, WINDOW)];
            }
            product
        }
    }
}

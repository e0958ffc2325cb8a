limbfuse::bigint_kernel! {
    use crate::number_theory::Int;

    /// The gcd, and an x and a y for which it is `a x + b y`, by Euclid's algorithm. Their magnitudes are at most 1, or half
    /// of b and of a, so they fit.
    pub fn extended_gcd<const N: usize>(mut a: Uint<N>, mut b: Uint<N>) -> (Uint<N>, Int<N>, Int<N>) {
        let (zero, one): (Int<N>, Int<N>) = (Int::from(0), Int::from(1));
        let (mut of_a, mut of_b) = ((one, zero), (zero, one));
        while let Ok((quotient, rest)) = a.div_rem(b) {
            let times: Int<N> = Int { bits: quotient };
            (a, b) = (b, rest);
            (of_a, of_b) = (of_b, (of_a.0 - times * of_b.0, of_a.1 - times * of_b.1));
        }
        (a, of_a.0, of_a.1)
    }

    /// The Jacobi symbol of a over an odd n: -1, 0 or 1. It is the binary method of Shallit and Sorenson (1993).
    pub fn jacobi<U: Unsigned>(mut a: U, mut n: U) -> i32 {
        assert!(n.is_odd(), "the Jacobi symbol needs an odd n");
        let mut is_negative: bool = false;
        a = a.modulo(n);
        while !a.is_zero() {
            let twos: u32 = a.trailing_zeros();
            a >>= twos;
            // 2 is no square where n is 3 or 5 mod 8. Reciprocity has a sign where both are 3 mod 4.
            is_negative ^= twos % 2 == 1 && n.bit(1) != n.bit(2);
            if a < n {
                is_negative ^= a.bit(1) && n.bit(1);
                // Each subtraction may take as little as one bit, so a far longer number is divided.
                (a, n) = (if a.leading_zeros() > n.leading_zeros() + 32 { n.modulo(a) } else { n - a }, a);
            } else {
                a = a - n;
            }
        }
        if n != 1 { 0 } else if is_negative { -1 } else { 1 }
    }
}

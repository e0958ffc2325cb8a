limbfuse::bigint_kernel! {
    use crate::number_theory::{Residue, jacobi};

    /// The smaller square root of a modulo a prime, if it has one, by the method of Tonelli and Shanks.
    /// For a modulus that is not prime, it gives a root or `None`.
    pub fn sqrt_mod<U: Unsigned>(a: U, prime: U) -> Option<U> {
        let a: U = a.modulo(prime);
        if a < 2 {
            return Some(a);
        } else if !prime.is_odd() {
            return None;
        }
        let (modulus, mut twos) = (MontgomeryModulus::new(prime), (prime - 1).trailing_zeros());
        let (one, x) = (Residue::new(U::ONE, &modulus), Residue::new(a, &modulus));
        // The root's square stays x times the error, whose order falls to 1.
        let power: Residue<U> = x.pow(prime >> (twos + 1));
        let (mut root, mut error) = (x * power, x * power.square());
        let mut unit: Residue<U> = -one;
        if twos > 1 && error != one {
            unit = Residue::new(non_square(prime)?, &modulus).pow(prime >> twos);
        }
        while error != one {
            let (mut order, mut raised): (u32, Residue<U>) = (0, error);
            while raised != one && order < twos {
                (order, raised) = (order + 1, raised.square());
            }
            if order == twos {
                return None;
            }
            for _ in order + 1..twos {
                unit = unit.square();
            }
            root *= unit;
            (unit, twos) = (unit.square(), order);
            error *= unit;
        }
        let found: U = root.value();
        Some(found.min(prime - found))
    }

    /// A factor shows that it is no prime. So does a square, for which the search would not end.
    fn non_square<U: Unsigned>(prime: U) -> Option<U> {
        let (root, mut candidate): (U, U) = (prime.isqrt(), 2);
        while root.mul_low(root) != prime {
            match jacobi(candidate, prime) {
                -1 => return Some(candidate),
                0 => break,
                _ => candidate += 1,
            }
        }
        None
    }
}

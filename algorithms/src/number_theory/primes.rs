limbfuse::bigint_kernel! {
    use crate::number_theory::{Residue, jacobi};

    /// The odd primes below 100, in groups whose products fit a word, so that a group takes one long division.
    const GROUPS: [[u32; 8]; 4] =
        [[3, 5, 7, 11, 13, 17, 19, 23], [29, 31, 37, 41, 43, 47, 1, 1], [53, 59, 61, 67, 71, 1, 1, 1], [73, 79, 83, 89, 97, 1, 1, 1]];

    /// Whether n is prime, if the primes below 100 settle that.
    pub fn trial_division<U: Unsigned>(n: U) -> Option<bool> {
        if n < 2 || !n.is_odd() {
            return Some(n == 2);
        }
        #[unroll]
        for [a, b, c, d, e, f, g, h] in GROUPS {
            let rest: u32 = n.div_rem_scalar(a * b * c * d * e * f * g * h).unwrap().1;
            #[unroll]
            for prime in [a, b, c, d, e, f, g, h] {
                if prime > 1 && rest % prime == 0 {
                    return Some(n == prime);
                }
            }
        }
        if n < 101 * 101 { Some(true) } else { None }
    }

    /// Whether n is a strong probable prime to this base. Every prime is, also for a base that it divides.
    pub fn miller_rabin<U: Unsigned>(n: U, base: U) -> bool {
        if n < 2 || !n.is_odd() {
            return n == 2;
        }
        let (minus_one, twos): (U, u32) = (n - 1, (n - 1).trailing_zeros());
        let mut x: U = base.pow_mod(minus_one >> twos, n);
        if x == 1 || x == 0 && base.modulo(n) == 0 {
            return true;
        }
        for _ in 1..twos {
            if x == minus_one {
                break;
            }
            x = x.square().modulo(n);
        }
        x == minus_one
    }

    /// The test of Baillie, Pomerance, Selfridge and Wagstaff (1980). It is exact below 2^64, and no composite is known to pass.
    pub fn baillie_psw<U: Unsigned>(n: U) -> bool {
        match trial_division(n) {
            Some(verdict) => verdict,
            None => miller_rabin(n, 2) && is_strong_lucas_prime(n),
        }
    }

    /// With Selfridge's parameters: P is 1, and D = 1 - 4Q is the first of 5, -7, 9, .. that is no square. n is odd and above 10,000.
    fn is_strong_lucas_prime<U: Unsigned>(n: U) -> bool {
        let (root, mut size): (U, u32) = (n.isqrt(), 5);
        if root.mul_low(root) == n {
            return false;
        }
        // Each such D is 1 mod 4, so its symbol over n is that of n over its size.
        loop {
            match jacobi(Uint::<32>::from(n.div_rem_scalar(size).unwrap().1), Uint::<32>::from(size)) {
                -1 => break,
                0 => return false,
                _ => size += 2,
            }
        }
        let modulus: MontgomeryModulus<U> = MontgomeryModulus::new(n);
        let one: Residue<U> = Residue::new(U::ONE, &modulus);
        let q: Residue<U> = Residue::new(if size % 4 == 1 { n - size / 4 } else { U::from(size / 4 + 1) }, &modulus);
        // n + 1 may not fit.
        let half: U = (n >> 1) + 1;
        let twos: u32 = half.trailing_zeros();
        // V(k), V(k + 1) and Q^k, where k is the bits so far of the odd part of n + 1.
        let (mut v, mut next, mut q_power) = (one.double(), one, one);
        for bit in (twos..U::BITS - half.leading_zeros()).rev() {
            let (is_set, between) = (half.bit(bit), v * next - q_power);
            let factor: Residue<U> = select(is_set, q_power * q, q_power);
            (v, next) = (select(is_set, next, v).square() - factor.double(), between);
            swap_if(is_set, &mut v, &mut next);
            q_power *= factor;
        }
        // D U(k) is 2 V(k + 1) - V(k).
        let mut passes: bool = next.double() == v;
        for _ in 0..=twos {
            passes |= v.is_zero();
            (v, q_power) = (v.square() - q_power.double(), q_power.square());
        }
        passes
    }
}

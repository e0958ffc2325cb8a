//! Every operation, in a few kernels that switch on an opcode. Opcodes run from 0 without a gap.

use limbfuse::{ArithError, bigint_kernel};

/// What a kernel answers to the first opcode that it lacks.
pub const NO_SUCH_OPCODE: ArithError = ArithError::User(0);

bigint_kernel! {
    fn one<U: Unsigned>(x: U) -> (U, U, u64) {
        (x, U::ZERO, 0)
    }

    fn halves<U: Unsigned>(x: Wide<U>) -> (U, U, u64) {
        (x.lo, x.hi, 0)
    }

    fn flags(a: bool, b: bool, c: bool) -> u64 {
        a as u64 | (b as u64) << 1 | (c as u64) << 2
    }

    /// The operations that make one pass over the limbs.
    #[kernel]
    pub fn linear<U: Unsigned>(opcode: u32, a: U, b: U, c: U, k: u64) -> Result<(U, U, u64)> {
        let (low, high) = (k as u32, (k >> 32) as u32);
        let at = if high % 8 == 0 { low } else { low % (U::BITS + 40) };
        Ok(match opcode {
            0 => (U::ONE, U::MAX, U::BITS as u64),
            1 => (U::from(low), U::from(high % 2 == 0), a.to_u64()),
            2 => {
                let mut x = a;
                x[low % (U::BITS / 32 + 1)] = high;
                (x, U::ZERO, x[high % (U::BITS / 32)] as u64)
            }
            3 => (a + b, a - b, flags(a.bit(at), a.is_zero(), a.is_odd())),
            4 => (a + low, a - low, a.bits(at, high % 35) as u64),
            5 => (a.wrapping_neg(), !a, a.to_u32() as u64),
            6 => {
                let ((sum, carry), (difference, borrow)) = (a.overflowing_add(b), a.overflowing_sub(b));
                (sum, difference, flags(carry, borrow, a == b))
            }
            7 => {
                let (product, overflow) = a.overflowing_mul_scalar(low);
                (product, a * high, overflow as u64)
            }
            8 => (a.min(b), a.max(b), flags(a < b, a <= b, a != b) << 8 | (a.compare(b) + 1) as u64),
            9 => (a & b, a | b, flags(a < low, k >= a, a == k)),
            10 => (a ^ b, select(high % 2 == 0, a, b), a.count_ones() as u64),
            11 => (a << at, a >> at, a.leading_zeros() as u64),
            12 => (a.rotate_left(at), a.rotate_right(at), a.trailing_zeros() as u64),
            13 => one(a.add_mod(b, c)),
            14 => one(a.sub_mod(b, c)),
            15 => {
                let m = MontgomeryModulus::new(c);
                if a >= c || b >= c {
                    return Ok((m.modulus(), U::ZERO, m.m_prime() as u64));
                }
                let (x, y) = (Mont::from_raw(a), Mont::from_raw(b));
                (x.add_mod(y, &m).raw(), x.sub_mod(y, &m).raw(), (x == y) as u64)
            }
            16 => {
                let (mut low_first, high_first) = (a.to_le_bytes(), b.to_be_bytes());
                low_first[low as usize % U::BYTES] = high as u8;
                (U::from_be_bytes(low_first), U::from_le_bytes(high_first), high_first[high as usize % U::BYTES] as u64)
            }
            17 => one(a.swap_bytes()),
            _ => return Err(ArithError::User(0)),
        })
    }

    /// Plain and Montgomery products.
    #[kernel]
    pub fn products<U: Unsigned>(opcode: u32, a: U, b: U, c: U, k: u64) -> Result<(U, U, u64)> {
        let (x, y) = (Mont::from_raw(a), Mont::from_raw(b));
        Ok(match opcode {
            0 => halves(a * b),
            1 => halves(a.square()),
            2 => (a.mul_low(b), a.mul_high(b), k),
            3 => one(Wide::new(a, b).reduce_montgomery(&MontgomeryModulus::new(c))),
            // A raw value at or above its modulus has no specified result.
            4..=6 if a >= c || b >= c => one(c),
            4 => one(x.mul_montgomery(y, &MontgomeryModulus::new(c)).raw()),
            5 => one(x.square_montgomery(&MontgomeryModulus::new(c)).raw()),
            6 => one(x.from_montgomery(&MontgomeryModulus::new(c))),
            _ => return Err(ArithError::User(0)),
        })
    }

    /// Everything that divides.
    #[kernel]
    pub fn divisions<U: Unsigned>(opcode: u32, a: U, b: U, c: U, k: u64) -> Result<(U, U, u64)> {
        Ok(match opcode {
            0 => (a / c, a % c, 0),
            1 => one(Wide::new(a, b).modulo(c)),
            2 => {
                let (quotient, rest) = Wide::new(a, b).div_rem(c)?;
                (quotient, rest, 0)
            }
            3 => {
                let (quotient, rest) = a.div_rem_scalar(k as u32)?;
                (quotient, U::ZERO, rest as u64)
            }
            4 => one(a.mul_mod(b, c)),
            5 => {
                let barrett = c.setup_barrett();
                (Wide::new(a, b).reduce_barrett(&barrett), barrett.modulus(), 0)
            }
            6 => one(a.to_montgomery(&MontgomeryModulus::new(c)).raw()),
            7 => one(a.isqrt()),
            _ => return Err(ArithError::User(0)),
        })
    }

    /// Inverses and the greatest common divisor.
    #[kernel]
    pub fn inverses<U: Unsigned>(opcode: u32, a: U, b: U, c: U, k: u64) -> Result<(U, U, u64)> {
        Ok(match opcode {
            0 => one(a.inv_mod(c)?),
            1 => one(a.inv_mod_odd(c)?),
            2 => (a.gcd(c), b, k),
            _ => return Err(ArithError::User(0)),
        })
    }

    /// The exponent is `b` without its low `k` bits, so that the caller bounds its length.
    #[kernel]
    pub fn powers<U: Unsigned>(opcode: u32, a: U, b: U, c: U, k: u64) -> Result<(U, U, u64)> {
        let e = b >> k as u32;
        Ok(match opcode {
            0 => one(a.pow_mod(e, c)),
            1 => one(a.pow_mod(e.to_u64(), &MontgomeryModulus::new(c))),
            2 if a >= c => one(c),
            2 => one(Mont::from_raw(a).pow_montgomery(e.to_u32(), &MontgomeryModulus::new(c)).raw()),
            _ => return Err(ArithError::User(0)),
        })
    }

    /// `H` has half of `U`'s width, and `D` any width up to `U`'s.
    #[kernel]
    pub fn mixed_widths<U: Unsigned, H: Unsigned, D: Unsigned>(opcode: u32, a: U, b: U, c: U, k: u64) -> Result<(U, U, u64)> {
        let (half, divisor) = (a.truncate::<H>(), c.truncate::<D>());
        Ok(match opcode {
            0 => (half.widen::<U>(), divisor.widen::<U>(), 0),
            1 => (Wide::new(half, b.truncate::<H>()).widen::<U>(), Wide::new(a, b).truncate::<D>().widen::<U>(), 0),
            2 => {
                let (quotient, rest) = a.div_rem(divisor)?;
                (quotient, rest.widen::<U>(), 0)
            }
            3 => {
                let (quotient, rest) = a.div_rem_narrow::<H>(divisor)?;
                (quotient.widen::<U>(), rest.widen::<U>(), 0)
            }
            4 => (U::from(k), 0xffff_ffff_0000_0001, 0),
            5 => (a.modulo(divisor).widen::<U>(), Wide::new(a, b).modulo(divisor).widen::<U>(), 0),
            _ => return Err(ArithError::User(0)),
        })
    }
}

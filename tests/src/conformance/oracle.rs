//! What each opcode of `kernels.rs` must give, by num-bigint. Neither back end uses any of this.

use limbfuse::ArithError::{
    self, BarrettDivideByZero, BarrettInputInvariantViolated, DivideByZero, IndexOutOfBounds, InvModEvenModulus,
    InvModInvalidModulus, InvModNotInvertible, InvModZeroInput, MontgomeryEvenModulus, NotReduced, QuotientOverflow,
};
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::kernels::NO_SUCH_OPCODE;

/// The two numbers are yet to be cut to the kernel's width.
pub type Answer = Result<(BigUint, BigUint, u64), ArithError>;
pub type Oracle = fn(&Case) -> Answer;

pub struct Case {
    pub opcode: u32,
    pub operands: [BigUint; 3],
    pub scalar: u64,
    pub bits: u32,
    /// Of `D`, where widths are mixed.
    pub divisor_bits: u32,
}

fn power_of_two(bits: u32) -> BigUint {
    BigUint::one() << bits
}

fn low_word(value: &BigUint) -> u64 {
    value.iter_u64_digits().next().unwrap_or(0)
}

fn one(value: BigUint) -> Answer {
    Ok((value, BigUint::ZERO, 0))
}

fn flags(a: bool, b: bool, c: bool) -> u64 {
    u64::from(a) | u64::from(b) << 1 | u64::from(c) << 2
}

fn require(condition: bool, error: ArithError) -> Result<(), ArithError> {
    if condition { Ok(()) } else { Err(error) }
}

fn divided(dividend: &BigUint, divisor: &BigUint, quotient_bits: u32) -> Answer {
    require(!divisor.is_zero(), DivideByZero)?;
    let (quotient, rest) = dividend.div_rem(divisor);
    require(quotient.bits() <= quotient_bits.into(), QuotientOverflow).map(|()| (quotient, rest, 0))
}

impl Case {
    fn wide(&self) -> BigUint {
        &self.operands[1] << self.bits | &self.operands[0]
    }

    /// Lowest first.
    fn bytes(&self, value: &BigUint) -> Vec<u8> {
        let mut bytes: Vec<u8> = value.to_bytes_le();
        bytes.resize(self.bits as usize / 8, 0);
        bytes
    }

    fn modulus(&self) -> Result<&BigUint, ArithError> {
        require(!self.operands[2].is_zero(), DivideByZero).map(|()| &self.operands[2])
    }

    fn odd_modulus(&self) -> Result<&BigUint, ArithError> {
        require(self.operands[2].is_odd(), MontgomeryEvenModulus).map(|()| &self.operands[2])
    }

    /// 1/2 is `(m + 1) / 2`.
    fn over_r(&self, value: &BigUint) -> Result<BigUint, ArithError> {
        let m: &BigUint = self.odd_modulus()?;
        Ok(value * ((m + 1u32) >> 1u32).modpow(&self.bits.into(), m) % m)
    }
}

pub fn linear(case: &Case) -> Answer {
    let ([a, b, c], k, bits) = (&case.operands, case.scalar, case.bits);
    let (low, high, r, limbs) = (k as u32, (k >> 32) as u32, power_of_two(bits), bits / 32);
    let at: u32 = if high % 8 == 0 { low } else { low % (bits + 40) };
    let (turn, shifted) = (at % bits, low_word(&(a >> at)));
    Ok(match case.opcode {
        0 => (BigUint::one(), r - 1u32, bits.into()),
        1 => (low.into(), (high % 2 == 0).into(), low_word(a)),
        2 => {
            let mut words: Vec<u32> = a.to_u32_digits();
            words.resize(limbs as usize, 0);
            *words.get_mut((low % (limbs + 1)) as usize).ok_or(IndexOutOfBounds)? = high;
            (BigUint::from_slice(&words), BigUint::ZERO, words[(high % limbs) as usize].into())
        }
        3 => (a + b, r + a - b, flags(a.bit(at.into()), a.is_zero(), a.is_odd())),
        4 => (a + low, r + a - low, shifted % (1 << (high % 35).min(32))),
        5 => (&r - a, r - a - 1u32, low_word(a) % (1 << 32)),
        6 => (a + b, &r + a - b, flags(a + b >= r, a < b, a == b)),
        7 => (a * low, a * high, low_word(&((a * low) >> bits))),
        8 => (a.min(b).clone(), a.max(b).clone(), flags(a < b, a <= b, a != b) << 8 | (a.cmp(b) as i32 + 1) as u64),
        9 => (a & b, a | b, flags(*a < low.into(), *a <= k.into(), *a == k.into())),
        10 => (a ^ b, if high % 2 == 0 { a } else { b }.clone(), a.count_ones()),
        11 => (a << at.min(bits), a >> at, u64::from(bits) - a.bits()),
        12 => {
            (a << turn | a >> (bits - turn), a >> turn | a << (bits - turn), a.trailing_zeros().unwrap_or(bits.into()))
        }
        13 => return require(case.modulus()? > a.max(b), NotReduced).and(one((a + b) % c)),
        14 => return require(case.modulus()? > a.max(b), NotReduced).and_then(|()| one((a + c - b) % c)),
        15 if case.odd_modulus()? <= a.max(b) => {
            let word: BigUint = power_of_two(32);
            (c.clone(), BigUint::ZERO, low_word(&(&word - c.modinv(&word).unwrap())))
        }
        15 => ((a + b) % c, (a + c - b) % c, (a == b).into()),
        16 => {
            let (mut first, second) = (case.bytes(a), case.bytes(b));
            first[(low % (bits / 8)) as usize] = high as u8;
            let from_the_top: u8 = second[(bits / 8 - 1 - high % (bits / 8)) as usize];
            (BigUint::from_bytes_be(&first), BigUint::from_bytes_be(&second), from_the_top.into())
        }
        17 => return one(BigUint::from_bytes_be(&case.bytes(a))),
        _ => return Err(NO_SUCH_OPCODE),
    })
}

pub fn products(case: &Case) -> Answer {
    let [a, b, c] = &case.operands;
    match case.opcode {
        0 => Ok((a * b, (a * b) >> case.bits, 0)),
        1 => Ok((a * a, (a * a) >> case.bits, 0)),
        2 => Ok((a * b, (a * b) >> case.bits, case.scalar)),
        3 => require(b < case.odd_modulus()?, NotReduced).and(one(case.over_r(&case.wide())?)),
        4..=6 if a >= c || b >= c => one(c.clone()),
        4 => one(case.over_r(&(a * b))?),
        5 => one(case.over_r(&(a * a))?),
        6 => one(case.over_r(a)?),
        _ => Err(NO_SUCH_OPCODE),
    }
}

pub fn divisions(case: &Case) -> Answer {
    let ([a, b, c], bits) = (&case.operands, case.bits);
    match case.opcode {
        0 => divided(a, c, bits),
        1 => one(case.wide() % case.modulus()?),
        2 => divided(&case.wide(), c, bits),
        3 => divided(a, &(case.scalar as u32).into(), bits).map(|(q, rest, _)| (q, BigUint::ZERO, low_word(&rest))),
        4 => one(a * b % case.modulus()?),
        5 => {
            require(!c.is_zero(), BarrettDivideByZero).and(require(b < c, BarrettInputInvariantViolated))?;
            Ok((case.wide() % c, c.clone(), 0))
        }
        6 => one((a << bits) % case.odd_modulus()?),
        7 => one(a.sqrt()),
        _ => Err(NO_SUCH_OPCODE),
    }
}

pub fn inverses(case: &Case) -> Answer {
    let [a, b, c] = &case.operands;
    match case.opcode {
        0 | 1 if c.is_zero() => Err(InvModInvalidModulus),
        1 if c.is_even() => Err(InvModEvenModulus),
        0 | 1 if !c.is_one() && (a % c).is_zero() => Err(InvModZeroInput),
        0 | 1 => one(a.modinv(c).ok_or(InvModNotInvertible)?),
        2 => Ok((a.gcd(c), b.clone(), case.scalar)),
        _ => Err(NO_SUCH_OPCODE),
    }
}

pub fn powers(case: &Case) -> Answer {
    let [a, b, c] = &case.operands;
    let exponent: BigUint = b >> case.scalar as u32;
    match case.opcode {
        0 => one(a.modpow(&exponent, case.modulus()?)),
        1 => one(a.modpow(&low_word(&exponent).into(), case.odd_modulus()?)),
        2 if a >= c => one(c.clone()),
        2 => one((case.over_r(a)?.modpow(&(low_word(&exponent) as u32).into(), c) << case.bits) % c),
        _ => Err(NO_SUCH_OPCODE),
    }
}

pub fn mixed_widths(case: &Case) -> Answer {
    let ([a, b, c], bits) = (&case.operands, case.bits);
    let (half, narrow) = (power_of_two(bits / 2), power_of_two(case.divisor_bits));
    let divisor: BigUint = c % &narrow;
    match case.opcode {
        0 => Ok((a % half, divisor, 0)),
        1 => Ok((b << (bits / 2) | (a % half), a % narrow, 0)),
        2 => divided(a, &divisor, bits),
        3 => divided(a, &divisor, bits / 2),
        4 => Ok((case.scalar.into(), 0xffff_ffff_0000_0001u64.into(), 0)),
        5 => require(!divisor.is_zero(), DivideByZero).map(|()| (a % &divisor, case.wide() % &divisor, 0)),
        _ => Err(NO_SUCH_OPCODE),
    }
}

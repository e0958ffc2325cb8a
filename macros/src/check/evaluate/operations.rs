//! The table's operations at compile time, on num-bigint.

use limbfuse_core::error::ArithError::{
    self, BarrettDivideByZero, BarrettInputInvariantViolated, DivideByZero, InvModEvenModulus, InvModInvalidModulus,
    InvModNotInvertible, InvModZeroInput, MontgomeryEvenModulus, NotReduced, QuotientOverflow,
};
use limbfuse_core::montgomery::m_prime;
use limbfuse_core::operations::{Cost, Op, Operation};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::machine::flag;
use crate::ir::{Known, Program};
use crate::types::{Type, Wrapper};

/// Products of two words that take about as long as one step.
const WORD_PRODUCTS_A_STEP: u64 = 32;
/// Euclid's algorithm makes a few numbers for each bit.
const STEPS_A_BIT_OF_AN_INVERSE: u64 = 2;

fn bits_of(ty: &Type) -> u32 {
    if let Some(Type::Uint(descriptor)) = ty.uint() { descriptor.bits } else { 0 }
}

fn power_of_two(bits: u32) -> BigInt {
    BigInt::one() << bits
}

pub fn steps_of(row: &Operation, subject: &Type, operands: &[&Known]) -> u64 {
    let bits: u64 = bits_of(subject).into();
    let product: u64 = 1 + (bits / 64).pow(2) / WORD_PRODUCTS_A_STEP;
    match (row.op, row.cost) {
        (Op::InvMod | Op::InvModOdd | Op::FieldInv | Op::Gcd, _) => {
            bits * STEPS_A_BIT_OF_AN_INVERSE * (1 + bits / 4096)
        }
        (_, Cost::Linear) => bits / 512,
        (_, Cost::Power) => 3 * product * operands[1].number().map_or(0, BigInt::bits),
        _ => 2 * product,
    }
}

/// The value of this type with the same low bits or, in a field, the same residue.
pub fn fitted(program: &Program, ty: &Type, number: BigInt) -> Known {
    let digits = |part: &Type, bits: u32, count: u64| {
        Known::Parts((0..count).map(|at| fitted(program, part, &number >> (at * u64::from(bits)))).collect())
    };
    match ty {
        Type::Scalar(scalar) => Known::Number(scalar.wrapped(&number)),
        Type::Field(id, _) => Known::Number(number.mod_floor(&program.fields[*id].modulus.clone().into())),
        Type::Wrapped(wrapper, uint) => digits(uint, bits_of(uint), if *wrapper == Wrapper::Mont { 1 } else { 2 }),
        Type::Array(digit, _) => {
            digits(digit, digit.integer().map_or(0, |digit| digit.bits()), ty.known_len().unwrap_or(0))
        }
        _ => Known::Number(number & (power_of_two(bits_of(ty)) - 1)),
    }
}

/// The number whose digits, of this many bits, are these parts.
fn joined<'a>(highest_first: impl Iterator<Item = &'a Known>, bits: u32) -> BigInt {
    highest_first.filter_map(Known::number).fold(BigInt::ZERO, |high, digit| high << bits | digit)
}

fn require(condition: bool, error: ArithError) -> Result<(), ArithError> {
    if condition { Ok(()) } else { Err(error) }
}

fn inverse(a: &BigInt, m: &BigInt) -> Result<BigInt, ArithError> {
    require(!m.is_zero(), InvModInvalidModulus)?;
    require(m.is_one() || !(a % m).is_zero(), InvModZeroInput)?;
    a.modinv(m).ok_or(InvModNotInvertible)
}

fn reversed_bytes(number: &BigInt, bits: u32) -> BigInt {
    let mut bytes: Vec<u8> = number.magnitude().to_bytes_le();
    bytes.resize(bits as usize / 8, 0);
    BigInt::from_bytes_be(num_bigint::Sign::Plus, &bytes)
}

/// `result` is the type of the value, without any `Result` around it.
pub fn apply(
    program: &Program,
    op: Op,
    subject: &Type,
    operands: &[&Known],
    result: &Type,
) -> Result<Known, ArithError> {
    let (bits, r) = (bits_of(subject), || power_of_two(bits_of(subject)));
    // A prepared modulus stands for its modulus, and a Montgomery form for its raw value.
    let first = |at: usize| {
        operands.get(at).and_then(|each| each.number().or_else(|| each.part(0)?.number())).unwrap_or(&BigInt::ZERO)
    };
    let (a, b, c, wide) = (first(0), first(1), first(2), || joined(operands[0].parts().rev(), bits));
    let small = |number: &BigInt| number.to_u32().unwrap_or(u32::MAX);
    let pair = |x: BigInt, y: BigInt| {
        Known::Parts(program.parts(result).iter().zip([x, y]).map(|(ty, part)| fitted(program, ty, part)).collect())
    };
    let modulo = |value: BigInt, m: &BigInt| require(!m.is_zero(), DivideByZero).map(|()| value.mod_floor(m));
    let over_r = |value: BigInt, m: &BigInt| inverse(&r(), m).and_then(|factor| modulo(value * factor, m));
    let divided = |value: BigInt| {
        require(!b.is_zero(), DivideByZero)?;
        let (quotient, rest) = value.div_rem(b);
        require(quotient.bits() <= bits_of(&result.children()[0]).into(), QuotientOverflow)
            .map(|()| pair(quotient, rest))
    };
    let prime =
        || if let Type::Field(id, _) = subject { BigInt::from(program.fields[*id].modulus.clone()) } else { r() };
    let number: BigInt = match op {
        Op::Zero | Op::FieldZero => BigInt::ZERO,
        Op::One | Op::FieldOne => BigInt::one(),
        Op::MaxValue => -BigInt::one(),
        Op::Width => bits.into(),
        Op::FieldModulus => prime(),
        Op::From | Op::FieldFrom | Op::FieldNew | Op::FieldValue | Op::Resize | Op::Raw | Op::FromRaw => a.clone(),
        Op::ToU32 | Op::ToU64 | Op::ToLimbs | Op::ToLeBytes | Op::Modulus | Op::BarrettModulus => a.clone(),
        Op::FromLimbs => joined(operands[0].parts().rev(), u32::BITS),
        Op::FromLeBytes => joined(operands[0].parts().rev(), u8::BITS),
        Op::FromBeBytes => joined(operands[0].parts(), u8::BITS),
        Op::ToBeBytes | Op::SwapBytes => reversed_bytes(a, bits),
        Op::ResizeWide => wide(),
        Op::Wide => b << bits | a,
        Op::Limb => a >> (32 * small(b)),
        Op::WithLimb => a ^ (((a >> (32 * small(b))) ^ c) & BigInt::from(u32::MAX)) << (32 * small(b)),
        Op::Bit | Op::ShiftRight => a >> small(b),
        Op::Bits => (a >> small(b)) % power_of_two(small(c).min(32)),
        Op::IsZero | Op::FieldIsZero => return Ok(flag(a.is_zero())),
        Op::IsOdd => return Ok(flag(a.is_odd())),
        Op::Less => return Ok(flag(a < b)),
        Op::Add | Op::AddScalar | Op::FieldAdd => a + b,
        Op::Sub | Op::SubScalar | Op::FieldSub => a - b,
        Op::WrappingNeg | Op::FieldNeg => -a,
        Op::FieldDouble => a + a,
        Op::OverflowingAdd => return Ok(pair(a + b, (a + b) >> bits)),
        Op::OverflowingSub => return Ok(pair(a - b, (a - b) >> bits)),
        Op::OverflowingMulScalar => return Ok(pair(a * b, (a * b) >> bits)),
        Op::MulWide | Op::MulLow | Op::MulScalar | Op::FieldMul => a * b,
        Op::Square | Op::FieldSquare => a * a,
        Op::MulHigh => (a * b) >> bits,
        Op::Quotient => a.checked_div(b).ok_or(DivideByZero)?,
        Op::Modulo => modulo(a.clone(), b)?,
        Op::ModuloWide => modulo(wide(), b)?,
        Op::DivRem | Op::DivRemNarrow | Op::DivRemScalar => return divided(a.clone()),
        Op::DivRemWide => return divided(wide()),
        Op::Isqrt => a.sqrt(),
        Op::Compare | Op::CompareScalar => (a.cmp(b) as i32).into(),
        Op::Minimum => a.min(b).clone(),
        Op::Maximum => a.max(b).clone(),
        Op::BitAnd => a & b,
        Op::BitOr => a | b,
        Op::BitXor => a ^ b,
        Op::BitNot => !a,
        Op::ShiftLeft => a << small(b).min(bits),
        Op::RotateLeft => a << (small(b) % bits) | a >> (bits - small(b) % bits),
        Op::RotateRight => a >> (small(b) % bits) | a << (bits - small(b) % bits),
        Op::LeadingZeros => (u64::from(bits) - a.bits()).into(),
        Op::TrailingZeros => a.trailing_zeros().unwrap_or(bits.into()).into(),
        Op::CountOnes => a.magnitude().count_ones().into(),
        Op::AddMod | Op::SubMod if !c.is_zero() && a.max(b) >= c => return Err(NotReduced),
        Op::AddMod | Op::AddMontgomery => modulo(a + b, c)?,
        Op::SubMod | Op::SubMontgomery => modulo(a - b, c)?,
        Op::MulMod => modulo(a * b, c)?,
        Op::PowMod | Op::PowModPrepared => modulo(a.clone(), c)?.modpow(b, c),
        Op::InvModOdd if b.is_even() && !b.is_zero() => return Err(InvModEvenModulus),
        Op::InvMod | Op::InvModOdd => inverse(a, b)?,
        Op::Gcd => a.gcd(b),
        Op::SetupBarrett if a.is_zero() => return Err(BarrettDivideByZero),
        Op::SetupBarrett => return Ok(pair(a.clone(), (r() * r() - 1) / (a << (u64::from(bits) - a.bits())))),
        Op::ReduceBarrett => require(wide() >> bits < *b, BarrettInputInvariantViolated).and(modulo(wide(), b))?,
        Op::MontgomeryModulus if a.is_even() => return Err(MontgomeryEvenModulus),
        Op::MontgomeryModulus => return Ok(pair(a.clone(), m_prime(a.iter_u32_digits().next().unwrap_or(1)).into())),
        Op::MPrime => wide() >> bits,
        Op::ToMontgomery => modulo(a << bits, b)?,
        Op::FromMontgomery => over_r(a.clone(), b)?,
        Op::MulMontgomery => over_r(a * b, c)?,
        Op::SquareMontgomery => over_r(a * a, b)?,
        Op::PowMontgomery => modulo(over_r(a.clone(), c)?.modpow(b, c) << bits, c)?,
        Op::ReduceMontgomery => require(wide() >> bits < *b, NotReduced).and(over_r(wide(), b))?,
        Op::FieldPow => a.modpow(b, &prime()),
        Op::FieldInv => inverse(a, &prime())?,
    };
    Ok(fitted(program, result, number))
}

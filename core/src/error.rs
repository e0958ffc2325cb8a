//! The ways in which an operation fails.

use std::mem::discriminant;

/// Why an operation in a kernel failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum ArithError {
    /// A divisor or modulus is zero.
    #[error("the divisor or modulus is zero")]
    DivideByZero,
    /// A quotient does not fit its type.
    #[error("the quotient does not fit its type")]
    QuotientOverflow,
    /// `setup_barrett` of zero.
    #[error("the Barrett modulus is zero")]
    BarrettDivideByZero,
    /// `reduce_barrett` of a value whose high half is at or above the modulus.
    #[error("the high half is not below the Barrett modulus")]
    BarrettInputInvariantViolated,
    /// An inverse modulo zero.
    #[error("the modulus of the inverse is zero")]
    InvModInvalidModulus,
    /// `inv_mod_odd` with an even modulus.
    #[error("`inv_mod_odd` needs an odd modulus; `inv_mod` takes even ones")]
    InvModEvenModulus,
    /// An inverse of a multiple of the modulus.
    #[error("zero has no inverse")]
    InvModZeroInput,
    /// An inverse of a value that shares a factor with the modulus.
    #[error("the value shares a factor with the modulus, so it has no inverse")]
    InvModNotInvertible,
    /// `MontgomeryModulus::new` of an even number.
    #[error("a Montgomery modulus must be odd")]
    MontgomeryEvenModulus,
    /// An operand that must be below the modulus is not.
    #[error("an operand is not below the modulus")]
    NotReduced,
    /// A slice, array or limb index is too large.
    #[error("the index is out of bounds")]
    IndexOutOfBounds,
    /// The kernel's own error.
    #[error("the kernel raised User({0})")]
    User(u32),
    /// An `assert!` or a `panic!`, or an `unwrap` of `None`.
    #[error("an assertion failed")]
    Assertion,
}

impl ArithError {
    /// Every variant, in the order of its code. Codes are stored in buffers, so new ones go last.
    #[doc(hidden)]
    pub const ALL: [ArithError; 13] = [
        Self::DivideByZero,
        Self::QuotientOverflow,
        Self::BarrettDivideByZero,
        Self::BarrettInputInvariantViolated,
        Self::InvModInvalidModulus,
        Self::InvModEvenModulus,
        Self::InvModZeroInput,
        Self::InvModNotInvertible,
        Self::MontgomeryEvenModulus,
        Self::NotReduced,
        Self::IndexOutOfBounds,
        Self::User(0),
        Self::Assertion,
    ];

    /// The code, from 1, and the payload.
    #[doc(hidden)]
    pub fn encode(self) -> (u32, u32) {
        let earlier = Self::ALL.iter().take_while(|other| discriminant(*other) != discriminant(&self));
        (earlier.count() as u32 + 1, if let Self::User(payload) = self { payload } else { 0 })
    }

    /// The inverse of `encode`.
    #[doc(hidden)]
    pub fn decode(code: u32, payload: u32) -> Option<Self> {
        Self::ALL.get(code.checked_sub(1)? as usize).map(|&error| match error {
            Self::User(_) => Self::User(payload),
            plain => plain,
        })
    }

    /// The variant's name.
    #[doc(hidden)]
    pub fn name(self) -> String {
        if let Self::User(_) = self { "User".to_owned() } else { format!("{self:?}") }
    }
}

#[cfg(test)]
mod tests {
    use super::ArithError;

    #[test]
    fn codes_match_the_device_library() {
        let header = include_str!("../cuda/limbfuse/errors.cuh");
        let device: Vec<_> =
            header.lines().filter_map(|line| line.trim().strip_prefix("X(")?.split(')').next()).collect();
        assert_eq!(device, ArithError::ALL.map(ArithError::name));
    }

    #[test]
    fn codes_round_trip() {
        for error in ArithError::ALL.into_iter().chain([ArithError::User(u32::MAX)]) {
            let (code, payload) = error.encode();
            assert_eq!(ArithError::decode(code, payload), Some(error));
        }
        assert_eq!(ArithError::User(7).encode(), (12, 7));
        assert_eq!(ArithError::decode(0, 0), None);
    }
}

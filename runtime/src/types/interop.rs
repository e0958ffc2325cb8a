//! Conversions for other crates, each behind the feature of that crate's name.

#[cfg(feature = "rand")]
mod with_rand {
    use rand::Rng;
    use rand::distr::{Distribution, StandardUniform};

    use crate::types::{Bits, Descriptor, Mode, Policy, Uint, Width};

    impl<const BITS: usize, M: Mode, P: Policy> Distribution<Uint<BITS, M, P>> for StandardUniform
    where
        Bits<BITS>: Width,
    {
        fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Uint<BITS, M, P> {
            let mut value = Uint::ZERO;
            rng.fill(value.limbs_mut());
            value
        }
    }
}

#[cfg(feature = "crypto-bigint")]
mod with_crypto_bigint {
    use crate::Error;
    use crate::types::{Bits, Mode, Policy, Uint, Width};

    impl<const BITS: usize, const WORDS: usize, M: Mode, P: Policy> TryFrom<crypto_bigint::Uint<WORDS>> for Uint<BITS, M, P>
    where
        Bits<BITS>: Width,
    {
        type Error = Error;

        fn try_from(value: crypto_bigint::Uint<WORDS>) -> Result<Self, Error> {
            Self::from_le_slice(bytemuck::bytes_of(value.as_words()))
        }
    }

    impl<const BITS: usize, const WORDS: usize, M: Mode, P: Policy> TryFrom<Uint<BITS, M, P>> for crypto_bigint::Uint<WORDS>
    where
        Bits<BITS>: Width,
    {
        type Error = Error;

        fn try_from(value: Uint<BITS, M, P>) -> Result<Self, Error> {
            let mut words = crate::BigUint::from(value).to_u64_digits();
            if words.len() > WORDS {
                return Err(Error::DoesNotFit { bits: Self::BITS });
            }
            words.resize(WORDS, 0);
            Ok(Self::from_words(std::array::from_fn(|index| words[index])))
        }
    }
}

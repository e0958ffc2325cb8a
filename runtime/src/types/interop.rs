//! Conversions for other crates, each behind the feature of that crate's name.

#[cfg(feature = "serde")]
mod with_serde {
    use serde::de::{self, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::types::uint::for_every_uint;
    use crate::types::{Bits, Mode, Policy, Uint, Width};

    for_every_uint! {
        impl [Serialize for] {
            /// A `0x` hex string in a readable format, and `BITS / 8` little-endian bytes in a binary one.
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(&format_args!("{self:#x}"))
                } else {
                    serializer.serialize_bytes(bytemuck::bytes_of(self))
                }
            }
        }
    }

    struct UintVisitor<U>(std::marker::PhantomData<U>);

    impl<const BITS: usize, M: Mode, P: Policy> Visitor<'_> for UintVisitor<Uint<BITS, M, P>>
    where
        Bits<BITS>: Width,
    {
        type Value = Uint<BITS, M, P>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(formatter, "an unsigned integer of {BITS} bits, in a string if it is above 64 bits")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
            text.parse().map_err(E::custom)
        }

        fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
            Uint::from_le_slice(bytes).map_err(E::custom)
        }

        fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
            self.visit_bytes(&value.to_le_bytes())
        }
    }

    impl<'de, const BITS: usize, M: Mode, P: Policy> Deserialize<'de> for Uint<BITS, M, P>
    where
        Bits<BITS>: Width,
    {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let visitor = UintVisitor::<Self>(std::marker::PhantomData);
            if deserializer.is_human_readable() {
                deserializer.deserialize_any(visitor)
            } else {
                deserializer.deserialize_bytes(visitor)
            }
        }
    }
}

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

//! `Uint` and fields in serde's formats.

use std::marker::PhantomData;

use serde::de::{self, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::uint::for_every_uint;
use super::{Bits, FieldConstants, Mode, Policy, Uint, Width, big};

/// The one key of the map as which serde_json gives a long number, under its feature `arbitrary_precision`.
const JSON_NUMBER: &str = "$serde_json::private::Number";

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

struct UintVisitor<U>(PhantomData<U>);

impl<'de, const BITS: usize, M: Mode, P: Policy> Visitor<'de> for UintVisitor<Uint<BITS, M, P>>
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
        self.visit_u128(value.into())
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Self::Value, E> {
        self.visit_bytes(&value.to_le_bytes())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        self.visit_i128(value.into())
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Self::Value, E> {
        self.visit_u128(
            value.try_into().map_err(|_| E::custom(format!("{value} is negative, but a `Uint` has no sign")))?,
        )
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        Err(E::custom(format!(
            "this format read the number as a float, {value:e}, which may have lost digits; write all of its digits \
             in quotes, or as hex after `0x`"
        )))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        match map.next_key::<String>()? {
            Some(key) if key == JSON_NUMBER => self.visit_str(&map.next_value::<String>()?),
            _ => Err(de::Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

impl<'de, const BITS: usize, M: Mode, P: Policy> Deserialize<'de> for Uint<BITS, M, P>
where
    Bits<BITS>: Width,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = UintVisitor::<Self>(PhantomData);
        if !deserializer.is_human_readable() {
            deserializer.deserialize_bytes(visitor)
        } else if std::any::type_name::<D>().contains("csv::deserializer::") {
            // It would guess that a long cell is a float, even in quotes. Serde has no way to ask whether all is text.
            deserializer.deserialize_str(visitor)
        } else {
            deserializer.deserialize_any(visitor)
        }
    }
}

/// The inside of a field that derives `Deserialize`. A kernel's arithmetic relies on it being reduced.
pub fn reduced_form<'de, F: FieldConstants<Uint: Deserialize<'de>>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<F::Uint, D::Error> {
    let form: F::Uint = Deserialize::deserialize(deserializer)?;
    if big(form) < big(F::MODULUS) {
        return Ok(form);
    }
    Err(de::Error::custom(format!(
        "{} is not below the modulus, so it is no element's Montgomery form; read a plain value as a `Uint`, and pass it to `new`",
        big(form)
    )))
}

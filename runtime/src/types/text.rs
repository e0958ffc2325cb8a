//! `Uint` as text.

use std::fmt::{self, Debug, Display, Formatter, LowerHex, UpperHex};
use std::str::FromStr;

use num_bigint::BigUint;

use super::uint::for_every_uint;
use super::{Bits, Mode, Policy, Uint, Width, big};
use crate::Error;

/// The length is checked first, since converting decimal digits takes quadratic time.
fn parse(text: &str, bits: u32) -> Result<BigUint, Error> {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    let text = text.strip_prefix('+').unwrap_or(text);
    let (radix, body) = text.strip_prefix("0x").or(text.strip_prefix("0X")).map_or((10, text), |body| (16, body));
    if let Some(stray) = body.chars().find(|&letter| letter != '_' && !letter.is_digit(radix)) {
        let advice = match stray {
            '-' => "; a `Uint` has no sign",
            _ if stray.is_ascii_hexdigit() => "; hex needs `0x` before it",
            _ if stray == ',' || stray == ':' || stray.is_whitespace() => "; only `_` may separate digits",
            _ => "",
        };
        return Err(Error::Parse(format!("{stray:?} is not a digit in base {radix}{advice}")));
    }
    if body.bytes().all(|letter| letter == b'_') {
        return Err(Error::Parse("there are no digits".to_owned()));
    }
    // A digit in either base holds more than 3 bits.
    let most_digits = bits as usize / 3 + 1;
    let significant = body.trim_start_matches(['0', '_']).chars().filter_map(|letter| letter.to_digit(radix));
    let digits: Vec<u8> = significant.take(most_digits + 1).map(|digit| digit as u8).collect();
    BigUint::from_radix_be(&digits, radix).filter(|_| digits.len() <= most_digits).ok_or(Error::DoesNotFit { bits })
}

for_every_uint! {
    impl [FromStr for] {
        type Err = Error;

        /// Decimal, or hex after `0x`. Outer spaces, underscores and leading zeros are fine.
        fn from_str(text: &str) -> Result<Self, Error> {
            Self::try_from(parse(text, Self::BITS)?)
        }
    }
    impl [Display for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            Display::fmt(&big(*self), formatter)
        }
    }
    impl [LowerHex for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            LowerHex::fmt(&big(*self), formatter)
        }
    }
    impl [UpperHex for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            UpperHex::fmt(&big(*self), formatter)
        }
    }
    impl [Debug for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            write!(formatter, "{self:#x}")
        }
    }
}

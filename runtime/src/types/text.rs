//! `Uint` as text.

use std::fmt::{self, Binary, Debug, Display, Formatter, LowerHex, Octal, UpperHex};
use std::str::FromStr;

use num_bigint::BigUint;

use super::uint::for_every_uint;
use super::{Bits, Mode, Policy, Uint, Width, big};
use crate::Error;

const PREFIXES: [(&str, u32); 6] = [("0x", 16), ("0X", 16), ("0o", 8), ("0O", 8), ("0b", 2), ("0B", 2)];

pub(super) fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

fn parse(text: &str, bits: u32) -> Result<BigUint, Error> {
    let text: &str = text.trim_matches(is_padding);
    if text.contains([':', '(']) { as_openssl_prints(text, bits) } else { literal(text, bits) }
}

/// One entry of `openssl rsa -text`, with or without its label: `modulus: 00:c3:5f`, on any lines, or `65537 (0x10001)`.
fn as_openssl_prints(text: &str, bits: u32) -> Result<BigUint, Error> {
    // A label is a word that no byte could be, nor a mistyped one.
    let is_label = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.trim().len() > 2
            && !word.chars().all(|letter| letter.is_ascii_hexdigit())
    };
    let value: &str = text.split_once(':').filter(|(label, _)| is_label(label)).map_or(text, |parts| parts.1).trim();
    if let Some((decimal, hex)) = value.strip_suffix(')').and_then(|both| both.split_once('(')) {
        let number: BigUint = literal(decimal.trim(), bits)?;
        let differ = || Error::Parse("the numbers before and inside the parentheses differ".to_owned());
        return if number == literal(hex.trim(), bits)? { Ok(number) } else { Err(differ()) };
    }
    if !value.contains(':') {
        return literal(value, bits);
    }
    // Every line but the last ends in a colon, so one at the end means that lines are missing.
    let bytes = value.split(':').map(str::trim);
    match bytes.clone().find(|byte| byte.len() != 2 || !byte.chars().all(|letter| letter.is_ascii_hexdigit())) {
        Some("") if value.ends_with(':') => {
            Err(Error::Parse("it ends in a colon, so bytes are missing; copy all its lines".to_owned()))
        }
        Some(stray) => Err(Error::Parse(format!(
            "{:?} stands between colons, where two hex digits belong; give one number at a time",
            stray.chars().take(24).collect::<String>()
        ))),
        None => in_radix(&bytes.collect::<String>(), 16, bits),
    }
}

fn literal(text: &str, bits: u32) -> Result<BigUint, Error> {
    let text: &str = text.strip_prefix('+').unwrap_or(text);
    let prefixed = PREFIXES.into_iter().find_map(|(prefix, radix)| Some((radix, text.strip_prefix(prefix)?)));
    let (radix, body): (u32, &str) = prefixed.unwrap_or((10, text));
    let Some(stray) = body.chars().find(|&letter| letter != '_' && !letter.is_digit(radix)) else {
        return in_radix(body, radix, bits);
    };
    let is_float: bool = radix == 10 && matches!(stray, '.' | 'e' | 'E') && body.parse::<f64>().is_ok();
    let advice: &str = match stray {
        '-' => "; a `Uint` has no sign",
        _ if is_float => "; write a whole number with all of its digits, and no point or exponent",
        _ if stray.is_ascii_hexdigit() && body.chars().all(|letter| letter == '_' || letter.is_ascii_hexdigit()) => {
            "; hex needs `0x` before it"
        }
        _ if stray == ',' || stray == '.' || stray.is_whitespace() => "; only `_` may separate digits",
        _ => "",
    };
    Err(Error::Parse(format!("{stray:?} is not a digit in base {radix}{advice}")))
}

/// The length is checked first, since converting decimal digits takes quadratic time.
fn in_radix(body: &str, radix: u32, bits: u32) -> Result<BigUint, Error> {
    if body.bytes().all(|letter| letter == b'_') {
        return Err(Error::Parse("there are no digits".to_owned()));
    }
    let most_digits = (bits / radix.ilog2()) as usize + 1;
    let significant = body.trim_start_matches(['0', '_']).chars().filter_map(|letter| letter.to_digit(radix));
    let digits: Vec<u8> = significant.take(most_digits + 1).map(|digit| digit as u8).collect();
    BigUint::from_radix_be(&digits, radix).filter(|_| digits.len() <= most_digits).ok_or(Error::DoesNotFit { bits })
}

for_every_uint! {
    impl [FromStr for] {
        type Err = Error;

        /// Decimal, another base after `0x`, `0o` or `0b`, or bytes between colons as OpenSSL prints them.
        /// Outer spaces, underscores and leading zeros are fine.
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
    impl [Binary for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            Binary::fmt(&big(*self), formatter)
        }
    }
    impl [Octal for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            Octal::fmt(&big(*self), formatter)
        }
    }
    impl [Debug for] {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            write!(formatter, "{self:#x}")
        }
    }
}

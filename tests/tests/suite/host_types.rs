//! `Uint` on the host: text, bytes, and other crates' forms.

use std::time::{Duration, Instant};

use limbfuse::{BigUint, Error, Uint};
use limbfuse_tests::inputs::{ones, seeded, values};
use rand::Rng;

type U96 = Uint<96>;

#[test]
fn numbers_parse_as_people_paste_them() {
    for text in
        ["255", " 255\r\n", "\u{feff}255", "\u{a0}2_5_5", "+255", "0xff", "0XFF", "0x00_Ff", &format!("{:0>999}", 255)]
    {
        assert_eq!(text.parse::<U96>().unwrap(), 255.into(), "{text:?}");
    }
    for (text, cause) in
        [("", "no digits"), ("0x", "no digits"), ("-1", "no sign"), ("ff", "needs `0x`"), ("1,000", "only `_`")]
    {
        assert!(text.parse::<U96>().unwrap_err().to_string().contains(cause), "{text:?}");
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused_quickly() {
    assert_eq!(ones(96).to_string().parse::<U96>().unwrap(), U96::MAX);
    let (long, start) = ("9".repeat(2_000_000), Instant::now());
    for result in
        [(ones(96) + 1u32).to_string().parse(), long.parse(), U96::try_from(&ones(97)), U96::from_be_slice(&[1; 13])]
    {
        assert!(matches!(result, Err(Error::DoesNotFit { bits: 96, .. })));
    }
    assert!(start.elapsed() < Duration::from_secs(5));
}

#[test]
fn every_form_round_trips_and_orders_as_numbers_do() {
    for pair in values::<U96>(1, 300).windows(2) {
        let (value, big) = (pair[0], BigUint::from(pair[0]));
        assert_eq!((value.to_string(), format!("{value:#x}")), (big.to_string(), format!("{big:#x}")));
        assert_eq!(value.cmp(&pair[1]), big.cmp(&pair[1].into()));
        let copies = [
            value.to_string().parse(),
            U96::from_be_slice(&big.to_bytes_be()),
            U96::from_be_slice(&value.to_be_bytes()),
            U96::from_le_slice(&[value.to_le_bytes(), vec![0; 3]].concat()),
            crypto_bigint::U128::try_from(value).and_then(U96::try_from),
        ];
        assert_eq!(copies.map(Result::unwrap), [value; 5]);
    }
    assert!(crypto_bigint::U64::try_from(U96::MAX).is_err());
}

/// These bytes are stored by users, so they must read the same in every release.
#[test]
fn the_stored_forms_are_fixed() {
    let (value, json) = (U96::from_limbs([1, 2, 0xabc]), "\"0xabc0000000200000001\"");
    let binary = [12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0xbc, 0x0a, 0, 0];
    assert_eq!(bytemuck::bytes_of(&value), &binary[8..]);
    assert_eq!(
        (serde_json::to_string(&value).unwrap(), bincode::serialize(&value).unwrap()),
        (json.to_owned(), binary.to_vec())
    );
    assert_eq!(
        (serde_json::from_str::<U96>(json).unwrap(), bincode::deserialize::<U96>(&binary).unwrap()),
        (value, value)
    );
    assert_eq!(serde_json::from_str::<[U96; 2]>("[7, \"7\"]").unwrap(), [7.into(); 2]);
    assert!(serde_json::from_str::<Uint<64>>(json).is_err());
}

#[test]
fn random_values_fill_every_limb() {
    assert!(seeded(1).random::<Uint<1024>>().to_limbs().iter().all(|&limb| limb != 0));
}

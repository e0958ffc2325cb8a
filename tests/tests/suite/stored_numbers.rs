//! Numbers as people store them.

use limbfuse::{BigUint, Uint, bigint_kernel};
use serde::{Deserialize, Serialize};

bigint_kernel! {
    #[allow(deprecated)]
    #[derive(Serialize, serde::Deserialize, PartialOrd, Ord, Hash)]
    #[modulus = 101]
    struct Small(Uint<32>);
}

type U = Uint<256>;

#[derive(Deserialize)]
struct Record {
    e: U,
}

/// What JSON, TOML, YAML and CSV make of a value that is written so.
fn read(written: &str) -> [Result<String, String>; 4] {
    let outcome = |read: Result<Record, String>| read.map(|record| record.e.to_string());
    let table = format!("e\r\n{written}\r\n");
    [
        serde_json::from_str(&format!("{{\"e\": {written}}}")).map_err(|error| error.to_string()),
        toml::from_str(&format!("e = {written}")).map_err(|error| error.to_string()),
        serde_norway::from_str(&format!("e: {written}")).map_err(|error| error.to_string()),
        csv::Reader::from_reader(table.as_bytes()).deserialize().next().unwrap().map_err(|error| error.to_string()),
    ]
    .map(outcome)
}

#[test]
fn every_format_gives_the_value_or_a_way_out_that_works() {
    for bits in [0, 16, 62, 63, 64, 127, 128, 255] {
        let number: BigUint = (BigUint::from(1u32) << bits) + 1u32;
        let right = Ok(number.to_string());
        for quoted in [format!("\"{number}\""), format!("\"{number:#x}\"")] {
            assert!(read(&quoted).iter().all(|found| *found == right), "{quoted}");
        }
        let [json, toml, yaml, csv] = read(&number.to_string());
        assert_eq!(csv, right);
        for found in [json, yaml] {
            assert!(found == right || bits >= 64 && found.as_ref().unwrap_err().contains("in quotes"), "{found:?}");
        }
        // Past 128 bits it is TOML's parser that refuses.
        assert!(toml == right || bits >= 128 && toml.as_ref().unwrap_err().contains("overflow"), "{toml:?}");
    }
}

#[test]
fn signs_and_floats_are_named() {
    for (written, cause) in [("-5", "no sign"), ("1e9", "all of its digits"), ("2.5", "all of its digits")] {
        for found in read(written) {
            assert!(found.as_ref().unwrap_err().contains(cause), "{found:?}");
        }
    }
    let long = r#"{"$serde_json::private::Number": "340282366920938463463374607431768211457"}"#;
    assert_eq!(serde_json::from_str::<U>(long).unwrap().to_limbs()[..5], [1, 0, 0, 0, 1]);
}

#[test]
fn what_openssl_prints_is_read() {
    let expected: U = "0xc35f01ab".parse().unwrap();
    for text in [
        "00:c3:5f:01:ab",
        "modulus:\r\n    00:C3:5f:\r\n    01:ab\r\n",
        "prime1: c3:5f:01:ab",
        "publicExponent: 3277783467 (0xc35f01ab)",
    ] {
        assert_eq!(text.parse::<U>(), Ok(expected), "{text}");
    }
    let refusals = [
        ("00:c3:\n", "bytes are missing"),
        ("00:c3\nprime1:\n01:ab", "one number at a time"),
        ("zz:01", "two hex digits"),
        ("5 (0x6)", "differ"),
    ];
    for (text, cause) in refusals {
        assert!(text.parse::<U>().unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn binary_and_octal_go_both_ways() {
    let most = U::MAX;
    assert_eq!([format!("{most:#b}"), format!("{most:#o}")].map(|text| text.parse()), [Ok(most), Ok(most)]);
    assert_eq!(format!("{:06b}", "0b101".parse::<U>().unwrap()), "000101");
}

#[test]
fn a_derive_keeps_the_montgomery_form_and_refuses_one_that_is_not_reduced() {
    // 5 * 2^32 is 37 modulo 101.
    assert_eq!(serde_json::to_string(&Small::from(5)).unwrap(), "\"0x25\"");
    assert_eq!(serde_json::from_str::<Small>("\"0x25\"").unwrap(), Small::from(5));
    assert_eq!(bincode::deserialize::<Small>(&[4, 0, 0, 0, 0, 0, 0, 0, 37, 0, 0, 0]).unwrap(), Small::from(5));
    for stored in ["101", "106"] {
        assert!(serde_json::from_str::<Small>(stored).unwrap_err().to_string().contains("not below the modulus"));
    }
}

#[test]
fn a_derived_order_is_that_of_the_values() {
    let mut elements = [4, 1, 5, 3, 2].map(Small::from);
    elements.sort();
    assert_eq!(elements, [1, 2, 3, 4, 5].map(Small::from));
    assert!(elements.is_sorted_by(|a, b| a < b));
}

//! A sample of the conformance suite: every operation, every lane count, and padded widths.

use std::collections::HashMap;

use limbfuse::Uint;
use limbfuse_core::operations::{OPERATIONS, Operation, Sort};
use limbfuse_tests::conformance::{Effort, MIXED_WIDTHS, ONE_WIDTH, Suite, kernels};
use limbfuse_tests::{Powers, gpu};
use regex_lite::Regex;

fn sample(suites: &[(u32, Suite)], limbs: u32, lanes: &[u32], powers: Powers) {
    let suite = suites.iter().find(|suite| suite.0 == limbs).unwrap().1;
    let tally = suite(&gpu(), lanes, Effort { inputs: 48, limb_products: 1_000_000, powers })
        .unwrap_or_else(|wrong| panic!("{wrong}"));
    assert!(tally.instances >= 48 * 3 * lanes.len());
}

macro_rules! samples {
    ($($name:ident: $suites:ident, $limbs:literal on $lanes:expr;)*) => {$(
        #[test]
        fn $name() {
            sample($suites, $limbs, &$lanes, Powers::InPlace);
        }
    )*};
}

samples! {
    one_limb: ONE_WIDTH, 1 on [1, 4];
    three_limbs: ONE_WIDTH, 3 on [1, 2];
    eight_limbs: ONE_WIDTH, 8 on [1, 8];
    seventeen_limbs: ONE_WIDTH, 17 on [1, 4];
    thirty_seven_limbs: ONE_WIDTH, 37 on [16, 32];
    sixty_four_limbs: ONE_WIDTH, 64 on [4, 32];
    one_hundred_and_twenty_seven_limbs: ONE_WIDTH, 127 on [32];
    one_hundred_and_ninety_three_limbs: ONE_WIDTH, 193 on [32];
    mixed_narrow_widths: MIXED_WIDTHS, 6 on [1, 2, 8];
    mixed_wide_widths: MIXED_WIDTHS, 64 on [4, 32];
}

#[test]
fn every_kind_of_power_on_the_residue_engine() {
    sample(ONE_WIDTH, 17, &[1, 4], Powers::Residue);
}

/// Whether a value of this CUDA type can stand in this place of a row.
fn is_of_sort(ty: &str, sort: Sort) -> bool {
    let is_uint = ty.starts_with("Uint<") || ty.starts_with('G');
    match sort {
        Sort::U | Sort::Divisor | Sort::Target => is_uint,
        Sort::Exponent => is_uint || ty == "u32" || ty == "u64",
        Sort::Modulus => ty.starts_with("MontgomeryModulus<"),
        Sort::Limbs => ty.starts_with("Array<u32"),
        Sort::Bytes => ty.starts_with("Array<u8"),
        Sort::F => ty.starts_with('F'),
        Sort::Wide | Sort::Mont | Sort::Barrett => ty.starts_with(&format!("{sort:?}<")),
        _ => ty == format!("{sort:?}").to_lowercase(),
    }
}

/// Each call in a kernel's source whose operands are locals: the function, and their types.
fn calls_in(source: &str) -> Vec<(String, Vec<String>)> {
    let declaration = Regex::new(r"(\w+(?:<[^=;()]*?>)?) (v\d+\w*)[ ;,)]").unwrap();
    let call = Regex::new(r" = (?:o\d+_)?(\w+)(?:<[^;]*>)?\(([\w, ]*)").unwrap();
    let (mut types, mut calls) = (HashMap::new(), Vec::new());
    for line in source.lines() {
        types.extend(declaration.captures_iter(line).map(|found| (found[2].to_owned(), found[1].to_owned())));
        if let Some(found) = call.captures(line) {
            calls.push((
                found[1].to_owned(),
                found[2].split(", ").filter_map(|name| types.get(name).cloned()).collect(),
            ));
        }
    }
    calls
}

#[test]
fn the_kernels_call_every_overload_of_every_device_function() {
    type U = Uint<256>;
    let sources = [
        kernels::linear::<U>::CUDA_SOURCE,
        kernels::products::<U>::CUDA_SOURCE,
        kernels::divisions::<U>::CUDA_SOURCE,
        kernels::inverses::<U>::CUDA_SOURCE,
        kernels::powers::<U>::CUDA_SOURCE,
        kernels::mixed_widths::<U, U, U>::CUDA_SOURCE,
        crate::arithmetic::reversed_limbs::CUDA_SOURCE,
        crate::fields::bn254::everything::CUDA_SOURCE,
    ];
    let calls: Vec<_> = sources.into_iter().flat_map(calls_in).collect();
    let is_called = |row: &&Operation| {
        let fits = |types: &[String]| {
            types.len() == row.parameters.len()
                && types.iter().zip(row.parameters).all(|(ty, sort)| is_of_sort(ty, *sort))
        };
        calls.iter().any(|(function, types)| function == row.device && fits(types))
    };
    let missing: Vec<_> =
        OPERATIONS.iter().filter(|row| !is_called(row)).map(|row| (row.device, row.parameters)).collect();
    assert_eq!(missing, []);
}

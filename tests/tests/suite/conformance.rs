//! A sample of the conformance suite: every operation, every lane count, and padded widths.

use limbfuse::Uint;
use limbfuse_core::operations::OPERATIONS;
use limbfuse_tests::conformance::{Effort, MIXED_WIDTHS, ONE_WIDTH, Suite, kernels};
use limbfuse_tests::gpu;

fn sample(suites: &[(u32, Suite)], limbs: u32, lanes: &[u32]) {
    let suite = suites.iter().find(|suite| suite.0 == limbs).unwrap().1;
    let tally =
        suite(&gpu(), lanes, Effort { inputs: 48, limb_products: 1_000_000 }).unwrap_or_else(|wrong| panic!("{wrong}"));
    assert!(tally.instances >= 48 * 5 * lanes.len());
}

macro_rules! samples {
    ($($name:ident: $suites:ident, $limbs:literal on $lanes:expr;)*) => {$(
        #[test]
        fn $name() {
            sample($suites, $limbs, &$lanes);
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
fn the_kernels_call_every_device_function() {
    type U = Uint<256>;
    let source = [
        kernels::linear::<U>::CUDA_SOURCE,
        kernels::products::<U>::CUDA_SOURCE,
        kernels::divisions::<U>::CUDA_SOURCE,
        kernels::inverses::<U>::CUDA_SOURCE,
        kernels::powers::<U>::CUDA_SOURCE,
        kernels::mixed_widths::<U, U, U>::CUDA_SOURCE,
        crate::arithmetic::reversed_limbs::CUDA_SOURCE,
        crate::fields::bn254::everything::CUDA_SOURCE,
    ]
    .concat();
    let is_called = |name: &&str| source.contains(&format!("= {name}(")) || source.contains(&format!("= {name}<"));
    let missing: Vec<&str> = OPERATIONS.iter().map(|row| row.device).filter(|name| !is_called(name)).collect();
    assert_eq!(missing, [""; 0]);
}

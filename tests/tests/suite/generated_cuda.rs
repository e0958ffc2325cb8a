//! The generated source, and its assembly for real architectures.
#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

use limbfuse::{LoadOptions, Uint, bigint_kernel};
use limbfuse_tests::conformance::kernels;

bigint_kernel! {
    type U2048 = Uint<2048>;

    #[kernel]
    fn verify(signature: U2048, message: U2048, n: &U2048) -> bool {
        signature.pow_mod(65537, n) == message
    }

    #[kernel]
    fn power<U: Unsigned>(a: U, e: U, m: U) -> U {
        a.pow_mod(e, m)
    }

    #[modulus = 0xffff_ffff_0000_0001]
    struct Goldilocks(Uint<64>);

    #[kernel]
    fn evaluate(x: &mut Goldilocks, coefficients: &[Goldilocks]) {
        let mut sum = Goldilocks::ZERO;
        for coefficient in coefficients {
            sum = sum * *x + coefficient;
        }
        *x = sum;
    }
}

#[test]
fn the_source_is_as_reviewed() {
    insta::assert_snapshot!("verify", verify::CUDA_SOURCE);
    insta::assert_snapshot!("evaluate", evaluate::CUDA_SOURCE);
}

#[test]
fn powers_assemble_for_each_architecture_in_registers() {
    for architecture in ["sm_75", "sm_80", "sm_90", "sm_120"] {
        for compile in [power::<Uint<256>>::precompile, power::<U2048>::precompile] {
            let info = compile(architecture, LoadOptions::new()).unwrap();
            // A few words outside the inner loop buy occupancy.
            let allowed = if info.tensor_cores { 128 } else { 0 };
            assert!(info.spill_bytes.is_some_and(|bytes| bytes <= allowed), "{architecture}: {info:?}");
        }
    }
}

#[test]
fn every_operation_assembles() {
    type U = Uint<544>;
    let all = [
        kernels::linear::<U>::precompile,
        kernels::products::<U>::precompile,
        kernels::divisions::<U>::precompile,
        kernels::inverses::<U>::precompile,
    ];
    for compile in all {
        assert!(compile("sm_75", LoadOptions::new().lanes(4)).unwrap().registers > Some(0));
    }
}

#[test]
fn an_edit_elsewhere_in_the_block_leaves_a_kernel_as_it_was() {
    macro_rules! block {
        ($name:ident: $($others:tt)*) => {
            mod $name {
                limbfuse::bigint_kernel! {
                    $($others)*
                    #[modulus = 101]
                    pub struct F(Uint<32>);
                    pub struct Pair(F, u32);
                    const STEPS: [u32; 2] = [1, 2];
                    fn step(x: Pair) -> F { x.0 * F::from(STEPS[x.1]) }
                    #[kernel]
                    pub fn subject(x: Pair) -> F { step(x).inv().unwrap() }
                }
            }
        };
    }
    block!(before:);
    block!(after:
        #[modulus = 7] struct G(Uint<32>);
        struct Other(G);
        const FIRST: [u32; 1] = [3];
        fn helper(x: u32) -> u32 { FIRST[x] / x }
        #[kernel] fn another(x: u32, _y: Other) -> u32 { helper(x) }
    );
    assert_eq!(before::subject::CUDA_SOURCE, after::subject::CUDA_SOURCE);
}

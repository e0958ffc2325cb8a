//! Generated code neither trips a lint nor allows one that the user forbids.
#![forbid(dead_code, unused_variables, unused_mut, unused_assignments, unused_parens, unused_labels, unreachable_code)]
#![forbid(non_camel_case_types, non_snake_case, private_interfaces, private_bounds, deprecated, unsafe_code)]

limbfuse::bigint_kernel! {
    type Unused = Uint<64>;
    const UNUSED: [u32; 2] = [1, 2];
    struct Private { unread: bool, count: u32 }
    #[modulus = 7]
    pub(crate) struct F(Uint<32>);

    fn unused(x: u32) -> u32 { loop {} }

    #[kernel]
    fn never_loaded<T: Unsigned>(x: T, Private { unread, .. }: Private) {}

    #[kernel]
    pub fn sum(N: u32, spare: &[F]) -> u32 {
        let mut total = 0;
        for i in 0..N { total += i; }
        total
    }
}

#[test]
fn a_block_builds_under_forbid() {
    crate::assert_outputs!(sum: (&[4], &[F::ONE]) == [6]);
}

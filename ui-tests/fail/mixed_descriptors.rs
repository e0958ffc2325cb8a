limbfuse::bigint_kernel! {
    type U256 = Uint<256>;
    type U512 = Uint<512>;
    type Shared = Uint<256, Warp<4>>;
    type Unchecked = Uint<256, Auto, OnErrorNone>;

    #[kernel]
    fn widths(a: U256, b: U512) -> U256 {
        a + b // error
    }

    fn others(a: U256, b: U512, c: Shared, d: Unchecked) -> U256 {
        let _ = a.mul_mod(a, b); // error
        let _ = a < c; // error
        let _ = a ^ d; // error
        let _ = a.div_rem(b); // error
        let _ = b.widen::<U256>(); // error
        let _ = a.truncate::<U512>(); // error
        let _ = b.div_rem_narrow::<U512>(a); // error
        b // error
    }
}

fn main() {}

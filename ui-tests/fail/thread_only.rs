limbfuse::bigint_kernel! {
    type U2048 = Uint<2048, Warp<8>>;
    type U1024 = Uint<1024, Warp<8>>;
    type Trapping = Uint<2048, Warp<8>, OnErrorTrap>; // error
    type Printing = Uint<2048, Warp<8>, OnErrorPrintTrap>; // error

    #[kernel]
    fn all(mut a: U2048, b: U2048, word: u64) {
        let _ = a.div_rem(b); // error
        let _ = a.div_rem_narrow::<U1024>(b); // error
        let _ = (a * b).div_rem(b); // error
        let _ = a / b; // error
        let _ = a % b; // error
        let _ = (a * b) % b; // error
        let _ = a.to_u32(); // error
        let _ = a.to_u64(); // error
        let _ = U2048::from(word); // error
        a += b; // error
        a -= b; // error
        let _ = a[0]; // error
        a[1] = 5; // error
        a += 1;
    }
}

fn main() {}

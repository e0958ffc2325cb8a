limbfuse::bigint_kernel! {
    struct Row<const N: usize>([u32; N]);

    fn signed<const N: i32>() {} // error
    fn defaulted<const N: usize = 3>() {} // error
    fn computed<const N: usize>(x: [u32; N + 1]) {} // error
    fn narrow_length<const N: u8>(x: [u32; N]) {} // error
    fn moded<const N: usize>(x: Uint<N, Thread>) {} // error
    fn as_type<const N: usize>(x: N) {} // error
    fn by_type(x: Row<u32>) {} // error
    fn empty(x: Row<0>) {} // error
    fn repeated<T, T>() {} // error
    fn odd_half(x: <Uint<96>>::Half) {} // error
    fn no_uint<U: Unsigned>(x: U::Uint) {} // error
    fn by_pattern<const N: usize>([first, ..]: [u32; N]) {} // error
    fn halved<U: Unsigned>(x: U) -> U::Half { x.truncate::<U::Half>() }
    fn length<const N: usize>() -> usize { N }

    fn odd(x: Uint<96>) {
        halved(x); // error
    }

    fn open() {
        length(); // error
    }

    fn widths(x: Uint<64>, wide: Uint<128>) {
        let _ = x.modulo(wide); // error
        let _ = Uint::<64>::from_be_bytes([0u8; 7]); // error
    }

    fn too_narrow() {
        let _ = Uint::<64>::from_u128(1); // error
    }
}

limbfuse::bigint_kernel! {
    #[kernel]
    fn words<U: Unsigned>(x: [u32; U::BYTES]) {} // error
}

fn main() {}

limbfuse::bigint_kernel! {
    type U64 = Uint<64>;
    type Single = Uint<128, Thread>;

    #[modulus = 100] // error
    struct Even(U64);
    #[modulus = 0x1_0000_0000_0000_0001] // error
    struct Overfull(U64);
    struct Nested {
        inner: Nested, // error
    }
    #[repr(packed)] // error
    struct Packed(u32);

    const SHORT: [u32; 3] = [1, 2]; // error

    fn generic<U: Unsigned>(x: U) -> U {
        x.widen::<U>() + 0x1_0000_0000_0000_0000
    }

    #[kernel]
    fn too_narrow(a: U64) {
        generic(a); // error
    }

    #[kernel]
    fn not_auto(b: Single) {
        generic(b); // error
    }
}

fn main() {}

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

    const RUNTIME: U64 = U64::ONE.pow_mod(2, 3); // error
    const SHORT: [u32; 3] = [1, 2]; // error

    fn generic<U: Unsigned>(x: U) -> U {
        x.widen::<U>() + 0x1_0000_0000_0000_0000
    }

    fn unbounded<T>(x: T) {} // error

    #[kernel]
    fn over_a_field<F: Field>(x: F) {} // error

    #[kernel]
    fn calls(a: U64, b: Single) {
        generic(a); // error
        generic(b); // error
    }
}

fn main() {}

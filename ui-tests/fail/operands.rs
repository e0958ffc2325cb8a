limbfuse::bigint_kernel! {
    type U32 = Uint<32>;
    type U64 = Uint<64>;

    #[modulus = 101]
    struct F(U64);

    fn operands(a: U64, long: u64, m: &MontgomeryModulus<U64>, f: F) {
        let _ = a + long; // error
        let _ = a * long; // error
        let _ = a * 0x1_0000_0000; // error
        let _: U64 = a * a; // error
        let _ = a + a.to_montgomery(m); // error
        let _ = a.mul_montgomery(a, m); // error
        let _ = a.to_montgomery(a); // error
        let _: U64 = a.inv_mod(a); // error
        let _: U64 = 0x1_0000_0000_0000_0000; // error
        let _: u8 = 256; // error
        let _: F = 101; // error
        let _ = U32::from(long); // error
        let _ = f + a; // error
        let _ = -a; // error
        let _ = a as u32; // error
        let _ = a << long; // error
        if a {} // error
    }
}

fn main() {}

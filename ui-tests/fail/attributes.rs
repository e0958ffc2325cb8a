limbfuse::bigint_kernel! {
    #[cfg_attr(all(), repr(align(16)))] // error
    struct Aligned { x: u32 }
    #[inline] // error
    struct Inlined { x: u32 }
    #[modulus = 7] // error
    const SEVEN: u32 = 7;

    #[modulus = 7]
    struct F(Uint<32>);
    impl F {
        const ONE: F = 1; // error
    }

    #[inline(sometimes)] // error
    fn idle(#[nonsense] x: u32, result: Result<u32>) -> u32 { // error
        #[nonsense] // error
        let y = x;
        #[unroll] // error
        let z = y;
        #[unroll(4)] // error
        for _ in 0..8 {}
        let _ = 1 + #[cfg(any())] 2; // error
        let _ = result.expect(SEVEN); // error
        let _ = x.count_ones::<u8>(); // error
        match z { #[cold] 0 => 1, _ => 2 } // error
    }
}

mod unrolling {
    limbfuse::bigint_kernel! {
        fn open_ended(n: u32) {
            #[unroll] // error
            for _ in 0..n {}
        }
    }
}

mod advice {
    limbfuse::bigint_kernel! {
        fn asks(x: u32) -> u32 {
            if cfg!(unix) { x } else { 0 } // error
        }

        fn names_a_later_item(x: u32) -> u32 {
            let sum = x + LATER;
            const LATER: u32 = 3; // error
            sum
        }
    }
}

fn main() {}

const LIMIT: u32 = 9;

limbfuse::bigint_kernel! {
    union Bits { word: u32 } // error

    fn borrowed_names(mut a: u32, mut b: u32, bits: Bits) {
        std::mem::swap(&mut a, &mut b); // error
        let _ = core::cmp::max(a, b); // error
        let _ = std::u32::MAX; // error
        let _ = std::mem::size_of::<u32>(); // error
        let _: u32 = Default::default(); // error
        drop(a); // error
        let _ = threadIdx; // error
        let _ = crate::LIMIT; // error
    }
}

fn main() {}

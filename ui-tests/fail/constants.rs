limbfuse::bigint_kernel! {
    fn forever() -> u32 { loop {} }
    fn at(index: usize) -> u32 { [1, 2][index] }
    fn circular() -> u32 { CIRCULAR } // error

    const ENDLESS: u32 = forever(); // error
    const PAST: u32 = at(2); // error
    const ASSERTED: u32 = { assert!(at(0) > 1, "the first is too small"); 0 }; // error
    const IN_A_BATCH: usize = instances(); // error
    const CIRCULAR: u32 = circular();
}

fn main() {}

limbfuse::bigint_kernel! {
    use std::cmp::max; // error
    trait Ring {} // error
    enum Sign { Plus } // error
    static COUNT: u32 = 0; // error

    fn forever(n: u32) -> u32 {
        forever(n) // error
    }

    #[kernel]
    fn features(n: u32, table: &[u32]) {
        let _ = |x: u32| x; // error
        let _ = 1.5; // error
        let _ = n as f32; // error
        let _ = "text"; // error
        println!("{n}"); // error
        let _ = Some(n); // error
        let _ = &table[1..]; // error
        let _ = table.iter().sum(); // error
        let _: u128 = 0; // error
    }

    fn outer() {
        fn nested() {} // error
    }

    fn large() {
        let _ = [0u32; 100_000]; // error
    }
}

fn main() {}

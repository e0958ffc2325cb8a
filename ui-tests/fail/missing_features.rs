limbfuse::bigint_kernel! {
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
        let _ = table.iter().sum(); // error
        let _: i128 = 0; // error
    }

    fn outer() {
        fn nested() {} // error
    }

    fn large() {
        let _ = [0u32; 100_000]; // error
    }
}

fn main() {}

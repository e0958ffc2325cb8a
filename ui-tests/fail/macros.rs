limbfuse::bigint_kernel! {
    fn texts(x: u32, pair: (u32, u32), number: Option<u32>) {
        println!(x); // error
        println!("{} {}", x); // error
        println!("{}", x, x); // error
        println!("{x"); // error
        println!("{x:.2}"); // error
        println!("{pair.0}"); // error
        println!("{pair}"); // error
        println!("{y}"); // error
        println!("{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}"); // error
        assert!(x); // error
        assert_eq!(x); // error
        debug_assert_eq!(x, pair); // error
        number.expect(x); // error
        let _ = vec![x]; // error
        let _ = cfg!(unix); // error
        let _ = format!("{x}"); // error
    }

    fn scalars_and_slices(x: Uint<64>, wide: u128, table: &[u32]) {
        let _ = 5.pow(2); // error
        let _ = wide.abs(); // error
        let _ = x[0..1]; // error
        let _ = table[wide]; // error
        for _ in table.chunks(2) {} // error
    }

    fn counted(wide: u128) {
        for _ in (0..wide).step_by(2) {} // error
    }
}

fn main() {}

limbfuse::bigint_kernel! {
    type U256 = Uint<256>;

    fn exchange(a: &mut U256, b: &mut U256) {}

    #[kernel]
    fn mistakes(a: U256, shared: &U256, table: &[u32]) -> U256 {
        let mut b = a;
        let _ = a.mul_mod(a); // error
        exchange(&mut b); // error
        a = b; // error
        *shared = b; // error
        table[0] = 1; // error
        exchange(&mut b, &mut b); // error
        let _ = [1, 2][2]; // error
        let _ = a.inv_mod(b)?; // error
        let Ok(_) = a.inv_mod(b); // error
        let _ = match table[0] { 0 => 1, 2.. => 3 }; // error
        let _ = if a == b { a } else { true }; // error
        break; // error
    }

    fn no_value(a: U256) -> U256 { // error
        a + 1;
    }

    #[kernel]
    fn racing(cells: &mut [U256]) {} // error
}

fn host(device: &limbfuse::Device) -> Result<limbfuse::Buffer<U256>, limbfuse::Error> {
    mistakes::load(device)?.run(&[U256::ONE], &U256::ONE, &[1])
}

fn main() {
    let _ = host;
}

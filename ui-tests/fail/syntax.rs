limbfuse::bigint_kernel! {
    type U64 = Uint<64>;

    fn broken(a: U64) -> U64 {
        let b = a + ; // error
        b
    }

    #[kernel]
    fn caller(a: U64) -> U64 {
        broken(a) + true // error
    }
}

fn main() {
    let _ = caller::CUDA_SOURCE;
}

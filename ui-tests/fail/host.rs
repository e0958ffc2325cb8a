limbfuse::bigint_kernel! {
    type U64 = Uint<64>;
    type Single = Uint<64, Thread>;

    #[kernel]
    fn copy<U: Unsigned>(x: U) -> U {
        x
    }

    #[kernel]
    unsafe fn scatter(cells: &mut [u32]) {}
}

fn main() -> Result<(), limbfuse::Error> {
    let device = limbfuse::Device::cpu();
    copy::<U64>::load(&device)?.run(&[1u64])?; // error
    Ok(())
}

fn _only_auto(_: copy<Single>) {} // error

struct _OddWidth(limbfuse::Uint<100>); // error

fn _no_promise(kernel: scatter) {
    let _ = kernel.run(1, &mut [0u32]); // error
}

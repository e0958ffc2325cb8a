//! Sharing a context, a stream and memory with cudarc.

use limbfuse::cudarc::driver::CudaContext;
use limbfuse::{Buffer, Device, bigint_kernel};
use limbfuse_tests::gpu;

bigint_kernel! {
    type U64 = Uint<64>;

    #[kernel]
    fn increment(x: &mut U64) {
        *x += 1;
    }
}

#[test]
fn memory_passes_to_and_from_cudarc() {
    let _driver = gpu();
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let device = Device::from_stream(stream.clone()).unwrap();
    let mut buffer = Buffer::<U64>::from_cuda_slice(&device, stream.clone_htod(&[u32::MAX, 0, 5, 6]).unwrap()).unwrap();
    increment::load(&device).unwrap().run(&mut buffer).unwrap();
    assert_eq!(stream.clone_dtoh(&buffer.into_cuda_slice::<u32>().unwrap()).unwrap(), [0, 1, 6, 6]);

    let refused = Buffer::<U64>::from_cuda_slice(&device, stream.clone_htod(&[1u32, 2, 3]).unwrap()).unwrap_err();
    assert!(refused.to_string().contains("12 bytes"));
    assert_eq!(stream.clone_dtoh(&refused.into_inner()).unwrap(), [1, 2, 3]);
}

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

#[test]
fn a_device_on_the_per_thread_stream_keeps_its_order_between_threads() {
    let _driver = gpu();
    let stream = CudaContext::new(0).unwrap().per_thread_stream();
    let device = Device::from_stream(stream.clone()).unwrap();
    let (kernel, mut buffer) = (increment::load(&device).unwrap(), device.upload(&[7.into()]).unwrap());
    let pending = kernel.enqueue(&mut buffer).unwrap();
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| buffer.to_vec().unwrap()).join().unwrap()), [8.into()]);
    pending.wait().unwrap();
}

#[test]
fn a_buffer_may_be_dropped_on_a_thread_that_has_no_context() {
    let device = gpu().with_new_stream().unwrap();
    let buffer: Buffer<U64> = device.zeros(4).unwrap();
    std::thread::spawn(move || drop(buffer)).join().unwrap();
    assert_eq!(device.zeros::<U64>(1).unwrap().to_vec().unwrap(), [0.into()]);
}

#[test]
fn cudarc_still_orders_a_users_own_streams() {
    let device = gpu();
    let first = device.stream().unwrap();
    let slice = first.clone_htod(&[1u32, 2]).unwrap();
    assert_eq!(first.context().new_stream().unwrap().clone_dtoh(&slice).unwrap(), [1, 2]);
}

#[test]
fn a_callbacks_panic_keeps_its_payload() {
    let streaming = limbfuse::Streaming::new().chunk_size(1).on_progress(&|done| std::panic::panic_any(done));
    let kernel = increment::load(&gpu()).unwrap();
    let run = std::panic::AssertUnwindSafe(|| kernel.run_streamed(&streaming, &mut [0.into(); 9]));
    assert_eq!(std::panic::catch_unwind(run).unwrap_err().downcast_ref(), Some(&1usize));
}

//! Hand-written CUDA C++ over the device library, launched with cudarc on limbfuse's buffers.

use std::process::ExitCode;

use limbfuse::cudarc::driver::{LaunchConfig, PushKernelArg};
use limbfuse::cudarc::nvrtc::{self, CompileOptions};
use limbfuse::{BigUint, Buffer, Device, Uint};
use limbfuse_examples::{Outcome, check, run_example, seeded};
use rand::Rng;

type U1024 = Uint<1024>;

const COUNT: usize = 1000;
/// As in the CUDA source.
const THREADS: u32 = 128;
const INSTANCES_IN_A_BLOCK: usize = 32;

fn dot_product(device: &Device) -> Outcome {
    let stream = device.stream().ok_or("hand-written CUDA needs a GPU")?;
    let source = limbfuse::inline_cuda_headers(include_str!("dot_product.cu"));
    let options =
        CompileOptions { options: vec!["--std=c++17".to_owned()], arch: Some("compute_75"), ..Default::default() };
    let function =
        stream.context().load_module(nvrtc::compile_ptx_with_opts(source, options)?)?.load_function("dot_product")?;

    let mut random = seeded();
    let [a, b, m]: [Vec<U1024>; 3] = [COUNT, COUNT, 1].map(|len| (0..len).map(|_| random.random()).collect());
    let limbs = |values: &[U1024]| stream.clone_htod(bytemuck::cast_slice::<U1024, u32>(values));
    let (a_limbs, b_limbs, m_limbs, blocks) =
        (limbs(&a)?, limbs(&b)?, limbs(&m)?, COUNT.div_ceil(INSTANCES_IN_A_BLOCK));
    let mut sums = device.zeros::<U1024>(blocks)?.into_cuda_slice::<u32>()?;
    let shape = LaunchConfig { grid_dim: (blocks as u32, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the arguments have the kernel's types, and the lengths that it reads and writes.
    unsafe {
        stream
            .launch_builder(&function)
            .arg(&a_limbs)
            .arg(&b_limbs)
            .arg(&m_limbs)
            .arg(&COUNT)
            .arg(&mut sums)
            .launch(shape)
    }?;

    let found: BigUint = Buffer::<U1024>::from_cuda_slice(device, sums)?.to_vec()?.iter().map(BigUint::from).sum();
    let expected: BigUint = a.iter().zip(&b).map(|(a, b)| BigUint::from(a) * BigUint::from(b)).sum();
    check(found % BigUint::from(m[0]) == expected % BigUint::from(m[0]), "the dot product equals num-bigint's")
}

fn main() -> ExitCode {
    run_example(dot_product)
}

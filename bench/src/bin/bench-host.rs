//! The benchmark of the host: copies, launches, the cache, and memory under a long mixed load.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use limbfuse::cudarc::driver::{CudaContext, CudaStream, LaunchConfig, result};
use limbfuse::cudarc::nvrtc::Ptx;
use limbfuse::{Device, Error, Streaming, bigint_kernel};
use limbfuse_bench::{Failure, median_seconds};

const EMPTY_KERNEL: &str = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry empty()\n{\nret;\n}\n";
const THREADS: u32 = 8;
const COPY_SPAN: Duration = Duration::from_millis(500);
const CALL_SPAN: Duration = Duration::from_millis(50);

bigint_kernel! {
    type U256 = Uint<256>;
    type U2048 = Uint<2048>;

    #[kernel]
    fn increment(x: U256) -> U256 {
        x + 1
    }

    #[kernel]
    fn cube(x: U2048, m: &U2048) -> U2048 {
        x.pow_mod(3, m)
    }
}

/// Measures the host side on a GPU.
#[derive(Parser)]
struct Options {
    /// The size of a copy.
    #[arg(long, default_value_t = 1024)]
    mebibytes: u32,
    /// How long eight threads run mixed kernels.
    #[arg(long, default_value_t = 60)]
    soak_seconds: u32,
}

fn copies(device: &Device, bytes: usize) -> Result<(), Failure> {
    let values = vec![U256::ONE; bytes / size_of::<U256>()];
    let (buffer, kernel) = (device.upload(&values)?, increment::load(device)?);
    let report = |name: &str, seconds: f64| println!("{name}: {:.1} GB/s", bytes as f64 / seconds / 1e9);
    report("upload", median_seconds(COPY_SPAN, || device.upload(&values).map(drop))?);
    report("to_vec", median_seconds(COPY_SPAN, || buffer.to_vec().map(drop))?);
    report("run on a slice", median_seconds(COPY_SPAN, || kernel.run(&values).map(drop))?);
    report(
        "run_streamed, each way",
        median_seconds(COPY_SPAN, || kernel.run_streamed(&Streaming::new(), &values).map(drop))?,
    );
    Ok(())
}

fn launches(device: &Device, stream: &CudaStream) -> Result<(), Failure> {
    let empty = stream.context().load_module(Ptx::from_src(EMPTY_KERNEL))?.load_function("empty")?;
    let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 0 };
    let bare = median_seconds(CALL_SPAN, || {
        // SAFETY: the kernel takes nothing and does nothing.
        unsafe { stream.launch_builder(&empty).launch(shape) }.and_then(|_| stream.synchronize())
    })?;
    let (kernel, input, mut output) = (increment::load(device)?, device.zeros(1)?, device.zeros(1)?);
    let ours = median_seconds(CALL_SPAN, || kernel.run_into(&input, &mut output))?;
    println!("run_into: {:.1} us, {:.2} times a bare launch and wait", ours * 1e6, ours / bare);
    Ok(())
}

fn warm_loads(device: &Device, stream: &CudaStream) -> Result<(), Failure> {
    let from_memory = median_seconds(CALL_SPAN, || cube::load(device).map(drop))?;
    // A device that is made from a stream starts with no modules.
    let fresh = Device::from_stream(stream.context().new_stream()?)?;
    let from_disk = cube::load(&fresh)?.info().jit_time;
    println!("warm load: {:.3} ms from memory, {:.3} ms from disk", from_memory * 1e3, from_disk.as_secs_f64() * 1e3);
    Ok(())
}

/// Returns whether every answer was right.
fn mixed_round(device: &Device, round: u32) -> Result<bool, Error> {
    let (x, count) = (round % 1000, 1 + round as usize * 37 % 4000);
    let incremented = increment::load(device)?.run(&device.upload(&vec![U256::from(x); count])?)?.to_vec()?;
    let cubed = cube::load(device)?.run(&vec![U2048::from(x); count / 200 + 1], &U2048::MAX)?.to_vec()?;
    let is_refused = matches!(cube::load(device)?.run(&[U2048::ONE], &U2048::ZERO), Err(Error::Arithmetic { .. }));
    Ok(is_refused && incremented.iter().all(|&y| y == (x + 1).into()) && cubed.iter().all(|&y| y == x.pow(3).into()))
}

fn soak(device: &Device, context: &CudaContext, duration: Duration) -> Result<(), Failure> {
    for quarter in 1..=4 {
        let end = Instant::now() + duration / 4;
        let work = |thread: u32| -> Result<u32, Failure> {
            let mut rounds = 0;
            while rounds == 0 || Instant::now() < end {
                if !mixed_round(device, rounds * THREADS + thread)? {
                    return Err("a thread got a wrong answer".into());
                }
                rounds += 1;
            }
            Ok(rounds)
        };
        let rounds = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..THREADS).map(|thread| scope.spawn(move || work(thread))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().map_err(|_| "a thread panicked")?)
                .sum::<Result<u32, Failure>>()
        })?;
        context.bind_to_thread()?;
        let ((free, total), host) =
            (result::mem_get_info()?, memory_stats::memory_stats().ok_or("the host's memory is unknown")?);
        println!(
            "soak {quarter}/4: {rounds} rounds right; host {} MiB, device {} MiB",
            host.physical_mem >> 20,
            (total - free) >> 20
        );
    }
    Ok(())
}

fn run(options: &Options) -> Result<(), Failure> {
    let device = Device::auto()?;
    let stream = device.stream().ok_or("this benchmark needs a GPU")?;
    println!("device: {device}");
    copies(&device, (options.mebibytes as usize) << 20)?;
    launches(&device, stream)?;
    warm_loads(&device, stream)?;
    soak(&device, stream.context(), Duration::from_secs(options.soak_seconds.into()))
}

fn main() -> ExitCode {
    run(&Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

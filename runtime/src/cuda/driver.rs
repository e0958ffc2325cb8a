//! Finds the driver, and words its errors. cudarc panics on a missing library or symbol, so both are ruled out first.

use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};
use libloading::Library;

use crate::Error;
use crate::jit::DriverVersion;

const OLDEST_DRIVER: DriverVersion = DriverVersion(12, 0);
/// The name that cudarc tries first, which may be the toolkit's stub, and the name that only a driver should have.
const NAMES: [&str; 2] = if cfg!(windows) { ["nvcuda.dll"; 2] } else { ["libcuda.so", "libcuda.so.1"] };
const STUB_REMEDY: &str =
    "the toolkit's stub `libcuda.so` hides the NVIDIA driver; take its `stubs` folder off LD_LIBRARY_PATH";

/// Not `From`, which would make cudarc's error type part of `Error`'s interface.
pub(crate) fn driver_error(error: DriverError) -> Error {
    use CUresult as Status;
    let name: String = format!("{:?}", error.0);
    let fatal =
        |cause: &str| Error::Driver(format!("{name}: {cause}. CUDA is now lost to this process, so restart it"));
    match error.0 {
        Status::CUDA_ERROR_LAUNCH_FAILED | Status::CUDA_ERROR_ILLEGAL_INSTRUCTION => Error::Trapped(name),
        Status::CUDA_ERROR_UNSUPPORTED_PTX_VERSION | Status::CUDA_ERROR_INVALID_IMAGE => Error::Unsupported(format!(
            "the driver refused NVRTC's output ({name}); use an NVRTC no newer than the driver"
        )),
        Status::CUDA_ERROR_LAUNCH_TIMEOUT => fatal(
            "this GPU drives a display, whose watchdog ended a launch of a few seconds. Give each instance less to do \
             in one run, or use a GPU without a display",
        ),
        Status::CUDA_ERROR_ILLEGAL_ADDRESS
        | Status::CUDA_ERROR_MISALIGNED_ADDRESS
        | Status::CUDA_ERROR_INVALID_ADDRESS_SPACE
        | Status::CUDA_ERROR_INVALID_PC => fatal(
            "a kernel went outside its memory. `compute-sanitizer` names it; if it is one of `bigint_kernel!`, \
             please report this",
        ),
        Status::CUDA_ERROR_HARDWARE_STACK_ERROR => {
            fatal("a kernel outgrew its stack. Keep large arrays in buffers, and see `info().local_bytes`")
        }
        Status::CUDA_ERROR_ECC_UNCORRECTABLE => {
            fatal("the GPU's memory is faulty. `nvidia-smi -q -d ECC` has the counts")
        }
        Status::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => Error::Driver(format!(
            "{name}: libcuda and the kernel's module differ in version; reboot after an update of the driver"
        )),
        _ => Error::Driver(name),
    }
}

fn open(name: &str) -> Option<Library> {
    // SAFETY: a library of this name is NVIDIA's, which is sound to load.
    unsafe { Library::new(name) }.ok()
}

/// Whether the library behind a stub is a driver that finds a GPU.
fn starts(library: &Library) -> bool {
    // SAFETY: this is the signature in cuda.h.
    unsafe { library.get::<unsafe extern "C" fn(u32) -> u32>("cuInit").is_ok_and(|start| start(0) == 0) }
}

/// The version of the driver, which this does not start.
pub(crate) fn driver_version() -> Result<DriverVersion, Error> {
    // Kept open, since a driver is not made to be loaded twice.
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    if LIBRARY.get().is_none() {
        let missing = || Error::NoGpu("there is no NVIDIA driver: libcuda is not on the loader's path".to_owned());
        LIBRARY.set(NAMES.into_iter().find_map(open).ok_or_else(missing)?).ok();
    }
    let mut number: i32 = 0;
    // SAFETY: every driver has this function, and it needs no set-up.
    unsafe { sys::cuDriverGetVersion(&mut number) }.result().map_err(failure_to_start)?;
    let version = DriverVersion(number as u32 / 1000, number as u32 % 1000 / 10);
    if version < OLDEST_DRIVER {
        return Err(Error::Unsupported(format!("the NVIDIA driver is for {version}; limbfuse needs 12.0 or later")));
    }
    Ok(version)
}

fn no_gpu() -> Error {
    let hidden = std::env::var_os("CUDA_VISIBLE_DEVICES").map(|value| format!("; CUDA_VISIBLE_DEVICES is {value:?}"));
    Error::NoGpu(format!("the NVIDIA driver finds no GPU{}", hidden.unwrap_or_default()))
}

fn failure_to_start(error: DriverError) -> Error {
    static BEHIND_THE_STUB: OnceLock<Option<Library>> = OnceLock::new();
    match error.0 {
        CUresult::CUDA_ERROR_NO_DEVICE => no_gpu(),
        // cudarc has no way to choose its library. This is not `NoGpu`, so `auto` does not take the CPU in silence.
        CUresult::CUDA_ERROR_STUB_LIBRARY
            if BEHIND_THE_STUB.get_or_init(|| open(NAMES[1])).as_ref().is_some_and(starts) =>
        {
            Error::Unsupported(STUB_REMEDY.to_owned())
        }
        CUresult::CUDA_ERROR_STUB_LIBRARY => {
            Error::NoGpu("there is no NVIDIA driver with a GPU, only the toolkit's stub of libcuda".to_owned())
        }
        _ => driver_error(error),
    }
}

/// Starts the driver. The count is not 0.
pub(crate) fn count_gpus() -> Result<usize, Error> {
    driver_version()?;
    match result::init().and_then(|()| result::device::get_count()).map_err(failure_to_start)? {
        0 => Err(no_gpu()),
        count => Ok(count as usize),
    }
}

//! The devices that tests run on.

use std::path::PathBuf;
use std::sync::LazyLock;

use libloading::Library;
use limbfuse::{Device, Error, LoadOptions, bigint_kernel};

bigint_kernel! {
    #[kernel]
    fn nothing() {}
}

/// `LIMBFUSE_TEST_GPU=1` puts the real driver in the simulator's place.
pub fn is_simulated() -> bool {
    std::env::var_os("LIMBFUSE_TEST_GPU").is_none_or(|value| value.is_empty() || value == "0")
}

/// The simulator as a library whose name is the driver's. Preloading it gives any program a GPU.
pub fn simulator_library() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    let folders = program.ancestors().skip(1).take(2).map(|folder| folder.join("deps"));
    folders
        .map(|folder| folder.join("liblimbfuse_simulator.so"))
        .find(|path| path.exists())
        .expect("cargo builds the simulator")
}

/// The simulator, or else the first GPU.
pub fn gpu() -> Device {
    static DRIVER: LazyLock<Option<Library>> = LazyLock::new(|| {
        if let Err(Error::Nvrtc(reason)) = nothing::precompile("sm_90", LoadOptions::new()) {
            panic!("run the tests with `scripts/test`, which installs NVRTC: {reason}");
        }
        // SAFETY: the library is this workspace's own, and runs nothing as it loads.
        is_simulated().then(|| unsafe { Library::new(simulator_library()) }.unwrap())
    });
    LazyLock::force(&DRIVER);
    Device::cuda(0).unwrap()
}

/// Both back ends.
pub fn devices() -> [Device; 2] {
    [Device::cpu(), gpu()]
}

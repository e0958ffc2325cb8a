//! Other people's machines, as the simulator plays them, and other releases of NVRTC.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use limbfuse_tests::simulator_library;
use tempfile::{TempDir, tempdir};

use crate::commands::{assert_prints, simulated, without_simulator};

fn script(name: &str) -> Command {
    Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts").join(name))
}

/// Installs it, if it is missing.
pub fn nvrtc(which: &str) -> PathBuf {
    let output = script("nvrtc-folder").args([which, "--install"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// A machine with these two toolkits, which are searched in this order.
fn with_toolkits(scenario: &str, [first, second]: [&str; 2]) -> Command {
    let mut command = simulated(scenario);
    command.env_remove("LIMBFUSE_NVRTC").env_remove("LD_LIBRARY_PATH").env("LIMBFUSE_CACHE_DIR", "/proc");
    command.env("CUDA_HOME", nvrtc(first).join("..")).env("CUDA_PATH", nvrtc(second).join(".."));
    command
}

/// A folder that has the simulator under this name.
fn installed_as(name: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::copy(simulator_library(), folder.path().join(name)).unwrap();
    folder
}

fn error_output(command: &mut Command) -> String {
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

#[test]
fn the_device_variable_takes_what_people_type() {
    for (value, printed) in [
        (" CPU ", "144 on cpu"),
        ("", "144 on cuda:0"),
        ("Cuda", "144 on cuda:0"),
        ("cuda:1\n", "144 on cuda:1"),
        ("cuda:3", "needs sm_75 or later"),
        ("cuda:9", "the last GPU is cuda:3"),
        ("cuda:-1", "write `cpu`, `cuda` or `cuda:1`"),
        ("gpu", "write `cpu`, `cuda` or `cuda:1`"),
    ] {
        assert_prints(simulated("square").env("LIMBFUSE_DEVICE", value), &[printed]);
    }
}

#[test]
fn a_machine_without_a_gpu_takes_the_cpu_unless_told_otherwise() {
    assert_prints(without_simulator("square").env("CUDA_VISIBLE_DEVICES", ""), &["144 on cpu"]);
    assert_prints(
        without_simulator("square").env("CUDA_VISIBLE_DEVICES", "").env("LIMBFUSE_DEVICE", "cuda"),
        &["error:", "NVIDIA driver"],
    );
}

#[test]
fn an_old_driver_or_a_missing_nvrtc_is_named() {
    assert_prints(simulated("square").env("SIMULATOR_DRIVER_VERSION", "11080"), &["CUDA 11.8", "needs 12.0"]);
    let folder = tempdir().unwrap();
    assert_prints(
        simulated("square").env("LIMBFUSE_NVRTC", folder.path()),
        &["libnvrtc.so.13", "libnvrtc.so.12", "pip install"],
    );
    assert_prints(simulated("square").env("LIMBFUSE_NVRTC", simulator_library()), &["(not NVRTC)"]);
    fs::write(folder.path().join("libnvrtc.so.12"), "text").unwrap();
    assert_prints(simulated("square").env("LIMBFUSE_NVRTC", folder.path()), &["(not a library for this machine)"]);
}

#[test]
fn a_driver_for_cuda_12_gets_nvrtc_12_or_the_line_that_installs_it() {
    let old = |mut command: Command| {
        command.env("SIMULATOR_DRIVER_VERSION", "12060");
        command
    };
    assert_prints(&mut old(with_toolkits("square", ["13", "12"])), &["144 on cuda:0"]);
    let advice = ["13.2.86, too new for a driver for CUDA 12.6", "pip install nvidia-cuda-nvrtc-cu12==12.6.85"];
    assert_prints(old(simulated("square")).env("LIMBFUSE_NVRTC", nvrtc("13")), &advice);
}

#[test]
fn the_runner_finds_an_nvrtc_for_either_driver() {
    let driver = installed_as("libcuda.so.1");
    for version in ["12060", "13020"] {
        let mut command = script("with-nvrtc");
        command
            .args([env!("CARGO_BIN_EXE_scenario"), "square"])
            .env_remove("LIMBFUSE_NVRTC")
            .env("LIMBFUSE_DEVICE", "cuda");
        assert_prints(
            command.env("LD_LIBRARY_PATH", driver.path()).env("SIMULATOR_DRIVER_VERSION", version),
            &["144 on cuda:0"],
        );
    }
}

#[test]
fn a_faulty_nvrtc_is_passed_over_or_else_named() {
    assert_eq!(error_output(&mut with_toolkits("square", ["faulty", "12"])), "");
    let cache = tempdir().unwrap();
    let with = |which| {
        let mut command = simulated("square");
        command.env("LIMBFUSE_NVRTC", nvrtc(which)).env("LIMBFUSE_CACHE_DIR", cache.path());
        command
    };
    assert!(error_output(&mut with("faulty")).starts_with("limbfuse: warning: NVRTC 13.2.78 can miscompile"));
    assert_prints(&mut with("faulty"), &["cached: true"]);
    // They differ only in the update.
    assert_prints(&mut with("13"), &["cached: false"]);
}

#[test]
fn a_stub_that_hides_the_driver_is_named_and_a_stub_alone_means_no_gpu() {
    let (stubs, driver) = (installed_as("libcuda.so"), installed_as("libcuda.so.1"));
    let with_path = |folders: &[&TempDir]| {
        let mut command = without_simulator("square");
        command.env("LD_LIBRARY_PATH", std::env::join_paths(folders.iter().map(|folder| folder.path())).unwrap());
        command.env("SIMULATOR_STUB", stubs.path()).env("CUDA_VISIBLE_DEVICES", "");
        command
    };
    assert_prints(&mut with_path(&[&stubs, &driver]), &["error:", "take its `stubs` folder off LD_LIBRARY_PATH"]);
    assert_prints(&mut with_path(&[&driver]), &["144 on cuda:0"]);
    assert_prints(&mut with_path(&[&stubs]), &["144 on cpu"]);
}

#[test]
fn a_long_run_goes_in_parts_under_a_watchdog() {
    assert_prints(
        simulated("long-run").env("SIMULATOR_WATCHDOG_MS", "2000"),
        &["right, with the last instance failing"],
    );
}

#[test]
fn fatal_errors_come_with_advice() {
    assert_prints(simulated("square").env("SIMULATOR_WATCHDOG_MS", "0"), &["drives a display", "CUDA is now lost"]);
    for (status, advice) in [("700", "compute-sanitizer"), ("714", "outgrew its stack")] {
        assert_prints(simulated("square").env("SIMULATOR_LAUNCH_ERROR", status), &[advice, "CUDA is now lost"]);
    }
}

#[test]
fn kernels_fit_each_architecture_under_both_compilers() {
    // 12.6 does not know sm_120, which gets PTX from it. sm_86 and sm_89 get the same shapes, so each has one compiler.
    for (which, architectures, expected) in [
        ("12", "sm_75 sm_80 sm_86 sm_90 sm_120", "20 kernels fit, 16 assembled"),
        ("12.9", "sm_120", "4 kernels fit, 4 assembled"),
        ("13", "sm_75 sm_80 sm_89 sm_90 sm_120", "20 kernels fit, 20 assembled"),
    ] {
        let mut command = without_simulator("assemble");
        assert_prints(command.args(architectures.split(' ')).env("LIMBFUSE_NVRTC", nvrtc(which)), &[expected]);
    }
}

#[test]
fn a_tuning_run_is_remembered_for_its_options_alone() {
    let cache = tempdir().unwrap();
    let run = |parts: &[&str]| assert_prints(simulated("tune").env("LIMBFUSE_CACHE_DIR", cache.path()), parts);
    run(&[
        "before: 1 lane",
        "after: 8 lanes and the integer engine, since a tuning run says so",
        "other: 1 lane",
        "144",
    ]);
    run(&["before: 8 lanes"]);
}

#[test]
fn the_diagnosis_says_what_is_wrong_and_what_to_do() {
    let healthy = [
        "ok       driver  for CUDA 13.99",
        "a kernel ran right",
        "warning  cuda:3",
        "ok       NVRTC   13.2.86",
        "ok       cache",
        "healthy: true",
    ];
    assert_prints(simulated("diagnose").env("LIMBFUSE_NVRTC", nvrtc("13")), &healthy);
    let empty = tempdir().unwrap();
    let ailing =
        ["PROBLEM  NVRTC", "pip install", "/proc takes no files", "drives a display", "write `cpu`", "healthy: false"];
    let mut command = simulated("diagnose");
    command.env("LIMBFUSE_NVRTC", empty.path()).env("LIMBFUSE_CACHE_DIR", "/proc").env("LIMBFUSE_DEVICE", "gpu");
    assert_prints(command.env("SIMULATOR_WATCHDOG_MS", "9000"), &ailing);
    let mut without_gpu = without_simulator("diagnose");
    without_gpu.env("CUDA_VISIBLE_DEVICES", "").env("LIMBFUSE_NVRTC", nvrtc("faulty"));
    assert_prints(&mut without_gpu, &["Kernels run on the CPU", "can miscompile", "takes cpu", "healthy: true"]);
}

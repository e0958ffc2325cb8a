//! What needs a process of its own: traps, the disk cache, and machines that lack something.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use limbfuse_tests::{is_simulated, simulator_library};
use tempfile::tempdir;

fn without_simulator(scenario: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenario"));
    command.arg(scenario).env_remove("LIMBFUSE_DEVICE").stdout(Stdio::piped());
    command
}

fn simulated(scenario: &str) -> Command {
    let mut command = without_simulator(scenario);
    command.env("LD_PRELOAD", simulator_library());
    command
}

fn on_gpu(scenario: &str) -> Command {
    if is_simulated() { simulated(scenario) } else { without_simulator(scenario) }
}

#[track_caller]
fn assert_prints(command: &mut Command, parts: &[&str]) {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{:?}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not in {text:?}");
}

#[track_caller]
fn assert_runs(cache: &Path, cached: bool) {
    assert_prints(on_gpu("square").env("LIMBFUSE_CACHE_DIR", cache), &["144 on cuda:0", &format!("cached: {cached}")]);
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    cache.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn both_trapping_policies_trap() {
    for device in ["cuda", "cpu"] {
        assert_prints(on_gpu("trap").env("LIMBFUSE_DEVICE", device), &["error: a kernel trapped", "CUDA is now lost"]);
        assert_prints(
            on_gpu("print-trap").env("LIMBFUSE_DEVICE", device),
            &["limbfuse: InvModNotInvertible", "trapped"],
        );
    }
    assert_prints(&mut on_gpu("print-trap"), &["in block 0, thread 1"]);
}

#[test]
fn the_cache_is_private_and_survives_damage() {
    let folder = tempdir().unwrap();
    let cache = folder.path().join("new/cache");
    assert_runs(&cache, false);
    assert_runs(&cache, true);
    let [entry] = &entries(&cache)[..] else { panic!("one kernel makes one entry") };
    assert_eq!([&cache, entry].map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600]);
    let whole = fs::read(entry).unwrap();
    let corrupt: Vec<u8> =
        whole.iter().enumerate().map(|(index, byte)| byte ^ u8::from(index == whole.len() - 9)).collect();
    for damaged in [&whole[..whole.len() / 2], &[], &corrupt] {
        fs::write(entry, damaged).unwrap();
        assert_runs(&cache, false);
        assert_runs(&cache, true);
    }
}

#[test]
fn a_folder_that_takes_no_files_costs_a_compilation() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Not even root can write to /proc.
    for cache in [file.path(), Path::new("/proc")] {
        assert_runs(cache, false);
    }
}

/// Past a limit on file size, a write fails as on a full disk if the signal is ignored, and else kills the writer.
#[test]
fn a_full_disk_or_a_kill_in_mid_write_costs_a_compilation() {
    for (setting, survives) in [("trap '' XFSZ", true), ("ulimit -c 0", false)] {
        let cache = tempdir().unwrap();
        let mut limited = Command::new("sh");
        limited.args([
            "-c",
            &format!("{setting}; ulimit -f 1; exec \"$0\" precompile"),
            env!("CARGO_BIN_EXE_scenario"),
        ]);
        assert_eq!(limited.env("LIMBFUSE_CACHE_DIR", cache.path()).output().unwrap().status.success(), survives);
        assert_eq!(entries(cache.path()).len(), usize::from(!survives));
        for cached in ["cached: false", "cached: true"] {
            assert_prints(without_simulator("precompile").env("LIMBFUSE_CACHE_DIR", cache.path()), &[cached]);
        }
    }
}

#[test]
fn eight_processes_share_one_cache() {
    let cache = tempdir().unwrap();
    let children: Vec<_> =
        (0..8).map(|_| on_gpu("square").env("LIMBFUSE_CACHE_DIR", cache.path()).spawn().unwrap()).collect();
    for child in children {
        assert!(child.wait_with_output().unwrap().stdout.starts_with(b"144 on cuda:0"));
    }
    assert_eq!(entries(cache.path()).len(), 1);
    assert_runs(cache.path(), true);
}

/// The cache takes no files, so only the one in memory can spare a compilation.
#[test]
fn eight_threads_share_one_compilation() {
    assert_prints(on_gpu("threads").env("LIMBFUSE_CACHE_DIR", "/proc"), &["compilations: 1."]);
}

fn with_address_limit(scenario: &str, mebibytes: u32) -> Command {
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {}; exec \"$0\" {scenario}", mebibytes << 10);
    command.args(["-c", &script, env!("CARGO_BIN_EXE_scenario")]).env("LIMBFUSE_DEVICE", "cpu");
    command
}

#[test]
fn the_cpu_reports_a_lack_of_memory_and_stays_usable() {
    // 512 MiB fit beside the workers once, but not twice, so a run that copied its buffer would stop there.
    let refusals = [
        "read: no room at 1024 MiB",
        "update: no room at 1024 MiB",
        "to_vec: no room at 512 MiB",
        "streamed: no room at 512 MiB",
        "then [true]",
    ];
    // Each of glibc's arenas would reserve 64 MiB, and their number depends on the cores.
    assert_prints(with_address_limit("little-memory", 1000).env("MALLOC_ARENA_MAX", "1"), &refusals);
}

#[test]
fn the_cpu_takes_no_more_threads_than_it_has_stacks_for() {
    assert_prints(&mut with_address_limit("square", 480), &["144 on cpu"]);
    assert_prints(&mut with_address_limit("square", 200), &["error: the device has no room"]);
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

//! What needs a process of its own: traps, the disk cache, and little memory.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::tempdir;

use crate::commands::{assert_prints, on_gpu, without_simulator};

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
fn a_kernel_prints_in_the_order_of_its_instances() {
    for device in ["cuda", "cpu"] {
        let output = on_gpu("print").env("LIMBFUSE_DEVICE", device).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(out.starts_with("0/3: 0xff is odd\n1/3: Some([true, true])\n2/3: 0x7 is odd\n"), "{out}");
        assert!(err.contains(", instance 0] x.to_u32() + 1 = 256\n[tests/src/bin/scenario/main.rs:"), "{err}");
    }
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

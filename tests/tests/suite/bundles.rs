//! Kernels that are compiled ahead of time. The simulator's first GPU is an sm_99.

use std::path::Path;
use std::process::Command;

use limbfuse::{Bundle, LoadOptions, Uint, bigint_kernel};
use tempfile::tempdir;

use crate::commands::{assert_prints, simulated, without_simulator};
use crate::machines::nvrtc;

bigint_kernel! {
    /// The name of a kernel of `scenario`, with another body.
    #[kernel]
    fn power<U: Unsigned>(x: U) -> U {
        x + 1
    }

    #[kernel]
    fn other() {}
}

fn write_with(compiler: &str, architecture: &str, path: &Path) {
    let mut command = without_simulator("write-bundle");
    assert_prints(command.arg(path).arg(architecture).env("LIMBFUSE_NVRTC", nvrtc(compiler)), &["Bundle("]);
}

fn run_without_nvrtc(path: &Path) -> Command {
    let mut command = simulated("use-bundle");
    command.arg(path).env("LIMBFUSE_NVRTC", "/nowhere").env("LIMBFUSE_CACHE_DIR", "/proc");
    command
}

#[test]
fn a_bundle_runs_without_nvrtc_under_each_driver_that_can_load_it() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("kernels.bundle");
    write_with("13", "sm_99", &path);
    assert_prints(&mut run_without_nvrtc(&path), &["[24], streamed [24], cached: true, sorted [8, 7]"]);
    assert_prints(
        run_without_nvrtc(&path).env("SIMULATOR_DRIVER_VERSION", "12060"),
        &["too new", "build it with NVRTC 12"],
    );
    assert_prints(
        run_without_nvrtc(&path).env("LIMBFUSE_DEVICE", "cuda:2"),
        &["`power` for sm_99, but this GPU is sm_79"],
    );
    write_with("12", "sm_99", &path);
    for driver in ["12060", "13000"] {
        assert_prints(run_without_nvrtc(&path).env("SIMULATOR_DRIVER_VERSION", driver), &["[24], streamed [24]"]);
    }
}

#[test]
fn a_stale_or_foreign_bundle_is_never_run() {
    let folder = tempdir().unwrap();
    let (path, mut bundle) = (folder.path().join("kernels.bundle"), Bundle::new());
    bundle.add::<other>("sm_99", LoadOptions::new()).unwrap();
    bundle.write(&path).unwrap();
    assert_prints(&mut run_without_nvrtc(&path), &["the bundle has no `power`", "found no usable NVRTC"]);
    bundle.add::<power<Uint<512>>>("sm_99", LoadOptions::new()).unwrap();
    bundle.write(&path).unwrap();
    assert_prints(&mut run_without_nvrtc(&path), &["has another source, widths or options", "build it again"]);
    assert_prints(simulated("use-bundle").arg(&path), &["[24], streamed [24]"]);
}

#[test]
fn damage_anywhere_is_refused_with_its_cause() {
    let mut bundle = Bundle::new();
    bundle.add::<other>("sm_90", LoadOptions::new()).unwrap();
    let whole = bundle.to_bytes();
    assert_eq!(Bundle::from_bytes(&whole).unwrap().to_bytes(), whole);
    let refusal = |bytes: &[u8]| Bundle::from_bytes(bytes).unwrap_err().to_string();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        assert!(refusal(&whole[..at]).contains("damaged") && refusal(&flipped).starts_with("the bundle"));
    }
    assert!(refusal(&[&whole[..15], b"\r", &whole[15..]].concat()).contains("as a binary file"));
    assert!(refusal(&[&whole[..16], &[2], &whole[17..]].concat()).contains("has format 2"));
    assert!(refusal(b"\x7fELF").contains("is not one"));
    assert!(Bundle::read("/nowhere").unwrap_err().to_string().contains("/nowhere cannot be read"));
    assert!(bundle.write("/nowhere/file").unwrap_err().to_string().contains("cannot write"));
}

/// Each field as the manual gives it. These bytes must open in every release.
#[test]
fn format_1_opens_whole() {
    let word = |value: u32| value.to_le_bytes().to_vec();
    let text = |text: &str| [word(text.len() as u32), text.into()].concat();
    let body = [word(1), vec![7; 32], text("sign"), word(90), word(13), word(2), word(86), text("log"), text("image")]
        .concat();
    let stored = [b"limbfuse bundle\n".to_vec(), word(1), blake3::hash(&body).as_bytes().to_vec(), body].concat();
    let bundle = Bundle::from_bytes(&stored).unwrap();
    assert_eq!((format!("{bundle:?}"), bundle.to_bytes()), ("Bundle(sign for sm_90)".to_owned(), stored));
}

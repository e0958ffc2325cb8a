//! Three ranks give the answers of one, also after a crash. All run on this machine's CPU.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use limbfuse_cluster::checkpoint::Checkpoint;
use tempfile::TempDir;

const FIRST: u64 = 1 << 62;
const COUNT: u64 = 30_001;

fn mpirun(ranks: u32, folder: &TempDir) -> Command {
    let mut command = Command::new("mpirun");
    // Two jobs of Open MPI that start together race to make one folder there, and the loser fails.
    command.env("TMPDIR", folder.path());
    // Open MPI otherwise wants a core for each rank, and a user other than root.
    let allowances = ["OMPI_MCA_rmaps_base_oversubscribe", "OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"];
    command.envs(allowances.map(|name| (name, "1"))).env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
    command.env("LIMBFUSE_DEVICE", "cpu").args(["-n", &ranks.to_string()]);
    command
}

fn search<'a>(command: &'a mut Command, checkpoint: &Path) -> &'a mut Command {
    command
        .arg(env!("CARGO_BIN_EXE_cluster-primes"))
        .args(format!("{FIRST} --count {COUNT} --share 173 --checkpoint").split(' '))
        .arg(checkpoint)
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn recorded(checkpoint: &Path) -> Vec<u64> {
    let primes = |line: &str| {
        serde_json::from_value::<Vec<u64>>(serde_json::from_str::<serde_json::Value>(line).unwrap()["primes"].take())
    };
    fs::read_to_string(checkpoint).unwrap().lines().skip(1).flat_map(|line| primes(line).unwrap()).collect()
}

fn expected() -> Vec<u64> {
    (0..COUNT).filter(|distance| num_prime::nt_funcs::is_prime64(FIRST + distance)).collect()
}

#[test]
fn one_rank_and_three_find_the_primes() {
    for ranks in [1, 3] {
        let (file, folder) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
        let text = printed(search(&mut mpirun(ranks, &folder), file.path()).output().unwrap());
        assert!(text.starts_with(&format!("{} primes among {COUNT} ", expected().len())), "{text}");
        assert_eq!(recorded(file.path()), expected());
    }
}

#[test]
fn a_search_resumes_after_a_rank_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let (checkpoint, ids) = (folder.path().join("primes"), folder.path().join("ids"));
    // Each rank notes its process, and then becomes the program.
    let mut noting = mpirun(3, &folder);
    noting.args(["sh", "-c", r#"echo $$ >>"$0"; exec "$@""#]).arg(&ids);
    let (mut job, start) = (search(&mut noting, &checkpoint).spawn().unwrap(), Instant::now());
    while fs::read_to_string(&checkpoint).unwrap_or_default().lines().count() < 4 {
        assert_eq!(job.try_wait().unwrap(), None, "the search ended before its third share");
        assert!(start.elapsed() < Duration::from_secs(120), "the search makes no progress");
        std::thread::sleep(Duration::from_millis(1));
    }
    let ids = fs::read_to_string(ids).unwrap();
    assert!(
        Command::new("sh").args(["-c", r#"kill -9 "$0""#, ids.lines().nth(1).unwrap()]).status().unwrap().success()
    );
    assert!(!job.wait().unwrap().success());
    assert!(recorded(&checkpoint).len() < expected().len());

    // As if the machine had lost its power within a write.
    fs::write(&checkpoint, fs::read_to_string(&checkpoint).unwrap() + r#"{"from":1,"to":2,"pri"#).unwrap();
    let text = printed(search(&mut mpirun(3, &folder), &checkpoint).output().unwrap());
    assert!(text.starts_with(&format!("{} primes", expected().len())) && !text.contains("which 0 were"), "{text}");
    assert_eq!(recorded(&checkpoint), expected());
}

#[test]
fn one_rank_and_three_find_one_sum() {
    let folder = tempfile::tempdir().unwrap();
    let sum = |ranks| {
        printed(
            mpirun(ranks, &folder)
                .arg(env!("CARGO_BIN_EXE_cluster-msm"))
                .args(["--count", "70", "--share", "20"])
                .output()
                .unwrap(),
        )
    };
    let alone = sum(1);
    assert!(alone.starts_with('('), "{alone}");
    assert_eq!(sum(3), alone);
}

#[test]
fn version_1_opens_and_any_other_file_is_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let stored = "{\"version\":1,\"first\":\"10\"}\n{\"from\":0,\"to\":5,\"primes\":[1,3]}\n{\"from\":5,\"to\":8,\"primes\":[7]}\n";
    for text in [stored.to_owned(), format!("\u{feff}{}\r\n", stored.replace('\n', "\r\n"))] {
        fs::write(&file, text).unwrap();
        let record = Checkpoint::open(file.path(), "10").unwrap();
        assert_eq!((record.done, record.primes), (8, 3));
        assert!(Checkpoint::open(file.path(), "10").err().unwrap().to_string().contains("another job"));
    }
    for (text, cause) in [
        ("my notes".to_owned(), "no checkpoint"),
        (stored.replace("\"10\"", "\"11\""), "starts at 11"),
        (stored.replace("\"version\":1", "\"version\":2"), "version 2"),
        (stored.replace("[1,3]", "[1,"), "line 2 is damaged"),
        (stored.replace("\"from\":5", "\"from\":6"), "line 3 starts at 6"),
    ] {
        fs::write(&file, &text).unwrap();
        assert!(Checkpoint::open(file.path(), "10").err().unwrap().to_string().contains(cause), "{cause}");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

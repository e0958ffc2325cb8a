//! The benchmarks run small in the simulator, and pass their own checks.

use std::process::Command;

fn printed(program: &str, arguments: &str) -> (bool, String) {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).env("LD_PRELOAD", limbfuse_tests::simulator_library());
    let output = command.env("LIMBFUSE_DEVICE", "cuda").output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn bench(arguments: &str) -> (bool, String) {
    printed(env!("CARGO_BIN_EXE_bench"), arguments)
}

#[test]
fn every_workload_gives_a_row_and_the_chart_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart.svg");
    let (passed, text) = bench(&format!("--bits 256,384 --count 3 --csv --chart {}", chart.display()));
    assert!(passed && text.starts_with("workload,bits,per_s\npow_mod,256,") && text.lines().count() == 38, "{text}");
    assert!(std::fs::read_to_string(chart).unwrap().contains("384"));
}

#[test]
fn a_sweep_tries_both_engines() {
    let (passed, text) = bench("--workload mul_wide --bits 2048 --count 2 --sweep");
    assert!(
        passed && ["auto", "32 lanes integer", "32 lanes tensor", "x CGBN"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn compile_times_are_cold_and_show_local_memory() {
    for _ in 0..2 {
        let (passed, text) = bench("--compile sm_90 --workload add --bits 256 --sweep");
        assert!(
            passed && text.lines().count() == 5 && text.contains(" 0 B local") && !text.contains("cached"),
            "{text}"
        );
    }
}

#[test]
fn growth_with_length_is_given_as_a_ratio() {
    let (passed, text) = bench("--compile sm_90 --workload scalar");
    let parts: [&str; 3] = ["scalar x200 ", "scalar x2000 ", "scalar: 10 times the statements take"];
    assert!(passed && parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn powers_compile_at_widths_that_have_no_row() {
    let (passed, text) = bench("--compile sm_90 --every-width --bits 96,256 --jobs 2");
    assert!(passed && text.lines().count() == 3 && text.contains("slowest: "), "{text}");
}

#[test]
fn a_width_chosen_at_run_time_compiles_the_same_kernel() {
    let without_time = |arguments: &str| bench(arguments).1.split_once(" B local").unwrap().0.to_owned();
    assert_eq!(
        without_time("--compile sm_90 --every-width --bits 2080"),
        without_time("--compile sm_90 --workload pow_mod --bits 2080")
    );
}

#[test]
fn a_filter_that_matches_nothing_is_named() {
    assert!(bench("--workload powmod").1.contains("there are pow_mod, pow_mod_one"));
    assert_eq!(bench("--bits 100"), (false, "error: no workload has that width\n".to_owned()));
}

#[test]
fn every_peer_has_a_row() {
    let rows = limbfuse_bench::workloads::rows();
    let matched = rows.iter().filter(|row| limbfuse_bench::peers::find(row.name, row.bits).unwrap().is_some());
    assert_eq!(matched.count(), include_str!("../peers.csv").lines().count() - 1);
}

#[test]
fn the_host_benchmark_completes() {
    let (passed, text) = printed(env!("CARGO_BIN_EXE_bench-host"), "--mebibytes 1 --soak-seconds 0");
    assert!(passed && text.contains("soak 4/4: 8 rounds right"), "{text}");
}

#[test]
fn the_cpu_benchmark_completes() {
    let (passed, text) = printed(env!("CARGO_BIN_EXE_bench-cpu"), "--count 4");
    assert!(passed && text.matches("times arkworks' time").count() == 3, "{text}");
}

/// The simulator's time says nothing of a card's, so either verdict will do.
#[test]
fn the_timing_test_gives_both_statistics() {
    let (_, text) = printed(env!("CARGO_BIN_EXE_bench-leak"), "--samples 20");
    assert!(text.contains("on the residue engine") && text.contains("for the ordinary power"), "{text}");
}

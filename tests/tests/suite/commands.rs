//! Runs `scenario` in a process of its own.

use std::process::{Command, Stdio};

use limbfuse_tests::{is_simulated, simulator_library};

pub fn without_simulator(scenario: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenario"));
    command.arg(scenario).env_remove("LIMBFUSE_DEVICE").stdout(Stdio::piped());
    command
}

pub fn simulated(scenario: &str) -> Command {
    let mut command = without_simulator(scenario);
    command.env("LD_PRELOAD", simulator_library());
    command
}

pub fn on_gpu(scenario: &str) -> Command {
    if is_simulated() { simulated(scenario) } else { without_simulator(scenario) }
}

#[track_caller]
pub fn assert_prints(command: &mut Command, parts: &[&str]) {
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

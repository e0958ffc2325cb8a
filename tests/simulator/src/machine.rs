//! The machine that the simulator plays, by the variables that the crate's documentation lists.

use std::time::Duration;

fn number(variable: &str) -> Option<i32> {
    std::env::var(variable).ok()?.parse().ok()
}

/// By default, later than any NVRTC 13.
pub fn driver_version() -> i32 {
    number("SIMULATOR_DRIVER_VERSION").unwrap_or(13990)
}

/// By the release in its first comment.
pub fn knows(ptx: &str) -> bool {
    let needed = || -> Option<i32> {
        let (major, minor) = ptx.split_once(", release ")?.1.split_once(',')?.0.split_once('.')?;
        Some(1000 * major.parse::<i32>().ok()? + 10 * minor.parse::<i32>().ok()?)
    };
    needed().is_none_or(|needed| needed <= driver_version())
}

pub fn watchdog() -> Option<Duration> {
    number("SIMULATOR_WATCHDOG_MS").map(|limit| Duration::from_millis(limit as u64))
}

pub fn launch_error() -> Option<i32> {
    number("SIMULATOR_LAUNCH_ERROR")
}

/// Whether the mapping that holds this function is of a file in the stubs' folder.
pub fn is_stub() -> bool {
    let Ok(folder) = std::env::var("SIMULATOR_STUB") else { return false };
    let holds_this = |line: &str| -> Option<bool> {
        let (start, end) = line.split_whitespace().next()?.split_once('-')?;
        Some(
            (usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
                .contains(&(is_stub as *const () as usize)),
        )
    };
    let maps: String = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    maps.lines().any(|line| holds_this(line) == Some(true) && line.contains(&folder))
}

//! Rates of the arithmetic and of the host, beside those of CGBN and sppark.

mod across;
mod algorithms;
pub mod chart;
pub mod compile_time;
mod kernels;
pub mod peers;
pub mod workloads;

use std::time::{Duration, Instant};

/// Any failure of a benchmark.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The median seconds of a call. After one call to warm up, it makes at least three, and more to fill `span`.
pub fn median_seconds<E>(span: Duration, mut work: impl FnMut() -> Result<(), E>) -> Result<f64, E> {
    work()?;
    let (end, mut seconds): (Instant, Vec<f64>) = (Instant::now() + span, Vec::new());
    while seconds.len() < 3 || Instant::now() < end {
        let start = Instant::now();
        work()?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[seconds.len() / 2])
}

//! Rates of the arithmetic and of the host, beside those of CGBN and sppark.

pub mod chart;
mod kernels;
pub mod peers;
pub mod workloads;

use std::time::Instant;

/// Any failure of a benchmark.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The median seconds of `runs` calls, after one to warm up.
pub fn median_seconds<E>(runs: usize, mut work: impl FnMut() -> Result<(), E>) -> Result<f64, E> {
    work()?;
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    let mut seconds: Vec<f64> = (0..runs).map(timed).collect::<Result<_, E>>()?;
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[runs / 2])
}

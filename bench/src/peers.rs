//! What other libraries reach on an H100. `docs/performance.md` gives the method.

use crate::Failure;

/// The best peer for one row.
pub struct Peer {
    /// The library and its setting.
    pub name: String,
    /// Its operations a second.
    pub rate: f64,
    /// The ratio to it that limbfuse aims for.
    pub target: f64,
}

/// The peer for a workload and width, if one was measured.
pub fn find(workload: &str, bits: usize) -> Result<Option<Peer>, Failure> {
    for record in csv::Reader::from_reader(include_str!("../peers.csv").as_bytes()).deserialize() {
        let (own_workload, own_bits, name, rate, target): (String, usize, String, f64, f64) = record?;
        if (own_workload.as_str(), own_bits) == (workload, bits) {
            return Ok(Some(Peer { name, rate, target }));
        }
    }
    Ok(None)
}

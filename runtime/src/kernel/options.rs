//! Picks a kernel's lanes and block size.

use limbfuse_core::descriptor::{LANE_COUNTS, LIMB_BITS, MAX_LANE_BITS, fewest_lanes};

use super::Definition;
use crate::Error;

const DEFAULT_BLOCK_SIZE: u32 = 128;
/// A lane's share when memory is the limit: one 32-byte sector, so that no access wastes part of one.
const STREAMING_LIMBS: u32 = 8;
/// A lane's share in a product across lanes. More leaves too few warps resident; fewer spends more on shuffles.
const COOPERATIVE_LIMBS: u32 = 16;
/// About two warps for each scheduler of a large card.
const THREADS_TO_FILL_A_CARD: usize = 32768;
/// Below this share, exchanges between lanes outweigh the products.
const FEWEST_USEFUL_LIMBS: u32 = 2;

/// Choices for `load_with`. What is left unset, limbfuse picks. Results never depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadOptions {
    batch_size: Option<usize>,
    lanes: Option<u32>,
    block_size: Option<u32>,
}

/// The threads of an instance and of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub lanes: u32,
    pub block_size: u32,
}

impl LoadOptions {
    /// No choices.
    pub fn new() -> LoadOptions {
        LoadOptions::default()
    }

    /// The usual number of instances in a run. A small batch gets more lanes, to keep the card busy.
    #[must_use]
    pub fn batch_size(self, instances: usize) -> LoadOptions {
        LoadOptions { batch_size: Some(instances), ..self }
    }

    /// The lanes of `Auto` values: 1, 2, 4, 8, 16 or 32.
    #[must_use]
    pub fn lanes(self, lanes: u32) -> LoadOptions {
        LoadOptions { lanes: Some(lanes), ..self }
    }

    /// The threads in a block: a multiple of 32, up to 1024.
    #[must_use]
    pub fn block_size(self, threads: u32) -> LoadOptions {
        LoadOptions { block_size: Some(threads), ..self }
    }

    pub(super) fn shape_for(self, kernel: &Definition) -> Result<Shape, Error> {
        let name = kernel.name;
        if let Some(broken) = kernel.requirements.iter().find(|requirement| !requirement.0) {
            let arguments: Vec<String> = kernel.generics.iter().map(ToString::to_string).collect();
            return Err(Error::Width(format!("`{name}::<{}>` cannot be loaded: {}", arguments.join(", "), broken.1)));
        }
        let block_size = self.block_size.unwrap_or(DEFAULT_BLOCK_SIZE);
        let widest = kernel.widths.iter().copied().max().unwrap_or(LIMB_BITS);
        let lanes = self.lanes.or(kernel.lanes).unwrap_or_else(|| self.automatic_lanes(widest, kernel));
        let refusal = if !block_size.is_multiple_of(32) || !(32..=1024).contains(&block_size) {
            format!("a block of {block_size} threads is not possible; use a multiple of 32, up to 1024")
        } else if !LANE_COUNTS.contains(&lanes) {
            format!("a value cannot have {lanes} lanes; use 1, 2, 4, 8, 16 or 32")
        } else if let Some(fixed) = kernel.lanes.filter(|&fixed| fixed != lanes) {
            format!("a descriptor's mode fixes the lanes of `{name}` at {fixed}, so it cannot have {lanes}")
        } else if lanes < fewest_lanes(widest) {
            format!("`{name}` has {widest}-bit values, which need at least {} lanes, not {lanes}", fewest_lanes(widest))
        } else {
            return Ok(Shape { lanes, block_size });
        };
        Err(Error::InvalidArgument(refusal))
    }

    fn automatic_lanes(self, widest: u32, kernel: &Definition) -> u32 {
        let lanes_for =
            |bits: u32, limbs_a_lane: u32| bits.div_ceil(LIMB_BITS * limbs_a_lane).next_power_of_two().min(32);
        let Some(busiest) = kernel.busy_widths.iter().copied().max() else {
            return lanes_for(widest, STREAMING_LIMBS);
        };
        let preferred = if busiest <= MAX_LANE_BITS { 1 } else { lanes_for(busiest, COOPERATIVE_LIMBS) };
        let to_fill = self.batch_size.map_or(1, |instances| (THREADS_TO_FILL_A_CARD / instances.max(1)).max(1) as u32);
        let spread = (1 << to_fill.ilog2()).min(lanes_for(busiest, FEWEST_USEFUL_LIMBS));
        preferred.max(spread).max(fewest_lanes(widest))
    }
}

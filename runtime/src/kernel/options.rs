//! Picks a kernel's lanes, engine and block size.

use limbfuse_core::descriptor::{LANE_COUNTS, LIMB_BITS, MAX_LANE_BITS, fewest_lanes};
use limbfuse_core::operations::Work;
use limbfuse_core::shared_constants::{SCRATCH_BYTES_A_TILE, SCRATCH_FIXED_BYTES};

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

const FIRST_TENSOR_ARCHITECTURE: u32 = 80;
const TILE_BITS: u32 = 1024;
/// With more tiles, a product's sums outgrow the registers.
const TENSOR_TILES: std::ops::RangeInclusive<u32> = 2..=16;
/// The most shared memory that a kernel can declare.
const SHARED_BYTES: u32 = 48 << 10;

/// The threads whose warps' scratch fits in a block.
fn most_tensor_threads(tiles: u32) -> u32 {
    32 * (SHARED_BYTES / (SCRATCH_BYTES_A_TILE * tiles + SCRATCH_FIXED_BYTES))
}

/// The width from which `Auto` takes the tensor cores. Divisions, and so the set-up of a power, are slower there.
fn tensor_crossover(work: Work) -> u32 {
    match work {
        Work::Powers => 1344,
        Work::Products | Work::Loops => 1792,
        Work::ShortPowers => 2048,
        Work::Divisions => 8192,
    }
}

/// The threads that a multiprocessor should hold, where the assembler alone picks a worse register count.
fn resident_threads(work: Work, tiles: u32) -> u32 {
    match (work, tiles) {
        (Work::ShortPowers | Work::Powers, 3) => 640,
        (Work::ShortPowers | Work::Powers, 2 | 4) => 512,
        (Work::ShortPowers | Work::Powers, 7 | 8) | (Work::Loops, 4 | 7 | 8) => 384,
        _ => 0,
    }
}

/// Choices for `load_with`. What is left unset, limbfuse picks. Results never depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadOptions {
    batch_size: Option<usize>,
    lanes: Option<u32>,
    block_size: Option<u32>,
    integer_only: bool,
}

/// The threads of an instance and of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub lanes: u32,
    pub block_size: u32,
    /// Of the widest factor on the tensor cores, or 0.
    pub tensor_tiles: u32,
    /// The blocks that must fit a multiprocessor's registers, or 0.
    pub resident_blocks: u32,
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

    /// Keeps products off the tensor cores.
    #[must_use]
    pub fn without_tensor_cores(self) -> LoadOptions {
        LoadOptions { integer_only: true, ..self }
    }

    /// The widest product that the tensor engine could take.
    fn tensor_width(self, kernel: &Definition, architecture: u32) -> Option<u32> {
        let fits =
            |tiles: u32| TENSOR_TILES.contains(&tiles) && self.block_size.unwrap_or(0) <= most_tensor_threads(tiles);
        let widths = kernel.multiplied_widths.iter().copied().filter(|bits| fits(bits.div_ceil(TILE_BITS)));
        widths.max().filter(|_| architecture >= FIRST_TENSOR_ARCHITECTURE && !self.integer_only)
    }

    pub(super) fn shape_for(self, kernel: &Definition, architecture: u32) -> Result<Shape, Error> {
        let name = kernel.name;
        if let Some(broken) = kernel.requirements.iter().find(|requirement| !requirement.0) {
            let arguments: Vec<String> = kernel.generics.iter().map(ToString::to_string).collect();
            return Err(Error::Width(format!("`{name}::<{}>` cannot be loaded: {}", arguments.join(", "), broken.1)));
        }
        let tensor_width = self.tensor_width(kernel, architecture);
        let for_tensor_cores = tensor_width.filter(|&bits| bits >= tensor_crossover(kernel.work)).map(|_| 32);
        let widest = kernel.widths.iter().copied().max().unwrap_or(LIMB_BITS);
        let lanes =
            self.lanes.or(kernel.lanes).or(for_tensor_cores).unwrap_or_else(|| self.automatic_lanes(widest, kernel));
        let tensor_tiles = tensor_width.filter(|_| lanes == 32).map_or(0, |bits| bits.div_ceil(TILE_BITS));
        let block_size = self.block_size.unwrap_or(DEFAULT_BLOCK_SIZE.min(most_tensor_threads(tensor_tiles)));
        let refusal = if !block_size.is_multiple_of(32) || !(32..=1024).contains(&block_size) {
            format!("a block of {block_size} threads is not possible; use a multiple of 32, up to 1024")
        } else if !LANE_COUNTS.contains(&lanes) {
            format!("a value cannot have {lanes} lanes; use 1, 2, 4, 8, 16 or 32")
        } else if let Some(fixed) = kernel.lanes.filter(|&fixed| fixed != lanes) {
            format!("a descriptor's mode fixes the lanes of `{name}` at {fixed}, so it cannot have {lanes}")
        } else if lanes < fewest_lanes(widest) {
            format!("`{name}` has {widest}-bit values, which need at least {} lanes, not {lanes}", fewest_lanes(widest))
        } else {
            let resident_blocks = resident_threads(kernel.work, tensor_tiles) / block_size;
            return Ok(Shape { lanes, block_size, tensor_tiles, resident_blocks });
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
        let lanes = preferred.max(spread).max(fewest_lanes(widest));
        // Pairs pay the most for each exchange, so four lanes are no slower, and they compile in half the time.
        if lanes == 2 && lanes_for(busiest, STREAMING_LIMBS) > 2 { 4 } else { lanes }
    }
}

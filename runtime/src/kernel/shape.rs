//! Picks the lanes, the engine for products and the block size of one launch, by the work that it does.

use limbfuse_core::descriptor::{LANE_COUNTS, LIMB_BITS, MAX_LANE_BITS, fewest_lanes};
use limbfuse_core::kind::{MAX_BLOCK_THREADS, MAX_SHARED_BYTES};
use limbfuse_core::operations::Work;
use limbfuse_core::shared_constants::{SCRATCH_BYTES_A_TILE, SCRATCH_FIXED_BYTES};

use super::{LoadOptions, Task};
use crate::card::{Card, FIRST_TENSOR_ARCHITECTURE};

const DEFAULT_BLOCK_SIZE: u32 = 128;
/// A lane's share when memory is the limit: one 32-byte sector, so that no access wastes part of one.
const STREAMING_LIMBS: u32 = 8;
/// A lane's share in a product across lanes. More leaves too few warps resident; fewer spends more on shuffles.
const COOPERATIVE_LIMBS: u32 = 16;
/// Two warps for each scheduler.
const THREADS_TO_FILL_A_MULTIPROCESSOR: usize = 256;
/// Below this share, exchanges between lanes outweigh the products.
const FEWEST_USEFUL_LIMBS: u32 = 2;

const TILE_BITS: u32 = 1024;
/// With more tiles, a product's sums outgrow the registers.
const TENSOR_TILES: std::ops::RangeInclusive<u32> = 2..=16;
/// How many times longer a product of one tile takes on 32 lanes than on its own best.
const ONE_TILE_SLOWDOWN: f64 = 3.0;

/// The threads of an instance and of a block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub lanes: u32,
    pub block_size: u32,
    /// Of the widest factor on the tensor cores, or 0.
    pub tensor_tiles: u32,
    /// The blocks that must fit a multiprocessor's registers, or 0.
    pub resident_blocks: u32,
}

/// What one launch has to do.
pub(super) struct Load<'a> {
    pub name: &'a str,
    pub tasks: &'a [Task],
    /// The width of its widest value.
    pub widest: u32,
    /// The lanes that an explicit mode fixes.
    pub lanes: Option<u32>,
    /// The instances in a block, where the kernel says that.
    pub block: Option<u32>,
}

fn scratch_bytes_a_warp(tiles: u32) -> u32 {
    SCRATCH_BYTES_A_TILE * tiles + SCRATCH_FIXED_BYTES
}

/// The threads whose warps' scratch fits in a block.
fn most_tensor_threads(tiles: u32) -> u32 {
    32 * (MAX_SHARED_BYTES / scratch_bytes_a_warp(tiles))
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

/// A power of two.
fn lanes_to_fill(card: Card, instances: usize) -> u32 {
    1 << (THREADS_TO_FILL_A_MULTIPROCESSOR * card.sized_for / instances.max(1)).max(1).ilog2()
}

impl Task {
    /// Its time on the integer engine, in products of two limbs.
    pub(super) fn cost(&self) -> f64 {
        let products: f64 = match self.work {
            Work::Products | Work::Loops => 1.0,
            Work::Divisions => 2.0,
            // A square for each bit, a product for every fifth, and the set-up.
            Work::ShortPowers | Work::Powers => 1.2 * f64::from(self.exponent_bits) + 4.0,
        };
        self.times * products * f64::from(self.bits / LIMB_BITS).powi(2)
    }

    /// Its time on 32 lanes and the tensor cores, over its cost. Divisions, and so the set-up of a power, are slower there.
    fn tensor_slowdown(&self) -> f64 {
        let crossover: f64 = match self.work {
            Work::Divisions => 8192.0,
            _ if self.bits <= TILE_BITS => ONE_TILE_SLOWDOWN * f64::from(TILE_BITS),
            _ if self.bits > TENSOR_TILES.end() * TILE_BITS => return 1.0,
            Work::Powers => 1344.0,
            Work::Products | Work::Loops => 1792.0,
            Work::ShortPowers => 2048.0,
        };
        crossover / f64::from(self.bits)
    }

    /// Such as "2048-bit powers".
    pub(super) fn describe(&self) -> String {
        let kind: &str = match self.work {
            Work::Products | Work::Loops => "products",
            Work::Divisions => "divisions",
            Work::ShortPowers => "powers with short exponents",
            Work::Powers => "powers",
        };
        format!("{}-bit {kind}", self.bits)
    }
}

pub(super) fn heaviest<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> Option<&'a Task> {
    tasks.into_iter().max_by(|a, b| a.cost().total_cmp(&b.cost()))
}

impl Load<'_> {
    /// The shape and the reason for it, or why there is none.
    pub fn shape(&self, options: LoadOptions, card: Card) -> Result<(Shape, String), String> {
        let Some(instances) = self.block else { return self.free_shape(options, card) };
        // Its shared memory is its own, so it has no tensor engine.
        let (name, open) = (self.name, LoadOptions { block_size: None, ..options.without_tensor_cores() });
        let (most, (mut shape, mut reason)) =
            (1 << (MAX_BLOCK_THREADS / instances).ilog2(), self.free_shape(open, card)?);
        if shape.lanes > most {
            if options.lanes.or(self.lanes).is_some() || fewest_lanes(self.widest) > most {
                return Err(format!(
                    "a block of `{name}` has {instances} instances, so each can have at most {most} lanes"
                ));
            }
            (shape.lanes, reason) =
                (most, format!("the integer engine, on as many lanes as a block of {instances} allows"));
        }
        shape.block_size = instances * shape.lanes;
        match options.block_size.filter(|&threads| threads != shape.block_size) {
            Some(threads) => Err(format!(
                "the attribute of `{name}` fixes its block at {} threads, so it cannot have {threads}",
                shape.block_size
            )),
            None => Ok((shape, reason)),
        }
    }

    fn free_shape(&self, options: LoadOptions, card: Card) -> Result<(Shape, String), String> {
        let (&Load { name, tasks, widest, .. }, heaviest) = (self, heaviest(self.tasks));
        let fits = |tiles: &u32| {
            TENSOR_TILES.contains(tiles) && options.block_size.unwrap_or(0) <= most_tensor_threads(*tiles)
        };
        let tiles = tasks.iter().filter(|task| task.multiplies).map(|task| task.bits.div_ceil(TILE_BITS)).filter(fits);
        let may_use_them: bool = options.tensor_cores.unwrap_or(card.has_fast_tensor_cores());
        let tiles: Option<u32> = tiles.max().filter(|_| may_use_them && card.architecture >= FIRST_TENSOR_ARCHITECTURE);
        let tensor_loss: f64 = tasks.iter().map(|task| task.cost() * (task.tensor_slowdown() - 1.0)).sum();
        let by_work = || match heaviest {
            Some(task) => format!("most of its work is {}", task.describe()),
            None => "it neither multiplies nor divides, so memory is its limit".to_owned(),
        };
        let (lanes, reason): (u32, String) = match (options.lanes, self.lanes) {
            (Some(lanes), _) => (lanes, options.authority()),
            (_, Some(lanes)) => (lanes, "a descriptor's mode says so".to_owned()),
            _ if tiles.is_some() && tensor_loss <= 0.0 => (32, by_work()),
            _ => {
                let lanes: u32 = self
                    .integer_lanes(heaviest, options.batch_size.map_or(1, |instances| lanes_to_fill(card, instances)));
                let is_spread: bool = lanes > self.integer_lanes(heaviest, 1);
                (lanes, by_work() + if is_spread { ", and its batch is small" } else { "" })
            }
        };
        let tensor_tiles: u32 = tiles.filter(|_| lanes == 32).unwrap_or(0);
        let block_size: u32 = options.block_size.unwrap_or(DEFAULT_BLOCK_SIZE.min(most_tensor_threads(tensor_tiles)));
        if !block_size.is_multiple_of(32) || !(32..=1024).contains(&block_size) {
            Err(format!("a block of {block_size} threads is not possible; use a multiple of 32, up to 1024"))
        } else if !LANE_COUNTS.contains(&lanes) {
            Err(format!("a value cannot have {lanes} lanes; use 1, 2, 4, 8, 16 or 32"))
        } else if let Some(fixed) = self.lanes.filter(|&fixed| fixed != lanes) {
            Err(format!("a descriptor's mode fixes the lanes of `{name}` at {fixed}, so it cannot have {lanes}"))
        } else if lanes < fewest_lanes(widest) {
            Err(format!(
                "`{name}` has {widest}-bit values, which need at least {} lanes, not {lanes}",
                fewest_lanes(widest)
            ))
        } else {
            let wanted: u32 = heaviest.map_or(0, |task| resident_threads(task.work, tensor_tiles)) / block_size;
            // To ask for more than shared memory holds would only take their registers.
            let resident_blocks: u32 =
                wanted.min(card.blocks_within((block_size / 32 * scratch_bytes_a_warp(tensor_tiles)) as usize) as u32);
            let (plural, engine) =
                (if lanes > 1 { "s" } else { "" }, if tensor_tiles > 0 { "tensor" } else { "integer" });
            let reason: String = format!("{lanes} lane{plural} and the {engine} engine, since {reason}");
            Ok((Shape { lanes, block_size, tensor_tiles, resident_blocks }, reason))
        }
    }

    fn integer_lanes(&self, heaviest: Option<&Task>, to_fill: u32) -> u32 {
        let lanes_for =
            |bits: u32, limbs_a_lane: u32| bits.div_ceil(LIMB_BITS * limbs_a_lane).next_power_of_two().min(32);
        let Some(&Task { bits: busiest, .. }) = heaviest else {
            return lanes_for(self.widest, STREAMING_LIMBS);
        };
        let preferred = if busiest <= MAX_LANE_BITS { 1 } else { lanes_for(busiest, COOPERATIVE_LIMBS) };
        let spread = to_fill.min(lanes_for(busiest, FEWEST_USEFUL_LIMBS));
        let lanes = preferred.max(spread).max(fewest_lanes(self.widest));
        // Pairs pay the most for each exchange, so four lanes are no slower, and they compile in half the time.
        if lanes == 2 && lanes_for(busiest, STREAMING_LIMBS) > 2 { 4 } else { lanes }
    }
}

impl Shape {
    /// What the device library needs to know of it.
    pub fn macros(self) -> String {
        let Shape { lanes, block_size, tensor_tiles, resident_blocks } = self;
        let mut text: String = format!("#define LIMBFUSE_LANES {lanes}\n#define LIMBFUSE_BLOCK_SIZE {block_size}\n");
        if tensor_tiles > 0 {
            text += &format!("#define LIMBFUSE_TENSOR_TILES {tensor_tiles}\n");
        }
        let bounds: String = if resident_blocks > 0 { format!(", {resident_blocks}") } else { String::new() };
        text + &format!("#define LIMBFUSE_LAUNCH_BOUNDS {block_size}{bounds}\n")
    }
}

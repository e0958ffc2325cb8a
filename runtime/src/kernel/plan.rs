//! Decides which of a kernel's powers go to the residue engine, and from what size of batch.

use limbfuse_core::descriptor::LIMB_BITS;
use limbfuse_core::kind::{Kind, MAX_SHARED_BYTES};
use limbfuse_core::operations::Work;
use limbfuse_core::shared_constants::{BATCH_ALIGNMENT, MAX_RESIDUE_BITS, SECRET_WINDOW};
use num_integer::Integer;

use super::shape::{Load, Shape, heaviest};
use super::{Definition, LoadOptions, Stages, Task};
use crate::Error;
use crate::card::{Card, FIRST_TENSOR_ARCHITECTURE};
use crate::cuda::Round;
use crate::residue::{self, MAX_SECRET_BITS, Moduli};

const WARPGROUP_ARCHITECTURE: u32 = 90;
/// Below these widths the other engines are as fast. Short exponents have more to lose to the conversions.
const FEWEST_BITS: u32 = 512;
const FEWEST_BITS_FOR_OWN_MODULI: u32 = 576;
const FEWEST_BITS_FOR_SHORT_EXPONENTS: u32 = 1056;
/// Saving and restoring this much takes about as long as a short power.
const MOST_STACK_BYTES: usize = 16 << 10;
/// A stage's compile time outgrows these: 2300 take over a minute.
const MOST_MOVES: usize = 256;
/// The other engines do a round's jobs in about this many times the residue engine's time.
const ROUND_SPEEDUP: f64 = 2.0;
const ROUND_SPEEDUP_FOR_SHORT_EXPONENTS: f64 = 1.3;
/// A batch of secrets pays from one part in this many of a round.
const SECRET_ROUND_SHARE: usize = 4;
/// One more bit would double the scratch, for under 2% of the time.
const WIDEST_WINDOW: u32 = 5;
const WINDOW_FOR_SCALARS: u32 = 3;
/// The share of a kernel's work below which its powers do not repay the stages.
const LEAST_SHARE: f64 = 0.2;
/// What a lane of a team loads at a time. With more, a warp's load touches too many lines of the cache.
const RUN_BYTES_A_LANE: usize = 64;
/// Of a value in one lane, for a warp to pass it around.
const MOST_SHUFFLED_BYTES: usize = 128;
const LONGEST_RUN: usize = 8;

/// How a kernel runs on a card.
pub(super) struct Plan {
    pub card: Card,
    pub whole: Shape,
    pub staged: Option<StagedPlan>,
    /// Of the passes of a combining function.
    pub combining: Shape,
    /// The instances in a team of theirs, and the values that each folds at a time.
    pub tile: (usize, usize),
    pub reason: String,
}

pub(super) struct StagedPlan {
    pub shape: Shape,
    /// `None` where the powers stay in the stage.
    pub queues: Vec<Option<QueuePlan>>,
    /// The start of a frame, which has a power's operands.
    pub job_bytes: usize,
    pub frame_bytes: usize,
    pub fewest_instances: usize,
    pub wave_multiple: usize,
}

pub(super) struct QueuePlan {
    pub limbs: usize,
    pub exponent_limbs: usize,
    /// For one modulus, and for own moduli.
    pub shapes: [residue::Shape; 2],
    pub rounds: [Round; 2],
    pub widest_window: u32,
    pub is_secret: bool,
    /// Of the kernel that takes what the residue engine leaves. Of secrets it leaves none.
    pub leftovers: Option<Shape>,
}

fn aligned(bytes: usize) -> usize {
    bytes.next_multiple_of(BATCH_ALIGNMENT as usize)
}

impl Plan {
    pub fn new(kernel: &Definition, options: LoadOptions, card: Card) -> Result<Plan, Error> {
        let name: &str = kernel.name;
        let broken = kernel.requirements.iter().find(|requirement| !requirement.0);
        let scratch: usize = kernel.scratch_sizes.iter().copied().map(aligned).sum();
        let excess = || format!("a block shares at most {} KiB, and this has {scratch} bytes", MAX_SHARED_BYTES >> 10);
        let broken: Option<String> =
            broken.map(|broken| broken.1.to_owned()).or((scratch > MAX_SHARED_BYTES as usize).then(excess));
        let lanes: Option<u32> = broken.map_or_else(|| kernel.fixed_lanes(), Err).map_err(|problem| {
            let arguments: Vec<String> = kernel.generics.iter().map(ToString::to_string).collect();
            Error::Width(format!("`{name}::<{}>` cannot be loaded: {problem}", arguments.join(", ")))
        })?;
        let planner = Planner { kernel, lanes, options, card };
        let shape_for = |options: LoadOptions| planner.shape(&kernel.tasks, options).map_err(Error::InvalidArgument);
        let (mut whole, mut reason) = shape_for(options)?;
        let (combining, mut staged): (Shape, Option<StagedPlan>) = (whole, None);
        let (lanes, size): (usize, usize) = (combining.lanes as usize, kernel.value_size().max(1));
        let is_cheap: bool =
            kernel.kind != Kind::ReduceByKey && kernel.combiner.as_ref().is_some_and(|own| own.is_light);
        let tile: (usize, usize) = match is_cheap && lanes < 32 && size <= MOST_SHUFFLED_BYTES * lanes {
            true => (32 / lanes, (RUN_BYTES_A_LANE * lanes / size).clamp(1, LONGEST_RUN)),
            false => (1, 1),
        };
        let powers = kernel.tasks.iter().filter(|task| matches!(task.work, Work::Powers | Work::ShortPowers));
        if let Some(power) = heaviest(powers) {
            let rest: String = match planner.staged(power) {
                Ok((plan, moved)) => {
                    let fewest: usize = staged.insert(plan).fewest_instances;
                    // The whole kernel is left the small batches, for which more lanes run and compile sooner.
                    (whole, reason) = shape_for(options.batch_size(planner.as_sized(fewest)))?;
                    format!(". In batches of {fewest} or more, {moved} go to the residue engine")
                }
                Err(refusal) => format!(". No power goes to the residue engine, since {refusal}"),
            };
            reason += &rest;
        }
        Ok(Plan { card, whole, staged, combining, tile, reason })
    }
}

struct Planner<'a> {
    kernel: &'a Definition,
    lanes: Option<u32>,
    options: LoadOptions,
    card: Card,
}

impl Planner<'_> {
    fn shape(&self, tasks: &[Task], options: LoadOptions) -> Result<(Shape, String), String> {
        // The tensor engine compares each modulus with the one before.
        let options: LoadOptions = if self.kernel.has_secrets { options.without_tensor_cores() } else { options };
        let widest: u32 = self.kernel.widths.iter().copied().max().unwrap_or(LIMB_BITS);
        let block: Option<u32> = if let Kind::Block(size) = self.kernel.kind { Some(size) } else { None };
        Load { name: self.kernel.name, tasks, widest, lanes: self.lanes, block }.shape(options, self.card)
    }

    fn is_secret(&self, queue: Option<usize>) -> bool {
        queue.zip(self.kernel.stages.as_ref()).is_some_and(|(queue, stages)| stages.are_secret[queue])
    }

    /// A count of instances on this card, as one on the card that its kernels are sized for.
    fn as_sized(&self, instances: usize) -> usize {
        instances * self.card.sized_for / self.card.multiprocessors
    }

    fn is_forced(&self) -> bool {
        self.options.residue_engine == Some(true)
    }

    /// The queue that these powers should go to, or why they stay.
    fn queue_for(&self, task: &Task) -> Result<usize, String> {
        let fewest: u32 = if task.work == Work::Powers { FEWEST_BITS } else { FEWEST_BITS_FOR_SHORT_EXPONENTS };
        match task.queue {
            _ if task.bits > MAX_RESIDUE_BITS => Err(format!("it ends at {MAX_RESIDUE_BITS} bits")),
            _ if task.bits > MAX_SECRET_BITS && self.is_secret(task.queue) => {
                Err(format!("for secrets it ends at {MAX_SECRET_BITS} bits"))
            }
            None => {
                let of_secrets: &str = "; and one of secrets only if the modulus comes from `&` parameters through values \
                    that never change, and no branch chooses among the calls that lead to it";
                Err("it takes no power of a field, of a few products, of a block kernel or of a combining function"
                    .to_owned()
                    + if self.kernel.has_secrets { of_secrets } else { "" })
            }
            Some(_) if task.bits < fewest && !self.is_forced() => {
                Err(format!("{} are as fast without it", task.describe()))
            }
            Some(queue) => Ok(queue),
        }
    }

    /// The plan and the powers that it moves, or why there is none.
    fn staged(&self, heaviest_power: &Task) -> Result<(StagedPlan, String), String> {
        let Planner { kernel, options, card, .. } = *self;
        if options.tensor_cores == Some(false) || options.residue_engine == Some(false) {
            return Err(options.authority());
        } else if card.architecture < FIRST_TENSOR_ARCHITECTURE {
            return Err(format!("it needs a GPU from sm_{FIRST_TENSOR_ARCHITECTURE}"));
        } else if !card.has_fast_tensor_cores() && !self.is_forced() {
            return Err("this GPU's tensor cores are slow with integers".to_owned());
        }
        let chosen: Vec<usize> = kernel.tasks.iter().filter_map(|task| self.queue_for(task).ok()).collect();
        let (moved, kept): (Vec<Task>, Vec<Task>) =
            kernel.tasks.iter().partition(|task| task.queue.is_some_and(|queue| chosen.contains(&queue)));
        let (Some(stages), Some(main)) = (&kernel.stages, heaviest(&moved)) else {
            return Err(self.queue_for(heaviest_power).err().unwrap_or_default());
        };
        let cost = |tasks: &[Task]| tasks.iter().map(Task::cost).sum::<f64>();
        if cost(&moved) < LEAST_SHARE * cost(&kernel.tasks) && !self.is_forced() {
            return Err("they are a small part of its work".to_owned());
        }
        if stages.moves > MOST_MOVES && !self.is_forced() {
            return Err("its code has so many that it would compile slowly; put them in a loop".to_owned());
        }
        let stack_bytes: usize = self.stack_bytes(stages);
        if stack_bytes > MOST_STACK_BYTES {
            return Err(format!("an instance has over {} KiB of locals to keep across one", MOST_STACK_BYTES >> 10));
        }

        let (mut queues, mut names): (Vec<Option<QueuePlan>>, Vec<String>) = Default::default();
        for (index, &exponent_width) in stages.exponent_widths.iter().enumerate() {
            let task: Option<&Task> = heaviest(moved.iter().filter(|task| task.queue == Some(index)));
            queues.push(task.map(|task| self.queue(task, exponent_width)).transpose()?);
            names.extend(task.map(Task::describe).filter(|name| !names.contains(name)));
        }
        let main_queue: Option<&QueuePlan> = main.queue.and_then(|index| queues[index].as_ref());
        let &QueuePlan { rounds: [one, own], is_secret, .. } = main_queue.expect("a power that moves has a queue");
        let fewest_instances: usize = match own.fewest {
            _ if self.is_forced() => 1,
            _ if is_secret => one.jobs / SECRET_ROUND_SHARE,
            Some(fewest) if main.work == Work::Powers => fewest.max(one.fewest.unwrap_or(0)),
            // So little is gained on a job that it takes whole rounds to repay the launches.
            _ => 2 * own.jobs,
        };
        let paying: usize = self.as_sized(fewest_instances);
        if let Some(batch) = options.batch_size.filter(|&batch| batch < paying && !self.is_forced()) {
            return Err(format!("it pays from {paying} instances, and a batch has {batch}"));
        }
        // A base, a modulus and M^2, and then the exponent.
        let operands = |queue: &QueuePlan| 3 * aligned(4 * queue.limbs) + aligned(4 * queue.exponent_limbs);
        let job_bytes: usize = queues.iter().flatten().map(operands).max().unwrap_or(0);
        let shape: Shape = self.shape(&kept, LoadOptions { batch_size: None, ..options })?.0;
        let (frame_bytes, wave_multiple) = (job_bytes + stack_bytes, one.jobs.lcm(&own.jobs));
        Ok((StagedPlan { shape, queues, job_bytes, frame_bytes, fewest_instances, wave_multiple }, names.join(" and ")))
    }

    fn stack_bytes(&self, stages: &Stages) -> usize {
        let widest: u32 = self.kernel.widths.iter().copied().max().unwrap_or(0);
        aligned((stages.stack_bytes + stages.generics_on_stack * u64::from(widest / 8)) as usize)
    }

    /// `exponent_width` is that of the exponent's type.
    fn queue(&self, task: &Task, exponent_width: u32) -> Result<QueuePlan, String> {
        let (card, multiprocessors) = (self.card, self.card.multiprocessors);
        let has_warpgroups: bool = card.architecture == WARPGROUP_ARCHITECTURE && !self.options.without_warpgroups;
        let groups: usize = residue::groups_for(task.bits);
        let shapes = [Moduli::One, Moduli::Own].map(|moduli| residue::Shape::new(card, has_warpgroups, groups, moduli));
        let (limbs, exponent_limbs) = ((task.bits / LIMB_BITS) as usize, exponent_width.div_ceil(LIMB_BITS) as usize);
        if self.is_secret(task.queue) {
            let round = Round { jobs: multiprocessors * shapes[0].jobs_a_block() * shapes[0].blocks, fewest: Some(0) };
            let (shapes, rounds, widest_window) = ([shapes[0]; 2], [round; 2], SECRET_WINDOW);
            return Ok(QueuePlan {
                limbs,
                exponent_limbs,
                shapes,
                rounds,
                widest_window,
                is_secret: true,
                leftovers: None,
            });
        }
        let takes_own: bool = task.bits >= FEWEST_BITS_FOR_OWN_MODULI;
        let speedup: f64 = if task.work == Work::Powers { ROUND_SPEEDUP } else { ROUND_SPEEDUP_FOR_SHORT_EXPONENTS };
        let round = |shape: residue::Shape, is_taken: bool| {
            // A round is as long with one block as with one on every multiprocessor, and grows only from there.
            let layer: usize = multiprocessors * shape.jobs_a_block();
            let paying: Option<usize> = is_taken.then_some((layer as f64 / speedup) as usize);
            Round { jobs: layer * shape.blocks, fewest: if self.is_forced() { Some(0) } else { paying } }
        };
        // A remainder is small, so it spreads over more lanes.
        let remainder: usize = card.sized_for * shapes[1].jobs_a_block() / 2;
        let leftovers = LoadOptions { batch_size: takes_own.then_some(remainder), ..LoadOptions::new() };
        let load = Load {
            name: self.kernel.name,
            tasks: &[*task],
            widest: task.bits.max(exponent_width),
            lanes: None,
            block: None,
        };
        Ok(QueuePlan {
            limbs,
            exponent_limbs,
            shapes,
            rounds: [round(shapes[0], true), round(shapes[1], takes_own)],
            widest_window: if exponent_width <= u64::BITS { WINDOW_FOR_SCALARS } else { WIDEST_WINDOW },
            is_secret: false,
            leftovers: Some(load.shape(leftovers, card)?.0),
        })
    }
}

//! From a plan to the sources of its kernels, and from their modules to a program.

use std::sync::Arc;

use limbfuse_core::kind::Kind;
use limbfuse_core::shared_constants::SORT_THREADS;
use rayon::prelude::*;

use super::Definition;
use super::plan::{Plan, QueuePlan, StagedPlan};
use super::shape::Shape;
use crate::Error;
use crate::card::Card;
use crate::cuda::{Launcher, PowerQueue, Program, Queue, Staged, sorting_jobs};
use crate::jit::{Image, Job, Needs};
use crate::residue::{self, Moduli, Step};

/// More than a multiprocessor holds of a kernel that has no matrices, so that the card can balance them.
const SMALL_BLOCKS_A_MULTIPROCESSOR: usize = 16;
/// Those of such a kernel have this size, and leave it 128 registers.
const SMALL_BLOCK: (usize, usize) = (128, 4);

/// One kernel of a plan, before it is compiled.
pub(super) struct Part {
    pub job: Job,
    block_size: u32,
    per_block: usize,
    /// On a multiprocessor. `None` if it has threads for every instance.
    most_blocks: Option<usize>,
    /// What its launch bounds ask a multiprocessor to hold, or 0.
    resident_blocks: usize,
}

impl Part {
    fn on_lanes(job: Job, shape: Shape, most_blocks: Option<usize>) -> Part {
        Part {
            job,
            block_size: shape.block_size,
            per_block: (shape.block_size / shape.lanes) as usize,
            most_blocks,
            resident_blocks: shape.resident_blocks as usize,
        }
    }

    pub fn fits(&self, image: &Image, card: Card) -> bool {
        self.resident_blocks.max(1) <= card.blocks_within((image.shared_bytes() + self.job.needs.shared_bytes) as usize)
    }
}

/// The whole kernel, then any passes that are apart from it, any stage, the kernels of each queue, and any of the sort.
pub(super) fn parts(kernel: &Definition, plan: &Plan) -> Vec<Part> {
    let card: Card = plan.card;
    let own = |source: &str, macros: String, shape: Shape| {
        let needs = Needs { is_long: kernel.is_long, wide_scalars: source.contains("u128"), ..Needs::default() };
        let job =
            Job::new(kernel.name, macros + &shape.macros() + &kernel.instantiated(source), card.architecture, needs);
        Part::on_lanes(job, shape, None)
    };
    let passes = |source: &str| {
        // With a product in the body, its loads are not what it waits for.
        let ((team, run), is_unrolled) = (plan.tile, kernel.tasks.is_empty());
        let macros: String = format!(
            "#define LIMBFUSE_TEAM {team}\n#define LIMBFUSE_UNROLLED_RUN {}\n",
            if is_unrolled { run } else { 0 }
        );
        let part: Part = own(source, macros, plan.combining);
        Part { per_block: part.per_block / team, ..part }
    };
    let whole = || own(kernel.source, String::new(), plan.whole);
    let mut parts: Vec<Part> = match kernel.combiner.as_ref().map(|combiner| combiner.source) {
        None => vec![whole()],
        Some(None) => vec![passes(kernel.source)],
        Some(Some(apart)) => vec![whole(), passes(apart)],
    };
    if let (Some(stages), Some(StagedPlan { shape, queues, job_bytes, frame_bytes, .. })) =
        (&kernel.stages, &plan.staged)
    {
        let mut macros =
            format!("#define LIMBFUSE_JOB_BYTES {job_bytes}\n#define LIMBFUSE_FRAME_BYTES {frame_bytes}\n");
        for (index, queue) in queues.iter().enumerate() {
            macros += &format!("#define LIMBFUSE_QUEUE_{index} {}\n", u8::from(queue.is_some()));
        }
        parts.push(own(stages.source, macros, *shape));
        for queue in queues.iter().flatten() {
            parts.extend(Step::all(queue.is_secret).iter().map(|&step| engine_part(kernel.name, step, queue, card)));
            parts.extend(queue.leftovers.map(|shape| leftovers_part(kernel.name, queue, shape, card)));
        }
    }
    if matches!(kernel.kind, Kind::ReduceByKey | Kind::Filter) {
        let part =
            |job: Job| Part { job, block_size: SORT_THREADS, per_block: 1, most_blocks: None, resident_blocks: 0 };
        parts.extend(sorting_jobs(card.architecture).map(part));
    }
    parts
}

fn engine_part(name: &'static str, step: Step, queue: &QueuePlan, card: Card) -> Part {
    let mut shape: residue::Shape = queue.shapes[usize::from(step.moduli() == Moduli::Own)];
    let (mut needs, mut per_block, mut most_blocks) = (Needs::default(), 1, SMALL_BLOCKS_A_MULTIPROCESSOR);
    if step.multiplies_matrices() {
        (needs.warpgroups, needs.shared_bytes) = (shape.has_warpgroups, shape.shared_bytes() as u32);
        (per_block, most_blocks) = (shape.jobs_a_block(), shape.blocks);
    } else {
        (shape.threads, shape.blocks) = SMALL_BLOCK;
    }
    let macros: &str = if queue.is_secret { "#define LIMBFUSE_CONSTANT_TIME\n" } else { "" };
    let job = Job::new(name, macros.to_owned() + &step.source(shape), card.architecture, needs);
    Part {
        job,
        block_size: shape.threads as u32,
        per_block,
        most_blocks: Some(most_blocks),
        resident_blocks: shape.blocks,
    }
}

fn leftovers_part(
    name: &'static str,
    QueuePlan { limbs, exponent_limbs, rounds, .. }: &QueuePlan,
    leftovers: Shape,
    card: Card,
) -> Part {
    let source: String = format!(
        "{}#include \"limbfuse/stages/leftovers.cuh\"\nusing namespace limbfuse::detail;\n\
         extern \"C\" __global__ void __launch_bounds__(LIMBFUSE_LAUNCH_BOUNDS) limbfuse_kernel(const Queue queue) {{\n  \
         raise_leftovers<{limbs}, {exponent_limbs}, LIMBFUSE_LANES>(queue);\n}}\n",
        leftovers.macros()
    );
    let job = Job::new(name, source, card.architecture, Needs::default());
    // Where it takes all own moduli, short blocks keep the card full to the end.
    Part::on_lanes(job, leftovers, rounds[1].fewest.map(|_| SMALL_BLOCKS_A_MULTIPROCESSOR))
}

/// Compiles several parts side by side, and gives the error of the first. A single one starts no thread.
pub(super) fn compile_each<T: Send>(
    parts: &[Part],
    compile: impl Fn(&Job) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    match parts {
        [only] => Ok(vec![compile(&only.job)?]),
        _ => parts.par_iter().with_max_len(1).map(|part| compile(&part.job)).collect::<Vec<_>>().into_iter().collect(),
    }
}

/// The program, and whether all of it was in a cache.
pub(super) fn program(
    kernel: &Definition,
    plan: &Plan,
    parts: Vec<Part>,
    queue: &Queue,
) -> Result<(Program, bool), Error> {
    let (modules, cached): (Vec<_>, Vec<bool>) = compile_each(&parts, |job| queue.gpu.module(job))?.into_iter().unzip();
    let launcher = |(Part { block_size, per_block, most_blocks, .. }, module): (Part, _)| {
        Launcher::new(
            module,
            block_size,
            per_block,
            most_blocks.map_or(usize::MAX, |blocks| blocks * plan.card.multiprocessors),
        )
    };
    let mut launchers =
        parts.into_iter().zip(modules).map(launcher).collect::<Result<Vec<Launcher>, Error>>()?.into_iter();
    let whole: Launcher = launchers.next().expect("the whole kernel is the first part");
    let combining: Option<Launcher> =
        kernel.combiner.as_ref().and_then(|combiner| combiner.source).and_then(|_| launchers.next());
    let mut staged: Option<Staged> = None;
    if let (Some(stages), Some(plan), Some(stage)) = (&kernel.stages, &plan.staged, launchers.next()) {
        let mut power_queue =
            |&QueuePlan { limbs, exponent_limbs, shapes, rounds, widest_window, is_secret, leftovers }: &QueuePlan| {
                let count: usize = Step::all(is_secret).len() + usize::from(leftovers.is_some());
                let (kernels, groups) = (launchers.by_ref().take(count).collect(), shapes[0].groups);
                let tables: Arc<_> = queue.residue_tables(groups)?;
                Ok::<_, Error>(PowerQueue {
                    kernels,
                    limbs,
                    exponent_limbs,
                    rounds,
                    widest_window,
                    is_secret,
                    groups,
                    tables,
                })
            };
        let queues =
            plan.queues.iter().map(|each| each.as_ref().map(&mut power_queue).transpose()).collect::<Result<_, _>>()?;
        let (&StagedPlan { frame_bytes, fewest_instances, wave_multiple, .. }, most_pauses) =
            (plan, stages.most_pauses);
        staged = Some(Staged {
            stage,
            queues,
            most_pauses,
            frame_bytes,
            fewest_instances,
            wave_multiple,
            has_secrets: kernel.has_secrets,
        });
    }
    Ok((Program { whole, staged, combining, tile: plan.tile, runs_long: kernel.runs_long }, !cached.contains(&false)))
}

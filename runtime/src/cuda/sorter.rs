//! Launches the kernels of `sorting/`.

use limbfuse_core::shared_constants::{SORT_DIGIT_BITS, SORT_KEYS_A_THREAD, SORT_THREADS};
use rayon::prelude::*;

use super::{Launcher, Queue};
use crate::Error;
use crate::jit::{Job, Needs};

const DIGITS: usize = 1 << SORT_DIGIT_BITS;
const TILE_LEN: usize = (SORT_THREADS * SORT_KEYS_A_THREAD) as usize;
/// Each kernel's header, function and parameter.
const KERNELS: [[&str; 3]; 4] = [
    ["radix", "count_digits", "Round"],
    ["radix", "sum_counts", "Round"],
    ["radix", "move_keys", "Round"],
    ["gather", "gather", "Gathering"],
];
/// So that one block's loads overlap another's ranking.
const RESIDENT_BLOCKS: u32 = 2;
const MOST_GATHERING_BLOCKS: usize = 1 << 16;

/// In the order of `KERNELS`, each counted in blocks.
pub(super) type Sorter = Vec<Launcher>;

/// The two arrays of `u32`s that a sort moves together.
#[derive(Clone, Copy)]
pub(crate) struct Pairs {
    pub keys: u64,
    pub values: u64,
}

pub(crate) fn sorting_jobs(architecture: u32) -> [Job; KERNELS.len()] {
    KERNELS.map(|[header, function, parameter]| {
        let source: String = format!(
            "#include \"limbfuse/sorting/{header}.cuh\"\nusing namespace limbfuse::detail::sorting;\n\
             extern \"C\" __global__ void __launch_bounds__({SORT_THREADS}, {RESIDENT_BLOCKS}) limbfuse_kernel(const {parameter} job) {{ {function}(job); }}\n"
        );
        Job::new("sort_by_key", source, architecture, Needs::default())
    })
}

/// What a sort of this many keys needs for its counts.
pub(crate) fn counts_bytes(count: usize) -> usize {
    size_of::<u32>() * DIGITS * (1 + count.div_ceil(TILE_LEN))
}

impl Queue {
    fn sorter(&self) -> Result<&Sorter, Error> {
        if let Some(sorter) = self.gpu.sorter.get() {
            return Ok(sorter);
        }
        let load = |job: &Job| Launcher::new(self.gpu.module(job)?.0, SORT_THREADS, 1, usize::MAX);
        let sorter: Sorter = sorting_jobs(self.gpu.card.architecture)
            .par_iter()
            .with_max_len(1)
            .map(load)
            .collect::<Result<_, Error>>()?;
        Ok(self.gpu.sorter.get_or_init(|| sorter))
    }

    /// # Safety
    /// As for `Device::sort_words`.
    pub unsafe fn sort_words(
        &self,
        [mut from, mut to]: [Pairs; 2],
        counts: u64,
        count: usize,
        bits: u32,
        has_values: bool,
    ) -> Result<Pairs, Error> {
        let (sorter, tiles): (&Sorter, usize) = (self.sorter()?, count.div_ceil(TILE_LEN));
        self.bound_stream()?;
        for shift in (0..bits.max(1)).step_by(SORT_DIGIT_BITS as usize) {
            let values: u64 = if has_values || shift > 0 { from.values } else { 0 };
            let mut round: [u64; 7] = [from.keys, values, to.keys, to.values, counts, count as u64, shift.into()];
            for (kernel, blocks) in sorter.iter().zip([tiles, DIGITS, tiles]) {
                // SAFETY: these words are a `Round`, whose arrays the caller vouches for.
                unsafe { self.start(kernel, blocks, &mut [round.as_mut_ptr().cast()]) }?;
            }
            std::mem::swap(&mut from, &mut to);
        }
        Ok(from)
    }

    /// # Safety
    /// As for `Device::gather`.
    pub unsafe fn gather(
        &self,
        to: u64,
        (from, stride): (u64, usize),
        order: u64,
        count: usize,
        bytes: usize,
    ) -> Result<(), Error> {
        let fits = |piece: &usize| (to as usize | from as usize | stride | bytes).is_multiple_of(*piece);
        let piece: usize = [16, 4].into_iter().find(fits).unwrap_or(1);
        let mut job: [u64; 7] =
            [from, order, to, count as u64, (stride / piece) as u64, (bytes / piece) as u64, piece as u64];
        let blocks: usize = (count * (bytes / piece)).div_ceil(SORT_THREADS as usize).clamp(1, MOST_GATHERING_BLOCKS);
        let kernel: &Launcher = &self.sorter()?[KERNELS.len() - 1];
        self.bound_stream()?;
        // SAFETY: these words are a `Gathering`, whose arrays the caller vouches for.
        unsafe { self.start(kernel, blocks, &mut [job.as_mut_ptr().cast()]) }
    }
}

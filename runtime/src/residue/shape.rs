//! Fits the residue engine's kernels to a multiprocessor's registers and shared memory.

use super::LANES;
use super::bases::FEWEST_GROUPS;
use super::tables::{matrix_bytes, primes_bytes};
use crate::card::Card;

const REGISTERS_A_MULTIPROCESSOR: usize = 64 << 10;
const MOST_REGISTERS: usize = 255;
/// The threads that one `wgmma` takes.
const WARPGROUP: usize = 128;
/// Addresses, primes, the schedule, and the words in hand.
const OTHER_REGISTERS: usize = 44;
/// A group's sums: four columns for each of two rows.
const REGISTERS_A_SUM: usize = 8;
/// A longer one is no faster.
const LONGEST_CHUNK: usize = 9;
/// The shortest products wait the most for their matrices, and have the registers for more warps.
const NARROWEST_CHUNK_AND_WARPGROUPS: (usize, usize) = (3, 6);
/// For the barriers of a ring.
const BARRIER_BYTES: usize = 64;

/// Whose moduli a kernel takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moduli {
    One,
    Own,
}

/// One kernel of the engine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub groups: usize,
    /// Whether it uses `wgmma`, and not `mma.sync`.
    pub has_warpgroups: bool,
    /// The groups that one pass over a matrix's rows yields.
    pub chunk: usize,
    /// The chunks in the ring through which matrices pass, or 0 if they stay in shared memory.
    pub ring: usize,
    pub threads: usize,
    /// On one multiprocessor.
    pub blocks: usize,
    /// Whether own moduli stay in registers.
    pub holds_moduli: bool,
}

impl Shape {
    /// The most warpgroups that leave room for half a matrix's sums, since one multiplies words while another
    /// multiplies matrices.
    pub fn new(card: Card, has_warpgroups: bool, groups: usize, moduli: Moduli) -> Shape {
        let mut shape = Shape {
            groups,
            has_warpgroups,
            chunk: groups,
            ring: 0,
            threads: 2 * WARPGROUP,
            blocks: 1,
            holds_moduli: false,
        };
        let fits = |shape: Shape| shape.blocks <= card.blocks_within(shape.shared_bytes());
        if !fits(shape) {
            let ring: usize = if has_warpgroups { 4 } else { 2 };
            let chunks = (1..groups).rev().map(|chunk| Shape { chunk, ring, ..shape });
            let mut suitable =
                chunks.filter(|&each| fits(each) && (2 * groups.div_ceil(each.chunk)).is_multiple_of(ring));
            let largest: Shape = suitable.find(|each| each.chunk <= 7).expect("a chunk of two groups fits");
            return Shape { chunk: groups.div_ceil(groups.div_ceil(largest.chunk)), ..largest };
        }
        shape.holds_moduli = moduli == Moduli::Own;
        let words: usize = OTHER_REGISTERS + 4 * groups * if shape.holds_moduli { 2 } else { 1 };
        let spare = |warpgroups: usize| {
            let registers: usize = (REGISTERS_A_MULTIPROCESSOR / (WARPGROUP * warpgroups) / 8 * 8).min(MOST_REGISTERS);
            registers.saturating_sub(words) / REGISTERS_A_SUM
        };
        let mut warpgroups: usize = (3..=4).rev().find(|&count| spare(count) >= groups.div_ceil(2)).unwrap_or(2);
        shape.chunk = groups.div_ceil(groups.div_ceil(spare(warpgroups).min(LONGEST_CHUNK)));
        if groups == FEWEST_GROUPS && moduli == Moduli::One {
            (shape.chunk, warpgroups) = NARROWEST_CHUNK_AND_WARPGROUPS;
        }
        let apart = Shape { threads: WARPGROUP, blocks: warpgroups, ..shape };
        if fits(apart) { apart } else { Shape { threads: WARPGROUP * warpgroups, ..shape } }
    }

    pub fn shared_bytes(self) -> usize {
        let matrix: usize = matrix_bytes(self.groups);
        let matrices: usize = if self.ring == 0 { 2 * matrix } else { self.ring * self.chunk * matrix / self.groups };
        matrices + primes_bytes(self.groups) + BARRIER_BYTES
    }

    /// Four lanes share two numbers.
    pub fn jobs_a_block(self) -> usize {
        self.threads / LANES * 2
    }
}

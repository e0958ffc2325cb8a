//! A thread's `cp.async` copies. Each spoils its target at once and arrives as late as it may, so a missing wait shows.

use std::collections::VecDeque;

use crate::instruction::Op;
use crate::memory::{self, POISON};

const COPY_BYTES: usize = 16;

/// Where in shared memory it goes, and its bytes.
type Copy = (usize, [u8; COPY_BYTES]);

#[derive(Default)]
pub struct Copies {
    open: Vec<Copy>,
    /// The oldest first.
    committed: VecDeque<Vec<Copy>>,
}

impl Copies {
    pub fn are_pending(&self) -> bool {
        !self.open.is_empty() || self.committed.iter().any(|group| !group.is_empty())
    }

    pub fn step(&mut self, op: Op, [first, from, ..]: [u64; 4], shared: &mut [u8]) -> Result<(), String> {
        let first: usize = first as u32 as usize;
        match op {
            Op::StartCopy => {
                let is_aligned: bool = (first | from as usize).is_multiple_of(COPY_BYTES);
                if !is_aligned || first + COPY_BYTES > shared.len() || memory::containing(from, COPY_BYTES).is_none() {
                    return Err(format!("a copy from {from:#x} to {first:#x} is misaligned or out of range"));
                }
                shared[first..][..COPY_BYTES].fill(POISON);
                // SAFETY: these bytes were just found in a live allocation.
                self.open.push((first, unsafe { *(from as *const [u8; COPY_BYTES]) }));
            }
            Op::CommitCopies => self.committed.push_back(std::mem::take(&mut self.open)),
            _ => {
                let ended: usize = self.committed.len().saturating_sub(first);
                for (to, bytes) in self.committed.drain(..ended).flatten() {
                    shared[to..][..COPY_BYTES].copy_from_slice(&bytes);
                }
            }
        }
        Ok(())
    }
}

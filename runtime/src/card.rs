//! The properties of a GPU that a kernel's shape depends on.

use crate::Error;

/// The oldest architecture that limbfuse supports.
pub(crate) const OLDEST_ARCHITECTURE: u32 = 75;
pub(crate) const FIRST_TENSOR_ARCHITECTURE: u32 = 80;
/// Its int8 units are a small fraction of its neighbours'.
const WEAK_INT8_ARCHITECTURE: u32 = 103;
/// What a plan without a device assumes.
const MULTIPROCESSORS_OF_A_LARGE_CARD: usize = 132;
/// The driver keeps this much of each block's shared memory.
const RESERVED_SHARED_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Card {
    pub architecture: u32,
    /// Of a multiprocessor.
    pub shared_bytes: usize,
    pub multiprocessors: usize,
    /// The multiprocessors by which a batch counts as small, which changes what is compiled.
    pub sized_for: usize,
}

impl Card {
    /// What is compiled for where there is no device to ask. An unknown architecture gets the least from sm_80.
    pub fn typical(architecture: u32) -> Card {
        let kibibytes: usize = match architecture {
            75 => 64,
            80 | 87 => 164,
            90 | 100 | 101 | 103 | 110 => 228,
            _ => 100,
        };
        let multiprocessors: usize = MULTIPROCESSORS_OF_A_LARGE_CARD;
        Card { architecture, shared_bytes: kibibytes << 10, multiprocessors, sized_for: multiprocessors }
    }

    /// The typical card for `sm_90`, `sm90`, `compute_90`, `sm_90a`, `9.0` or `90`.
    pub fn named(name: &str) -> Result<Card, Error> {
        let lower: String = name.trim().to_lowercase();
        let digits: &str = lower.trim_start_matches("sm").trim_start_matches("compute").trim_end_matches(['a', 'f']);
        let number: Option<u32> = digits.replace(['_', '.'], "").parse().ok();
        number.filter(|number| (OLDEST_ARCHITECTURE..1000).contains(number)).map(Card::typical).ok_or_else(|| {
            Error::InvalidArgument(format!(
                "{name:?} is not an architecture; write one such as `sm_90`, from sm_{OLDEST_ARCHITECTURE} up"
            ))
        })
    }

    /// This card with the kernels of the typical one, if those differ and fit.
    pub fn as_typical(self) -> Option<Card> {
        let typical = Card { multiprocessors: self.multiprocessors, ..Card::typical(self.architecture) };
        (typical != self && typical.shared_bytes <= self.shared_bytes).then_some(typical)
    }

    /// Whether `Auto` should expect to gain from them.
    pub fn has_fast_tensor_cores(self) -> bool {
        self.architecture >= FIRST_TENSOR_ARCHITECTURE && self.architecture != WEAK_INT8_ARCHITECTURE
    }

    /// The blocks that a multiprocessor's shared memory holds.
    pub fn blocks_within(self, shared_bytes_each: usize) -> usize {
        self.shared_bytes / (shared_bytes_each + RESERVED_SHARED_BYTES)
    }
}

//! What a kernel does with its instances.

/// The most threads in a block.
pub const MAX_BLOCK_THREADS: u32 = 1024;
/// The most shared memory that a kernel can declare.
pub const MAX_SHARED_BYTES: u32 = 48 << 10;

/// As `#[kernel(..)]` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Each instance has its own results.
    #[default]
    Map,
    /// The same, in blocks of this many instances that share scratch and meet at barriers.
    Block(u32),
    /// Combines all values into one.
    Reduce,
    /// Combines each value with all before it.
    Scan,
    /// Combines the values of each key.
    ReduceByKey,
    /// Keeps the values that are `Some`.
    Filter,
}

impl Kind {
    /// Whether it has a combining function.
    pub fn combines(self) -> bool {
        matches!(self, Kind::Reduce | Kind::Scan | Kind::ReduceByKey)
    }

    /// Whether its one output comes from all instances together.
    pub fn gathers(self) -> bool {
        self.combines() || self == Kind::Filter
    }
}

//! A decoded instruction.

/// An index into a thread's registers. Immediates and special registers have slots too.
pub type Slot = u32;

pub const ZERO: Slot = 0;
pub const TRUE: Slot = 1;
/// Takes results that nothing reads.
pub const SINK: Slot = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub bits: u8,
    pub signed: bool,
}

impl Type {
    pub fn parse(name: &str) -> Option<Type> {
        if name == "pred" {
            return Some(Type { bits: 1, signed: false });
        }
        let bits: u8 = name.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
        Some(Type { bits, signed: name.starts_with('s') })
    }

    /// A register's low bits, extended to 64. Every read does this, so no write has to.
    #[inline(always)]
    pub fn extend(self, value: u64) -> u64 {
        let unused = 64 - self.bits;
        if self.signed { ((value << unused) as i64 >> unused) as u64 } else { value << unused >> unused }
    }

    #[inline(always)]
    pub fn number(self, value: u64) -> i128 {
        if self.signed { i128::from(self.extend(value) as i64) } else { i128::from(self.extend(value)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Generic,
    Global,
    /// Local variables and parameters.
    Frame,
    Shared,
}

/// What an instruction of a carry chain adds to its last operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Add,
    Sub,
    ProductLow,
    ProductHigh,
}

/// What an atomic instruction does to its word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    Add,
    Min,
    Max,
    Exchange,
    CompareAndSwap,
}

/// An instruction that lanes carry out together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collective {
    ShuffleIndex,
    ShuffleUp,
    ShuffleDown,
    Ballot,
    Sum,
    Maximum,
    /// `ldmatrix.x4`. Its immediate is an index into the module's tile targets.
    LoadTiles,
    /// Its immediate is an index into the module's matrix operands.
    MatrixProduct,
    SyncWarp,
    SyncBlock,
}

/// `Dot` multiplies its first operand's parts, of `bits` each, by the second's bytes from `first_byte` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Chain {
        term: Term,
        carry_in: bool,
        carry_out: bool,
    },
    Move,
    Add,
    Sub,
    MadLow,
    MadHigh,
    MadWide,
    Div,
    Rem,
    Reciprocal,
    Abs,
    Min,
    Max,
    And,
    Or,
    Xor,
    Not,
    Shl,
    Shr,
    FunnelLeft {
        clamps: bool,
    },
    FunnelRight {
        clamps: bool,
    },
    LeadingZeros,
    FindTopBit {
        as_shift: bool,
    },
    CountOnes,
    Reverse,
    Extract,
    Insert,
    Permute,
    Dot {
        bits: u8,
        first_byte: u8,
        signed_bytes: bool,
    },
    Select,
    Compare {
        less: bool,
        equal: bool,
        greater: bool,
    },
    Convert(Type),
    Load {
        space: Space,
        align: u8,
    },
    Store {
        space: Space,
        align: u8,
    },
    Atomic {
        space: Space,
        update: Update,
    },
    /// `cp.async` of 16 bytes, to its first operand from its second.
    StartCopy,
    CommitCopies,
    /// Ends all but the last so many groups of copies.
    AwaitCopies,
    Jump,
    Call,
    Return,
    Print,
    Trap,
    Together(Collective),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub guard: Slot,
    pub guard_wants: bool,
    pub target: Slot,
    pub sources: [Slot; 4],
    /// An address offset, a jump's destination, or a call's number.
    pub immediate: i32,
}

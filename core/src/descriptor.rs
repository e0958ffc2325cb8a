//! A big integer's width, mode and error policy, and the rules between them.

/// Bits in a limb.
pub const LIMB_BITS: u32 = 32;
/// The widest value.
pub const MAX_BITS: u32 = 32768;
/// The most bits that one lane holds.
pub const MAX_LANE_BITS: u32 = 1024;
/// The lane counts that divide a warp.
pub const LANE_COUNTS: [u32; 6] = [1, 2, 4, 8, 16, 32];

/// Who holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The kernel's lanes, however many they are.
    Auto,
    /// One thread.
    Thread,
    /// This many lanes of a warp.
    Warp(u32),
}

impl Mode {
    /// The lane count that the mode fixes.
    pub fn lanes(self) -> Option<u32> {
        match self {
            Mode::Auto => None,
            Mode::Thread => Some(1),
            Mode::Warp(lanes) => Some(lanes),
        }
    }

    /// Whether the thread-only operations are barred.
    pub fn is_cooperative(self) -> bool {
        self.lanes().is_some_and(|lanes| lanes > 1)
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Mode::Warp(lanes) => write!(formatter, "Warp<{lanes}>"),
            _ => write!(formatter, "{self:?}"),
        }
    }
}

/// What happens when an operation fails. The names are those of the device library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// The instance stops and the run returns an error.
    Report,
    /// Nothing is checked.
    None,
    /// The kernel traps.
    Trap,
    /// The kernel prints the error, then traps.
    PrintTrap,
}

impl Policy {
    /// Every policy.
    pub const ALL: [Policy; 4] = [Policy::Report, Policy::None, Policy::Trap, Policy::PrintTrap];

    /// Whether a failure ends the whole kernel.
    pub fn traps(self) -> bool {
        matches!(self, Policy::Trap | Policy::PrintTrap)
    }
}

impl std::fmt::Display for Policy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "OnError{self:?}")
    }
}

/// `Uint<BITS, Mode, Policy>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    /// The width.
    pub bits: u32,
    /// Who holds a value.
    pub mode: Mode,
    /// What a failure does.
    pub policy: Policy,
}

impl Descriptor {
    /// Whether its width is one, and suits its mode.
    pub fn is_valid(self) -> bool {
        let suits = |lanes: u32| (fewest_lanes(self.bits)..=self.bits / LIMB_BITS).contains(&lanes);
        self.bits.is_multiple_of(LIMB_BITS)
            && (LIMB_BITS..=MAX_BITS).contains(&self.bits)
            && self.mode.lanes().is_none_or(suits)
    }

    /// The type in the device library, for a kernel whose lane count is named `LANES`.
    pub fn cuda_type(self) -> String {
        format!("Uint<{}, LANES, Policy::{:?}>", self.bits, self.policy)
    }
}

impl std::fmt::Display for Descriptor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.mode, self.policy) {
            (Mode::Auto, Policy::Report) => write!(formatter, "Uint<{}>", self.bits),
            (mode, Policy::Report) => write!(formatter, "Uint<{}, {mode}>", self.bits),
            (mode, policy) => write!(formatter, "Uint<{}, {mode}, {policy}>", self.bits),
        }
    }
}

/// The fewest lanes that can hold a value of this width.
pub fn fewest_lanes(bits: u32) -> u32 {
    bits.div_ceil(MAX_LANE_BITS).next_power_of_two()
}

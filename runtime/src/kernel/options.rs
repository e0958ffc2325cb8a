//! What a user may choose for a load.

/// Choices for `load_with`. What is left unset, limbfuse picks. Results never depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadOptions {
    pub(super) batch_size: Option<usize>,
    pub(super) lanes: Option<u32>,
    pub(super) block_size: Option<u32>,
    pub(super) tensor_cores: Option<bool>,
    pub(super) residue_engine: Option<bool>,
    pub(super) without_warpgroups: bool,
    /// Whether a tuning run made the choices.
    pub(super) is_tuned: bool,
}

impl LoadOptions {
    /// The reason for what they fix.
    pub(super) fn authority(self) -> String {
        if self.is_tuned { "a tuning run says so" } else { "the options say so" }.to_owned()
    }

    /// No choices.
    pub fn new() -> LoadOptions {
        LoadOptions::default()
    }

    /// The usual number of instances in a run. A small batch gets more lanes, to keep the card busy,
    /// and compiles no residue engine.
    #[must_use]
    pub fn batch_size(self, instances: usize) -> LoadOptions {
        LoadOptions { batch_size: Some(instances), ..self }
    }

    /// The lanes of `Auto` values: 1, 2, 4, 8, 16 or 32.
    #[must_use]
    pub fn lanes(self, lanes: u32) -> LoadOptions {
        LoadOptions { lanes: Some(lanes), ..self }
    }

    /// The threads in a block: a multiple of 32, up to 1024.
    #[must_use]
    pub fn block_size(self, threads: u32) -> LoadOptions {
        LoadOptions { block_size: Some(threads), ..self }
    }

    /// Keeps products off the tensor cores, and so powers off the residue engine.
    #[must_use]
    pub fn without_tensor_cores(self) -> LoadOptions {
        LoadOptions { tensor_cores: Some(false), ..self }
    }

    /// Sends powers to the residue engine in every batch and at every width that it takes, or in none.
    #[must_use]
    pub fn residue_engine(self, is_used: bool) -> LoadOptions {
        LoadOptions { residue_engine: Some(is_used), ..self }
    }

    /// Gives an sm_90 the form of the residue engine that other GPUs get, so that it can be tested there.
    #[doc(hidden)]
    #[must_use]
    pub fn without_warpgroups(self) -> LoadOptions {
        LoadOptions { without_warpgroups: true, ..self }
    }
}

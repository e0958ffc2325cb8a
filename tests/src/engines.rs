//! Where a test's powers run.

use limbfuse::LoadOptions;

/// Left to itself, a small batch never reaches the residue engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Powers {
    /// In their own kernel, on the integer and tensor engines.
    #[default]
    InPlace,
    /// On the residue engine, in the form that suits the GPU.
    Residue,
    /// On the residue engine, with `mma.sync` even where there is `wgmma`.
    PortableResidue,
}

impl Powers {
    /// Both forms of the residue engine. They differ only on an sm_90, and so not in the simulator.
    pub const RESIDUE_FORMS: [Powers; 2] = [Powers::Residue, Powers::PortableResidue];

    /// What forces this choice.
    pub fn options(self) -> LoadOptions {
        let options: LoadOptions = LoadOptions::new().residue_engine(self != Powers::InPlace);
        if self == Powers::PortableResidue { options.without_warpgroups() } else { options }
    }
}

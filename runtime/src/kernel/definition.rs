//! What the compiler tells the runtime about a kernel.

use std::fmt::Write;

use limbfuse_core::descriptor::Descriptor;
use limbfuse_core::operations::Work;

use super::Shape;
use crate::Error;
use crate::cpu::{Batch, Fault};
use crate::jit::Job;

/// An operation that can fail, its line, and any text that the user gave it.
pub struct Site(pub &'static str, pub u32, pub Option<&'static str>);

/// A rule on the widths of a generic kernel, and whether these widths keep it.
pub struct Requirement(pub bool, pub &'static str);

/// A kernel at the widths that it is loaded with.
pub struct Definition {
    /// As the user wrote it.
    pub name: &'static str,
    /// The file that holds it.
    pub file: &'static str,
    /// CUDA C++.
    pub source: &'static str,
    /// The same kernel in Rust.
    pub on_cpu: fn(&mut Batch<'_>) -> Result<(), Error>,
    /// Indexed by a fault's site.
    pub sites: &'static [Site],
    /// For each site as its CUDA numbers them, the index into `sites`.
    pub device_sites: &'static [u32],
    /// The host's size and alignment for an element of each parameter, then of each output.
    pub layouts: Vec<(usize, usize)>,
    /// Its type arguments.
    pub generics: Vec<Descriptor>,
    /// Checked at load.
    pub requirements: Vec<Requirement>,
    /// The lanes that an explicit mode fixes.
    pub lanes: Option<u32>,
    /// The width of every descriptor that it uses.
    pub widths: Vec<u32>,
    /// The widths at which it multiplies or divides.
    pub busy_widths: Vec<u32>,
    /// The widths at which it multiplies.
    pub multiplied_widths: Vec<u32>,
    /// The heaviest thing that it does.
    pub work: Work,
    /// Whether it has so much code that each function must be assembled on its own.
    pub is_long: bool,
}

impl Definition {
    pub(super) fn job(&self, shape: Shape, architecture: u32) -> Result<Job, Error> {
        Job::new(self.name, self.source_for(shape), architecture, self.is_long)
    }

    fn source_for(&self, shape: Shape) -> String {
        let mut source =
            format!("#define LIMBFUSE_LANES {}\n#define LIMBFUSE_BLOCK_SIZE {}\n", shape.lanes, shape.block_size);
        if shape.tensor_tiles > 0 {
            writeln!(source, "#define LIMBFUSE_TENSOR_TILES {}", shape.tensor_tiles).ok();
        }
        if shape.resident_blocks > 0 {
            writeln!(source, "#define LIMBFUSE_LAUNCH_BOUNDS {}, {}", shape.block_size, shape.resident_blocks).ok();
        }
        for (index, generic) in self.generics.iter().enumerate() {
            writeln!(source, "#define LIMBFUSE_GENERIC_{index} {}", generic.cuda_type()).ok();
        }
        source += self.source;
        for (index, (size, alignment)) in self.layouts.iter().enumerate() {
            let layout: String = format!("Layout<Element{index}>");
            writeln!(source, "static_assert({layout}::SIZE == {size} && {layout}::ALIGN == {alignment});").ok();
        }
        source
    }

    /// A fault that the device reported, with its site numbered as on the CPU.
    pub(super) fn renumbered(&self, fault: Fault) -> Fault {
        Fault { site: self.device_sites.get(fault.site as usize).copied().unwrap_or(u32::MAX), ..fault }
    }

    pub(super) fn error_for(&self, (instance, fault): (usize, Fault)) -> Error {
        let &Site(operation, line, message) =
            self.sites.get(fault.site as usize).unwrap_or(&Site("the kernel", 0, None));
        let error = Error::Arithmetic { instance, error: fault.error, operation, file: self.file, line, message };
        if fault.traps { Error::Trapped(error.to_string()) } else { error }
    }
}

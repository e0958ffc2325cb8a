//! What the compiler tells the runtime about a kernel.

use std::fmt::Write;

use limbfuse_core::descriptor::{Descriptor, fewest_lanes};
use limbfuse_core::kind::Kind;
use limbfuse_core::montgomery::cuda_constants;
use limbfuse_core::operations::Work;
use num_bigint::BigUint;

use super::Kernel;
use crate::Error;
use crate::cpu::Batch;
use crate::fault::{COMBINING, Fault, Places};
use crate::log::Text;
use crate::operands::Pass;
use crate::types::{Field, describe};

/// What a generic kernel is loaded with.
#[derive(Debug)]
pub enum TypeArgument {
    /// For `U: Unsigned`.
    Uint(Descriptor),
    /// For `F: Field`: its name, descriptor and modulus.
    Field(&'static str, Descriptor, BigUint),
    /// For `const N`.
    Number(u64),
}

impl TypeArgument {
    /// For a `#[modulus = ..]` type.
    pub fn of_field<F: Field>() -> TypeArgument {
        TypeArgument::Field(F::__NAME, describe::<F::Uint>(), F::MODULUS.into())
    }

    /// On one line.
    fn in_cuda(&self) -> String {
        match self {
            TypeArgument::Uint(descriptor) => descriptor.cuda_type(),
            TypeArgument::Field(_, descriptor, modulus) => cuda_constants(*descriptor, modulus).replace('\n', ""),
            TypeArgument::Number(number) => format!("{number}ull"),
        }
    }
}

impl std::fmt::Display for TypeArgument {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            TypeArgument::Uint(descriptor) => descriptor.fmt(formatter),
            TypeArgument::Field(name, ..) => name.fmt(formatter),
            TypeArgument::Number(number) => number.fmt(formatter),
        }
    }
}

/// A rule on the widths of a generic kernel, and whether these widths keep it.
pub struct Requirement(pub bool, pub &'static str);

/// Operations of one kind and width.
#[derive(Clone, Copy)]
pub struct Task {
    /// The kind.
    pub work: Work,
    /// The width.
    pub bits: u32,
    /// Whether they include products.
    pub multiplies: bool,
    /// For powers, the most that an exponent has.
    pub exponent_bits: u32,
    /// The queue that these powers go to when the kernel runs in stages.
    pub queue: Option<usize>,
    /// About how many an instance does.
    pub times: f64,
}

/// The same kernel, split at its powers.
pub struct Stages {
    /// CUDA C++.
    pub source: &'static str,
    /// The width of each queue's exponents.
    pub exponent_widths: Vec<u32>,
    /// Whether each queue's powers are of secrets, which have one modulus.
    pub are_secret: &'static [bool],
    /// How often an instance can pause, or `None` where a loop decides that.
    pub most_pauses: Option<u32>,
    /// The values other than scalars that its code moves at all pauses together.
    pub moves: usize,
    /// What a paused instance saves is at most this, and that many of its widest number.
    pub stack_bytes: u64,
    /// See `stack_bytes`.
    pub generics_on_stack: u64,
}

/// The function with which a kernel combines its values.
pub struct Combiner {
    /// CUDA C++ for its passes. `None` where the body is fused, and the kernel's own source does those.
    pub source: Option<&'static str>,
    /// One pass in Rust.
    pub on_cpu: fn(&mut Batch<'_>, &Pass) -> Result<(), Error>,
    /// Its number among the callers in the kernel's places.
    pub root: u32,
    /// Whether it has neither a loop nor a product.
    pub is_light: bool,
}

/// A kernel at the widths that it is loaded with.
pub struct Definition {
    /// As the user wrote it.
    pub name: &'static str,
    /// What it does with its instances.
    pub kind: Kind,
    /// `None` for a kind that combines nothing.
    pub combiner: Option<Combiner>,
    /// The size of each array that a block shares.
    pub scratch_sizes: Vec<usize>,
    /// CUDA C++.
    pub source: &'static str,
    /// The same kernel in Rust.
    pub on_cpu: fn(&mut Batch<'_>) -> Result<(), Error>,
    /// Those of its block.
    pub places: &'static Places,
    /// Its number among the callers there.
    pub root: u32,
    /// What it can show, as its CUDA numbers that.
    pub texts: Vec<Text>,
    /// For each site as its CUDA numbers them, the block's number.
    pub device_sites: &'static [u32],
    /// The host's size and alignment for an element of each parameter, then of each output.
    pub layouts: Vec<(usize, usize)>,
    /// Its type arguments.
    pub generics: Vec<TypeArgument>,
    /// Checked at load.
    pub requirements: Vec<Requirement>,
    /// The lanes that an explicit mode fixes.
    pub lanes: Option<u32>,
    /// The width of every descriptor that it uses.
    pub widths: Vec<u32>,
    /// What takes its time.
    pub tasks: Vec<Task>,
    /// `None` if it has no power that the residue engine could take.
    pub stages: Option<Stages>,
    /// Whether it has so much code that each function must be assembled on its own.
    pub is_long: bool,
    /// Whether it has a loop or a power.
    pub runs_long: bool,
    /// Whether any value in it is secret.
    pub has_secrets: bool,
}

/// A kernel's struct, as `bigint_kernel!` declares it. Nothing else implements this.
pub trait Loadable: Sized {
    #[doc(hidden)]
    fn __definition() -> Definition;
    #[doc(hidden)]
    fn __wrap(kernel: Kernel) -> Self;
}

impl Definition {
    /// One of its sources, at its type arguments.
    pub(super) fn instantiated(&self, generic_source: &str) -> String {
        let mut source = String::new();
        for (index, generic) in self.generics.iter().enumerate() {
            writeln!(source, "#define LIMBFUSE_GENERIC_{index} {}", generic.in_cuda()).ok();
        }
        source += generic_source;
        for (index, (size, alignment)) in self.layouts.iter().enumerate() {
            let layout: String = format!("Layout<Element{index}>");
            writeln!(source, "static_assert({layout}::SIZE == {size} && {layout}::ALIGN == {alignment});").ok();
        }
        source
    }

    /// Of a kernel that gathers its values.
    pub(super) fn value_size(&self) -> usize {
        self.layouts.last().map_or(1, |layout| layout.0)
    }

    /// A fault that the device reported, with its site numbered as on the CPU.
    pub(super) fn renumbered(&self, fault: Fault) -> Fault {
        Fault { site: self.device_sites.get(fault.site as usize).copied().unwrap_or(u32::MAX), ..fault }
    }

    /// The lanes that explicit modes fix, with those of the fields that it is loaded with. An `Err` says why there are none.
    pub(super) fn fixed_lanes(&self) -> Result<Option<u32>, String> {
        let mut fixed: Option<u32> = self.lanes;
        for generic in &self.generics {
            let TypeArgument::Field(name, Descriptor { mode, .. }, _) = generic else { continue };
            let Some(own) = mode.lanes() else { continue };
            if *fixed.get_or_insert(own) != own || self.widths.iter().any(|&bits| fewest_lanes(bits) > own) {
                return Err(format!(
                    "`{name}` is `{mode}`, and its other values need other lanes; make the field's descriptor `Auto`"
                ));
            }
        }
        Ok(fixed)
    }

    pub(super) fn error_for(&self, (instance, fault): (usize, Fault), text: Option<String>) -> Error {
        let root: u32 =
            self.combiner.as_ref().filter(|_| instance >= COMBINING).map_or(self.root, |combiner| combiner.root);
        let error: Error = self.places.error(root, (instance % COMBINING, fault), text);
        if fault.traps { Error::Trapped(error.to_string()) } else { error }
    }
}

//! The CUDA of the residue engine's kernels. Each is one call into `core/cuda/limbfuse/stages`.

use super::tables::{table_bytes, value_bytes};
use super::{Moduli, Shape};

/// A kernel of the engine. They run in this order.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Survey,
    Rebase,
    Enter,
    Absorb,
    Raise(Moduli),
    RaiseSecretly,
    Leave,
}

impl Step {
    /// Those of a queue.
    pub fn all(is_secret: bool) -> &'static [Step] {
        use Step::*;
        if is_secret {
            &[Rebase, Enter, Absorb, RaiseSecretly, Leave]
        } else {
            &[Survey, Enter, Absorb, Raise(Moduli::One), Raise(Moduli::Own), Leave]
        }
    }

    /// That of its header and its function.
    fn name(self) -> &'static str {
        match self {
            Step::Survey => "survey",
            Step::Rebase => "rebase",
            Step::Enter => "enter",
            Step::Absorb => "absorb",
            Step::Raise(_) => "raise",
            Step::RaiseSecretly => "raise_secretly",
            Step::Leave => "leave",
        }
    }

    /// Whether it runs on the tensor cores, with matrices in shared memory.
    pub fn multiplies_matrices(self) -> bool {
        !matches!(self, Step::Survey | Step::Rebase | Step::Absorb)
    }

    /// Whose shape it takes.
    pub fn moduli(self) -> Moduli {
        if let Step::Raise(moduli) = self { moduli } else { Moduli::One }
    }

    pub fn source(self, shape: Shape) -> String {
        let (Shape { groups, chunk, ring, threads, blocks, .. }, name) = (shape, self.name());
        let arguments: &str = match self {
            Step::Raise(Moduli::One) => "<InMatrix>",
            Step::Raise(Moduli::Own) if shape.holds_moduli => "<Residues>",
            Step::Raise(Moduli::Own) => "<InMemory>",
            _ => "",
        };
        let mut chunks: Vec<usize> = vec![(groups - 1) % chunk + 1, chunk];
        chunks.dedup();
        let products: String = chunks.into_iter().map(|chunk| warpgroup_product(groups, chunk)).collect();
        format!(
            "#define LIMBFUSE_RESIDUE_GROUPS {groups}\n#define LIMBFUSE_RESIDUE_CHUNK {chunk}\n\
             #define LIMBFUSE_RESIDUE_RING {ring}\n#define LIMBFUSE_BLOCK_SIZE {threads}\n\
             #define LIMBFUSE_SHARED_BYTES {}\n#define LIMBFUSE_RESIDUE_TABLE_BYTES {}\n\
             #define LIMBFUSE_RESIDUE_VALUE_BYTES {}\n#define LIMBFUSE_WARPGROUP_PRODUCTS {products}\n\
             #include \"limbfuse/stages/{name}.cuh\"\n\
             using namespace limbfuse::detail;\nusing namespace residue_engine;\n\
             extern \"C\" __global__ void __launch_bounds__({threads}, {blocks}) limbfuse_kernel(const Queue queue) {{\n  \
             {name}{arguments}(queue);\n}}\n",
            shape.shared_bytes(),
            table_bytes(groups),
            value_bytes(groups),
        )
    }
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<String>>().join(",")
}

/// `warpgroup_product` of `extension.cuh`. Its operands are the sums, both rows of each group, and the descriptor.
fn warpgroup_product(groups: usize, chunk: usize) -> String {
    let (sums, columns) = (8 * chunk, 16 * chunk);
    let step = |step: usize| {
        // Past the last group the matrix is zero, so any words will do.
        let factor: String = list(4, |k| format!("%{}", sums + 2 * (2 * step + k / 2).min(groups - 1) + k % 2));
        // A step is two tiles, or 16 of the descriptor's units, further on. The first overwrites the sums.
        format!(
            "add.s64 b,%{},{}; wgmma.mma_async.sync.aligned.m64n{columns}k32.s32.u8.u8 {{{}}},{{{factor}}},b,{};",
            sums + 2 * groups,
            16 * step,
            list(sums, |k| format!("%{k}")),
            step.min(1),
        )
    };
    format!(
        "LIMBFUSE_INLINE void warpgroup_product(u32 (&sums)[{sums}], const Words& x, u64 descriptor) {{ \
         asm volatile(\"{{.reg .b64 b; wgmma.fence.sync.aligned; {} wgmma.commit_group.sync.aligned; \
         wgmma.wait_group.sync.aligned 0;}}\" : {} : {}, \"l\"(descriptor) : \"memory\"); }} ",
        (0..groups.div_ceil(2)).map(step).collect::<String>(),
        list(sums, |k| format!("\"=r\"(sums[{k}])")),
        list(2 * groups, |k| format!("\"r\"(x[{}][{}])", k % 2, k / 2)),
    )
}

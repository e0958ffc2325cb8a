//! Random programs that are both plain Rust and kernels, so that rustc says what each must answer.

mod attributes;
mod calls;
mod control;
mod enums;
mod fragments;
mod holders;
mod items;
mod library;
mod loops;
mod methods;
mod observers;
mod output;
mod patterns;
mod places;
mod references;
mod scope;
mod statements;
mod syntax;
mod types;
mod values;

pub use output::write;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The only text that the plain side lacks.
const KERNEL: &str = "#[kernel] ";
const UNROLL: &str = "#[unroll] ";
/// One seed in this many makes a long kernel.
const LONG_PERIOD: u64 = 16;

struct Generator {
    random: ChaCha8Rng,
    last_number: usize,
    /// Few, so that values of one type meet often.
    aggregates: Vec<types::Type>,
    observed: Vec<types::Type>,
    functions: Vec<items::Function>,
    /// Helpers that may still be made for one call.
    spare_helpers: usize,
    items: Vec<String>,
    /// The structs that have `+`, `-`, `+=`, and a `u32` times them.
    with_operators: Vec<types::Type>,
    scope: scope::Scope,
    in_macro: bool,
    /// Whether the text being generated is an argument of the macro.
    in_fragment: bool,
    fragments: Vec<fragments::Fragment>,
}

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.random.random_range(0..end)
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn numbered(&mut self, stem: &str) -> String {
        self.last_number += 1;
        format!("{stem}{}", self.last_number)
    }
}

/// One program, as the contents of a module each way.
struct Sources {
    plain: String,
    kernel: String,
}

fn sources(seed: u64) -> Sources {
    let mut generator = Generator {
        random: ChaCha8Rng::seed_from_u64(seed),
        last_number: 0,
        aggregates: Vec::new(),
        observed: Vec::new(),
        functions: Vec::new(),
        spare_helpers: 2,
        items: vec![library::IMPORTS.to_owned()],
        with_operators: Vec::new(),
        scope: scope::Scope::new(types::UNIT),
        in_macro: seed % 3 == 1,
        in_fragment: false,
        fragments: Vec::new(),
    };
    generator.program(seed % LONG_PERIOD == LONG_PERIOD - 1);
    let items = generator.items.concat();
    let library = library::items();
    let plain = generator.expanding_to(&items).replace(KERNEL, "").replace(UNROLL, "");
    let kernel = generator.expanding_to(&format!("limbfuse::bigint_kernel! {{\n{items}}}\n"));
    Sources {
        plain: syntax::indented(&format!("mod library {{\nuse crate::Result;{library}}}\n{plain}")),
        kernel: syntax::indented(&format!("mod library {{\nlimbfuse::bigint_kernel! {{{library}}}\n}}\n{kernel}")),
    }
}

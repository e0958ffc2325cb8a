//! Emits a kernel as CUDA C++ over the device library.
//!
//! Every name has a letter and a number before the user's own, so that none is a keyword or a macro.

mod entry;
mod functions;
mod pauses;
mod types;
mod values;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use limbfuse_core::descriptor::fewest_lanes;
use syn::Ident;

use crate::ir::{Form, Kernel, Program};
use crate::types::Type;
use functions::{InstanceUse, instance_uses};

/// A generic kernel's source compiles alone, at this width, until the runtime names another.
const DEFAULT_GENERIC: &str = "Uint<1024, LANES>";

#[derive(PartialEq, Eq, Hash)]
enum Declaration {
    Type(Type),
    Constant(usize),
    /// By its text after the name.
    Operation(String),
}

struct Emitter<'a> {
    program: &'a Program,
    kernel: &'a Kernel,
    form: Form,
    instance_uses: Vec<InstanceUse>,
    /// Numbered as the kernel comes to them, so that an edit elsewhere in the block leaves its source alone.
    names: RefCell<HashMap<Declaration, String>>,
    /// Each after those that it names.
    declarations: RefCell<Vec<String>>,
    /// The types whose layout is asserted.
    asserted: RefCell<HashSet<Type>>,
}

pub fn emit(program: &Program, kernel: &Kernel, form: Form) -> String {
    let (names, declarations, asserted) = Default::default();
    let emitter = Emitter {
        program,
        kernel,
        form,
        instance_uses: instance_uses(&kernel.device.functions),
        names,
        declarations,
        asserted,
    };
    let stored: String = emitter.stored_types();
    let functions: Vec<String> = (0..kernel.device.functions.len()).map(|id| emitter.function(id)).collect();
    let entry: String = emitter.entry();
    [vec![prelude(program, kernel, form)], emitter.declarations.take(), vec![stored], functions, vec![entry]]
        .concat()
        .join("\n")
}

fn prelude(program: &Program, kernel: &Kernel, form: Form) -> String {
    let lanes_needed = |ty: &Type| if let Type::Uint(descriptor) = ty { fewest_lanes(descriptor.bits) } else { 1 };
    let lanes = kernel.lanes.or(kernel.descriptors.iter().map(lanes_needed).max()).unwrap_or(1);
    let default =
        |name: &str, value: &str| format!("#ifndef LIMBFUSE_{name}\n#define LIMBFUSE_{name} {value}\n#endif\n");
    let mut text = default("LANES", &lanes.to_string()) + &default("BLOCK_SIZE", "128");
    text += &default("LAUNCH_BOUNDS", "LIMBFUSE_BLOCK_SIZE");
    let mut generics = String::new();
    for generic in &program.functions[kernel.function].generics {
        text += &default(&format!("GENERIC_{}", generic.index), DEFAULT_GENERIC);
        generics +=
            &format!("using {} = LIMBFUSE_GENERIC_{};\n", name('G', generic.index, &generic.name), generic.index);
    }
    if let Some(size) = kernel.device.largest_inline_product {
        text += &format!("#define LIMBFUSE_LARGEST_INLINE_PRODUCT {size}\n");
    }
    if kernel.device.shares_loops {
        text += "#define LIMBFUSE_INLINE_LOOPS false\n";
    }
    let header: &str = if form == Form::Staged { "pauses" } else { "kernel" };
    format!(
        "{text}#include \"limbfuse/generated/{header}.cuh\"\n\n\
         using namespace limbfuse;\nusing namespace limbfuse::detail;\nconstexpr int LANES = LIMBFUSE_LANES;\n{generics}"
    )
}

fn name(kind: char, id: usize, written: &Ident) -> String {
    let plain: String = written.to_string().chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    format!("{kind}{id}_{plain}")
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// `<a, b>`, or nothing for no items.
fn angled(items: impl IntoIterator<Item = String>) -> String {
    let inside = list(items);
    if inside.is_empty() { inside } else { format!("<{inside}>") }
}

fn words(limbs: impl IntoIterator<Item = u32>) -> String {
    list(limbs.into_iter().map(|limb| format!("{limb:#x}u")))
}

impl Emitter<'_> {
    /// Its name. The first time, `declare` gives its text under that name.
    fn declared(
        &self,
        declaration: Declaration,
        kind: char,
        written: &Ident,
        declare: impl FnOnce(&str) -> String,
    ) -> String {
        if let Some(known) = self.names.borrow().get(&declaration) {
            return known.clone();
        }
        let own: String = name(kind, self.names.borrow().len(), written);
        self.names.borrow_mut().insert(declaration, own.clone());
        let text: String = declare(&own);
        self.declarations.borrow_mut().push(text);
        own
    }
}

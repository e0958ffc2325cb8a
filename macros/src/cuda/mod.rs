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
use std::rc::Rc;

use limbfuse_core::descriptor::{Descriptor, Mode, Policy, fewest_lanes};
use limbfuse_core::kind::Kind;
use limbfuse_core::montgomery::cuda_constants;
use syn::Ident;

use crate::ir::{Form, Function, Id, Kernel, Program, Site};
use crate::types::{Bound, Type};
use functions::{InstanceUse, instance_uses};

/// A generic kernel's source compiles alone, with these, until the runtime names others.
const DEFAULT_UINT: &str = "Uint<1024, LANES>";
const DEFAULT_NUMBER: &str = "32";
const DEFAULT_FIELD: Descriptor = Descriptor { bits: 64, mode: Mode::Auto, policy: Policy::Report };
const DEFAULT_MODULUS: u64 = 0xffff_ffff_0000_0001;

#[derive(PartialEq, Eq, Hash)]
enum Declaration {
    Type(Type),
    Constant(Id),
    /// By its text after the name.
    Operation(String),
}

struct Emitter<'a> {
    program: &'a Program,
    kernel: &'a Kernel,
    /// The kernel's function as the host has it.
    declared: &'a Function,
    form: Form,
    site_numbers: HashMap<&'a Rc<Site>, usize>,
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
        declared: &program.instances[kernel.instance.expect("a valid kernel has an instance")],
        form,
        site_numbers: kernel.device.sites.iter().zip(0..).collect(),
        instance_uses: instance_uses(&kernel.device.functions),
        names,
        declarations,
        asserted,
    };
    let stored: String = emitter.stored_types();
    let (combining, all): (usize, usize) = (kernel.device.halves().0.len(), kernel.device.functions.len());
    let needed: std::ops::Range<usize> = match form {
        Form::Combining => 0..if kernel.device.is_fused() { all } else { combining },
        _ => combining..all,
    };
    let functions: Vec<String> = needed.map(|id| emitter.function(id)).collect();
    let entry: String = if form == Form::Combining { emitter.combining_entry() } else { emitter.entry() };
    [vec![prelude(program, kernel, form)], emitter.declarations.take(), vec![stored], functions, vec![entry]]
        .concat()
        .join("\n")
}

fn prelude(program: &Program, kernel: &Kernel, form: Form) -> String {
    let lanes_needed = |ty: &Type| if let Type::Uint(descriptor) = ty { fewest_lanes(descriptor.bits) } else { 1 };
    let lanes = kernel.lanes.or(kernel.descriptors.iter().map(lanes_needed).max()).unwrap_or(1);
    let default =
        |name: &str, value: &str| format!("#ifndef LIMBFUSE_{name}\n#define LIMBFUSE_{name} {value}\n#endif\n");
    let threads: u32 = if let Kind::Block(size) = program.functions[kernel.function].kind { size * lanes } else { 128 };
    let mut text = default("LANES", &lanes.to_string()) + &default("BLOCK_SIZE", &threads.to_string());
    text += &default("LAUNCH_BOUNDS", "LIMBFUSE_BLOCK_SIZE");
    let mut generics = String::new();
    for generic in &program.functions[kernel.function].generics {
        let (given, own) = (format!("GENERIC_{}", generic.index), name('G', generic.index, &generic.name));
        let (value, declaration): (String, String) = match generic.bound {
            Bound::Field => (
                cuda_constants(DEFAULT_FIELD, &DEFAULT_MODULUS.into()).replace('\n', ""),
                format!("struct {own}_constants LIMBFUSE_{given};\nusing {own} = Field<{own}_constants>;\n"),
            ),
            Bound::Number(_) => (DEFAULT_NUMBER.to_owned(), format!("constexpr u64 {own} = LIMBFUSE_{given};\n")),
            _ => (DEFAULT_UINT.to_owned(), format!("using {own} = LIMBFUSE_{given};\n")),
        };
        text += &default(&given, &value);
        generics += &declaration;
    }
    if let Some(size) = kernel.device.largest_inline_product {
        text += &format!("#define LIMBFUSE_LARGEST_INLINE_PRODUCT {size}\n");
    }
    if kernel.device.has_secrets {
        text += "#define LIMBFUSE_CONSTANT_TIME\n";
    }
    if kernel.device.shares_loops {
        text += "#define LIMBFUSE_INLINE_LOOPS false\n";
    }
    let header: &str = match form {
        Form::Whole => "kernel",
        Form::Staged => "pauses",
        Form::Combining => "combining",
    };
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

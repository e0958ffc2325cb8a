//! Emits a kernel as CUDA C++ over the device library.
//!
//! Every name has a letter and a number before the user's own, so that none is a keyword or a macro.

mod entry;
mod functions;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;

use limbfuse_core::descriptor::fewest_lanes;
use limbfuse_core::montgomery::{m_prime, to_form};
use num_bigint::BigUint;
use syn::Ident;

use crate::ir::{Kernel, Program};
use crate::types::{Generic, Scalar, Type};

/// A generic kernel's source compiles alone, at this width, until the runtime names another.
const DEFAULT_GENERIC: &str = "Uint<1024, LANES>";

/// The declarations that the code so far has named. Others may not compile at this kernel's lanes.
#[derive(Default)]
struct Used {
    constants: BTreeSet<usize>,
    structs: BTreeSet<usize>,
    fields: BTreeSet<usize>,
}

struct Emitter<'a> {
    program: &'a Program,
    used: RefCell<Used>,
}

pub fn emit(program: &Program, kernel: &Kernel) -> String {
    let emitter = Emitter { program, used: RefCell::default() };
    let functions: Vec<String> = kernel.reached.iter().map(|&id| emitter.function(id)).collect();
    let entry = emitter.entry(kernel.function, kernel.work);
    let constants = emitter.declarations(|used| &mut used.constants, Emitter::constant);
    let structs = emitter.declarations(|used| &mut used.structs, Emitter::structure);
    let fields = emitter.declarations(|used| &mut used.fields, Emitter::field);
    [vec![prelude(program, kernel)], fields, structs, constants, functions, vec![entry]].concat().join("\n")
}

fn prelude(program: &Program, kernel: &Kernel) -> String {
    let lanes_needed = |ty: &Type| if let Type::Uint(descriptor) = ty { fewest_lanes(descriptor.bits) } else { 1 };
    let lanes = kernel.lanes.or(kernel.descriptors.iter().map(lanes_needed).max()).unwrap_or(1);
    let default =
        |name: &str, value: &str| format!("#ifndef LIMBFUSE_{name}\n#define LIMBFUSE_{name} {value}\n#endif\n");
    let mut text = default("LANES", &lanes.to_string()) + &default("BLOCK_SIZE", "128");
    text += &default("LAUNCH_BOUNDS", "LIMBFUSE_BLOCK_SIZE");
    for generic in &program.functions[kernel.function].generics {
        text += &default(&format!("GENERIC_{}", generic.index), DEFAULT_GENERIC);
    }
    let Kernel { product_sites, loop_sites, .. } = kernel;
    format!(
        "{text}#define LIMBFUSE_PRODUCT_SITES {}\n#define LIMBFUSE_LOOP_SITES {loop_sites}\n\
         #include \"limbfuse/kernel.cuh\"\n\n\
         using namespace limbfuse;\nusing namespace limbfuse::detail;\nconstexpr int LANES = LIMBFUSE_LANES;\n",
        // The library multiplies this by a product's size, in an `int`.
        product_sites.min(&(1 << 16))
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

fn template(generics: &[Generic], deduced: impl Iterator<Item = String>) -> String {
    let names = generics.iter().map(|generic| name('G', generic.index, &generic.name)).chain(deduced);
    let parameters = angled(names.map(|name| format!("class {name}")));
    if parameters.is_empty() { parameters } else { format!("template {parameters} ") }
}

fn words(limbs: impl IntoIterator<Item = u32>) -> String {
    list(limbs.into_iter().map(|limb| format!("{limb:#x}u")))
}

impl Emitter<'_> {
    /// Last first, since a declaration may name earlier ones.
    fn declarations(
        &self,
        set: fn(&mut Used) -> &mut BTreeSet<usize>,
        declare: fn(&Self, usize) -> String,
    ) -> Vec<String> {
        let next = || set(&mut self.used.borrow_mut()).pop_last();
        let mut all: Vec<String> = std::iter::from_fn(next).map(|id| declare(self, id)).collect();
        all.reverse();
        all
    }

    fn ty(&self, ty: &Type) -> String {
        let children = || ty.children().iter().map(|child| self.ty(child));
        match ty {
            Type::Scalar(Scalar::Usize) => "u64".to_owned(),
            Type::Scalar(scalar) => scalar.name(),
            Type::Uint(descriptor) => descriptor.cuda_type(),
            Type::Wrapped(wrapper, _) => format!("{wrapper:?}<{}>", list(children())),
            Type::Field(id, _) => {
                self.used.borrow_mut().fields.insert(*id);
                name('F', *id, &self.program.fields[*id].header.name)
            }
            Type::Generic(generic) => name('G', generic.index, &generic.name),
            Type::UintOf(_) => format!("typename {}::U", list(children())),
            Type::Array(_, len) => format!("Array<{}, {len}>", list(children())),
            Type::Slice(_) => format!("Table<{}, LANES>", list(children())),
            Type::Struct(id, _) => {
                self.used.borrow_mut().structs.insert(*id);
                name('S', *id, &self.program.structs[*id].header.name) + &angled(children())
            }
            Type::Result(_) => format!("Result<{}>", list(children())),
            Type::ArithError => "ArithError".to_owned(),
            Type::Tuple(_) | Type::Error | Type::Never | Type::Unknown(_) => format!("Tuple<{}>", list(children())),
        }
    }

    fn structure(&self, id: usize) -> String {
        let declared = &self.program.structs[id];
        let parts = list(declared.fields.iter().map(|field| self.ty(&field.ty)));
        let head = template(&declared.generics, std::iter::empty());
        format!("{head}using {} = Tuple<{parts}>;\n", name('S', id, &declared.header.name))
    }

    fn field(&self, id: usize) -> String {
        let field = &self.program.fields[id];
        let (modulus, bits) = (&field.modulus, field.descriptor.bits);
        let r = to_form(&BigUint::from(1u32), modulus, bits);
        let function = |name: &str, value: &BigUint| {
            format!(
                "  static LIMBFUSE_INLINE U {name}() {{ return literal<U, {}>(); }}\n",
                words(value.to_u32_digits())
            )
        };
        let functions =
            function("modulus", modulus) + &function("r", &r) + &function("r_squared", &to_form(&r, modulus, bits));
        let (constants, uint) = (name('M', id, &field.header.name), field.descriptor.cuda_type());
        format!(
            "struct {constants} {{\n  using U = {uint};\n  static constexpr u32 M_PRIME = {:#x}u;\n  \
             static constexpr bool SPARE_BIT = {};\n  static constexpr u64 GAP = {:#x}ull;\n{functions}}};\nusing {} = Field<{constants}>;\n",
            m_prime(modulus.iter_u32_digits().next().unwrap_or(1)),
            modulus.bits() < u64::from(bits),
            u64::try_from((BigUint::from(1u32) << bits) - modulus).unwrap_or(0),
            name('F', id, &field.header.name),
        )
    }
}

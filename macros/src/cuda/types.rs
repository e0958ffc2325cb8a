//! Types in CUDA, and the assertions that NVRTC lays them out as the compiler did.

use limbfuse_core::descriptor::LIMB_BITS;
use limbfuse_core::montgomery::cuda_constants;

use super::{Declaration, Emitter, list, name};
use crate::types::{Derivation, Scalar, Type};

impl Emitter<'_> {
    /// Whether this is a number that only a constant has. It takes room there, but may not fit the kernel's lanes.
    pub(super) fn is_only_stored(&self, ty: &Type) -> bool {
        matches!(ty, Type::Uint(_) | Type::Field(..))
            && ty.uint().is_some_and(|uint| !self.kernel.descriptors.contains(&uint))
    }

    pub(super) fn ty(&self, ty: &Type) -> String {
        let children = || list(ty.children().iter().map(|child| self.ty(child)));
        match ty {
            Type::Uint(descriptor) | Type::Field(_, descriptor) if self.is_only_stored(ty) => {
                format!("Array<u32, {}>", descriptor.bits / LIMB_BITS)
            }
            Type::Scalar(Scalar::Usize) => "u64".to_owned(),
            Type::Scalar(scalar) | Type::Atomic(scalar) => scalar.name().to_owned(),
            Type::Uint(descriptor) => descriptor.cuda_type(),
            Type::Wrapped(wrapper, _) => format!("{}<{}>", wrapper.name(), children()),
            Type::Field(id, descriptor) => {
                self.declared(Declaration::Type(ty.clone()), 'F', &self.program.fields[*id].header.name, |name| {
                    let constants: String = cuda_constants(*descriptor, &self.program.fields[*id].modulus);
                    format!("struct {name}_constants {constants};\nusing {name} = Field<{name}_constants>;\n")
                })
            }
            Type::Struct(id, _) => {
                self.declared(Declaration::Type(ty.clone()), 'S', &self.program.structs[*id].header.name, |name| {
                    format!(
                        "using {name} = Tuple<{}>;\n",
                        list(self.program.parts(ty).iter().map(|part| self.ty(part)))
                    )
                })
            }
            Type::Generic(generic) => name('G', generic.index, &generic.name),
            Type::Array(_, len) => format!("Array<{}, {}>", children(), self.ty(len)),
            Type::Number(number) => number.to_string(),
            Type::Derived(Derivation::Uint, _) => format!("{}::U", children()),
            Type::Derived(Derivation::Double, _) => format!("TwiceAsWide<{}>", children()),
            Type::Derived(Derivation::Half, _) => format!("HalfAsWide<{}>", children()),
            Type::Derived(Derivation::Bytes, _) => format!("{}::SIZE", children()),
            Type::Derived(Derivation::Width, _) => format!("Uint<{}, LANES>", children()),
            Type::Slice(_) => format!("Table<{}, LANES>", children()),
            Type::Result(_) => format!("Result<{}>", children()),
            Type::ArithError => "ArithError".to_owned(),
            Type::Tuple(_) => format!("Tuple<{}>", children()),
            Type::Associated(..) | Type::Reference(..) | Type::Error | Type::Never | Type::Unknown(_) => {
                unreachable!("the passes leave no such type")
            }
        }
    }

    /// For the structs and tuples in a type that lies in memory, but for those that have theirs.
    pub(super) fn layout_assertions(&self, ty: &Type) -> String {
        if !self.asserted.borrow_mut().insert(ty.clone()) {
            return String::new();
        }
        let mut text: String = self.program.inner_types(ty).iter().map(|part| self.layout_assertions(part)).collect();
        if matches!(ty, Type::Struct(..) | Type::Tuple(_) | Type::Result(_)) && !ty.is_generic() {
            let (spelt, (offsets, (size, alignment))) = (self.ty(ty), self.program.laid_out(ty));
            text += &format!("static_assert({spelt}::SIZE == {size} && {spelt}::ALIGN == {alignment});\n");
            for (position, offset) in offsets.iter().enumerate().skip(1) {
                text += &format!("static_assert({spelt}::OFFSET<{position}> == {offset});\n");
            }
        }
        text
    }

    /// The runtime asserts that each of these has the host's layout, at the widths that it loads.
    pub(super) fn stored_types(&self) -> String {
        let declare = |(position, ty): (usize, &Type)| {
            format!("{}using Element{position} = {};\n", self.layout_assertions(ty), self.ty(ty))
        };
        self.declared.stored_types().enumerate().map(declare).collect()
    }
}

//! Checks what a kernel's kind asks of its signature.

use limbfuse_core::kind::{Kind, MAX_BLOCK_THREADS, MAX_SHARED_BYTES};
use proc_macro2::Span;
use syn::{Attribute, FnArg, Ident};

use super::{Checker, Scope};
use crate::ir::{Function, Parameter, Passing, Reference};
use crate::parse::{WrittenKind, find_attribute, kernel_kind};
use crate::types::{Bound, Type};

const WARP_THREADS: u32 = 32;

pub fn is_marked_shared(input: &FnArg) -> bool {
    matches!(input, FnArg::Typed(typed) if find_attribute(&typed.attrs, "shared").is_some())
}

/// The last parameter of a `reduce_by_key` kernel, which its body cannot name.
pub fn count_of_keys(span: Span) -> Parameter {
    let (name, reference, passing) = (Ident::new("keys", span), Reference::Shared, Passing::Value);
    Parameter { name, ty: Type::USIZE, reference, passing, is_scratch: false, span }
}

impl Checker<'_> {
    pub fn kind(&mut self, attribute: &Attribute, scope: &Scope) -> Kind {
        let size = match kernel_kind(attribute) {
            None => return Kind::Map,
            Some(WrittenKind::Plain(kind) | WrittenKind::Combining(kind, _)) => return kind,
            Some(WrittenKind::Block(size)) => size,
        };
        let is_possible =
            |size: u64| size.is_multiple_of(WARP_THREADS.into()) && (1..=MAX_BLOCK_THREADS.into()).contains(&size);
        match self.number(&size, scope) {
            Type::Number(size) if is_possible(size) => return Kind::Block(size as u32),
            Type::Error => {}
            _ => {
                let rule: String = format!("a multiple of {WARP_THREADS}, up to {MAX_BLOCK_THREADS}");
                self.error(size, format!("a block's size is a literal or a `const` that is {rule}"));
            }
        }
        Kind::Block(WARP_THREADS)
    }

    /// The result of a kernel of this kind, or `Type::Error`.
    pub fn kernel_result(&mut self, kind: Kind, result: Type, written: &syn::Signature) -> Type {
        let syn::ReturnType::Type(_, at) = &written.output else {
            let problem: &str = "this kind of kernel gathers what its instances return, so it needs a result";
            return if kind.gathers() { self.error(&written.ident, problem) } else { result };
        };
        match (kind, &result) {
            (_, Type::Error) => result,
            (Kind::Filter, _) => match result.optional_value() {
                Some(value) if self.storable(value.clone(), at) != Type::Error => result,
                Some(_) => Type::Error,
                None => self.error(at, "a filter returns `Option<T>`, and keeps the values that are `Some`"),
            },
            (Kind::ReduceByKey, ty) if !matches!(ty, Type::Tuple(pair) if pair.len() == 2 && pair[0] == Type::U32) => {
                self.error(at, "a `reduce_by_key` kernel returns `(u32, T)`, which is a key and a value")
            }
            (Kind::Map | Kind::Block(_) | Kind::ReduceByKey, Type::Tuple(parts)) => {
                Type::Tuple(parts.iter().map(|part| self.storable(part.clone(), at)).collect())
            }
            _ => self.storable(result, at),
        }
    }

    pub fn check_kernel(&mut self, kernel: &Function) {
        let is_limited = |index: usize| {
            kernel
                .predicates
                .iter()
                .any(|each| each.arguments[0].mentions(&|ty| matches!(ty, Type::Generic(own) if own.index == index)))
        };
        for generic in kernel.generics.iter().filter(|generic| generic.bound == Bound::Any || is_limited(generic.index))
        {
            self.error(&generic.name, "a kernel's parameter is `Unsigned`, `Field` or `const`, with no other bound; put the code in a generic helper, and write a kernel for each type");
        }
        for parameter in kernel.parameters.iter().filter(|parameter| parameter.may_race() && !kernel.is_unsafe) {
            let instead: &str = if parameter.is_scratch {
                "share atomics, as in `&[AtomicU32; N]`"
            } else {
                "take `&mut T` for this instance's own element"
            };
            let advice: String = format!("write `unsafe fn`, whose caller promises that they do not, or {instead}");
            self.error(&parameter.name, format!("instances could race on `{}`; {advice}", parameter.name));
        }
        let mut bytes: u64 = 0;
        for parameter in kernel.scratch() {
            bytes += self.program.layout(&parameter.ty).0.next_multiple_of(16);
            if bytes > MAX_SHARED_BYTES.into() {
                let most: u32 = MAX_SHARED_BYTES >> 10;
                self.error(&parameter.name, format!("a block shares at most {most} KiB, and this makes {bytes} bytes"));
            }
        }
    }

    /// The type of a `#[shared]` parameter, or `Type::Error`.
    pub fn scratch_type(&mut self, kind: Kind, (reference, ty): (Reference, Type), written: &syn::Type) -> Type {
        match (kind, reference, &ty) {
            (Kind::Block(_), _, Type::Error) => ty,
            (Kind::Block(_), Reference::Shared, Type::Array(element, _)) if matches!(**element, Type::Atomic(_)) => ty,
            (Kind::Block(_), Reference::Mutable, Type::Array(..)) => self.storable(ty, written),
            (Kind::Block(_), ..) => {
                self.error(written, "what a block shares is a `&mut [T; N]` or a `&[AtomicU32; N]`")
            }
            _ => self.error(
                written,
                "`#[shared]` belongs on a parameter of a `#[kernel(block = N)]`; a helper takes it as any reference",
            ),
        }
    }
}

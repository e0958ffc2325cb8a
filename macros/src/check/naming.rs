//! Spells types as the user does, and explains why two differ.

use syn::Ident;

use super::Checker;
use crate::ir::{Impl, Item, Predicate, Unifier};
use crate::types::{Derivation, Scalar, Type, Wrapper};

pub const FROM_OUTSIDE: &str = "; declare it in this block, or `use` it from another";
pub const UNWRAP_FIRST: &str = "; add `?` or `.unwrap()` first";
pub const NARROW_FIRST: &str = "; a product has twice the width, so write `.lo`, `.modulo(m)` or `.widen::<V>()` first";
pub const PLAIN_VALUE: &str = "; `.value()` gives the plain value";
pub const DECLASSIFY: &str = "write `.declassify()` if the value may be known";
const NO_LIBRARY: &str = "; kernels have no standard library, so write out what it would do";

/// For a name that a user knows from Rust or CUDA, and that no declaration in the block would give.
fn advice_for_foreign(name: &Ident) -> Option<&'static str> {
    Some(match name.to_string().as_str() {
        "swap" => "; write `(a, b) = (b, a)`",
        "replace" | "take" => "; copy the old value with `let`, then assign the new one",
        "min" | "max" => "; write `a.min(b)` or `a.max(b)`",
        "drop" => "; every value is `Copy`, so there is nothing to drop",
        "Default" | "default" => "; write the value out, or give a trait of your own a constant",
        "Into" | "Clone" | "Ord" | "PartialEq" | "Iterator" | "Ordering" | "size_of" | "align_of" => NO_LIBRARY,
        "str" => "; kernels have no text, so use `[u8; N]`",
        "Self" | "self" => "; it belongs in a method of an `impl` block",
        "threadIdx" | "blockIdx" | "blockDim" | "gridDim" => "; `instance()` is the index in the batch",
        "__syncthreads" | "syncthreads" | "sync_threads" => "; write `barrier()`, in a `#[kernel(block = N)]`",
        "atomicAdd" | "atomic_add" => "; take a `&[AtomicU32]`, and call `fetch_add` on an element",
        _ => return None,
    })
}

/// `nearest` is the suggestion among the names that there are.
pub fn advice_for_unknown<'a>(name: &Ident, nearest: &'a str) -> &'a str {
    advice_for_foreign(name).unwrap_or(if nearest.is_empty() { FROM_OUTSIDE } else { nearest })
}

impl Checker<'_> {
    /// Reports a path into a module.
    pub fn unknown_path(&mut self, path: &syn::Path, kind: &str) -> Type {
        let names: Vec<&Ident> = path.segments.iter().map(|segment| &segment.ident).collect();
        let advice: &str = match names[0].to_string().as_str() {
            _ if self.is_refused(names[0]) => return Type::Error,
            "std" | "core" | "alloc" | "mem" | "cmp"
                if names.iter().any(|name| Scalar::named(&name.to_string()).is_some()) =>
            {
                "; start the path at the scalar, as in `u32::MAX`"
            }
            "std" | "core" | "alloc" | "mem" | "cmp" => {
                advice_for_foreign(names[names.len() - 1]).unwrap_or(NO_LIBRARY)
            }
            _ => "; if it is in another block, `use` it, and write its name alone",
        };
        self.error(path, format!("cannot find this {kind}{advice}"))
    }

    pub fn name(&self, ty: &Type) -> String {
        let is_compound = !matches!(ty, Type::Scalar(_) | Type::Field(..) | Type::Error);
        let is_alias = |item: Item| matches!(item, Item::Alias(id) if self.program.aliases.get(id).is_some_and(|alias| alias.ty == *ty));
        if let Some(alias) = is_compound.then(|| self.local_name(is_alias)).flatten() {
            return alias.to_owned();
        }
        let children: Vec<String> = ty.children().iter().map(|child| self.name(child)).collect();
        let inside = children.join(", ");
        match ty {
            Type::Error | Type::Unknown(_) => "_".to_owned(),
            Type::Never => "!".to_owned(),
            Type::Scalar(scalar) => scalar.name().to_owned(),
            Type::Atomic(scalar) => format!("AtomicU{}", scalar.bits()),
            Type::Uint(descriptor) => descriptor.to_string(),
            Type::Wrapped(wrapper, _) => format!("{}<{inside}>", wrapper.name()),
            Type::Field(id, _) => self.item_name(Item::Field(*id)),
            Type::Generic(generic) => generic.name.to_string(),
            Type::Number(number) => number.to_string(),
            Type::Derived(Derivation::Width, _) => format!("Uint<{inside}>"),
            Type::Derived(Derivation::Bytes, _) => format!("{inside}::BYTES"),
            Type::Derived(derivation, _) => format!("{inside}::{derivation:?}"),
            Type::Associated(which, _) => {
                format!("{}::{}", children[0], self.program.traits[which.of].types[which.position].header.name)
            }
            Type::Tuple(parts) => format!("({inside}{})", if parts.len() == 1 { "," } else { "" }),
            Type::Array(_, len) => format!("[{inside}; {}]", self.name(len)),
            Type::Slice(_) => format!("[{inside}]"),
            Type::Struct(id, _) if children.is_empty() => self.item_name(Item::Struct(*id)),
            Type::Struct(id, _) => format!("{}<{inside}>", self.item_name(Item::Struct(*id))),
            Type::Result(_) => format!("Result<{inside}>"),
            Type::Reference(..) => inside,
            Type::ArithError => "ArithError".to_owned(),
        }
    }

    fn item_name(&self, item: Item) -> String {
        let own = || self.program.header(item).map(|header| header.name.to_string());
        let renamed = (item.id().block != self.program.block).then(|| self.local_name(|other| other == item)).flatten();
        renamed.map(str::to_owned).or_else(own).unwrap_or_default()
    }

    /// With its arguments, unless they are all `Self`.
    pub fn trait_name(&self, predicate: &Predicate) -> String {
        let (name, arguments) = (self.item_name(Item::Trait(predicate.of)), &predicate.arguments);
        if arguments.iter().all(|ty| *ty == arguments[0]) {
            return name;
        }
        format!("{name}<{}>", Vec::from_iter(arguments[1..].iter().map(|ty| self.name(ty))).join(", "))
    }

    /// Why a predicate does not hold, and what would make it.
    pub fn unmet(&self, wanted: &Predicate, assumed: &[Predicate]) -> String {
        let (own, of) = (self.name(&wanted.arguments[0]), self.trait_name(wanted));
        let blocking = |(_, declared): (_, &Impl)| {
            let (gives, mut unifier) =
                (declared.gives.as_ref().filter(|gives| gives.of == wanted.of)?, Unifier::default());
            let arguments: Vec<Type> = unifier.fresh(declared.generics.len());
            unifier.unify_all(&gives.substituted(&arguments).arguments, &wanted.arguments).then_some(())?;
            let mut bounds = declared
                .predicates
                .iter()
                .map(|bound| bound.substituted(&arguments).map_types(|ty| unifier.resolved(ty)));
            bounds.find(|bound| self.program.proofs(bound, assumed, &unifier).is_empty())
        };
        let advice: String = match self.program.impls.iter().find_map(blocking) {
            _ if wanted.arguments[0].secret_value().is_some() => {
                format!("; make the fields of a struct secret and not the whole, or {DECLASSIFY}")
            }
            _ if wanted.arguments[0].bound().is_some() => format!("; add the bound `{own}: {of}`"),
            Some(bound) => format!(", since `{}` is not `{}`", self.name(&bound.arguments[0]), self.trait_name(&bound)),
            None => format!("; write `impl {of} for {own}`"),
        };
        format!("`{own}` is not `{of}`{advice}")
    }

    pub fn wrong_output(&self, wanted: &Predicate, position: usize, expected: &Type, found: &Type) -> String {
        let (own, name) =
            (self.name(&wanted.arguments[0]), &self.program.traits[wanted.of].types[position].header.name);
        format!(
            "the `{name}` of `{}` for `{own}` must be `{}`, and it is `{}`",
            self.trait_name(wanted),
            self.name(expected),
            self.name(found)
        )
    }

    /// What to write to get the expected type from the one found, after a semicolon; or nothing.
    pub fn conversion_advice(&self, expected: &Type, found: &Type) -> String {
        let (wanted, given) = (self.name(expected), self.name(found));
        let advice = match (expected, found) {
            _ if wanted == given => "they are two types of one name, from different blocks or versions of a crate, so `use` one in both places".to_owned(),
            (Type::Associated(which, _), _) | (_, Type::Associated(which, _)) if which.of.block == crate::ir::PRELUDE => {
                format!("say what the operator gives in its bound, as in `{}<Output = {wanted}>`", self.program.traits[which.of].header.name)
            }
            (_, Type::Tuple(parts)) if parts.len() == 2 && parts[1] == Type::BOOL.secret() && parts[0] == *expected => {
                "a check on a secret gives a flag beside the value, so write `let (value, is_valid) = ..`".to_owned()
            }
            _ if expected.secret_value().is_some_and(|value| value == found || found.integer().is_some()) => "wrap it in `Secret::new(..)`".to_owned(),
            _ if *expected == Type::BOOL && found.secret_value() == Some(expected) => {
                format!("a branch would show it, so use `select`, `swap_if`, `&` and `|`, or {DECLASSIFY}")
            }
            _ if *expected == Type::USIZE && found.secret_value().is_some() => {
                format!("an address would show it, so `select` among all elements, or {DECLASSIFY}")
            }
            _ if found.secret_value().is_some() && expected.secret_value().is_none() => {
                format!("keep it secret in its new place too, or {DECLASSIFY}")
            }
            _ if found.optional_value() == Some(expected) => "add `?` or `.unwrap()`".to_owned(),
            _ if expected.optional_value() == Some(found) => "wrap it in `Some(..)`".to_owned(),
            (_, Type::Result(value)) if expected.optional_value() == Some(value) => "write `.ok()`".to_owned(),
            (Type::Uint(to), Type::Uint(from)) if from.bits != to.bits => {
                let method = if from.bits < to.bits { "widen" } else { "truncate" };
                format!("the widths differ ({} and {} bits), so write `.{method}::<{wanted}>()`", to.bits, from.bits)
            }
            (Type::Uint(to), Type::Uint(from)) if from.mode != to.mode => {
                format!(
                    "the modes differ (`{}` and `{}`), so give both one mode, or write `.widen::<{wanted}>()`",
                    to.mode, from.mode
                )
            }
            (Type::Uint(to), Type::Uint(from)) => {
                format!(
                    "the error policies differ (`{}` and `{}`), so give both one policy, or write `.widen::<{wanted}>()`",
                    to.policy, from.policy
                )
            }
            _ if expected.is_uint() && found.is_uint() => {
                format!("write `.widen::<{wanted}>()` or `.truncate::<{wanted}>()`")
            }
            (_, Type::Result(value)) if **value == *expected => "add `?` or `.unwrap()`".to_owned(),
            (Type::Result(value), _) if **value == *found || matches!(**value, Type::Unknown(_)) => {
                "wrap it in `Ok(..)`".to_owned()
            }
            (_, Type::Wrapped(Wrapper::Wide, _)) if expected.is_uint() => {
                format!(
                    "a product has twice the width, so write `.lo`, `.modulo(m)` or `.widen::<{wanted}>()`, or multiply with `mul_low`"
                )
            }
            (_, Type::Wrapped(Wrapper::Mont, _)) if expected.is_uint() => {
                "leave Montgomery form with `.from_montgomery(&m)`".to_owned()
            }
            (_, Type::Wrapped(..)) if expected.is_uint() => "write `.modulus()`".to_owned(),
            (Type::Wrapped(wrapper, _), _) if found.is_uint() => match wrapper {
                Wrapper::Wide => format!("write `Wide::new(x, {given}::ZERO)`"),
                Wrapper::Mont => "enter Montgomery form with `.to_montgomery(&m)`".to_owned(),
                Wrapper::Barrett => "prepare it with `.setup_barrett()`".to_owned(),
                Wrapper::MontgomeryModulus => "prepare it with `MontgomeryModulus::new(m)`".to_owned(),
            },
            (Type::Wrapped(to, expected), Type::Wrapped(from, found)) if to == from => {
                format!("they are built on `{}` and `{}`", self.name(expected), self.name(found))
            }
            (_, Type::Scalar(_)) if expected.is_uint() || expected.is_field() => format!("write `{wanted}::from(..)`"),
            _ if expected.is_field() && found.is_uint() => format!("write `{wanted}::new(..)`"),
            _ if expected.is_uint() && found.is_field() => "write `.value()`".to_owned(),
            (Type::Scalar(_), _) if *expected == Type::BOOL && (found.is_uint() || found.integer().is_some()) => {
                "compare it, as in `x != 0`".to_owned()
            }
            (Type::Scalar(_), Type::Scalar(_)) => format!("write `as {wanted}`"),
            (Type::Scalar(_), _) if found.is_uint() => "write `.to_u32()` or `.to_u64()` for its low bits".to_owned(),
            _ => return String::new(),
        };
        format!("; {advice}")
    }
}

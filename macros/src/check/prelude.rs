//! The block that every other one sees: `Option`, `Secret`, and the traits of the operators.

use crate::diagnostics::Diagnostics;
use crate::ir::{OPERATOR_TRAITS, PRELUDE, Program};
use crate::link::Imported;
use crate::parse::{self, Items};

const SOURCE: &str = "
    pub enum Option<T> { None, Some(T) }
    pub struct Secret<T> { value: T }
    pub trait Neg { type Output; fn neg(self) -> Self::Output; }
    pub trait Not { type Output; fn not(self) -> Self::Output; }
    pub trait From<T> { fn from(value: T) -> Self; }
    pub trait PartialOrd { fn lt(&self, other: &Self) -> bool; }
";

pub fn prelude() -> Program {
    let operator = |(_, name, method): (&str, &str, &str)| {
        format!(
            "pub trait {name}<Rhs = Self> {{ type Output; fn {method}(self, other: Rhs) -> Self::Output; }}
             pub trait {name}Assign<Rhs = Self> {{ fn {method}_assign(&mut self, other: Rhs); }}"
        )
    };
    let (source, mut diagnostics) =
        (SOURCE.to_owned() + &OPERATOR_TRAITS.map(operator).concat(), Diagnostics::default());
    let items: Items = parse::items(source.parse().unwrap_or_default(), &mut diagnostics);
    let mut program: Program = super::program(
        Program { block: PRELUDE, ..Program::default() },
        &items,
        &Imported::default(),
        &mut diagnostics,
    );
    debug_assert_eq!(diagnostics.count(), 0);
    program.built_in_names = std::mem::take(&mut program.names);
    program
}

/// The body of the language's own `impl` of this method, on parameters `a` and `b`.
pub fn built_in_body(method: &str) -> String {
    let symbol = |name: &str| OPERATOR_TRAITS.iter().find(|each| each.2 == name).map_or("", |each| each.0);
    match (method, method.strip_suffix("_assign")) {
        ("neg", _) => "-a".to_owned(),
        ("not", _) => "!a".to_owned(),
        ("lt", _) => "a < b".to_owned(),
        ("from", _) => "T::from(a)".to_owned(),
        (_, Some(plain)) => format!("*a = *a {} b;", symbol(plain)),
        _ => format!("a {} b", symbol(method)),
    }
}

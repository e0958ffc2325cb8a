//! What the language has for its own types: the rows of the operation table, and the traits that those amount to.

use limbfuse_core::operations::{Form, OPERATIONS, Operation, Sort};

use super::{PRELUDE, Predicate, Program};
use crate::types::{Derivation, Scalar, Type, Wrapper};

/// Each binary operator, its trait, and that trait's method. `Assign` and `_assign` make the names of its `=` form.
pub const OPERATOR_TRAITS: [(&str, &str, &str); 10] = [
    ("+", "Add", "add"),
    ("-", "Sub", "sub"),
    ("*", "Mul", "mul"),
    ("/", "Div", "div"),
    ("%", "Rem", "rem"),
    ("<<", "Shl", "shl"),
    (">>", "Shr", "shr"),
    ("&", "BitAnd", "bitand"),
    ("|", "BitOr", "bitor"),
    ("^", "BitXor", "bitxor"),
];

pub fn sort_of(ty: &Type) -> Option<Sort> {
    match ty {
        Type::Wrapped(Wrapper::Wide, _) => Some(Sort::Wide),
        Type::Wrapped(Wrapper::Mont, _) => Some(Sort::Mont),
        Type::Wrapped(Wrapper::Barrett, _) => Some(Sort::Barrett),
        Type::Wrapped(Wrapper::MontgomeryModulus, _) => Some(Sort::Modulus),
        _ if ty.is_field() => Some(Sort::F),
        _ => ty.is_uint().then_some(Sort::U),
    }
}

/// A row's `F`, or else its `U`, for an operation of this owner.
pub fn subject_of(owner: &Type) -> Type {
    if owner.is_field() { owner.clone() } else { owner.uint().unwrap_or(Type::Error) }
}

/// `None` for a sort that the operands or the turbofish decide.
pub fn type_of(sort: Sort, subject: &Type) -> Option<Type> {
    let uint: Type = subject.uint().unwrap_or_else(|| subject.clone());
    Some(match (sort, &uint) {
        (Sort::U, _) => uint,
        (Sort::F, _) => subject.clone(),
        (Sort::Wide, _) => uint.wrapped(Wrapper::Wide),
        (Sort::Mont, _) => uint.wrapped(Wrapper::Mont),
        (Sort::Barrett, _) => uint.wrapped(Wrapper::Barrett),
        (Sort::Modulus, _) => uint.wrapped(Wrapper::MontgomeryModulus),
        (Sort::Limbs, Type::Uint(descriptor)) => Type::U32.array((descriptor.bits / 32).into()),
        (Sort::Bytes, _) => Type::Array(Box::new(Type::U8), Box::new(uint.derived(Derivation::Bytes))),
        (Sort::Bool, _) => Type::BOOL,
        (Sort::U32, _) => Type::U32,
        (Sort::U64, _) => Type::U64,
        (Sort::I32, _) => Type::I32,
        _ => return None,
    })
}

pub fn rows_for(owner: &Type, name: &str, is_form: impl Fn(Form) -> bool) -> Vec<&'static Operation> {
    let sort: Option<Sort> = sort_of(owner);
    OPERATIONS.iter().filter(|row| row.name == name && is_form(row.form) && Some(row.owner()) == sort).collect()
}

/// The other operands and the result of each form of an operator, with this many operands, that a type has.
fn signatures(own: &Type, symbol: &str, operands: usize) -> Vec<(Vec<Type>, Type)> {
    if let Some(value) = own.secret_value() {
        let is_shift: bool = ["<<", ">>"].contains(&symbol);
        let forms = |(others, result): (Vec<Type>, Type)| {
            let secret: Option<Vec<Type>> =
                (!is_shift && operands > 1).then(|| others.iter().cloned().map(Type::secret).collect());
            secret.into_iter().chain([others]).map(move |others| (others, result.clone().secret()))
        };
        let plain = signatures(value, symbol, operands).into_iter();
        return plain
            .filter(|_| !["/", "%", "<"].contains(&symbol) && value.secret_value().is_none())
            .flat_map(forms)
            .collect();
    }
    let Type::Scalar(scalar) = own else {
        let signature = |row: &Operation| {
            let types = row.parameters[1..].iter().map(|sort| type_of(*sort, &subject_of(own)));
            Some((types.collect::<Option<_>>()?, type_of(row.result, &subject_of(own))?))
        };
        let rows: Vec<&Operation> = rows_for(own, symbol, |form| form == Form::Operator);
        return rows.into_iter().filter(|row| row.parameters.len() == operands).filter_map(signature).collect();
    };
    let others: Vec<Vec<Type>> = match (symbol, operands, *scalar == Scalar::Bool) {
        ("!", ..) => vec![Vec::new()],
        ("-", 1, _) => Vec::from_iter(scalar.is_signed().then(Vec::new)),
        ("<<" | ">>", _, false) => Scalar::INTEGERS.iter().map(|amount| vec![Type::Scalar(*amount)]).collect(),
        ("&" | "|" | "^" | "<", ..) | (_, _, false) => vec![vec![own.clone()]],
        _ => Vec::new(),
    };
    others.into_iter().map(|others| (others, own.clone())).collect()
}

/// What `from` takes for a type, besides itself.
fn sources(own: &Type) -> Vec<Type> {
    let Some(wide) = own.integer() else {
        let rows: Vec<&Operation> = rows_for(own, "from", |form| matches!(form, Form::Associated(_)));
        return rows.iter().filter_map(|row| type_of(row.parameters[0], own)).collect();
    };
    let fits = |narrow: &Scalar| *narrow != wide && wide.holds(&narrow.lowest()) && wide.holds(&narrow.highest());
    Scalar::INTEGERS.into_iter().chain([Scalar::Bool]).filter(fits).map(Type::Scalar).collect()
}

impl Program {
    /// Those of this trait that the language has for this `Self`.
    pub fn built_in_impls(&self, wanted: &Predicate) -> Vec<Predicate> {
        let own: &Type = &wanted.arguments[0];
        if wanted.of.block != PRELUDE || matches!(own, Type::Unknown(_)) {
            return Vec::new();
        }
        let name: String = self.traits[wanted.of].header.name.to_string();
        let (plain, assigns): (&str, bool) = name.strip_suffix("Assign").map_or((&name, false), |plain| (plain, true));
        let found: Vec<(Vec<Type>, Type)> = match (plain, OPERATOR_TRAITS.iter().find(|each| each.1 == plain)) {
            (_, Some((symbol, ..))) => signatures(own, symbol, 2),
            ("Neg", _) => signatures(own, "-", 1),
            ("Not", _) => signatures(own, "!", 1),
            ("PartialOrd", _) => signatures(own, "<", 2).into_iter().map(|(_, result)| (Vec::new(), result)).collect(),
            _ => sources(own).into_iter().chain([own.clone()]).map(|source| (vec![source], Type::UNIT)).collect(),
        };
        let has_output: bool = !self.traits[wanted.of].types.is_empty();
        let predicate = |(others, result): (Vec<Type>, Type)| Predicate {
            of: wanted.of,
            arguments: std::iter::once(own.clone()).chain(others).collect(),
            outputs: Vec::from_iter(has_output.then_some((0, result))),
        };
        found.into_iter().filter(|(_, result)| !assigns || result == own).map(predicate).collect()
    }
}

//! Long array literals. One of constants becomes a table, and any other is filled as its elements are computed.

use std::collections::{HashMap, HashSet};

use quote::format_ident;

use crate::ir::{
    Code, Constant, GENERATED, Header, Known, LocalId, Place, Program, Root, Statement, Step, Value, walk_mut,
    written_locals,
};
use crate::types::Type;

/// A shorter array is likely to stay in registers.
const LONGEST_SHORT_ARRAY: usize = 32;

pub fn run(code: &mut Code, program: &mut Program) {
    let assigned: HashSet<LocalId> = written_locals(&code.statements);
    let mut statements: Vec<Statement> = std::mem::take(&mut code.statements);
    make_tables(&mut statements, code, &assigned, program);
    code.statements = spread(statements, code, &assigned);
}

fn is_long(code: &Code, local: LocalId, parts: &[LocalId]) -> bool {
    parts.len() > LONGEST_SHORT_ARRAY && matches!(code.locals[local].ty, Type::Array(..))
}

fn make_tables(statements: &mut [Statement], code: &Code, assigned: &HashSet<LocalId>, program: &mut Program) {
    let mut known: HashMap<LocalId, Known> = HashMap::new();
    let mut tables: HashMap<Root, Root> = HashMap::new();
    walk_mut(statements, &mut |statement| {
        statement
            .places_mut()
            .into_iter()
            .for_each(|place| place.root = *tables.get(&place.root).unwrap_or(&place.root));
        let Statement::Let(local, value) = statement else { return };
        let (ty, is_steady) = (&code.locals[*local].ty, !assigned.contains(local));
        let whole: Option<Known> = match value {
            _ if ty.is_generic() => None,
            // A constant holds a field's element below its modulus.
            Value::Literal(number) if ty.is_field() && *number < 0.into() => None,
            Value::Literal(number) => Some(Known::Number(number.clone())),
            Value::Aggregate(parts) => {
                parts.iter().map(|part| known.get(part).cloned()).collect::<Option<_>>().map(Known::Parts)
            }
            _ => None,
        };
        if whole.is_some() && matches!(value, Value::Aggregate(parts) if is_long(code, *local, parts)) {
            let header: Header = Header::hidden(format_ident!("table"));
            let root = Root::Constant(
                program
                    .constants
                    .push(GENERATED, Constant { header, owner: None, ty: ty.clone(), value: whole.clone() }),
            );
            *value = Value::Read(Place { root, steps: Vec::new() });
        }
        // A trait's constant is a call until its type is known, so its table would be copied whole.
        if let Value::Read(Place { root: root @ Root::Constant(_), steps }) = value
            && steps.is_empty()
            && is_steady
            && program.contains_array(ty)
        {
            tables.insert(Root::Local(*local), *root);
        }
        known.extend(whole.filter(|_| is_steady).map(|whole| (*local, whole)));
    });
}

/// Otherwise all the elements would be live at once, in every piece that the function is cut into.
fn spread(mut statements: Vec<Statement>, code: &Code, assigned: &HashSet<LocalId>) -> Vec<Statement> {
    let mut defined_at: HashMap<LocalId, usize> = HashMap::new();
    // For each statement, those that are to follow it.
    let mut added: Vec<Vec<Statement>> = vec![Vec::new(); statements.len()];
    let mut spread_at: HashSet<usize> = HashSet::new();
    for (position, statement) in statements.iter_mut().enumerate() {
        statement.lists_mut().for_each(|inside| *inside = spread(std::mem::take(inside), code, assigned));
        match statement {
            Statement::Let(local, Value::Aggregate(parts)) if is_long(code, *local, parts) => {
                let ready = |part: &LocalId| *defined_at.get(part).unwrap_or(&position);
                added[parts.iter().map(ready).min().unwrap_or(position)].push(Statement::Declare(*local));
                for (index, part) in (0..).zip(parts.iter()) {
                    added[ready(part)].push(Statement::Assign(Place::of(*local).then(Step::At(index)), *part));
                }
                spread_at.insert(position);
            }
            Statement::Let(local, _) if !assigned.contains(local) => _ = defined_at.insert(*local, position),
            _ => {}
        }
    }
    let kept = statements
        .into_iter()
        .enumerate()
        .map(|(position, statement)| (!spread_at.contains(&position)).then_some(statement));
    kept.zip(added).flat_map(|(statement, after)| statement.into_iter().chain(after)).collect()
}

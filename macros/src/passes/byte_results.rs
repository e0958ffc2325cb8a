//! A kernel that returns `x.to_be_bytes()` stores those bytes as a number, so that each lane stores its own limbs.
//! As an array, every lane would gather all of them, and one would store them.

use std::collections::HashMap;

use limbfuse_core::operations::{OPERATIONS, Op};

use crate::ir::{Function, LocalId, Place, Statement, Value, each_value, mention_counts, walk, walk_mut};
use crate::types::Type;

pub fn run(kernel: &mut Function) {
    for output in 0..kernel.outputs().len() {
        let Some((uint, conversions)) = conversions(kernel, output) else { continue };
        let retyped =
            |whole: &mut Type| *if let Type::Tuple(parts) = whole { &mut parts[output] } else { whole } = uint.clone();
        let code = &mut kernel.code;
        retyped(&mut kernel.result);
        walk_mut(&mut code.statements, &mut |statement| match statement {
            Statement::Return(result) => retyped(&mut code.locals[*result].ty),
            Statement::Let(local, value) if conversions.contains(local) => {
                code.locals[*local].ty = uint.clone();
                let Value::Operation { row, operands, .. } = value else { return };
                match OPERATIONS.iter().find(|swap| swap.op == Op::SwapBytes && row.op == Op::ToBeBytes) {
                    Some(swap) => *row = swap,
                    None => *value = Value::Read(Place::of(operands[0])),
                }
            }
            _ => {}
        });
    }
}

/// The descriptor, and the local that each `Return` gives for this output, if all are bytes that nothing else uses.
fn conversions(kernel: &Function, output: usize) -> Option<(Type, Vec<LocalId>)> {
    Some(()).filter(|()| matches!(kernel.outputs()[output], Type::Array(..)))?;
    let (code, mentions, mut results) = (&kernel.code, mention_counts(&kernel.code), Vec::new());
    walk(&code.statements, &mut |each| {
        results.extend(if let Statement::Return(result) = each { Some(*result) } else { None })
    });
    let values: HashMap<LocalId, &Value> =
        each_value(&code.statements).into_iter().filter(|(local, _)| mentions[*local] == 2).collect();
    let conversion = |result: LocalId| {
        let bytes: LocalId = match (&kernel.result, values.get(&result)?) {
            (Type::Tuple(_), Value::Aggregate(parts)) => parts[output],
            _ => result,
        };
        match values.get(&bytes)? {
            Value::Operation { row, subject, .. } if matches!(row.op, Op::ToLeBytes | Op::ToBeBytes) => {
                Some((subject, bytes))
            }
            _ => None,
        }
    };
    let (subjects, locals): (Vec<&Type>, Vec<LocalId>) = results.into_iter().map(conversion).collect::<Option<_>>()?;
    let first: &Type = subjects.first()?;
    subjects.iter().all(|subject| *subject == first).then(|| (first.clone(), locals))
}

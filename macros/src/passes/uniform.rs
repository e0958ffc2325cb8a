//! Marks the powers whose modulus is the same for all instances that wait there together.
//!
//! For public moduli the device compares the values. For secret ones that would show, so it must follow from the code.
//! This comes before functions are cut into pieces, whose jumps and results would hide that.

use std::collections::HashSet;

use limbfuse_core::operations::Op;

use crate::ir::{
    Argument, Function, LocalId, Mention, Parameter, Reference, Root, Statement, Step, Value, any_statement,
    each_value, walk, walk_mut, written_locals,
};

/// The modulus, if it is a power.
pub(super) fn modulus_of(value: &Value) -> Option<LocalId> {
    let Value::Operation { row, operands, .. } = value else { return None };
    matches!(row.op, Op::PowMod | Op::PowModPrepared | Op::PowMontgomery).then(|| operands[2])
}

/// For each function, whether it or one that it calls has such a value.
fn reaching(functions: &[Function], wanted: impl Fn(&Value) -> bool) -> Vec<bool> {
    let mut reaches: Vec<bool> = Vec::new();
    for function in functions {
        let leads_there = |(_, value): (LocalId, &Value)| wanted(value) || value.callee().is_some_and(|id| reaches[id]);
        let found: bool = each_value(&function.code.statements).into_iter().any(leads_there);
        reaches.push(found);
    }
    reaches
}

/// Whether all instances meet the same powers in the same order, until they end.
fn keeps_step(functions: &[Function]) -> bool {
    let has_power: Vec<bool> = reaching(functions, |value| modulus_of(value).is_some());
    let leads_to_power = |value: &Value| modulus_of(value).is_some() || value.callee().is_some_and(|id| has_power[id]);
    let pauses = |statement: &Statement| matches!(statement, Statement::Let(_, value) if leads_to_power(value));
    functions.iter().all(|function| {
        let statements: &[Statement] = &function.code.statements;
        let before_last: &[Statement] = &statements[..statements.iter().rposition(pauses).unwrap_or(0)];
        let skips: bool =
            !function.is_kernel() && any_statement(before_last, |each| matches!(each, Statement::Return(_)));
        !skips && !statements.iter().flat_map(Statement::lists).any(|inside| any_statement(inside, pauses))
    })
}

/// The locals that are computed from these parameters and constants alone, and never change.
fn uniform_locals(function: &Function, parameters: &[bool], varies: &[bool]) -> HashSet<LocalId> {
    let written: HashSet<LocalId> = written_locals(&function.code.statements);
    let given = (0..parameters.len()).filter(|&local| parameters[local] && !written.contains(&local));
    let mut uniform: HashSet<LocalId> = given.collect();
    walk(&function.code.statements, &mut |statement| {
        let Statement::Let(local, value) = statement else { return };
        let mut is_uniform: bool =
            !written.contains(local) && !is_own(value) && !value.callee().is_some_and(|id| varies[id]);
        statement.mentions(&mut |other, mention| is_uniform &= mention == Mention::Defines || uniform.contains(other));
        uniform.extend(is_uniform.then_some(*local));
    });
    uniform
}

/// Whether it can differ between instances that give it the same operands.
fn is_own(value: &Value) -> bool {
    matches!(value, Value::Instance | Value::Atomic(..))
        || matches!(value, Value::Call { .. }) && value.callee().is_none()
}

fn is_uniform(argument: &Argument, uniform: &HashSet<LocalId>) -> bool {
    let is_fixed = |step: &Step| match step {
        Step::Index(index) => uniform.contains(index),
        Step::Range(start, len) => uniform.contains(start) && uniform.contains(len),
        _ => true,
    };
    match argument {
        Argument::Value(local) => uniform.contains(local),
        Argument::Borrowed(place) => {
            place.steps.iter().all(is_fixed) && !matches!(place.root, Root::Local(local) if !uniform.contains(&local))
        }
        Argument::BorrowedMut(_) => false,
    }
}

/// The functions come callees first.
pub fn run(functions: &mut [Function]) {
    let found: HashSet<(usize, LocalId)> = powers_with_one_modulus(functions);
    for (id, function) in functions.iter_mut().enumerate() {
        walk_mut(&mut function.code.statements, &mut |statement| {
            if let Statement::Let(local, Value::Operation { has_one_modulus, .. }) = statement {
                *has_one_modulus = found.contains(&(id, *local));
            }
        });
    }
}

/// Each by its function and the local that it defines.
fn powers_with_one_modulus(functions: &[Function]) -> HashSet<(usize, LocalId)> {
    let (varies, keeps_step): (Vec<bool>, bool) = (reaching(functions, is_own), keeps_step(functions));
    let starts_uniform = |function: &Function| {
        let is_for_all = |each: &Parameter| each.reference == Reference::Shared && !each.is_scratch;
        function.parameters.iter().map(|each| !function.is_root() || function.is_kernel() && is_for_all(each)).collect()
    };
    let mut parameters: Vec<Vec<bool>> = functions.iter().map(starts_uniform).collect();
    // Each chain of calls may bring another modulus, so it takes one chain, or instances that are all on the same.
    let mut chains: Vec<usize> = functions.iter().map(|function| function.is_root().into()).collect();
    let mut found: HashSet<(usize, LocalId)> = HashSet::new();
    for (id, function) in functions.iter().enumerate().rev() {
        let uniform: HashSet<LocalId> = uniform_locals(function, &parameters[id], &varies);
        for (local, value) in each_value(&function.code.statements) {
            if let (Some(callee), Value::Call { arguments, .. }) = (value.callee(), value) {
                chains[callee] = chains[callee].saturating_add(chains[id]);
                let given = arguments.iter().map(|argument| is_uniform(argument, &uniform));
                parameters[callee].iter_mut().zip(given).for_each(|(all, this)| *all &= this);
            }
            let has_one: bool = modulus_of(value).is_some_and(|modulus| uniform.contains(&modulus));
            found.extend((has_one && (keeps_step || chains[id] == 1)).then_some((id, local)));
        }
    }
    found
}

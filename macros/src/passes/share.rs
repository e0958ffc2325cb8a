//! In a kernel with very many operations on big integers, each frequent one gets one copy, which its uses call.
//!
//! A call compiles in about a third of the time of an inlined sum, and adds about as many moves as the sum has instructions.

use std::collections::HashMap;

use limbfuse_core::operations::Op;

use super::size::Sizes;
use crate::ir::{Function, Local, Statement, Value, walk, walk_mut};
use crate::types::Type;

/// The size of all its operations, from which a kernel shares them: about 180 additions of 384 bits.
const LARGEST_UNSHARED_SIZE: u64 = 8000;
const FEWEST_SHARED_USES: u64 = 8;

/// What a copy of an operation is for: the types of its result and its operands.
pub type Signature = (Op, Vec<Type>);

/// `None` for what is no operation, or costs less than a call.
pub fn signature(locals: &[Local], statement: &Statement) -> Option<Signature> {
    let Statement::Let(result, Value::Operation { row, operands, .. }) = statement else { return None };
    // The bytes of a conversion may be read in place.
    let is_move = matches!(
        row.op,
        Op::From
            | Op::FromLeBytes
            | Op::FromBeBytes
            | Op::Wide
            | Op::Raw
            | Op::FromRaw
            | Op::Modulus
            | Op::BarrettModulus
            | Op::MPrime
    );
    let types = std::iter::once(result).chain(operands).map(|&local| locals[local].ty.clone());
    (!is_move && !operands.is_empty()).then(|| (row.op, types.collect()))
}

/// `copies` says how often each function's code is in the kernel.
pub fn run(functions: &mut [Function], copies: &[u64], sizes: &Sizes<'_>) {
    let (mut uses, mut size): (HashMap<Signature, u64>, u64) = Default::default();
    for (Function { code, .. }, &copies) in functions.iter().zip(copies) {
        walk(&code.statements, &mut |statement| {
            if let Some(signature) = signature(&code.locals, statement) {
                *uses.entry(signature).or_default() += copies;
                size += copies * sizes.of(code, statement);
            }
        });
    }
    for Function { code, .. } in functions.iter_mut().filter(|_| size > LARGEST_UNSHARED_SIZE) {
        walk_mut(&mut code.statements, &mut |statement| {
            let is_frequent: bool =
                signature(&code.locals, statement).is_some_and(|signature| uses[&signature] >= FEWEST_SHARED_USES);
            if let Statement::Let(_, Value::Operation { is_shared, .. }) = statement {
                *is_shared = is_frequent;
            }
        });
    }
}

//! Decides what is inlined on the device. NVRTC's time grows faster than a function's size, so none may be large.

use std::collections::HashSet;

use limbfuse_core::operations::Cost;

use super::outline;
use super::share::{self, Signature};
use super::size::Sizes;
use crate::ir::{Callee, DeviceCode, Function, Inline, Program, Statement, Value, each_call, walk, walk_mut};

/// A kernel up to this size is one function, which is fastest to run.
const LARGEST_WHOLE_KERNEL: u64 = 6000;
/// In a larger one, functions are cut into pieces of this size.
const PIECE_SIZE: u64 = 3000;
/// There, a helper up to this size is inlined at each of several calls, since a call costs about a tenth of that.
const LARGEST_REPEATED_HELPER: u64 = 300;
/// Above this size, allocating registers across calls takes the assembler longer than all else.
const LARGEST_JOINTLY_ASSEMBLED: u64 = 24000;
/// The sizes of all products that are inlined, by the measure of `inlining.cuh`.
const INLINE_PRODUCTS_SIZE: u64 = 600;

/// The functions come callees first.
pub fn run(program: &Program, DeviceCode { functions, sites, texts, .. }: DeviceCode) -> DeviceCode {
    let (mut sizes, mut largest) = (Sizes::new(program), 0);
    for function in &functions {
        let size: u64 = sizes.of_code(&function.code);
        sizes.inlined.push((!is_apart(function)).then_some(size));
        largest = size.max(largest);
    }
    let mut functions: Vec<Function> =
        if largest <= LARGEST_WHOLE_KERNEL { functions } else { bounded(program, functions) };
    let (copies, own_sizes) = (copies_of(&functions), Sizes::new(program));
    share::run(&mut functions, &copies, &own_sizes);
    let size: u64 =
        functions.iter().zip(&copies).map(|(function, copies)| copies * own_sizes.of_code(&function.code)).sum();
    let (products, loops) = heavy_sites(&functions, &copies);
    DeviceCode {
        is_long: size > LARGEST_JOINTLY_ASSEMBLED,
        functions,
        sites,
        texts,
        largest_inline_product: (products > 1).then(|| INLINE_PRODUCTS_SIZE / products),
        shares_loops: loops > 1,
        ..DeviceCode::default()
    }
}

/// Whether its code is in no other function.
fn is_apart(function: &Function) -> bool {
    function.inline == Inline::Never || function.is_root()
}

fn callees(function: &Function) -> impl Iterator<Item = usize> {
    each_call(&function.code.statements).into_iter().map(|(_, callee)| callee)
}

/// The same functions and their pieces, of which none is much above a piece's size with all that it inlines.
fn bounded(program: &Program, functions: Vec<Function>) -> Vec<Function> {
    let mut calls: Vec<usize> = vec![0; functions.len()];
    functions.iter().flat_map(callees).for_each(|callee| calls[callee] += 1);
    let (mut sizes, mut output, mut new_ids): (Sizes<'_>, Vec<Function>, Vec<usize>) =
        (Sizes::new(program), Vec::new(), Vec::new());
    for (mut function, calls) in functions.into_iter().zip(calls) {
        walk_mut(&mut function.code.statements, &mut |statement| {
            if let Statement::Let(_, Value::Call { callee: Callee::Instance(function), .. }) = statement {
                *function = new_ids[*function];
            }
        });
        let mut function: Function =
            outline::run(function, program, PIECE_SIZE, &|code, statement| sizes.of(code, statement), &mut output);
        let size: u64 = sizes.of_code(&function.code);
        let most: u64 = if calls > 1 { LARGEST_REPEATED_HELPER } else { PIECE_SIZE / 2 };
        if function.inline == Inline::BySize && !function.is_root() && size > most {
            function.inline = Inline::Never;
        }
        sizes.inlined.resize(output.len(), None);
        sizes.inlined.push((function.inline != Inline::Never).then_some(size));
        new_ids.push(output.len());
        output.push(function);
    }
    output
}

/// How often each function's code is in the kernel, once it is inlined.
fn copies_of(functions: &[Function]) -> Vec<u64> {
    let mut copies: Vec<u64> = functions.iter().map(|function| is_apart(function).into()).collect();
    for (id, function) in functions.iter().enumerate().rev() {
        callees(function)
            .filter(|&callee| !is_apart(&functions[callee]))
            .for_each(|callee| copies[callee] += copies[id]);
    }
    copies
}

/// The products, and the divisions, inverses and powers, in all the kernel's code.
fn heavy_sites(functions: &[Function], copies: &[u64]) -> (u64, u64) {
    let (mut products, mut loops, mut shared): (u64, u64, HashSet<Option<Signature>>) = Default::default();
    for (Function { code, .. }, &copies) in functions.iter().zip(copies) {
        walk(&code.statements, &mut |statement| {
            let Statement::Let(_, Value::Operation { row, is_shared, .. }) = statement else { return };
            let sites: u64 =
                if *is_shared { shared.insert(share::signature(&code.locals, statement)).into() } else { copies };
            products += if matches!(row.cost, Cost::Product | Cost::ProductAndLoop) { sites } else { 0 };
            loops += if matches!(row.cost, Cost::Loop | Cost::Power | Cost::ProductAndLoop) { sites } else { 0 };
        });
    }
    (products, loops)
}

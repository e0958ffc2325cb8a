//! Decides what is inlined on the device. NVRTC's time grows faster than a function's size, so none may be large.

use limbfuse_core::operations::Cost;

use super::outline;
use super::size::Sizes;
use crate::ir::{DeviceCode, Function, Inline, Program, SiteId, Statement, Value, each_value, walk_mut};

/// A kernel up to this size is one function, which is fastest to run.
const LARGEST_WHOLE_KERNEL: u64 = 6000;
/// In a larger one, functions are cut into pieces of this size.
const PIECE_SIZE: u64 = 1500;
/// There, a helper up to this size is inlined at each of several calls, since a call costs about a tenth of that.
const LARGEST_REPEATED_HELPER: u64 = 300;
/// The sizes of all products that are inlined, by the measure of `inlining.cuh`.
const INLINE_PRODUCTS_SIZE: u64 = 600;

/// The functions come callees first.
pub fn run(program: &Program, functions: Vec<Function>, sites: Vec<SiteId>) -> DeviceCode {
    let mut sizes = Sizes::new(program);
    let mut total: u64 = 0;
    for (id, function) in functions.iter().enumerate() {
        let size: u64 = sizes.of_code(&function.code);
        let is_apart: bool = function.inline == Inline::Never || id + 1 == functions.len();
        sizes.inlined.push((!is_apart).then_some(size));
        total = total.max(if is_apart { size } else { 0 });
    }
    let functions: Vec<Function> = if total <= LARGEST_WHOLE_KERNEL { functions } else { bounded(program, functions) };
    let (products, loops) = heavy_sites(&functions);
    DeviceCode {
        functions,
        sites,
        largest_inline_product: (products > 1).then(|| INLINE_PRODUCTS_SIZE / products),
        shares_loops: loops > 1,
    }
}

fn callees(function: &Function) -> impl Iterator<Item = usize> {
    let callee = |(_, value)| if let &Value::Call { function, .. } = value { Some(function) } else { None };
    each_value(&function.code.statements).into_iter().filter_map(callee)
}

/// The same functions and their pieces, of which none is much above a piece's size with all that it inlines.
fn bounded(program: &Program, functions: Vec<Function>) -> Vec<Function> {
    let mut calls: Vec<usize> = vec![0; functions.len()];
    functions.iter().flat_map(callees).for_each(|callee| calls[callee] += 1);
    let (mut sizes, mut output, mut new_ids): (Sizes<'_>, Vec<Function>, Vec<usize>) =
        (Sizes::new(program), Vec::new(), Vec::new());
    for (mut function, calls) in functions.into_iter().zip(calls) {
        walk_mut(&mut function.code.statements, &mut |statement| {
            if let Statement::Let(_, Value::Call { function, .. }) = statement {
                *function = new_ids[*function];
            }
        });
        let mut function: Function =
            outline::run(function, program, PIECE_SIZE, &|code, statement| sizes.of(code, statement), &mut output);
        let size: u64 = sizes.of_code(&function.code);
        let most: u64 = if calls > 1 { LARGEST_REPEATED_HELPER } else { PIECE_SIZE / 2 };
        if function.inline == Inline::BySize && !function.is_kernel && size > most {
            function.inline = Inline::Never;
        }
        sizes.inlined.resize(output.len(), None);
        sizes.inlined.push((function.inline != Inline::Never).then_some(size));
        new_ids.push(output.len());
        output.push(function);
    }
    output
}

/// The products, and the divisions, inverses and powers, in all the kernel's code once its helpers are inlined.
fn heavy_sites(functions: &[Function]) -> (u64, u64) {
    let add = |a: (u64, u64), b: (u64, u64)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1));
    let (mut inlined, mut total): (Vec<(u64, u64)>, (u64, u64)) = Default::default();
    for function in functions {
        let of_value = |(_, value)| match value {
            &Value::Call { function, .. } => inlined[function],
            Value::Operation { row, .. } => match row.cost {
                Cost::Linear => (0, 0),
                Cost::Product => (1, 0),
                Cost::Loop | Cost::Power => (0, 1),
                Cost::ProductAndLoop => (1, 1),
            },
            _ => (0, 0),
        };
        let own: (u64, u64) = each_value(&function.code.statements).into_iter().map(of_value).fold((0, 0), add);
        let is_apart: bool = function.inline == Inline::Never || function.is_kernel;
        total = if is_apart { add(total, own) } else { total };
        inlined.push(if is_apart { (0, 0) } else { own });
    }
    total
}

//! From the checked IR to what the emitters take. Each pass is one file, and keeps the meaning of the code.

mod arrays;
mod dead_code;
mod fold;
mod initialisation;
mod inline;
mod monomorphise;
mod outline;
mod reference_arguments;
mod references;
mod share;
mod size;
mod stages;
mod unroll;
mod work;

use crate::diagnostics::Diagnostics;
use crate::ir::{Code, DeviceCode, Function, Program};
pub use references::lower as lower_references;

/// Statements in a function of the CPU back end. rustc's time grows faster than a function's length.
const HOST_PIECE_STATEMENTS: u64 = 400;

pub fn lower(program: &mut Program, diagnostics: &mut Diagnostics) {
    let is_checked: bool = diagnostics.count() == 0;
    for id in 0..program.functions.len() {
        let mut code: Code = std::mem::take(&mut program.functions[id].code);
        initialisation::check(&code, diagnostics);
        if is_checked {
            code = references::lower(code, program, diagnostics);
            code = fold::run(&code, program.functions[id].parameters.len(), program, diagnostics);
            arrays::run(&mut code, program);
            dead_code::remove(&mut code);
        }
        program.functions[id].code = code;
    }
    for index in 0..program.kernels.len() {
        if diagnostics.count() == 0 {
            let (functions, sites) = monomorphise::run(program, program.kernels[index].function, diagnostics);
            let mut device: DeviceCode = inline::run(program, functions, sites);
            device.stages = stages::run(program, &device.functions);
            device.tasks = work::tasks(&device.functions, &|id, local| device.stages.pauses[id].get(&local)?.queue);
            program.kernels[index].device = device;
        }
    }
    program.is_valid = diagnostics.count() == 0;
    if program.is_valid {
        let mut functions: Vec<Function> = std::mem::take(&mut program.functions);
        for id in 0..functions.len() {
            functions[id] =
                outline::run(functions[id].clone(), program, HOST_PIECE_STATEMENTS, &|_, _| 1, &mut functions);
        }
        program.functions = functions;
    }
}

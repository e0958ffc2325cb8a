//! From the checked IR to what the emitters take. Each pass is one file, and keeps the meaning of the code.

mod arrays;
mod byte_results;
mod dead_code;
mod extract;
mod fold;
mod initialisation;
mod inline;
mod outline;
mod reference_arguments;
mod references;
mod share;
mod size;
mod stages;
mod uniform;
mod unroll;
mod work;

use crate::diagnostics::Diagnostics;
use crate::ir::{Code, DeviceCode, Function, Program};
pub use initialisation::check as check_initialisation;
pub use references::lower as lower_references;
pub use work::Literals;

/// Statements in a function of the CPU back end. rustc's time grows faster than a function's length.
const HOST_PIECE_STATEMENTS: u64 = 400;

/// For code without references.
pub fn simplified(code: &Code, parameters: usize, program: &Program, diagnostics: &mut Diagnostics) -> Code {
    let mut code: Code = fold::run(code, parameters, program, diagnostics);
    dead_code::remove(&mut code);
    code
}

/// Prepares the instances that run, for the device and for the CPU.
pub fn lower(program: &mut Program, diagnostics: &mut Diagnostics) {
    program.is_valid &= diagnostics.count() == 0;
    let running: Vec<usize> = program.running_instances();
    for &id in &running {
        let mut code: Code = std::mem::take(&mut program.instances[id].code);
        arrays::run(&mut code, program);
        dead_code::remove(&mut code);
        program.instances[id].code = code;
    }
    for index in 0..program.kernels.len() {
        let Some(instance) = program.kernels[index].instance.filter(|_| program.is_valid) else { continue };
        let has_secrets: bool = program
            .reached_from([instance].into_iter().chain(program.kernels[index].combiner))
            .into_iter()
            .any(|id| program.instances[id].code.locals.iter().any(|local| program.contains_secret(&local.ty)));
        let mut device: DeviceCode = extract::run(program, instance, program.kernels[index].combiner, diagnostics);
        device.functions.last_mut().filter(|kernel| !kernel.kind.gathers()).into_iter().for_each(byte_results::run);
        uniform::run(&mut device.functions);
        let mut device: DeviceCode = inline::run(program, device);
        device.has_secrets = has_secrets;
        device.stages = stages::run(program, &device.functions);
        device.tasks = work::tasks(&device.functions, &|id, local| device.stages.pauses[id].get(&local)?.queue);
        program.kernels[index].device = device;
        program.is_valid = diagnostics.count() == 0;
    }
    let mut instances: Vec<Function> = std::mem::take(&mut program.instances);
    for id in running {
        instances[id] = outline::run(instances[id].clone(), program, HOST_PIECE_STATEMENTS, &|_, _| 1, &mut instances);
    }
    program.instances = instances;
}

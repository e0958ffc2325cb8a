//! The `__global__` function, which loads an instance's arguments and stores its results.

use super::{Emitter, list};
use crate::ir::{Form, Passing, Reference, Statement, Value, any_statement};
use crate::types::Type;

impl Emitter<'_> {
    /// It takes a pointer for each parameter and then each output, with a length after a table's, and then any stage.
    pub(super) fn entry(&self) -> String {
        let id: usize = self.kernel.device.functions.len() - 1;
        let kernel = &self.kernel.device.functions[id];
        let mut lines: Vec<String> = vec![
            "const u64 position = launch.position<LANES>();".to_owned(),
            "if (position >= launch.count) return;".to_owned(),
            "tensor_engine::start();".to_owned(),
        ];
        let is_staged: bool = self.form == Form::Staged;
        lines.push(if is_staged {
            "PausingInstance instance(launch.first + position, position, stage);\n  if (instance.has_finished()) return;".to_owned()
        } else {
            "Instance instance(launch.first + position);".to_owned()
        });
        let reads_count = |each: &Statement| matches!(each, Statement::Let(_, Value::Instances));
        if self.kernel.device.functions.iter().any(|function| any_statement(&function.code.statements, reads_count)) {
            lines.push("instance.count = launch.total;".to_owned());
        }
        lines.extend((!self.kernel.device.texts.is_empty()).then(|| "instance.log = launch.log;".to_owned()));

        let batch = |pointer: &str, ty: &Type| format!("Table<{}, LANES>{{{pointer}}}", self.ty(ty));
        let own = |pointer: &str, ty: &Type| format!("element({}, position)", batch(pointer, ty));
        let mut signature: Vec<String> = vec!["Launch launch".to_owned()];
        let mut arguments: Vec<String> = Vec::new();
        let mut updates: Vec<String> = Vec::new();
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let (pointer, ty) = (format!("in{index}"), self.ty(&parameter.ty));
            signature.push(format!("char* {}{pointer}", if parameter.scatters() { "" } else { "__restrict__ " }));
            if parameter.table_element().is_some() {
                signature.push(format!("u64 len{index}"));
                arguments.push(format!("{ty}{{{pointer}, len{index}}}"));
                continue;
            }
            let is_shared = parameter.reference == Reference::Shared;
            let place =
                if is_shared { format!("Stored<{ty}, LANES>{{{pointer}}}") } else { own(&pointer, &parameter.ty) };
            arguments.push(match parameter.passing {
                Passing::Value => format!("read({place})"),
                Passing::Borrowed => place,
                Passing::BorrowedMut => {
                    lines.push(format!("{ty} copy{index} = read({place});"));
                    updates.push(format!("assign({place}, copy{index});"));
                    format!("copy{index}")
                }
            });
        }

        let copied = || (0..kernel.parameters.len()).filter(|&index| is_staged && kernel.parameters[index].is_copied());
        lines.extend(copied().rev().map(|index| format!("if (instance.is_resuming) instance.pop(copy{index});")));
        let call = self.call(id, arguments);
        let catches = matches!(kernel.result, Type::Result(_));
        let result = if catches { format!("settled(instance, {call})") } else { call };
        lines.push(format!("const auto result = {result};"));
        lines.extend(copied().map(|index| format!("if (instance.is_pausing) instance.push(copy{index});")));
        lines.extend(is_staged.then(|| "instance.end_stage();\n  if (instance.is_pausing) return;".to_owned()));
        // In a long kernel the stores cost nothing, and shared memory would shrink the cache of its locals.
        let coalesces: bool = !self.kernel.device.runs_long();
        if coalesces {
            let failed = if catches { "false" } else { "instance.failed()" };
            lines.push(format!("const bool whole_warp = warp_succeeded<LANES>(position, launch.count, {failed});"));
        }
        if !catches {
            lines.push("if (instance.failed()) return launch.report_failure(instance);".to_owned());
        }
        for (index, output) in kernel.outputs().iter().enumerate() {
            signature.push(format!("char* __restrict__ out{index}"));
            let value =
                if let Type::Tuple(_) = kernel.result { format!("part<{index}>(result)") } else { "result".to_owned() };
            let pointer = format!("out{index}");
            lines.push(if coalesces {
                format!(
                    "write_result<LIMBFUSE_BLOCK_SIZE>({}, position, {value}, whole_warp);",
                    batch(&pointer, output)
                )
            } else {
                format!("write({}, {value});", own(&pointer, output))
            });
        }
        if catches && !updates.is_empty() {
            lines.push("if (result.code() != Ok) return;".to_owned());
        }
        lines.extend(updates);
        signature.extend(is_staged.then(|| "Stage stage".to_owned()));
        format!(
            "extern \"C\" __global__ void __launch_bounds__(LIMBFUSE_LAUNCH_BOUNDS) limbfuse_kernel({}) {{\n  {}\n}}\n",
            list(signature),
            lines.join("\n  ")
        )
    }
}

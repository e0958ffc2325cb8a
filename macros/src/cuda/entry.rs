//! The `__global__` function, which loads an instance's arguments and stores its results.

use limbfuse_core::kind::Kind;

use super::{Emitter, list};
use crate::ir::{Form, Function, Parameter, Passing, Reference, Statement, Value, any_statement};
use crate::types::Type;

/// How an entry hands the kernel's parameters to its body.
#[derive(Default)]
struct Handover {
    /// The launch, then a pointer for each parameter that the host passes, with a length after a table's.
    signature: Vec<String>,
    arguments: Vec<String>,
    /// The lines that copy each `&mut T`, and those that store it back.
    copies: Vec<String>,
    updates: Vec<String>,
}

fn global(signature: Vec<String>, lines: Vec<String>) -> String {
    let (signature, lines) = (list(signature), lines.join("\n  "));
    format!(
        "extern \"C\" __global__ void __launch_bounds__(LIMBFUSE_LAUNCH_BOUNDS) limbfuse_kernel({signature}) {{\n  {lines}\n}}\n"
    )
}

fn indented(lines: Vec<String>) -> String {
    lines.iter().map(|line| format!("\n    {line}")).collect()
}

impl Emitter<'_> {
    fn body(&self) -> (usize, &Function) {
        let id: usize = self.kernel.device.functions.len() - 1;
        (id, &self.kernel.device.functions[id])
    }

    fn batch(&self, pointer: &str, ty: &Type) -> String {
        format!("Table<{}, LANES>{{{pointer}}}", self.ty(ty))
    }

    fn own(&self, pointer: &str, ty: &Type) -> String {
        format!("element({}, position)", self.batch(pointer, ty))
    }

    fn handover(&self) -> Handover {
        let mut all = Handover { signature: vec!["Launch launch".to_owned()], ..Handover::default() };
        for (index, parameter) in self.body().1.parameters.iter().enumerate() {
            let (pointer, ty) = (format!("in{index}"), self.ty(&parameter.ty));
            if parameter.is_scratch {
                all.arguments.push(format!("Stored<{ty}, LANES>{{{pointer}}}"));
                continue;
            }
            let is_table: bool = parameter.table_element().is_some();
            all.signature.push(format!(
                "char* {}{pointer}",
                if is_table && parameter.is_written() { "" } else { "__restrict__ " }
            ));
            if is_table {
                all.signature.push(format!("u64 len{index}"));
                all.arguments.push(format!("{ty}{{{pointer}, len{index}}}"));
                continue;
            }
            let is_shared = parameter.reference == Reference::Shared;
            let place =
                if is_shared { format!("Stored<{ty}, LANES>{{{pointer}}}") } else { self.own(&pointer, &parameter.ty) };
            all.arguments.push(match parameter.passing {
                Passing::Value => format!("read({place})"),
                Passing::Borrowed => place,
                Passing::BorrowedMut => {
                    all.copies.push(format!("{ty} copy{index} = read({place});"));
                    all.updates.push(format!("assign({place}, copy{index});"));
                    format!("copy{index}")
                }
            });
        }
        all
    }

    /// Gives `instance` what some function reads of it.
    fn surroundings(&self) -> Vec<String> {
        let reads_count = |each: &Statement| matches!(each, Statement::Let(_, Value::Instances));
        let has_count: bool =
            self.kernel.device.functions.iter().any(|function| any_statement(&function.code.statements, reads_count));
        let lines = [
            (has_count, "instance.count = launch.total;"),
            (!self.kernel.device.texts.is_empty(), "instance.log = launch.log;"),
        ];
        lines.into_iter().filter(|(is_read, _)| *is_read).map(|(_, line)| line.to_owned()).collect()
    }

    /// Whether a failure becomes the instance's `Err`.
    fn catches(&self) -> bool {
        matches!(self.body().1.result, Type::Result(_))
    }

    fn result(&self, arguments: Vec<String>) -> String {
        let call: String = self.call(self.body().0, arguments);
        format!("const auto result = {};", if self.catches() { format!("settled(instance, {call})") } else { call })
    }

    /// Every thread clears a block's scratch, also one that has no instance.
    fn scratch(&self) -> Vec<String> {
        let declare = |(index, Parameter { ty, .. }): (usize, &Parameter)| {
            format!(
                "alignas(16) __shared__ char in{index}[SCRATCH_ROOM<{}>];\n  clear_scratch(in{index});",
                self.ty(ty)
            )
        };
        let all = self.body().1.parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_scratch);
        let mut lines: Vec<String> = all.map(declare).collect();
        lines.extend((!lines.is_empty()).then(|| "barrier();".to_owned()));
        lines
    }

    /// After the handover it takes a pointer for each output, and then any stage.
    pub(super) fn entry(&self) -> String {
        let (kernel, is_staged, catches) = (self.body().1, self.form == Form::Staged, self.catches());
        let Handover { mut signature, arguments, copies, updates } = self.handover();
        let mut lines: Vec<String> = self.scratch();
        lines.push("const u64 position = launch.position<LANES>();\n  if (position >= launch.count) return;\n  tensor_engine::start();".to_owned());
        lines.push(if is_staged {
            "PausingInstance instance(launch.first + position, position, stage);\n  if (instance.has_finished()) return;".to_owned()
        } else {
            "Instance instance(launch.first + position);".to_owned()
        });
        lines.extend(self.surroundings().into_iter().chain(copies));
        let copied = || (0..kernel.parameters.len()).filter(|&index| is_staged && kernel.parameters[index].is_copied());
        lines.extend(copied().rev().map(|index| format!("if (instance.is_resuming) instance.pop(copy{index});")));
        lines.push(self.result(arguments));
        lines.extend(copied().map(|index| format!("if (instance.is_pausing) instance.push(copy{index});")));
        lines.extend(is_staged.then(|| "instance.end_stage();\n  if (instance.is_pausing) return;".to_owned()));
        // In a long kernel the stores cost nothing, and shared memory would shrink the cache of its locals.
        let coalesces: bool = !self.kernel.device.runs_long() && !matches!(kernel.kind, Kind::Block(_) | Kind::Filter);
        if coalesces {
            let failed = if catches { "false" } else { "instance.failed()" };
            lines.push(format!("const bool whole_warp = warp_succeeded<LANES>(position, launch.count, {failed});"));
        }
        if !catches {
            lines.push("if (instance.failed()) return launch.report_failure(instance);".to_owned());
        }
        if kernel.kind == Kind::Filter {
            signature.push("char* values, u32* positions, u32* hits, u64 first_of_wave".to_owned());
            lines.push("if (part<0>(result)) add_hit<LANES>(values, positions, hits, instance.index - first_of_wave, part<1>(result));".to_owned());
        }
        for (index, output) in kernel.outputs().iter().enumerate().filter(|_| kernel.kind != Kind::Filter) {
            signature.push(format!("char* __restrict__ out{index}"));
            let value = if *output == kernel.result { "result".to_owned() } else { format!("part<{index}>(result)") };
            let pointer = format!("out{index}");
            lines.push(if coalesces {
                format!(
                    "write_result<LIMBFUSE_BLOCK_SIZE>({}, position, {value}, whole_warp);",
                    self.batch(&pointer, output)
                )
            } else {
                format!("write({}, {value});", self.own(&pointer, output))
            });
        }
        if catches && !updates.is_empty() {
            lines.push("if (result.code() != Ok) return;".to_owned());
        }
        lines.extend(updates);
        signature.extend(is_staged.then(|| "Stage stage".to_owned()));
        global(signature, lines)
    }

    /// After the handover it takes a pass of `combining.cuh`.
    pub(super) fn combining_entry(&self) -> String {
        let (kernel, Handover { mut signature, arguments, copies, updates }) = (self.body().1, self.handover());
        let (combiner, value) =
            (self.kernel.device.halves().0.len() - 1, self.ty(&kernel.outputs()[kernel.outputs().len() - 1]));
        let shared = kernel.shared_with_combiner().map(|(index, _)| arguments[index].clone());
        let call: String =
            self.call(combiner, ["left", "right"].map(str::to_owned).into_iter().chain(shared).collect());
        let combine: String = indented([self.surroundings(), vec![format!("return {call};")]].concat());
        let mut lines: Vec<String> = vec![
            "tensor_engine::start();".to_owned(),
            format!("using T = {value};"),
            format!("const auto combine = [&](Instance& instance, const T& left, const T& right) {{{combine}\n  }};"),
        ];
        let mut produce: Vec<String> = Vec::new();
        if self.kernel.device.is_fused() {
            produce.push("Instance instance(launch.first + position);".to_owned());
            produce.extend(self.surroundings().into_iter().chain(copies).chain([self.result(arguments)]));
            produce.extend(
                (!self.catches())
                    .then(|| "if (instance.failed()) return launch.report_failure(instance), false;".to_owned()),
            );
            produce.push("value = result;".to_owned());
            produce.extend(
                (self.catches() && !updates.is_empty()).then(|| "if (result.code() != Ok) return true;".to_owned()),
            );
            produce.extend(updates);
        }
        produce.push("return true;".to_owned());
        lines.push(match kernel.kind {
            Kind::ReduceByKey => "fold_by_key<T, LANES>(launch, pass, combine);".to_owned(),
            _ => format!(
                "const auto produce = [&](u64 position, T& value) {{{}\n  }};\n  fold_spans<T, LANES>(launch, pass, produce, combine);",
                indented(produce)
            ),
        });
        signature.push("Pass pass".to_owned());
        global(signature, lines)
    }
}

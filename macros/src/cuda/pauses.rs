//! What a function gains when its kernel runs in stages: the code to pause, and to jump back in. See `pauses.cuh`.

use std::collections::{BTreeSet, HashMap};

use super::functions::Body;
use super::list;
use crate::ir::{LocalId, Pause, Statement, Value};

/// The locals whose declarations a jump to a pause would pass. C++ forbids that, so they move to the function's start.
pub(super) fn passed_locals(statements: &[Statement], pauses: &HashMap<LocalId, Pause>) -> BTreeSet<LocalId> {
    fn leads_to_pause(list: &[Statement], pauses: &HashMap<LocalId, Pause>, passed: &mut BTreeSet<LocalId>) -> bool {
        let mut is_before_pause: bool = false;
        for statement in list.iter().rev() {
            statement.lists().for_each(|inside| is_before_pause |= leads_to_pause(inside, pauses, passed));
            if let Statement::Let(local, _) | Statement::Declare(local) = statement {
                is_before_pause |= pauses.contains_key(local);
                passed.extend(is_before_pause.then_some(*local));
            }
        }
        is_before_pause
    }
    let mut passed: BTreeSet<LocalId> = BTreeSet::new();
    leads_to_pause(statements, pauses, &mut passed);
    passed
}

impl Body<'_> {
    /// Declares the locals that a jump passes, and then jumps.
    pub(super) fn resumption(&self) -> String {
        if self.pauses.is_empty() {
            return String::new();
        }
        let mut text: String = self.passed.iter().map(|&local| format!("  {}\n", self.declaration(local))).collect();
        let mut pauses: Vec<&Pause> = self.pauses.values().collect();
        pauses.sort_by_key(|pause| pause.number);
        text += "  if (instance.is_resuming) switch (instance.pop_place()) {\n";
        for Pause { number, queue, saved } in pauses {
            let pops: String =
                saved.iter().rev().map(|&each| format!("instance.pop({}); ", self.local(each))).collect();
            let case: String = format!("    case {number}: {pops}goto resume{number};\n");
            text += &match queue {
                Some(queue) => format!("#if LIMBFUSE_QUEUE_{queue}\n{case}#endif\n"),
                None => case,
            };
        }
        text + "    default: __builtin_unreachable();\n  }\n"
    }

    /// The statement that defines a local at a pause. `in_place` is what it would be otherwise.
    pub(super) fn pausing(&self, result: LocalId, value: &Value, pause: &Pause, in_place: &str) -> String {
        let Pause { number, queue, saved } = pause;
        let pushes: String = saved.iter().map(|&each| format!("instance.push({}); ", self.local(each))).collect();
        let leave: String = format!("{pushes}instance.push({number}u); return {{}};");
        let (Some(queue), Value::Operation { row, operands, .. }) = (queue, value) else {
            return format!("resume{number}: {in_place} if (instance.is_pausing) {{ {leave} }}");
        };
        let power: &str = if row.is_twin() { "secret_power" } else { "power" };
        format!(
            "#if LIMBFUSE_QUEUE_{queue}\nbegin_{power}(instance, {queue}, {});{} {leave}\n\
             resume{number}: end_{power}(instance, {});\n#else\n{in_place}\n#endif",
            list(operands.iter().map(|&operand| self.local(operand))),
            self.failure_check(value),
            self.local(result),
        )
    }
}

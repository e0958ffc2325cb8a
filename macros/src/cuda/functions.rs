//! Function bodies in CUDA. A failure is noted in `instance`, and every caller then returns.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use limbfuse_core::operations::{self, Failure, Op, Operation};
use quote::format_ident;

use super::pauses::passed_locals;
use super::{Declaration, Emitter, angled, list, name};
use crate::ir::{
    Argument, BinaryOp, Callee, Form, Function, Inline, LocalId, Passing, Pause, Place, Root, Spelling, Statement,
    Step, Text, UnaryOp, Value, mention_counts, walk,
};
use crate::types::{Scalar, Type};

/// What a function does with the running instance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InstanceUse {
    None,
    Reads,
    MayFail,
}

pub(super) struct Body<'a> {
    emitter: &'a Emitter<'a>,
    function: &'a Function,
    pub pauses: &'a HashMap<LocalId, Pause>,
    /// The locals that are declared at the function's start.
    pub passed: BTreeSet<LocalId>,
    mentions: OnceCell<Vec<usize>>,
}

/// For each function, of which callees come first.
pub(super) fn instance_uses(functions: &[Function]) -> Vec<InstanceUse> {
    let mut uses: Vec<InstanceUse> = Vec::new();
    for function in functions {
        let mut own = InstanceUse::None;
        walk(&function.code.statements, &mut |statement| {
            own = own.max(match statement {
                Statement::Let(_, Value::Operation { row, .. }) if row.failure == Failure::ByPolicy => {
                    InstanceUse::MayFail
                }
                Statement::Fail(..) => InstanceUse::MayFail,
                Statement::Let(_, Value::Call { callee: Callee::Instance(callee), .. }) => uses[*callee],
                Statement::Let(_, Value::Instance | Value::Instances | Value::Print(..)) => InstanceUse::Reads,
                _ => InstanceUse::None,
            });
        });
        uses.push(own);
    }
    uses
}

impl Emitter<'_> {
    fn function_name(&self, id: usize) -> String {
        name('f', id, &self.kernel.device.functions[id].header.name)
    }

    fn pauses(&self, id: usize) -> Option<&HashMap<LocalId, Pause>> {
        Some(&self.kernel.device.stages.pauses[id]).filter(|pauses| self.form == Form::Staged && !pauses.is_empty())
    }

    /// The type as which a function takes the running instance, if it does.
    fn instance_type(&self, id: usize) -> Option<&'static str> {
        self.pauses(id)
            .map(|_| "PausingInstance")
            .or((self.instance_uses[id] != InstanceUse::None).then_some("Instance"))
    }

    pub(super) fn call(&self, id: usize, arguments: Vec<String>) -> String {
        let function: &Function = &self.kernel.device.functions[id];
        let instance = self.instance_type(id).map(|_| (true, "instance".to_owned()));
        let by_address = function.parameters.iter().map(|parameter| parameter.passing != Passing::Value);
        let passed = instance.into_iter().chain(by_address.zip(arguments)).map(|(is_address, argument)| {
            if is_address && function.inline == Inline::Never { format!("opaque({argument})") } else { argument }
        });
        format!("{}({})", self.function_name(id), list(passed))
    }

    /// A borrowed parameter is deduced, since it may be in registers or in memory.
    pub(super) fn function(&self, id: usize) -> String {
        let function: &Function = &self.kernel.device.functions[id];
        let none: HashMap<LocalId, Pause> = HashMap::new();
        let pauses: &HashMap<LocalId, Pause> = self.pauses(id).unwrap_or(&none);
        let passed: BTreeSet<LocalId> = passed_locals(&function.code.statements, pauses);
        let body = Body { emitter: self, function, pauses, passed, mentions: OnceCell::new() };
        let instance: Option<String> = self.instance_type(id).map(|ty| format!("{ty}& instance"));
        let parameters = || function.parameters.iter().enumerate();
        let borrowed = parameters().filter(|(_, parameter)| parameter.passing != Passing::Value);
        let deduced: String = angled(borrowed.map(|(local, _)| format!("class A{local}")));
        let head: String = if deduced.is_empty() { deduced } else { format!("template {deduced} ") };
        let declared = parameters().map(|(local, parameter)| match parameter.passing {
            Passing::Value => format!("{} {}", self.ty(&parameter.ty), body.local(local)),
            Passing::Borrowed => format!("const A{local}& {}", body.local(local)),
            Passing::BorrowedMut => format!("A{local}&& {}", body.local(local)),
        });
        format!(
            "{head}{} {} {}({}) {{\n{}{}}}\n",
            if function.inline == Inline::Never { "__device__ __noinline__" } else { "LIMBFUSE_INLINE" },
            self.ty(&function.result),
            self.function_name(id),
            list(instance.into_iter().chain(declared)),
            body.resumption(),
            body.statements(&function.code.statements, 1),
        )
    }
}

impl Body<'_> {
    pub fn local(&self, id: LocalId) -> String {
        self.function.code.locals[id].name.as_ref().map_or_else(|| format!("v{id}"), |written| name('v', id, written))
    }

    fn locals(&self, ids: &[LocalId]) -> String {
        list(ids.iter().map(|&id| self.local(id)))
    }

    fn type_of(&self, id: LocalId) -> String {
        self.emitter.ty(&self.function.code.locals[id].ty)
    }

    /// The left side of a local's definition.
    fn defined(&self, id: LocalId) -> String {
        if self.passed.contains(&id) { self.local(id) } else { format!("{} {}", self.type_of(id), self.local(id)) }
    }

    /// A piece of a function, or one that resumes, may be given the value before it is assigned.
    pub fn declaration(&self, id: LocalId) -> String {
        let is_large: bool = self.emitter.program.is_large(&self.function.code.locals[id].ty);
        format!("{} {}{};", self.type_of(id), self.local(id), if is_large { "" } else { " = {}" })
    }

    fn place(&self, place: &Place) -> String {
        let root = match place.root {
            Root::Local(id) => self.local(id),
            Root::Constant(id) => self.emitter.constant_place(id),
        };
        place.steps.iter().fold(root, |whole, step| match step {
            Step::Part(position) => format!("part<{position}>({whole})"),
            Step::Index(index) => format!("element({whole}, {})", self.local(*index)),
            Step::At(position) => format!("element({whole}, {position})"),
            Step::Range(start, len) => format!("sub_slice({whole}, {})", self.locals(&[*start, *len])),
            Step::OkValue => format!("part<1>({whole})"),
            Step::Deref(_) => unreachable!("references are lowered"),
        })
    }

    /// Whether a place is in no buffer, so that it needs none of the calls that NVRTC would have to inline.
    fn is_own(&self, place: &Place) -> bool {
        matches!(place.root, Root::Local(id) if self.function.code.locals[id].passing == Passing::Value)
    }

    fn statements(&self, statements: &[Statement], depth: usize) -> String {
        let indent = "  ".repeat(depth);
        let (mut text, mut rest) = (String::new(), statements);
        while let [first, after @ ..] = rest {
            let conversion: Option<String> = after.first().and_then(|second| self.bytes_in_place(first, second));
            rest = &after[usize::from(conversion.is_some())..];
            text.extend([&indent, &conversion.unwrap_or_else(|| self.statement(first, depth)), "\n"]);
        }
        text
    }

    /// A conversion of bytes that were read only for it. From memory, each lane then loads just its own limbs.
    fn bytes_in_place(&self, first: &Statement, second: &Statement) -> Option<String> {
        let (Statement::Let(bytes, Value::Read(place)), Statement::Let(id, Value::Operation { row, operands, .. })) =
            (first, second)
        else {
            return None;
        };
        let is_only_use = || self.mentions.get_or_init(|| mention_counts(&self.function.code))[*bytes] == 2;
        (matches!(row.op, Op::FromLeBytes | Op::FromBeBytes) && operands[0] == *bytes && is_only_use())
            .then(|| format!("{} = {}<{}>({});", self.defined(*id), row.device, self.type_of(*id), self.place(place)))
    }

    fn statement(&self, statement: &Statement, depth: usize) -> String {
        let block =
            |inside: &[Statement]| format!("{{\n{}{}}}", self.statements(inside, depth + 1), "  ".repeat(depth));
        match statement {
            // In place, since a returned array would be there twice.
            Statement::Let(id, Value::Unary(UnaryOp::Repeat, element)) => {
                let declared = if self.passed.contains(id) { String::new() } else { self.defined(*id) + "; " };
                format!("{declared}fill({});", self.locals(&[*id, *element]))
            }
            Statement::Let(id, value) => {
                let text = format!("{} = {};{}", self.defined(*id), self.value(*id, value), self.failure_check(value));
                self.pauses.get(id).map(|pause| self.pausing(*id, value, pause, &text)).unwrap_or(text)
            }
            Statement::Declare(id) if self.passed.contains(id) => String::new(),
            Statement::Declare(id) => self.declaration(*id),
            Statement::Assign(place, value) if self.is_own(place) => {
                format!("{} = {};", self.place(place), self.local(*value))
            }
            Statement::Assign(place, value) => format!("assign({}, {});", self.place(place), self.local(*value)),
            Statement::If(condition, yes, no) if yes.is_empty() => {
                format!("if (!{}) {}", self.local(*condition), block(no))
            }
            Statement::If(condition, yes, no) if no.is_empty() => {
                format!("if ({}) {}", self.local(*condition), block(yes))
            }
            Statement::If(condition, yes, no) => {
                format!("if ({}) {} else {}", self.local(*condition), block(yes), block(no))
            }
            Statement::Loop(inside, None) => format!("for (;;) {}", block(inside)),
            Statement::Loop(inside, Some(_)) => {
                format!("#pragma unroll\n{}for (;;) {}", "  ".repeat(depth), block(inside))
            }
            Statement::Block(label, inside) => format!("{} end{label}:;", block(inside)),
            Statement::Break(label) => format!("goto end{label};"),
            Statement::Return(value) => format!("return {};", self.local(*value)),
            Statement::Fail(error, site) => {
                format!("instance.fail({}, {}); return {{}};", self.local(*error), self.emitter.site_numbers[site])
            }
        }
    }

    pub fn failure_check(&self, value: &Value) -> String {
        match value {
            Value::Operation { row, site: Some(site), .. } if row.failure == Failure::ByPolicy => {
                format!(" if (instance.failed_at({})) return {{}};", self.emitter.site_numbers[site])
            }
            Value::Call { callee: Callee::Instance(callee), path, .. }
                if self.emitter.instance_uses[*callee] == InstanceUse::MayFail =>
            {
                format!(" if (instance.failed_below({path})) return {{}};")
            }
            _ => String::new(),
        }
    }

    fn value(&self, id: LocalId, value: &Value) -> String {
        let (emitter, ty) = (self.emitter, self.type_of(id));
        match value {
            Value::Literal(number) => emitter.literal(&self.function.code.locals[id].ty, number),
            Value::Read(place) if self.is_own(place) => self.place(place),
            Value::Read(place) => format!("read({})", self.place(place)),
            Value::Borrow(..) => unreachable!("references are lowered"),
            Value::Length(place) => format!("length({})", self.place(place)),
            Value::Number(number) => format!("{ty}({})", emitter.ty(number)),
            Value::Blank => format!("{ty}{{}}"),
            Value::Instance => "instance.index".to_owned(),
            Value::Instances => "instance.count".to_owned(),
            Value::Barrier => "barrier()".to_owned(),
            Value::Atomic(op, place, operands) => {
                let operands = operands.iter().map(|&operand| self.local(operand));
                format!("atomic::{}({})", op.function(), list(std::iter::once(self.place(place)).chain(operands)))
            }
            Value::Print(text, values) => {
                let is_this =
                    |(own, ty): &(std::rc::Rc<Text>, Type)| own == text && *ty == self.function.code.locals[*values].ty;
                let number: usize = emitter.kernel.device.texts.iter().position(is_this).unwrap_or(0);
                format!("record<LANES>(instance.log, instance.index, {number}, {})", self.local(*values))
            }
            Value::Error(error) => format!("make<ArithError>(u32({}), 0u)", error.name()),
            Value::Aggregate(parts) => format!("make<{ty}>({})", self.locals(parts)),
            Value::Unary(op, operand) => unary(*op, &ty, &self.local(*operand)),
            Value::Binary(op, a, b) => binary(*op, &self.function.code.locals[*a].ty, &self.local(*a), &self.local(*b)),
            Value::Equal(a, b) if matches!(self.function.code.locals[*a].ty, Type::Scalar(_)) => {
                format!("{} == {}", self.local(*a), self.local(*b))
            }
            Value::Equal(a, b) => format!("equal({})", self.locals(&[*a, *b])),
            Value::Select(condition, a, b) => format!("select({})", self.locals(&[*condition, *a, *b])),
            Value::Operation { row, subject, target, operands, is_shared, .. } => {
                let named = if matches!(row.form, operations::Form::Associated(_) | operations::Form::Constant(_)) {
                    Some(subject)
                } else {
                    target.as_ref()
                };
                let function: String = row.device.to_owned() + &angled(named.map(|ty| emitter.ty(ty)));
                if *is_shared {
                    return self.shared_operation(row, &function, &ty, operands);
                }
                format!(
                    "{function}({}{})",
                    self.locals(operands),
                    if row.failure == Failure::ByPolicy { ", instance" } else { "" }
                )
            }
            Value::Call { callee: Callee::Declared(..), .. } => {
                unreachable!("a kernel has no bound that could leave a call open")
            }
            Value::Call { callee: Callee::Instance(function), arguments, .. } => {
                let passed = arguments.iter().map(|argument| match argument {
                    Argument::Value(local) => self.local(*local),
                    Argument::Borrowed(place) | Argument::BorrowedMut(place) => self.place(place),
                });
                emitter.call(*function, passed.collect())
            }
        }
    }

    /// A call of the one copy that an operation has for these types.
    fn shared_operation(&self, row: &Operation, function: &str, result: &str, operands: &[LocalId]) -> String {
        let values = operands
            .iter()
            .enumerate()
            .map(|(position, &id)| (self.type_of(id), format!("x{position}"), self.local(id)));
        let fault = (row.failure == Failure::ByPolicy)
            .then(|| ("Fault&".to_owned(), "fault".to_owned(), "opaque(instance)".to_owned()));
        let (types, names, arguments): (Vec<String>, Vec<String>, Vec<String>) = values.chain(fault).collect();
        let parameters: String = list(types.iter().zip(&names).map(|(ty, name)| format!("{ty} {name}")));
        let rest: String = format!("({parameters}) {{ return {function}({}); }}\n", list(names));
        let copy: String = self.emitter.declared(
            Declaration::Operation(rest.clone()),
            'o',
            &format_ident!("{}", row.device),
            |name| format!("__device__ __noinline__ {result} {name}{rest}"),
        );
        format!("{copy}({})", list(arguments))
    }
}

/// On `u32` and `u64`, C++'s own operators wrap.
fn binary(op: BinaryOp, operand: &Type, a: &str, b: &str) -> String {
    let unsigned: Option<Scalar> = operand.integer().filter(|scalar| !scalar.is_signed() && scalar.bits() >= 32);
    match (op, unsigned, op.spelling()) {
        (BinaryOp::Add, Some(_), _) => format!("{a} + {b}"),
        (BinaryOp::Sub, Some(_), _) => format!("{a} - {b}"),
        (BinaryOp::Mul, Some(_), _) => format!("{a} * {b}"),
        (BinaryOp::Div, Some(_), _) => format!("{a} / {b}"),
        (BinaryOp::Rem, Some(_), _) => format!("{a} % {b}"),
        (BinaryOp::Shl, Some(scalar), _) => format!("{a} << {b} % {}", scalar.bits()),
        (BinaryOp::Shr, Some(scalar), _) => format!("{a} >> {b} % {}", scalar.bits()),
        (.., Spelling::Function(function)) => format!("scalar::{function}({a}, {b})"),
        (.., Spelling::Symbol(symbol)) => format!("{a} {symbol} {b}"),
    }
}

fn unary(op: UnaryOp, ty: &str, operand: &str) -> String {
    match op {
        UnaryOp::Not if ty == "bool" => format!("!{operand}"),
        UnaryOp::Not => format!("{ty}(~{operand})"),
        UnaryOp::Cast => format!("{ty}({operand})"),
        UnaryOp::Count(count) => format!("scalar::{}({operand})", count.function()),
        UnaryOp::ReverseBits => format!("scalar::reverse_bits({operand})"),
        UnaryOp::SwapBytes => format!("scalar::swap_bytes({operand})"),
        UnaryOp::Ok => format!("make<{ty}>(ArithError{{}}, {operand})"),
        UnaryOp::Err => format!("failure<{ty}>({operand})"),
        UnaryOp::IsOk => format!("{operand}.code() == Ok"),
        UnaryOp::ErrorPayload => format!("part<1>({operand})"),
        UnaryOp::ErrorOf | UnaryOp::ErrorCode => format!("part<0>({operand})"),
        UnaryOp::User => format!("make<ArithError>(u32(User), {operand})"),
        UnaryOp::Repeat => unreachable!("an array is filled in place"),
    }
}

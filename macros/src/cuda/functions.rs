//! Function bodies in CUDA. A failure is noted in `instance`, and every caller then returns.

use limbfuse_core::operations::{Failure, Form};

use super::{Emitter, angled, list, name};
use crate::ir::{
    Argument, Function, Inline, LocalId, Passing, Place, Root, Spelling, Statement, Step, UnaryOp, Value, any_statement,
};

struct Body<'a> {
    emitter: &'a Emitter<'a>,
    function: &'a Function,
    /// For each function before this one, whether it can stop the instance.
    can_fail: &'a [bool],
}

impl Emitter<'_> {
    pub(super) fn function_name(&self, id: usize) -> String {
        name('f', id, &self.kernel.device.functions[id].header.name)
    }

    pub(super) fn functions(&self) -> Vec<String> {
        let mut can_fail: Vec<bool> = Vec::new();
        let mut texts: Vec<String> = Vec::new();
        for (id, function) in self.kernel.device.functions.iter().enumerate() {
            let body = Body { emitter: self, function, can_fail: &can_fail };
            texts.push(self.function(id, &body));
            let fails = |statement: &Statement| match statement {
                Statement::Let(_, value) => !body.failure_check(value).is_empty(),
                other => matches!(other, Statement::Fail(..)),
            };
            can_fail.push(any_statement(&function.code.statements, fails));
        }
        texts
    }

    /// A borrowed parameter is deduced, since it may be in registers or in memory.
    fn function(&self, id: usize, body: &Body<'_>) -> String {
        let function: &Function = body.function;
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
            "{head}{} {} {}({}) {{\n{}}}\n",
            if function.inline == Inline::Never { "__device__ __noinline__" } else { "LIMBFUSE_INLINE" },
            self.ty(&function.result),
            self.function_name(id),
            list(std::iter::once("Instance& instance".to_owned()).chain(declared)),
            body.statements(&function.code.statements, 1),
        )
    }
}

impl Body<'_> {
    fn local(&self, id: LocalId) -> String {
        self.function.code.locals[id].name.as_ref().map_or_else(|| format!("v{id}"), |written| name('v', id, written))
    }

    fn locals(&self, ids: &[LocalId]) -> String {
        list(ids.iter().map(|&id| self.local(id)))
    }

    fn type_of(&self, id: LocalId) -> String {
        self.emitter.ty(&self.function.code.locals[id].ty)
    }

    fn place(&self, place: &Place) -> String {
        let root = match place.root {
            Root::Local(id) => self.local(id),
            Root::Constant(id) => self.emitter.constant_place(id),
        };
        place.steps.iter().fold(root, |whole, step| match step {
            Step::Part(position, _) => format!("part<{position}>({whole})"),
            Step::Index(index) => format!("element({whole}, {})", self.local(*index)),
            Step::At(position) => format!("element({whole}, {position})"),
            Step::OkValue => format!("part<1>({whole})"),
            Step::Deref(_) => unreachable!("references are lowered"),
        })
    }

    fn statements(&self, statements: &[Statement], depth: usize) -> String {
        let indent = "  ".repeat(depth);
        statements.iter().map(|statement| [&indent, &self.statement(statement, depth), "\n"].concat()).collect()
    }

    fn statement(&self, statement: &Statement, depth: usize) -> String {
        let block =
            |inside: &[Statement]| format!("{{\n{}{}}}", self.statements(inside, depth + 1), "  ".repeat(depth));
        match statement {
            // In place, since a returned array would be there twice.
            Statement::Let(id, Value::Unary(UnaryOp::Repeat, element)) => {
                format!("{} {}; fill({});", self.type_of(*id), self.local(*id), self.locals(&[*id, *element]))
            }
            Statement::Let(id, value) => {
                format!(
                    "{} {} = {};{}",
                    self.type_of(*id),
                    self.local(*id),
                    self.value(*id, value),
                    self.failure_check(value)
                )
            }
            // A piece of a function may be given the value before it is assigned.
            Statement::Declare(id) => {
                let is_large: bool = self.emitter.program.is_large(&self.function.code.locals[*id].ty);
                format!("{} {}{};", self.type_of(*id), self.local(*id), if is_large { "" } else { " = {}" })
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
            Statement::Fail(error, site) => format!("instance.fail({}, {site}); return {{}};", self.local(*error)),
        }
    }

    fn failure_check(&self, value: &Value) -> String {
        match value {
            Value::Operation { row, site: Some(site), .. } if row.failure == Failure::ByPolicy => {
                format!(" if (instance.failed_at({site})) return {{}};")
            }
            Value::Call { function, .. } if self.can_fail[*function] => " if (instance.failed()) return {};".to_owned(),
            _ => String::new(),
        }
    }

    fn value(&self, id: LocalId, value: &Value) -> String {
        let (emitter, ty) = (self.emitter, self.type_of(id));
        match value {
            Value::Literal(number) => emitter.literal(&self.function.code.locals[id].ty, number),
            Value::Read(place) => format!("read({})", self.place(place)),
            Value::Borrow(..) => unreachable!("references are lowered"),
            Value::Length(place) => format!("length({})", self.place(place)),
            Value::Instance => "instance.index".to_owned(),
            Value::Error(error) => format!("make<ArithError>(u32({}), 0u)", error.name()),
            Value::Aggregate(parts) => format!("make<{ty}>({})", self.locals(parts)),
            Value::Unary(op, operand) => unary(*op, &ty, &self.local(*operand)),
            Value::Binary(op, a, b) => match op.spelling() {
                Spelling::Function(function) => format!("scalar::{function}({})", self.locals(&[*a, *b])),
                Spelling::Symbol(symbol) => format!("{} {symbol} {}", self.local(*a), self.local(*b)),
            },
            Value::Equal(a, b) => format!("equal({})", self.locals(&[*a, *b])),
            Value::Select(condition, a, b) => format!("select({})", self.locals(&[*condition, *a, *b])),
            Value::Operation { row, subject, target, operands, .. } => {
                let named = if matches!(row.form, Form::Associated(_) | Form::Constant(_)) {
                    Some(subject)
                } else {
                    target.as_ref()
                };
                let fault = if row.failure == Failure::ByPolicy { ", instance" } else { "" };
                format!("{}{}({}{fault})", row.device, angled(named.map(|ty| emitter.ty(ty))), self.locals(operands))
            }
            Value::Call { function, arguments, .. } => {
                let passed = arguments.iter().map(|argument| match argument {
                    Argument::Value(local) => self.local(*local),
                    Argument::Borrowed(place) | Argument::BorrowedMut(place) => self.place(place),
                });
                let passed = list(std::iter::once("instance".to_owned()).chain(passed));
                format!("{}({passed})", emitter.function_name(*function))
            }
        }
    }
}

fn unary(op: UnaryOp, ty: &str, operand: &str) -> String {
    match op {
        UnaryOp::Not if ty == "bool" => format!("!{operand}"),
        UnaryOp::Not => format!("{ty}(~{operand})"),
        UnaryOp::Cast => format!("{ty}({operand})"),
        UnaryOp::Count(count) => format!("scalar::{}({operand})", count.function()),
        UnaryOp::Ok => format!("make<{ty}>(ArithError{{}}, {operand})"),
        UnaryOp::Err => format!("failure<{ty}>({operand})"),
        UnaryOp::IsOk => format!("{operand}.code() == Ok"),
        UnaryOp::ErrorPayload => format!("part<1>({operand})"),
        UnaryOp::ErrorOf | UnaryOp::ErrorCode => format!("part<0>({operand})"),
        UnaryOp::User => format!("make<ArithError>(u32(User), {operand})"),
        UnaryOp::Repeat => unreachable!("an array is filled in place"),
    }
}

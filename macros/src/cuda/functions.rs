//! Function bodies in CUDA. A failure is noted in `instance`, and every caller then returns.

use limbfuse_core::operations::{Failure, Form};

use super::{Emitter, angled, list, name, template};
use crate::ir::{Argument, Function, LocalId, Passing, Place, Root, Statement, Step, UnaryOp, Value};

struct Body<'a> {
    emitter: &'a Emitter<'a>,
    function: &'a Function,
}

impl Emitter<'_> {
    pub(super) fn function_name(&self, id: usize) -> String {
        name('f', id, &self.program.functions[id].header.name)
    }

    /// A borrowed parameter is deduced, since it may be in registers or in memory.
    pub(super) fn function(&self, id: usize) -> String {
        let function = &self.program.functions[id];
        let body = Body { emitter: self, function };
        let parameters = || function.parameters.iter().enumerate();
        let borrowed = parameters().filter(|(_, parameter)| parameter.passing != Passing::Value);
        let head = template(&function.generics, borrowed.map(|(local, _)| format!("A{local}")));
        let declared = parameters().map(|(local, parameter)| match parameter.passing {
            Passing::Value => format!("{} {}", self.ty(&parameter.ty), body.local(local)),
            Passing::Borrowed => format!("const A{local}& {}", body.local(local)),
            Passing::BorrowedMut => format!("A{local}&& {}", body.local(local)),
        });
        format!(
            "{head}{} {} {}({}) {{\n{}}}\n",
            if function.never_inline { "__device__ __noinline__" } else { "LIMBFUSE_INLINE" },
            self.ty(&function.result),
            self.function_name(id),
            list(std::iter::once("Instance& instance".to_owned()).chain(declared)),
            body.statements(&function.body, 1),
        )
    }
}

impl Body<'_> {
    fn local(&self, id: LocalId) -> String {
        self.function.locals[id].name.as_ref().map_or_else(|| format!("v{id}"), |written| name('v', id, written))
    }

    fn locals(&self, ids: &[LocalId]) -> String {
        list(ids.iter().map(|&id| self.local(id)))
    }

    fn type_of(&self, id: LocalId) -> String {
        self.emitter.ty(&self.function.locals[id].ty)
    }

    fn place(&self, place: &Place) -> String {
        let root = match place.root {
            Root::Local(id) => self.local(id),
            Root::Constant(id) => self.emitter.constant_place(id),
        };
        place.steps.iter().fold(root, |whole, step| match step {
            Step::Part(position, _) => format!("part<{position}>({whole})"),
            Step::Index(index) => format!("element({whole}, {})", self.local(*index)),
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
            Statement::Let(id, value) => {
                let check = match value {
                    Value::Operation { row, site, .. } if row.failure == Failure::ByPolicy => {
                        format!(" if (instance.failed_at({site})) return {{}};")
                    }
                    Value::Call { .. } => " if (instance.failed()) return {};".to_owned(),
                    _ => String::new(),
                };
                format!("{} {} = {};{check}", self.type_of(*id), self.local(*id), self.value(*id, value))
            }
            Statement::Declare(id) => format!("{} {};", self.type_of(*id), self.local(*id)),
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
            Statement::Loop(inside) => format!("for (;;) {}", block(inside)),
            Statement::Block(label, inside) => format!("{} end{label}:;", block(inside)),
            Statement::Break(label) => format!("goto end{label};"),
            Statement::Return(value) => format!("return {};", self.local(*value)),
            Statement::Fail(error, site) => format!("instance.fail({}, {site}); return {{}};", self.local(*error)),
        }
    }

    fn value(&self, id: LocalId, value: &Value) -> String {
        let (emitter, ty) = (self.emitter, self.type_of(id));
        match value {
            Value::Literal(number) => emitter.literal(&self.function.locals[id].ty, number),
            Value::Read(place) => format!("read({})", self.place(place)),
            Value::Length(place) => format!("length({})", self.place(place)),
            Value::Instance => "instance.index".to_owned(),
            Value::Error(error) => format!("make<ArithError>(u32({}), 0u)", error.name()),
            Value::Aggregate(parts) => format!("make<{ty}>({})", self.locals(parts)),
            Value::Unary(op, operand) => unary(*op, &ty, &self.local(*operand)),
            Value::Binary(op, a, b) => match op.spelling() {
                Ok(function) => format!("scalar::{function}({})", self.locals(&[*a, *b])),
                Err(symbol) => format!("{} {symbol} {}", self.local(*a), self.local(*b)),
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
            Value::Call { function, generics, arguments } => {
                let passed = arguments.iter().map(|argument| match argument {
                    Argument::Value(local) => self.local(*local),
                    Argument::Borrowed(place) | Argument::BorrowedMut(place) => self.place(place),
                });
                let passed = list(std::iter::once("instance".to_owned()).chain(passed));
                format!(
                    "{}{}({passed})",
                    emitter.function_name(*function),
                    angled(generics.iter().map(|ty| emitter.ty(ty)))
                )
            }
        }
    }
}

fn unary(op: UnaryOp, ty: &str, operand: &str) -> String {
    match op {
        UnaryOp::Not if ty == "bool" => format!("!{operand}"),
        UnaryOp::Not => format!("{ty}(~{operand})"),
        UnaryOp::Cast => format!("{ty}({operand})"),
        UnaryOp::Count(function) => format!("scalar::{function}({operand})"),
        UnaryOp::Ok => format!("make<{ty}>(ArithError{{}}, {operand})"),
        UnaryOp::Err => format!("failure<{ty}>({operand})"),
        UnaryOp::IsOk => format!("{operand}.code() == Ok"),
        UnaryOp::ValueOf | UnaryOp::ErrorPayload => format!("part<1>({operand})"),
        UnaryOp::ErrorOf | UnaryOp::ErrorCode => format!("part<0>({operand})"),
        UnaryOp::User => format!("make<ArithError>(u32(User), {operand})"),
        UnaryOp::Repeat => format!("repeat<{ty}>({operand})"),
    }
}

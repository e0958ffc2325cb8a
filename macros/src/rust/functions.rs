//! Function bodies for the CPU back end. A failure is the `Err` of an `Outcome`.

use limbfuse_core::operations::{Failure, Form};
use num_bigint::{BigInt, Sign};
use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::{Ident, Lifetime};

use super::types::{generics, scalar};
use super::{Emitter, hidden};
use crate::ir::{Argument, Function, Label, LocalId, Passing, Place, Root, Statement, Step, UnaryOp, Value};
use crate::types::Type;

struct Body<'a> {
    emitter: &'a Emitter<'a>,
    function: &'a Function,
}

pub fn function_name(id: usize) -> Ident {
    hidden("__limbfuse_function_", id)
}

fn local(id: LocalId) -> Ident {
    hidden("__local_", id)
}

fn label(label: Label) -> Lifetime {
    Lifetime::new(&format!("'block{label}"), Span::mixed_site())
}

impl Emitter<'_> {
    pub(super) fn function(&self, id: usize) -> TokenStream {
        let function = &self.program.functions[id];
        let parameters = function.parameters.iter().enumerate().map(|(id, parameter)| {
            let (name, ty) = (local(id), self.ty(&parameter.ty));
            match parameter.passing {
                Passing::Value => code!(mut #name: #ty),
                Passing::Borrowed => code!(#name: &#ty),
                Passing::BorrowedMut => code!(#name: &mut #ty),
            }
        });
        let (name, (bounds, _)) = (function_name(id), generics(&function.generics, &code!(::limbfuse::Descriptor)));
        let (result, body) = (self.ty(&function.result), Body { emitter: self, function }.statements(&function.body));
        code! {
            fn #name #bounds(__instance: ::core::primitive::usize, #(#parameters),*) -> ::limbfuse::__private::Outcome<#result> {
                #body
            }
        }
    }
}

impl Body<'_> {
    fn place(&self, place: &Place) -> TokenStream {
        let root = match place.root {
            Root::Local(id) => {
                let name = local(id);
                if self.function.locals[id].passing == Passing::Value { code!(#name) } else { code!((*#name)) }
            }
            // Borrowing promotes the constant to a static, so indexing copies one element only.
            Root::Constant(id) => {
                let constant = &self.emitter.program.constants[id];
                let (name, owner) = (&constant.header.name, constant.owner.iter().map(|owner| self.emitter.ty(owner)));
                code!((*&#(<#owner>::)* #name))
            }
        };
        place.steps.iter().fold(root, |whole, step| match step {
            Step::Part(_, member) => code!(#whole.#member),
            Step::Index(index) => {
                let index = local(*index);
                code!(#whole[#index])
            }
        })
    }

    fn statements(&self, statements: &[Statement]) -> TokenStream {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Statement) -> TokenStream {
        let declared = |id: LocalId| {
            let (name, ty) = (local(id), self.emitter.ty(&self.function.locals[id].ty));
            code!(let mut #name: #ty)
        };
        match statement {
            Statement::Let(id, value) => {
                let (declared, value) = (declared(*id), self.value(&self.function.locals[*id].ty, value));
                code!(#declared = #value;)
            }
            Statement::Declare(id) => {
                let declared = declared(*id);
                code!(#declared;)
            }
            Statement::Assign(place, value) => {
                let (place, value) = (self.place(place), local(*value));
                code!(#place = #value;)
            }
            Statement::If(condition, yes, no) => {
                let (condition, yes, no) = (local(*condition), self.statements(yes), self.statements(no));
                code!(if #condition { #yes } else { #no };)
            }
            Statement::Loop(inside) => {
                let inside = self.statements(inside);
                code!(loop { #inside };)
            }
            Statement::Block(id, inside) => {
                let (label, inside) = (label(*id), self.statements(inside));
                code!(#label: { #inside };)
            }
            Statement::Break(id) => {
                let label = label(*id);
                code!(break #label;)
            }
            Statement::Return(value) => {
                let value = local(*value);
                code!(return ::core::result::Result::Ok(#value);)
            }
            Statement::Fail(error, site) => {
                let (error, site) = (local(*error), *site as u32);
                code!(return ::limbfuse::__private::steps::fail(#error, #site);)
            }
        }
    }

    fn value(&self, ty: &Type, value: &Value) -> TokenStream {
        let emitter = self.emitter;
        match value {
            Value::Literal(number) => literal(ty, number),
            Value::Read(place) => self.place(place),
            Value::Length(place) => {
                let place = self.place(place);
                code!(#place.len())
            }
            Value::Instance => code!(__instance),
            Value::Error(error) => {
                let name = format_ident!("{}", error.name());
                code!(::limbfuse::ArithError::#name)
            }
            Value::Aggregate(parts) => {
                emitter.aggregate(ty, &parts.iter().map(|&id| local(id)).map(|name| code!(#name)).collect::<Vec<_>>())
            }
            Value::Unary(op, operand) => self.unary(*op, ty, &local(*operand)),
            Value::Binary(op, a, b) => {
                let text = op.spelling().map_or_else(str::to_owned, |method| format!(".{method}"));
                let (a, op, b): (Ident, TokenStream, Ident) = (local(*a), text.parse().unwrap_or_default(), local(*b));
                code!(#a #op (#b))
            }
            Value::Equal(a, b) => {
                let (a, b) = (local(*a), local(*b));
                code!(#a == #b)
            }
            Value::Select(condition, a, b) => {
                let [condition, a, b] = [*condition, *a, *b].map(local);
                code!(if #condition { #a } else { #b })
            }
            Value::Operation { row, subject, operands, site, .. } => {
                let (function, operands, site) =
                    (format_ident!("{}", row.op.host_function()), operands.iter().map(|&id| local(id)), *site as u32);
                let named = matches!(row.form, Form::Constant(_)).then(|| emitter.ty(subject)).into_iter();
                let call = code!(::limbfuse::__private::ops::#function #(::<#named>)* (#(#operands),*));
                let uint = emitter.ty(&subject.uint().unwrap_or(Type::Error));
                match row.failure {
                    Failure::Never => call,
                    Failure::ByPolicy => code!(::limbfuse::__private::steps::by_policy::<#uint, _>(#call, #site)?),
                    Failure::AsResult => code!(::limbfuse::__private::steps::as_result::<#uint, _>(#call, #site)?),
                }
            }
            Value::Call { function, generics, arguments } => {
                let (name, generics) = (function_name(*function), generics.iter().map(|ty| emitter.ty(ty)));
                let arguments = arguments.iter().map(|argument| match argument {
                    Argument::Value(id) => (code!(), self.place(&Place::of(*id))),
                    Argument::Borrowed(place) => (code!(&), self.place(place)),
                    Argument::BorrowedMut(place) => (code!(&mut), self.place(place)),
                });
                let (borrows, places): (Vec<TokenStream>, Vec<TokenStream>) = arguments.unzip();
                code!(#name::<#(#generics),*>(__instance, #(#borrows #places),*)?)
            }
        }
    }

    fn unary(&self, op: UnaryOp, ty: &Type, operand: &Ident) -> TokenStream {
        match op {
            UnaryOp::Not => code!(!#operand),
            UnaryOp::Cast => {
                let ty = self.emitter.ty(ty);
                code!(#operand as #ty)
            }
            UnaryOp::Count(method) => {
                let method = format_ident!("{method}");
                code!(#operand.#method())
            }
            UnaryOp::Ok => code!(::core::result::Result::Ok(#operand)),
            UnaryOp::Err => code!(::core::result::Result::Err(#operand)),
            UnaryOp::IsOk => code!(#operand.is_ok()),
            UnaryOp::ValueOf => code!(::limbfuse::__private::steps::value_of(#operand)),
            UnaryOp::ErrorOf => code!(::limbfuse::__private::steps::error_of(#operand)),
            UnaryOp::User => code!(::limbfuse::ArithError::User(#operand)),
            UnaryOp::ErrorCode => code!(#operand.encode().0),
            UnaryOp::ErrorPayload => code!(#operand.encode().1),
            UnaryOp::Repeat => {
                let len = if let Type::Array(_, len) = ty { *len as usize } else { 0 };
                code!([#operand; #len])
            }
        }
    }
}

fn literal(ty: &Type, number: &BigInt) -> TokenStream {
    if let Type::Scalar(kind) = ty {
        return scalar(*kind, number);
    }
    let (ops, limbs) = (code!(::limbfuse::__private::ops), number.magnitude().to_u32_digits());
    let uint = code!(#ops::from_limbs([#(#limbs,)* 0u32]));
    match number.sign() {
        Sign::Minus => code!(#ops::field_neg(#ops::field_new(#uint))),
        _ if ty.is_field() => code!(#ops::field_new(#uint)),
        _ => uint,
    }
}

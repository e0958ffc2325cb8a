//! Function bodies for the CPU back end. A failure is the `Err` of an `Outcome`.

use limbfuse_core::operations::{Failure, Form};
use num_bigint::{BigInt, Sign};
use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::{Ident, Lifetime};

use super::types::scalar;
use super::{Emitter, hidden};
use crate::ir::{
    Argument, Function, Label, LocalId, Mention, Passing, Place, Root, Spelling, Statement, Step, UnaryOp, Value,
    each_mention,
};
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
        let (name, (bounds, _)) =
            (function_name(id), self.generics(&function.generics, &code!(::limbfuse::Descriptor)));
        let (result, body) =
            (self.ty(&function.result), Body { emitter: self, function }.statements(&function.code.statements));
        let mut defined: Vec<LocalId> = Vec::new();
        each_mention(&function.code.statements, |id, mention| {
            defined.extend((mention == Mention::Defines).then_some(id))
        });
        let (names, types) =
            (defined.iter().map(|&id| local(id)), defined.iter().map(|&id| self.ty(&function.code.locals[id].ty)));
        // Each `let` would nest a scope in the debug information, and LLVM recurses over those.
        code! {
            fn #name #bounds(__instance: ::core::primitive::usize, #(#parameters),*) -> ::limbfuse::__private::Outcome<#result> {
                let (#(mut #names,)*): (#(#types,)*);
                #body
            }
        }
    }
}

impl Body<'_> {
    fn place(&self, place: &Place, is_written: bool) -> TokenStream {
        let root = match place.root {
            Root::Local(id) => {
                let name = local(id);
                if self.function.code.locals[id].passing == Passing::Value { code!(#name) } else { code!((*#name)) }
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
            Step::At(position) => {
                let position: usize = *position as usize;
                code!(#whole[#position])
            }
            Step::OkValue if is_written => code!((*::limbfuse::__private::steps::value_in(&mut #whole))),
            Step::OkValue => code!(::limbfuse::__private::steps::value_of(#whole)),
            Step::Deref(_) => unreachable!("references are lowered"),
        })
    }

    fn statements(&self, statements: &[Statement]) -> TokenStream {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Statement) -> TokenStream {
        let type_of = |id: LocalId| &self.function.code.locals[id].ty;
        match statement {
            Statement::Let(id, value) => {
                let (name, value) = (local(*id), self.value(type_of(*id), value));
                code!(#name = #value;)
            }
            // The passes leave ways on which rustc could not see that it is assigned.
            Statement::Declare(id) => {
                let (name, value) = (local(*id), blank(type_of(*id)));
                code!(#name = #value;)
            }
            Statement::Assign(place, value) => {
                let (place, value) = (self.place(place, true), local(*value));
                code!(#place = #value;)
            }
            Statement::If(condition, yes, no) => {
                let (condition, yes, no) = (local(*condition), self.statements(yes), self.statements(no));
                code!(if #condition { #yes } else { #no };)
            }
            Statement::Loop(inside, _) => {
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
            Value::Read(place) => self.place(place, false),
            Value::Borrow(..) => unreachable!("references are lowered"),
            Value::Length(place) => {
                let place = self.place(place, false);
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
                let (a, b) = (local(*a), local(*b));
                match op.spelling() {
                    Spelling::Function(name) => {
                        let method: Ident = format_ident!("{name}");
                        code!(#a.#method(#b))
                    }
                    Spelling::Symbol(symbol) => {
                        let symbol: TokenStream = symbol.parse().unwrap_or_default();
                        code!(#a #symbol #b)
                    }
                }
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
                let (function, operands, site) = (
                    format_ident!("{}", row.op.host_function()),
                    operands.iter().map(|&id| local(id)),
                    site.unwrap_or(0) as u32,
                );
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
                    Argument::Value(id) => (code!(), self.place(&Place::of(*id), false)),
                    Argument::Borrowed(place) => (code!(&), self.place(place, false)),
                    Argument::BorrowedMut(place) => (code!(&mut), self.place(place, true)),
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
            UnaryOp::Count(count) => {
                let method = format_ident!("{}", count.function());
                code!(#operand.#method())
            }
            UnaryOp::Ok => code!(::core::result::Result::Ok(#operand)),
            UnaryOp::Err => code!(::core::result::Result::Err(#operand)),
            UnaryOp::IsOk => code!(#operand.is_ok()),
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

/// Any value of a type.
fn blank(ty: &Type) -> TokenStream {
    let parts = ty.children().iter().map(blank);
    match ty {
        Type::ArithError => code!(::limbfuse::ArithError::DivideByZero),
        Type::Tuple(_) => code!((#(#parts,)*)),
        Type::Array(_, len) => {
            let len: usize = *len as usize;
            code!([#(#parts)*; #len])
        }
        _ => code!(::limbfuse::Element::blank()),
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

//! Function bodies for the CPU back end. A failure is the `Err` of an `Outcome`.

use limbfuse_core::operations::{Failure, Form};
use num_bigint::{BigInt, Sign};
use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::{Ident, Lifetime};

use super::definition::filled;
use super::values::{error, scalar};
use super::{Emitter, Piece, Side, hidden};
use crate::ir::{
    Argument, AtomicOp, Callee, Function, Home, Id, Item, Known, Label, LocalId, Mention, Passing, Place, Root,
    Spelling, Statement, Step, UnaryOp, Value, each_mention,
};
use crate::types::Type;

struct Body<'a, 'b> {
    emitter: &'a Emitter<'b>,
    function: &'a Function,
    is_watched: bool,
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
        let function = &self.program.instances[id];
        if !function.is_imported {
            self.blamed(&function.header);
        }
        let waits: bool = self.waiting.contains(&id);
        let parameters = function.parameters.iter().enumerate().map(|(id, parameter)| {
            let (name, ty) = (local(id), self.mirror(&parameter.ty));
            match parameter.passing {
                Passing::Value => code!(mut #name: #ty),
                _ if waits => code!(mut #name: ::limbfuse::__private::Aliased<#ty>),
                Passing::Borrowed => code!(#name: &#ty),
                Passing::BorrowedMut => code!(#name: &mut #ty),
            }
        });
        let (name, bounds) = (function_name(id), self.parameters(&function.generics));
        let clause: TokenStream =
            self.where_clause(&self.needs_to_run(&function.generics, &function.predicates, &function.constraints));
        let (result, asyncness) = (self.mirror(&function.result), waits.then(|| code!(async)));
        let body = Body { emitter: self, function, is_watched: self.watched.contains(&id) };
        let body: TokenStream = body.statements(&function.code.statements);
        let mut defined: Vec<LocalId> = Vec::new();
        each_mention(&function.code.statements, |id, mention| {
            defined.extend((mention == Mention::Defines).then_some(id))
        });
        let (names, types) =
            (defined.iter().map(|&id| local(id)), defined.iter().map(|&id| self.mirror(&function.code.locals[id].ty)));
        // Each `let` would nest a scope in the debug information, and LLVM recurses over those.
        code! {
            #asyncness fn #name #bounds(__instance: &::limbfuse::__private::Instance<'_>, #(#parameters),*) -> ::limbfuse::__private::Outcome<#result> #clause {
                let (#(mut #names,)*): (#(#types,)*);
                #body
            }
        }
    }

    /// The `Outcome` of a call, whose borrowed arguments are given as references.
    pub(super) fn call(&self, callee: usize, arguments: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let (function, waits): (&Function, bool) = (&self.program.instances[callee], self.waiting.contains(&callee));
        let arguments = arguments.into_iter().zip(&function.parameters).map(|(argument, parameter)| {
            let lend: TokenStream = match parameter.passing {
                Passing::Borrowed if waits => code!(of),
                Passing::BorrowedMut if waits => code!(of_mut),
                _ => return argument,
            };
            let ty: TokenStream = self.mirror(&parameter.ty);
            code!(::limbfuse::__private::Aliased::<#ty>::#lend(#argument))
        });
        let (name, generics, wait) =
            (function_name(callee), self.arguments(&function.generics), waits.then(|| code!(.await)));
        code!(#name::#generics(__instance, #(#arguments),*) #wait)
    }
}

impl Body<'_, '_> {
    /// Tells the check for races of an access that may be to memory which other instances see.
    fn touch(&self, place: &Place, is_written: bool) -> Option<TokenStream> {
        let is_lent = matches!(place.root, Root::Local(id) if self.function.code.locals[id].passing != Passing::Value);
        let steps = place.steps.iter().take_while(|step| **step != Step::OkValue).cloned();
        let whole: TokenStream = (self.is_watched && is_lent)
            .then(|| self.place(&Place { root: place.root, steps: steps.collect() }, false))?;
        Some(code!(__instance.touch(&#whole, #is_written);))
    }

    fn place(&self, place: &Place, is_written: bool) -> TokenStream {
        let root = match place.root {
            Root::Local(id) => {
                let name = local(id);
                if self.function.code.locals[id].passing == Passing::Value { code!(#name) } else { code!((*#name)) }
            }
            // Borrowing promotes the constant to a static, so indexing copies one element only.
            Root::Constant(id) => {
                let name: TokenStream = self.emitter.declared(Piece::Constant(id), "__CONSTANT_", |name| {
                    let constant = &self.emitter.program.constants[id];
                    let (ty, value) = (
                        self.emitter.mirror(&constant.ty),
                        constant.value.as_ref().and_then(|value| self.emitter.known(&constant.ty, value, Side::Cpu)),
                    );
                    code!(const #name: #ty = #value;)
                });
                code!((*&#name))
            }
        };
        let mut ty: Type = self.emitter.program.root_type(&self.function.code, place.root).clone();
        place.steps.iter().fold(root, |whole, step| {
            let inner: Type = self.emitter.program.type_after(&ty, step);
            Self::stepped(&whole, &std::mem::replace(&mut ty, inner), step, is_written)
        })
    }

    fn stepped(whole: &TokenStream, ty: &Type, step: &Step, is_written: bool) -> TokenStream {
        match step {
            Step::Part(0) if matches!(ty, Type::Wrapped(..)) => code!(#whole.lo),
            Step::Part(_) if matches!(ty, Type::Wrapped(..)) => code!(#whole.hi),
            Step::Part(position) => {
                let position = syn::Index::from(*position);
                code!(#whole.#position)
            }
            Step::Range(start, len) => {
                let (start, len) = (local(*start), local(*len));
                code!(#whole[#start..][..#len])
            }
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
        }
    }

    fn statements(&self, statements: &[Statement]) -> TokenStream {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Statement) -> TokenStream {
        let type_of = |id: LocalId| &self.function.code.locals[id].ty;
        match statement {
            Statement::Let(id, value) => {
                let touch = if let Value::Read(place) = value { self.touch(place, false) } else { None };
                let (name, value) = (local(*id), self.value(type_of(*id), value));
                code!(#touch #name = #value;)
            }
            // The passes leave ways on which rustc could not see that it is assigned.
            Statement::Declare(id) => {
                let (name, value) = (local(*id), self.blank(type_of(*id)));
                code!(#name = #value;)
            }
            Statement::Assign(place, value) => {
                let (touch, place, value) = (self.touch(place, true), self.place(place, true), local(*value));
                code!(#touch #place = #value;)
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
                let (error, site) = (local(*error), self.emitter.site_number(site));
                code!(return ::limbfuse::__private::steps::fail(#error, #site);)
            }
        }
    }

    fn value(&self, ty: &Type, value: &Value) -> TokenStream {
        let emitter = self.emitter;
        match value {
            Value::Literal(number) => self.literal(ty, number),
            Value::Number(Type::Derived(_, uint)) => {
                let uint: TokenStream = emitter.mirror(uint);
                code!(::core::mem::size_of::<#uint>())
            }
            Value::Number(number) => emitter.ty(number),
            Value::Blank => self.blank(ty),
            Value::Print(text, values) => {
                let (stream, name) = (format_ident!("{}", format!("{:?}", text.stream)), local(*values));
                let filled: TokenStream = filled(text, &self.function.code.locals[*values].ty, &code!(#name));
                code!(__instance.print(::limbfuse::__private::Stream::#stream, || #filled))
            }
            Value::Read(place) => self.place(place, false),
            Value::Borrow(..) => unreachable!("references are lowered"),
            Value::Length(place) => {
                let place = self.place(place, false);
                code!(#place.len())
            }
            Value::Instance => code!(__instance.index),
            Value::Instances => code!(__instance.count),
            Value::Barrier => code!(::limbfuse::__private::barrier().await),
            Value::Atomic(op, place, operands) => {
                let (place, operands) = (self.place(place, false), operands.iter().map(|&id| local(id)));
                let (method, relaxed) =
                    (format_ident!("{}", op.function()), code!(::core::sync::atomic::Ordering::Relaxed));
                match op {
                    AtomicOp::CompareExchange => {
                        code!(#place.#method(#(#operands,)* #relaxed, #relaxed).unwrap_or_else(::core::convert::identity))
                    }
                    _ => code!(#place.#method(#(#operands,)* #relaxed)),
                }
            }
            Value::Error(known) => error(*known),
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
                    site.as_ref().map_or(0, |site| emitter.site_number(site)),
                );
                let named = matches!(row.form, Form::Constant(_)).then(|| emitter.mirror(subject)).into_iter();
                let call = code!(::limbfuse::__private::ops::#function #(::<#named>)* (#(#operands),*));
                let uint = emitter.mirror(&subject.uint().unwrap_or(Type::Error));
                match row.failure {
                    Failure::Never => call,
                    Failure::ByPolicy => code!(::limbfuse::__private::steps::by_policy::<#uint, _>(#call, #site)?),
                    Failure::AsResult => code!(::limbfuse::__private::steps::as_result::<#uint, _>(#call, #site)?),
                }
            }
            Value::Call { callee: Callee::Declared(member, generics), arguments, .. } => {
                self.call_on_host(*member, generics, arguments, ty)
            }
            Value::Call { callee: Callee::Instance(callee), arguments, path, .. } => {
                let arguments = arguments.iter().map(|argument| match argument {
                    Argument::Value(id) => self.place(&Place::of(*id), false),
                    borrowed => self.reference_to(borrowed),
                });
                let call: TokenStream = emitter.call(*callee, arguments);
                if *path == 0 { code!(#call?) } else { code!(::limbfuse::__private::steps::called(#call, #path)?) }
            }
        }
    }

    fn reference_to(&self, argument: &Argument) -> TokenStream {
        let (borrow, place): (TokenStream, TokenStream) = match argument {
            Argument::Value(id) => (code!(&), self.place(&Place::of(*id), false)),
            Argument::Borrowed(place) => (code!(&), self.place(place, false)),
            Argument::BorrowedMut(place) => (code!(&mut), self.place(place, true)),
        };
        code!(#borrow #place)
    }

    /// A trait's method on a type that the host chooses, and so the host's own `impl`.
    fn call_on_host(&self, member: Id, generics: &[Type], arguments: &[Argument], result: &Type) -> TokenStream {
        let (emitter, program) = (self.emitter, self.emitter.program);
        let Function { header, home: Home::Trait(of), parameters, .. } = &program.functions[member] else {
            unreachable!("any other call has its instance")
        };
        let (outer, own) = generics.split_at(program.traits[*of].generics.len());
        let qualifier =
            emitter.path_of(Item::Trait(*of)).and_then(|_| emitter.trait_path(*of, outer, Vec::new())).into_iter();
        let (name, ty, own) = (&header.name, emitter.ty(&outer[0]), own.iter().map(|ty| emitter.ty(ty)));
        let arguments = arguments.iter().zip(parameters).map(|(argument, parameter)| {
            let ty: Type =
                program.normalised(&parameter.ty.substituted(generics), &program.implied(&self.function.predicates));
            emitter.handed_over(&self.reference_to(argument), &ty, parameter.passing, Side::Host)
        });
        emitter.handed_over(
            &code!(&<#ty #(as #qualifier)*>::#name::<#(#own),*>(#(#arguments),*)),
            result,
            Passing::Value,
            Side::Cpu,
        )
    }

    fn unary(&self, op: UnaryOp, ty: &Type, operand: &Ident) -> TokenStream {
        match op {
            UnaryOp::Not => code!(!#operand),
            UnaryOp::Cast => {
                let ty = self.emitter.mirror(ty);
                code!(#operand as #ty)
            }
            UnaryOp::Count(count) => {
                let method = format_ident!("{}", count.function());
                code!(#operand.#method())
            }
            UnaryOp::ReverseBits => code!(#operand.reverse_bits()),
            UnaryOp::SwapBytes => code!(#operand.swap_bytes()),
            UnaryOp::Ok => code!(::core::result::Result::Ok(#operand)),
            UnaryOp::Err => code!(::core::result::Result::Err(#operand)),
            UnaryOp::IsOk => code!(#operand.is_ok()),
            UnaryOp::ErrorOf => code!(::limbfuse::__private::steps::error_of(#operand)),
            UnaryOp::User => code!(::limbfuse::ArithError::User(#operand)),
            UnaryOp::ErrorCode => code!(::limbfuse::ArithError::encode(#operand).0),
            UnaryOp::ErrorPayload => code!(::limbfuse::ArithError::encode(#operand).1),
            UnaryOp::Repeat => self.repeated(ty, &code!(#operand)),
        }
    }

    fn repeated(&self, array: &Type, element: &TokenStream) -> TokenStream {
        match array {
            Type::Array(_, len) if !matches!(**len, Type::Derived(..)) => {
                let len: TokenStream = self.emitter.ty(len);
                code!([#element; #len])
            }
            _ => code!(::limbfuse::__private::ByteArray::filled(#element)),
        }
    }

    /// The value whose bytes are all zero.
    fn blank(&self, ty: &Type) -> TokenStream {
        let parts = ty.children().iter().map(|part| self.blank(part));
        match ty {
            Type::Tuple(_) => code!((#(#parts,)*)),
            Type::Array(..) => self.repeated(ty, &parts.collect()),
            _ => code!(::limbfuse::Element::blank()),
        }
    }

    fn literal(&self, ty: &Type, number: &BigInt) -> TokenStream {
        let (ops, limbs) = (code!(::limbfuse::__private::ops), number.magnitude().to_u32_digits());
        let uint: TokenStream = code!(#ops::from_limbs([#(#limbs,)* 0u32]));
        let magnitude: TokenStream = match ty {
            Type::Scalar(kind) => return scalar(*kind, number),
            Type::Field(..) => {
                let value = self.emitter.known(ty, &Known::Number(number.magnitude().clone().into()), Side::Cpu);
                code!(const { #value })
            }
            _ if ty.is_field() => code!(#ops::field_new(#uint)),
            _ => uint,
        };
        if number.sign() == Sign::Minus { code!(#ops::field_neg(#magnitude)) } else { magnitude }
    }
}

//! Format strings. They are checked here, and filled in by `format!` on the host.

use limbfuse_core::operations::Op;
use proc_macro2::Span;
use syn::{Expr, Ident, Lit, LitStr};

use super::literals::unwrapped;
use super::{Body, NO_HINT};
use crate::ir::{LocalId, Stream, Text, Value};
use crate::limits::MAX_TUPLE_LEN;
use crate::types::Type;

/// A width above this does not compile in Rust.
const WIDEST_PADDING: usize = u16::MAX as usize;

#[derive(Default)]
pub struct Formatted {
    /// Each `{:..}` takes the next argument.
    pub format: String,
    pub arguments: Vec<LocalId>,
    /// As the user wrote it, for where the values are not to be had.
    pub written: String,
}

pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

impl Formatted {
    pub fn plain(text: &str) -> Formatted {
        Formatted { format: escaped(text), arguments: Vec::new(), written: text.to_owned() }
    }

    /// `before` is escaped already.
    pub fn append(&mut self, before: &str, argument: LocalId, specification: &str) {
        self.format += &format!("{before}{{:{specification}}}");
        self.arguments.push(argument);
    }
}

/// The letters at the end of `[[fill]align][+][#][0][width][letters]`, or `None` if it is not of that form.
fn letters_of(specification: &str) -> Option<&str> {
    let is_alignment = |letter: char| "<^>".contains(letter);
    let mut letters = specification.char_indices();
    let rest: &str = match (letters.next(), letters.next()) {
        (_, Some((at, second))) if is_alignment(second) => &specification[at + 1..],
        (Some((_, first)), _) if is_alignment(first) => &specification[1..],
        _ => specification,
    };
    let rest: &str = ["+", "#"].into_iter().fold(rest, |rest, flag| rest.strip_prefix(flag).unwrap_or(rest));
    let (width, letters) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
    let is_width: bool = width.is_empty() || width.parse::<usize>().is_ok_and(|width| width <= WIDEST_PADDING);
    (is_width && ["", "?", "x?", "X?", "x", "X", "b", "o"].contains(&letters)).then_some(letters)
}

impl Body<'_, '_> {
    /// A format string and its arguments, or the plain text if there are none.
    pub fn formatted_or(&mut self, arguments: &[Expr], default: &str) -> Formatted {
        let Some((first, rest)) = arguments.split_first() else { return Formatted::plain(default) };
        let Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) = unwrapped(first) else {
            self.error(first, "the text is a string literal, as in `\"{x}\"`");
            return Formatted::default();
        };
        let mut given: Vec<(Option<&Ident>, &Expr, LocalId)> = Vec::new();
        for argument in rest {
            let (name, written): (Option<&Ident>, &Expr) = match argument {
                Expr::Assign(named) => {
                    (if let Expr::Path(path) = &*named.left { path.path.get_ident() } else { None }, &named.right)
                }
                plain => (None, plain),
            };
            given.push((name, written, self.value(written, NO_HINT)));
        }
        self.filled(format, &given).unwrap_or_else(|problem| {
            self.error(format, problem);
            Formatted::default()
        })
    }

    fn filled(&mut self, format: &LitStr, given: &[(Option<&Ident>, &Expr, LocalId)]) -> Result<Formatted, String> {
        let (source, span) = (format.value(), format.span());
        let (mut text, mut rest, mut unnamed, mut is_used) =
            (Formatted::default(), source.as_str(), 0.., vec![false; given.len()]);
        while let Some((before, mark)) = rest.find(['{', '}']).map(|at| rest.split_at(at)) {
            text.format += before;
            text.written += before;
            if mark.starts_with("{{") || mark.starts_with("}}") {
                text.format += &mark[..2];
                text.written += &mark[..1];
                rest = &mark[2..];
                continue;
            }
            let inside: &str;
            (inside, rest) = mark
                .strip_prefix('{')
                .and_then(|open| open.split_once('}'))
                .ok_or("this has a brace without its partner; write `{{` or `}}` for the brace itself")?;
            text.written += &format!("{{{inside}}}");
            let (name, specification) = inside.split_once(':').unwrap_or((inside, ""));
            let letters: &str = letters_of(specification).ok_or(format!("kernels cannot format as `:{specification}`; they have a fill, `+`, `#`, a fixed width, and `?`, `x`, `X`, `b` or `o`"))?;
            let position: Option<usize> = match name.trim() {
                "" => unnamed.next(),
                name => name.parse().ok().or(given.iter().position(|(own, ..)| own.is_some_and(|own| own == name))),
            };
            let value: LocalId = match (position, syn::parse_str::<syn::ExprPath>(name)) {
                (Some(position), _) => {
                    *is_used.get_mut(position).ok_or("this has more `{}`s than there are arguments")? = true;
                    given[position].2
                }
                (None, Ok(variable)) if variable.path.get_ident().is_some() => {
                    let variable: proc_macro2::TokenStream = crate::parse::respanned(quote::quote!(#variable), span);
                    self.value(&syn::parse_quote!(#variable), NO_HINT)
                }
                _ => return Err(format!("`{{{name}}}` is no variable's name; pass the value as an argument")),
            };
            let shown: LocalId = self.shown(value, letters, span)?;
            text.append("", shown, specification);
        }
        text.format += rest;
        text.written += rest;
        if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
            self.error(given[unused].1, "the text has no `{}` for this argument");
        }
        Ok(text)
    }

    /// The value that `format!` gets for these letters. A field shows its plain value.
    fn shown(&mut self, value: LocalId, letters: &str, span: Span) -> Result<LocalId, String> {
        let ty: Type = self.ty(value);
        match &ty {
            _ if letters.ends_with('?') || ty.secret_value().is_some() || ty.is_excused() || ty.is_uint() => Ok(value),
            _ if ty.is_field() => Ok(self.builtin(Op::FieldValue, &ty, vec![value], span)),
            Type::ArithError | &Type::BOOL if letters.is_empty() => Ok(value),
            _ if self.make_scalar(&ty) => Ok(value),
            _ => Err(format!("`{}` is no number, so write `{{:?}}` for it", self.name(&ty))),
        }
    }

    pub fn print(&mut self, Formatted { format, arguments, .. }: Formatted, stream: Stream, span: Span) {
        if arguments.len() > MAX_TUPLE_LEN {
            return self
                .checker
                .diagnostics
                .at(span, format!("a text shows at most {MAX_TUPLE_LEN} values; split it, or show an array"));
        }
        let all: LocalId = self.define(
            Type::Tuple(arguments.iter().map(|&each| self.ty(each)).collect()),
            Value::Aggregate(arguments),
            span,
        );
        self.define(Type::UNIT, Value::Print(Text { format, stream }.into(), all), span);
    }
}

//! Matches a use of an operation against the rows of the table.

use limbfuse_core::operations::{Failure, Form, OPERATIONS, OTHER_SPELLINGS, Op, Operation, Sort, WidthRule};
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::secrets::operand_type;
use super::{Body, NO_HINT};
use crate::check::naming::{NARROW_FIRST, PLAIN_VALUE, UNWRAP_FIRST};
use crate::diagnostics::{counted, suggestion};
use crate::ir::{Home, LocalId, Rule, Value, rows_for, sort_of, subject_of, type_of};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy)]
pub struct Operand<'e> {
    pub local: LocalId,
    pub written: &'e Expr,
}

impl Body<'_, '_> {
    /// An operation that the compiler itself needs, on operands that are known to fit it.
    pub fn builtin(&mut self, op: Op, subject: &Type, operands: Vec<LocalId>, span: Span) -> LocalId {
        match OPERATIONS.iter().find(|row| row.op == op) {
            Some(row) => self.apply(row, subject, None, operands, span),
            None => self.excused(Type::Error),
        }
    }

    pub fn operator(&mut self, symbol: &str, token: impl ToTokens, operands: &[Operand<'_>]) -> LocalId {
        let owner: Type = operand_type(&self.ty(operands[0].local)).clone();
        let find = |symbol: &str| {
            let mut rows = rows_for(&owner, symbol, |form| form == Form::Operator);
            rows.retain(|row| row.parameters.len() == operands.len());
            Some(rows).filter(|rows| !rows.is_empty())
        };
        if let Some(rows) = find(symbol).or_else(|| find(symbol.strip_suffix('=')?)) {
            return self.choose_row(&rows, &subject_of(&owner), None, operands, &token);
        }
        let advice = match (sort_of(&owner), symbol.trim_end_matches('=')) {
            _ if owner.is_excused() => return self.excused(Type::Error),
            (Some(Sort::U), "-") => "; write `.wrapping_neg()`",
            (Some(Sort::Wide), _) => NARROW_FIRST,
            (Some(Sort::Mont), "*") => "; write `a.mul_montgomery(b, &m)`",
            (Some(Sort::Mont), "+" | "-") => "; write `a.add_mod(b, &m)` or `a.sub_mod(b, &m)`",
            (Some(Sort::F), "/") => "; multiply by `b.inv()?`",
            _ if matches!(owner, Type::Result(_)) || owner.optional_value().is_some() => UNWRAP_FIRST,
            _ => "",
        };
        self.error(token, format!("`{}` has no `{symbol}`{advice}", self.name(&owner)))
    }

    pub fn library_method(
        &mut self,
        name: &str,
        token: impl ToTokens,
        target: Option<Type>,
        operands: &[Operand<'_>],
    ) -> LocalId {
        let owner: Type = operand_type(&self.ty(operands[0].local)).clone();
        self.choose_row(
            &rows_for(&owner, name, |form| form == Form::Method),
            &subject_of(&owner),
            target,
            operands,
            &token,
        )
    }

    pub fn library_constant(&mut self, owner: &Type, name: &Ident) -> LocalId {
        match rows_for(owner, &name.to_string(), |form| matches!(form, Form::Constant(_))).first() {
            Some(row) => self.apply(row, &subject_of(owner), None, Vec::new(), name.span()),
            None => self.no_such_member(owner, name, "constant"),
        }
    }

    /// A method call if there is a receiver, and `Owner::name(..)` if not.
    pub fn library_call(
        &mut self,
        owner: &Type,
        name: &Ident,
        generics: &[Type],
        receiver: Option<Operand<'_>>,
        arguments: &[&Expr],
    ) -> LocalId {
        let rows = rows_for(owner, &name.to_string(), |form| {
            if receiver.is_some() { form == Form::Method } else { matches!(form, Form::Associated(_)) }
        });
        let Some(&first) = rows.first() else {
            self.no_such_member(owner, name, if receiver.is_some() { "method" } else { "function" });
            return self.check_anyway(arguments.iter().copied());
        };
        let mut operands = Vec::from_iter(receiver);
        let wanted = first.parameters.len() - operands.len();
        if arguments.len() != wanted {
            let describe = |sort: &Sort| {
                type_of(*sort, &subject_of(owner))
                    .map_or_else(|| format!("{sort:?}").to_lowercase(), |ty| self.name(&ty))
            };
            let list: Vec<String> = first.parameters[operands.len()..].iter().map(describe).collect();
            self.error(
                name,
                format!("`{name}({})` takes {}, not {}", list.join(", "), counted(wanted, "argument"), arguments.len()),
            );
            return self.check_anyway(arguments.iter().copied());
        }
        for written in arguments {
            let sort = first.parameters[operands.len()];
            let hint = type_of(sort, &subject_of(&self.resolved(owner)))
                .filter(|_| rows.iter().all(|row| row.parameters[operands.len()] == sort));
            operands.push(Operand { local: self.value(written, hint.as_ref().unwrap_or(NO_HINT)), written });
        }
        // `Wide::new(lo, hi)` and its like take their descriptor from an operand.
        if let Type::Unknown(id) = subject_of(&self.resolved(owner)) {
            match operands
                .iter()
                .map(|operand| operand_type(&self.ty(operand.local)).clone())
                .find(|ty| ty.is_uint() || ty.is_excused())
            {
                Some(uint) => _ = self.unify(&Type::Unknown(id), &uint),
                None => {
                    return self.error(
                        arguments[0],
                        format!("expected a descriptor, found `{}`", self.name(&self.ty(operands[0].local))),
                    );
                }
            }
        }
        let target = match generics {
            [] if !first.has_target() => None,
            [target] if first.has_target() && (target.is_uint() || target.is_excused()) => Some(target.clone()),
            _ if first.has_target() => {
                return self
                    .error(name, format!("`{name}` needs the descriptor of its result, as in `{name}::<V>(..)`"));
            }
            _ => return self.error(name, format!("`{name}` takes no type arguments")),
        };
        self.choose_row(&rows, &subject_of(&self.resolved(owner)), target, &operands, name)
    }

    pub fn no_such_member(&mut self, owner: &Type, name: &Ident, kind: &str) -> LocalId {
        let name = &syn::ext::IdentExt::unraw(name);
        let (written, sort) = (name.to_string(), sort_of(owner));
        let elsewhere =
            OPERATIONS.iter().find(|row| row.name == written && row.form == Form::Method).map(Operation::owner);
        let program = &self.checker.program;
        let is_owners =
            |home: Home| program.self_type(home).is_some_and(|ty| crate::check::names::same_owner(&ty, owner));
        let functions = program
            .functions
            .iter()
            .filter(|(_, function)| is_owners(function.home))
            .map(|(_, function)| &function.header);
        let variants =
            program.as_enum(owner).into_iter().flat_map(|declared| &declared.variants).map(|variant| &variant.header);
        let templates = super::library::methods(owner).map(|(name, _)| name.to_owned());
        let declared = functions.chain(variants).map(|header| header.name.to_string()).chain(templates);
        let holder = program.traits.iter().find(|(of, declared)| {
            of.block != crate::ir::PRELUDE && self.checker.member_named(&declared.members, name).is_some()
        });
        let own = OPERATIONS.iter().filter(|row| Some(row.owner()) == sort).map(|row| row.name.to_owned());
        let nearest = suggestion(&written, own.chain(declared));
        let advice = match (sort, elsewhere, OTHER_SPELLINGS.iter().find(|(other, _)| *other == written)) {
            _ if matches!(owner, Type::Result(_)) || owner.optional_value().is_some() && nearest.is_empty() => {
                UNWRAP_FIRST.to_owned()
            }
            _ if holder.is_some() => {
                let wanted = holder
                    .map(|(of, declared)| crate::ir::Predicate::new(of, vec![owner.clone(); declared.generics.len()]));
                wanted.map(|wanted| format!(": {}", self.checker.unmet(&wanted, &self.assumed))).unwrap_or_default()
            }
            (Some(own), Some(other), _) if kind != "method" && own == other => {
                format!("; it is a method, so write `x.{name}(..)`")
            }
            (Some(Sort::U | Sort::Wide), _, Some((_, ours))) => format!("; write {ours}"),
            (Some(Sort::U), Some(Sort::Mont), _) => {
                "; enter Montgomery form with `.to_montgomery(&m)` first".to_owned()
            }
            (Some(Sort::U), Some(Sort::Wide), _) => {
                "; it reduces a product, so write `(a * b)` or `Wide::new(lo, hi)` first".to_owned()
            }
            (Some(Sort::Wide), Some(Sort::U), _) => NARROW_FIRST.to_owned(),
            (Some(Sort::Mont), Some(Sort::U), _) if nearest.is_empty() => {
                "; use its `_montgomery` methods, or leave with `.from_montgomery(&m)`".to_owned()
            }
            (Some(Sort::F), Some(Sort::U), _) if nearest.is_empty() => PLAIN_VALUE.to_owned(),
            (None, Some(Sort::U), _) if self.is_scalar(owner) => {
                "; make it a big integer first, as in `U::from(x)`".to_owned()
            }
            _ => nearest,
        };
        self.error(name, format!("`{}` has no {kind} `{name}`{advice}", self.name(owner)))
    }

    /// The type that an operand takes in this place, if it can stand there.
    fn accepted(&self, sort: Sort, subject: &Type, operand: LocalId) -> Option<Type> {
        let found = self.ty(operand);
        let (wanted, uint) = (type_of(sort, subject), subject.uint());
        match (self.open_integer(&found), sort) {
            (Some(_), Sort::Bytes) => None,
            (Some(integer), Sort::U32) => wanted.filter(|_| integer.fits(Scalar::U32)),
            (Some(integer), Sort::U64) => wanted.filter(|_| integer.fits(Scalar::U64)),
            (Some(integer), Sort::Exponent) => {
                [Scalar::U32, Scalar::U64].into_iter().find(|&scalar| integer.fits(scalar)).map(Type::Scalar).or(uint)
            }
            (Some(integer), Sort::U | Sort::F | Sort::Divisor) => wanted.or(uint).filter(|_| !integer.is_scalar),
            (_, Sort::Exponent) => Some(found).filter(|ty| ty.is_uint() || [Type::U32, Type::U64].contains(ty)),
            (_, Sort::Divisor) => match (&found, subject) {
                (Type::Uint(divisor), Type::Uint(own)) if (divisor.mode, divisor.policy) != (own.mode, own.policy) => {
                    None
                }
                _ => Some(found).filter(Type::is_uint),
            },
            (_, Sort::Bytes) => wanted.filter(|wanted| crate::ir::Unifier::default().unify(wanted, &found)),
            _ => wanted.filter(|wanted| *wanted == self.final_type(&found)),
        }
    }

    fn choose_row(
        &mut self,
        rows: &[&'static Operation],
        subject: &Type,
        target: Option<Type>,
        operands: &[Operand<'_>],
        token: &dyn ToTokens,
    ) -> LocalId {
        if subject.is_excused()
            || target.iter().any(Type::is_excused)
            || operands.iter().any(|operand| self.ty(operand.local).mentions(&Type::is_excused))
        {
            return self.excused(Type::Error);
        }
        let (name, span) = (rows[0].name, token.span());
        let secrets: Vec<bool> = operands.iter().map(|operand| self.is_secret(operand.local)).collect();
        let operands: &[Operand<'_>] =
            &Vec::from_iter(operands.iter().map(|&each| Operand { local: self.unveiled(each.local), ..each }));
        if type_of(Sort::Limbs, subject).is_none()
            && (rows[0].result == Sort::Limbs || rows[0].parameters.contains(&Sort::Limbs))
        {
            return self.error(
                token,
                format!("`{name}` needs a known width, and `{}` is generic; use `x[i]`", self.name(subject)),
            );
        }
        if let (Some(integer), "*", true) =
            (self.open_integer(&self.ty(operands[operands.len() - 1].local)), name, subject.is_uint())
            && !integer.fits(Scalar::U32)
        {
            let problem = format!(
                "a literal beside `*` must be a `u32`, since `a * 3` wraps while `a * b` is wide; bind it first, as in `let k: {} = ..`",
                self.name(subject)
            );
            return self.error(operands[1].written, problem);
        }
        let types_for = |row: &Operation| -> Option<Vec<Type>> {
            row.parameters
                .iter()
                .zip(operands)
                .map(|(sort, operand)| self.accepted(*sort, subject, operand.local))
                .collect()
        };
        let Some((row, types)) = rows.iter().find_map(|row| Some((*row, types_for(row)?))) else {
            return self.explain_refusal(rows, subject, operands);
        };
        for (operand, ty) in operands.iter().zip(&types) {
            self.expect(operand.local, ty, operand.written);
        }
        let operands: Vec<LocalId> = operands.iter().map(|operand| operand.local).collect();
        if secrets.contains(&true) {
            return self.apply_to_secrets((row, subject, target), operands, &secrets, span);
        }
        self.apply(row, subject, target, operands, span)
    }

    fn explain_refusal(&mut self, rows: &[&'static Operation], subject: &Type, operands: &[Operand<'_>]) -> LocalId {
        let (name, uint) = (rows[0].name, self.name(subject));
        for (position, operand) in operands.iter().enumerate() {
            let sorts: Vec<Sort> = rows.iter().map(|row| row.parameters[position]).collect();
            if sorts.iter().any(|sort| self.accepted(*sort, subject, operand.local).is_some()) {
                continue;
            }
            let found = self.final_type(&self.ty(operand.local));
            let given = self.name(&found);
            let nearest = if sorts.contains(&Sort::U) && !(self.is_scalar(&found) && sorts.contains(&Sort::U32)) {
                Sort::U
            } else {
                sorts[0]
            };
            match (name.trim_end_matches('='), nearest) {
                (symbol @ ("+" | "-" | "*"), Sort::U32) if found == Type::U64 => {
                    self.error(operand.written, format!("`{symbol}` takes a `u32` or a `{uint}`, not a `u64`; write `{uint}::from(..)`, or `as u32` if it fits"))
                }
                ("from", _) if found.is_uint() || found.uint().is_some() => self.mismatch(subject, &found, operand.written),
                ("from", _) if self.open_integer(&self.ty(operand.local)).is_some() => {
                    self.error(operand.written, format!("this does not fit what `from` takes; a literal can be a `{uint}` itself, as in `let x: {uint} = ..`"))
                }
                (_, Sort::Exponent) => self.error(operand.written, format!("an exponent is a descriptor, a `u32` or a `u64`, not `{given}`")),
                (_, Sort::Divisor) if found.is_uint() => self.error(operand.written, format!("a divisor has the dividend's mode and policy, and `{given}` differs from `{uint}`")),
                (_, Sort::Divisor) if self.is_scalar(&found) => self.error(operand.written, "to divide by a `u32`, write `div_rem_scalar`"),
                (_, sort) => self.mismatch(&type_of(sort, subject).unwrap_or_else(|| subject.clone()), &found, operand.written),
            };
        }
        self.excused(Type::Error)
    }

    pub fn apply(
        &mut self,
        row: &'static Operation,
        subject: &Type,
        target: Option<Type>,
        operands: Vec<LocalId>,
        span: Span,
    ) -> LocalId {
        if let (Some(way_out), Type::Uint(descriptor)) = (row.thread_only, subject)
            && descriptor.mode.is_cooperative()
        {
            let name = self.name(subject);
            let what = if row.widths == WidthRule::HoldsU64 {
                "`from` a `u64`".to_owned()
            } else {
                format!("`{}`", row.name.trim_end_matches(" ="))
            };
            let problem = format!(
                "{what} is thread-only, and `{name}` is `{}`; {}, or make the mode `Auto`, which has every operation",
                descriptor.mode,
                way_out.replace("U::", &format!("{name}::"))
            );
            self.checker.diagnostics.at(span, problem);
        }
        let divisor =
            row.parameters.iter().position(|sort| *sort == Sort::Divisor).map(|position| self.ty(operands[position]));
        self.require_widths(row, subject, target.as_ref(), divisor.as_ref(), span);
        let part = |sort: Sort| match sort {
            Sort::Target => target.clone(),
            Sort::Divisor => divisor.clone(),
            _ => type_of(sort, subject),
        };
        let value = match row.result {
            Sort::Pair(a, b) => part(*a).zip(part(*b)).map(|(a, b)| Type::Tuple(vec![a, b])),
            single => part(single),
        };
        let value = value.unwrap_or(Type::Error);
        let ty = if row.failure == Failure::AsResult { Type::Result(Box::new(value)) } else { value };
        let site = (row.failure != Failure::Never).then(|| self.site(row.name, span).into());
        self.define(
            ty,
            Value::Operation {
                row,
                subject: subject.clone(),
                target,
                operands,
                site,
                is_shared: false,
                has_one_modulus: false,
            },
            span,
        )
    }

    fn require_widths(
        &mut self,
        row: &Operation,
        subject: &Type,
        target: Option<&Type>,
        divisor: Option<&Type>,
        span: Span,
    ) {
        let (from, to) = (type_of(row.owner(), subject).unwrap_or(Type::Error), target.cloned().unwrap_or(Type::Error));
        let (source, result) = (self.name(&from), self.name(&to));
        if let Some(divisor) = divisor {
            let part: &str = if row.owner() == Sort::Wide { "a half of " } else { "" };
            let problem = format!(
                "the divisor `{}` is wider than {part}the dividend `{source}`; widen the dividend first",
                self.name(divisor)
            );
            self.require(Rule::NoWider(divisor.clone(), subject.clone()), span, problem);
        }
        let (rule, problem) = match row.widths {
            WidthRule::Any => return,
            WidthRule::Widens => (
                Rule::NoWider(from, to),
                format!("`{result}` is narrower than `{source}`, so `widen` would drop bits; write `truncate`"),
            ),
            WidthRule::Truncates => (
                Rule::NoWider(to, from),
                format!("`{result}` is wider than `{source}`, so there is nothing to `truncate`; write `widen`"),
            ),
            WidthRule::Halves => (
                Rule::HalfOf(to, from),
                format!(
                    "a narrow quotient has half the width of `{source}`, and `{result}` does not; for a full one write `div_rem`"
                ),
            ),
            WidthRule::HoldsU64 => (
                Rule::Holds(from, u64::MAX.into()),
                format!("`{source}` has one limb, too few for a `u64`; write `as u32`"),
            ),
        };
        self.require(rule, span, problem);
    }
}

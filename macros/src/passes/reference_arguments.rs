//! Lowers a call whose arguments are references: one call for each combination of their places.

use std::collections::BTreeSet;

use limbfuse_core::error::ArithError;
use proc_macro2::Span;

use super::references::{Case, Lowering};
use crate::ir::{Argument, LocalId, OVERLAPPING_ARGUMENTS, Place, Site, Statement, Step, Value};
use crate::limits::MAX_REFERENTS;
use crate::types::Type;

impl Lowering<'_> {
    pub fn combinations(
        &mut self,
        arguments: &[Argument],
        span: Span,
        output: &mut Vec<Statement>,
    ) -> Vec<Case<Vec<Argument>>> {
        let mut all: Vec<Case<Vec<Argument>>> = vec![(Vec::new(), arguments.to_vec())];
        for (position, place) in
            arguments.iter().enumerate().filter_map(|(position, each)| Some((position, each.place()?)))
        {
            let cases: Vec<Case<Place>> = self.cases(place, span, output);
            if all.len() * cases.len() > MAX_REFERENTS {
                let problem = format!(
                    "the references of one call stand for at most {MAX_REFERENTS} combinations of places; pass copies"
                );
                self.diagnostics.at(span, problem);
                return Vec::new();
            }
            let combine = |(earlier, given): &Case<Vec<Argument>>, (conditions, place): &Case<Place>| {
                let mut given: Vec<Argument> = given.clone();
                given[position].place_mut().into_iter().for_each(|open| open.clone_from(place));
                ([earlier.as_slice(), conditions].concat(), given)
            };
            all = all.iter().flat_map(|earlier| cases.iter().map(move |case| combine(earlier, case))).collect();
        }
        let always_overlaps =
            |(_, given): &Case<Vec<Argument>>| conflicts(given).any(|(_, differences)| differences.is_empty());
        if !all.is_empty() && all.iter().all(always_overlaps) {
            self.diagnostics.at(span, OVERLAPPING_ARGUMENTS);
        }
        all
    }

    /// In Rust two such arguments are different elements, but rustc could not see that in our code. So one goes through a
    /// copy, and this gives the statements that write it back. In a body that is not Rust they may meet, which fails.
    pub fn separate(
        &mut self,
        arguments: &mut [Argument],
        call: &Site,
        span: Span,
        output: &mut Vec<Statement>,
    ) -> Vec<Statement> {
        let meets_earlier =
            |&later: &usize| arguments[..later].iter().any(|earlier| share_a_result(earlier, &arguments[later]));
        let mut copied: BTreeSet<usize> = (0..arguments.len()).filter(meets_earlier).collect();
        for (later, differences) in conflicts(arguments).collect::<Vec<_>>() {
            let (apart, mut check) = (self.code.label(), Vec::new());
            for pair in &differences {
                let [a, b] = pair.each_ref().map(|step| match *step {
                    Step::At(position) => self.number(position, span, &mut check),
                    Step::Index(index) => index,
                    _ => unreachable!("only elements differ"),
                });
                let is_same: LocalId = self.code.define(&mut check, Type::BOOL, Value::Equal(a, b), span);
                check.push(Statement::If(is_same, Vec::new(), vec![Statement::Break(apart)]));
            }
            let message: Option<String> = Some("two arguments overlap, and one of them is `&mut`".to_owned());
            let error: LocalId =
                self.code.define(&mut check, Type::ArithError, Value::Error(ArithError::IndexOutOfBounds), span);
            check
                .push(Statement::Fail(error, Site { operation: "&mut".to_owned(), place: call.place, message }.into()));
            output.push(Statement::Block(apart, check));
            copied.extend((!differences.is_empty()).then_some(later));
        }
        let mut copies_back: Vec<Statement> = Vec::new();
        for position in copied {
            let is_written = matches!(arguments[position], Argument::BorrowedMut(_));
            let Some(place) = arguments[position].place_mut() else { continue };
            let range: Option<Step> = place.steps.pop_if(|last| matches!(last, Step::Range(..)));
            let copy: LocalId =
                self.code.define(output, self.program.type_at(&self.code, place), Value::Read(place.clone()), span);
            let original: Place = std::mem::replace(place, Place::of(copy));
            place.steps.extend(range);
            copies_back.extend(is_written.then_some(Statement::Assign(original, copy)));
        }
        copies_back
    }
}

/// For each two arguments that may overlap, the position of the later, and the indices that could keep them apart.
fn conflicts(arguments: &[Argument]) -> impl Iterator<Item = (usize, Vec<[Step; 2]>)> {
    let pairs = (0..arguments.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    pairs.filter(|&(earlier, later)| arguments[earlier].conflicts_with(&arguments[later])).filter_map(
        |(earlier, later)| {
            let steps = arguments[earlier].place()?.steps.iter().zip(&arguments[later].place()?.steps);
            let steps = steps.take_while(|(a, b)| !matches!(a, Step::Range(..)) && !matches!(b, Step::Range(..)));
            Some((later, steps.filter(|(a, b)| a != b).map(|(a, b)| [a.clone(), b.clone()]).collect()))
        },
    )
}

/// The CPU back end borrows all the value of a `Result` to reach a part of it.
fn share_a_result(a: &Argument, b: &Argument) -> bool {
    let up_to_result = |argument: &Argument| {
        let mut whole: Argument = argument.clone();
        let steps: &mut Vec<Step> = &mut whole.place_mut()?.steps;
        steps.truncate(steps.iter().position(|step| *step == Step::OkValue)?);
        Some(whole)
    };
    up_to_result(a).zip(up_to_result(b)).is_some_and(|(a, b)| a.conflicts_with(&b))
}

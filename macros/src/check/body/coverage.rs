//! Decides whether patterns match every value, and names one that they miss.
//!
//! This is the algorithm of Maranget, "Warnings for pattern matching" (2007). It can take exponential time, so it
//! remembers what it has shown, and gives up after a fixed number of steps.

use std::collections::{BTreeSet, HashSet};

use num_bigint::BigInt;
use quote::ToTokens;

use super::Body;
use super::patterns::Pattern;
use crate::ir::{Brackets, Program, Variant};
use crate::limits::{MAX_COVERAGE_STEPS, with_stack};
use crate::types::{Scalar, Type};

/// Patterns that are still to match, next one last.
type Row<'p> = Vec<&'p Pattern>;
/// A value for each column, next one last.
type Missed = Option<Vec<String>>;

const WILDCARD: &Pattern = &Pattern::Any;
/// An array with more elements is spelt by those that a pattern names.
const MOST_PARTS_SPELT: usize = 12;

/// Splits a row until its next pattern is a wildcard, or tests something.
fn expand<'p>(mut row: Row<'p>, rows: &mut Vec<Row<'p>>) {
    match row.pop() {
        Some(next) if next.matches_all() => rows.push([row, vec![WILDCARD]].concat()),
        Some(Pattern::Bind { inner, .. } | Pattern::Deref(inner)) => expand([row, vec![inner]].concat(), rows),
        Some(Pattern::Or(cases)) => cases.iter().for_each(|case| expand([row.clone(), vec![case]].concat(), rows)),
        next => rows.push([row, Vec::from_iter(next)].concat()),
    }
}

fn parts_of(head: &Pattern) -> &[(usize, Pattern)] {
    if let Pattern::Parts(parts) = head { parts } else { &[] }
}

fn part_at(head: &Pattern, position: usize) -> &Pattern {
    let parts: &[(usize, Pattern)] = parts_of(head);
    parts.binary_search_by_key(&position, |part| part.0).map_or(WILDCARD, |found| &parts[found].1)
}

struct Search<'a> {
    program: &'a Program,
    /// Rows that miss nothing.
    covering: HashSet<Vec<Vec<*const Pattern>>>,
    steps: usize,
}

impl Body<'_, '_> {
    pub fn require_coverage(
        &mut self,
        patterns: &[&Pattern],
        ty: &Type,
        at: impl ToTokens,
        problem: impl Fn(&str) -> String,
    ) {
        let mut search = Search { program: &self.checker.program, covering: HashSet::new(), steps: 0 };
        let missed: Missed =
            search.missed(patterns.iter().map(|&pattern| vec![pattern]).collect(), vec![self.final_type(ty)]);
        match missed.and_then(|mut values| values.pop()) {
            _ if self.resolved(ty).is_excused() => {}
            _ if search.steps > MAX_COVERAGE_STEPS => {
                self.error(at, format!("it takes over {MAX_COVERAGE_STEPS} steps to see whether every value is matched; end a `match` with `_ => ..`"));
            }
            Some(value) => _ = self.error(at, problem(&value)),
            None => {}
        }
    }
}

impl Search<'_> {
    /// Values of `types` that no row matches.
    fn missed(&mut self, given: Vec<Row<'_>>, mut types: Vec<Type>) -> Missed {
        let key: Vec<Vec<*const Pattern>> =
            given.iter().map(|row| row.iter().map(|&each| &raw const *each).collect()).collect();
        if given.iter().any(|row| row.iter().all(|pattern| pattern.matches_all())) || self.covering.contains(&key) {
            return None;
        }
        self.steps += 1;
        let Some(ty) = types.pop() else { return Some(Vec::new()) };
        let mut rows: Vec<Row<'_>> = Vec::new();
        given.into_iter().for_each(|row| expand(row, &mut rows));
        let missed: Missed =
            if self.steps > MAX_COVERAGE_STEPS { None } else { with_stack(|| self.by_next_column(&rows, &types, &ty)) };
        if missed.is_none() {
            self.covering.insert(key);
        }
        missed
    }

    fn by_next_column(&mut self, rows: &[Row<'_>], types: &[Type], ty: &Type) -> Missed {
        let heads: Vec<&Pattern> =
            rows.iter().map(|row| row[row.len() - 1]).filter(|head| !head.matches_all()).collect();
        match (heads.first(), ty) {
            (Some(Pattern::Parts(_)), _) => self.by_parts(rows, types, ty, &heads),
            (Some(Pattern::Case(..)), _) => self.by_variants(rows, types, ty),
            (Some(_), Type::Result(value)) => {
                let mut variant = |name: &str, inside: Type, open: fn(&Pattern) -> Option<Row<'_>>| {
                    self.in_form(rows, types, vec![inside], open, |inside| format!("{name}({})", inside.concat()))
                };
                variant("Ok", (**value).clone(), |head| {
                    if let Pattern::Ok(inner, _) = head { Some(vec![inner]) } else { None }
                })
                .or_else(|| {
                    variant("Err", Type::ArithError, |head| {
                        if let Pattern::Err(inner, _) = head { Some(vec![inner]) } else { None }
                    })
                })
            }
            (Some(_), Type::Scalar(scalar)) => self.by_ranges(rows, types, *scalar, &heads),
            // Descriptors have too many values to list, and `ArithError` may gain variants.
            _ => self.in_form(rows, types, Vec::new(), |_| None, |_| "_".to_owned()),
        }
    }

    fn by_variants(&mut self, rows: &[Row<'_>], types: &[Type], ty: &Type) -> Missed {
        let (declared, fields) = (self.program.as_enum(ty)?, self.program.parts(ty));
        let prefix: String =
            if ty.optional_value().is_some() { String::new() } else { format!("{}::", declared.header.name) };
        declared.variants.iter().enumerate().find_map(|(position, Variant { header, brackets, fields: own, .. })| {
            let spell = |inside: Vec<String>| match brackets {
                Brackets::None => format!("{prefix}{}", header.name),
                Brackets::Round => format!("{prefix}{}({})", header.name, inside.join(", ")),
                Brackets::Curly => format!("{prefix}{} {{ .. }}", header.name),
            };
            self.in_form(
                rows,
                types,
                fields[own.clone()].to_vec(),
                |head| match head {
                    Pattern::Case(variant, inner, _) if *variant == position => {
                        Some(own.clone().map(|at| part_at(inner, at)).collect())
                    }
                    _ => None,
                },
                spell,
            )
        })
    }

    /// Only the parts that some pattern names become columns.
    fn by_parts(&mut self, rows: &[Row<'_>], types: &[Type], ty: &Type, heads: &[&Pattern]) -> Missed {
        let named: BTreeSet<usize> = heads.iter().flat_map(|head| parts_of(head)).map(|part| part.0).collect();
        let (all, len): (Vec<Type>, usize) = match ty {
            Type::Array(element, _) => (vec![(**element).clone()], ty.known_len().unwrap_or(0) as usize),
            _ => (self.program.parts(ty), self.program.parts(ty).len()),
        };
        let columns: Vec<usize> =
            if len <= MOST_PARTS_SPELT { (0..len).collect() } else { named.into_iter().collect() };
        let inside: Vec<Type> = columns.iter().map(|&column| all.get(column).unwrap_or(&all[0]).clone()).collect();
        let separator: &str = if len <= MOST_PARTS_SPELT { ", " } else { ", .., " };
        self.in_form(
            rows,
            types,
            inside,
            |head| Some(columns.iter().map(|&column| part_at(head, column)).collect()),
            |inside| format!("({})", inside.join(separator)),
        )
    }

    /// If any value is missed, so is the type's lowest or one just above a range.
    fn by_ranges(&mut self, rows: &[Row<'_>], types: &[Type], scalar: Scalar, heads: &[&Pattern]) -> Missed {
        let above = heads
            .iter()
            .filter_map(|head| if let Pattern::Range(_, Some(high), _) = head { Some(high + 1) } else { None });
        std::iter::once(scalar.lowest()).chain(above).filter(|value| scalar.holds(value)).find_map(|value: BigInt| {
            let holds = |head: &Pattern| match head {
                Pattern::Range(low, high, _) => {
                    low.iter().all(|low| *low <= value) && high.iter().all(|high| value <= *high)
                }
                _ => false,
            };
            let spell = |_| if scalar == Scalar::Bool { value.bit(0).to_string() } else { value.to_string() };
            self.in_form(rows, types, Vec::new(), |head| holds(head).then(Vec::new), spell)
        })
    }

    /// Tries one form of value, which has these parts. `open` gives a pattern's patterns for them, if it has that form.
    fn in_form<'p>(
        &mut self,
        rows: &[Row<'p>],
        types: &[Type],
        parts: Vec<Type>,
        open: impl Fn(&'p Pattern) -> Option<Row<'p>>,
        spell: impl Fn(Vec<String>) -> String,
    ) -> Missed {
        let narrow = |row: &Row<'p>| {
            let (head, rest) = row.split_last()?;
            let inner: Row<'p> = if head.matches_all() { vec![WILDCARD; parts.len()] } else { open(head)? };
            Some(rest.iter().copied().chain(inner.into_iter().rev()).collect())
        };
        let columns: Vec<Type> = types.iter().chain(parts.iter().rev()).cloned().collect();
        let mut found: Vec<String> = self.missed(rows.iter().filter_map(narrow).collect(), columns)?;
        let inside: Vec<String> = found.drain(types.len()..).rev().collect();
        found.push(spell(inside));
        Some(found)
    }
}

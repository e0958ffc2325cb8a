//! Decides whether patterns match every value, and names one that they miss.

use num_bigint::BigInt;

use super::Body;
use super::patterns::Pattern;
use crate::types::Type;

/// Patterns that are still to match, next one last.
type Row<'a> = Vec<&'a Pattern>;

const WILDCARD: &Pattern = &Pattern::Any;

/// Splits a row until its next pattern is neither a binding nor a choice.
fn expand<'a>(mut row: Row<'a>, rows: &mut Vec<Row<'a>>) {
    match row.pop() {
        Some(Pattern::Bind { inner, .. }) => expand([row, vec![inner]].concat(), rows),
        Some(Pattern::Or(cases)) => cases.iter().for_each(|case| expand([row.clone(), vec![case]].concat(), rows)),
        Some(Pattern::Refused(_)) => rows.push([row, vec![WILDCARD]].concat()),
        next => rows.push([row, Vec::from_iter(next)].concat()),
    }
}

impl Body<'_, '_> {
    pub fn uncovered(&self, patterns: &[&Pattern], ty: &Type) -> Option<String> {
        self.missing(patterns.iter().map(|&pattern| vec![pattern]).collect(), vec![self.final_type(ty)])?.pop()
    }

    /// Values of `types`, next one last, that no row matches.
    fn missing<'p>(&self, given: Vec<Row<'p>>, mut types: Vec<Type>) -> Option<Vec<String>> {
        if given.iter().any(|row| row.iter().all(|pattern| matches!(pattern, Pattern::Any))) {
            return None;
        }
        let Some(ty) = types.pop() else { return Some(Vec::new()) };
        let mut rows = Vec::new();
        given.into_iter().for_each(|row| expand(row, &mut rows));
        let heads: Vec<&Pattern> =
            rows.iter().map(|row| row[row.len() - 1]).filter(|head| !matches!(head, Pattern::Any)).collect();
        // Tries one form of value, which has these parts. `open` gives a pattern's patterns for them, if it has that form.
        let attempt =
            |parts: Vec<Type>, open: &dyn Fn(&Pattern) -> Option<Vec<&Pattern>>, spell: &dyn Fn(String) -> String| {
                let narrow = |row: &Row<'p>| {
                    let (head, rest) = row.split_last()?;
                    let inner = if let Pattern::Any = head { vec![WILDCARD; parts.len()] } else { open(head)? };
                    Some(rest.iter().copied().chain(inner.into_iter().rev()).collect())
                };
                let mut found = self.missing(
                    rows.iter().filter_map(narrow).collect(),
                    types.iter().chain(parts.iter().rev()).cloned().collect(),
                )?;
                let inside: Vec<String> = found.drain(types.len()..).rev().collect();
                found.push(spell(inside.join(", ")));
                Some(found)
            };
        match (heads.first(), &ty) {
            (Some(Pattern::Parts(parts, _)), _) => attempt(
                self.checker.program.part_types(&ty, parts.len()),
                &|head| if let Pattern::Parts(parts, _) = head { Some(parts.iter().collect()) } else { None },
                &|inside| format!("({inside})"),
            ),
            (Some(_), Type::Result(value)) => attempt(
                vec![(**value).clone()],
                &|head| if let Pattern::Ok(inner, _) = head { Some(vec![inner]) } else { None },
                &|inside| format!("Ok({inside})"),
            )
            .or_else(|| {
                attempt(
                    vec![Type::ArithError],
                    &|head| if let Pattern::Err(inner, _) = head { Some(vec![inner]) } else { None },
                    &|inside| format!("Err({inside})"),
                )
            }),
            (Some(_), Type::Scalar(scalar)) => {
                // If any value is missed, so is the type's lowest or one just above a range.
                let above = heads
                    .iter()
                    .filter_map(|head| if let Pattern::Range(_, Some(high), _) = head { Some(high + 1) } else { None });
                std::iter::once(scalar.lowest()).chain(above).filter(|value| scalar.holds(value)).find_map(|value: BigInt| {
                    let holds = |head: &Pattern| matches!(head, Pattern::Range(low, high, _) if low.iter().all(|low| *low <= value) && high.iter().all(|high| value <= *high));
                    let spelt = if ty == Type::BOOL { value.bit(0).to_string() } else { value.to_string() };
                    attempt(Vec::new(), &|head| holds(head).then(Vec::new), &|_| spelt.clone())
                })
            }
            // Descriptors have too many values to list, and `ArithError` may gain variants.
            _ => attempt(Vec::new(), &|_| None, &|_| "_".to_owned()),
        }
    }
}

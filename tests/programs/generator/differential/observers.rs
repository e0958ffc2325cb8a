//! Folds variables into the trace, a hash that is part of the answer and depends on the order of what it sees.

use super::Generator;
use super::syntax::Expression;
use super::types::Type;

impl Generator {
    /// Last to first, so that no variable is named after one that it borrows.
    pub fn observe_from(&mut self, first: usize) -> String {
        let visible: Vec<usize> = self.usable(false).into_iter().rev().take_while(|&id| id >= first).collect();
        let line: String = visible.into_iter().map(|id| self.observe(id)).collect();
        if line.is_empty() { line } else { line.trim_end().to_owned() + "\n" }
    }

    pub fn observe(&mut self, id: usize) -> String {
        let (place, trace) = (Expression::postfix(self.variable(id)), self.trace());
        self.observation(&place, &self.scope.variables[id].ty.clone(), &trace)
    }

    /// It evaluates a plain value once.
    pub fn observation(&mut self, value: &Expression, ty: &Type, trace: &str) -> String {
        match ty {
            Type::Integer("u128") => {
                format!("mix({}, {trace}); ", value.with_number("%", 0x7fff_ffff).cast("u64").text)
            }
            Type::Bool | Type::Integer(_) => format!("mix({}, {trace}); ", value.cast("u64").text),
            Type::Slice(_) => format!("{}({}, {trace}); ", self.observer(ty), Expression::prefix("&", value).text),
            _ if ty.is_plain() => format!("{}({}, {trace}); ", self.observer(ty), value.text),
            _ => self.observe_parts(value, ty, trace),
        }
    }

    fn observe_parts(&mut self, place: &Expression, ty: &Type, trace: &str) -> String {
        let parts: Vec<(String, &Type)> = match ty {
            Type::Reference(_, to) => return self.observation(&Expression::prefix("*", place), to, trace),
            Type::Result(value) => {
                let seen =
                    self.observation(&Expression::prefix("*", &Expression::postfix("ok".to_owned())), value, trace);
                let subject = Expression::prefix("&", place).text;
                let failed = format!("Err(ArithError::User(code)) => mix(*code as u64 + 1, {trace})");
                return format!("match {subject} {{ Ok(ok) => {{ {seen}}} {failed}, _ => {{}} }} ");
            }
            Type::Option(value) => {
                let seen =
                    self.observation(&Expression::prefix("*", &Expression::postfix("some".to_owned())), value, trace);
                let subject = Expression::prefix("&", place).text;
                return format!("match {subject} {{ Some(some) => {{ {seen}}} None => mix(5, {trace}) }} ");
            }
            Type::Enum(name, parts) => {
                let mut arms = String::new();
                for (position, (pattern, bound)) in super::enums::arms(name, parts).into_iter().enumerate() {
                    let seen = |(name, ty): (String, &Type)| self.observation(&Expression::postfix(name), ty, trace);
                    let seen: String = bound.into_iter().map(seen).collect();
                    arms += &format!("{pattern} => {{ mix({position}, {trace}); {seen}}} ");
                }
                return format!("match {} {{ {arms}}} ", place.text);
            }
            Type::Slice(element) => {
                let seen = self.observation(&place.followed_by("[at]"), element, trace);
                return format!("for at in 0..{} {{ {seen}}} ", place.followed_by(".len()").text);
            }
            Type::Array(element, len) => (0..*len).map(|at| (format!("[{at}]"), &**element)).collect(),
            Type::Struct(_, fields) => fields.iter().map(|(name, ty)| (format!(".{name}"), ty)).collect(),
            _ => ty.parts().into_iter().enumerate().map(|(at, ty)| (format!(".{at}"), ty)).collect(),
        };
        parts.into_iter().map(|(step, ty)| self.observation(&place.followed_by(&step), ty, trace)).collect()
    }

    /// The name of a helper that observes a value of this type.
    fn observer(&mut self, ty: &Type) -> String {
        if let Some(index) = self.observed.iter().position(|known| known == ty) {
            return format!("see{index}");
        }
        let name = format!("see{}", self.observed.len());
        self.observed.push(ty.clone());
        let written = self.written(&if ty.is_plain() { ty.clone() } else { ty.reference(false) });
        let body = self.observe_parts(&Expression::postfix("x".to_owned()), ty, "h");
        self.items.push(format!("fn {name}(x: {written}, h: &mut u64) {{ {body}}}\n"));
        name
    }
}

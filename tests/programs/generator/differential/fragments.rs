//! The `macro_rules!` around a program: its fragments, and the hygiene of names.

use super::Generator;
use super::syntax::{Expression, Precedence};

/// A variable or a label. Equal texts are different names if only one comes from the macro's caller.
#[derive(Clone, PartialEq)]
pub struct Name {
    text: String,
    is_from_caller: bool,
}

pub struct Fragment {
    metavariable: String,
    kind: &'static str,
    argument: String,
}

impl Generator {
    pub fn name(&mut self, text: &str) -> Name {
        let is_from_caller = self.in_fragment || self.in_macro && text != "self" && self.chance(55);
        Name { text: text.to_owned(), is_from_caller }
    }

    /// The parameter that every observation goes into. Fragments can name it too.
    pub fn trace_name(&self) -> Name {
        Name { text: "h".to_owned(), is_from_caller: self.in_macro }
    }

    pub fn trace(&mut self) -> String {
        self.spell(&self.trace_name())
    }

    pub fn can_spell(&self, name: &Name) -> bool {
        name.is_from_caller || !self.in_fragment
    }

    pub fn spell(&mut self, name: &Name) -> String {
        let (text, is_label) = (&name.text, name.text.starts_with('\''));
        let is_raw = text == "type" || !is_label && text != "self" && self.chance(4);
        let spelling = if is_raw { format!("r#{text}") } else { text.clone() };
        if self.in_fragment || !name.is_from_caller {
            return spelling;
        }
        let kind = if is_label { "lifetime" } else { "ident" };
        let metavariable = format!("${kind}_{}", text.trim_start_matches('\''));
        if self.fragments.iter().all(|known| known.metavariable != metavariable) {
            self.fragments.push(Fragment { metavariable: metavariable.clone(), kind, argument: spelling });
        }
        metavariable
    }

    /// Now and then, has the macro's caller write what `generate` gives, and returns the metavariable.
    pub fn fragment(
        &mut self,
        kind: &'static str,
        generate: impl FnOnce(&mut Self) -> Option<String>,
    ) -> Option<String> {
        if !self.in_macro
            || self.in_fragment
            || !self.chance(if matches!(kind, "item" | "vis" | "stmt") { 20 } else { 8 })
        {
            return None;
        }
        self.in_fragment = true;
        let argument = self.attempt(generate);
        self.in_fragment = false;
        let metavariable = self.numbered(&format!("${kind}"));
        self.fragments.push(Fragment { metavariable: metavariable.clone(), kind, argument: argument? });
        Some(metavariable)
    }

    /// The metavariable gets no parentheses, however loosely its argument binds.
    pub fn operand_fragment(
        &mut self,
        kind: &'static str,
        generate: impl FnOnce(&mut Self) -> Option<Expression>,
    ) -> Option<Expression> {
        let mut argument = None;
        let text = self.fragment(kind, |this| {
            argument = generate(this);
            argument.as_ref().map(|argument| argument.text.clone())
        })?;
        let Expression { precedence, is_place, .. } = argument?;
        let is_braced = kind == "expr" && precedence == Precedence::Braced;
        Some(Expression { text, precedence: if is_braced { precedence } else { Precedence::Postfix }, is_place })
    }

    /// For text that names no variable.
    pub fn maybe_fragment(&mut self, kind: &'static str, text: &str) -> String {
        self.fragment(kind, |_| Some(text.to_owned())).unwrap_or_else(|| text.to_owned())
    }

    /// Source that expands to `body`.
    pub fn expanding_to(&self, body: &str) -> String {
        if !self.in_macro {
            return body.to_owned();
        }
        let matchers: Vec<String> =
            self.fragments.iter().map(|each| format!("{}:{},", each.metavariable, each.kind)).collect();
        let arguments: Vec<String> =
            self.fragments.iter().map(|each| format!("/* {} */ {},\n", each.metavariable, each.argument)).collect();
        format!(
            "macro_rules! items {{ ({}) => {{\n{body}}} }}\nitems! {{\n{}}}\n",
            matchers.join(" "),
            arguments.concat()
        )
    }
}

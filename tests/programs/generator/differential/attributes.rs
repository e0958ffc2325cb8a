//! Conditional compilation, and attributes that change nothing.

use super::Generator;
use super::syntax::{Expression, Precedence};

/// Both sides are compiled for this machine, as tests.
const PREDICATES: [(&str, bool); 8] = [
    ("all()", true),
    ("any()", false),
    ("test", true),
    ("unix", cfg!(unix)),
    ("windows", cfg!(windows)),
    ("target_os = \"linux\"", cfg!(target_os = "linux")),
    ("target_pointer_width = \"64\"", true),
    ("target_endian = \"big\"", false),
];
const LINTS: [&str; 4] = [
    "allow(unused)",
    "allow(unused_variables, unused_mut)",
    "allow(clippy::all)",
    "allow(dead_code, reason = \"none\")",
];

impl Generator {
    fn predicate(&mut self, holds: bool, depth: u32) -> String {
        match if depth == 0 { 5 } else { self.below(6) } {
            0 => format!("not({})", self.predicate(!holds, depth - 1)),
            choice @ (1 | 2) => {
                // One true part decides `any`, and one false part decides `all`.
                let (name, decides) = if choice == 1 { ("any", holds) } else { ("all", !holds) };
                let other = if decides { self.chance(50) } else { holds };
                let mut parts = [self.predicate(holds, depth - 1), self.predicate(other, depth - 1)];
                parts.rotate_left(self.below(2));
                format!("{name}({})", parts.join(", "))
            }
            _ => {
                let fitting: Vec<_> = PREDICATES.into_iter().filter(|known| known.1 == holds).collect();
                self.pick(&fitting).0.to_owned()
            }
        }
    }

    pub fn attribute(&mut self, meta: &str) -> String {
        let meta =
            if self.chance(20) { format!("cfg_attr({}, {meta})", self.predicate(true, 1)) } else { meta.to_owned() };
        format!("#[{}] ", self.maybe_fragment("meta", &meta))
    }

    /// An attribute that keeps or removes what follows it.
    pub fn cfg(&mut self, keeps: bool) -> String {
        let meta = if keeps && self.chance(25) {
            format!("cfg_attr({}, cfg({}))", self.predicate(false, 1), self.predicate(false, 1))
        } else {
            format!("cfg({})", self.predicate(keeps, 2))
        };
        self.attribute(&meta)
    }

    /// Mostly nothing, and else an attribute without effect.
    pub fn inert(&mut self) -> String {
        match self.below(40) {
            0 | 1 => self.cfg(true),
            2 => {
                let lint = self.pick(&LINTS);
                self.attribute(lint)
            }
            _ => String::new(),
        }
    }

    /// Now and then, an entry that a `cfg` removes. The program goes on as if it had not been generated.
    pub fn removed(&mut self, percent: usize, generate: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        if !self.chance(percent) {
            return None;
        }
        let before = self.scope.clone();
        let entry = generate(self);
        self.scope = before;
        Some(self.cfg(false) + &entry?)
    }

    /// Declarations, with inert attributes and removed entries among them.
    pub fn declarations(&mut self, entries: Vec<String>, mut extra: impl FnMut(&mut Self) -> String) -> Vec<String> {
        let mut all = Vec::new();
        for entry in entries {
            all.extend(self.removed(10, |this| Some(extra(this))));
            all.push(self.inert() + &entry);
        }
        all
    }

    /// The same for arguments and elements.
    pub fn operands(&mut self, entries: Vec<Expression>) -> Vec<String> {
        let mut all = Vec::new();
        for entry in entries {
            let attributed = entry.at_least(Precedence::Postfix);
            all.extend(self.removed(3, |this| Some(this.pick(&["77", "missing", "missing(1)"]).to_owned())));
            all.push(if self.chance(2) { self.cfg(true) + &attributed } else { entry.text });
        }
        all
    }
}

//! Source text, with no more parentheses than Rust needs.

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    /// Blocks, branches and struct literals, which may neither start a statement nor stand in a condition.
    Braced,
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Postfix,
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub precedence: Precedence,
    /// Whether `&` before it would borrow something other than a temporary.
    pub is_place: bool,
}

impl Expression {
    pub fn new(precedence: Precedence, text: String) -> Expression {
        Expression { text, precedence, is_place: false }
    }

    pub fn postfix(text: String) -> Expression {
        Expression::new(Precedence::Postfix, text)
    }

    pub fn prefix(operator: &str, operand: &Expression) -> Expression {
        Expression::new(Precedence::Prefix, format!("{operator}{}", operand.at_least(Precedence::Prefix)))
    }

    pub fn braced(text: String) -> Expression {
        Expression::new(Precedence::Braced, text)
    }

    pub fn binary(&self, operator: &str, right: &Expression) -> Expression {
        let precedence = match operator {
            "||" => Precedence::Or,
            "&&" => Precedence::And,
            "|" => Precedence::BitOr,
            "^" => Precedence::BitXor,
            "&" => Precedence::BitAnd,
            "<<" | ">>" => Precedence::Shift,
            "+" | "-" => Precedence::Sum,
            "*" | "/" | "%" => Precedence::Product,
            _ => Precedence::Comparison,
        };
        // After a cast, `<` would open generic arguments.
        let left = if operator.starts_with('<') && self.text.contains(" as ") {
            self.at_least(Precedence::Postfix)
        } else if precedence == Precedence::Comparison {
            self.above(precedence)
        } else {
            self.at_least(precedence)
        };
        Expression::new(precedence, format!("{left} {operator} {}", right.above(precedence)))
    }

    pub fn with_number(&self, operator: &str, number: usize) -> Expression {
        self.binary(operator, &Expression::postfix(number.to_string()))
    }

    pub fn cast(&self, ty: &str) -> Expression {
        Expression::new(Precedence::Cast, format!("{} as {ty}", self.at_least(Precedence::Cast)))
    }

    pub fn followed_by(&self, suffix: &str) -> Expression {
        Expression::postfix(self.at_least(Precedence::Postfix) + suffix)
    }

    pub fn into_place(self) -> Expression {
        Expression { is_place: true, ..self }
    }

    pub fn into_temporary(self) -> Expression {
        if self.is_place { Expression::braced(format!("{{ {} }}", self.text)) } else { self }
    }

    pub fn at_least(&self, precedence: Precedence) -> String {
        if self.precedence >= precedence { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn above(&self, precedence: Precedence) -> String {
        if self.precedence > precedence { self.text.clone() } else { format!("({})", self.text) }
    }
}

pub fn borrow(is_mutable: bool) -> &'static str {
    if is_mutable { "&mut " } else { "&" }
}

pub fn tuple(parts: &[String]) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

pub fn indented(source: &str) -> String {
    let mut depth = 0;
    let indent = |line: &str| {
        let own = depth - usize::from(line.starts_with('}'));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        format!("{}{line}\n", "    ".repeat(own))
    };
    source.lines().filter(|line| !line.is_empty()).map(indent).collect()
}

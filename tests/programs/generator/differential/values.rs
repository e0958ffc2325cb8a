//! Expressions of types that hold no reference. They leave no loan behind, and none of them can panic.

use rand::seq::SliceRandom;

use super::Generator;
use super::patterns::Site;
use super::references::Want;
use super::syntax::{Expression, Precedence, tuple};
use super::types::{Type, U32};

pub const WRAPPING_OPERATORS: [&str; 8] = ["+", "+", "-", "*", "^", "^", "|", "&"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl Generator {
    pub fn value(&mut self, ty: &Type, depth: u32) -> Expression {
        if let Some(fragment) = self.operand_fragment("expr", |this| Some(this.value(ty, depth))) {
            return fragment;
        }
        let (want, depth) = (Want::plain(ty), self.spend(depth));
        self.ending_loans(|this| {
            let nested = match (this.below(20), ty) {
                _ if depth == 0 => None,
                (0..=2, _) => this.attempt(|this| this.control(&want, depth - 1)),
                (3 | 4, _) => this.attempt(|this| this.call_giving(ty, depth - 1)),
                (5, _) => this.unpacked(&want, depth - 1),
                (6, _) if this.chance(50) => Some(this.stirred(ty, depth - 1)),
                (7..=14, _) if this.with_operators.contains(ty) => Some(this.overloaded(ty, depth - 1)),
                (15..=17, Type::Integer(name)) => Some(this.scalar_method(name, depth - 1)),
                (6..=14, Type::Integer(name)) => this.attempt(|this| this.arithmetic(name, depth - 1)),
                (6..=18, Type::Bool) => this.attempt(|this| this.logic(depth - 1)),
                _ => None,
            };
            nested.unwrap_or_else(|| this.simple_value(&want, depth))
        })
    }

    fn simple_value(&mut self, want: &Want, depth: u32) -> Expression {
        if self.chance(70)
            && let Some(place) = self.place(false, depth, |ty| *ty == want.ty)
        {
            return place.expression;
        }
        match &want.ty {
            Type::Bool if self.chance(15) => Expression::postfix(self.chance(50).to_string()),
            Type::Bool => self.one_in(2),
            Type::Integer(name) if self.chance(50) => self.literal(name, name),
            Type::Integer("u32") if self.chance(20) => Expression::postfix(self.maybe_fragment("path", "SALT")),
            Type::Integer("u32") if self.chance(20) => self.computed(),
            Type::Integer(name) => self.noise().cast(name),
            _ => self.aggregate(want, depth).expect("a plain value borrows nothing"),
        }
    }

    /// Differs between instances, and changes with every observation.
    pub fn noise(&mut self) -> Expression {
        let shift = 8 + self.below(50);
        Expression::prefix("*", &Expression::postfix(self.trace())).with_number(">>", shift)
    }

    pub fn one_in(&mut self, count: usize) -> Expression {
        self.noise().with_number("%", count).with_number("==", 0)
    }

    fn literal(&mut self, ty: &str, suffix: &str) -> Expression {
        let large = if ty == "u8" || ty == "u16" { 255 } else { 0x7fff_fff1 };
        let magnitude = self.pick(&[0, 1, 2, 3, 5, 7, 31, 100, large]);
        let sign = if ty.starts_with('i') && self.chance(40) { "-" } else { "" };
        let precedence = if sign.is_empty() { Precedence::Postfix } else { Precedence::Prefix };
        let literal = Expression::new(precedence, format!("{sign}{magnitude}{suffix}"));
        self.operand_fragment("literal", |_| Some(literal.clone())).unwrap_or(literal)
    }

    /// From 1 to 16, so that a division neither fails nor overflows.
    pub fn divisor(&mut self, ty: &Type, depth: u32) -> Expression {
        self.value(ty, depth).with_number("&", 15).with_number("+", 1)
    }

    fn value_or_reference(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        if self.chance(10) { self.operand(&ty.reference(false), depth) } else { Some(self.value(ty, depth)) }
    }

    fn arithmetic(&mut self, name: &'static str, depth: u32) -> Option<Expression> {
        let ty = Type::Integer(name);
        Some(match self.below(18) {
            0..=5 => {
                let (left, operator) = (self.value_or_reference(&ty, depth)?, self.pick(&WRAPPING_OPERATORS));
                left.binary(operator, &self.value_or_reference(&ty, depth)?)
            }
            6 => self.value(&ty, depth).binary(self.pick(&["+", "-", "*", "^"]), &self.literal(name, "")),
            7 => self.value(&ty, depth).binary(self.pick(&["<<", ">>"]), &self.value(&U32, depth)),
            8 => self.value(&ty, depth).binary(self.pick(&["/", "%"]), &self.divisor(&ty, depth)),
            9 => Expression::prefix(if name.starts_with('i') { "-" } else { "!" }, &self.value(&ty, depth)),
            10 => {
                let (left, method) = (self.value(&ty, depth), self.pick(&["min", "max"]));
                left.followed_by(&format!(".{method}({})", self.value(&ty, depth).text))
            }
            11 => {
                let (from, method) =
                    (self.integer_type(), self.pick(&["count_ones", "leading_zeros", "trailing_zeros"]));
                self.value(&from, depth).followed_by(&format!(".{method}()")).cast(name)
            }
            12 => {
                let sequence = self.place(false, 0, |ty| matches!(ty, Type::Slice(_) | Type::Array(..)))?;
                sequence.implicit.followed_by(".len()").cast(name)
            }
            13 | 14 => {
                let from = if self.chance(20) { Type::Bool } else { self.integer_type() };
                self.value(&from, depth).cast(&self.written(&ty))
            }
            15 => {
                let noted = Expression::postfix(format!("note({}, {})", self.value(&U32, depth).text, self.trace()));
                if ty == U32 { noted } else { noted.cast(name) }
            }
            _ => Expression::braced(format!("{{ {}; {} }}", self.assignment(depth)?, self.value(&ty, depth).text)),
        })
    }

    fn logic(&mut self, depth: u32) -> Option<Expression> {
        Some(match self.below(10) {
            0..=2 => {
                let ty = self.integer_type();
                let ty = if self.chance(15) { ty.reference(false) } else { ty };
                self.operand(&ty, depth)?.binary(self.pick(&COMPARISONS), &self.operand(&ty, depth)?)
            }
            3..=5 => {
                let (left, operator) =
                    (self.value(&Type::Bool, depth), self.pick(&["&&", "&&", "||", "||", "&", "|", "^"]));
                left.binary(operator, &self.value(&Type::Bool, depth))
            }
            6 => Expression::prefix("!", &self.value(&Type::Bool, depth)),
            7 => {
                // `==` borrows its left side while it evaluates the right.
                let left =
                    self.place(false, depth, |ty| ty.is_plain() && !ty.mentions(&|ty| matches!(ty, Type::Result(_))))?;
                left.expression.binary(self.pick(&["==", "!="]), &self.value(&left.ty, depth))
            }
            8 => {
                let ty = self.plain_type().result();
                self.value(&ty, depth).followed_by(self.pick(&[".is_ok()", ".is_err()"]))
            }
            _ if self.chance(40) => {
                let ty = self.plain_type();
                let value = self.value(&ty, depth).into_temporary().text;
                Expression::postfix(format!(
                    "matches!({value}, {})",
                    self.pattern(&ty, Site::TEST, 2, &mut Vec::new()).text
                ))
            }
            _ => self.value(&U32, depth).with_number("%", 3).with_number("==", 1),
        })
    }

    pub fn error(&mut self, depth: u32) -> String {
        format!("Err(ArithError::User({}))", self.value(&U32, depth).text)
    }

    /// For where the type is known, so that an `Ok` may stand alone.
    pub fn expected_value(&mut self, ty: &Type, depth: u32) -> Expression {
        match ty {
            Type::Result(value) if self.chance(60) => {
                Expression::postfix(format!("Ok({})", self.value(value, depth).text))
            }
            _ => self.value(ty, depth),
        }
    }

    pub fn aggregate(&mut self, want: &Want, depth: u32) -> Option<Expression> {
        let depth = depth.saturating_sub(1);
        let parts = |this: &mut Self, types: Vec<&Type>| {
            let parts: Option<Vec<_>> = types.into_iter().map(|ty| this.expression(&want.part(ty), depth)).collect();
            Some(this.operands(parts?))
        };
        Some(match &want.ty {
            Type::Array(element, len) if element.is_plain() && self.chance(30) => {
                Expression::postfix(format!("[{}; {len}]", self.value(element, depth).text))
            }
            Type::Array(element, len) => {
                Expression::postfix(format!("[{}]", parts(self, vec![element; *len])?.join(", ")))
            }
            Type::Tuple(_) => Expression::postfix(tuple(&parts(self, want.ty.parts())?)),
            Type::Struct(name, fields) if fields[0].0 == "0" && self.chance(80) => {
                Expression::postfix(format!("{name}({})", parts(self, want.ty.parts())?.join(", ")))
            }
            Type::Struct(name, fields) => self.struct_literal(&want.ty, name, fields.clone(), depth),
            Type::Enum(name, parts) => self.enum_value(name, parts, depth),
            Type::Option(value) => self.optional_value(&want.part(value), depth)?,
            // Plain Rust learns the type of the error from the `Err`.
            Type::Result(value) => {
                let (fails, error) = (self.one_in(4).text, self.error(0));
                let value = self.expression(&want.in_block().part(value), depth)?.text;
                Expression::braced(if self.chance(50) {
                    format!("if {fails} {{ {error} }} else {{ Ok({value}) }}")
                } else {
                    format!("if !({fails}) {{ Ok({value}) }} else {{ {error} }}")
                })
            }
            _ => return None,
        })
    }

    fn struct_literal(&mut self, ty: &Type, name: &str, mut fields: Vec<(String, Type)>, depth: u32) -> Expression {
        fields.shuffle(&mut self.random);
        let has_base = depth > 0 && self.chance(40);
        fields.truncate(if has_base { 1 } else { fields.len() });
        let given =
            fields.iter().map(|(name, ty)| format!("{name}: {}", self.expected_value(ty, depth).text)).collect();
        let mut entries = self.declarations(given, |this| format!("{}: 9", this.pick(&["missing", &fields[0].0])));
        entries.extend(has_base.then(|| format!("..{}", self.value(ty, depth).above(Precedence::Braced))));
        Expression::braced(format!("{} {{ {} }}", self.maybe_fragment("tt", name), entries.join(", ")))
    }
}

//! The block that every program imports from, with a trait that all plain types have.

use super::Generator;
use super::syntax::Expression;
use super::types::{Type, U32};

pub const IMPORTS: &str = "use self::library::{Stir, mix, note, powers, stir_both as stir_pair};\n";

/// `note` is an operand with a side effect.
const GENERIC_ITEMS: &str = "
pub fn mix(x: u64, h: &mut u64) { *h = (*h ^ *h >> 29 ^ x) * 0x9e37_79b9_7f4a_7c15 + 1; }
pub fn note(x: u32, h: &mut u64) -> u32 { mix(x as u64, h); x }
pub trait Stir: Copy {
    const WEIGHT: u32 = 3;
    type Part: Stir;
    fn stir(&mut self, by: u32);
    fn stirred(mut self, by: u32) -> Self { self.stir(by ^ Self::WEIGHT ^ <Self::Part as Stir>::WEIGHT << 4); self }
}
impl Stir for bool { type Part = u8; fn stir(&mut self, by: u32) { *self ^= by % 3 == 1; } }
impl<T: Stir, const N: usize> Stir for [T; N] {
    const WEIGHT: u32 = T::WEIGHT * 5 + N as u32;
    type Part = T;
    fn stir(&mut self, by: u32) { self.swap(0, by as usize % N); for (each, k) in self.iter_mut().zip(1..9u32) { each.stir(by * k); } }
}
impl<T: Stir> Stir for Option<T> {
    type Part = T::Part;
    fn stir(&mut self, by: u32) { if by % 5 == 0 { self.take(); } else if let Some(inner) = self.as_mut() { inner.stir(by); } }
}
impl<T> Stir for Result<T> where T: Stir {
    type Part = [T; 2];
    fn stir(&mut self, by: u32) { if let Ok(inner) = self { *inner = inner.stirred(by); } }
}
impl<A: Stir, B: Stir> Stir for (A, B) { type Part = B; fn stir(&mut self, by: u32) { stir_both(&mut self.0, &mut self.1, by) } }
impl<A: Stir, B: Stir, C: Stir> Stir for (A, B, C) { type Part = C; fn stir(&mut self, by: u32) { stir_both(&mut self.2, &mut self.0, by) } }
pub fn stir_both<A: Stir, B: Stir>(a: &mut A, b: &mut B, by: u32) { A::stir(a, by + B::WEIGHT); Stir::stir(b, by / 2); }
pub const fn powers<const N: usize>(base: u32) -> [u32; N] {
    let (mut all, mut at) = ([1u32; N], 1);
    while at < N { all[at] = all[at - 1].wrapping_mul(base).rotate_left(base); at += 1; }
    all
}
";

/// What the module `library` holds.
pub fn items() -> String {
    let scalar = |(weight, name): (usize, &str)| {
        format!(
            "impl Stir for {name} {{ const WEIGHT: u32 = {weight}; type Part = bool; fn stir(&mut self, by: u32) {{ *self = self.rotate_left(by) ^ by as {name}; }} }}\n"
        )
    };
    GENERIC_ITEMS.to_owned() + &super::types::INTEGERS.into_iter().enumerate().map(scalar).collect::<String>()
}

impl Generator {
    /// The `impl` for a struct or an enum. `body` stirs `self` by `by`.
    pub fn stir_impl(&mut self, name: &str, part: &Type, body: &str) -> String {
        let weight =
            if self.chance(50) { format!("const WEIGHT: u32 = SALT + {};", self.below(9)) } else { String::new() };
        let part = self.written(part);
        format!("impl Stir for {name} {{ {weight} type Part = {part}; fn stir(&mut self, by: u32) {{ {body} }} }}\n")
    }

    pub fn stirred(&mut self, ty: &Type, depth: u32) -> Expression {
        let (written, value) = (self.written(ty), self.value(ty, depth));
        let by = self.value(&U32, depth).text;
        match self.below(3) {
            0 => Expression::postfix(format!("<{written} as Stir>::stirred({}, {by})", value.text)),
            1 => Expression::postfix(format!("Stir::stirred({}, {by})", value.text)),
            _ => value.followed_by(&format!(".stirred({by})")),
        }
    }

    pub fn stirring(&mut self, depth: u32) -> Option<String> {
        self.ending_loans(|this| {
            let (first, second) = (this.place(true, depth, Type::is_plain)?, this.place(true, depth, Type::is_plain)?);
            let [first, second] = [first, second].map(|place| Expression::prefix("&mut ", &place.expression).text);
            Some(format!("stir_pair({first}, {second}, {})", this.value(&U32, 0).text))
        })
    }

    /// A `u32` that the compiler computes.
    pub fn computed(&mut self) -> Expression {
        if self.chance(50) {
            return Expression::postfix(format!("POWERS[{}]", self.noise().cast("usize").with_number("%", 5).text));
        }
        let ty = self.plain_type();
        Expression::postfix(format!("<{} as Stir>::WEIGHT", self.written(&ty)))
    }
}

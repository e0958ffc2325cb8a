//! Random kernels over big integers, on which the back ends must agree.

mod grammar;

use grammar::{CLOSING, DECLARATIONS, EXPRESSIONS, OF_ANY_TYPE, OPENING, STATEMENTS};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Generator {
    random: ChaCha8Rng,
    helpers: Vec<String>,
    loops: u32,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    fn expression(&mut self, ty: &str, depth: u32) -> String {
        let &(_, literal, forms) = EXPRESSIONS.iter().find(|known| known.0 == ty).expect("the grammar has this type");
        let form = match self.random.random_range(0..10) {
            0 => literal,
            choice if depth == 0 || choice < 3 => return format!("v_{ty}"),
            3 => self.pick(OF_ANY_TYPE),
            _ => self.pick(forms),
        };
        format!("({})", self.fill(form, ty, depth.saturating_sub(1)))
    }

    fn block(&mut self, statements: u32, depth: u32) -> String {
        let statement = |_| {
            let (form, ty) =
                (self.pick(if depth == 0 { &STATEMENTS[..8] } else { STATEMENTS }), self.pick(EXPRESSIONS).0);
            self.fill(form, ty, depth) + "\n"
        };
        (0..statements).map(statement).collect()
    }

    fn fill(&mut self, form: &str, own_type: &str, depth: u32) -> String {
        let piece = |(index, piece): (usize, &str)| match piece {
            _ if index % 2 == 0 => piece.to_owned(),
            "block" | "loop" => {
                self.loops += u32::from(piece == "loop");
                let block = self.block(2, depth - 1);
                self.loops -= u32::from(piece == "loop");
                block
            }
            "jump" if self.loops > 0 => self.pick(&["break;", "continue;"]).to_owned(),
            "jump" => String::new(),
            "helper" => self.helpers.choose(&mut self.random).cloned().unwrap_or_default(),
            _ => match piece.replace('_', own_type).split_once(' ') {
                Some((_, ty)) => format!("v_{ty}"),
                None => self.expression(&piece.replace('_', own_type), depth),
            },
        };
        form.split('$').enumerate().map(piece).collect()
    }

    fn function(&mut self, attribute: &str, name: &str) -> String {
        let body = self.block(6, 2);
        self.helpers.push(name.to_owned());
        format!(
            "{attribute} fn {name}(x: Big, record: &mut Record, table: &[u32]) -> Result<Big> {{{OPENING}\n{body}{CLOSING}\n}}\n"
        )
    }
}

pub fn program(seed: u64) -> String {
    let mut generator =
        Generator { random: ChaCha8Rng::seed_from_u64(seed), helpers: vec!["seed".to_owned()], loops: 0 };
    let (bits, lanes) = (generator.pick(&[64, 96, 160, 256, 288]), generator.pick(&[1, 2, 4, 8, 16, 32]));
    let functions = [("#[inline(never)]", "first"), ("", "second"), ("#[kernel] pub", "program")];
    let functions = functions.map(|(attribute, name)| generator.function(attribute, name)).concat();
    format!("program!(seed_{seed}, {lanes}, {{\npub type Big = Uint<{bits}>;{DECLARATIONS}\n{functions}}});\n")
}

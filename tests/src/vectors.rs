//! Known answers from text files, whose lines are `op args = results` in hex, with `#` comments.

use std::path::Path;

use limbfuse::{BigUint, Device, Error, Uint, Unsigned, bigint_kernel};
use rayon::prelude::*;

use crate::Powers;
use crate::inputs::uint;

/// Each opcode's name, arguments and results.
const OPERATIONS: [(&str, usize, usize); 11] = [
    ("add", 2, 1),
    ("sub", 2, 1),
    ("mul", 2, 1),
    ("sqr", 1, 1),
    ("divrem", 2, 2),
    ("shl", 2, 1),
    ("shr", 2, 1),
    ("mulmod", 3, 1),
    ("powmod", 3, 1),
    ("gcd", 2, 1),
    ("invmod", 2, 1),
];

bigint_kernel! {
    #[kernel]
    fn evaluate<U: Unsigned>(opcode: u32, a: U, b: U, c: U) -> Result<[U; 2]> {
        let shift = b.min(U::from(U::BITS)).to_u32();
        let first = match opcode {
            0 => a + b,
            1 => a - b,
            2 => a.mul_low(b),
            3 => a.square().lo,
            4 => {
                let (quotient, rest) = a.div_rem(b)?;
                return Ok([quotient, rest]);
            }
            5 => a << shift,
            6 => a >> shift,
            7 => a.mul_mod(b, c),
            8 => a.pow_mod(b, c),
            9 => a.gcd(b),
            _ => a.inv_mod(b)?,
        };
        Ok([first, U::ZERO])
    }
}

type Checker = fn(&Device, Powers, &[&Vector]) -> Result<Vec<String>, Error>;

macro_rules! checkers {
    ($($bits:literal),*) => { [$(($bits, check_at::<Uint<$bits>>)),*] };
}
const WIDTHS: [(u64, Checker); 8] = checkers!(256, 544, 1024, 2048, 3072, 4096, 8192, 32768);

/// One line.
pub struct Vector {
    place: String,
    opcode: usize,
    arguments: [BigUint; 3],
    results: [BigUint; 2],
}

impl Vector {
    fn parse(line: &str, place: &str) -> Result<Vector, String> {
        let (call, results) = line.split_once('=').ok_or("there is no `=`")?;
        let (name, arguments) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
        let opcode = OPERATIONS.iter().position(|known| known.0.eq_ignore_ascii_case(name));
        let opcode = opcode.ok_or_else(|| format!("{name:.20} is not one of {:?}", OPERATIONS.map(|known| known.0)))?;
        let (_, argument_count, result_count) = OPERATIONS[opcode];
        let (arguments, results) = (numbers(arguments, argument_count)?, numbers(results, result_count)?);
        Ok(Vector { place: place.to_owned(), opcode, arguments, results })
    }

    fn bits(&self) -> u64 {
        self.arguments.iter().chain(&self.results).map(BigUint::bits).max().unwrap_or(0)
    }

    /// About how many limb products it takes.
    pub fn cost(&self) -> u64 {
        let products = if OPERATIONS[self.opcode].0 == "powmod" { self.arguments[1].bits() } else { 1 };
        products * self.bits().div_ceil(32).pow(2)
    }
}

/// Exactly `count` numbers, and zeros after them.
fn numbers<const N: usize>(text: &str, count: usize) -> Result<[BigUint; N], String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.len() != count {
        return Err(format!("{} numbers stand where {count} belong", words.len()));
    }
    let mut values = [const { BigUint::ZERO }; N];
    for (value, word) in values.iter_mut().zip(words) {
        let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
        *value = format!("0x{digits}").parse::<Uint<32768>>().map_err(|error| error.to_string())?.into();
    }
    Ok(values)
}

/// Every line of a folder's `.txt` files.
pub fn read_folder(folder: &Path) -> Result<Vec<Vector>, String> {
    let entries = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
    let is_text =
        |path: &std::path::PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_text).collect();
    paths.sort();
    let mut vectors = Vec::new();
    for path in paths {
        let text = std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        for (index, line) in text.trim_start_matches('\u{feff}').replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            let (line, place) =
                (line.split('#').next().unwrap_or("").trim(), format!("{}:{}", path.display(), index + 1));
            if !line.is_empty() {
                vectors.push(Vector::parse(line, &place).map_err(|reason| format!("{place}: {reason}"))?);
            }
        }
    }
    if vectors.is_empty() { Err(format!("{} has no .txt file with a vector", folder.display())) } else { Ok(vectors) }
}

fn check_at<U: Unsigned>(device: &Device, powers: Powers, vectors: &[&Vector]) -> Result<Vec<String>, Error> {
    let opcodes: Vec<u32> = vectors.iter().map(|vector| vector.opcode as u32).collect();
    let [a, b, c]: [Vec<U>; 3] =
        std::array::from_fn(|index| vectors.iter().map(|vector| uint(&vector.arguments[index])).collect());
    let answers = evaluate::<U>::load_with(device, powers.options())?.run(&opcodes, &a, &b, &c)?.to_vec()?;
    let wrong =
        vectors.iter().zip(answers).filter(|(vector, answer)| *answer != Ok(vector.results.each_ref().map(uint)));
    Ok(wrong
        .map(|(vector, answer)| format!("{}: at {} bits the answer was {answer:x?}", vector.place, U::BITS))
        .collect())
}

/// Runs each vector at the narrowest width that holds it, and describes each wrong answer.
pub fn check(device: &Device, powers: Powers, vectors: &[&Vector]) -> Result<Vec<String>, Error> {
    let at_width = |&(bits, checker): &(u64, Checker)| {
        let belongs = |vector: &&Vector| {
            WIDTHS.iter().find(|width| width.0 >= vector.bits()).is_some_and(|width| width.0 == bits)
        };
        let chosen: Vec<&Vector> = vectors.iter().copied().filter(belongs).collect();
        if chosen.is_empty() { Ok(Vec::new()) } else { checker(device, powers, &chosen) }
    };
    Ok(WIDTHS.par_iter().map(at_width).collect::<Result<Vec<_>, Error>>()?.concat())
}

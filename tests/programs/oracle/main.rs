//! The differential programs as plain Rust. It prints the answers of the one that it is given, such as `seed_3`.

mod inputs;

#[derive(Clone, Copy)]
pub enum ArithError {
    DivideByZero,
    User(u32),
}

type Result<T> = std::result::Result<T, ArithError>;
type Program = fn(u32, &mut [u32; 4], &[u32], &[u32; 2], &mut u64) -> u64;

macro_rules! programs {
    ($($name:ident $file:literal)*) => {
        $(mod $name {
            use crate::{ArithError, Result};
            include!($file);
        })*
        const PROGRAMS: &[(&str, Program)] = &[$((stringify!($name), $name::program)),*];
    };
}
include!(env!("SEEDS"));

fn main() {
    let name = std::env::args().nth(1).expect("name a program, such as seed_3");
    let (_, program) = PROGRAMS.iter().find(|known| known.0 == name).expect("no program has this name");
    for instance in 0..inputs::INSTANCES {
        let (scalar, mut words, mut trace) = inputs::input(instance);
        let result = program(scalar, &mut words, &inputs::TABLE, &inputs::SHARED, &mut trace);
        println!("{}", inputs::answer(result, words, trace));
    }
}

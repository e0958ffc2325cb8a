//! Signed integers, residues, symbols, roots, prime tests and powers.

mod euclid;
mod powers;
mod primes;
mod residue;
mod roots;
mod signed;

pub use euclid::{extended_gcd, jacobi};
pub use powers::{FixedBase, multi_power};
pub use primes::{baillie_psw, miller_rabin, trial_division};
pub use residue::Residue;
pub use roots::sqrt_mod;
pub use signed::Int;

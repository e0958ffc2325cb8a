//! SHA-2, Keccak and Poseidon2. Their constants are computed from their definitions.

mod keccak;
mod poseidon2;
mod sha2;

pub use keccak::{keccak_f, keccak256, sha3_256};
pub use poseidon2::Poseidon2;
pub use sha2::{Sha256, Sha512, sha256, sha512};

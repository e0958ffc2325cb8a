//! Elliptic curves: the formulas once, and a module for each curve with its fields and constants.

pub mod bls12_381;
pub mod bn254;
pub mod ed25519;
pub mod p256;
pub mod secp256k1;
mod weierstrass;

pub use weierstrass::{Affine, Curve, Point};

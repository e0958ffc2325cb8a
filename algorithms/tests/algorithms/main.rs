//! Each algorithm against an independent crate or published values, on the CPU and on the simulator or a GPU.

mod bundles;
mod curves;
mod fields;
mod hashes;
mod msm;
mod ntt;
mod number_theory;
mod random;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Loads a kernel on each back end, and evaluates the block with it.
macro_rules! on_each_device {
    ($device:ident, $kernel:ident: $ty:ty => $body:expr) => {
        for $device in limbfuse_tests::devices() {
            println!("on {}", $device);
            let $kernel = <$ty>::load(&$device).unwrap();
            $body;
        }
    };
}
pub(crate) use on_each_device;

/// The first size, or the second where a real GPU makes that quick.
fn sized<T>(usual: T, with_a_gpu: T) -> T {
    if limbfuse_tests::is_simulated() { usual } else { with_a_gpu }
}

fn random_elements<A: ark_ff::Field>(seed: u64, count: usize) -> Vec<A> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut part = || ark_ff::PrimeField::from_le_bytes_mod_order(random.random::<[[u8; 32]; 2]>().as_flattened());
    let element = |_| A::from_base_prime_field_elems((0..A::extension_degree()).map(|_| part())).unwrap();
    (0..count).map(element).collect()
}

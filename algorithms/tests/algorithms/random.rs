use limbfuse::bigint_kernel;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha20Rng;

use crate::on_each_device;

bigint_kernel! {
    use limbfuse_algorithms::random::ChaCha;

    type U = Uint<224>;

    #[kernel]
    fn draw(bound: U, seed: &[u8; 32]) -> (u32, u64, [U; 4]) {
        let mut random = ChaCha::new(seed, (instance() as u64) << 31);
        (random.next_u32(), random.next_u64(), [random.next_uint::<U>(), random.below(bound), random.below(bound), random.below(bound)])
    }
}

#[test]
fn the_stream_is_that_of_rand_chacha() {
    let seed: [u8; 32] = std::array::from_fn(|at| 7 * at as u8 + 1);
    let bounds = [U::ONE, U::from(2), U::from(5), U::ONE << 100, (U::ONE << 223) + 1, U::MAX];
    on_each_device!(device, kernel: draw => {
        let (words, longs, numbers) = kernel.run(&bounds, &seed).unwrap();
        for (at, bound) in bounds.into_iter().enumerate() {
            let mut random = ChaCha20Rng::from_seed(seed);
            random.set_stream((at as u64) << 31);
            assert_eq!((words.get(at), longs.get(at)), (Ok(random.next_u32()), Ok(random.next_u64())));
            let mut all = std::iter::repeat_with(|| U::from_limbs(std::array::from_fn(|_| random.next_u32())));
            let first = all.next();
            let below = all.map(|number| number >> (bound - 1).leading_zeros()).filter(|&number| number < bound);
            assert_eq!(numbers.get(at).unwrap().as_slice(), Vec::from_iter(first.into_iter().chain(below.take(3))));
        }
        assert!(kernel.run(&[U::ZERO], &seed).unwrap_err().to_string().contains("no number is below 0"));
    });
}

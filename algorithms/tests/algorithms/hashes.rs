use limbfuse::{Field, Uint, bigint_kernel};
use limbfuse_algorithms::curves::{bls12_381, bn254};
use limbfuse_algorithms::fields::Goldilocks;
use limbfuse_algorithms::hashes::Poseidon2;
use sha2::Digest;

use crate::on_each_device;

bigint_kernel! {
    use limbfuse_algorithms::hashes::{Poseidon2, keccak256, sha3_256, sha256, sha512};

    #[kernel]
    fn prefixes(text: &[u8]) -> ([[u8; 32]; 3], [u8; 64]) {
        let prefix = &text[..instance()];
        ([sha256(prefix), keccak256(prefix), sha3_256(prefix)], sha512(prefix))
    }

    #[kernel]
    fn poseidon<F: Field>(hash: &Poseidon2<F>) -> ([F; 3], bool) {
        let [zero, one, two] = [F::ZERO, F::ONE, F::from(2)];
        (hash.permute([zero, one, two]), hash.compress(one, two) == hash.permute([one, two, zero])[0])
    }
}

#[test]
fn every_length_over_two_blocks_hashes_as_in_rust_crypto() {
    let text = Vec::from_iter((0..280u32).map(|at| (at * at + 131 * at + 200) as u8));
    on_each_device!(device, kernel: prefixes => {
        let (short, long) = kernel.run(text.len(), &text).unwrap();
        for (len, found) in short.to_vec().unwrap().into_iter().zip(long.to_vec().unwrap()).enumerate() {
            let prefix = &text[..len];
            let short = [sha2::Sha256::digest(prefix), sha3::Keccak256::digest(prefix), sha3::Sha3_256::digest(prefix)];
            assert_eq!(found, (short.map(Into::into), sha2::Sha512::digest(prefix).into()), "{len} bytes");
        }
    });
}

/// The values are the known answers of the authors' implementation, HorizenLabs/poseidon2.
#[test]
fn poseidon2_gives_the_published_values() {
    fn check<F: Field<Uint = Uint<256>>>(expected: [&str; 3]) {
        on_each_device!(device, kernel: poseidon<F> => {
            let (found, compresses) = kernel.run(1, &Poseidon2::new().unwrap()).unwrap();
            assert_eq!(found.get(0).unwrap().map(|value| value.value()), expected.map(|text| text.parse().unwrap()));
            assert_eq!(compresses.get(0), Ok(true));
        });
    }
    check::<bn254::Fr>([
        "0x0bb61d24daca55eebcb1929a82650f328134334da98ea4f847f760054f4a3033",
        "0x303b6f7c86d043bfcbcc80214f26a30277a15d3f74ca654992defe7ff8d03570",
        "0x1ed25194542b12eef8617361c3ba7c52e660b145994427cc86296242cf766ec8",
    ]);
    check::<bls12_381::Fr>([
        "0x1b152349b1950b6a8ca75ee4407b6e26ca5cca5650534e56ef3fd45761fbf5f0",
        "0x4c5793c87d51bdc2c08a32108437dc0000bd0275868f09ebc5f36919af5b3891",
        "0x1fc8ed171e67902ca49863159fe5ba6325318843d13976143b8125f08b50dc6b",
    ]);
    assert!(Poseidon2::<Goldilocks>::new().unwrap_err().to_string().contains("254 or 255 bits"));
}

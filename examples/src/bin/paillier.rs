//! Paillier with a 2048-bit key: encrypts values, sums them by bins while encrypted, and decrypts the sums.
//!
//! The time of a decryption does not follow the key. That of an encryption follows its value and its nonce.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Device, MontgomeryModulus, Secret, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, random_prime, run_example, seeded, timed};
use rand::Rng;

bigint_kernel! {
    type Half = Uint<1024>;
    type Plain = Uint<2048>;
    type Cipher = Uint<4096>;

    struct PublicKey {
        n: Plain,
        n_squared: MontgomeryModulus<Cipher>,
    }

    #[kernel]
    fn encrypt(value: u32, nonce: Plain, key: &PublicKey) -> Cipher {
        let mask = nonce.widen::<Cipher>().pow_mod(key.n, &key.n_squared);
        mask.mul_mod(key.n.widen::<Cipher>() * value + 1, key.n_squared.modulus())
    }

    /// A product of ciphertexts encrypts the sum.
    fn add(a: Cipher, b: Cipher, key: &PublicKey) -> Cipher {
        a.mul_mod(b, key.n_squared.modulus())
    }

    #[kernel(reduce_by_key = add)]
    fn sum_bins(bin: u32, ciphertext: Cipher, key: &PublicKey) -> (u32, Cipher) {
        (bin, ciphertext)
    }

    /// One prime p of n, whose other prime is q.
    struct Factor {
        p: Half,
        /// 1 / p mod 2^1024.
        p_inverse: Half,
        /// 1 / q mod p.
        q_inverse: Half,
    }

    /// The value modulo p, by section 7 of Paillier's paper. The power is 1 + p (-q value mod p), and since the division
    /// by p is exact, a product does it. Each `.0` drops the flag that says whether a modulus is valid.
    fn by_factor(ciphertext: Cipher, factor: Secret<Factor>) -> Secret<Half> {
        let (p, square) = (factor.p, factor.p.square().widen::<Plain>());
        let power = ciphertext.modulo(square).0.pow_mod(p - 1, square).0;
        (power - 1).truncate::<Half>().mul_low(factor.p_inverse).mul_mod(p - factor.q_inverse, p).0
    }

    #[kernel]
    fn decrypt(sum: Option<Cipher>, key: &Secret<[Factor; 2]>) -> Plain {
        let Some(ciphertext) = sum else { return 0 };
        let (by_p, by_q, p) = (by_factor(ciphertext, key[0]), by_factor(ciphertext, key[1]), key[0].p);
        let lift = by_p.sub_mod(by_q.modulo(p).0, p).0.mul_mod(key[0].q_inverse, p).0;
        ((lift * key[1].p).widen::<Plain>() + by_q.widen::<Plain>()).declassify()
    }
}

/// Sums encrypted values by bins.
#[derive(Parser)]
struct Options {
    /// How many values.
    #[arg(long)]
    count: Option<usize>,
    /// How many sums. The default is one for every 8 values.
    #[arg(long)]
    bins: Option<NonZeroUsize>,
}

fn factor(p: &BigUint, q: &BigUint) -> Result<Factor, Box<dyn std::error::Error>> {
    let inverses = p.modinv(&(BigUint::from(1u32) << Half::BITS)).zip(q.modinv(p));
    let (p_inverse, q_inverse) = inverses.ok_or("the primes do not make a key")?;
    Ok(Factor { p: p.try_into()?, p_inverse: p_inverse.try_into()?, q_inverse: q_inverse.try_into()? })
}

fn sum_in_secret(device: &Device, options: &Options) -> Outcome {
    let (mut random, count) = (seeded(), batch_size(options.count, device, 1 << 19));
    let bins = options.bins.map_or(count.div_ceil(8).max(1), NonZeroUsize::get);
    let (p, q) = (random_prime(&mut random, 1024), random_prime(&mut random, 1024));
    let n: BigUint = &p * &q;
    let key = PublicKey { n: Plain::try_from(&n)?, n_squared: MontgomeryModulus::new(Cipher::try_from(&n * &n)?)? };
    let private = Secret::new([factor(&p, &q)?, factor(&q, &p)?]);

    let (values, nonces): (Vec<u32>, Vec<Plain>) = (0..count).map(|_| random.random::<(u32, Plain)>()).unzip();
    let bin_of: Vec<u32> = (0..count).map(|_| random.random_range(0..bins) as u32).collect();

    let (encrypt, sum_bins, decrypt) = (encrypt::load(device)?, sum_bins::load(device)?, decrypt::load(device)?);
    let ciphertexts = timed("encrypt", count, encrypt.info(), || encrypt.run(&values, &nonces, &key))?;
    let sums = timed("add", count, sum_bins.info(), || sum_bins.run(bins, &bin_of, &ciphertexts, &key))?;
    let totals = timed("decrypt", bins, decrypt.info(), || decrypt.run(&sums, &private))?;

    let mut expected = vec![BigUint::ZERO; bins];
    values.iter().zip(&bin_of).for_each(|(&value, &bin)| expected[bin as usize] += value);
    let found: Vec<BigUint> = totals.to_vec()?.into_iter().map(BigUint::from).collect();
    check(found == expected, "every bin decrypts to its plain sum")?;
    let square = &n * &n;
    let by_hand = |at: usize| BigUint::from(nonces[at]).modpow(&n, &square) * (&n * values[at] + 1u32) % &square;
    let mut sample = ciphertexts.to_vec()?.into_iter().enumerate().step_by(count / 4 + 1);
    check(
        sample.all(|(at, ciphertext)| by_hand(at) == ciphertext.into()),
        "a sample of ciphertexts equals num-bigint's",
    )
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| sum_in_secret(device, &options))
}

//! Paillier with a 2048-bit key: encrypts values, sums them by bins while encrypted, and decrypts the sums.
//!
//! An operation's time depends on its operands, so this can leak the key to whoever times it.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Device, MontgomeryModulus, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, random_prime, run_example, seeded, timed};
use rand::Rng;

bigint_kernel! {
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

    #[kernel]
    fn decrypt(sum: Option<Cipher>, key: &PublicKey, totient: &Plain, totient_inverse: &Plain) -> Result<Plain> {
        let Some(ciphertext) = sum else { return Ok(0) };
        let (scaled, _) = (ciphertext.pow_mod(totient, &key.n_squared) - 1).div_rem_narrow::<Plain>(key.n)?;
        Ok(scaled.mul_mod(totient_inverse, key.n))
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

fn sum_in_secret(device: &Device, options: &Options) -> Outcome {
    let (mut random, count) = (seeded(), batch_size(options.count, device, 1 << 19));
    let bins = options.bins.map_or(count.div_ceil(8).max(1), NonZeroUsize::get);
    let (p, q) = (random_prime(&mut random, 1024), random_prime(&mut random, 1024));
    let (n, totient) = (&p * &q, (p - 1u32) * (q - 1u32));
    let key = PublicKey { n: Plain::try_from(&n)?, n_squared: MontgomeryModulus::new(Cipher::try_from(&n * &n)?)? };
    let inverse = Plain::try_from(totient.modinv(&n).ok_or("the primes do not make a key")?)?;
    let totient = Plain::try_from(totient)?;

    let (values, nonces): (Vec<u32>, Vec<Plain>) = (0..count).map(|_| random.random::<(u32, Plain)>()).unzip();
    let bin_of: Vec<u32> = (0..count).map(|_| random.random_range(0..bins) as u32).collect();

    let (encrypt, sum_bins, decrypt) = (encrypt::load(device)?, sum_bins::load(device)?, decrypt::load(device)?);
    let ciphertexts = timed("encrypt", count, encrypt.info(), || encrypt.run(&values, &nonces, &key))?;
    let sums = timed("add", count, sum_bins.info(), || sum_bins.run(bins, &bin_of, &ciphertexts, &key))?;
    let totals = timed("decrypt", bins, decrypt.info(), || decrypt.run(&sums, &key, &totient, &inverse))?;

    let mut expected = vec![BigUint::ZERO; bins];
    values.iter().zip(&bin_of).for_each(|(&value, &bin)| expected[bin as usize] += value);
    let found: Vec<BigUint> =
        totals.to_vec()?.into_iter().map(|total| total.map(BigUint::from)).collect::<Result<_, _>>()?;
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

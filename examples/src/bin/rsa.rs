//! RSA with the Chinese remainder theorem: signs and verifies a batch, with two widths in one kernel.
//!
//! An operation's time depends on its operands, so this can leak the key to whoever times it.
//! Real messages need padding, such as PSS.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Bundle, Device, LoadOptions, Uint, Unsigned, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, random_prime, run_example, seeded, timed};
use rand::Rng;

bigint_kernel! {
    const E: u32 = 65537;

    struct PrivateKey<Half: Unsigned> {
        p: Half,
        q: Half,
        d_mod_p: Half,
        d_mod_q: Half,
        q_inverse: Half,
    }

    const FAULTY_SIGNATURE: u32 = 1;

    /// A fault in one half would reveal the key (Boneh, DeMillo and Lipton, 1997), so each signature is checked.
    #[kernel]
    fn sign<Full: Unsigned, Half: Unsigned>(message: Full, key: &PrivateKey<Half>, n: &Full) -> Result<Full> {
        let halves = Wide::new(message.truncate::<Half>(), (message >> Half::BITS).truncate::<Half>());
        let by_p = halves.modulo(key.p).pow_mod(key.d_mod_p, key.p);
        let by_q = halves.modulo(key.q).pow_mod(key.d_mod_q, key.q);
        let lift = by_p.sub_mod(by_q.modulo(key.p), key.p).mul_mod(key.q_inverse, key.p);
        let signature = (lift * key.q).widen::<Full>() + by_q.widen::<Full>();
        if signature.pow_mod(E, n) != message {
            return Err(ArithError::User(FAULTY_SIGNATURE));
        }
        Ok(signature)
    }

    #[kernel]
    fn verify<Full: Unsigned>(signature: Full, message: Full, n: &Full) -> bool {
        signature.pow_mod(E, n) == message
    }
}

/// Signs and verifies a batch with RSA.
#[derive(Parser)]
struct Options {
    /// The key's length.
    #[arg(long, default_value = "2048", value_parser = ["2048", "4096"])]
    bits: String,
    /// How many messages.
    #[arg(long)]
    count: Option<usize>,
    /// Take the kernels from this file, so that NVRTC is not needed.
    #[arg(long)]
    bundle: Option<PathBuf>,
    /// Only write that file, for architectures such as sm_90. This needs no GPU.
    #[arg(long, value_delimiter = ',', requires = "bundle")]
    compile: Vec<String>,
}

/// The batch on a GPU, unless the user gives one.
const USUAL_COUNT: usize = 1 << 20;

fn run<Full: Unsigned, Half: Unsigned>(device: &Device, options: &Options) -> Outcome {
    match &options.bundle {
        Some(path) if !options.compile.is_empty() => {
            let (mut bundle, sized) =
                (Bundle::new(), LoadOptions::new().batch_size(options.count.unwrap_or(USUAL_COUNT)));
            for architecture in &options.compile {
                bundle.add::<sign<Full, Half>>(architecture, sized)?;
                bundle.add::<verify<Full>>(architecture, sized)?;
            }
            bundle.write(path)?;
            println!("wrote {bundle:?} to {}", path.display());
            return Ok(());
        }
        Some(path) => device.use_bundle(&Bundle::read(path)?),
        None => {}
    }
    sign_and_verify::<Full, Half>(device, batch_size(options.count, device, USUAL_COUNT))
}

fn sign_and_verify<Full: Unsigned, Half: Unsigned>(device: &Device, count: usize) -> Outcome {
    let mut random = seeded();
    let (p, q) = (random_prime(&mut random, Half::BITS), random_prime(&mut random, Half::BITS));
    let n = &p * &q;
    let d = BigUint::from(E).modinv(&((&p - 1u32) * (&q - 1u32))).ok_or("the primes do not suit the exponent")?;
    let key = PrivateKey {
        p: Half::try_from(&p)?,
        q: Half::try_from(&q)?,
        d_mod_p: Half::try_from(&(&d % (&p - 1u32)))?,
        d_mod_q: Half::try_from(&(&d % (&q - 1u32)))?,
        q_inverse: Half::try_from(&q.modinv(&p).ok_or("the primes are equal")?)?,
    };
    // A zero top limb keeps a message below the modulus.
    let mut messages = vec![Full::default(); count];
    messages.iter_mut().for_each(|message| random.fill(&mut message.limbs_mut()[..Full::BITS as usize / 32 - 1]));

    let options = LoadOptions::new().batch_size(count);
    let (sign, verify) = (sign::<Full, Half>::load_with(device, options)?, verify::<Full>::load_with(device, options)?);
    let (on_device, modulus) = (device.upload(&messages)?, Full::try_from(&n)?);
    let checked =
        timed(&format!("RSA-{} sign", Full::BITS), count, sign.info(), || sign.run(&on_device, &key, &modulus))?;
    let signatures = device.upload(&checked.to_vec()?.into_iter().collect::<Result<Vec<Full>, _>>()?)?;
    let valid = timed(&format!("RSA-{} verify", Full::BITS), count, verify.info(), || {
        verify.run(&signatures, &on_device, &modulus)
    })?;

    check(valid.to_vec()?.iter().all(|&valid| valid), "every signature verifies")?;
    let mut sample = signatures.to_vec()?.into_iter().zip(messages).step_by(count / 16 + 1);
    check(
        sample.all(|(signature, message)| signature.into() == message.into().modpow(&d, &n)),
        "a sample equals num-bigint's",
    )
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| match options.bits.as_str() {
        "2048" => run::<Uint<2048>, Uint<1024>>(device, &options),
        _ => run::<Uint<4096>, Uint<2048>>(device, &options),
    })
}

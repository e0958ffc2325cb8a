//! RSA signatures by PKCS #1 v1.5 with SHA-256 (RFC 8017), in a time that does not follow the key.
//!
//! ```sh
//! openssl genrsa -out key.pem 2048
//! cargo run --release --bin rsa -- --key key.pem letter.txt
//! openssl dgst -sha256 -prverify key.pem -signature letter.txt.sig letter.txt
//! ```

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{Bundle, Device, LoadOptions, Secret, Uint, Unsigned, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, run_example, timed};
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{Pkcs1v15Sign, RsaPrivateKey};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

bigint_kernel! {
    type Hash = [u8; 32];

    struct PublicKey<Full: Unsigned> {
        n: Full,
        e: u32,
    }

    struct PrivateKey<Half: Unsigned> {
        p: Half,
        q: Half,
        d_mod_p: Half,
        d_mod_q: Half,
        q_inverse: Half,
    }

    /// What comes before a hash to name SHA-256, in 19 bytes.
    const DIGEST_INFO: Uint<160> = 0x3031300d060960864801650304020105000420;
    const FAULTY_SIGNATURE: u32 = 1;

    /// The bytes 00 01, FF to fill, 00, the name and the hash.
    fn padded<Full: Unsigned>(hash: Hash) -> Full {
        let below_fill = 8 * (1 + 19 + 32);
        Full::MAX >> (15 + below_fill) << below_fill
            | DIGEST_INFO.widen::<Full>() << 256
            | Uint::<256>::from_be_bytes(hash).widen::<Full>()
    }

    /// Each `.0` drops the flag that says whether a modulus is valid. The check at the end covers those.
    fn by_prime<Half: Unsigned>(message: Wide<Half>, exponent: Secret<Half>, prime: Secret<Half>) -> Secret<Half> {
        message.modulo(prime).0.pow_mod(exponent, prime).0
    }

    /// By the Chinese remainder theorem. A fault in one half would reveal the key (Boneh, DeMillo and Lipton, 1997),
    /// so a signature stays secret until it is checked.
    #[kernel]
    fn sign<Full: Unsigned, Half: Unsigned>(
        hash: Hash,
        key: &Secret<PrivateKey<Half>>,
        public: &PublicKey<Full>,
    ) -> Result<[u8; Full::BYTES]> {
        let message = padded::<Full>(hash);
        let halves = Wide::new(message.truncate::<Half>(), (message >> Half::BITS).truncate::<Half>());
        let (by_p, by_q) = (by_prime(halves, key.d_mod_p, key.p), by_prime(halves, key.d_mod_q, key.q));
        let lift = by_p.sub_mod(by_q.modulo(key.p).0, key.p).0.mul_mod(key.q_inverse, key.p).0;
        let signature = (lift * key.q).widen::<Full>() + by_q.widen::<Full>();
        if (signature.pow_mod(public.e, public.n) != message).declassify() {
            return Err(ArithError::User(FAULTY_SIGNATURE));
        }
        Ok(signature.declassify().to_be_bytes())
    }

    #[kernel]
    fn verify<Full: Unsigned>(signature: [u8; Full::BYTES], hash: Hash, public: &PublicKey<Full>) -> bool {
        let signature = Full::from_be_bytes(signature);
        signature < public.n && signature.pow_mod(public.e, public.n) == padded::<Full>(hash)
    }
}

/// Signs and verifies a batch with RSA.
#[derive(Parser)]
struct Options {
    /// Files to sign, each into a file beside it that ends in `.sig`. Without any, it signs numbered messages.
    #[arg(requires = "key", conflicts_with = "count")]
    files: Vec<PathBuf>,
    /// A private key of 2048 or 4096 bits, as `openssl genrsa` writes it. Without one, it makes its own.
    #[arg(long, conflicts_with = "bits")]
    key: Option<PathBuf>,
    /// The length of its own key.
    #[arg(long, default_value = "2048", value_parser = ["2048", "4096"])]
    bits: String,
    /// How many numbered messages.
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

fn read_key(path: &Path) -> Result<RsaPrivateKey, Box<dyn Error>> {
    let file: Zeroizing<String> = fs::read_to_string(path)?.into();
    let text: &str = file.trim_start_matches('\u{feff}').trim();
    if text.contains("ENCRYPTED") {
        return Err("it has a passphrase; `openssl pkey -in` that file writes it without".into());
    } else if !text.contains("PRIVATE KEY-----") {
        return Err("it is no private key in PEM form; `openssl genrsa` makes one".into());
    }
    let is_traditional: bool = text.contains("RSA PRIVATE KEY");
    Ok(if is_traditional { RsaPrivateKey::from_pkcs1_pem(text)? } else { RsaPrivateKey::from_pkcs8_pem(text)? })
}

fn number<U: Unsigned>(part: &rsa::BigUint) -> Result<U, String> {
    let (bytes, mut number): (Zeroizing<Vec<u8>>, U) = (part.to_bytes_le().into(), U::default());
    let room: Option<&mut [u8]> = bytemuck::cast_slice_mut(number.limbs_mut()).get_mut(..bytes.len());
    room.ok_or(format!("a part of the key has {} bits, and at most {} fit", part.bits(), U::BITS))?
        .copy_from_slice(&bytes);
    Ok(number)
}

fn private_key<Half: Unsigned>(key: &RsaPrivateKey) -> Result<Secret<PrivateKey<Half>>, String> {
    let ([p, q], Some(d_mod_p), Some(d_mod_q), Some(q_inverse)) =
        (key.primes(), key.dp(), key.dq(), key.crt_coefficient().map(Zeroizing::new))
    else {
        return Err("the key must have two primes".into());
    };
    let [p, q, d_mod_p, d_mod_q, q_inverse] = [p, q, d_mod_p, d_mod_q, &q_inverse].map(number::<Half>);
    Ok(Secret::new(PrivateKey { p: p?, q: q?, d_mod_p: d_mod_p?, d_mod_q: d_mod_q?, q_inverse: q_inverse? }))
}

fn run<Full: Unsigned, Half: Unsigned>(device: &Device, key: &RsaPrivateKey, options: &Options) -> Outcome {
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
    let hash_of_file = |path: &PathBuf| match fs::read(path) {
        Ok(bytes) => Ok(Sha256::digest(bytes).into()),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    };
    let hashes: Vec<Hash> = if options.files.is_empty() {
        let numbers = 0..batch_size(options.count, device, USUAL_COUNT);
        numbers.map(|number| Sha256::digest(format!("message {number}")).into()).collect()
    } else {
        options.files.iter().map(hash_of_file).collect::<Result<_, _>>()?
    };

    let (count, private) = (hashes.len(), Zeroizing::new(private_key::<Half>(key)?));
    let public: PublicKey<Full> = PublicKey { n: number(key.n())?, e: number::<Uint<32>>(key.e())?.to_u32() };
    let sized: LoadOptions = LoadOptions::new().batch_size(count);
    let (sign, verify) = (sign::<Full, Half>::load_with(device, sized)?, verify::<Full>::load_with(device, sized)?);
    let on_device = device.upload(&hashes)?;
    let checked =
        timed(&format!("RSA-{} sign", Full::BITS), count, sign.info(), || sign.run(&on_device, &private, &public))?;
    let signatures: Vec<_> = checked.to_vec()?.into_iter().collect::<Result<_, _>>()?;
    let uploaded = device.upload(&signatures)?;
    let valid = timed(&format!("RSA-{} verify", Full::BITS), count, verify.info(), || {
        verify.run(&uploaded, &on_device, &public)
    })?;

    check(valid.to_vec()?.iter().all(|&valid| valid), "every signature verifies")?;
    let is_accepted =
        |at: usize| key.as_ref().verify(Pkcs1v15Sign::new::<Sha256>(), &hashes[at], signatures[at].as_ref()).is_ok();
    check((0..count).step_by(count / 16 + 1).all(is_accepted), "the `rsa` crate accepts a sample")?;
    for (path, signature) in options.files.iter().zip(&signatures) {
        let mut name: PathBuf = path.clone();
        name.as_mut_os_string().push(".sig");
        fs::write(&name, signature).map_err(|error| format!("cannot write {}: {error}", name.display()))?;
        println!("wrote {}", name.display());
    }
    Ok(())
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| {
        let key: RsaPrivateKey = match &options.key {
            Some(path) => read_key(path).map_err(|error| format!("cannot use the key {}: {error}", path.display()))?,
            None => RsaPrivateKey::new(&mut rsa::rand_core::OsRng, options.bits.parse()?)?,
        };
        match key.n().bits() {
            2048 => run::<Uint<2048>, Uint<1024>>(device, &key, &options),
            4096 => run::<Uint<4096>, Uint<2048>>(device, &key, &options),
            bits => Err(format!("the key has {bits} bits, and this program takes 2048 or 4096").into()),
        }
    })
}

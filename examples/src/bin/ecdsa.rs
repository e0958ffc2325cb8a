//! ECDSA verification on secp256k1, with two prime fields in one kernel.

use std::process::ExitCode;

use clap::Parser;
use k256::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};
use k256::ecdsa::{Signature, SigningKey};
use limbfuse::{Device, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, run_example, seeded, timed};
use rand::Rng;

bigint_kernel! {
    use limbfuse_algorithms::curves::secp256k1::{Fq, Fr, Secp256k1};
    use limbfuse_algorithms::curves::{Affine, Point};

    type U256 = Uint<256>;

    struct Claim {
        hash: U256,
        r: U256,
        s: U256,
        key: [U256; 2],
    }

    #[kernel]
    fn verify(claim: Claim) -> bool {
        let Claim { hash, r, s, key: [x, y] } = claim;
        let key: Affine<Secp256k1> = Affine { x: Fq::new(x), y: Fq::new(y) };
        let is_on_curve = x < Fq::MODULUS && y < Fq::MODULUS && key.is_on_curve();
        // As in Bitcoin and in k256, only the lower of a signature's two forms counts.
        if !is_on_curve || r == 0 || r >= Fr::MODULUS || s > Fr::MODULUS >> 1 {
            return false;
        }
        let Ok(inverse) = Fr::new(s).inv() else { return false };
        let (u, v) = ((Fr::new(hash) * inverse).value(), (Fr::new(r) * inverse).value());

        // Shamir's trick: both multiples share their doublings.
        let addends = [Affine::INFINITY, Affine::GENERATOR, key, (Point::from(key) + Affine::<Secp256k1>::GENERATOR).affine()];
        let mut sum: Point<Secp256k1> = Point::INFINITY;
        for bit in (0..U256::BITS).rev() {
            sum = sum.doubled() + addends[u.bits(bit, 1) + 2 * v.bits(bit, 1)];
        }
        !sum.is_infinity() && Fr::new(sum.affine().x.value()) == Fr::new(r)
    }
}

/// Verifies a batch of signatures, of which every third is for another message.
#[derive(Parser)]
struct Options {
    /// How many signatures.
    #[arg(long)]
    count: Option<usize>,
}

fn verify_batch(device: &Device, count: usize) -> Outcome {
    let mut random = seeded();
    let (mut claims, mut expected): (Vec<Claim>, Vec<bool>) = Default::default();
    // Signing on the host is slow, so a large batch repeats these.
    for index in 0..count.min(1024) {
        let (signer, mut hash) = (SigningKey::from_slice(&random.random::<[u8; 32]>())?, random.random::<[u8; 32]>());
        let signature: Signature = signer.sign_prehash(&hash)?;
        hash[9] ^= u8::from(index % 3 == 1);
        expected.push(signer.verifying_key().verify_prehash(&hash, &signature).is_ok());
        let (key, number) = (signer.verifying_key().to_encoded_point(false), U256::from_be_slice);
        let (key, (r, s)) =
            ([number(&key.as_bytes()[1..33])?, number(&key.as_bytes()[33..])?], signature.split_bytes());
        claims.push(Claim { hash: number(&hash)?, r: number(&r)?, s: number(&s)?, key });
    }
    let claims = device.upload(&claims.into_iter().cycle().take(count).collect::<Vec<Claim>>())?;
    let kernel = verify::load(device)?;
    let verdicts = timed("verify", count, kernel.info(), || kernel.run(&claims))?.to_vec()?;
    println!("{} are valid", verdicts.iter().filter(|&&valid| valid).count());
    check(verdicts.iter().eq(expected.iter().cycle().take(count)), "every verdict equals k256's")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| verify_batch(device, batch_size(options.count, device, 1 << 20)))
}

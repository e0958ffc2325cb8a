//! A sum of points times scalars on BN254, of which each rank makes and sums a share.

use std::ops::Range;
use std::process::ExitCode;

use ark_bn254::{Fr, G1Projective};
use ark_ec::{AdditiveGroup, CurveGroup, PrimeGroup};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use clap::Parser;
use limbfuse::bigint_kernel;
use limbfuse_algorithms::msm::Msm;
use limbfuse_cluster::{Failure, Rank, run_job};

bigint_kernel! {
    use limbfuse_algorithms::curves::Affine;
    use limbfuse_algorithms::curves::bn254::{Fq, Fr as Scalar, G1};
    use limbfuse_algorithms::random::ChaCha;

    /// A point, its scalar, and the logarithm of their product. They follow from the term's index, so not from who makes them.
    #[kernel]
    fn terms(first: &u64) -> ([Fq; 2], Uint<256>, Scalar) {
        let mut random = ChaCha::new(&[1; 32], first + instance() as u64);
        let (factor, scalar) = (random.next_uint::<Uint<64>>(), random.below(Scalar::MODULUS));
        let Affine { x, y } = Affine::<G1>::GENERATOR.times(factor).affine();
        ([x, y], scalar, Scalar::new(factor.widen::<Uint<256>>()) * Scalar::new(scalar))
    }
}

/// Sums random points times random scalars. Start it with `mpirun`.
#[derive(Parser)]
struct Options {
    /// How many points.
    #[arg(long)]
    count: u64,
    /// How many a rank sums in a round.
    #[arg(long, default_value_t = 1 << 22, value_parser = clap::value_parser!(u64).range(1..=1 << 26))]
    share: u64,
}

fn sum(rank: &Rank, options: &Options) -> Result<(), Failure> {
    let (terms, msm) = (terms::load(&rank.device)?, Msm::load(&rank.device)?);
    let work = |own: Range<u64>| {
        let (points, scalars, logarithms) = terms.run((own.end - own.start) as usize, &own.start)?;
        let part: (G1Projective, Fr) = (msm.run(&points, &scalars)?, logarithms.to_arkworks::<Fr>()?.iter().sum());
        let mut bytes: Vec<u8> = Vec::new();
        part.serialize_uncompressed(&mut bytes).map_err(|error| error.to_string())?;
        Ok(bytes)
    };
    let (mut total, mut logarithm) = (G1Projective::ZERO, Fr::ZERO);
    rank.in_rounds(0..options.count, options.share, work, |_, bytes| {
        let mut rest: &[u8] = &bytes;
        while !rest.is_empty() {
            let part = <(G1Projective, Fr)>::deserialize_uncompressed(&mut rest).map_err(|error| error.to_string())?;
            (total, logarithm) = (total + part.0, logarithm + part.1);
        }
        Ok(())
    })?;
    if total != G1Projective::generator() * logarithm {
        return Err("the sum differs from arkworks' multiple of the generator".into());
    } else if rank.is_first() {
        println!("{}", total.into_affine());
    }
    Ok(())
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_job(|rank| sum(rank, &options))
}

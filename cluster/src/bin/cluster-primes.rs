//! A prime search on every rank, which resumes from its checkpoint.

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{BigUint, Uint, Unsigned, bigint_kernel};
use limbfuse_cluster::checkpoint::Checkpoint;
use limbfuse_cluster::{Failure, Rank, run_job};

bigint_kernel! {
    use limbfuse_algorithms::number_theory::baillie_psw;

    #[kernel(filter)]
    fn primes<U: Unsigned>(first: &U, from: &u64) -> Option<u64> {
        let distance = from + instance() as u64;
        if baillie_psw(*first + U::from(distance)) { Some(distance) } else { None }
    }
}

/// Finds the primes from a number on. Start it with `mpirun`, on any number of ranks, and again after a crash.
#[derive(Parser)]
struct Options {
    /// The first candidate: decimal, or hex after 0x, of up to 4096 bits.
    first: Uint<4096>,
    /// How many numbers to test. A larger count extends a finished search.
    #[arg(long)]
    count: u64,
    /// The file that gets the primes, round by round.
    #[arg(long)]
    checkpoint: PathBuf,
    /// How many numbers a rank tests in a round.
    #[arg(long, default_value_t = 1 << 24, value_parser = clap::value_parser!(u64).range(1..=1 << 32))]
    share: u64,
}

fn search<U: Unsigned>(rank: &Rank, options: &Options) -> Result<(), Failure> {
    let path = &options.checkpoint;
    let open = || {
        Checkpoint::open(path, &options.first.to_string())
            .map_err(|error| format!("cannot use {}: {error}", path.display()))
    };
    let mut record: Option<Checkpoint> = rank.is_first().then(open).transpose()?;
    let done: u64 = rank.agree_on(record.as_ref().map_or(0, |record| record.done));
    let (kernel, first) = (primes::<U>::load(&rank.device)?, U::try_from(&options.first.into())?);
    let test = |own: Range<u64>| Ok(kernel.run((own.end - own.start) as usize, &first, &own.start)?.to_vec()?);
    let keep =
        |round: Range<u64>, primes: Vec<u64>| record.as_mut().expect("the first rank has it").add(round.end, primes);
    rank.in_rounds(done..options.count, options.share, test, keep)?;
    record.inspect(|record| {
        println!("{} primes among {} numbers, of which {done} were done before", record.primes, record.done)
    });
    Ok(())
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_job(|rank| match (BigUint::from(options.first) + options.count - u32::from(options.count > 0)).bits() {
        ..=256 => search::<Uint<256>>(rank, &options),
        257..=512 => search::<Uint<512>>(rank, &options),
        513..=1024 => search::<Uint<1024>>(rank, &options),
        1025..=2048 => search::<Uint<2048>>(rank, &options),
        2049..=4096 => search::<Uint<4096>>(rank, &options),
        _ => Err("the search would pass 4096 bits".into()),
    })
}

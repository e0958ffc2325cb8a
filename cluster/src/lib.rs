//! What a job on many machines needs: a GPU for each rank, a share of each round, and a progress bar.

pub mod checkpoint;

use std::ops::Range;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use limbfuse::Device;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Equivalence, Root};

/// Any failure of a job.
pub type Failure = Box<dyn std::error::Error>;

/// One process of a job.
pub struct Rank {
    world: SimpleCommunicator,
    /// The GPU whose number is this rank's on its machine, or the CPU.
    pub device: Device,
}

/// Runs a job on this rank. A failure ends all ranks, since the others would wait for it.
pub fn run_job(job: impl FnOnce(&Rank) -> Result<(), Failure>) -> ExitCode {
    let universe = mpi::initialize().expect("a process starts MPI once");
    let world: SimpleCommunicator = universe.world();
    let device = own_device(world.split_shared(world.rank()).rank() as usize);
    if let Err(error) = device.and_then(|device| job(&Rank { world: universe.world(), device })) {
        eprintln!("error on rank {}: {error}", world.rank());
        world.abort(1);
    }
    ExitCode::SUCCESS
}

fn own_device(local_rank: usize) -> Result<Device, Failure> {
    if std::env::var_os("LIMBFUSE_DEVICE").is_some() {
        return Ok(Device::auto()?);
    }
    Device::cuda(local_rank).or_else(|error| match Device::auto()? {
        cpu if !cpu.is_gpu() => Ok(cpu),
        _ => Err(format!("{error}; start one rank for each GPU of a machine").into()),
    })
}

impl Rank {
    /// Whether this is the rank that prints and writes.
    pub fn is_first(&self) -> bool {
        self.world.rank() == 0
    }

    /// The first rank's value.
    pub fn agree_on(&self, mut value: u64) -> u64 {
        self.world.process_at_rank(0).broadcast_into(&mut value);
        value
    }

    /// Works through a range in rounds, in each of which every rank has up to `share` of it, or none.
    /// Then the first rank gets the round's range, and the results of all ranks in order.
    pub fn in_rounds<T: Equivalence + Clone + Default>(
        &self,
        all: Range<u64>,
        share: u64,
        mut work: impl FnMut(Range<u64>) -> Result<Vec<T>, Failure>,
        mut take: impl FnMut(Range<u64>, Vec<T>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let bar: ProgressBar = self.progress_bar(&all)?;
        let after = |first: u64, shares: i32| first.saturating_add(share.saturating_mul(shares as u64)).min(all.end);
        let mut first: u64 = all.start;
        while first < all.end {
            let (own, end) =
                (after(first, self.world.rank())..after(first, self.world.rank() + 1), after(first, self.world.size()));
            if let Some(results) = self.gather(&work(own)?)? {
                take(first..end, results)?;
            }
            bar.set_position(end);
            first = end;
        }
        bar.finish_and_clear();
        Ok(())
    }

    /// `mpirun` gives a rank no terminal for its errors, so the bar is drawn regardless.
    fn progress_bar(&self, range: &Range<u64>) -> Result<ProgressBar, Failure> {
        let terminal = || ProgressDrawTarget::term_like_with_hz(Box::new(console::Term::buffered_stderr()), 2);
        let target: ProgressDrawTarget = if self.is_first() { terminal() } else { ProgressDrawTarget::hidden() };
        let style: ProgressStyle = ProgressStyle::with_template("{bar:40} {percent}%, {eta} left")?;
        Ok(ProgressBar::with_draw_target(Some(range.end), target).with_style(style).with_position(range.start))
    }

    fn gather<T: Equivalence + Clone + Default>(&self, own: &[T]) -> Result<Option<Vec<T>>, Failure> {
        let (root, count) = (self.world.process_at_rank(0), i32::try_from(own.len())?);
        if !self.is_first() {
            root.gather_into(&count);
            root.gather_varcount_into(own);
            return Ok(None);
        }
        let mut counts: Vec<i32> = vec![0; self.world.size() as usize];
        root.gather_into_root(&count, &mut counts[..]);
        let total: i32 = counts
            .iter()
            .copied()
            .try_fold(0, i32::checked_add)
            .ok_or("a round has too many results; take a smaller share")?;
        let starts: Vec<i32> =
            counts.iter().scan(0, |start, count| Some(std::mem::replace(start, *start + count))).collect();
        let mut all: Vec<T> = vec![T::default(); total as usize];
        root.gather_varcount_into_root(own, &mut PartitionMut::new(&mut all[..], counts, starts));
        Ok(Some(all))
    }
}

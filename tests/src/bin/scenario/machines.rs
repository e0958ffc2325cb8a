//! The scenarios about other machines: a watchdog, other architectures, tuning and bundles.

use std::path::Path;
use std::time::{Duration, Instant};

use limbfuse::{Bundle, Device, Error, KernelInfo, LoadOptions, Streaming, Uint, bigint_kernel};

bigint_kernel! {
    #[kernel]
    fn power<U: Unsigned>(x: U, e: U, m: U) -> U {
        x.pow_mod(e, m)
    }

    #[kernel]
    fn square(x: Uint<256>) -> Uint<256> {
        x.square().lo
    }

    #[kernel]
    fn stir(state: &mut u32, divisor: u32) {
        for _ in 0..2000 {
            *state = *state * *state / divisor + instance() as u32;
        }
    }
}

/// Doubles a batch until a run takes twice the shortest watchdog's limit.
pub fn long_run() -> Result<String, Error> {
    let (kernel, oracle) = (stir::load(&Device::auto()?)?, stir::load(&Device::cpu())?);
    let mut count: usize = 2001;
    loop {
        let mut divisors: Vec<u32> = vec![3; count];
        divisors[count - 1] = 0;
        let (mut found, mut expected, start) = (vec![9; count], vec![9; count], Instant::now());
        let (outcome, time) = (kernel.run(&mut found, &divisors), start.elapsed());
        if outcome != oracle.run(&mut expected, &divisors) || found != expected {
            return Ok(format!("wrong: {outcome:?}"));
        } else if time > Duration::from_secs(4) {
            return Ok(format!("{count} right, with the last instance failing"));
        }
        count *= if time < Duration::from_secs(1) { 4 } else { 2 };
    }
}

/// One kernel for each engine, and the residue engine with matrices that stay and that stream.
pub fn assemble(architectures: &[String]) -> Result<String, Error> {
    let in_place: LoadOptions = LoadOptions::new().residue_engine(false);
    let (mut count, mut assembled): (usize, usize) = (0, 0);
    for architecture in architectures {
        let all: [KernelInfo; 4] = [
            square::precompile(architecture, in_place)?,
            power::<Uint<3072>>::precompile(architecture, in_place)?,
            power::<Uint<512>>::precompile(architecture, LoadOptions::new().lanes(4))?,
            power::<Uint<2304>>::precompile(architecture, LoadOptions::new())?,
        ];
        assembled += all.iter().filter(|info| info.registers.is_some()).count();
        // The tensor engine trades a few words for occupancy.
        match all.iter().find(|info| info.spill_bytes.is_some_and(|bytes| bytes > 200)) {
            Some(info) => return Ok(format!("{architecture} spills: {info:?}")),
            None => count += all.len(),
        }
    }
    Ok(format!("{count} kernels fit, {assembled} assembled"))
}

/// The work is made slow on all but 8 lanes, so that the winner does not depend on the machine.
pub fn tune() -> Result<String, Error> {
    let device: Device = Device::auto()?;
    let reason = |options: LoadOptions| square::load_with(&device, options).map(|kernel| kernel.info().reason.clone());
    let before: String = reason(LoadOptions::new())?;
    let tuned: square = device.tune(LoadOptions::new(), |kernel: &square| {
        std::thread::sleep(Duration::from_millis(if kernel.info().lanes == 8 { 5 } else { 100 }));
        kernel.run(&[3.into()])
    })?;
    let (after, other) = (reason(LoadOptions::new())?, reason(LoadOptions::new().block_size(64))?);
    Ok(format!("before: {before}\nafter: {after}\nother: {other}\n{}", tuned.run(&[12.into()])?.to_vec()?[0]))
}

/// A batch that is small on a large card and not on the simulator's, whose own plan therefore differs.
fn bundled_options() -> LoadOptions {
    LoadOptions::new().batch_size(4000).residue_engine(true)
}

pub fn write_bundle(path: &Path, architecture: &str) -> Result<String, Error> {
    let mut bundle = Bundle::new();
    bundle.add::<power<Uint<512>>>(architecture, bundled_options())?;
    bundle.add_sorting(architecture)?;
    bundle.write(path)?;
    Ok(format!("{bundle:?}"))
}

pub fn use_bundle(path: &Path) -> Result<String, Error> {
    let device: Device = Device::auto()?;
    device.use_bundle(&Bundle::read(path)?);
    let (kernel, [x, e, m]) =
        (power::<Uint<512>>::load_with(&device, bundled_options())?, [2, 10, 1000].map(|n| [n.into()]));
    let (whole, streamed) = (kernel.run(&x, &e, &m)?.to_vec()?, kernel.run_streamed(&Streaming::new(), &x, &e, &m)?);
    let (mut keys, mut values) = (device.upload(&[2u32, 1])?, device.upload(&[7u8, 8])?);
    device.sort_by_key(&mut keys, &mut values)?;
    let (cached, sorted): (bool, Vec<u8>) = (kernel.info().cached, values.to_vec()?);
    Ok(format!("[{}], streamed [{}], cached: {cached}, sorted {sorted:?}", whole[0], streamed[0]))
}

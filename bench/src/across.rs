//! The rows that work across instances. Each checks its whole result.

use std::time::Instant;

use limbfuse::{Buffer, Device, Element, Error, Mont, MontgomeryModulus, bigint_kernel};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workloads::{Row, TIMED_SPAN, operands};
use crate::{Failure, median_seconds};

const MANY_KEYS: u32 = 1 << 16;
const SORTS: usize = 9;

bigint_kernel! {
    use crate::kernels::Bn254;

    type U = Uint<4096>;

    fn times(a: Mont<U>, b: Mont<U>, n: &MontgomeryModulus<U>) -> Mont<U> { a.mul_montgomery(b, n) }
    fn times_plain(a: U, b: U, n: &MontgomeryModulus<U>) -> U { a.mul_mod(b, n.modulus()) }

    #[kernel(reduce = Add::add)] fn sum(x: Bn254) -> Bn254 { x }
    #[kernel(scan = Add::add)] fn prefix_sum(x: Bn254) -> Bn254 { x }
    #[kernel(reduce = times)] fn mont_product(x: Mont<U>, n: &MontgomeryModulus<U>) -> Mont<U> { x }
    #[kernel(reduce = times_plain)] fn mod_product(x: U, n: &MontgomeryModulus<U>) -> U { x }
    #[kernel(reduce_by_key = times)] fn products(key: u32, x: Mont<U>, n: &MontgomeryModulus<U>) -> (u32, Mont<U>) { (key, x) }
    #[kernel] fn unsorted(key: u32) -> (u32, u32) { (key, instance() as u32) }
}

/// What a row's kernel may take, on one device.
struct Inputs<T> {
    values: Buffer<T>,
    keys: Buffer<u32>,
    n: MontgomeryModulus<U>,
}

fn random_keys(count: usize, key: fn(&mut ChaCha8Rng) -> u32) -> Vec<u32> {
    let mut random: ChaCha8Rng = ChaCha8Rng::seed_from_u64(3);
    (0..count).map(|_| key(&mut random)).collect()
}

/// Runs a kernel on the device and on the CPU. Its output has `len` elements.
fn measured<K, T: Element + bytemuck::Pod, R: Element + PartialEq>(
    [(device, kernel), (cpu, on_cpu)]: [(&Device, &K); 2],
    keys: &[u32],
    len: usize,
    run: impl Fn(&K, &Inputs<T>, &mut Buffer<R>) -> Result<(), Error>,
) -> Result<f64, Failure> {
    let ([values, ..], [.., moduli]): ([Vec<T>; 3], [Vec<U>; 3]) =
        (operands(keys.len(), 4, true), operands(1, 0, true));
    let inputs = |device: &Device| -> Result<(Inputs<T>, Buffer<R>), Error> {
        let n: MontgomeryModulus<U> = MontgomeryModulus::new(moduli[0])?;
        Ok((Inputs { values: device.upload(&values)?, keys: device.upload(keys)?, n }, device.zeros(len)?))
    };
    let ((given, mut found), (again, mut expected)) = (inputs(device)?, inputs(cpu)?);
    let seconds: f64 = median_seconds(TIMED_SPAN, || run(kernel, &given, &mut found))?;
    run(on_cpu, &again, &mut expected)?;
    if found.to_vec()? == expected.to_vec()? {
        Ok(seconds)
    } else {
        Err("the result differs from the CPU back end's".into())
    }
}

fn sorted(device: &Device, refill: &unsorted, count: usize) -> Result<f64, Failure> {
    let original: Vec<u32> = random_keys(count, |random| random.random());
    let (source, mut keys, mut values) = (device.upload(&original)?, device.zeros(count)?, device.zeros(count)?);
    let mut seconds: Vec<f64> = Vec::new();
    for _ in 0..SORTS {
        refill.run_into(&source, &mut keys, &mut values)?;
        let start: Instant = Instant::now();
        device.sort_by_key(&mut keys, &mut values)?;
        device.stream().map(|stream| stream.synchronize()).transpose().map_err(|error| format!("{error:?}"))?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    let mut expected: Vec<(u32, u32)> = original.into_iter().zip(0..).collect();
    expected.sort_unstable();
    let is_right: bool = keys.to_vec()?.into_iter().zip(values.to_vec()?).eq(expected);
    if is_right { Ok(seconds[SORTS / 2]) } else { Err("the order differs from the standard library's".into()) }
}

macro_rules! row {
    ($name:ident, $bits:literal, $kernel:ty, |$device:ident, $loaded:ident, $count:ident| $measure:expr) => {
        Row {
            name: stringify!($name),
            bits: $bits,
            precompile: Some(<$kernel>::precompile),
            load: |device, options| {
                let ($loaded, $device) = (<$kernel>::load_with(device, options)?, device.clone());
                Ok(($loaded.info().clone(), Box::new(move |$count: usize| $measure)))
            },
        }
    };
    ($name:ident, $bits:literal, $kernel:ty, $key:expr, $len:expr, $run:expr) => {
        row!($name, $bits, $kernel, |device, kernel, count| {
            let (cpu, len): (Device, fn(usize) -> usize) = (Device::cpu(), $len);
            measured([(&device, &kernel), (&cpu, &<$kernel>::load(&cpu)?)], &random_keys(count, $key), len(count), $run)
        })
    };
}

pub fn rows() -> [Row; 8] {
    fn hot_key(random: &mut ChaCha8Rng) -> u32 {
        if random.random_ratio(9, 10) { 7 } else { random.random_range(0..MANY_KEYS) }
    }
    fn by_key(kernel: &products, all: &Inputs<Mont<U>>, out: &mut Buffer<Option<Mont<U>>>) -> Result<(), Error> {
        kernel.run_into(out.len(), &all.keys, &all.values, &all.n, out)
    }
    [
        row!(bn254_sum, 256, sum, |_| 0, |_| 1, |kernel, all, out| kernel.run_into(&all.values, out)),
        row!(bn254_prefix_sum, 256, prefix_sum, |_| 0, |count| count, |kernel, all, out| kernel
            .run_into(&all.values, out)),
        row!(mont_product, 4096, mont_product, |_| 0, |_| 1, |kernel, all, out| kernel.run_into(
            &all.values,
            &all.n,
            out
        )),
        row!(mod_product, 4096, mod_product, |_| 0, |_| 1, |kernel, all, out| kernel.run_into(
            &all.values,
            &all.n,
            out
        )),
        row!(product_32_keys, 4096, products, |random| random.random_range(0..32), |_| 32, by_key),
        row!(
            product_65536_keys,
            4096,
            products,
            |random| random.random_range(0..MANY_KEYS),
            |_| MANY_KEYS as usize,
            by_key
        ),
        row!(product_hot_key, 4096, products, hot_key, |_| MANY_KEYS as usize, by_key),
        row!(sort_pairs, 32, unsorted, |device, refill, count| sorted(&device, &refill, count)),
    ]
}

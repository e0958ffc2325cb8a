//! Atomics, whose results here do not depend on the order of instances.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU32;

use limbfuse::{Device, Error, LoadOptions, Uint, bigint_kernel};
use limbfuse_tests::gpu;

bigint_kernel! {
    use std::sync::atomic::AtomicU64;

    #[host]
    fn bump(counter: &AtomicU32) -> u32 { counter.fetch_add(1) }

    #[kernel]
    fn histogram(x: Uint<128>, counts: &[AtomicU32]) -> Uint<128> {
        Uint::<128>::from(bump(&counts[x.count_ones()])) << 96
    }

    #[inline(never)]
    fn multiply(cell: &[AtomicU64], factor: u64) {
        let mut seen = cell[0].load();
        loop {
            let (found, is_exchanged) = cell[0].compare_exchange(seen, seen * factor);
            if is_exchanged { return; }
            seen = found;
        }
    }

    #[kernel]
    fn every_method(x: u64, cells: &[AtomicU64]) -> u64 {
        cells[0].fetch_min(x);
        let largest = &cells[1];
        largest.fetch_max(x);
        for each in &cells[2..4] { each.fetch_sub(x); }
        let either = if x % 2 == 0 { &cells[4] } else { &cells[5] };
        either.store(7);
        multiply(&cells[6..], x | 1);
        cells[7].swap(x)
    }
}

fn each_setting() -> [(Device, LoadOptions); 3] {
    [(Device::cpu(), 1), (gpu(), 1), (gpu(), 4)].map(|(device, lanes)| (device, LoadOptions::new().lanes(lanes)))
}

#[test]
fn each_instance_counts_once_and_all_its_lanes_learn_the_result() {
    for (device, options) in each_setting() {
        let (kernel, mut counts) = (histogram::load_with(&device, options).unwrap(), device.zeros::<u32>(10).unwrap());
        let tickets = kernel.run(&Vec::from_iter((0..512).map(Uint::from)), &mut counts).unwrap().to_vec().unwrap();
        assert_eq!(counts.to_vec().unwrap(), [1, 9, 36, 84, 126, 126, 84, 36, 9, 1]);
        let mut of_twos: Vec<_> = (0..512u32).filter(|x| x.count_ones() == 2).map(|x| tickets[x as usize]).collect();
        of_twos.sort();
        assert_eq!(of_twos, Vec::from_iter((0..36).map(|ticket| Uint::<128>::from(ticket) << 96)));
        assert!(matches!(kernel.run(&[1.into(), Uint::MAX], &mut counts), Err(Error::Arithmetic { instance: 1, .. })));
    }
}

#[test]
fn every_method_acts_on_all_64_bits() {
    let inputs: Vec<u64> = (1..200u64).map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    let rest = inputs.iter().fold(0u64, |rest, x| rest.wrapping_sub(*x));
    let product = inputs.iter().fold(1u64, |product, x| product.wrapping_mul(x | 1));
    for (device, options) in each_setting() {
        let mut cells = [u64::MAX, 0, 0, 0, 0, 0, 1, 0];
        let mut swapped =
            every_method::load_with(&device, options).unwrap().run(&inputs, &mut cells).unwrap().to_vec().unwrap();
        let mut all = [&inputs[..], &[0]].concat();
        swapped.push(cells[7]);
        swapped.sort_unstable();
        all.sort_unstable();
        assert_eq!((&cells[..7], swapped), (&[all[1], all[199], rest, rest, 7, 7, product][..], all));
    }
}

#[test]
fn a_host_function_takes_the_standard_atomics() {
    let counter = AtomicU32::new(4);
    assert_eq!((bump(&counter), counter.into_inner()), (4, 5));
}

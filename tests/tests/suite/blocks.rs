//! Block kernels, and the CPU back end's check for races.

use limbfuse::{ArithError, Device, Error, LoadOptions, Streaming, Uint, bigint_kernel};
use limbfuse_tests::inputs::values;
use limbfuse_tests::{devices, gpu};

use crate::on_each_device;

bigint_kernel! {
    type U = Uint<160>;
    const BLOCK: usize = 64;

    /// Hillis and Steele's, in place.
    fn prefix_sums<V: Unsigned>(tile: &mut [V], own: usize) {
        let mut distance = 1;
        while distance < tile.len() {
            barrier();
            let left = if own >= distance { tile[own - distance] } else { V::ZERO };
            barrier();
            tile[own] = tile[own] + left;
            distance *= 2;
        }
    }

    #[kernel(block = BLOCK)]
    unsafe fn sums_within_blocks<V: Unsigned>(#[shared] tile: &mut [V; BLOCK], x: V, skipped: &mut u32) -> V {
        let own = instance() % BLOCK;
        tile[own] = x;
        *skipped = 100 / *skipped;
        // All the instances of a block take the same way.
        if instance() / BLOCK != 1 {
            prefix_sums(tile, own);
        }
        tile[own]
    }

    #[kernel(block = 96)]
    fn histogram(x: u32, #[shared] local: &[AtomicU32; 8], counts: &[AtomicU64]) {
        local[x % 8].fetch_add(1);
        barrier();
        if instance() % 96 == 0 {
            for (count, total) in local.iter().zip(counts) {
                total.fetch_add(count.load() as u64);
            }
        }
    }

    struct Vote { rounds: u8, goes_on: bool, value: Option<u16> }

    #[kernel(block = 32)]
    unsafe fn until_told(#[shared] votes: &mut [Vote; 1], cells: &mut [u32]) -> u32 {
        loop {
            if instance() % 32 == 5 {
                votes[0].rounds += 1;
            } else if instance() % 32 == 6 {
                votes[0].goes_on = cells[instance()] < 3;
            }
            cells[instance()] += 1;
            barrier();
            let (goes_on, neighbour) = (votes[0].goes_on, cells[instance() ^ 1]);
            barrier();
            if !goes_on {
                return 10 * neighbour + votes[0].rounds as u32 + votes[0].value.is_some() as u32;
            }
        }
    }

    #[kernel(block = 32)]
    unsafe fn forgets_its_barrier(#[shared] tile: &mut [[u32; 2]; 32]) -> u32 {
        tile[instance() % 32][1] = 1;
        tile[(instance() + 1) % 32][1]
    }

    #[kernel(block = 32)]
    unsafe fn trusts_other_blocks(cells: &mut [u32]) -> u32 {
        cells[instance()] = 1;
        barrier();
        cells[63 - instance()]
    }

    fn add_to(cell: &mut (u8, U), x: u32) { cell.1 = cell.1 + x; }

    #[kernel]
    unsafe fn scatters(reads: usize, writes: usize, cells: &mut [(u8, U)]) {
        let x = cells[reads].1.to_u32();
        add_to(&mut cells[writes], x + 1);
    }
}

fn sums(inputs: &[U]) -> Vec<U> {
    let own = |at: usize| {
        inputs[if at / BLOCK == 1 { at } else { at / BLOCK * BLOCK }..=at].iter().fold(U::ZERO, |sum, x| sum + *x)
    };
    (0..inputs.len()).map(own).collect()
}

#[test]
fn a_block_shares_its_scratch_on_any_lanes_and_when_it_is_not_full() {
    for (device, lanes) in [(Device::cpu(), 1), (gpu(), 1), (gpu(), 4), (gpu(), 16)] {
        let kernel = sums_within_blocks::<U>::load_with(&device, LoadOptions::new().lanes(lanes)).unwrap();
        for count in [0, 1, 63, 64, 65, 200] {
            let (inputs, streaming) = (values::<U>(4, count), Streaming::new().chunk_size(50));
            // SAFETY: a barrier parts every write to the tile from the other instances' reads.
            let (found, streamed) = unsafe {
                (
                    kernel.run(&inputs, &mut vec![1; count]),
                    kernel.run_streamed(&streaming, &inputs, &mut vec![1; count]),
                )
            };
            assert_eq!(
                [found.unwrap().to_vec().unwrap(), streamed.unwrap()],
                [sums(&inputs), sums(&inputs)],
                "on {device}"
            );
        }
    }
}

#[test]
fn no_barrier_waits_for_an_instance_that_has_failed() {
    on_each_device!(kernel: sums_within_blocks<U> => {
        let mut divisors = Vec::from_iter((0..200).map(|at| u32::from(at != 7 && at != 150)));
        // SAFETY: as above.
        let outcome = unsafe { kernel.run(&[U::ONE; 200], &mut divisors) };
        assert!(matches!(outcome, Err(Error::Arithmetic { instance: 7, error: ArithError::DivideByZero, .. })));
        assert_eq!(divisors.iter().filter(|&&quotient| quotient == 100).count(), 198);
    });
}

#[test]
fn shared_atomics_start_at_zero_and_need_no_promise() {
    on_each_device!(kernel: histogram => {
        let mut counts = [0; 8];
        kernel.run(&Vec::from_iter(0..1003), &mut counts).unwrap();
        assert_eq!(counts, [126, 126, 126, 125, 125, 125, 125, 125]);
    });
}

#[test]
fn a_loop_with_barriers_may_end_on_a_shared_value() {
    on_each_device!(kernel: until_told => {
        // SAFETY: two instances write different fields, and a barrier comes before and after each read.
        assert_eq!(unsafe { kernel.run(64, &mut [0; 64]) }.unwrap().to_vec().unwrap(), [44; 64]);
    });
}

#[test]
fn a_block_limits_its_lanes_and_its_scratch() {
    for device in devices() {
        for options in [LoadOptions::new().lanes(32), LoadOptions::new().block_size(128)] {
            assert!(matches!(sums_within_blocks::<U>::load_with(&device, options), Err(Error::InvalidArgument(_))));
        }
        let refusal = sums_within_blocks::<Uint<8192>>::load(&device).unwrap_err().to_string();
        assert!(refusal.ends_with("a block shares at most 48 KiB, and this has 65536 bytes"), "{refusal}");
    }
    assert_eq!(sums_within_blocks::<Uint<6144>>::load(&Device::cpu()).unwrap().info().block_size, 1024);
}

fn race<T>(outcome: Result<T, Error>) -> Option<(&'static str, usize, [usize; 2])> {
    match outcome.err()? {
        Error::Race { argument, element, first, second, .. } => Some((argument, element, [first, second])),
        other => panic!("{other}"),
    }
}

#[test]
fn the_cpu_names_the_element_and_both_instances_of_a_race() {
    let (cpu, mut cells) = (Device::cpu(), [(0, U::ZERO); 5]);
    let scatters = scatters::load(&cpu).unwrap();
    // SAFETY: the CPU back end runs one instance at a time, so a race there is only an error.
    unsafe {
        assert_eq!(race(forgets_its_barrier::load(&cpu).unwrap().run(32)), Some(("tile", 1, [0, 1])));
        assert_eq!(race(trusts_other_blocks::load(&cpu).unwrap().run(64, &mut [0; 64])), Some(("cells", 32, [31, 32])));
        assert_eq!(race(scatters.run(&[0, 0, 0], &[1, 2, 3], &mut cells)), None);
        assert_eq!(race(scatters.run(&[0, 0, 0], &[4, 2, 4], &mut cells)), Some(("cells", 4, [0, 2])));
        assert_eq!(race(scatters.run(&[0, 1], &[1, 2], &mut cells)), Some(("cells", 1, [0, 1])));
        assert_eq!(race(scatters.run(&[0, 0, 0], &[1, 2, 0], &mut cells)), Some(("cells", 0, [0, 2])));
    }
}

//! The forms of `run`, and their answers to bad input.

use std::sync::Mutex;

use limbfuse::{Buffer, Device, Error, LoadOptions, Streaming, Uint, bigint_kernel};
use limbfuse_tests::inputs::values;
use limbfuse_tests::{devices, gpu};

bigint_kernel! {
    type U256 = Uint<256>;

    #[kernel]
    fn add(left: U256, right: U256) -> U256 {
        left + right
    }

    #[kernel]
    fn tally(total: &mut u32, divisor: u32, table: &[u32], offset: &u32) -> (usize, bool) {
        *total += table[instance() % table.len()] / divisor + offset;
        (instance(), *total % 2 == 0)
    }

    #[kernel]
    fn negate(x: U256) -> U256 {
        x.wrapping_neg()
    }

    #[kernel]
    fn wide(x: Uint<4096>) -> Uint<4096> {
        x.square().hi
    }
}

fn numbers(count: u32, step: u32) -> Vec<U256> {
    (0..count).map(|index| U256::from(index * step)).collect()
}

#[test]
fn buffers_slices_vectors_and_arrays_mix() {
    for device in devices() {
        let (kernel, ones) = (add::load(&device).unwrap(), device.upload(&numbers(3, 1)).unwrap());
        let mut out = device.zeros::<U256>(3).unwrap();
        assert_eq!(out.to_vec().unwrap(), numbers(3, 0));
        kernel.run_into(&ones, &numbers(3, 2), &mut out).unwrap();
        let mut on_host = [U256::ZERO; 3];
        kernel.run_into(&out, &numbers(9, 4)[..3], &mut on_host).unwrap();
        assert_eq!(on_host[..], numbers(3, 7));
        assert_eq!(kernel.run(&[], &Vec::new()).unwrap().to_vec().unwrap(), []);
    }
}

#[test]
fn a_copy_of_many_pieces_arrives_whole() {
    let (plain, flags) = (numbers(200_001, 3), (0..5_000_001).map(|index| index % 7 == 0).collect::<Vec<bool>>());
    assert!(gpu().upload(&plain).unwrap().to_vec().unwrap() == plain);
    assert!(gpu().upload(&flags).unwrap().to_vec().unwrap() == flags);
}

#[test]
fn casts_keep_the_bytes() {
    for device in devices() {
        let arrays = device
            .upload(&numbers(6, 1))
            .unwrap()
            .into_arrays::<4>()
            .unwrap_err()
            .into_inner()
            .into_arrays::<3>()
            .unwrap();
        assert_eq!(arrays.to_vec().unwrap()[1][..], numbers(6, 1)[3..]);
        let threads: Buffer<Uint<256, limbfuse::Thread>> = arrays.into_flattened().cast();
        assert_eq!(threads.to_vec().unwrap()[5], 5.into());
    }
}

#[test]
fn queued_launches_run_in_order_and_report_later() {
    for device in devices() {
        let (kernel, table) = (tally::load(&device).unwrap(), device.upload(&[12]).unwrap());
        let (mut totals, mut indices, mut flags) =
            (device.zeros(2).unwrap(), device.zeros(2).unwrap(), device.zeros(2).unwrap());
        let pending = [([1, 2], 100), ([3, 0], 200), ([4, 6], 300)].map(|(divisors, offset)| {
            kernel.enqueue(&mut totals, &divisors, &table, &offset, &mut indices, &mut flags).unwrap()
        });
        drop(table);
        assert!(matches!(
            pending.map(limbfuse::Pending::wait),
            [Ok(()), Err(Error::Arithmetic { instance: 1, .. }), Ok(())]
        ));
        assert_eq!(totals.to_vec().unwrap(), [619, 408]);
    }
}

#[test]
fn a_streamed_run_spreads_over_devices_and_counts_in_the_whole_batch() {
    for device in devices() {
        let (kernel, progress) = (tally::load(&device).unwrap(), Mutex::new(Vec::new()));
        let report = |done| progress.lock().unwrap().push(done);
        let streaming = Streaming::new()
            .chunk_size(64)
            .also_on(&gpu())
            .also_on(&gpu().with_new_stream().unwrap())
            .on_progress(&report);
        let (mut totals, mut divisors) = (vec![1; 1000], vec![2; 1000]);
        let (indices, even) = kernel.run_streamed(&streaming, &mut totals, &divisors, &[2, 4, 6], &10).unwrap();
        assert!((0..1000).all(|at| (indices[at], totals[at], even[at]) == (at, 12 + at as u32 % 3, at % 3 != 1)));
        let reported = progress.lock().unwrap().clone();
        assert!(reported.is_sorted() && reported.len() == 16 && reported[15] == 1000);

        (divisors[999], divisors[700]) = (0, 0);
        totals.fill(0);
        let error = kernel.run_streamed(&streaming, &mut totals, &divisors, &[2], &0).unwrap_err();
        assert!(matches!(error, Error::Arithmetic { instance: 700, .. }), "{error}");
        assert!((0..1000).all(|at| totals[at] == divisors[at] / 2));
        assert_eq!(kernel.run_streamed(&streaming, &mut [], &[], &[], &0).unwrap(), (vec![], vec![]));
    }
}

#[test]
fn bad_arguments_are_named_and_leave_the_device_usable() {
    for (device, other) in [(Device::cpu(), gpu()), (gpu(), Device::cpu()), (gpu(), gpu().with_new_stream().unwrap())] {
        let (kernel, three) = (add::load(&device).unwrap(), numbers(3, 1));
        let errors = [
            (kernel.run(&three, &numbers(2, 1)).unwrap_err(), "`left` has 3 elements but `right` has 2"),
            (kernel.run_into(&three, &three, &mut numbers(4, 1)).unwrap_err(), "`out` has 4"),
            (kernel.run(&three, &other.upload(&three).unwrap()).unwrap_err(), "`right` belongs to another device"),
            (device.zeros::<U256>(1 << 50).unwrap_err(), "no room for 36028797018963968 bytes"),
            (device.zeros::<U256>(usize::MAX).unwrap_err(), "no room"),
            (
                kernel.run_streamed(&Streaming::new().chunk_size(0), &three, &three).unwrap_err(),
                "at least one instance",
            ),
            (add::load_with(&device, LoadOptions::new().lanes(3)).unwrap_err(), "use 1, 2, 4, 8, 16 or 32"),
            (add::load_with(&device, LoadOptions::new().block_size(0)).unwrap_err(), "a multiple of 32"),
            (wide::load_with(&device, LoadOptions::new().lanes(2)).unwrap_err(), "at least 4 lanes"),
            (add::precompile("hopper", LoadOptions::new()).unwrap_err(), "such as `sm_90`"),
        ];
        for (error, part) in errors {
            assert!(error.to_string().contains(part), "{error}");
        }
        assert_eq!(kernel.run(&three, &three).unwrap().to_vec().unwrap(), numbers(3, 2));
    }
}

#[test]
fn a_small_batch_gets_more_lanes() {
    let lanes = |options| wide::load_with(&Device::cpu(), options).unwrap().info().lanes;
    assert_eq!(lanes(LoadOptions::new().batch_size(1000)), 32);
    assert_eq!(lanes(LoadOptions::new().batch_size(1 << 20)), lanes(LoadOptions::new()));
}

#[test]
fn threads_share_a_device_and_free_buffers_safely() {
    let (device, inputs) = (gpu(), values::<U256>(5, 100));
    let work = || {
        let (negate, add) = (negate::load(&device).unwrap(), add::load(&device).unwrap());
        for _ in 0..20 {
            let negated = negate.run(&device.upload(&inputs).unwrap()).unwrap();
            assert_eq!(add.run(&negated, &inputs).unwrap().to_vec().unwrap(), [U256::ZERO; 100]);
        }
    };
    std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()));
}

#[test]
fn two_kernels_of_one_name_stay_distinct() {
    macro_rules! constant_kernel {
        ($value:literal) => {{
            bigint_kernel! {
                fn helper() -> u32 { $value }
                #[kernel]
                fn same_name() -> u32 { helper() }
            }
            crate::assert_outputs!(same_name: (1) == [$value]);
        }};
    }
    constant_kernel!(1);
    constant_kernel!(2);
}

//! `filter` and `find_first`.

use limbfuse::{Device, Error, LoadOptions, Streaming, bigint_kernel};
use limbfuse_tests::{gpu, is_simulated};

use crate::on_each_device;

bigint_kernel! {
    type U = Uint<160>;

    #[kernel(filter)]
    fn multiples(of: &u64) -> Option<(U, u8)> {
        if instance() as u64 % *of == 0 { Some((U::from_u64(instance() as u64) << 90, instance() as u8)) } else { None }
    }

    #[kernel(filter)]
    fn rare(every: &usize) -> Option<[usize; 4096]> {
        if instance() % *every == *every - 1 { Some([instance(); 4096]) } else { None }
    }

    #[kernel(filter)]
    fn sparse() -> Option<usize> {
        if instance() % 0x3fff_ffff == 5 { Some(instance()) } else { None }
    }

    #[kernel(filter)]
    fn large_quotients(divisor: u32) -> Option<u32> {
        if 100 / divisor > 10 { Some(divisor) } else { None }
    }

    #[kernel(filter)]
    fn first_after(start: &usize, runs_to: &usize) -> Option<usize> {
        assert!(instance() < *runs_to);
        if instance() >= *start { Some(instance()) } else { None }
    }

    #[kernel(filter)]
    fn fermat(n: U) -> Option<U> {
        if U::from(2).pow_mod(n - 1, n) == 1 { Some(n) } else { None }
    }
}

#[test]
fn hits_keep_the_order_of_their_instances() {
    for (device, lanes) in [(Device::cpu(), 1), (gpu(), 1), (gpu(), 4)] {
        let kernel = multiples::load_with(&device, LoadOptions::new().lanes(lanes)).unwrap();
        for (count, of) in [
            (0, 1),
            (1, 1),
            (31, 1),
            (33, 2),
            (257, 1),
            (700, 1000),
            (if is_simulated() { 8000 } else { 20_000_000 }, 1),
        ] {
            let expected: Vec<(U, u8)> =
                (0..count).step_by(of).map(|at| (U::from(at as u32) << 90, at as u8)).collect();
            assert!(kernel.run(count, &(of as u64)).unwrap().to_vec().unwrap() == expected, "{count} on {device}");
            assert_eq!(kernel.find_first(count, &(of as u64)).unwrap(), expected.first().copied());
            let streaming = Streaming::new().chunk_size(count / 5 + 1).also_on(&Device::cpu());
            assert!(kernel.run_streamed(&streaming, count, &(of as u64)).unwrap() == expected, "{count} on {device}");
        }
    }
}

#[test]
fn memory_follows_the_hits() {
    // A value for each instance would not fit the device.
    let (count, every) = if is_simulated() { (40_000, 9000) } else { (4_000_000, 900_000) };
    let found = rare::load(&gpu()).unwrap().run(count, &every).unwrap().to_vec().unwrap();
    assert!(found.iter().map(|hit| hit[4095]).eq((every - 1..count).step_by(every)));
    let count = if is_simulated() { 300_000 } else { 1 << 33 };
    let found = sparse::load(&gpu()).unwrap().run(count).unwrap().to_vec().unwrap();
    assert_eq!(found, Vec::from_iter((5..count).step_by(0x3fff_ffff)));
}

#[test]
fn a_search_stops_early_and_minds_only_failures_before_its_hit() {
    on_each_device!(kernel: first_after => {
        assert_eq!(kernel.find_first(1 << 38, &20_000, &20_001), Ok(Some(20_000)));
        assert!(matches!(kernel.find_first(1 << 38, &20_000, &19_999), Err(Error::Arithmetic { instance: 19_999, .. })));
        assert_eq!(kernel.find_first(20_000, &20_000, &20_000), Ok(None));
        assert!(matches!(kernel.find_first(usize::MAX, &0, &1), Err(Error::InvalidArgument(_))));
    });
    on_each_device!(kernel: large_quotients => {
        assert!(matches!(kernel.run(&[50, 2, 0, 0]), Err(Error::Arithmetic { instance: 2, .. })));
        assert_eq!(kernel.find_first(&[50, 2, 0, 0]), Ok(Some(2)));
        assert_eq!(kernel.run(&[50, 20]).unwrap().to_vec().unwrap(), [0u32; 0]);
    });
}

#[test]
fn a_filter_may_pause_at_a_power() {
    let kernel = fermat::load_with(&gpu(), LoadOptions::new().residue_engine(true)).unwrap();
    let found = kernel.run(&Vec::from_iter((335..350).map(U::from))).unwrap();
    assert_eq!(found.to_vec().unwrap(), [337, 341, 347, 349].map(U::from));
}

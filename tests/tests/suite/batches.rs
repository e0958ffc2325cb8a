//! Batches of awkward sizes, and neighbours that take different paths.

use limbfuse::{ArithError, BigUint, LoadOptions, bigint_kernel};
use limbfuse_tests::inputs::{ones, uint};
use limbfuse_tests::{devices, gpu, is_simulated};

bigint_kernel! {
    type U288 = Uint<288>;

    #[kernel]
    unsafe fn number(cells: &mut [U288]) {
        cells[instance()] = U288::from(instance() as u64) - 1;
    }

    #[kernel]
    fn diverge(e: U288, m: &U288) -> Result<U288> {
        if instance() % 4 == 2 {
            return Ok(e);
        }
        Ok(U288::from(3).pow_mod(e, select(instance() % 4 == 3, 0, *m)))
    }

    #[kernel]
    fn index_bytes() -> u8 {
        (instance() % 251) as u8
    }

    #[kernel]
    fn pick(index: usize, table: &[[U288; 1000]]) -> U288 {
        table[index][999]
    }

    #[kernel]
    fn fill(row: &mut [U288; 1000]) {
        row[999] = U288::from(instance() as u32);
    }
}

#[test]
fn a_partial_warp_or_block_writes_nothing_beyond_itself() {
    for (device, lanes) in devices().into_iter().flat_map(|device| [1, 4, 32].map(|lanes| (device.clone(), lanes))) {
        let kernel = number::load_with(&device, LoadOptions::new().lanes(lanes).block_size(96)).unwrap();
        for count in [0, 1, 31, 33, 237] {
            let mut cells = vec![U288::from(0xabcd); count + 130];
            // SAFETY: each instance has its own cell.
            unsafe { kernel.run(count, &mut cells) }.unwrap();
            let expected = |index: usize| {
                if index >= count {
                    0xabcd.into()
                } else {
                    index.checked_sub(1).map_or(U288::MAX, |n| (n as u32).into())
                }
            };
            assert_eq!(cells, (0..cells.len()).map(expected).collect::<Vec<_>>());
        }
    }
}

#[test]
fn each_instance_runs_as_if_alone() {
    let m = ones(280) - 2u32;
    let exponents = [U288::ZERO, U288::MAX, 5.into(), 5.into()].repeat(3);
    let power = uint(&BigUint::from(3u32).modpow(&ones(288), &m));
    for lanes in [1, 2, 8] {
        let kernel = diverge::load_with(&gpu(), LoadOptions::new().lanes(lanes)).unwrap();
        let expected = [Ok(U288::ONE), Ok(power), Ok(5.into()), Err(ArithError::DivideByZero)].repeat(3);
        assert_eq!(kernel.run(&exponents, &uint(&m)).unwrap().to_vec().unwrap(), expected);
    }
}

#[test]
fn indices_are_exact_beyond_the_precision_of_a_float() {
    let bytes = index_bytes::load(&gpu()).unwrap().run((1 << 24) + 1).unwrap().to_vec().unwrap();
    assert_eq!(bytes.len(), (1 << 24) + 1);
    assert!(bytes.chunks(251).all(|cycle| cycle.iter().copied().eq(0..cycle.len() as u8)));
}

/// The simulator has 1 GiB, so only a GPU passes 4 GiB here.
#[test]
fn addresses_reach_the_end_of_a_large_buffer() {
    let (device, rows) = (gpu(), if is_simulated() { 40 } else { 130_000 });
    let mut table = device.zeros::<[U288; 1000]>(rows).unwrap();
    fill::load(&device).unwrap().run(&mut table).unwrap();
    let picked = pick::load(&device).unwrap().run(&[1, rows - 1], &table).unwrap();
    assert_eq!(picked.to_vec().unwrap(), [U288::ONE, (rows as u32 - 1).into()]);
}

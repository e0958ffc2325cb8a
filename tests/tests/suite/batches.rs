//! Batches of awkward sizes, and neighbours that take different paths.

use limbfuse::{ArithError, BigUint, Device, Element, Error, LoadOptions, Streaming, Uint, Unsigned, bigint_kernel};
use limbfuse_tests::inputs::{ones, uint, values};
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
    fn spread<U: Unsigned>(x: U) -> ([U; 2], [U; 8], [u8; 12]) {
        ([x, !x], [x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7], [x.to_u32() as u8; 12])
    }

    #[kernel]
    fn quotient_or_error(d: U288) -> Result<U288> {
        Ok(U288::from(1000) / d)
    }

    #[kernel]
    fn quotient(d: U288) -> U288 {
        U288::from(1000) / d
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
fn wide_results_keep_their_order_in_whole_and_partial_warps() {
    fn check<U: Unsigned>(block_size: u32) {
        let x = values::<U>(1, 150);
        let [expected, found] = devices().map(|device| {
            let kernel = spread::<U>::load_with(&device, LoadOptions::new().lanes(1).block_size(block_size)).unwrap();
            let (pairs, runs, bytes) = kernel.run(&x).unwrap();
            (pairs.to_vec().unwrap(), runs.to_vec().unwrap(), bytes.to_vec().unwrap())
        });
        assert_eq!(found, expected);
    }
    check::<Uint<96>>(64);
    check::<Uint<256>>(512);
    check::<Uint<288>>(128);
    check::<Uint<512>>(1024);
}

#[test]
fn a_failure_leaves_the_results_of_its_warp_in_place() {
    let divisors: Vec<U288> = (0..70).map(|index| U288::from(index % 41)).rev().collect();
    let expected: Vec<_> = (0..70u32)
        .rev()
        .map(|index| 1000u32.checked_div(index % 41).map(U288::from).ok_or(ArithError::DivideByZero))
        .collect();
    crate::assert_outputs!(quotient_or_error: (&divisors) == expected);
    let mut quotients = gpu().zeros(70).unwrap();
    let outcome = quotient::load(&gpu()).unwrap().run_into(&divisors, &mut quotients);
    assert!(matches!(outcome, Err(Error::Arithmetic { instance: 28, .. })), "{outcome:?}");
    assert_eq!(quotients.to_vec().unwrap(), expected.iter().map(|each| each.unwrap_or(U288::ZERO)).collect::<Vec<_>>());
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

/// Elements of nearly 16 MiB, where a test's thread has a stack of 2 MiB.
mod largest_elements {
    use super::*;

    const LAST: usize = 65_000;

    bigint_kernel! {
        type Row = [Uint<2048>; 65_001];
        struct Plain { count: u32, row: Row }
        struct Flagged { flag: bool, row: Row }
        struct Paired { pair: (u8, [Flagged; 1]) }
        struct Nested { count: u32, paired: Paired }

        #[kernel]
        fn read_plain(each: Plain, shared: &Plain, table: &[Plain]) -> u32 {
            each.row[65_000].to_u32() + shared.count + table[1].count
        }

        #[kernel]
        fn read_nested(each: Nested, shared: &Nested, table: &[Nested]) -> u32 {
            each.paired.pair.1[0].row[65_000].to_u32() + shared.count + table[1].count
        }

        #[kernel]
        unsafe fn write_plain(cells: &mut [Plain]) {
            cells[instance()].row[65_000] += 5;
        }

        #[kernel]
        unsafe fn write_nested(cells: &mut [Nested]) {
            cells[instance()].paired.pair.1[0].row[65_000] += 5;
        }
    }

    fn blanks<T: Element>(device: &Device) -> Vec<T> {
        device.zeros(2).unwrap().to_vec().unwrap()
    }

    macro_rules! every_form {
        ($name:ident, $read:ident, $write:ident, $ty:ty, $($row:tt)*) => {
            #[test]
            fn $name() {
                for device in devices() {
                    let (read, mut given) = ($read::load(&device).unwrap(), blanks::<$ty>(&device));
                    (given[0].count, given[1].count, given[1].$($row)*[LAST]) = (1, 20, 300.into());
                    let buffer = device.upload(&given).unwrap();
                    assert!(buffer.to_vec().unwrap() == given);
                    assert_eq!(read.run(&buffer, &given[0], &buffer).unwrap().to_vec().unwrap(), [21, 321]);
                    // SAFETY: each instance has its own cell.
                    unsafe { $write::load(&device).unwrap().run(2, &mut given) }.unwrap();
                    let streaming = Streaming::new().chunk_size(1);
                    assert_eq!(read.run_streamed(&streaming, &given, &given[1], &given).unwrap(), [45, 345]);
                }
            }
        };
    }
    every_form!(of_plain_data_pass_through_every_form, read_plain, write_plain, Plain, row);
    every_form!(with_padding_pass_through_every_form, read_nested, write_nested, Nested, paired.pair.1[0].row);

    macro_rules! nest {
        ($inner:ident $outer:ident $($rest:ident)*) => {
            nest!(@ [struct $inner { flag: bool, row: [Uint<2048>; 65_001] }] $inner $outer $($rest)*);
        };
        (@ [$($items:tt)*] $inner:ident $outer:ident $($rest:ident)*) => {
            nest!(@ [$($items)* struct $outer { flag: bool, inner: $inner }] $outer $($rest)*);
        };
        (@ [$($items:tt)*] $outermost:ident) => { bigint_kernel! { $($items)* } };
    }
    nest!(A B C D E F G H I J K L M N O P Q R);

    #[test]
    fn nested_deeply_go_there_and_back() {
        let mut values: Vec<R> = blanks(&Device::cpu());
        values[1].inner.inner.flag = true;
        let back = Device::cpu().upload(&values).unwrap().to_vec().unwrap();
        assert!(back[1].inner.inner.flag && back == values);
    }

    #[test]
    fn in_a_result_go_there_and_back() {
        for device in devices() {
            let mut results: Vec<Result<(bool, Nested), ArithError>> = blanks(&device);
            results[1].as_mut().unwrap().1.paired.pair.1[0].row[LAST] = 7.into();
            let back = device.upload(&results).unwrap().to_vec().unwrap();
            assert_eq!(back[1].as_ref().unwrap().1.paired.pair.1[0].row[LAST], 7.into());
            assert!(back == results);
        }
    }
}

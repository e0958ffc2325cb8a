//! Parts and copies of buffers.

use limbfuse::{Buffer, Device, Error, bigint_kernel};
use limbfuse_tests::devices;

bigint_kernel! {
    type U = Uint<96>;

    #[kernel]
    fn add(x: U, total: &mut U, table: &[u8]) -> U {
        *total = *total + x;
        x + table[0] as u32
    }
}

fn numbers(buffer: &Buffer<U>) -> Vec<u32> {
    buffer.to_vec().unwrap().iter().map(|value| value.to_u32()).collect()
}

#[test]
fn a_kernel_takes_slices_from_any_element() {
    for device in devices() {
        let (kernel, table) = (add::load(&device).unwrap(), device.upload(&[0u8, 100]).unwrap());
        let (all, table) = (device.upload(&[0, 1, 2, 3, 4, 5, 6].map(U::from)).unwrap(), table.slice(1..).unwrap());
        for start in 0..5 {
            let (mut totals, mut out) = (all.try_clone().unwrap(), device.zeros(7).unwrap());
            let (part, mut own) = (all.slice(start..).unwrap(), totals.slice_mut(start..start + 2).unwrap());
            let queued =
                kernel.enqueue(&part.slice(..2).unwrap(), &mut own, &table, &mut out.slice_mut(1..=2).unwrap());
            queued.unwrap().wait().unwrap();
            let start = start as u32;
            assert_eq!(numbers(&out), [0, 100 + start, 101 + start, 0, 0, 0, 0]);
            assert!(numbers(&totals).into_iter().eq((0..7).map(|at| if (start..start + 2).contains(&at) {
                2 * at
            } else {
                at
            })));
        }
        assert_eq!(numbers(&all), [0, 1, 2, 3, 4, 5, 6]);
    }
}

#[test]
fn elements_are_copied_from_anywhere() {
    for (device, other) in devices().into_iter().flat_map(|device| devices().map(|other| (device.clone(), other))) {
        let (mut target, source) = (device.zeros::<U>(5).unwrap(), other.upload(&[7, 8, 9].map(U::from)).unwrap());
        target.slice_mut(3..).unwrap().copy_from(&source.slice(1..).unwrap()).unwrap();
        target.slice_mut(1..2).unwrap().copy_from(&[U::from(4)]).unwrap();
        target.slice_mut(5..).unwrap().copy_from(&source.slice(..0).unwrap()).unwrap();
        assert_eq!((numbers(&target), target.get(3)), (vec![0, 4, 0, 8, 9], Ok(8.into())));
        assert_eq!(
            target.copy_from(&source).unwrap_err().to_string(),
            "cannot copy 3 elements over 5; take a slice of the longer"
        );
    }
}

#[test]
fn a_range_past_the_end_is_refused() {
    let buffer = Device::cpu().zeros::<u8>(3).unwrap();
    #[allow(clippy::reversed_empty_ranges)]
    let refusals =
        [buffer.slice(2..4).err(), buffer.slice(..=usize::MAX).err(), buffer.slice(2..1).err(), buffer.get(3).err()];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Some(Error::InvalidArgument(_)))), "{refusals:?}");
}

#[test]
fn a_program_keeps_its_own_methods_and_its_boxed_buffers() {
    trait Own {
        fn get(&self, index: usize) -> usize;
    }
    impl Own for Buffer<U> {
        fn get(&self, index: usize) -> usize {
            index
        }
    }
    let (device, x) = (Device::cpu(), [U::ONE]);
    let mut boxed = Box::new(device.zeros(1).unwrap());
    add::load(&device).unwrap().enqueue(&x, &mut boxed, &[0], &mut device.zeros(1).unwrap()).unwrap().wait().unwrap();
    assert_eq!((boxed.get(9), numbers(&boxed)), (9, vec![1]));
}

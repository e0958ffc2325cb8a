//! Local memory: its figure, its limit, and large values. One test fills the card, so this is a process of its own.

use std::sync::{Mutex, MutexGuard, PoisonError};

use limbfuse::{Buffer, Device, Error, KernelInfo, LoadOptions, Uint, bigint_kernel};
use limbfuse_tests::{gpu, is_simulated};

/// A kernel that keeps tables of `$len` numbers of 32 bytes, and sums them at a run-time index.
macro_rules! with_tables {
    ($name:ident, $len:literal: $($table:ident)*) => {
        bigint_kernel! {
            #[kernel]
            fn $name(x: Uint<256>, written: u32, read: u32) -> Uint<256> {
                $(let mut $table = [x; $len];)*
                let mut sum = x;
                $(sum += x; $table[written % $len] = sum;)*
                sum = 0;
                $(sum += $table[read % $len];)*
                sum
            }
        }
    };
}

with_tables!(table_8_kib, 256: a);
with_tables!(table_250_kib, 2000: a b c d);
with_tables!(table_625_kib, 2000: a b c d e f g h i j);

bigint_kernel! {
    #[kernel]
    fn double(x: Uint<256>) -> Uint<256> {
        x + x
    }

    #[derive(Debug, PartialEq)]
    struct Row {
        tag: u8,
        words: [u32; 300],
        numbers: [[Uint<256>; 5]; 20],
    }

    #[kernel]
    fn pick(a: Row, b: Row, first: bool) -> (Row, bool) {
        let (mut a, mut b) = (a, b);
        b.words[a.words[0]] += 1;
        a.numbers[a.words[0]][4] += 1;
        (if first { a } else { b }, a == b)
    }
}

fn card() -> (MutexGuard<'static, ()>, Device) {
    static IN_USE: Mutex<()> = Mutex::new(());
    (IN_USE.lock().unwrap_or_else(PoisonError::into_inner), gpu())
}

#[test]
fn a_repeated_array_takes_its_size_once_and_spills_nothing() {
    let (_turn, device) = card();
    let kernel = table_8_kib::load(&device).unwrap();
    let assembled: KernelInfo = table_8_kib::precompile("sm_90", LoadOptions::new().lanes(1)).unwrap();
    assert_eq!((assembled.local_bytes, assembled.spill_bytes), (Some(8192), Some(0)));
    assert_eq!(kernel.info().local_bytes, Some(8192));
    let read: Vec<Uint<256>> = kernel.run(&[5.into(); 2], &[7, 7], &[263, 8]).unwrap().to_vec().unwrap();
    assert_eq!(read, [10.into(), 5.into()]);
    assert_eq!(double::load(&device).unwrap().info().local_bytes, Some(0));
    assert_eq!(table_8_kib::load(&Device::cpu()).unwrap().info().local_bytes, None);
}

#[test]
fn large_nested_values_are_read_compared_and_written_whole() {
    let (_turn, device) = card();
    let numbers: [[Uint<256>; 5]; 20] = std::array::from_fn(|i| std::array::from_fn(|j| ((5 * i + j) as u32).into()));
    let row: Row = Row { tag: 9, words: std::array::from_fn(|k| k as u32 + 3), numbers };
    let (mut more_words, mut more_numbers): (Row, Row) = (row, row);
    (more_words.words[3], more_numbers.numbers[3][4]) = (7, 20.into());
    for lanes in [1, 4] {
        let kernel = pick::load_with(&device, LoadOptions::new().lanes(lanes)).unwrap();
        let (picked, same) =
            kernel.run(&[row, row, more_words], &[row, row, more_numbers], &[true, false, true]).unwrap();
        assert_eq!(picked.to_vec().unwrap()[..2], [more_numbers, more_words]);
        assert_eq!(same.to_vec().unwrap(), [false, false, true]);
    }
}

#[test]
fn a_frame_above_the_limit_is_refused_by_load_and_by_precompile() {
    let (_turn, device) = card();
    let precompiled: Result<KernelInfo, Error> = table_625_kib::precompile("sm_90", LoadOptions::new());
    for error in [table_625_kib::load(&device).unwrap_err(), precompiled.unwrap_err()] {
        let text: String = error.to_string();
        let parts: [&str; 3] = ["`table_625_kib` needs 625 KiB of local memory", "limit is 512 KiB", "in buffers"];
        assert!(matches!(error, Error::InvalidArgument(_)) && parts.iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_full_card_names_local_memory_and_stays_usable() {
    let (_turn, device) = card();
    let kernel = table_250_kib::load(&device).unwrap();
    // What is left holds the operands, but not the frames.
    let piece: usize = if is_simulated() { 150 << 20 } else { 1 << 30 };
    let operands_room: Buffer<u8> = device.zeros(piece / 16).unwrap();
    let filling: Vec<Buffer<u8>> = std::iter::from_fn(|| device.zeros(piece).ok()).collect();
    drop(operands_room);
    let text: String = kernel.run(&[5.into()], &[0], &[0]).unwrap_err().to_string();
    assert!(text.contains("256000 bytes of local memory a thread") && text.contains("no room"), "{text}");
    drop(filling);
    assert_eq!(double::load(&device).unwrap().run(&[21.into()]).unwrap().to_vec().unwrap(), [42.into()]);
}

//! Structs, constants, tables and scatter, and their one layout on the host and the device.

use std::mem::offset_of;

use limbfuse::{Wide, bigint_kernel};
use limbfuse_tests::devices;
use limbfuse_tests::inputs::values;

use crate::{assert_outputs, on_each_device};

bigint_kernel! {
    type U256 = Uint<256>;
    type U288 = Uint<288, Warp<4>>;

    #[derive(Default, Hash)]
    struct Tagged {
        tag: u32,
        value: U256,
    }

    struct Padded {
        flag: bool,
        odd: U288,
        count: u64,
        bytes: [u8; 3],
        inner: [Tagged; 2],
        last: i32,
    }

    const PRIMES: [u32; 5] = [2, 3, 5, 7, 11];
    const BIG: U256 = (1 << 200) - 1;
    const ROWS: [Tagged; 2] = [Tagged { tag: PRIMES[4], value: BIG }, Tagged { tag: 1, value: U256::MAX }];
    const SINGLE: Tagged = Tagged { tag: 9, value: 0x1_0000_0000_0000_0000 };
    const HALVES: Wide<U256> = Wide::new(1, 2);

    #[kernel]
    fn touch_every_field(own: &mut Padded, shared: &Padded, table: &[Padded]) -> Padded {
        let before = *own;
        own.flag = !own.flag;
        own.odd = own.odd + shared.odd;
        own.count += table[instance() % table.len()].count;
        own.bytes[instance() % 3] ^= shared.bytes[2];
        own.inner[1].value ^= shared.inner[0].value;
        own.inner[0].tag += 1;
        own.last = -own.last;
        before
    }

    #[kernel]
    fn copy_tagged(x: Tagged) -> Tagged {
        x
    }

    #[kernel]
    fn look_up() -> U256 {
        let row = ROWS[instance() % 2];
        (row.value & !SINGLE.value) + row.tag + PRIMES[instance()] + HALVES.hi
    }

    #[kernel]
    unsafe fn spread(value: U288, target: usize, cells: &mut [U288], marks: &mut [u8]) {
        cells[target] = cells[target] + value;
        marks[target] += 1;
        add_one(&mut marks[target]);
    }

    fn add_one(mark: &mut u8) {
        *mark += 1;
    }

    #[kernel]
    fn sum_large(index: u32, numbers: &[U256; 2000], row: [u32; 300]) -> U256 {
        numbers[index] + numbers[1999] + row[index]
    }

    fn two_rows(divisor: u64) -> [[u64; 510]; 2] {
        [[1; 510], [60 / divisor; 510]]
    }

    #[kernel]
    fn pick_from_rows(row: u32, divisor: u64) -> u64 {
        two_rows(divisor)[row][509]
    }

    #[kernel]
    fn sorted(mut a: Tagged, mut b: Tagged) -> (Tagged, Tagged, bool) {
        swap_if(a.value > b.value, &mut a, &mut b);
        (a, b, a == b)
    }
}

fn padded(seed: u32) -> Padded {
    let inner = [1, 2].map(|tag| Tagged { tag: tag + seed, value: U256::from_limbs([seed ^ tag; 8]) });
    let odd = U288::from_limbs([seed; 9]);
    Padded {
        flag: seed.is_multiple_of(2),
        odd,
        count: u64::from(seed) << 31,
        bytes: [1, 2, seed as u8],
        inner,
        last: seed as i32,
    }
}

#[test]
fn a_padded_struct_has_one_layout() {
    let offsets =
        [offset_of!(Padded, odd), offset_of!(Padded, count), offset_of!(Padded, inner), offset_of!(Padded, last)];
    assert_eq!((offsets, size_of::<Padded>()), ([4, 40, 52, 124], 128));
    let (before, shared): (Vec<Padded>, _) = ((0..19).map(padded).collect(), padded(100));
    let mut expected = before.clone();
    for (index, own) in expected.iter_mut().enumerate() {
        (own.flag, own.last, own.odd) = (!own.flag, -own.last, U288::from_limbs([index as u32 + 100; 9]));
        own.count += before[index % 4].count;
        own.bytes[index % 3] ^= 100;
        own.inner[1].value = U256::from_limbs([index as u32 ^ 2 ^ 101; 8]);
        own.inner[0].tag += 1;
    }
    on_each_device!(kernel: touch_every_field => {
        let mut own = before.clone();
        assert_eq!(kernel.run(&mut own, &shared, &before[..4]).unwrap().to_vec().unwrap(), before);
        assert_eq!(own, expected);
    });
}

#[test]
fn a_struct_without_padding_is_pod_and_never_misaligned() {
    let words: Vec<u32> = (0..9 * 7).collect();
    let tagged: &[Tagged] = bytemuck::cast_slice(&words);
    assert_eq!((tagged[1].tag, Tagged::default().tag), (9, 0));
    assert_outputs!(copy_tagged: (tagged) == tagged);
}

#[test]
fn constants_are_the_same_on_both_sides() {
    assert_eq!((ROWS[0].tag, BIG.to_limbs()[6], HALVES), (11, 255, Wide::new(1.into(), 2.into())));
    let expected = [[14, 0, !0, !0, !0, !0, 255, 0], [5, 0, !0, !0, !0, !0, !0, !0]].map(U256::from_limbs);
    assert_outputs!(look_up: (2) == expected);
}

#[test]
fn scatter_reads_and_writes_any_element() {
    on_each_device!(kernel: spread => {
        let (mut cells, mut marks) = ([U288::from(100); 5], [0u8; 5]);
        // SAFETY: the targets differ.
        unsafe { kernel.run(&[1.into(), 2.into(), 3.into()], &[4, 0, 2], &mut cells, &mut marks) }.unwrap();
        assert_eq!((cells, marks), ([102, 100, 103, 100, 101].map(U288::from), [2, 0, 2, 0, 2]));
    });
}

#[test]
fn large_arguments_stay_in_memory() {
    let numbers: [U256; 2000] = std::array::from_fn(|index| U256::from(index as u32));
    let row: [u32; 300] = std::array::from_fn(|index| 10 * index as u32);
    assert_outputs!(sum_large: (&[0, 299], &numbers, &[row; 2]) == [1999.into(), U256::from(299 + 1999 + 2990)]);
}

#[test]
fn an_array_may_hold_large_arrays() {
    assert_outputs!(pick_from_rows: (&[0, 1], &[4, 5]) == [1, 12]);
}

#[test]
fn swap_and_equality_cover_whole_structs() {
    let [a, mut b] =
        [1, 2].map(|tag| values(tag.into(), 40).into_iter().map(|value| Tagged { tag, value }).collect::<Vec<_>>());
    b[7] = a[7];
    for device in devices() {
        let (low, high, same) = sorted::load(&device).unwrap().run(&a, &b).unwrap();
        let (low, high, same) = (low.to_vec().unwrap(), high.to_vec().unwrap(), same.to_vec().unwrap());
        for index in 0..a.len() {
            let expected = if a[index].value > b[index].value { (b[index], a[index]) } else { (a[index], b[index]) };
            assert_eq!(((low[index], high[index]), same[index]), (expected, index == 7));
        }
    }
}

#[test]
fn a_constant_may_hold_numbers_too_wide_for_the_kernel_that_reads_it() {
    bigint_kernel! {
        struct Key { n: Uint<2048>, e: u32, small: [Uint<256, Thread>; 2] }
        struct Plain { n: Uint<4096, Warp<8>>, k: Uint<64, Thread> }
        const KEY: Key = Key { n: 3233, e: 17, small: [5, 7] };
        const KEYS: [Key; 2] = [KEY, Key { e: 3, ..KEY }];
        const PLAIN: Plain = Plain { n: 1, k: 1000 };

        #[kernel]
        fn parts(x: u32) -> [u32; 5] {
            [x * KEY.e, KEYS[x % 2].e, KEYS.len() as u32, KEY.small[x % 2].to_u32(), PLAIN.k.to_u32()]
        }
    }
    assert_outputs!(parts: (&[2, 3]) == [[34, 17, 2, 5, 1000], [51, 3, 2, 7, 1000]]);
}

#[test]
fn a_type_parameter_hides_no_struct_and_keeps_its_default() {
    bigint_kernel! {
        struct P { v: u32 }
        type Outer = P;
        struct Holder<P: Unsigned = Uint<64>> { number: P, outer: Outer }

        fn three() -> P { P { v: 3 } }
        fn plus<P: Unsigned>(x: P) -> P { x + three().v }

        #[kernel]
        fn sum<P: Unsigned>(x: P, with: Holder) -> P { plus(x) + with.outer.v + with.number.to_u32() }
    }
    let with: Holder = Holder { number: 100.into(), outer: P { v: 20 } };
    assert_outputs!(sum<limbfuse::Uint<96>>: (&[4.into()], &[with]) == [127.into()]);
}

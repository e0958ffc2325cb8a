//! Bytes, sub-slices and wide scalars.

use limbfuse::{ArithError, LoadOptions, Uint, bigint_kernel};
use limbfuse_tests::devices;

use crate::{as_in_rust, assert_outputs};

bigint_kernel! {
    struct Packet { kind: u8, body: [u8; 20] }

    #[kernel]
    fn increment<U: Unsigned>(bytes: [u8; U::BYTES]) -> [u8; U::BYTES] { (U::from_be_bytes(bytes) + 1).to_be_bytes() }

    #[kernel]
    fn unaligned(packet: Packet) -> Uint<160> { Uint::<160>::from_le_bytes(packet.body) }

    #[kernel]
    fn window(at: usize, text: &[u8]) -> Result<Uint<64>> {
        Ok(Uint::<64>::from_be_bytes(text[at..at + 8].try_into().unwrap()))
    }
}

#[test]
fn bytes_become_numbers_on_any_lanes() {
    let inputs: Vec<[u8; 132]> = (0..70).map(|seed| std::array::from_fn(|at| (seed * at + 200) as u8 | 1)).collect();
    let plus_one =
        |bytes: &[u8; 132]| (limbfuse::BigUint::from_bytes_be(bytes) + 1u32).to_bytes_be().try_into().unwrap();
    let packet = Packet { kind: 9, body: std::array::from_fn(|at| at as u8) };
    for device in devices() {
        for lanes in [2, 8, 32].map(|lanes| LoadOptions::new().lanes(lanes)) {
            let outputs = increment::<Uint<1056>>::load_with(&device, lanes).unwrap().run(&inputs).unwrap();
            assert_eq!(outputs.to_vec().unwrap(), inputs.iter().map(plus_one).collect::<Vec<[u8; 132]>>());
            let numbers = unaligned::load_with(&device, lanes).unwrap().run(&[packet; 3]).unwrap();
            assert_eq!(numbers.to_vec().unwrap(), [Uint::from_le_slice(&packet.body).unwrap(); 3]);
        }
    }
}

#[test]
fn a_sub_slice_is_checked() {
    let (past, expected) = (Err(ArithError::IndexOutOfBounds), Ok(Uint::from_u64(u64::from_be_bytes(*b"imbfuse!"))));
    assert_outputs!(window: (&[1, 2, usize::MAX - 3], b"limbfuse!") == [expected, past, past]);
}

as_in_rust! {
    sub_slices_are_lent_copied_and_walked(x) {
        let mut bytes = *b"0123456789";
        let at = x as usize % 7;
        bytes[at..at + 3].copy_from_slice(&x.to_be_bytes()[1..]);
        bytes[..=at].reverse();
        bump(&mut bytes[at..][1..]);
        let mut sum = bytes[at..].first().copied().unwrap_or(0) as u64 + bytes.contains(&b'5') as u64;
        for (a, b) in bytes.iter().zip(bytes[2..].iter().rev()).skip(1).take(at) { sum = sum * 31 + (*a ^ *b) as u64; }
        sum
    } + {
        fn bump(bytes: &mut [u8]) { for byte in bytes { *byte += 1; } }
    }

    wide_scalars_multiply_divide_and_count(x) {
        let wide = (x as u128 + 3).wrapping_pow(29).rotate_left(x) | 1 << 100;
        let parts = [wide / (x as u128 * 0x1_0000_0001 + 1), wide % 0xffff_ffff_ffff_ffff_f, wide.reverse_bits(), wide.isqrt()];
        let mut sum = (wide.leading_zeros() + wide.count_ones() + (x as u16).swap_bytes().trailing_zeros()) as u64;
        for part in parts { sum = sum.rotate_left(9) ^ part as u64 ^ (part >> 64) as u64; }
        sum
    }
}

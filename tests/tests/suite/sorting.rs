//! `sort_by_key`, against the standard library's stable sort.

use limbfuse::{Element, Error, SortKey, Uint};
use limbfuse_tests::inputs::values;
use limbfuse_tests::{devices, gpu, is_simulated};

fn check<K: SortKey + Ord, V: Element + PartialEq>(keys: &[K], value_of: impl Fn(usize) -> V) {
    let values: Vec<V> = (0..keys.len()).map(value_of).collect();
    let mut pairs: Vec<(K, V)> = keys.iter().copied().zip(values.iter().copied()).collect();
    pairs.sort_by_key(|pair| pair.0);
    for device in devices() {
        let (mut keys, mut values) = (device.upload(keys).unwrap(), device.upload(&values).unwrap());
        device.sort_by_key(&mut keys, &mut values).unwrap();
        let found: Vec<(K, V)> = keys.to_vec().unwrap().into_iter().zip(values.to_vec().unwrap()).collect();
        assert!(found == pairs, "{} keys on {device}", pairs.len());
    }
}

#[test]
fn narrow_keys_are_sorted_stably_on_either_side_of_a_warp_and_a_tile() {
    let more = if is_simulated() { [15_361; 1].as_slice() } else { &[15_361, 512 * 7680 + 1, 1 << 24] };
    for &count in [0, 1, 2, 31, 33, 479, 481, 7679, 7680, 7681].iter().chain(more) {
        check(&Vec::from_iter(values::<Uint<32>>(count as u64, count).iter().map(|key| key.to_u32())), |at| at as u32);
    }
    check(&[u32::MAX; 600], |at| at as u32);
}

#[test]
fn keys_and_values_may_have_any_size() {
    check(&Vec::from_iter(values::<Uint<64>>(1, 700).iter().map(|key| key.to_u64())), |at| {
        [at as u8, 7, (at >> 8) as u8]
    });
    check(&values::<Uint<96>>(2, 500), |at| (at % 2 == 0, Uint::<224>::from(at as u32)));
    check(&[3u32, 1, 3, 0], |at| [at as u32; 8]);
    check(&[3usize, 1, 3, 0], |_| ());
}

#[test]
fn a_slice_or_a_vector_is_sorted_in_place() {
    for device in devices() {
        let (mut keys, mut values) = (device.upload(&[9u32, 3, 2, 1, 0]).unwrap(), vec![30u64, 20, 10]);
        device.sort_by_key(&mut keys.slice_mut(1..4).unwrap(), &mut values).unwrap();
        assert_eq!((keys.to_vec().unwrap(), &values[..]), (vec![9, 1, 2, 3, 0], &[10, 20, 30][..]));
        assert!(matches!(device.sort_by_key(&mut keys, &mut values), Err(Error::LengthMismatch { first_len: 5, .. })));
    }
    let mut foreign = limbfuse::Device::cpu().upload(&[1u32, 0]).unwrap();
    assert!(matches!(gpu().sort_by_key(&mut foreign, &mut [1u8, 2]), Err(Error::WrongDevice { argument: "keys", .. })));
}

//! `reduce`, `scan` and `reduce_by_key`, against folds on the host. Every operation here depends on its operands' order.

use limbfuse::{ArithError, BigUint, Device, Element, Error, LoadOptions, Streaming, Uint, bigint_kernel};
use limbfuse_tests::inputs::{uint, values};
use limbfuse_tests::{devices, gpu, is_simulated};

use crate::{assert_outputs, on_each_device};

bigint_kernel! {
    type U = Uint<288>;

    /// `x -> a * x + b`.
    type Line = (u64, u64);

    fn then(f: Line, g: Line) -> Line { (f.0 * g.0, f.1 * g.0 + g.1) }
    fn line_of(x: u32) -> Line { (2 * x as u64 + 3, instance() as u64) }

    #[kernel(reduce = then)] fn lines(x: u32) -> Line { line_of(x) }
    #[kernel(scan = then)] fn line_prefixes(x: u32) -> Line { line_of(x) }
    #[kernel(reduce_by_key = then)] fn line_bins(key: u32, x: u32) -> (u32, Line) { (key, line_of(x)) }

    /// Cheap, and spread over lanes.
    struct Turned<V: Unsigned> { bits: V, turn: u16, is_first: bool }

    impl<V: Unsigned> Turned<V> {
        fn join(&self, next: &Self) -> Self {
            let turn = ((self.turn as u32 + next.turn as u32) % V::BITS) as u16;
            Turned { bits: self.bits.rotate_left(next.turn as u32) ^ next.bits, turn, is_first: self.is_first }
        }
    }

    #[kernel(scan = Turned::join)]
    fn turns<V: Unsigned>(bits: V) -> Turned<V> { Turned { bits, turn: instance() as u16 % 7, is_first: instance() == 0 } }

    fn then_modulo<V: Unsigned>(f: [V; 2], g: [V; 2], n: &V) -> [V; 2] {
        [f[0].mul_mod(g[0], n), f[1].mul_mod(g[0], n).add_mod(g[1], n)]
    }

    #[kernel(reduce = then_modulo)] fn wide<V: Unsigned>(_other: &u8, f: [V; 2], n: &V) -> [V; 2] { f }
    #[kernel(scan = then_modulo)] fn wide_prefixes<V: Unsigned>(f: [V; 2], n: &V) -> [V; 2] { f }
    #[kernel(reduce_by_key = then_modulo)] fn wide_bins<V: Unsigned>(key: u32, f: [V; 2], n: &V) -> (u32, [V; 2]) { (key, f) }
}

fn then(f: Line, g: Line) -> Line {
    (f.0.wrapping_mul(g.0), f.1.wrapping_mul(g.0).wrapping_add(g.1))
}

fn words(count: usize) -> Vec<u32> {
    (0..count as u32).map(|at| at.wrapping_mul(0x9e37_79b9).rotate_left(at)).collect()
}

fn lines_of(words: &[u32]) -> Vec<Line> {
    words.iter().zip(0..).map(|(&x, at)| (2 * u64::from(x) + 3, at)).collect()
}

fn prefixes<T: Copy>(values: &[T], then: impl Fn(T, T) -> T) -> Vec<T> {
    values
        .iter()
        .scan(None, |total, &value| Some(*total.insert(total.map_or(value, |total| then(total, value)))))
        .collect()
}

fn last<T: Copy>(prefixes: &[T]) -> &[T] {
    &prefixes[prefixes.len().saturating_sub(1)..]
}

fn bins<T: Copy>(count: usize, keys: &[u32], values: &[T], then: impl Fn(T, T) -> T) -> Vec<Option<T>> {
    let mut bins = vec![None; count];
    for (&key, &value) in keys.iter().zip(values) {
        bins[key as usize] = Some(bins[key as usize].map_or(value, |total| then(total, value)));
    }
    bins
}

/// Warps, blocks, tiles, spans and so passes all end at powers of two.
fn sizes(most_bits: u32) -> impl Iterator<Item = usize> {
    [0, 1, 2].into_iter().chain((2..=most_bits).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]))
}

#[test]
fn a_cheap_function_keeps_the_order_at_every_size() {
    for device in devices() {
        let (total, all) = (lines::load(&device).unwrap(), line_prefixes::load(&device).unwrap());
        for count in sizes(if is_simulated() { 15 } else { 22 }).chain([70_001]) {
            let words = words(count);
            let expected = prefixes(&lines_of(&words), then);
            assert_eq!(total.run(&words).unwrap().to_vec().unwrap(), last(&expected), "{count} on {device}");
            assert!(all.run(&words).unwrap().to_vec().unwrap() == expected, "{count} on {device}");
        }
    }
}

#[test]
fn a_cheap_function_keeps_the_order_on_any_lanes() {
    let join = |a: Turned<U>, b: Turned<U>| Turned {
        bits: a.bits.rotate_left(b.turn.into()) ^ b.bits,
        turn: (a.turn + b.turn) % 288,
        ..a
    };
    for (device, lanes) in [(Device::cpu(), 1), (gpu(), 1), (gpu(), 4), (gpu(), 32)] {
        let kernel = turns::<U>::load_with(&device, LoadOptions::new().lanes(lanes).block_size(96)).unwrap();
        for count in sizes(8).chain([5000 / lanes as usize]) {
            let bits = values::<U>(1, count);
            let own: Vec<_> =
                bits.iter().zip(0u16..).map(|(&bits, at)| Turned { bits, turn: at % 7, is_first: at == 0 }).collect();
            assert!(
                kernel.run(&bits).unwrap().to_vec().unwrap() == prefixes(&own, join),
                "{count} on {lanes} lanes of {device}"
            );
        }
    }
}

fn check_costly<V: limbfuse::Unsigned>(device: &Device, lanes: u32, counts: impl Iterator<Item = usize>) {
    let modulus = (BigUint::from(1u32) << V::BITS) - 159u32;
    let (options, n) = (LoadOptions::new().lanes(lanes), uint::<V>(&modulus));
    let then = |f: [V; 2], g: [V; 2]| {
        let ([a, b], [c, d]): ([BigUint; 2], [BigUint; 2]) = (f.map(Into::into), g.map(Into::into));
        [a * &c, b * c + d].map(|part| uint::<V>(&(part % &modulus)))
    };
    let (total, all) =
        (wide::<V>::load_with(device, options).unwrap(), wide_prefixes::<V>::load_with(device, options).unwrap());
    let by_key = wide_bins::<V>::load_with(device, options).unwrap();
    for count in counts {
        let reduced = |value: V| uint::<V>(&((value.into() | BigUint::from(1u32)) % &modulus));
        let maps: Vec<[V; 2]> =
            values::<V>(2, 2 * count).chunks(2).map(|pair| [pair[0], pair[1]].map(reduced)).collect();
        let (expected, keys) = (prefixes(&maps, then), Vec::from_iter(words(count).into_iter().map(|word| word % 5)));
        let context = format!("{count} of {} bits on {lanes} lanes of {device}", V::BITS);
        assert!(total.run(&0, &maps, &n).unwrap().to_vec().unwrap() == last(&expected), "{context}");
        assert!(all.run(&maps, &n).unwrap().to_vec().unwrap() == expected, "{context}");
        assert!(by_key.run(6, &keys, &maps, &n).unwrap().to_vec().unwrap() == bins(6, &keys, &maps, then), "{context}");
    }
}

#[test]
fn a_costly_function_keeps_the_order_at_any_width() {
    let more = |count: usize| (!is_simulated()).then_some(count);
    check_costly::<U>(&Device::cpu(), 1, sizes(8));
    check_costly::<Uint<96>>(&gpu(), 1, sizes(8).chain(more(1_200_001)));
    check_costly::<U>(&gpu(), 4, sizes(4).chain([130]));
    check_costly::<Uint<2048>>(&gpu(), 32, [1, 4, 5, 18].into_iter().chain(more(40_000)));
}

#[test]
fn keys_may_be_few_many_missing_or_mostly_one() {
    on_each_device!(kernel: line_bins => {
        let large = if is_simulated() { 9000 } else { 3_000_000 };
        let shapes = sizes(6).map(|count| (count, 3)).chain([(0, 0), (300, 1), (300, 257), (large, 32), (large, 70_000)]);
        for ((count, bin_count), is_skewed) in shapes.flat_map(|shape| [(shape, false), (shape, true)]) {
            let words = words(count);
            let keys: Vec<u32> = words.iter().map(|word| if is_skewed && word % 10 > 0 { bin_count / 2 } else { word % bin_count }).collect();
            let found = kernel.run(bin_count as usize, &keys, &words).unwrap().to_vec().unwrap();
            assert!(found == bins(bin_count as usize, &keys, &lines_of(&words), then), "{count} in {bin_count} bins");
        }
    });
}

bigint_kernel! {
    use self::{Line, U, line_of, then};

    /// So large that a wave has few.
    type Padded = (Line, [u64; 510]);

    fn then_padded(f: Padded, g: Padded) -> Padded { (then(f.0, g.0), g.1) }
    fn padded(x: u32) -> Padded {
        let mut padding = [0; 510];
        for at in 0..x as usize % 3 { padding[at] = 1; }
        (line_of(x), padding)
    }

    #[kernel(reduce = then_padded)] fn in_waves(x: u32) -> Padded { padded(x) }
    #[kernel(reduce_by_key = then_padded)] fn bins_in_waves(x: u32) -> (u32, Padded) { (x % 3, padded(x)) }

    #[kernel(scan = then)]
    fn counted(x: u32, runs: &mut u32) -> Line {
        *runs += 1;
        line_of(x)
    }

    fn times(a: U, b: U, n: &U) -> U { a.mul_mod(b, n) }
    #[kernel(reduce = times)] fn powers(e: U, n: &U) -> U { U::from(3).pow_mod(e, n) }

    #[kernel(reduce = then)] fn divided(x: u32, quotient: &mut u32) -> Line { *quotient = 60 / x; line_of(x) }
    #[kernel(scan = then)] fn divided_prefixes(x: u32) -> Line { line_of(60 / x) }
    #[kernel(reduce = times)] fn inverses(x: u32, n: &U) -> U { U::from(60 / x) }

    #[modulus = 101] struct F(Uint<32>);
    fn looked_up(a: u32, b: u32, products: &[u32]) -> u32 { products[2 * a + b] }
    fn first_error(a: Result<u32>, b: Result<u32>) -> Result<u32> { Ok(a? + b?) }

    #[kernel(reduce = Add::add)] fn sum<G: Field>(x: G) -> G { x }
    #[kernel(scan = u32::max)] fn records(x: u32) -> u32 { x }
    #[kernel(reduce = U::min)] fn least(x: U) -> U { x }
    #[kernel(reduce = looked_up)] fn by_table(products: &[u32]) -> u32 { instance() as u32 % 2 }
    #[kernel(scan = first_error)] fn caught(x: u32) -> Result<u32> { Ok(60 / x) }
}

#[test]
fn a_long_body_runs_in_waves() {
    let words = words(if is_simulated() { 2100 } else { 140_000 });
    let (lines, keys) = (lines_of(&words), Vec::from_iter(words.iter().map(|word| word % 3)));
    on_each_device!(kernel: in_waves => assert_eq!(kernel.run(&words).unwrap().get(0).unwrap().0, last(&prefixes(&lines, then))[0]));
    on_each_device!(kernel: bins_in_waves => {
        let found = kernel.run(3, &words).unwrap().to_vec().unwrap();
        assert_eq!(Vec::from_iter(found.into_iter().map(|bin| bin.map(|total| total.0))), bins(3, &keys, &lines, then));
    });
}

#[test]
fn a_scan_runs_a_body_that_writes_only_once() {
    on_each_device!(kernel: counted => {
        let (words, mut runs) = (words(1000), vec![0; 1000]);
        assert_eq!(kernel.run(&words, &mut runs).unwrap().to_vec().unwrap(), prefixes(&lines_of(&words), then));
        assert_eq!(runs, [1; 1000]);
    });
}

#[test]
fn the_powers_of_a_body_still_go_to_the_residue_engine() {
    let (exponents, n) = (values::<U>(3, 9), U::MAX - 158);
    let sum: BigUint = exponents.iter().map(|&e| BigUint::from(e)).sum();
    let kernel = powers::load_with(&gpu(), LoadOptions::new().residue_engine(true)).unwrap();
    assert_eq!(kernel.info().residue_batch, Some(1));
    assert_eq!(kernel.run(&exponents, &n).unwrap().get(0), Ok(uint(&BigUint::from(3u32).modpow(&sum, &n.into()))));
}

#[test]
fn a_combining_function_may_be_a_method_take_a_table_or_see_errors() {
    assert_outputs!(sum<F>: (&[F::from(100); 70]) == [F::from(31)]);
    assert_outputs!(records: (&[2, 1, 5, 3]) == [2, 2, 5, 5]);
    assert_outputs!(least: (&[4, 2, 3].map(U::from)) == [U::from(2)]);
    assert_outputs!(by_table: (7, &[0, 1, 1, 0]) == [1]);
    assert_outputs!(caught: (&[6, 3, 0, 1]) == [Ok(10), Ok(30), Err(ArithError::DivideByZero), Err(ArithError::DivideByZero)]);
}

fn failure<T>(outcome: Result<T, Error>) -> (usize, ArithError, &'static str) {
    match outcome.err() {
        Some(Error::Arithmetic { instance, error, operation, .. }) => (instance, error, operation),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_lowest_failing_instance_is_reported_and_all_others_run() {
    let mut divisors = vec![3; 3000];
    (divisors[2999], divisors[700], divisors[701]) = (0, 0, 0);
    let (lowest, streaming) = ((700, ArithError::DivideByZero, "/"), Streaming::new().chunk_size(256));
    on_each_device!(kernel: divided => {
        let mut quotients = vec![0; 3000];
        assert_eq!(failure(kernel.run(&divisors, &mut quotients)), lowest);
        assert!(quotients.iter().zip(&divisors).all(|(&quotient, &divisor)| quotient == if divisor == 0 { 0 } else { 20 }));
        assert_eq!(kernel.run(&[1], &mut [0]).unwrap().to_vec().unwrap(), [(5, 0)]);
    });
    on_each_device!(kernel: divided_prefixes => {
        assert_eq!(failure(kernel.run(&divisors)), lowest);
        assert_eq!(failure(kernel.run_streamed(&streaming, &divisors)), lowest);
    });
    on_each_device!(kernel: inverses => {
        // An instance's own failure comes before any of the combining function.
        assert_eq!(failure(kernel.run(&divisors[..800], &U::ZERO)), lowest);
        assert_eq!(failure(kernel.run_streamed(&streaming, &divisors[..800], &U::ZERO)), lowest);
        let error = kernel.run(&divisors[..100], &U::ZERO).unwrap_err();
        assert!(error.to_string().contains("in `times`, called at"), "{error}");
        assert_eq!(failure(Err::<(), _>(error)), (1, ArithError::DivideByZero, "mul_mod"));
        assert_eq!(kernel.run(&[3], &U::ZERO).unwrap().to_vec().unwrap(), [U::from(20)]);
    });
    on_each_device!(kernel: line_bins => {
        let outcome = kernel.run(4, &[3, 0, 4, u32::MAX, 1], &[0; 5]);
        assert_eq!(failure(outcome), (2, ArithError::IndexOutOfBounds, "reduce_by_key"));
    });
}

#[test]
fn chunks_on_several_devices_give_the_same() {
    let words = words(1500);
    let (lines, keys) = (lines_of(&words), Vec::from_iter(words.iter().map(|word| word % 400)));
    let (expected, other) = (
        prefixes(&lines, then),
        if is_simulated() {
            gpu();
            Device::cuda(1).unwrap()
        } else {
            Device::cpu()
        },
    );
    for (device, chunk_size) in devices().into_iter().flat_map(|device| [(device.clone(), 97), (device, 5000)]) {
        let streaming = Streaming::new().chunk_size(chunk_size).also_on(&other).also_on(&Device::cpu());
        let (total, by_key) = (lines::load(&device).unwrap(), line_bins::load(&device).unwrap());
        assert_eq!(total.run_streamed(&streaming, &words).unwrap(), last(&expected));
        assert_eq!(line_prefixes::load(&device).unwrap().run_streamed(&streaming, &words).unwrap(), expected);
        assert_eq!(by_key.run_streamed(&streaming, 400, &keys, &words).unwrap(), bins(400, &keys, &lines, then));
        assert_eq!(total.run_streamed(&streaming, &[]).unwrap(), []);
        assert_eq!(by_key.run_streamed(&streaming, 2, &[], &[]).unwrap(), [None; 2]);
    }
}

fn filled<T: Element>(device: &Device, value: T, len: usize) -> limbfuse::Buffer<T> {
    device.upload(&vec![value; len]).unwrap()
}

#[test]
fn results_go_into_room_of_the_right_length() {
    for device in devices() {
        let (total, by_key) = (lines::load(&device).unwrap(), line_bins::load(&device).unwrap());
        let (mut totals, mut table) = (filled(&device, (9, 9), 3), filled(&device, Some((9, 9)), 2));
        let first = total.enqueue(&[1, 1], &mut totals.slice_mut(1..2).unwrap()).unwrap();
        by_key.enqueue(2, &[1], &[4], &mut table).unwrap().wait().and(first.wait()).unwrap();
        assert_eq!(totals.to_vec().unwrap(), [(9, 9), (25, 1), (9, 9)]);
        assert_eq!(table.to_vec().unwrap(), [None, Some((11, 0))]);
        let mut on_host = [Some((9, 9))];
        by_key.run_into(1, &[0; 0], &[0; 0], &mut on_host).unwrap();
        assert_eq!(on_host, [None]);
        let refusal = total.run_into(&[1], &mut totals).unwrap_err();
        assert_eq!(refusal.to_string(), "`out` has 3 elements, but this run gives 1");
        assert!(matches!(by_key.run(usize::MAX, &[0], &[0]), Err(Error::InvalidArgument(_))));
    }
}

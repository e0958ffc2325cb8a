//! Operations on secrets give num-bigint's values, and in the simulator one trace for all secrets.

use std::process::Command;

use libloading::Library;
use limbfuse::{
    ArithError, BigUint, Descriptor, Device, Error, LoadOptions, Secret, Streaming, Uint, Unsigned, bigint_kernel,
};
use limbfuse_tests::inputs::{ones, uint, values};
use limbfuse_tests::{Powers, gpu, is_simulated, simulator_library};
use num_integer::Integer;
use zeroize::{Zeroize, Zeroizing};

use crate::{assert_outputs, on_each_device};

mod imported {
    limbfuse::bigint_kernel! {
        pub fn raised<U: Unsigned>(x: U, d: &Secret<U>, n: &U) -> Secret<U> { x.pow_mod(d, n) }
    }
}

bigint_kernel! {
    use imported::raised;

    type U256 = Uint<256>;

    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    struct Folding(U256);
    #[modulus = 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f]
    struct NearPower(U256);

    #[kernel]
    fn linear<U: Unsigned>(a: Secret<U>, b: Secret<U>, choices: &[U; 2]) -> [Secret<U>; 24] {
        let (mut low, mut high, (sum, carry)) = (a, b, a.overflowing_add(b));
        swap_if(b < a, &mut low, &mut high);
        let (word, long) = (b.to_u32(), b.to_u64());
        [
            sum, U::from(carry), a - b, a.wrapping_neg(), !a & b | a ^ 5, a << 33, a >> 7, (a * b).lo, (a * b).hi, a.square().hi,
            3 * a + word, low, high, a.min(b), select(a >= b, choices[0], choices[1]), U::from(a == b), U::from(a > long),
            U::from((a.compare(b) + 1) as u32), U::from(a.is_zero() | !b.is_odd() & a.bit(40)), U::from(a.count_ones()),
            U::from_le_bytes(a.to_be_bytes()), U::from(a[1] ^ word.wrapping_mul(3) >> 1), U::from(select(word < 9, word, 9)),
            U::from(a.to_le_bytes()[2] as u32),
        ]
    }

    #[kernel]
    fn modular<U: Unsigned>(a: Secret<U>, b: Secret<U>, m: Secret<U>) -> [(Secret<U>, Secret<bool>); 11] {
        let (n, is_odd) = MontgomeryModulus::new(m);
        let (x, y) = (a.to_montgomery(&n), b.to_montgomery(&n));
        [
            a.modulo(m), a.mul_mod(b, m), a.add_mod(b, m), a.sub_mod(b, m), a.pow_mod(b, m), a.inv_mod_odd(m),
            (a.pow_mod(b.to_u32(), &n), is_odd),
            (x.mul_montgomery(y, &n).add_mod(x.square_montgomery(&n), &n).sub_mod(y, &n).from_montgomery(&n), is_odd),
            (x.pow_montgomery(b.to_u64(), &n).from_montgomery(&n), is_odd),
            Wide::new(a, b).modulo(m),
            Wide::new(a, b).reduce_montgomery(&n),
        ]
    }

    #[kernel]
    fn remainder<U: Unsigned>(lo: Secret<U>, hi: Secret<U>, m: Secret<U>) -> [U; 2] {
        [lo.modulo(m).0.declassify(), Wide::new(lo, hi).modulo(m).0.declassify()]
    }

    fn cube<T: Mul<Output = T>>(x: T) -> T { x * x * x }

    #[kernel]
    fn in_field<F: Field>(a: Secret<F::Uint>, b: Secret<F::Uint>) -> ([Secret<F::Uint>; 4], Secret<bool>) {
        let (x, y) = (F::new(a), F::new(b));
        let (inverse, exists) = x.inv();
        ([(cube(x) - y.square() + 1).value(), (-y.double()).value(), x.pow(b).value(), inverse.value()], exists)
    }

    #[kernel]
    fn scalars(a: Secret<u128>, b: Secret<u128>, rows: &[[u64; 300]; 2]) -> [Secret<u128>; 6] {
        let (x, y, row) = (a as i64, b as i64, select(a < b, rows[0], rows[1]));
        [a * b + (a >> 70), (a <= b) as u128 * b, (x < y) as u128, (-x >> 3) as u128, (a as u8 - b as u8) as u128, row[299] as u128]
    }

    #[kernel] fn sign(message: U256, d: &Secret<U256>, n: &U256) -> U256 { raised(message, d, n).declassify() }
    #[kernel] fn sign_openly(message: U256, d: &U256, n: &U256) -> U256 { message.pow_mod(d, n) }

    struct Key { d: U256, digits: [u8; 2] }
    struct Pair { x: Secret<u64>, y: [Secret<bool>; 1] }
    const MASK: Secret<u64> = Secret::new(6) + 1;

    #[kernel]
    fn parts(key: Secret<Key>, pair: &mut Pair) -> (Secret<U256>, bool) {
        let mut other = Pair { x: MASK, y: [Secret::new(false)] };
        swap_if(key.digits[1] == 2, pair, &mut other);
        pair.x += key.digits.len() as u64;
        *pair = select(other.y[0], *pair, other);
        (key.d * 2, (key == key).declassify())
    }

    #[kernel(reduce = Add::add)] fn total(x: Secret<U256>, offset: &Secret<U256>) -> Secret<U256> { x + offset }
}

mod shadowed {
    limbfuse::bigint_kernel! {
        pub struct Secret { pub value: u32 }
        #[kernel] pub fn opens(own: Secret) -> bool { own.value == 1 }
    }
}

/// Operands and a modulus, with the ends of each range and the moduli that a check refuses.
fn cases<U: Descriptor>() -> Vec<[U; 3]> {
    let (top, random) = (BigUint::from(1u32) << U::BITS, values::<U>(8, 9));
    let mut all = Vec::from_iter(
        random.chunks(3).map(|three| [three[0].into(), three[1].into(), three[2].into() | BigUint::from(1u32)]),
    );
    all.extend([[0u32, 0, 0], [0, 0, 1], [6, 6, 9], [3, 5, 8], [2, 0, 7]].map(|case| case.map(BigUint::from)));
    all.extend([[2u32, 3, 1], [1, 1, 1], [1, 2, 2]].map(|case| case.map(|gap| &top - gap)));
    all.iter().map(|case| case.each_ref().map(uint)).collect()
}

fn linear_values(a: &BigUint, b: &BigUint, bits: u32) -> Vec<BigUint> {
    let (top, small) = (BigUint::from(1u32) << bits, |value: u32| BigUint::from(value));
    let (limb, flag) =
        (|x: &BigUint, at: usize| x.iter_u32_digits().nth(at).unwrap_or(0), |holds: bool| small(holds.into()));
    let (word, long, mut bytes) = (limb(b, 0), b % (BigUint::from(1u32) << 64), a.to_bytes_le());
    bytes.resize(bits as usize / 8, 0);
    let all = [
        a + b,
        (a + b) >> bits,
        &top + a - b,
        &top - a,
        (&top - 1u32 - a) & b | a ^ small(5),
        a << 33,
        a >> 7,
        a * b,
        (a * b) >> bits,
        (a * a) >> bits,
        a * 3u32 + word,
        a.min(b).clone(),
        a.max(b).clone(),
        a.min(b).clone(),
        small(if a >= b { 10 } else { 20 }),
        flag(a == b),
        flag(*a > long),
        small((a.cmp(b) as i32 + 1) as u32),
        flag(a.bits() == 0 || b.is_even() && a.bit(40)),
        a.count_ones().into(),
        BigUint::from_bytes_be(&bytes),
        small(limb(a, 1) ^ word.wrapping_mul(3) >> 1),
        small(word.min(9)),
        bytes[2].into(),
    ];
    all.map(|value| value % &top).into()
}

fn modular_values(a: &BigUint, b: &BigUint, m: &BigUint, bits: u32) -> Vec<(BigUint, bool)> {
    let (one, low) = (BigUint::from(1u32), |bits: u32| b % (BigUint::from(1u32) << bits));
    let (is_positive, is_reduced, wide, n) =
        (*m >= one, a < m && b < m, (b << bits) + a, if m.is_odd() { m } else { &one });
    let when = |holds: bool, value: &dyn Fn() -> BigUint| (if holds { value() % m } else { BigUint::ZERO }, holds);
    vec![
        when(is_positive, &|| a.clone()),
        when(is_positive, &|| a * b),
        when(is_reduced, &|| a + b),
        when(is_reduced, &|| m + a - b),
        when(m.is_odd(), &|| a.modpow(b, m)),
        when(m.is_odd() && a.gcd(m) == one, &|| a.modinv(m).unwrap()),
        when(m.is_odd(), &|| a.modpow(&low(32), m)),
        when(m.is_odd(), &|| a * b + a * a + m - b % m),
        when(m.is_odd(), &|| a.modpow(&low(64), m)),
        when(is_positive, &|| wide.clone()),
        (if b < n { &wide * (&one << bits).modinv(n).unwrap() % n } else { BigUint::ZERO }, b < n),
    ]
}

fn ask<R>(name: &str, argument: u64) -> R {
    // SAFETY: the library is this workspace's own, and each of its two questions takes at most this argument.
    unsafe { Library::new(simulator_library()).unwrap().get::<extern "C" fn(u64) -> R>(name).unwrap()(argument) }
}

/// The number of different traces among runs on these cases. Only the simulator has any.
fn traces<C>(device: &Device, cases: &[C], run: impl Fn(&C)) -> Option<usize> {
    let take = || (device.is_gpu() && is_simulated()).then(|| ask::<u64>("simulator_take_trace", 0));
    take();
    let all = Vec::from_iter(cases.iter().map(|case| (run(case), take()).1));
    all.into_iter().collect::<Option<std::collections::BTreeSet<u64>>>().map(|different| different.len())
}

pub(crate) fn assert_one_trace<C>(device: &Device, cases: &[C], run: impl Fn(&C)) {
    assert!(matches!(traces(device, cases, run), None | Some(1)), "the trace follows the secrets");
}

fn assert_right_and_even<U: Unsigned>(lanes: u32) {
    for device in [Device::cpu(), gpu()] {
        let options = LoadOptions::new().lanes(lanes);
        let (linear, modular) =
            (linear::<U>::load_with(&device, options).unwrap(), modular::<U>::load_with(&device, options).unwrap());
        assert_one_trace(&device, &cases::<U>(), |case| {
            let ([a, b, m], [x, y, n]) = (case.map(|value| [Secret::new(value)]), case.map(Into::<BigUint>::into));
            let found = linear.run(&a, &b, &[10u32, 20].map(|choice| uint(&choice.into()))).unwrap().get(0).unwrap();
            assert_eq!(
                found.map(|value| value.declassify().into()).as_slice(),
                linear_values(&x, &y, U::BITS),
                "{case:?}"
            );
            let found = modular.run(&a, &b, &m).unwrap().get(0).unwrap();
            let found = found.map(|(value, holds)| (value.declassify().into(), holds.declassify()));
            assert_eq!(found.as_slice(), modular_values(&x, &y, &n, U::BITS), "{case:?}");
        });
    }
}

#[test]
fn one_thread_is_right_and_has_one_trace() {
    assert_right_and_even::<Uint<64>>(1);
    assert_right_and_even::<Uint<384>>(1);
}

#[test]
fn several_lanes_are_right_and_have_one_trace() {
    assert_right_and_even::<Uint<288>>(4);
    assert_right_and_even::<Uint<96>>(32);
}

#[test]
fn remainders_are_right_at_every_length_and_have_one_trace() {
    fn check<U: Unsigned>(lanes: u32) {
        let (device, [low, high]) = (gpu(), [1, 2].map(|seed| values::<U>(seed, 3 * U::BITS as usize)));
        let kernel = remainder::<U>::load_with(&device, LoadOptions::new().lanes(lanes)).unwrap();
        // Those just off a power of two strain the estimate of a digit the most.
        let near = |bits: u32| [ones(bits), ones(bits - 1) + 1u32, low[bits as usize].into() & ones(bits) | ones(1)];
        let moduli = Vec::from_iter((1..=U::BITS).flat_map(near).map(|modulus| uint::<U>(&modulus)));
        let reversed = Vec::from_iter(moduli.iter().rev().copied());
        assert_one_trace(&device, &[[&low, &high, &moduli], [&reversed, &reversed, &reversed]], |case| {
            let [lo, hi, m] = case.map(|values| Vec::from_iter(values.iter().copied().map(Secret::new)));
            for (at, found) in kernel.run(&lo, &hi, &m).unwrap().to_vec().unwrap().into_iter().enumerate() {
                let [lo, hi, m] = case.map(|values| -> BigUint { values[at].into() });
                assert_eq!(found.map(Into::into), [&lo % &m, (lo + (hi << U::BITS)) % m]);
            }
        });
    }
    check::<Uint<32>>(1);
    check::<Uint<224>>(1);
    check::<Uint<160>>(2);
}

#[test]
fn scalars_are_right_and_have_one_trace() {
    for device in [Device::cpu(), gpu()] {
        let kernel = scalars::load(&device).unwrap();
        assert_one_trace(&device, &cases::<Uint<128>>(), |case| {
            let [a, b, _] = case.map(|value| u128::try_from(BigUint::from(value)).unwrap());
            let found =
                kernel.run(&[Secret::new(a)], &[Secret::new(b)], &[[1; 300], [2; 300]]).unwrap().get(0).unwrap();
            let (x, y) = (a as i64, b as i64);
            let expected = [
                a.wrapping_mul(b).wrapping_add(a >> 70),
                u128::from(a <= b) * b,
                (x < y).into(),
                (x.wrapping_neg() >> 3) as u128,
                (a as u8).wrapping_sub(b as u8).into(),
                if a < b { 1 } else { 2 },
            ];
            assert_eq!(found.map(Secret::declassify), expected);
        });
    }
}

#[test]
fn a_field_is_right_and_has_one_trace() {
    fn check<F: limbfuse::Field<Uint = U256>>(device: &Device, lanes: u32) {
        let (kernel, p) =
            (in_field::<F>::load_with(device, LoadOptions::new().lanes(lanes)).unwrap(), BigUint::from(F::MODULUS));
        assert_one_trace(device, &cases::<U256>(), |&[a, b, _]| {
            let (found, exists) = kernel.run(&[Secret::new(a)], &[Secret::new(b)]).unwrap();
            let (x, y, inverse) = (BigUint::from(a), BigUint::from(b) % &p, BigUint::from(a).modinv(&p));
            assert_eq!(exists.get(0).unwrap().declassify(), inverse.is_some());
            let expected = [
                x.pow(3) + &p * &p - &y * &y + 1u32,
                (&p - y) * 2u32,
                x.modpow(&b.into(), &p),
                inverse.unwrap_or_default(),
            ];
            assert_eq!(
                found.get(0).unwrap().map(|value| BigUint::from(value.declassify())),
                expected.map(|value| value % &p)
            );
        });
    }
    for (device, lanes) in [(Device::cpu(), 1), (gpu(), 1), (gpu(), 2)] {
        check::<Folding>(&device, lanes);
        check::<NearPower>(&device, lanes);
    }
}

/// Runs the test here, or with the simulator in a process of its own.
fn in_the_simulator(name: &str, test: impl FnOnce()) {
    if is_simulated() {
        return test();
    }
    let status = Command::new(std::env::current_exe().unwrap()).arg(name).env_remove("LIMBFUSE_TEST_GPU").status();
    assert!(status.unwrap().success());
}

#[test]
fn the_simulator_sees_the_ordinary_power_leak() {
    in_the_simulator("the_simulator_sees_the_ordinary_power_leak", || {
        let (device, message, n) = (gpu(), [U256::from(7)], U256::MAX);
        let (secret, open) = (sign::load(&device).unwrap(), sign_openly::load(&device).unwrap());
        // The first two differ only in the entry of the table that they read.
        let keys = [U256::MAX, U256::MAX - 1, U256::ONE];
        assert_eq!(traces(&device, &keys, |d| drop(secret.run(&message, &Secret::new(*d), &n).unwrap())), Some(1));
        assert_eq!(traces(&device, &keys, |d| drop(open.run(&message, d, &n).unwrap())), Some(3));
    });
}

#[test]
fn the_simulator_finds_no_secret_left_in_memory() {
    in_the_simulator("the_simulator_finds_no_secret_left_in_memory", || {
        const MARK: u64 = 0x5ec2_e75e_c2e7_1234;
        let (device, watch) = (gpu(), |next: u64| ask::<usize>("simulator_watch", next));
        let (kernel, marked, zero) = (
            total::load(&device).unwrap(),
            Secret::new(U256::from(MARK as u32) + (U256::from((MARK >> 32) as u32) << 32)),
            Secret::new(U256::ZERO),
        );
        let mut batch = vec![zero; 3000];
        batch[0] = marked;
        watch(MARK);
        let sum = kernel.run(&batch, &zero).unwrap();
        assert_eq!(sum.get(0), Ok(marked));
        assert_eq!(watch(MARK), 1, "only the result holds it");
        drop(sum);
        assert_eq!(kernel.run_streamed(&Streaming::new(), &[zero], &marked).unwrap(), [marked]);
        assert_eq!(watch(MARK), 0);
        let staged = sign::load_with(&device, Powers::Residue.options()).unwrap();
        assert_eq!(staged.run(&[U256::ONE], &marked, &7.into()).unwrap().get(0), Ok(U256::ONE));
        assert_eq!(watch(0), 0);
    });
}

#[test]
fn a_public_modulus_is_checked_in_the_open() {
    let key = Zeroizing::new(Secret::new(U256::from(413)));
    assert_outputs!(sign: (&[2790.into()], &key, &3233.into()) == [65.into()]);
    on_each_device!(kernel: sign => assert!(matches!(
        kernel.run(&[2.into()], &key, &10.into()),
        Err(Error::Arithmetic { error: ArithError::MontgomeryEvenModulus, operation: "pow_mod", .. })
    )));
}

#[test]
fn secrets_go_in_structs_and_structs_in_secrets() {
    let pair = |x, y| Pair { x: Secret::new(x), y: [Secret::new(y)] };
    on_each_device!(kernel: parts => {
        let (keys, mut pairs) = ([2, 3].map(|digit| Secret::new(Key { d: 21.into(), digits: [0, digit] })), [pair(1, true); 2]);
        let (doubled, is_same) = kernel.run(&keys, &mut pairs).unwrap();
        assert_eq!((doubled.get(1), is_same.get(1), pairs), (Ok(Secret::new(42.into())), Ok(true), [pair(9, false), pair(7, false)]));
    });
}

#[test]
fn the_host_hides_and_wipes_a_secret() {
    let mut secret = Secret::new([7u32; 3]);
    assert_eq!(format!("{secret:?} {secret:#?}"), "Secret(..) Secret(..)");
    secret.zeroize();
    assert_eq!(secret.declassify(), [0; 3]);
}

#[test]
fn a_type_of_that_name_is_the_users() {
    assert_outputs!(shadowed::opens: (&[shadowed::Secret { value: 1 }]) == [true]);
}

use limbfuse::{BigUint, MontgomeryModulus, bigint_kernel};
use limbfuse_algorithms::number_theory::{FixedBase, Int};
use limbfuse_tests::inputs::{ones, uint, values};
use num_bigint::BigInt;
use num_integer::Integer;
use num_modular::ModularSymbols;
use num_prime::PrimalityUtils;
use num_prime::nt_funcs::{is_prime, next_prime};

use crate::{on_each_device, sized};

bigint_kernel! {
    use limbfuse_algorithms::number_theory::{
        FixedBase, Int, Residue, baillie_psw, extended_gcd, jacobi, miller_rabin, multi_power, sqrt_mod, trial_division,
    };

    type U = Uint<160>;

    #[kernel]
    fn signed(a: Int<160>, b: Int<160>) -> [Int<160>; 12] {
        let (magnitude, rest) = (Int { bits: a.unsigned_abs() }, Int { bits: a.modulo(b.unsigned_abs()) });
        [a + b, a - b, a * b, a / b, a % b, -a, a << 37, a >> 37, a >> 200, a.compare(b).into(), magnitude, rest]
    }

    #[kernel]
    fn euclid(a: U, b: U) -> (U, Int<160>, Int<160>, i32) {
        let (gcd, x, y) = extended_gcd(a, b);
        (gcd, x, y, jacobi(a, b | 1))
    }

    #[kernel] fn root(a: U, prime: U) -> Option<U> { sqrt_mod(a, prime) }
    #[kernel] fn verdicts(n: U, base: U) -> (Option<bool>, bool, bool) { (trial_division(n), miller_rabin(n, base), baillie_psw(n)) }

    #[kernel]
    fn table(base: &U, n: &MontgomeryModulus<U>) -> Residue<U> {
        FixedBase::<3>::entry(Residue::new(U::ONE, n), Residue::new(*base, n), instance())
    }

    #[kernel]
    fn residues(a: U, b: U, n: &MontgomeryModulus<U>, powers: &[Residue<U>]) -> [U; 5] {
        let (one, x, y) = (Residue::new(U::ONE, n), Residue::new(a, n), Residue::new(b, n));
        [
            (x * y + x.square() - y.double()).value(),
            (-x.pow(b)).value(),
            x.inv().unwrap_or(x - x).value(),
            multi_power(one, &[x, y], &[b, a]).value(),
            FixedBase::<3>::power(powers, b).value(),
        ]
    }
}

/// Every pair of the ends of the range and of random numbers of several lengths.
fn pairs() -> (Vec<U>, Vec<U>) {
    let random = values::<U>(1, sized(5, 40)).into_iter().zip([0, 0, 3, 70, 130].into_iter().cycle());
    let mut all = vec![U::ZERO, U::ONE, U::from(6), U::MAX, U::MAX >> 1, U::ONE << 159];
    all.extend(random.map(|(value, shift)| value >> shift));
    all.iter().flat_map(|&a| all.iter().map(move |&b| (a, b))).unzip()
}

fn signed_value(number: Int<160>) -> BigInt {
    BigInt::from(BigUint::from(number.bits)) - (BigInt::from(u8::from(number.bits.bit(159))) << 160)
}

#[test]
fn signed_integers_wrap_as_rust_does() {
    let (left, right) = pairs();
    let pairs = left.into_iter().zip(right).filter(|pair| pair.1 != U::ZERO);
    let (left, right): (Vec<_>, Vec<_>) = pairs.map(|(a, b)| (Int { bits: a }, Int { bits: b })).unzip();
    on_each_device!(device, kernel: signed => {
        for (at, found) in kernel.run(&left, &right).unwrap().to_vec().unwrap().into_iter().enumerate() {
            let (a, b) = (&signed_value(left[at]), &signed_value(right[at]));
            let [magnitude, modulus] = [a, b].map(|value| BigInt::from(value.magnitude().clone()));
            let order = BigInt::from(a.cmp(b) as i32);
            let expected = [a + b, a - b, a * b, a / b, a % b, -a, a << 37, a >> 37, a >> 200, order, magnitude, a.mod_floor(&modulus)];
            let wrapped = |value: BigInt| uint::<U>(value.mod_floor(&(BigInt::from(1) << 160)).magnitude());
            assert_eq!(found.map(|value| value.bits), expected.map(wrapped), "{a} and {b}");
        }
    });
}

#[test]
fn euclid_gives_the_cofactors_and_the_symbol() {
    let (left, right) = pairs();
    on_each_device!(device, kernel: euclid => {
        let (gcds, xs, ys, symbols) = kernel.run(&left, &right).unwrap();
        let (gcds, xs, ys, symbols) = (gcds.to_vec().unwrap(), xs.to_vec().unwrap(), ys.to_vec().unwrap(), symbols.to_vec().unwrap());
        for at in 0..left.len() {
            let [a, b, gcd] = [left[at], right[at], gcds[at]].map(|value| BigInt::from(BigUint::from(value)));
            assert_eq!([&gcd; 2], [&a.gcd(&b), &(&a * signed_value(xs[at]) + &b * signed_value(ys[at]))], "{a} and {b}");
            assert_eq!(symbols[at], a.magnitude().jacobi(&(b.magnitude() | ones(1))).into(), "{a} over {b}");
        }
    });
}

#[test]
fn a_square_has_its_smaller_root() {
    // Their p - 1 have from 0 to 32 factors of two.
    let mut primes = Vec::from([2u64, 3, 5, 17, 97, 65537, 0xffff_ffff_0000_0001].map(BigUint::from));
    primes.extend([ones(127), next_prime(&ones(159), None).unwrap()]);
    let moduli = primes.iter().cloned().chain([1u32, 8, 21, 81, 561, 10201].map(BigUint::from));
    let numbers = Vec::from_iter((0..5).map(U::from).chain(values::<U>(2, sized(8, 200))));
    let (numbers, moduli): (Vec<U>, Vec<U>) =
        moduli.flat_map(|m| numbers.iter().map(move |&a| (a, uint::<U>(&m)))).unzip();
    on_each_device!(device, kernel: root => {
        for (at, found) in kernel.run(&numbers, &moduli).unwrap().to_vec().unwrap().into_iter().enumerate() {
            let (a, p) = (BigUint::from(numbers[at]), BigUint::from(moduli[at]));
            match found.map(BigUint::from) {
                Some(root) => assert!(&root * &root % &p == &a % &p && root * 2u32 <= p, "{a} mod {p}"),
                None => assert!(!primes.contains(&p) || a.jacobi(&p) == -1, "{a} mod {p}"),
            }
        }
    });
}

#[test]
fn prime_tests_agree_with_num_prime() {
    // Strong pseudoprimes to base 2 with no small factor, of which two are squares, and then strong Lucas pseudoprimes.
    let liars =
        [42799u128, 49141, 1093 * 1093, 3511 * 3511, 3215031751, (1 << 64) + 1, 318665857834031151167461, 22499, 40309];
    let runs = [BigUint::ZERO, 10100u32.into(), ones(64), ones(160) - sized(149u32, 1499)];
    let runs = runs.iter().flat_map(|first| (0..sized(150u32, 1500)).map(move |step| first + step));
    let numbers = Vec::from_iter(runs.chain(liars.map(BigUint::from)).map(|n| uint::<U>(&n)));
    let bases = Vec::from_iter([2, 3, 2, 15, 2].map(U::from).into_iter().cycle().take(numbers.len()));
    on_each_device!(device, kernel: verdicts => {
        let (trial, strong, both) = kernel.run(&numbers, &bases).unwrap();
        let (trial, strong, both) = (trial.to_vec().unwrap(), strong.to_vec().unwrap(), both.to_vec().unwrap());
        for (at, n) in numbers.iter().map(|&n| BigUint::from(n)).enumerate() {
            let (base, is_prime) = (BigUint::from(bases[at]), is_prime(&n, None).probably());
            let is_settled = n < 10201u32.into() || (2..100u32).any(|divisor| n.is_multiple_of(&divisor.into()));
            let passes = is_prime || n.is_odd() && n > ones(1) && (base.is_multiple_of(&n) || n.is_sprp(base));
            assert_eq!((trial[at], strong[at], both[at]), (is_settled.then_some(is_prime), passes, is_prime), "{n}");
        }
    });
}

#[test]
fn residues_and_powers_agree_with_num_bigint() {
    let ((left, right), n, base) = (pairs(), ones(160) - 2u32, ones(77));
    let modulus = MontgomeryModulus::new(uint::<U>(&n)).unwrap();
    on_each_device!(device, kernel: residues => {
        let powers = table::load(&device).unwrap().run(FixedBase::<3>::table_len(U::BITS), &uint(&base), &modulus).unwrap();
        for (at, found) in kernel.run(&left, &right, &modulus, &powers).unwrap().to_vec().unwrap().into_iter().enumerate() {
            let (a, b) = (&BigUint::from(left[at]), &BigUint::from(right[at]));
            let (power, inverse) = (a.modpow(b, &n), a.modinv(&n).unwrap_or_default());
            let expected = [a * b + a * a + (&n * 2u32 - b) * 2u32, &n - &power, inverse, power * b.modpow(a, &n), base.modpow(b, &n)];
            assert_eq!(found.map(BigUint::from), expected.map(|value| value % &n), "{a} and {b}");
        }
    });
}

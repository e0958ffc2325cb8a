#![allow(unexpected_cfgs, reason = "arkworks' derive tests a feature of its own")]

use ark_ff::{AdditiveGroup, Field, Fp64, MontBackend, MontConfig};
use limbfuse::bigint_kernel;

use crate::{on_each_device, random_elements};

#[derive(MontConfig)]
#[modulus = "18446744069414584321"]
#[generator = "7"]
pub struct GoldilocksConfig;
pub type ArkGoldilocks = Fp64<MontBackend<GoldilocksConfig, 1>>;

#[derive(MontConfig)]
#[modulus = "2013265921"]
#[generator = "31"]
pub struct BabyBearConfig;
pub type ArkBabyBear = Fp64<MontBackend<BabyBearConfig, 1>>;

bigint_kernel! {
    use limbfuse_algorithms::curves::bn254::Fq2;
    use limbfuse_algorithms::fields::{AnyField, BabyBear, BabyBear4, Goldilocks, Goldilocks2, Quadratic, batch_inverse};

    fn formulas<T: AnyField>(x: T, y: T) -> [T; 3] {
        [x * y, (-x).squared() + y.doubled() - x, x.inverse().unwrap_or(T::zero())]
    }

    #[kernel]
    fn goldilocks([a, b, c, d]: [Goldilocks; 4]) -> [[Goldilocks; 2]; 3] {
        let [p, q, r] = formulas(Goldilocks2 { c0: a, c1: b }, Goldilocks2 { c0: c, c1: d });
        [[p.c0, p.c1], [q.c0, q.c1], [r.c0, r.c1]]
    }

    fn tower(w: &[BabyBear]) -> BabyBear4 { Quadratic { c0: Quadratic { c0: w[0], c1: w[2] }, c1: Quadratic { c0: w[1], c1: w[3] } } }
    fn flat(x: BabyBear4) -> [BabyBear; 4] { [x.c0.c0, x.c1.c0, x.c0.c1, x.c1.c1] }

    #[kernel]
    fn baby_bear(parts: [BabyBear; 8]) -> [[BabyBear; 4]; 3] {
        let [p, q, r] = formulas(tower(&parts[..4]), tower(&parts[4..]));
        [flat(p), flat(q), flat(r)]
    }

    #[kernel] fn inverses(values: &mut [Fq2; 5]) { batch_inverse(values) }
}

/// `found` has the results of `formulas` for polynomials modulo w^degree - `wrap`, whose coefficients are the parts.
fn assert_formulas<A: Field>(degree: usize, wrap: u32, parts: &[A], found: &[A]) {
    let product = |x: &[A], y: &[A]| {
        let term = |k: usize, i: usize| x[i] * y[(degree + k - i) % degree] * A::from(if i > k { wrap } else { 1 });
        Vec::from_iter((0..degree).map(|k| (0..degree).map(|i| term(k, i)).sum::<A>()))
    };
    for (given, found) in parts.chunks(2 * degree).zip(found.chunks(3 * degree)) {
        let ((x, y), found) = (given.split_at(degree), Vec::from_iter(found.chunks(degree)));
        assert_eq!(found[0], product(x, y));
        assert_eq!(found[1], Vec::from_iter((0..degree).map(|k| product(x, x)[k] + y[k].double() - x[k])));
        assert_eq!(product(found[2], x), Vec::from_iter((0..degree).map(|k| A::from(k == 0))));
    }
}

#[test]
fn extensions_multiply_as_polynomials() {
    let (long, short) = (random_elements::<ArkGoldilocks>(1, 80), random_elements::<ArkBabyBear>(2, 160));
    on_each_device!(device, kernel: goldilocks => {
        let found = kernel.run(&device.upload_arkworks(&long).unwrap().into_arrays().unwrap()).unwrap();
        assert_formulas(2, 7, &long, &found.into_flattened().into_flattened().to_arkworks().unwrap());
    });
    on_each_device!(device, kernel: baby_bear => {
        let found = kernel.run(&device.upload_arkworks(&short).unwrap().into_arrays().unwrap()).unwrap();
        assert_formulas(4, 11, &short, &found.into_flattened().into_flattened().to_arkworks().unwrap());
    });
}

#[test]
fn a_batch_is_inverted_around_its_zeros() {
    let mut values = random_elements::<ark_bn254::Fq2>(3, 20);
    [0, 7, 9, 10, 11, 12, 13, 14].into_iter().for_each(|at| values[at] = AdditiveGroup::ZERO);
    let expected = Vec::from_iter(values.iter().map(|value| value.inverse().unwrap_or_default()));
    on_each_device!(device, kernel: inverses => {
        let mut batch = device.upload_arkworks(&values).unwrap().into_arrays().unwrap();
        kernel.run(&mut batch).unwrap();
        assert_eq!(batch.into_flattened().to_arkworks(), Ok(expected.clone()));
    });
}

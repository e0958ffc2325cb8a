//! When the tensor cores are used, and the state that their engine keeps between operations.

use limbfuse::{BigUint, Device, LoadOptions, MontgomeryModulus, Uint, Unsigned, bigint_kernel};
use limbfuse_tests::gpu;
use limbfuse_tests::inputs::{ones, uint, values};

bigint_kernel! {
    type Narrow = Uint<2048>;
    type Broad = Uint<3040>;

    /// Changes the width and the modulus at every step.
    #[kernel]
    fn alternate(x: Narrow, p: Narrow, q: Narrow, n: Broad) -> ([Narrow; 2], Broad) {
        let (moduli, n) = ([MontgomeryModulus::new(p), MontgomeryModulus::new(q)], MontgomeryModulus::new(n));
        let mut residues = [x.to_montgomery(&moduli[0]), x.to_montgomery(&moduli[1])];
        let mut broad = x.widen::<Broad>().to_montgomery(&n);
        for step in 0..6 {
            residues[step % 2] = residues[step % 2].square_montgomery(&moduli[step % 2]);
            if step % 3 == 2 {
                broad = broad.square_montgomery(&n);
            }
        }
        ([residues[0].from_montgomery(&moduli[0]), residues[1].from_montgomery(&moduli[1])], broad.from_montgomery(&n))
    }

    #[kernel]
    fn power<U: Unsigned>(x: U, m: MontgomeryModulus<U>) -> U {
        x.pow_mod(3, &m)
    }

    #[kernel]
    fn long_power<U: Unsigned>(x: U, e: U, m: U) -> U {
        x.pow_mod(e, m)
    }

    #[kernel]
    fn product(a: Narrow, b: Narrow) -> Wide<Narrow> {
        a * b
    }

    #[kernel]
    fn reduced_product(a: Narrow, b: Narrow, m: Narrow) -> Narrow {
        a.mul_mod(b, m)
    }
}

#[test]
fn both_engines_follow_changes_of_width_and_modulus() {
    let odd = |value: BigUint| value | BigUint::from(1u32);
    let [x, p, q] = [1, 2, 3].map(|seed| {
        values::<Narrow>(seed, 40).into_iter().map(|value| uint(&odd(value.into()))).collect::<Vec<Narrow>>()
    });
    let n: Vec<Broad> = values::<Broad>(4, 40).into_iter().map(|value| uint(&odd(value.into()))).collect();
    let power = |at: usize, exponent: u32, modulus: BigUint| BigUint::from(x[at]).modpow(&exponent.into(), &modulus);
    for (options, tensor_cores) in [(LoadOptions::new(), true), (LoadOptions::new().without_tensor_cores(), false)] {
        let kernel = alternate::load_with(&gpu(), options.lanes(32)).unwrap();
        assert_eq!(kernel.info().tensor_cores, tensor_cores);
        let (narrow, broad) = kernel.run(&x, &p, &q, &n).unwrap();
        for (at, found) in narrow.to_vec().unwrap().into_iter().zip(broad.to_vec().unwrap()).enumerate() {
            assert_eq!(
                found,
                ([p[at], q[at]].map(|m| uint(&power(at, 8, m.into()))), uint(&power(at, 4, n[at].into())))
            );
        }
    }
}

#[test]
fn the_widest_factors_keep_their_largest_column_sums() {
    type U = Uint<16384>;
    let (m, kernel) = (ones(16384), power::<U>::load(&gpu()).unwrap());
    let moduli = [MontgomeryModulus::new(uint(&m)).unwrap(), bytemuck::Zeroable::zeroed()];
    // The second modulus is not one, and only has to let the kernel end.
    let found = kernel.run(&[uint(&(&m - 2u32)); 2], &moduli).unwrap().to_vec().unwrap();
    assert_eq!((found[0], kernel.info().tensor_cores), (uint(&(m - 8u32)), true));
}

fn assert_cubes<U: Unsigned>() {
    let x = [values::<U>(5, 5), vec![uint(&(ones(U::BITS) - 1u32))]].concat();
    let m: Vec<BigUint> =
        values::<U>(6, 5).into_iter().map(Into::into).chain([ones(U::BITS)]).map(|m| m | ones(1)).collect();
    let moduli: Vec<_> = m.iter().map(|m| MontgomeryModulus::new(uint(m)).unwrap()).collect();
    let expected: Vec<U> = x.iter().zip(&m).map(|(&x, m)| uint(&(Into::<BigUint>::into(x).pow(3) % m))).collect();
    assert_eq!(power::<U>::load(&gpu()).unwrap().run(&x, &moduli).unwrap().to_vec().unwrap(), expected);
}

#[test]
fn products_in_parts_cover_odd_tiles_and_padding() {
    assert_cubes::<Uint<12320>>();
    assert_cubes::<Uint<15360>>();
    assert_cubes::<Uint<15392>>();
}

#[test]
fn sliding_windows_cross_every_run_of_zeros() {
    type U = Uint<1056>;
    let spaced = |gap: u32| (0..6).fold(BigUint::ZERO, |e, _| (e << (gap + 2)) + 3u32);
    let mut exponents: Vec<BigUint> = (23..36).chain([0, 63, 64, 150]).map(spaced).collect();
    exponents.extend([31, 32, 33, 96, 97, 449].into_iter().flat_map(|bits| [ones(bits), ones(bits - 1) + 1u32]));
    let (x, m) = (ones(1056) / 7u32, ones(1056));
    let operands: Vec<U> = exponents.iter().map(uint).collect();
    let kernel = long_power::<U>::load_with(&gpu(), LoadOptions::new().lanes(32)).unwrap();
    let found = kernel.run(&vec![uint(&x); operands.len()], &operands, &vec![uint(&m); operands.len()]).unwrap();
    assert_eq!(found.to_vec().unwrap(), exponents.iter().map(|e| uint(&x.modpow(e, &m))).collect::<Vec<U>>());
}

#[test]
fn auto_weighs_the_heaviest_work() {
    type U = Uint<1536>;
    let kernels =
        [long_power::<U>::precompile, power::<U>::precompile, product::precompile, reduced_product::precompile];
    assert_eq!(kernels.map(|compile| compile("sm_90", LoadOptions::new()).unwrap().lanes), [32, 4, 32, 4]);
}

#[test]
fn auto_avoids_pairs_of_lanes_only_for_wide_products() {
    let few = LoadOptions::new().batch_size(16_000);
    let kernels = [power::<Uint<256>>::precompile, power::<Uint<768>>::precompile];
    assert_eq!(kernels.map(|compile| compile("sm_90", few).unwrap().lanes), [2, 4]);
}

#[test]
fn auto_takes_them_only_where_they_exist_and_fit() {
    let choice = |architecture, options| {
        power::<Narrow>::precompile(architecture, options).map(|info| (info.lanes, info.tensor_cores)).unwrap()
    };
    assert_eq!(choice("sm_90", LoadOptions::new()), (32, true));
    assert_eq!(choice("sm_75", LoadOptions::new()), (4, false));
    assert_eq!(choice("sm_90", LoadOptions::new().block_size(1024)), (4, false));
    assert!(!power::<Narrow>::load(&Device::cpu()).unwrap().info().tensor_cores);
}

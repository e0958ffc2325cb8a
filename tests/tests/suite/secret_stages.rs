//! Powers of secrets on the residue engine: right for any modulus, with one trace, and only where the code shows one modulus.

use limbfuse::{BigUint, LoadOptions, Loadable, Secret, Uint, Unsigned, bigint_kernel};
use limbfuse_tests::conformance::awkward_moduli;
use limbfuse_tests::inputs::{ones, uint, values};
use limbfuse_tests::{Powers, gpu, is_simulated};
use num_integer::Integer;

use crate::secrets::assert_one_trace;

bigint_kernel! {
    type N = Uint<64>;

    #[kernel]
    fn power<U: Unsigned, E: Unsigned>(base: Secret<U>, exponent: Secret<E>, modulus: &Secret<U>) -> U {
        base.pow_mod(exponent, modulus).0.declassify()
    }

    fn raise(x: N, m: Secret<N>) -> N { x.pow_mod(70_000, m).0.declassify() }

    #[kernel]
    fn in_step(x: N, keys: &[Secret<N>; 2]) -> [N; 4] {
        if x == 3 {
            return [3; 4];
        }
        let (ring, _) = MontgomeryModulus::new(keys[0] + 2);
        let in_form = x.to_montgomery(&ring).pow_montgomery(70_000, &ring).from_montgomery(&ring);
        [raise(x, keys[0]), raise(x, keys[1]), in_form.declassify(), x.pow_mod(70_000, x + 5)]
    }

    #[kernel]
    fn at_two_places(x: N, keys: &[Secret<N>; 2]) -> N {
        (if x.is_odd() { x.pow_mod(70_000, keys[1]) } else { x.pow_mod(70_000, keys[0]) }).0.declassify()
    }

    /// So long that the compiler cuts it into pieces.
    #[kernel]
    fn in_pieces(x: N, keys: &[Secret<N>; 2]) -> N {
        let 4.. = x.to_u32() else { return 0 };
        let mut sum = raise(x, keys[0]) + raise(x, keys[1]);
        #[unroll]
        for _ in 0..1000 {
            sum = sum.mul_low(sum) + x;
        }
        sum
    }

    // Each of the rest has one power, which two moduli can reach at once.
    #[kernel]
    fn by_branch(x: N, keys: &[Secret<N>; 2]) -> N { if x.is_odd() { raise(x, keys[1]) } else { raise(x, keys[0]) } }
    #[kernel]
    fn by_index(x: N, keys: &[Secret<N>; 2]) -> N { raise(x, keys[x.to_u32() % 2]) }
    #[kernel]
    fn by_choice(x: N, keys: &[Secret<N>; 2]) -> N { raise(x, if x.is_odd() { keys[1] } else { keys[0] }) }

    fn own(keys: &[Secret<N>; 2]) -> Secret<N> { keys[instance() % 2] }
    #[kernel]
    fn by_instance(x: N, keys: &[Secret<N>; 2]) -> N { raise(x, own(keys)) }

    #[kernel]
    fn by_assignment(x: N, keys: &[Secret<N>; 2]) -> N {
        let mut both = *keys;
        both.swap(0, x.to_u32() as usize % 2);
        raise(x, both[0])
    }

    fn unless(skips: bool, x: N, m: Secret<N>) -> N {
        if skips {
            return 0;
        }
        raise(x, m)
    }
    #[kernel]
    fn by_return(x: N, keys: &[Secret<N>; 2]) -> N { unless(x.is_odd(), x, keys[0]) + unless(!x.is_odd(), x, keys[1]) }
}

fn assert_right_and_even<U: Unsigned, E: Unsigned>(powers: Powers, count: usize, moduli: &[BigUint]) {
    let device = gpu();
    let kernel = power::<U, E>::load_with(&device, powers.options()).unwrap();
    assert_eq!(kernel.info().residue_batch, Some(1), "{}", kernel.info().reason);
    assert_one_trace(&device, &Vec::from_iter((0..).zip(moduli)), |&(seed, modulus)| {
        let (mut bases, mut exponents) = (values::<U>(seed, count), values::<E>(seed + 100, count));
        (bases[0], exponents[1]) = (uint(&ones(U::BITS)), uint(&(ones(E::BITS) * (seed % 2))));
        let found = kernel.run(&hidden(&bases), &hidden(&exponents), &Secret::new(uint(modulus))).unwrap();
        for (at, found) in found.to_vec().unwrap().into_iter().enumerate().filter(|(at, _)| *at < 9 || at % 997 == 0) {
            let (base, exponent): (BigUint, BigUint) = (bases[at].into(), exponents[at].into());
            let expected = if modulus.is_odd() { base.modpow(&exponent, modulus) } else { BigUint::ZERO };
            assert_eq!(found.into(), expected, "instance {at}, modulo {modulus:x}");
        }
    });
}

fn hidden<T: Copy>(values: &[T]) -> Vec<Secret<T>> {
    values.iter().copied().map(Secret::new).collect()
}

#[test]
fn any_modulus_is_right_and_has_one_trace() {
    // The simulator has one form, and takes as long for one job as for a block of them.
    let (forms, count) = if is_simulated() { (1, 3) } else { (2, 300) };
    for &powers in &Powers::RESIDUE_FORMS[..forms] {
        assert_right_and_even::<Uint<544>, Uint<32>>(powers, count, &awkward_moduli(544));
        assert_right_and_even::<Uint<672>, Uint<64>>(powers, count, &awkward_moduli(672)[2..5]);
    }
}

/// The last width has the tightest bounds, and its matrices pass through a ring.
#[test]
fn the_widest_powers_are_right() {
    let (forms, count, moduli) = if is_simulated() { (1, 2, 3..4) } else { (2, 40_000, 0..6) };
    for &powers in &Powers::RESIDUE_FORMS[..forms] {
        assert_right_and_even::<Uint<3168>, Uint<32>>(powers, count, &awkward_moduli(3168)[moduli.clone()]);
    }
    let wider = power::<Uint<3200>, Uint<32>>::load_with(&gpu(), LoadOptions::new().residue_engine(true)).unwrap();
    assert!(wider.info().reason.ends_with("for secrets it ends at 3168 bits"), "{}", wider.info().reason);
}

#[test]
fn only_powers_with_one_modulus_go_there() {
    let (device, options, moduli) = (gpu(), Powers::Residue.options(), [1_000_003u64, 0xffff_ffff_0000_0001]);
    let (xs, keys) = ([2u32, 3, 4, 5].map(N::from), moduli.map(|m| Secret::new(uint::<N>(&m.into()))));
    let raised = |x: u64, m: u64| uint::<N>(&BigUint::from(x).modpow(&70_000u32.into(), &m.into()));

    let kernel = in_step::load_with(&device, options).unwrap();
    assert_eq!(kernel.info().residue_batch, Some(1));
    let all_four =
        |x| if x == 3 { [3.into(); 4] } else { [moduli[0], moduli[1], moduli[0] + 2, x + 5].map(|m| raised(x, m)) };
    assert_eq!(kernel.run(&xs, &keys).unwrap().to_vec().unwrap(), [2, 3, 4, 5].map(all_four));

    macro_rules! assert_staged {
        ($($name:ident $is_staged:literal),*) => {$(
            let kernel = $name::load_with(&device, options).unwrap();
            let reason = &kernel.info().reason;
            assert_eq!(!reason.contains("only if the modulus"), $is_staged, "{}: {reason}", stringify!($name));
            let expected = [2, 3, 4, 5].map(|x| raised(x, moduli[x as usize % 2]));
            assert_eq!(kernel.run(&xs, &keys).unwrap().to_vec().unwrap(), expected);
        )*};
    }
    assert_staged!(at_two_places true, by_branch false, by_index false, by_choice false);
    assert_staged!(by_instance false, by_assignment false, by_return false);
}

#[test]
fn a_long_kernel_goes_there_too() {
    assert!(in_pieces::CUDA_SOURCE.matches("__noinline__").count() > 1);
    assert_eq!(in_pieces::__definition().stages.unwrap().are_secret, [true]);
}

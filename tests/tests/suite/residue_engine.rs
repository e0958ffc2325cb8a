//! Kernels that pause for the residue engine give what the CPU back end gives, which never pauses.

use limbfuse::{ArithError, BigUint, Device, Error, LoadOptions, Streaming, Uint, Unsigned, bigint_kernel};
use limbfuse_tests::conformance::{Effort, TIGHTEST_WIDTHS};
use limbfuse_tests::inputs::{ones, uint, values};
use limbfuse_tests::{Powers, gpu};

bigint_kernel! {
    type N = Uint<288>;

    #[derive(Debug, PartialEq)]
    struct Padded<U: Unsigned> {
        flag: bool,
        value: U,
        count: u64,
    }

    #[inline(never)]
    fn raise<U: Unsigned>(state: &mut Padded<U>, e: u32, m: &U) -> u32 {
        let before = state.value.to_u32();
        state.value = state.value.pow_mod(e, m) + 1;
        state.count += 1;
        before
    }

    fn twice<U: Unsigned>(state: &mut Padded<U>, e: u32, m: &U) -> u32 {
        raise(state, e, m) ^ (raise(state, e + 1, m) >> 3)
    }

    /// Neighbours pause at different places, a different number of times.
    #[kernel]
    fn wander<U: Unsigned>(x: U, m: U, turns: u32, total: &mut u64) -> (Padded<U>, [u32; 4]) {
        let mut states = [Padded { flag: false, value: x, count: 7 }; 2];
        let mut seen = [0u32; 4];
        'turns: for turn in 0..turns {
            *total += turn as u64 + 1;
            let slot = turn as usize % 2;
            match (turn + x.to_u32()) % 4 {
                0 => continue,
                1 => seen[turn as usize] = twice(&mut states[slot], 70 + turn, &m),
                2 if x.pow_mod(turns, m).bit(1) => break 'turns,
                _ => seen[turn as usize] = raise(&mut states[1 - slot], 9, &m),
            }
            states[0].flag = !states[0].flag;
        }
        states[0].value ^= states[1].value;
        (states[0], seen)
    }

    /// Two widths and three kinds of exponent, with a failure before, at, between and after the powers.
    #[kernel]
    fn fallible(x: N, m: N, fate: u32) -> Result<N> {
        if fate == 1 {
            return Err(ArithError::User(1));
        }
        let first = x.pow_mod(x >> 250, if fate == 2 { N::ZERO } else { m });
        let small = first.truncate::<Uint<64>>().pow_mod(x.to_u64() >> 40, Uint::<64>::from(fate) + 1000);
        let ring = MontgomeryModulus::new(if fate == 3 { m << 1 } else { m | 1 });
        let last = first.to_montgomery(&ring).pow_montgomery(small.to_u32(), &ring).raw();
        if fate == 4 { Err(ArithError::User(last.to_u32())) } else { Ok(last) }
    }

    #[kernel]
    fn in_place(x: &mut N, m: N) -> u64 {
        *x = x.pow_mod(*x >> 270, m);
        instance() as u64
    }

    #[kernel]
    fn heavy() -> u64 {
        let mut kept = [0u64; 1900];
        kept[instance() % 1900] = instance() as u64;
        if instance() % 199 == 0 {
            kept[0] += Uint::<64>::from(3).pow_mod(instance() as u32 % 7, Uint::<64>::MAX).to_u64();
        }
        kept[0] ^ kept[instance() % 1900] << 20
    }

    #[kernel]
    fn power<U: Unsigned>(x: U, e: U, m: U) -> U {
        x.pow_mod(e, m)
    }

    #[kernel]
    fn checked_signature(m: Uint<2048>, p: &Uint<1024>, d: &Uint<1024>, n: &Uint<2048>) -> bool {
        let s = m.truncate::<Uint<1024>>().pow_mod(d, p).widen::<Uint<2048>>();
        s.pow_mod(65537, n) != m
    }
}

/// Evaluates the block on the CPU, and on the residue engine in both forms, and compares.
macro_rules! as_on_cpu {
    ($kernel:ident: $ty:ty, $options:expr => $body:expr) => {{
        let outcome = |$kernel: $ty| $body;
        let expected = outcome(<$ty>::load(&Device::cpu()).unwrap());
        for form in Powers::RESIDUE_FORMS {
            let kernel = <$ty>::load_with(&gpu(), $options(form.options())).unwrap();
            assert_eq!(kernel.info().residue_batch, Some(1));
            assert_eq!(outcome(kernel), expected, "{form:?}");
        }
        expected
    }};
}

fn moduli<U: Unsigned>(count: usize) -> Vec<U> {
    values::<U>(2, count).into_iter().map(|m| uint(&Into::<BigUint>::into(m).max(ones(2)))).collect()
}

fn tightest(limbs: u32, inputs: usize) {
    let suite = TIGHTEST_WIDTHS.iter().find(|suite| suite.0 == limbs).unwrap().1;
    let effort = Effort { inputs, limb_products: 1_000_000, powers: Powers::Residue };
    assert_eq!(suite(&gpu(), &[], effort).unwrap().instances, 8 * inputs);
}

#[test]
fn matrices_that_stay_in_shared_memory() {
    tightest(17, 33);
}

#[test]
fn matrices_that_pass_through_a_ring() {
    tightest(56, 13);
}

#[test]
fn locals_survive_pauses_in_helpers_branches_and_loops() {
    let (x, m) = (values::<N>(1, 37), moduli::<N>(37));
    let turns: Vec<u32> = (0..37).map(|at| at % 5).collect();
    for lanes in [1, 4] {
        let (states, ..) = as_on_cpu!(kernel: wander<N>, |options: LoadOptions| options.lanes(lanes) => {
            let mut totals = vec![100; 37];
            let (states, seen) = kernel.run(&x, &m, &turns, &mut totals).unwrap();
            (states.to_vec().unwrap(), seen.to_vec().unwrap(), totals)
        });
        assert!(states.iter().any(|state| state.count > 8));
    }
}

#[test]
fn instances_fail_before_at_and_after_their_powers() {
    let (x, m) = (values::<N>(3, 31), moduli::<N>(31));
    let fates: Vec<u32> = (0..31).map(|at| at % 6).collect();
    let results =
        as_on_cpu!(kernel: fallible, |options| options => kernel.run(&x, &m, &fates).unwrap().to_vec().unwrap());
    assert_eq!(results[1..3], [Err(ArithError::User(1)), Err(ArithError::DivideByZero)]);
    assert!(results[0].is_ok() && results[3].is_err() && results[4].is_err());
}

#[test]
fn a_failing_instance_is_reported_and_the_others_finish() {
    let mut m = moduli::<N>(20);
    m[13] = N::default();
    as_on_cpu!(kernel: in_place, |options| options => {
        let mut x = values::<N>(4, 20);
        let error = kernel.run(&mut x, &m).unwrap_err();
        assert!(matches!(error, Error::Arithmetic { instance: 13, .. }), "{error}");
        (x, error.to_string())
    });
}

#[test]
fn queued_and_streamed_runs_keep_their_order_and_their_indices() {
    let m = moduli::<N>(21);
    as_on_cpu!(kernel: in_place, |options| options => {
        let (mut x, streaming) = (values::<N>(5, 21), Streaming::new().chunk_size(8));
        (kernel.run_streamed(&streaming, &mut x, &m).unwrap(), x)
    });
    let twice_on = |device: Device| {
        let kernel = in_place::load_with(&device, Powers::Residue.options()).unwrap();
        let (mut x, mut indices) = (device.upload(&values::<N>(5, 21)).unwrap(), device.zeros(21).unwrap());
        let runs = [(); 2].map(|()| kernel.enqueue(&mut x, &m, &mut indices).unwrap());
        runs.into_iter().for_each(|run| run.wait().unwrap());
        x.to_vec().unwrap()
    };
    assert_eq!(twice_on(gpu()), twice_on(Device::cpu()));
}

#[test]
fn batches_around_the_threshold_and_a_round_are_right() {
    type U = Uint<1024>;
    let kernel = power::<U>::load(&gpu()).unwrap();
    let fewest = kernel.info().residue_batch.unwrap();
    for count in [fewest - 1, fewest, 2 * fewest + 1] {
        let (x, m) =
            (values::<U>(6, count), moduli::<U>(count).into_iter().map(|m| uint(&(BigUint::from(m) | ones(1)))));
        let (e, m): (Vec<U>, Vec<U>) = ((0..count as u32).map(|at| (at % 4).into()).collect(), m.collect());
        let run_on = |kernel: &power<U>| kernel.run(&x, &e, &m).unwrap().to_vec().unwrap();
        assert!(run_on(&kernel) == run_on(&power::load(&Device::cpu()).unwrap()), "{count} instances");
    }
}

#[test]
fn narrow_own_moduli_take_either_engine_by_their_parity() {
    type U = Uint<512>;
    let kernel = power::<U>::load(&gpu()).unwrap();
    let count = kernel.info().residue_batch.unwrap();
    let (x, e): (Vec<U>, Vec<U>) = (values(7, count), (0..count as u32).map(|at| (at % 4).into()).collect());
    for low_bit in [0, 1] {
        let m: Vec<U> = moduli::<U>(count).into_iter().map(|m| uint(&(BigUint::from(m) | ones(low_bit)))).collect();
        let run_on = |kernel: &power<U>| kernel.run(&x, &e, &m).unwrap().to_vec().unwrap();
        assert!(run_on(&kernel) == run_on(&power::load(&Device::cpu()).unwrap()));
    }
}

/// A wave is at most 4 MiB for each multiprocessor, and each instance here keeps 15 KiB.
#[test]
fn a_batch_of_several_waves_keeps_its_indices() {
    let count = if limbfuse_tests::is_simulated() { 1600 } else { 120_000 };
    as_on_cpu!(kernel: heavy, |options| options => kernel.run(count).unwrap().to_vec().unwrap());
}

#[test]
fn auto_says_where_powers_go_and_why() {
    let auto = LoadOptions::new();
    let info = power::<Uint<1024>>::precompile("sm_90", auto).unwrap();
    let fewest = info.residue_batch.unwrap();
    assert!(info.reason.ends_with(&format!("of {fewest} or more, 1024-bit powers go to the residue engine")));
    let refusals = [
        (power::<Uint<256>>::precompile("sm_90", auto), "256-bit powers are as fast without it"),
        (power::<Uint<1024>>::precompile("sm_75", auto), "it needs a GPU from sm_80"),
        (power::<Uint<1024>>::precompile("sm_90", auto.batch_size(100)), "and a batch has 100"),
        (power::<Uint<1024>>::precompile("sm_90", auto.residue_engine(false)), "the options say so"),
        (power::<Uint<4192>>::precompile("sm_90", auto), "it ends at 4160 bits"),
    ];
    for (info, reason) in refusals {
        let info = info.unwrap();
        assert!(info.residue_batch.is_none() && info.reason.ends_with(reason), "{}", info.reason);
    }
}

#[test]
fn a_long_line_of_powers_stays_in_place() {
    macro_rules! in_a_line {
        ($($exponent:literal)*) => {
            bigint_kernel! {
                #[kernel]
                fn line(mut x: Uint<2048>, e: Uint<2048>, m: Uint<2048>) -> Uint<2048> {
                    $(x = x.pow_mod(e + $exponent, m).pow_mod(e, m).pow_mod(m, m).pow_mod(x, m);)*
                    x
                }
            }
        };
    }
    in_a_line!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24);
    let info = line::precompile("sm_90", LoadOptions::new()).unwrap();
    assert!(info.residue_batch.is_none() && info.reason.ends_with("put them in a loop"), "{}", info.reason);
}

#[test]
fn a_cheap_check_does_not_set_the_lanes_of_a_signer() {
    let info = checked_signature::precompile("sm_90", LoadOptions::new().residue_engine(false)).unwrap();
    assert!(info.reason.starts_with("4 lanes and the integer engine, since most of its work is 1024-bit powers"));
}

//! Large programs build in a debug build, reach NVRTC in functions of bounded length, and give Rust's answers.

const MOST_LINES_A_FUNCTION: usize = 12_000;

macro_rules! program {
    ($name:ident, $answers:expr, { $($items:tt)* }) => {
        #[test]
        fn $name() {
            limbfuse::bigint_kernel! {
                $($items)*

                #[kernel]
                fn subject() -> u32 {
                    body(instance() as u32)
                }
            }
            let longest = subject::CUDA_SOURCE.split("\n}\n").map(|function| function.lines().count()).max().unwrap();
            assert!(longest <= MOST_LINES_A_FUNCTION, "{longest} lines");
            let answers = $answers;
            for device in limbfuse_tests::devices() {
                let found = subject::load(&device).unwrap().run(answers.len()).unwrap().to_vec().unwrap();
                assert_eq!(found, answers, "on {device}");
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/sizes.rs"));

/// A kernel whose statements are repeated twice for each mark.
macro_rules! doubled {
    ($name:ident $parameters:tt { $($statements:tt)* } $result:ident) => {
        limbfuse::bigint_kernel! {
            #[kernel]
            fn $name $parameters -> Result<Uint<96>> { $($statements)* Ok($result) }
        }
    };
    ($name:ident $parameters:tt { $($statements:tt)* } $result:ident * $($marks:tt)*) => {
        doubled!($name $parameters { $($statements)* $($statements)* } $result $($marks)*);
    };
}

doubled!(sums (mut x: Uint<96>, mut y: Uint<96>, m: &Uint<96>) {
    x = x.add_mod(y, m);
    y = (y ^ x).mul_mod(x, m);
    if y.bits(0, 9) == 0 { x = m; }
} x *********);

#[test]
fn shared_operations_give_the_answers_and_the_failures_of_num_bigint() {
    use limbfuse::{ArithError, BigUint, LoadOptions};
    use limbfuse_tests::inputs::{uint, values};

    assert!(sums::CUDA_SOURCE.contains("_add_mod(") && sums::CUDA_SOURCE.matches("__noinline__").count() > 5);
    let m = (BigUint::from(1u32) << 89u32) - 1u32;
    let [xs, ys] = [1, 2].map(|seed| {
        values::<limbfuse::Uint<96>>(seed, 12).into_iter().map(|x| BigUint::from(x) % &m).collect::<Vec<_>>()
    });
    let answer = |(x, y): (&BigUint, &BigUint)| {
        let (mut x, mut y) = (x.clone(), y.clone());
        for _ in 0..512 {
            if x >= m {
                return Err(ArithError::NotReduced);
            }
            x = (x + &y) % &m;
            y = (y ^ &x) * &x % &m;
            if y.trailing_zeros().is_none_or(|zeros| zeros >= 9) {
                x.clone_from(&m);
            }
        }
        Ok(uint(&x))
    };
    let expected: Vec<_> = xs.iter().zip(&ys).map(answer).collect();
    assert!(expected.iter().any(Result::is_ok) && expected.iter().any(Result::is_err));
    let [xs, ys] = [xs, ys].map(|all| all.iter().map(uint).collect::<Vec<_>>());
    let options = LoadOptions::new().lanes(2).block_size(1024);
    assert!(sums::precompile("sm_75", options).unwrap().registers.is_some_and(|registers| registers <= 64));
    for device in limbfuse_tests::devices() {
        let kernel = sums::load_with(&device, options).unwrap();
        assert_eq!(kernel.run(&xs, &ys, &uint(&m)).unwrap().to_vec().unwrap(), expected, "on {device}");
    }
}

//! Generic helpers, structs and kernels.

use limbfuse::{Device, Error, Uint, Unsigned, bigint_kernel};

use crate::assert_outputs;

bigint_kernel! {
    type U64 = Uint<64>;

    #[modulus = 101]
    struct Small(U64);
    #[modulus = 0xffff_ffff_0000_0001]
    struct Goldilocks(U64);

    struct Complex<F: Field> {
        real: F,
        imaginary: F,
    }

    impl<F: Field> Complex<F> {
        fn times(self, other: &Self) -> Self {
            let real = self.real * other.real - self.imaginary * other.imaginary;
            Self { real, imaginary: self.real * other.imaginary + self.imaginary * other.real }
        }
    }

    fn norm_plus_three<F: Field>(z: Complex<F>) -> F {
        z.times(&Complex { imaginary: -z.imaginary, ..z }).real + 3
    }

    #[kernel]
    fn norms(a: Complex<Small>, b: Complex<Goldilocks>) -> [U64; 2] {
        [norm_plus_three(a).value(), norm_plus_three(b).value()]
    }

    struct Counted<U: Unsigned> {
        value: U,
        count: u64,
    }

    #[kernel]
    fn offset<U: Unsigned>(x: Counted<U>) -> Counted<U> {
        Counted { value: x.value + 0x1_0000_0000_0000_0000, count: x.count + U::BITS as u64 }
    }

    #[kernel]
    fn widened<U: Unsigned>(x: U64) -> U {
        x.widen::<U>()
    }
}

#[test]
fn one_helper_serves_two_fields() {
    let (a, b) = (
        Complex { real: Small::from(30), imaginary: 40.into() },
        Complex { real: Goldilocks::from(30), imaginary: 40.into() },
    );
    assert_outputs!(norms: (&[a], &[b]) == [[U64::from(2503 % 101), 2503.into()]]);
    assert_eq!(format!("{:?}", a.real), "Small(30)");
}

#[test]
fn host_code_can_be_generic_too() {
    fn check<U: Unsigned>() {
        let expected = Counted { value: "0x10000000000000005".parse::<U>().unwrap(), count: u64::from(U::BITS) + 1 };
        assert_outputs!(offset<U>: (&[Counted { value: U::from(5), count: 1 }; 3]) == [expected; 3]);
    }
    check::<Uint<96>>();
    check::<Uint<1184>>();
    check::<Uint<32768>>();
}

#[test]
fn what_depends_on_the_width_is_a_named_error_from_load() {
    let errors =
        [offset::<U64>::load(&Device::cpu()).unwrap_err(), widened::<Uint<32>>::load(&Device::cpu()).unwrap_err()];
    assert!(errors.iter().all(|error| matches!(error, Error::Width(_))));
    insta::assert_snapshot!(format!("{}\n{}", errors[0], errors[1]));
}

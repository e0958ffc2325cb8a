//! Programs of the first release wrote for themselves what the language lacked. They keep their meaning.

use std::fmt::{self, Display};
use std::ops::Add;
use std::str::FromStr;

use limbfuse::{BigUint, Uint, bigint_kernel};

use crate::assert_outputs;

#[test]
fn a_literal_still_converts_to_a_uint() {
    let two: Uint<256> = 2.into();
    assert_eq!([two, Uint::from(2)], [Uint::from_u64(2), Uint::from_u128(2)]);
}

bigint_kernel! {
    #[modulus = 101]
    struct F(Uint<32>);
    struct Point { x: u32 }

    impl Point {
        fn norm(self) -> u32 { self.x }
    }

    fn triple(x: u32) -> u32 { 3 * x }
    fn test(x: u32) -> u32 { x }
    fn vec(x: u32) -> u32 { x }
    fn own_macro(x: u32) -> u32 { x }

    #[kernel]
    fn tripled(point: Point) -> u32 { triple(test(vec(own_macro(point.norm())))) }
}

macro_rules! own_macro {
    () => {
        8
    };
}

macro_rules! own_traits {
    ($($ty:ty = $value:expr),*) => {$(
        impl Add for $ty {
            type Output = u32;
            fn add(self, _: Self) -> u32 { 1 }
        }
        impl Display for $ty {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result { formatter.write_str("mine") }
        }
        impl FromStr for $ty {
            type Err = ();
            fn from_str(_: &str) -> Result<Self, ()> { Ok($value) }
        }
        impl Default for $ty {
            fn default() -> Self { $value }
        }
        impl $ty {
            fn norm(self) -> u32 { 2 }
            fn inv(self) -> u32 { 3 }
        }
    )*};
}
own_traits!(F = F::ONE, Point = Point { x: 7 });

fn triple(_: u32) -> &'static str {
    "the host's"
}

#[test]
fn a_users_own_traits_methods_and_functions_stay() {
    let (element, point): (F, Point) = ("".parse().unwrap(), Point::default());
    assert_eq!(
        [element + element, point + point, element.norm(), point.norm(), element.inv(), point.inv()],
        [1, 1, 2, 2, 3, 3]
    );
    assert_eq!(
        (format!("{element} {point}"), triple(1), vec![own_macro!(); 2]),
        ("mine mine".to_owned(), "the host's", [8; 2].into())
    );
    assert_outputs!(tripled: (&[point]) == [21]);
}

#[test]
fn an_extension_trait_on_uint_still_wins() {
    trait Extension {
        fn gcd(&self, other: &Self) -> BigUint;
        fn pow_mod(self) -> u32;
    }
    impl Extension for Uint<64> {
        fn gcd(&self, _: &Self) -> BigUint {
            40u32.into()
        }
        fn pow_mod(self) -> u32 {
            41
        }
    }
    assert_eq!((Uint::<64>::ONE.gcd(&Uint::ONE), Uint::<64>::ONE.pow_mod()), (40u32.into(), 41));
}

mod own_names {
    limbfuse::bigint_kernel! {
        #[derive(Hash)]
        pub struct Option { pub is_set: bool }
        #[derive(Hash)]
        pub struct Hash(pub u32);
        pub struct Add(pub u32);
        pub struct Secret(pub u32);
        pub struct Some(pub u32);
        pub type AtomicU32 = u32;
        pub type From = u32;
        const None: u32 = 4;

        fn instances() -> u32 { 100 }

        impl Add {
            fn into(self) -> Hash { Hash(self.0) }
            fn from(value: From) -> Add { Add(value) }
        }

        #[kernel]
        pub fn sum(option: Option, secret: Secret, counts: &[AtomicU32]) -> u32 {
            let Some(inside) = Some(secret.0);
            let own = match inside { None => 1000, _ => 0 };
            own + instances() + Add::from(counts[0]).into().0 + option.is_set as u32
        }
    }

    #[test]
    fn a_blocks_own_item_wins_over_a_new_built_in() {
        crate::assert_outputs!(sum: (&[Option { is_set: true }; 2], &[Secret(4), Secret(5)], &[20]) == [1121, 121]);
    }
}

mod pasted {
    macro_rules! with_helpers {
        ($kernel:ident) => {
            limbfuse::bigint_kernel! {
                pub fn helper(x: u32) -> u32 { x + 1 }
                fn private(x: u32) -> u32 { x + 1 }
                #[kernel]
                fn $kernel(x: u32) -> u32 { private(helper(x)) }
            }
        };
    }
    with_helpers!(first);
    with_helpers!(second);

    #[test]
    fn two_blocks_of_one_module_may_have_the_same_helpers() {
        crate::assert_outputs!(first: (&[1]) == [3]);
        crate::assert_outputs!(second: (&[2]) == [4]);
    }
}

#[test]
fn a_wide_is_still_written_and_matched_whole() {
    let limbfuse::Wide { lo, hi } = limbfuse::Wide::<Uint<32>> { lo: 1.into(), hi: 2.into() };
    assert_eq!((lo, hi), (1.into(), 2.into()));
}

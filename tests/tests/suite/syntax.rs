//! Conditions, raw names, hygiene and macro fragments mean what they mean to rustc.

use limbfuse::{Uint, bigint_kernel};

use crate::assert_outputs;

crate::as_in_rust! {
    conditions(x) {
        #[cfg(any())]
        let x = 0;
        #[cfg(all(test, not(windows)))]
        let x = x + 1;
        let arm = match x { #[cfg(not(test))] 1 => 111, #[cfg_attr(test, cfg(false))] 2 => 5, _ => 222 };
        let all = [#[cfg(windows)] 1, x, #[cfg(test)] 3];
        let Pair { #[cfg(any())] gone, kept } = Pair { #[cfg(any())] gone: 1, kept: scaled(#[cfg(any())] 5, x) };
        #[cfg(not(test))]
        { 0 }
        #[cfg(test)]
        { (arm + all[0] * 1000 + all.len() as u32 + kept) as u64 }
    } + {
        #[cfg_attr(test, derive(Default), allow(dead_code))]
        struct Pair { #[cfg(any())] gone: Missing, kept: u32 }
        #[cfg(test)]
        fn scaled(#[cfg(any())] unused: u32, x: u32) -> u32 { x * 10_000 }
        #[cfg(not(test))]
        fn scaled(x: u32) -> u32 { missing(x) }
    }

    raw_names(x) {
        let r#x = x + 50;
        let (r#gen, y) = (1, r#Point { r#side: 2 });
        'r#outer: loop { break 'outer (r#twice(x) + r#gen + r#y.side) as u64; }
    } + {
        struct Point { side: u32 }
        fn twice(r#n: u32) -> u32 { n * 2 }
    }
}

#[test]
fn a_macro_does_not_capture_the_names_of_its_arguments() {
    macro_rules! both {
        ($x:ident, $label:lifetime, $e:expr, $jump:expr) => {
            both!(@twice $x, { let t = 1000; $label: { 'a: { if $x > 1 { $jump } } $e + t } });
        };
        (@twice $x:ident, $body:block) => {
            #[allow(warnings)]
            fn plain($x: u32) -> u32 $body
            bigint_kernel! { #[kernel] fn subject($x: u32) -> u32 $body }
        };
    }
    both!(t, 'a, t * 2, break 'a t);
    assert_eq!([plain(1), plain(2)], [1002, 2]);
    assert_outputs!(subject: (&[1, 2]) == [1002, 2]);
}

#[test]
fn a_pattern_fragment_keeps_its_mut_after_an_ampersand() {
    macro_rules! block {
        ($binding:pat, $name:ident) => {
            bigint_kernel! {
                #[kernel]
                fn subject(x: u32) -> u32 {
                    let &$binding = &x;
                    $name += 1;
                    $name * 10 + x
                }
            }
        };
    }
    block!(mut copy, copy);
    assert_outputs!(subject: (&[4]) == [54]);
}

#[test]
fn fragments_of_every_kind() {
    macro_rules! block {
        (
            $(#[$attribute:meta])* $visibility:vis $x:ident, $item:item $width:expr, $ty:ty, $from:path, $literal:literal,
            $label:lifetime, $choice:pat, $range:pat, $pair:pat, $sum:expr, $walk:expr, $body:block, $($statement:stmt);*
        ) => {
            bigint_kernel! {
                $(#[$attribute])* $visibility struct F(Uint<32>);
                $item
                fn five() -> u32 $body

                #[kernel]
                $visibility fn subject(mut $x: u32, wide: Uint<$width>) -> [u32; 7] {
                    $($statement)*
                    let $pair = ($x, $x);
                    let mut walked = 0;
                    for i in $walk { walked = walked * 10 + i; }
                    let big: $ty = <$ty>::MAX + $ty::ONE + $from(helper());
                    let arm = match $x { n @ $choice => n, $range => 20, _ => 30 };
                    $label: loop { break $label [arm, $sum * 2, walked, big.to_u32(), (1 - $literal) as u32, five(), wide.leading_zeros()]; }
                }
            }
        };
    }
    block!(
        #[modulus = 7] #[doc = "A field."] pub(crate) x, fn helper() -> u32 { 9 } 32 * 4, Uint<64>, Uint::<64>::from, -4,
        'a, 5 | 6, 7..=9, (a, b), a + b, (1..4).rev(), { 5 }, let step = 2; x += step; if x > 100 { x = 0; }; x += 1
    );
    let expected = [[5, 20, 321, 9, 5, 5, 128], [20, 32, 321, 9, 5, 5, 128], [30, 4, 321, 9, 5, 5, 128]];
    assert_outputs!(subject: (&[2, 5, 200], &[Uint::ZERO; 3]) == expected);
    assert_eq!(F::from(9), F::from(2));
}

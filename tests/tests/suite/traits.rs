//! Traits, operators, enums and const generics give Rust's answers.

use limbfuse::{Uint, bigint_kernel};

use crate::{as_in_rust, assert_outputs, on_each_device};

as_in_rust! {
    a_method_is_found_as_rust_finds_it(x) {
        let (mut a, b) = (Cell(x), &Cell(x + 1));
        a.get() + 10 * b.get() + 100 * (&mut a).get() + 1000 * Get::get(&a) + 10000 * <Cell as Get>::twice(b) + x.get()
    } + {
        #[derive(Clone, Copy)]
        struct Cell(u32);
        trait Get {
            fn get(&self) -> u64;
            fn twice(&self) -> u64 { 2 * self.get() }
        }
        impl Cell { fn get(&self) -> u64 { self.0 as u64 } }
        impl Get for Cell { fn get(&self) -> u64 { 7 } }
        impl Get for u32 { fn get(&self) -> u64 { 3 } }
    }

    supertraits_and_associated_types_nest(x) {
        depth::<Twice<Twice<u8>>>() as u64 * 1000 + Twice(Twice(x as u8, 3), Twice(4, 5)).ground() as u64
    } + {
        #[derive(Clone, Copy)]
        struct Twice<T>(T, T);
        trait Layer: Copy { const DEPTH: u32; type Below: Layer; }
        trait Ground: Layer { fn ground(self) -> u8; }
        impl Layer for u8 { const DEPTH: u32 = 0; type Below = u8; }
        impl<T: Layer> Layer for Twice<T> { const DEPTH: u32 = T::DEPTH + 1; type Below = T; }
        impl Ground for u8 { fn ground(self) -> u8 { self } }
        impl<T> Ground for Twice<T> where T: Ground { fn ground(self) -> u8 { self.0.ground() ^ self.1.ground() } }
        fn depth<T: Ground>() -> u32 { 10 * T::DEPTH + <T::Below as Layer>::DEPTH }
    }

    operators_take_other_types_and_conversions_are_inferred(x) {
        let mut v: Vector<3> = x.into();
        v = -(v + Vector::from(2)) * 3;
        v <<= 1;
        let dot: u64 = v * v;
        dot % 999_983 + sum_of([1u64, 2, x as u64]) + sum_of([v, v]).0[2] as u8 as u64 + u64::from(x > 3)
    } + {
        #[derive(Clone, Copy)]
        struct Vector<const N: usize>([i32; N]);
        impl<const N: usize> From<u32> for Vector<N> {
            fn from(x: u32) -> Self {
                let mut all = [0; N];
                for (at, each) in all.iter_mut().enumerate() { *each = (x as usize + at) as i32; }
                Self(all)
            }
        }
        impl<const N: usize> std::ops::Add for Vector<N> {
            type Output = Self;
            fn add(mut self, other: Self) -> Self { for (a, b) in self.0.iter_mut().zip(other.0) { *a += b; } self }
        }
        impl<const N: usize> std::ops::Mul<i32> for Vector<N> {
            type Output = Self;
            fn mul(mut self, by: i32) -> Self { for a in &mut self.0 { *a *= by; } self }
        }
        impl<const N: usize> std::ops::Mul for Vector<N> {
            type Output = u64;
            fn mul(self, other: Self) -> u64 { let mut sum = 0; for at in 0..N { sum += self.0[at] * other.0[at]; } sum as u64 }
        }
        impl<const N: usize> std::ops::Neg for Vector<N> { type Output = Self; fn neg(self) -> Self { self * -1 } }
        impl<const N: usize> std::ops::ShlAssign<u32> for Vector<N> { fn shl_assign(&mut self, by: u32) { self.0[0] <<= by; } }
        fn sum_of<T: Copy + std::ops::Add<Output = T>, const N: usize>(all: [T; N]) -> T {
            let mut sum = all[0];
            for &each in &all[1..] { sum = sum + each; }
            sum
        }
    }

    enums_match_cast_and_compare(x) {
        let mut shape = match x % 4 { 0 => Shape::Dot, 1 => Shape::Line(x), 2 => Shape::Line(2), _ => Shape::Box { w: x, h: 2 } };
        if let Shape::Line(side) | Shape::Box { w: side, .. } = &mut shape { *side += 1; }
        let level = [Level::Low, Level::Middle, Level::High][x as usize % 3];
        shape.area().unwrap_or(99) as u64 + 1000 * (shape == Shape::Line(3)) as u64 + 10000 * (level as i32 + 5) as u64
    } + {
        #[derive(Clone, Copy, PartialEq)]
        enum Shape { Dot, Line(u32), Box { w: u32, h: u8 } }
        #[derive(Clone, Copy)]
        enum Level { Low = -2, Middle, High = 40 }
        impl Shape {
            fn width(self) -> Option<u32> { match self { Self::Dot => None, Self::Line(w) | Self::Box { w, .. } => Some(w) } }
            fn area(self) -> Option<u32> { self.width()?.checked_mul(if let Shape::Box { h, .. } = self { h as u32 } else { 1 }) }
        }
    }

    constants_run_loops_and_helpers(x) {
        PRIMES[x as usize % PRIMES.len()] as u64 + [0u8; count(12)].len() as u64 * 1000
    } + {
        const fn is_prime(n: u16) -> bool { let mut d = 2; while d * d <= n { if n % d == 0 { return false; } d += 1; } n > 1 }
        const fn count(below: u16) -> usize { let (mut n, mut found) = (0, 0); while n < below { found += is_prime(n) as usize; n += 1; } found }
        const PRIMES: [u16; count(200)] = {
            let (mut all, mut n, mut at) = ([0; count(200)], 0, 0);
            while at < all.len() { if is_prime(n) { all[at] = n; at += 1; } n += 1; }
            all
        };
    }
}

bigint_kernel! {
    #[modulus = 0xffff_ffff_0000_0001]
    struct Goldilocks(Uint<64>);
    #[modulus = 0x1fff_ffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff_ff01]
    struct Wider(Uint<224>);

    enum Reply<T> { Busy, Value(T), Pair { flag: bool, wide: u128 } }

    #[kernel]
    fn total<F: Field, const N: usize>(xs: [F; N]) -> (F, F::Uint) {
        let mut sum = F::ZERO;
        for x in xs { sum += x * 2; }
        (sum, (-sum).value())
    }

    #[kernel]
    fn halves<U: Unsigned>(x: U, m: U::Half) -> (U::Double, U::Half, usize) {
        ((x * x).widen::<U::Double>(), x.modulo(m), U::BYTES + U::Half::BYTES)
    }

    #[kernel]
    fn sized<const BITS: usize>(x: Uint<BITS>) -> Uint<BITS> { !x }

    #[kernel]
    fn reply(asked: Option<Goldilocks>, last: &mut Reply<Goldilocks>) -> Option<Goldilocks> {
        *last = match *last {
            Reply::Busy => Reply::Value(asked?),
            Reply::Value(_) => Reply::Pair { flag: true, wide: u128::MAX - instances() as u128 },
            Reply::Pair { .. } => Reply::Busy,
        };
        asked?.inv().ok()
    }

    const ROOT: Goldilocks = Goldilocks::from(7).pow((Goldilocks::MODULUS - 1) >> 3);
    const ROOTS: [Goldilocks; 8] = {
        let mut all = [Goldilocks::ONE; 8];
        for at in 1..8 { all[at] = all[at - 1] * ROOT; }
        all
    };

    #[kernel]
    fn root(at: u32) -> Goldilocks { ROOTS[at] }
}

#[test]
fn one_kernel_serves_any_field_and_length() {
    on_each_device!(kernel: total<Goldilocks, 3> => {
        let (sums, negated) = kernel.run(&[[1, 2, 3].map(Goldilocks::from)]).unwrap();
        assert_eq!((sums.to_vec().unwrap(), negated.to_vec().unwrap()), (vec![12.into()], vec![Goldilocks::MODULUS - 12]));
    });
    on_each_device!(kernel: total<Wider, 1> => {
        assert_eq!(kernel.run(&[[4.into()]]).unwrap().1.to_vec().unwrap(), [Wider::MODULUS - 8]);
    });
    assert_outputs!(sized<96>: (&[Uint::ZERO]) == [Uint::<96>::MAX]);
}

#[test]
fn widths_follow_from_a_parameter() {
    on_each_device!(kernel: halves<Uint<128>> => {
        let (squares, rests, bytes) = kernel.run(&[Uint::ONE << 100], &[1000.into()]).unwrap();
        assert_eq!(squares.to_vec().unwrap(), [Uint::<256>::ONE << 200]);
        assert_eq!((rests.to_vec().unwrap(), bytes.to_vec().unwrap()), (vec![Uint::<64>::from(376)], vec![24]));
    });
    let error = halves::<Uint<96>>::load(&limbfuse::Device::cpu()).unwrap_err();
    assert!(error.to_string().contains("`U::Half` needs a width that is a multiple of 32"), "{error}");
}

#[test]
fn enums_and_options_lie_in_buffers() {
    let (one, pair) = (Goldilocks::ONE, Reply::Pair { flag: true, wide: u128::MAX - 4 });
    on_each_device!(kernel: reply => {
        let mut replies = [Reply::Busy, Reply::Busy, Reply::Value(one), pair];
        let inverses = kernel.run(&[Some(one), None, Some(Goldilocks::ZERO), Some(one)], &mut replies).unwrap();
        assert_eq!(inverses.to_vec().unwrap(), [Some(one), None, None, Some(one)]);
        assert_eq!(replies, [Reply::Value(one), Reply::Busy, pair, Reply::Busy]);
    });
}

#[test]
fn roots_of_unity_are_computed_at_compile_time() {
    let p = limbfuse::BigUint::from(Goldilocks::MODULUS);
    let power = |at: u32| limbfuse::BigUint::from(7u32).modpow(&((&p - 1u32) / 8u32 * at), &p).try_into().unwrap();
    assert_eq!(ROOTS.map(|each| each.value()), [0, 1, 2, 3, 4, 5, 6, 7].map(power));
    assert_outputs!(root: (&[4, 7]) == [Goldilocks::new(Goldilocks::MODULUS - 1), ROOTS[7]]);
}

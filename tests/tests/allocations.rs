//! Arithmetic on the host and on the CPU back end allocates nothing. It has a process of its own, for the allocator.

use limbfuse::{Device, Uint, bigint_kernel};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

bigint_kernel! {
    type U = Uint<2048>;

    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    struct Fq(Uint<256>);

    #[host]
    fn work(a: U, rounds: u32) -> U {
        let (mut a, mut x) = (a, Fq::from(3));
        for _ in 0..rounds {
            let (odd, even) = (U::MAX - 188, U::MAX - 1);
            x = (x * x + x).inv().unwrap().pow(5);
            a = a.pow_mod(x.value(), odd).pow_mod(9, even).mul_mod(a, odd) ^ a.gcd(even) ^ a.isqrt() ^ a / (a >> 900);
            a = a.inv_mod(even).unwrap_or(a) | U::ONE << 2000;
        }
        a
    }

    #[kernel]
    fn working(a: U, rounds: &u32) -> U { work(a, rounds) }
}

fn allocations_in<R>(work: impl FnOnce() -> R) -> usize {
    let region = Region::new(ALLOCATOR);
    std::hint::black_box(work());
    region.change().allocations
}

#[test]
fn more_arithmetic_takes_no_more_allocations() {
    let (kernel, a) = (working::load(&Device::cpu()).unwrap(), Uint::MAX >> 3);
    let in_kernel = |rounds: u32| allocations_in(|| kernel.run(&[a], &rounds).unwrap());
    // The pool's threads allocate as they start, at a time of their own.
    let fewest = |rounds: u32| (0..5).map(|_| in_kernel(rounds)).min();
    assert_eq!(fewest(0), fewest(5));
    assert_eq!((0..5).map(|_| allocations_in(|| (work(a, 2), a.pow_mod(a, a + 2), a * a))).min(), Some(0));
}

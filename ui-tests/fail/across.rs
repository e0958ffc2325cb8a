mod kinds {
    limbfuse::bigint_kernel! {
        fn plus(a: u32, b: u32) -> u32 { a + b }

        #[kernel(fold = plus)] // error
        fn unknown(x: u32) -> u32 { x }
        #[kernel(reduce = plus, scan = plus)] // error
        fn both(x: u32) -> u32 { x }
        #[kernel(reduce = plus)]
        fn empty(x: u32) {} // error
        #[kernel(filter)]
        fn tests(x: u32) -> bool { x > 1 } // error
        #[kernel(reduce_by_key = plus)]
        fn keyless(x: u32) -> u32 { x } // error
    }
}

mod combining {
    limbfuse::bigint_kernel! {
        type U = Uint<256>;

        fn plus(a: u32, b: u32) -> u32 { a + b }
        fn lone(a: u32) -> u32 { a }
        fn times(a: U, b: U, modulus: &U) -> U { a.mul_mod(b, modulus) }

        #[kernel(reduce = pluss)] // error
        fn misspelt(x: u32) -> u32 { x }
        #[kernel(reduce = plus)] // error
        fn wider(x: u64) -> u64 { x }
        #[kernel(scan = lone)] // error
        fn one_operand(x: u32) -> u32 { x }
        #[kernel(reduce = times)] // error
        fn renamed(x: U, n: &U) -> U { x }
    }
}

mod no_instance {
    limbfuse::bigint_kernel! {
        fn later(_a: usize, _b: usize) -> usize { instance() }

        #[kernel(reduce = later)] // error
        fn last() -> usize { 0 }
    }
}

mod atomics {
    limbfuse::bigint_kernel! {
        #[kernel]
        fn counts(cells: &[AtomicU32]) {
            cells[1].fetch_add(1, Ordering::Relaxed); // error
            cells[2].fetch_mul(2); // error
        }

        #[kernel]
        fn own(cell: AtomicU32) {} // error
        #[kernel]
        fn narrow(cells: &[AtomicU8]) {} // error
    }
}

mod copies {
    limbfuse::bigint_kernel! {
        #[kernel]
        fn counts(cells: &[AtomicU32]) {
            let copy = cells[0]; // error
            copy.fetch_add(1);
        }
    }
}

mod blocks {
    limbfuse::bigint_kernel! {
        #[kernel(block = 48)] // error
        fn ragged() {}
        #[kernel(block = 32)]
        fn safe(#[shared] tile: &mut [u32; 32]) {} // error
        #[kernel(block = 32)]
        unsafe fn scalar(#[shared] cell: &mut u32) {} // error
        #[kernel(block = 32)]
        unsafe fn large(#[shared] tile: &mut [u64; 7000]) {} // error
        #[kernel]
        fn blockless(#[shared] cells: &[AtomicU32; 4]) {} // error
    }
}

mod barriers {
    limbfuse::bigint_kernel! {
        fn meet() {
            barrier();
        }

        #[kernel(block = 32)]
        fn in_a_branch(x: u32) {
            if x > 0 { meet(); } // error
        }

        #[kernel(block = 32)]
        fn after_a_return(x: u32) {
            if x > 0 { return; }
            barrier(); // error
        }

        #[kernel(block = 32)]
        fn in_a_loop(x: u32) {
            for _ in 0..x { barrier(); } // error
        }

        #[kernel]
        fn blockless() { barrier(); } // error
        #[kernel(block = 64)]
        fn crowded(x: Uint<2048, Warp<32>>) -> Uint<2048, Warp<32>> { x } // error
    }
}

mod hosted {
    limbfuse::bigint_kernel! {
        #[host]
        fn meet() { barrier(); } // error
    }
}

fn main() {}

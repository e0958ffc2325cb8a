limbfuse::bigint_kernel! {
    struct Holder { part: &mut u32 } // error

    fn first(xs: &[u32]) -> &u32 { // error
        xs[0]
    }

    fn bump(x: &mut u32) {}

    fn named<'a>(x: &'a mut u32) {} // error

    fn with_rest(mut x: u32) {
        (x, ..) = (1, 2, 3); // error
        [.., x] = [1, 2, 3]; // error
    }

    fn writes(mut xs: [u32; 2], ys: &[u32], x: &mut u32, y: &mut u32, mut result: Result<u32>) {
        for each in ys { *each += 1; } // error
        for each in xs { *each += 1; } // error
        for each in &mut xs { each += 1; } // error
        x = 5; // error
        x = y; // error
        bump(xs[0]); // error
        let fixed = 1;
        let _borrowed = &mut fixed; // error
        let pair = (&mut fixed, 2);
        *pair.0 = 3; // error
        if let Err(error) = &mut result { *error = ArithError::User(1); } // error
    }

    fn shared_later(mut p: u32, q: u32) {
        let mut r = &mut p;
        *r = 1; // error
        r = &q;
    }

    fn unset(a: u32) -> u32 {
        let x: u32;
        if a > 1 { x = 1; }
        x // error
    }
}

mod overlapping {
    limbfuse::bigint_kernel! {
        fn both(a: &mut u32, b: &mut u32) {}

        fn aliases(mut p: u32) {
            let (a, b) = (&mut p, &mut p);
            *b += 1;
            both(a, b); // error
        }
    }
}

fn main() {}

//! A write through a reference reaches its place, and a copy shares nothing with its source.

use limbfuse::{ArithError, Error, LoadOptions, Uint, bigint_kernel};
use limbfuse_tests::devices;

use crate::{assert_outputs, on_each_device};

crate::as_in_rust! {
    through_branches_and_late_lets(x) {
        let (mut p, mut q) = (x, 5);
        let r;
        if x < 20 { r = &mut p; } else { r = &mut q; }
        *r += 100;
        let mut r = if x % 2 == 0 { &mut p } else { &mut q };
        *r *= 3;
        r = match x % 3 { 0 => &mut q, 1 => r, _ => 'found: { if x > 50 { break 'found &mut p; } &mut q } };
        *r += 1;
        *loop { break &mut q } ^= 8;
        let mut s = (&mut p).max(&mut q);
        *s += 1000;
        p as u64 * 100_000 + q as u64
    }

    to_shared_references(x) {
        let (p, q, other) = (x, 5, 77);
        let (ref twice, _) = (&p, 0);
        let (mut first, mut second) = (*twice, &q);
        let chosen = if x % 2 == 0 { &mut first } else { &mut second };
        *chosen = &other;
        *first as u64 * 1000 + *second as u64 + **twice as u64 * 1_000_000
    }

    inside_tuples_arrays_and_results(x) {
        let (mut p, mut q, mut r) = (x, 5, 6);
        let pair = (&mut p, 1);
        *pair.0 += pair.1;
        let mut all = [&mut p, &mut q, &mut r];
        *all[x as usize % 3] += 10;
        for each in all.iter_mut() { **each *= 2; }
        let [first, _, last] = all;
        exchange(first, last);
        let found = if x % 2 == 0 { Ok(&mut p) } else { Err(ArithError::User(1)) };
        *found.unwrap_or(&mut q) += 7;
        let mut held: Result<[u32; 2], ArithError> = Ok([p, q]);
        if let Ok([_, second]) = &mut held { *second += 1; }
        if let Ok([first, second]) = &mut held { exchange(first, second); }
        let [p, q] = held.unwrap();
        (p as u64 * 1000 + q as u64) * 1000 + r as u64
    } + {
        fn exchange(a: &mut u32, b: &mut u32) { (*a, *b) = (*b + 1, *a); }
    }

    loops_over_a_mutable_array_or_table(x) {
        let mut cells = [(x, 1), (2, 3), (4, x)];
        bump_all(&mut cells);
        bump_table(&mut cells);
        let mut spare = (0, 0);
        let mut previous = &mut spare;
        for cell in &mut cells { pass_on(previous, cell); previous = cell; }
        let mut hash = 0u64;
        for &(a, b) in &cells { hash = hash * 1009 + (a * 7 + b) as u64; }
        hash
    } + {
        fn bump_all(cells: &mut [(u32, u32); 3]) {
            for mut cell in &mut *cells { cell.0 += 100; }
            for (a, b) in cells { *b += *a; }
        }
        fn bump_table(cells: &mut [(u32, u32)]) {
            for (i, (a, _)) in cells.iter_mut().enumerate().rev() { *a += i as u32; }
            for cell in cells { *cell = (cell.1, cell.0); }
        }
        fn pass_on(from: &mut (u32, u32), to: &mut (u32, u32)) { to.0 += from.0; from.1 = to.1; }
    }

    patterns_borrow_parts(x) {
        let mut shape = Shape { corner: (x, 2), sides: [3, 4, 5] };
        grow(&mut shape);
        let Shape { corner: (ref mut left, top), .. } = shape;
        *left += top;
        match &mut shape { Shape { sides: [first, .., last], corner: (0..=30, _) } => *first += *last, whole => whole.sides[1] = 0 }
        (shape.corner.0 * 7 + shape.corner.1 + shape.sides[0] * 100 + shape.sides[1] * 1000 + shape.sides[2]) as u64
    } + {
        struct Shape { corner: (u32, u32), sides: [u32; 3] }
        fn grow(Shape { corner: (_, top), sides }: &mut Shape) { *top += 1; sides[2] += *top; }
    }

    copies_and_receivers(x) {
        let t = &[x, 2];
        let mut c = *t;
        c[0] = 99;
        let (p, mut q, mut r) = (Cell(x), Cell(x), Cell(5));
        ({ p }).bump();
        (if x < 9 { &mut q } else { &mut r }).bump();
        let mut best = &t[0];
        for each in &c { if each > best { best = each; } }
        let rows: &[u32] = if x % 2 == 0 { &[1, 2, 3] } else { t };
        (t[0] + p.0 * 3 + q.0 * 5 + r.0 * 7 + best * 11 + rows.len() as u32 * 13 + rows[0]) as u64
    } + {
        #[derive(Clone, Copy)]
        struct Cell(u32);
        impl Cell { fn bump(&mut self) { self.0 += 100; } }
    }

    a_reference_keeps_the_place_that_it_was_given(x) {
        let (mut a, mut b, mut c, mut i) = ([x, 1], [2, 3], [4, 5], 0usize);
        let mut r = &mut a;
        let kept = &mut r[i];
        i += 1;
        r = &mut b;
        *kept += 10;
        add(r, { r = &mut c; 20 });
        r[i] += 30;
        a[0] += c[1];
        a[{ i = 0; i }] += &{ i = 1; 40 };
        (a[0] + a[1] * 100 + b[0] * 10_000 + b[1] * 1_000_000) as u64 + i as u64
    } + {
        fn add(to: &mut [u32; 2], amount: u32) { to[0] += amount; }
    }
}

bigint_kernel! {
    type U = Uint<160>;

    fn double(x: &mut U) {
        *x = *x + *x;
    }

    #[kernel]
    unsafe fn either(own: &mut U, cells: &mut [U]) -> U {
        let mut local = U::ONE;
        let chosen = match instance() % 3 { 0 => &mut local, 1 => own, _ => &mut cells[instance()] };
        *chosen = *chosen + 10;
        double(chosen);
        local
    }

    #[kernel]
    fn next(x: &mut U) -> U {
        let old: U = x;
        *x = x + 1;
        old
    }

    fn both(a: &mut u32, b: &mut u32) {
        (*a, *b) = (*a + 1, *b + 2);
    }

    #[kernel]
    fn twice_borrowed(i: u32) -> [u32; 2] {
        let mut cells = [0, 0];
        let (a, b) = (&mut cells[0], &mut cells[i]);
        both(a, b);
        cells
    }
}

#[test]
fn one_reference_may_stand_for_registers_or_for_a_buffer() {
    for (device, lanes) in devices().into_iter().flat_map(|device| [(device.clone(), 1), (device, 4)]) {
        let (mut own, mut cells) = ([U::from(2); 3], [U::from(3); 3]);
        let kernel = either::load_with(&device, LoadOptions::new().lanes(lanes)).unwrap();
        // SAFETY: an instance touches only the cell of its own index.
        let locals = unsafe { kernel.run(&mut own, &mut cells) }.unwrap().to_vec().unwrap();
        assert_eq!(
            [locals, own.to_vec(), cells.to_vec()],
            [[22, 1, 1], [2, 24, 2], [3, 3, 26]].map(|row| row.map(U::from))
        );
    }
}

#[test]
fn a_let_with_a_plain_type_takes_a_copy() {
    assert_outputs!(next: (&mut [5.into()]) == [Uint::from(5)]);
}

#[test]
fn two_references_that_rust_would_refuse_fail_where_they_meet() {
    on_each_device!(kernel: twice_borrowed => {
        assert_eq!(kernel.run(&[1]).unwrap().to_vec().unwrap(), [[1, 2]]);
        let failure = kernel.run(&[1, 0]).unwrap_err();
        assert!(matches!(failure, Error::Arithmetic { instance: 1, error: ArithError::IndexOutOfBounds, operation: "&mut", .. }));
    });
}

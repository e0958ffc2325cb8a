//! Bodies that are not Rust, since any operand may be a reference. Released programs rely on what they mean.

use limbfuse::bigint_kernel;

use crate::assert_outputs;

bigint_kernel! {
    struct Point { x: u32, y: u32 }

    fn by_value(x: u32) -> u32 { x + 1 }
    fn by_reference(p: &Point) -> u32 { p.x + p.y }
    fn bump(x: &mut u32) { *x += 1; }
    fn pair(a: &mut u32, b: &u32) -> (u32, u32) { (a, b) }
    fn wrapped(a: &mut u32) -> Result<u32> { Ok(a) }

    fn exchanged(a: &mut u32, b: &mut u32) -> u32 {
        let (old_a, old_b) = (a, b);
        *a = old_b;
        *b = old_a;
        swap_if(a > b, &mut a, &mut b);
        a * 10 + b
    }

    fn mixed_branches(a: &mut u32, b: &u32) -> u32 {
        let first = if b > 1 { a } else { 0 };
        let second = if b > 1 { &b } else { b };
        let third = if b > 1 { &a } else { &first };
        let mut fourth = if b > 1 { b } else { &second };
        *a = 50;
        fourth += 1;
        fourth = fourth * 2;
        first + second * 10 + third * 100 + fourth * 1000 + a.max(b)
    }

    fn other_names(a: &mut u32) -> u32 {
        let (mut local, all) = (1, [a, a]);
        let seen = &local;
        let same = a;
        let again = &mut a;
        local += 1;
        *same += 1;
        *again += 1;
        bump(&mut a);
        seen + a * 10 + all[1] * 100
    }

    fn copies_in_loops(points: &[Point], numbers: &mut [u32; 2]) -> u32 {
        let mut sum = 0;
        for mut p in points { p.x = 0; sum += by_reference(p); }
        for mut n in numbers.iter() { n += 1; sum += n; }
        for n in numbers { numbers[1] = 7; sum = sum * 10 + n; }
        sum + points[0].x
    }

    #[allow(deprecated)]
    fn copies_that_are_warned_of(numbers: &mut [u32; 2]) -> u32 {
        let mut sum = 0;
        for mut n in numbers { n += 1; *sum += n; }
        sum + numbers[0]
    }

    const SHADOWED: u32 = 0;

    #[kernel]
    fn shadowing(SHADOWED: u32) -> u32 { SHADOWED + 1 }

    fn idle_marks(a: u32) -> u32 {
        let table: &[u32] = &[a, 2];
        let [first, &second] = table;
        let typed: &u32 = a + 1;
        by_value(&a) + *a + by_reference(Point { x: &first, y: **second }) + typed + ((&a, 1) == (a, 1)) as u32
    }

    #[kernel]
    fn all(a: u32) -> [u32; 7] {
        let (mut p, mut q, mut r, mut s, mut numbers) = (a, 2, a, a, [a, 1]);
        let (low, high) = pair(&mut p, 1);
        [
            low + high + wrapped(&mut p).unwrap(),
            exchanged(&mut p, &mut q),
            mixed_branches(&mut r, 2),
            other_names(&mut s),
            copies_in_loops(&[Point { x: 1, y: 2 }], &mut numbers),
            copies_that_are_warned_of(&mut numbers),
            idle_marks(a),
        ]
    }
}

#[test]
fn a_reference_that_nothing_writes_through_stands_for_its_value() {
    assert_outputs!(all: (&[3]) == [[7, 23, 6373, 362, 838, 15, 17]]);
}

#[test]
fn a_name_that_hygiene_would_hide_is_found_by_its_spelling() {
    macro_rules! with_x {
        ($body:expr) => {
            bigint_kernel! {
                #[kernel]
                fn subject(x: u32) -> u32 { 'found: { $body } }
            }
        };
    }
    with_x!(if x > 1 { break 'found x * 2 } else { 0 });
    assert_outputs!(subject: (&[4]) == [8]);
}

#[test]
fn a_parameter_hides_a_constant() {
    assert_outputs!(shadowing: (&[4]) == [5]);
}

//! Bodies mean what they mean in Rust: each is compiled by rustc too, and the answers must agree.

crate::as_in_rust! {
    ranges(x) {
        let mut sum = 0u64;
        for i in 0..x { sum += i as u64; }
        for i in (3..=x).rev() { sum = sum % 1000 * 3 + i as u64; }
        for i in (0..x).step_by(7) { sum = sum * 2 + i as u64; }
        for i in (0..x).step_by(4).rev() { sum = sum % 999 * 5 + i as u64; }
        for i in (2..=x).rev().step_by(3) { sum = sum % 997 * 7 + i as u64; }
        for i in 250..=u8::MAX { sum += i as u64; }
        for i in (-3..x as i32 - 5).step_by(9) { sum = sum * 2 + (i + 3) as u64; }
        for _ in x..5 { sum += 1; }
        sum
    }

    labels_and_values(x) {
        let mut steps = 0;
        let found = 'outer: loop {
            let mut j = 0;
            while j < 10 {
                j += 1;
                steps += 1;
                if (steps + x) % 7 == 0 { continue 'outer; }
                if j % 2 == 1 { continue; }
                if steps > x { break 'outer j; }
                if steps % 5 == 0 { break; }
            }
        };
        let kind = 'kind: {
            if x < 10 { break 'kind 1; }
            if x == 33 { return 99; }
            2
        };
        (found * 1000 + steps * 10 + kind) as u64
    }

    matches(x) {
        let a = match x { 0 => 1, 1 | 2 | 50 => 2, n @ 3..=9 if n % 2 == 0 => n, 10..20 => 4, 60.. => 5, _ => 6 };
        let b = match (x % 2 == 0, x % 3) { (true, 0) => 1, (false, r) => r + 2, (_, 1) | (true, 2..) => 7 };
        let [first, .., last] = [x, 5, 6, x + 1];
        let (p, (_, q)) = (first, (0, last));
        let 0..=40 = x else { return (p * q) as u64 };
        if let (3, true) = (b, a > 1) { 77 } else { (a * 100 + b) as u64 }
    }

    evaluation_order(x) {
        let mut n = x;
        let a = n + { n += 3; n } * bump(&mut n);
        let mut cells = [1, 2, 3, 4];
        cells[(bump(&mut n) % 4) as usize] = bump(&mut n);
        cells[(n % 4) as usize] += bump(&mut n);
        let skipped = x > 5 && bump(&mut n) > 20 || bump(&mut n) % 2 == 0;
        let mut b = 7;
        (n, b) = (b, n);
        [cells[0], cells[1]] = [cells[1], cells[0]];
        let mut sum = (a + b * 3 + n + skipped as u32) as u64;
        for cell in cells { cells[3] = 0; sum = sum * 31 + cell as u64; }
        sum + cells[3] as u64
    } + {
        #[inline(never)]
        fn bump(n: &mut u32) -> u32 { *n += 1; *n }
    }

    signed_and_narrow_scalars(x) {
        let s = x as i32 - 35;
        let wide = (s as i64).wrapping_mul(0x1234_5678_9abc_def1);
        let byte = (x as u8).wrapping_mul(37).wrapping_sub(200);
        let parts = [
            (s / 4) as u64, (s % 4) as u64, (s >> 1) as u64, (wide >> 60) as u64, (-s).max(3) as u64, s.min(-7) as u8 as u64,
            (!byte) as u64, (byte >> 3) as u64, (byte << 3) as u64, byte.leading_zeros() as u64, byte.trailing_zeros() as u64,
            s.count_ones() as u64, s.leading_zeros() as u64, wide.trailing_zeros() as u64, (wide as i32) as u64,
            (s < 0) as u64 + ((s as u32) < 9) as u64, ((x > 3) ^ (x < 9) & (x != 5)) as u64,
        ];
        let mut hash = 0u64;
        for part in parts { hash = hash.wrapping_mul(1_000_003) ^ part; }
        hash
    }

    structs_and_methods(x) {
        let mut counter = Counter { total: 1, history: [Pair(0, false); 3] };
        for i in 0..x % 5 { counter.add(i + x); }
        let copy = Counter { total: 5, ..counter };
        let Counter { history: [Pair(first, seen), ..], .. } = copy;
        counter.history[2].0 += Counter::START;
        (counter.sum() * 7 + copy.sum() + first + seen as u32) as u64
    } + {
        #[derive(Clone, Copy)]
        struct Pair(u32, bool);
        #[derive(Clone, Copy)]
        struct Counter { total: u32, history: [Pair; 3] }
        impl Counter {
            const START: u32 = 4 * 3 + 1;
            fn add(&mut self, n: u32) { self.total += n; self.history[n as usize % 3] = Pair(n, true); }
            fn sum(&self) -> u32 { self.total + total_of(&self.history) }
        }
        fn total_of(pairs: &[Pair]) -> u32 {
            let mut sum = 0;
            for pair in pairs { sum += pair.0; }
            sum + pairs.len() as u32
        }
    }

    adapters_in_any_order(x) {
        let mut hash = 0u64;
        for (n, i) in (3..x).rev().enumerate() { hash = hash.wrapping_mul(31) + (n * 100) as u64 + i as u64; }
        for (n, i) in (0..x + 1).step_by(3).enumerate().rev() { hash = hash.wrapping_mul(31) + (n * 100) as u64 + i as u64; }
        for i in (0..x).step_by(2).rev().step_by(5) { hash = hash.wrapping_mul(31) + i as u64; }
        for (n, i) in (-9..x as i32).step_by(1 << 20).step_by(1 << 12).enumerate() { hash += (n as i32 - i) as u64; }
        hash
    }

    a_guard_runs_for_each_alternative(x) {
        let mut asked = 0u64;
        let arm = match (x % 2, x % 3) {
            (1, _) | (_, 1) if { asked += 1; x > 40 } => 1,
            (0 | 0..=1, 2 | 2 | _) if { asked += 10; asked > 35 } => 2,
            _ => 3,
        };
        asked * 10 + arm
    }

    a_label_is_in_scope_in_its_condition(x) {
        let mut n = 0u64;
        for _ in 0..3 {
            'a: while { n += 1; if n % 4 == x as u64 % 4 { break 'a; } true } { n += 2 * (n % 2) + 2; if n > 30 { break; } }
        }
        n
    }

    types_that_come_from_a_cast_or_a_turbofish(x) {
        let shifted = match Ok::<u64, ArithError>(1) { Ok(one) => one << (x % 64), Err(_) => 0 };
        (!0 as u64 >> (x % 64)) ^ shifted ^ ({ !1 } as u8) as u64
    }

    code_that_cannot_be_reached_has_types(x) {
        return x as u64;
        let mut pair = (x, 1);
        let chosen = if x > 1 { &mut pair } else { &mut pair };
        chosen.0 += match x { 0 => (1, 2), _ => (3, 4) }.1;
        pair.0 as u64
    }

    names_that_c_reserves(x) {
        let (int, threadIdx, größe, r#type, launch, v0) = (x, 2, 3, 4, 5, 6);
        let x = x + 1;
        let x = { let x = x * 2; x + int };
        (x + threadIdx * größe + r#type + launch * v0 + __syncthreads(x)) as u64
    } + {
        /// Ends a comment */ and a "string" \
        fn __syncthreads(mut asm: u32) -> u32 { asm += 1; asm }
    }
}

#[test]
fn scalar_operators_wrap() {
    limbfuse::bigint_kernel! {
        #[kernel]
        fn wraps(x: i32, shift: u32) -> [i32; 7] {
            [(x + 1 > x) as i32, (x + 1) / -1, (x + 1) % -1, -(x + 1), x << shift, x >> shift, (200u8 + shift as u8 * 3) as i32]
        }
    }
    crate::assert_outputs!(wraps: (&[i32::MAX], &[33]) == [[0, i32::MIN, 0, i32::MIN, -2, i32::MAX >> 1, 43]]);
}

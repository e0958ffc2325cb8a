//! `#[unroll]` removes the loop, and keeps its meaning.

use limbfuse::{LoadOptions, Uint, bigint_kernel};

use crate::assert_outputs;

bigint_kernel! {
    const SHIFTS: [u32; 3] = [1, 5, 9];

    #[kernel]
    fn rounds(x: u32) -> u32 {
        let mut w = [x; 80];
        #[unroll]
        for i in 2..80 {
            w[i] = w[i - 1] * w[i - 2] + i as u32;
        }
        let (mut sum, mut left) = (w[79], 4);
        #[unroll]
        'outer: while left > 0 {
            left -= 1;
            #[unroll]
            for j in (0..left).rev() {
                if sum % 7 == 0 { continue 'outer; }
                if sum % 11 == 0 { break 'outer; }
                sum ^= sum >> SHIFTS[j];
            }
        }
        #[unroll]
        for shift in SHIFTS {
            sum += sum << shift;
        }
        sum
    }

    #[kernel]
    fn limb_sum<U: Unsigned>(x: U) -> u32 {
        let mut all = [0; 16];
        #[unroll]
        for i in 0..U::BITS / 32 {
            all[i] = x.bits(32 * i, 32);
        }
        all[0] + all[7] * 10 + all[15]
    }
}

fn rounds_in_rust(x: u32) -> u32 {
    let mut w = [x; 80];
    (2..80).for_each(|i| w[i] = w[i - 1].wrapping_mul(w[i - 2]).wrapping_add(i as u32));
    let mut sum = w[79];
    'outer: for left in (0..4).rev() {
        for j in (0..left).rev() {
            match (sum % 7, sum % 11) {
                (0, _) => continue 'outer,
                (_, 0) => break 'outer,
                _ => sum ^= sum >> SHIFTS[j],
            }
        }
    }
    SHIFTS.iter().fold(sum, |sum, shift| sum.wrapping_add(sum << shift))
}

#[test]
fn loops_of_constant_length_vanish() {
    let inputs: Vec<u32> = (0..100).collect();
    assert_outputs!(rounds: (&inputs) == inputs.iter().copied().map(rounds_in_rust).collect::<Vec<_>>());
    assert!(!rounds::CUDA_SOURCE.contains("for (;;)"));
    assert_eq!(rounds::precompile("sm_90", LoadOptions::new()).unwrap().local_bytes, Some(0));
}

#[test]
fn a_length_may_depend_on_a_type_argument() {
    type U = Uint<256>;
    assert_outputs!(limb_sum<U>: (&[U::from_limbs([1, 2, 3, 4, 5, 6, 7, 8])]) == [81]);
    assert!(limb_sum::<U>::CUDA_SOURCE.contains("#pragma unroll"));
    assert_eq!(limb_sum::<U>::precompile("sm_90", LoadOptions::new()).unwrap().local_bytes, Some(0));
}

//! `use` between blocks of one crate.

use limbfuse::{Buffer, Uint, bigint_kernel};

use crate::assert_outputs;

mod base {
    limbfuse::bigint_kernel! {
        pub type Word = Uint<96>;
        pub const STEP: u32 = 5;
        pub const SQUARES: [u32; 4] = [0, 1, 4, 9];

        pub struct Counter { pub total: Word, steps: u32 }
        pub enum Sign { Minus, Plus }

        impl Counter {
            pub const START: Counter = Counter { total: 100, steps: 0 };

            pub fn advance(&mut self, sign: Sign) {
                self.steps += 1;
                self.total = if sign == Sign::Plus { self.total + STEP } else { self.total - hidden() };
            }
        }

        fn hidden() -> u32 { 1 }
        pub fn steps(counter: &Counter) -> u32 { counter.steps }
        pub(crate) fn write(x: u32) -> u32 { x + 1000 }

        #[kernel]
        pub fn start() -> Counter { Counter::START }
    }

    pub mod inner {
        limbfuse::bigint_kernel! {
            use super::{Counter, hidden};

            pub fn peek(counter: Counter) -> u32 { counter.steps + hidden() }
        }
    }
}

mod left {
    limbfuse::bigint_kernel! {
        pub use crate::modules::base::{Counter as Tally, steps as count};
        use crate::modules::base::Sign;

        pub fn up(mut tally: Tally) -> Tally { tally.advance(Sign::Plus); tally }
    }
}

mod right {
    pub use super::base::*;

    limbfuse::bigint_kernel! {
        use {Counter, Sign};

        pub fn down(counter: &mut Counter) { counter.advance(Sign::Minus) }
    }
}

bigint_kernel! {
    use base::{SQUARES, Word, inner::peek, write};
    use left::{Tally, count, up};
    use right::{STEP as STRIDE, down};

    /// An import's private helper is not hidden by one of its name.
    fn hidden() -> u32 { 50 }

    #[kernel]
    fn walk(tally: Tally) -> (Word, u32) {
        let mut tally = up(up(tally));
        down(&mut tally);
        (tally.total + STRIDE + hidden(), write(SQUARES[count(&tally)] + peek(tally)))
    }
}

#[test]
fn a_buffer_passes_between_the_kernels_of_a_diamond() {
    for device in limbfuse_tests::devices() {
        let counters: Buffer<left::Tally> = base::start::load(&device).unwrap().run(2).unwrap();
        let (totals, steps) = walk::load(&device).unwrap().run(&counters).unwrap();
        assert_eq!((totals.to_vec().unwrap(), steps.to_vec().unwrap()), (vec![Uint::from(164); 2], vec![1013; 2]));
    }
}

#[test]
fn blocks_in_one_function_import_from_each_other_and_from_outside() {
    bigint_kernel! {
        use base::STEP;

        pub fn scaled(x: u32) -> u32 { x * STEP }
    }
    bigint_kernel! {
        use scaled as times_five;

        #[kernel]
        fn twice(x: u32) -> u32 { times_five(times_five(x)) }
    }
    assert_outputs!(twice: (&[2]) == [50]);
}

macro_rules! offset {
    ($module:ident, $by:literal) => {
        mod $module {
            limbfuse::bigint_kernel! {
                pub struct Shifted(pub u32);
                #[cfg(test)]
                pub fn shifted(x: u32) -> Shifted { Shifted(x + $by) }
            }
        }
    };
}
offset!(near, 1);
offset!(far, 20);
offset!(also_far, 20);

#[test]
fn each_expansion_of_a_macro_has_items_of_its_own() {
    bigint_kernel! {
        use {also_far::shifted as third, far::shifted as second, near::shifted as first};
        use {also_far::Shifted as Third, far::Shifted as Second};

        #[kernel]
        fn all(x: u32) -> (Second, Third) { (second(first(x).0), third(x)) }
    }
    crate::on_each_device!(kernel: all => {
        let (second, third) = kernel.run(&[0]).unwrap();
        assert_eq!((second.to_vec().unwrap(), third.to_vec().unwrap()), (vec![far::Shifted(21)], vec![also_far::Shifted(20)]));
    });
}

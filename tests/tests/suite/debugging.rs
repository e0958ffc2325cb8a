//! Assertions keep their text and the calls that led to them. `processes.rs` reads what kernels print.

use limbfuse::{ArithError, Error, bigint_kernel};

use crate::{assert_outputs, on_each_device};

const FIRST_LINE: u32 = line!();
bigint_kernel! {
    struct Pair { big: Uint<2048>, flag: bool }

    fn inner(x: u32) -> u32 {
        match x {
            1 => assert!(x + 1 < 2),
            2 => assert_eq!(Pair { big: 5, flag: true }, Pair { big: Uint::<2048>::from(x), flag: true }, "at {x:#06b}"),
            3 => unreachable!("{} and {0:>4x}, {{{flag}}}", Uint::<256>::from(171), flag = true),
            4 => debug_assert_ne!(x, 4),
            5 => _ = x.checked_sub(6).expect("five is too few"),
            _ => {}
        }
        x
    }

    fn outer(x: u32) -> u32 {
        inner(0)
            + inner(x)
    }

    #[kernel]
    fn checked(x: u32) -> u32 { outer(x) }

    #[kernel]
    fn caught(x: u32) -> Result<u32> { Ok(outer(x)) }
}

#[test]
fn a_failure_has_its_text_with_the_values_of_the_lowest_instance() {
    let texts = [
        (1, "assertion failed: x + 1 < 2\n"),
        (2, "at 0b0010\n  left: Pair { big: 0x5, flag: true }\n right: Pair { big: 0x2, flag: true }\n"),
        (3, "171 and   ab, {true}\n"),
        (5, "five is too few\n"),
    ];
    on_each_device!(kernel: checked => for (x, text) in texts {
        let inputs: Vec<u32> = (0..300).map(|at| if at < 40 { 0 } else if at == 40 { x } else { 2 + at % 2 }).collect();
        let error = kernel.run(&inputs).unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
        let Error::Arithmetic { instance: 40, error: ArithError::Assertion, line, calls, .. } = error else { panic!("{error}") };
        assert_eq!(line - FIRST_LINE, 5 + x);
        assert_eq!(calls.iter().map(|call| (call.function, call.line - FIRST_LINE)).collect::<Vec<_>>(), [("inner", 18), ("outer", 22)]);
    });
}

#[test]
fn a_debug_assertion_follows_the_build_and_a_result_takes_any() {
    let debug = if cfg!(debug_assertions) { Err(ArithError::Assertion) } else { Ok(4) };
    assert_outputs!(caught: (&[0, 3, 4]) == [Ok(0), Err(ArithError::Assertion), debug]);
}

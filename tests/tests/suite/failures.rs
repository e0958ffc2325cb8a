//! What a failure does under each policy that leaves the process alive.

use limbfuse::{ArithError, Auto, Error, LoadOptions, OnErrorNone, Uint, Unsigned, bigint_kernel};
use limbfuse_tests::conformance::kernels;
use limbfuse_tests::gpu;
use limbfuse_tests::inputs::{ones, uint};

use crate::{assert_outputs, on_each_device};

const REMAINDER_LINE: u32 = line!() + 5;
bigint_kernel! {
    type U256 = Uint<256, Warp<4>>;

    fn remainder(x: U256, m: U256) -> U256 {
        x.modulo(m)
    }

    #[kernel]
    fn reduce(x: &mut U256, m: U256) {
        *x = *x + 1;
        *x = remainder(*x, m);
    }

    #[kernel]
    fn own_errors(x: &mut u32, table: &[u32]) -> Result<u32> {
        *x += 10;
        match *x {
            10 => Err(ArithError::User(0xdead_beef)),
            11 => Ok(table[7]),
            12 => Ok(1 / (*x - 12)),
            13 => Ok(U256::ZERO.inv_mod(7).unwrap().bits(0, 32)),
            14 => Ok(remainder(1, 0).bits(0, 32)),
            _ => Ok(*x),
        }
    }

    fn checked(x: u32) -> Result<u32> {
        if x > 2 { Err(ArithError::User(x)) } else { Ok(U256::from(x).inv_mod(6)?.bits(0, 32)) }
    }

    #[kernel]
    fn handled(x: u32) -> [u32; 3] {
        let kind = match checked(x) {
            Ok(value) => value,
            Err(ArithError::User(code)) => code + 100,
            Err(ArithError::InvModZeroInput) => 50,
            Err(_) => 60,
        };
        let Ok(_) = checked(x) else { return [kind, checked(x).unwrap_or(9), checked(x).is_err() as u32] };
        [kind, 0, 0]
    }

    #[kernel]
    fn unwrapped(x: u32) -> u32 {
        checked(x).unwrap()
    }
}

#[test]
fn the_lowest_failure_is_reported_and_all_others_complete() {
    on_each_device!(kernel: reduce => {
        let (mut x, mut m) = (vec![U256::from(20); 300], vec![U256::from(8); 300]);
        (m[290], m[77]) = (U256::ZERO, U256::ZERO);
        let Err(Error::Arithmetic { instance, error, operation, file, line, .. }) = kernel.run(&mut x, &m) else { panic!() };
        assert_eq!((instance, error, operation, file, line), (77, ArithError::DivideByZero, "modulo", file!(), REMAINDER_LINE));
        assert!((0..300).all(|index| x[index] == if m[index] == U256::ZERO { 20.into() } else { 5.into() }));
        kernel.run(&mut x[..2], &m[..2]).unwrap();
        assert_eq!(x[..3], [6.into(), 6.into(), 5.into()]);
    });
}

#[test]
fn a_kernel_that_returns_result_keeps_each_failure() {
    use ArithError::{DivideByZero, IndexOutOfBounds, InvModZeroInput, User};
    on_each_device!(kernel: own_errors => {
        let mut x = [0, 1, 2, 3, 4, 5];
        let expected = [Err(User(0xdead_beef)), Err(IndexOutOfBounds), Err(DivideByZero), Err(InvModZeroInput), Err(DivideByZero), Ok(15)];
        assert_eq!(kernel.run(&mut x, &[0u32; 0]).unwrap().to_vec().unwrap(), expected);
        assert_eq!(x, [0, 1, 2, 3, 4, 15]);
    });
}

#[test]
fn a_kernel_can_handle_its_errors() {
    assert_outputs!(handled: (&[0, 1, 2, 3]) == [[50, 9, 1], [1, 0, 0], [60, 9, 1], [103, 9, 1]]);
}

#[test]
fn a_reported_payload_belongs_to_the_lowest_instance() {
    on_each_device!(kernel: unwrapped => {
        let error = kernel.run(&[1, 0xfff0_fff0, 3, 0]).unwrap_err();
        assert!(matches!(error, Error::Arithmetic { instance: 1, error: ArithError::User(0xfff0_fff0), .. }), "{error}");
    });
}

/// Runs each opcode on every triple of 0, 1, 2 and `MAX`.
fn assert_every_operation_ends<U: Unsigned>(lanes: u32) {
    let [zero, one, two, max] = [0u32.into(), 1u32.into(), 2u32.into(), ones(U::BITS)].map(|edge| uint::<U>(&edge));
    let pick = |shift: usize| (0..8 * 64).map(|index| [zero, one, two, max][index >> shift & 3]).collect::<Vec<U>>();
    // Exponents keep their top 10 bits.
    let dropped = u64::from(U::BITS - 10);
    let (opcodes, a, b, c, k): (Vec<u32>, _, _, _, _) =
        ((0..8 * 64).map(|index| index / 64).collect(), pick(0), pick(2), pick(4), [dropped; 8 * 64]);
    macro_rules! answers {
        ($kernel:ident) => {{
            let kernel = kernels::$kernel::<U>::load_with(&gpu(), LoadOptions::new().lanes(lanes)).unwrap();
            kernel.run(&opcodes, &a, &b, &c, &k).unwrap().to_vec().unwrap()
        }};
    }
    let (multiplied, divided, raised) = (answers!(products), answers!(divisions), answers!(powers));
    // These opcodes have no `Result`, so nothing may report.
    assert!(multiplied[..7 * 64].iter().chain(&divided[..2 * 64]).chain(&raised[..3 * 64]).all(Result::is_ok));
    assert_eq!(divided[3 + 2 * 16], Ok((uint(&ones(U::BITS - 1)), one, 0)));
    // Both inverses end, and so does the gcd after them: here that of 2 and 2.
    assert_eq!(answers!(inverses)[2 * 64 + 2 + 2 * 16], Ok((two, zero, dropped)));
}

#[test]
fn every_operation_ends_on_bad_input_without_checks() {
    assert_every_operation_ends::<Uint<160, Auto, OnErrorNone>>(1);
    assert_every_operation_ends::<Uint<160, Auto, OnErrorNone>>(4);
}

#[test]
fn the_tensor_engine_ends_on_bad_input_without_checks() {
    assert_every_operation_ends::<Uint<1056, Auto, OnErrorNone>>(32);
}

#[test]
fn a_failure_keeps_the_text_of_its_expect() {
    const LINE: u32 = line!() + 10;
    bigint_kernel! {
        #[kernel]
        fn other(x: u32) -> u32 {
            1 / x
        }

        #[kernel]
        fn inverse(x: Uint<64>) -> Uint<64> {
            let x = x.modulo(x + 100);
            x.inv_mod(10).expect("a \"key\" is prime to 10")
        }
    }
    on_each_device!(kernel: inverse => {
        let error = kernel.run(&[3.into(), 4.into()]).unwrap_err();
        assert!(error.to_string().contains(": a \"key\" is prime to 10: the value shares a factor"), "{error}");
        let Error::Arithmetic { operation, line, message, .. } = error else { panic!() };
        assert_eq!((operation, line, message), ("expect", LINE, Some("a \"key\" is prime to 10")));
    });
}

//! The steps of a kernel that can stop its instance.

use limbfuse_core::descriptor::Policy;
use limbfuse_core::error::ArithError;

use super::{Fault, Outcome};
use crate::types::{Descriptor, Element, describe};

/// Stops the instance under every policy.
pub fn fail<T>(error: ArithError, site: u32) -> Outcome<T> {
    Err(Fault { error, site, path: 0, traps: false })
}

/// For an operation that fails as `U`'s policy says.
pub fn by_policy<U: Descriptor, T: Element>(result: Result<T, ArithError>, site: u32) -> Outcome<T> {
    match as_result::<U, T>(result, site)? {
        Ok(value) => Ok(value),
        Err(_) if describe::<U>().policy == Policy::None => Ok(T::blank()),
        Err(error) => fail(error, site),
    }
}

/// For an operation that hands its error to the kernel.
pub fn as_result<U: Descriptor, T>(result: Result<T, ArithError>, site: u32) -> Outcome<Result<T, ArithError>> {
    let policy = describe::<U>().policy;
    match result {
        Err(error) if policy.traps() => {
            if policy == Policy::PrintTrap {
                println!("limbfuse: {} on the CPU", error.name());
            }
            Err(Fault { error, site, path: 0, traps: true })
        }
        _ => Ok(result),
    }
}

/// For a call, with its number among its caller's.
#[inline(always)]
pub fn called<T>(outcome: Outcome<T>, path: u32) -> Outcome<T> {
    match outcome {
        Ok(value) => Ok(value),
        Err(fault) => Err(Fault { path: fault.path.wrapping_add(path), ..fault }),
    }
}

/// In a kernel that returns `Result`, a reported failure is the instance's own `Err`.
pub fn caught<T>(outcome: Outcome<Result<T, ArithError>>) -> Outcome<Result<T, ArithError>> {
    outcome.or_else(|fault| if fault.traps { Err(fault) } else { Ok(Err(fault.error)) })
}

/// The error of a `Result` that is known to hold one.
pub fn error_of<T>(result: Result<T, ArithError>) -> ArithError {
    result.err().unwrap_or(ArithError::User(0))
}

/// The value of a `Result` that is known to hold one.
pub fn value_of<T: Element>(result: Result<T, ArithError>) -> T {
    result.unwrap_or_else(|_| T::blank())
}

/// The same in place. A reference to it can outlast the `Ok` only in a body that is not Rust, and then finds a new one.
pub fn value_in<T: Element>(result: &mut Result<T, ArithError>) -> &mut T {
    if result.is_err() {
        *result = Ok(T::blank());
    }
    result.as_mut().expect("the result is `Ok`")
}

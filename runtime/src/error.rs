//! Everything that can go wrong on the host.

use limbfuse_core::error::ArithError;

/// Why a call failed. After every error but [`Error::Trapped`] and some of [`Error::Driver`], which say so, the device is still usable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An instance failed. Every other instance ran to its end.
    #[error("instance {instance} failed in `{operation}` at {file}:{line}: {}", cause(*error, text.as_deref().or(*message), calls))]
    #[non_exhaustive]
    Arithmetic {
        /// The lowest failing index in the batch.
        instance: usize,
        /// What went wrong.
        error: ArithError,
        /// The operation, as it is written.
        operation: &'static str,
        /// The file that holds the operation.
        file: &'static str,
        /// The operation's line in that file.
        line: u32,
        /// The text that an `expect` or an assertion gives, as it is written.
        message: Option<&'static str>,
        /// The same with its values filled in, if it has any.
        text: Option<Box<str>>,
        /// The calls that led to the operation, from the innermost. Empty in a kernel with over 65,536 chains of them.
        calls: Box<[Call]>,
    },
    /// Arithmetic on the host failed, or an instance's `Err` was passed on with `?`.
    #[error(transparent)]
    Value(#[from] ArithError),
    /// A kernel trapped.
    #[error("a kernel trapped ({0}); on a GPU, CUDA is now lost to this process. `OnErrorReport` keeps it usable")]
    Trapped(String),
    /// The CPU back end found two instances that race, which on a GPU would give any result.
    #[error(
        "instances {first} and {second} race on element {element} of `{argument}`: one writes it, and nothing orders the two. Give each its own elements, use atomics, or put a `barrier()` between the two in one block"
    )]
    #[non_exhaustive]
    Race {
        /// The name of the table, or of the block's scratch.
        argument: &'static str,
        /// The index of the element.
        element: usize,
        /// The instance that came to it first.
        first: usize,
        /// The other.
        second: usize,
    },
    /// Two per-instance arguments differ in length.
    #[error("`{first}` has {first_len} elements but `{second}` has {second_len}; each needs one for every instance")]
    #[non_exhaustive]
    LengthMismatch {
        /// The first per-instance argument.
        first: &'static str,
        /// Its length.
        first_len: usize,
        /// The argument that differs from it.
        second: &'static str,
        /// Its length.
        second_len: usize,
    },
    /// A buffer belongs to another [`Device`](crate::Device).
    #[error("`{argument}` belongs to another device or stream; copy it over with `to_vec` and `upload`")]
    #[non_exhaustive]
    WrongDevice {
        /// The argument's name.
        argument: &'static str,
    },
    /// The device has too little free memory.
    #[error("the device has no room for {bytes} bytes; split the batch, or use `run_streamed`")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
    },
    /// A number does not fit its type.
    #[error("the number does not fit in {bits} bits")]
    #[non_exhaustive]
    DoesNotFit {
        /// The type's width.
        bits: u32,
    },
    /// A string is not a number.
    #[error("not a number: {0}")]
    Parse(String),
    /// An option, a variable of the environment or a size is not valid.
    #[error("{0}")]
    InvalidArgument(String),
    /// A generic kernel cannot run at this width.
    #[error("{0}")]
    Width(String),
    /// There is no NVIDIA driver, or no such GPU.
    #[error("{0}")]
    NoGpu(String),
    /// The driver or the GPU is too old.
    #[error("{0}")]
    Unsupported(String),
    /// NVRTC is missing or does not suit the driver, and no bundle has the kernel.
    #[error("{0}")]
    Nvrtc(String),
    /// NVRTC refused a kernel, which is a fault in limbfuse.
    #[error("NVRTC could not compile a kernel; please report this:\n{0}")]
    Compile(String),
    /// A call to the driver failed.
    #[error("the CUDA driver reported {0}")]
    Driver(String),
    /// A [`Bundle`](crate::Bundle) is damaged, or cannot be read or written.
    #[error("{0}")]
    Bundle(String),
    /// A buffer holds bytes that are no value of its type.
    #[error("a buffer holds bytes that are not a valid `{0}`")]
    InvalidElement(&'static str),
}

/// A call on the way to a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The helper or method that was called.
    pub function: &'static str,
    /// The file that holds the call.
    pub file: &'static str,
    /// The call's line in that file.
    pub line: u32,
}

fn cause(error: ArithError, text: Option<&str>, calls: &[Call]) -> String {
    let own: String = match text {
        Some(text) if error == ArithError::Assertion => text.to_owned(),
        Some(text) => format!("{text}: {error}"),
        None => error.to_string(),
    };
    calls
        .iter()
        .fold(own, |all, Call { function, file, line }| format!("{all}\n  in `{function}`, called at {file}:{line}"))
}

/// A conversion that failed, and the value that it would have consumed. `?` turns it into an [`Error`].
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Refused<T> {
    error: Box<Error>,
    value: Box<T>,
}

impl<T> Refused<T> {
    pub(crate) fn new(reason: String, value: T) -> Refused<T> {
        Refused::by(Error::InvalidArgument(reason), value)
    }

    pub(crate) fn by(error: Error, value: T) -> Refused<T> {
        Refused { error: Box::new(error), value: Box::new(value) }
    }

    /// The value, unchanged.
    pub fn into_inner(self) -> T {
        *self.value
    }
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Error {
        *refused.error
    }
}

//! One program, so that the suite links once.

mod arithmetic;
mod batches;
mod conformance;
mod control_flow;
mod data;
mod failures;
mod fields;
mod generated_cuda;
mod generics;
mod host;
mod host_types;
mod interop;
mod manual;
mod processes;
mod tensor_engine;
mod vectors;

/// Loads a kernel on each back end, and evaluates the block with it.
macro_rules! on_each_device {
    ($kernel:ident: $ty:ty => $body:expr) => {
        for device in limbfuse_tests::devices() {
            println!("on {device}");
            let $kernel = <$ty>::load(&device).unwrap();
            $body;
        }
    };
}

/// Asserts a kernel's one output on each back end.
macro_rules! assert_outputs {
    ($ty:ty: ($($argument:expr),*) == $expected:expr) => {
        $crate::on_each_device!(kernel: $ty => assert_eq!(kernel.run($($argument),*).unwrap().to_vec().unwrap(), $expected))
    };
}
use {assert_outputs, on_each_device};

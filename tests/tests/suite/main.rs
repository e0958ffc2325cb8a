//! One program, so that the suite links once.

mod arithmetic;
mod arkworks;
mod atomics;
mod batches;
mod blocks;
mod bundles;
mod bytes;
mod combining;
mod commands;
mod compatibility;
mod conformance;
mod constants;
mod control_flow;
mod crates;
mod data;
mod debugging;
mod failures;
mod fields;
mod filters;
mod generated_cuda;
mod generics;
mod host;
mod host_functions;
mod host_types;
mod interop;
mod lenience;
mod lints;
mod machines;
mod manual;
mod modules;
mod processes;
mod references;
mod residue_engine;
mod secret_stages;
mod secrets;
mod slices;
mod sorting;
mod stored_numbers;
mod syntax;
mod tensor_engine;
mod traits;
mod unrolling;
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

/// A kernel on four lanes, so that neighbours diverge inside a warp, and its twin in plain Rust.
/// Helpers follow a `+`.
macro_rules! as_in_rust {
    ($($name:ident($x:ident) $body:block $(+ { $($helper:item)* })?)*) => {$(
        #[test]
        fn $name() {
            limbfuse::bigint_kernel! {
                $($($helper)*)?

                #[kernel]
                fn subject($x: u32) -> u64 $body
            }
            #[allow(warnings, clippy::all)]
            fn twin($x: u32) -> u64 {
                use limbfuse::ArithError;
                $($($helper)*)?
                $body
            }
            let inputs: Vec<u32> = (0..70).collect();
            let expected: Vec<u64> = inputs.iter().map(|&input| twin(input)).collect();
            for device in limbfuse_tests::devices() {
                let kernel = subject::load_with(&device, limbfuse::LoadOptions::new().lanes(4)).unwrap();
                assert_eq!(kernel.run(&inputs).unwrap().to_vec().unwrap(), expected, "on {device}");
            }
        }
    )*};
}
use {as_in_rust, assert_outputs, on_each_device};

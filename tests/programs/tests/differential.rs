//! Each random program gives the same answers as a kernel as it does as plain Rust.

#[path = "../oracle/inputs.rs"]
mod inputs;

use std::process::Command;

use limbfuse::{Device, Error, LoadOptions};

type Runner = fn(&Device, LoadOptions, &[u32], &mut [[u32; 4]], &mut [u64]) -> Result<Vec<u64>, Error>;

struct Program {
    seed: u64,
    file: &'static str,
    run: Runner,
}

impl Program {
    fn check(&self, device: &Device, lanes: u32) {
        let context = format!("seed {} on {device} with {lanes} lanes, from {}", self.seed, self.file);
        let oracle = concat!(env!("OUT_DIR"), "/differential/oracle");
        let plain = Command::new(oracle).arg(format!("seed_{}", self.seed)).output().unwrap();
        assert!(plain.status.success(), "{context}: plain Rust failed: {}", String::from_utf8_lossy(&plain.stderr));
        let expected: Vec<&str> = str::from_utf8(&plain.stdout).unwrap().lines().collect();

        let (scalars, mut words, mut traces): (Vec<_>, Vec<_>, Vec<_>) =
            (0..inputs::INSTANCES).map(inputs::input).collect();
        let results = (self.run)(device, LoadOptions::new().lanes(lanes), &scalars, &mut words, &mut traces)
            .unwrap_or_else(|error| panic!("{context}: {error}"));
        assert_eq!(results.len(), expected.len(), "{context}");
        for (instance, expected) in expected.into_iter().enumerate() {
            let found = inputs::answer(results[instance], words[instance], traces[instance]);
            assert!(found == expected, "{context}: instance {instance}\n  Rust: {expected}\nkernel: {found}");
        }
    }
}

macro_rules! program {
    ($name:ident, $seed:literal, $file:literal) => {
        mod $name {
            #[allow(warnings, clippy::all, arithmetic_overflow)]
            mod generated {
                include!($file);
            }

            const PROGRAM: crate::Program = crate::Program {
                seed: $seed,
                file: $file,
                run: |device, options, scalars, words, traces| {
                    let kernel = generated::program::load_with(device, options)?;
                    kernel.run(scalars, words, &crate::inputs::TABLE[..], &crate::inputs::SHARED, traces)?.to_vec()
                },
            };

            #[test]
            fn on_cpu() {
                PROGRAM.check(&limbfuse::Device::cpu(), 1);
            }

            #[test]
            fn on_device() {
                PROGRAM.check(&limbfuse_tests::gpu(), [1, 2, 32, 4, 1, 8, 16][PROGRAM.seed as usize % 7]);
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/differential/tests.rs"));

//! The numbers on which the host and the device library must agree.
//!
//! `cuda/limbfuse/base/shared_constants.cuh` is generated from this file, and kept in the tree for hand-written CUDA.
//! A test fails when it is stale, and rewrites it under `INSTA_UPDATE=always`.

use crate::descriptor;

macro_rules! shared {
    ($(#[doc = $doc:literal] $name:ident = $value:expr;)*) => {
        $(#[doc = $doc] pub const $name: u32 = $value;)*

        #[cfg(test)]
        const ALL: &[(&str, &str, u32)] = &[$(($doc, stringify!($name), $name)),*];
    };
}

shared! {
    /// The widest value.
    MAX_BITS = descriptor::MAX_BITS;
    /// The most of a value that one lane holds.
    MAX_LANE_BITS = descriptor::MAX_LANE_BITS;
    /// Every batch, table and shared value starts at a multiple of this many bytes.
    BATCH_ALIGNMENT = 16;
    /// The shared memory that a warp on the tensor cores needs for each tile of a factor.
    SCRATCH_BYTES_A_TILE = 1280;
    /// The shared memory that it needs besides.
    SCRATCH_FIXED_BYTES = 1248;
    /// The widest power that the residue engine takes.
    MAX_RESIDUE_BITS = 4160;
    /// The jobs that a block of the residue engine has in hand divide this.
    RESIDUE_JOB_MULTIPLE = 768;
    /// The bits of a secret exponent that one of its products takes.
    SECRET_WINDOW = 2;
    /// The lowest bits of a failure report's first word, which hold the error's code.
    REPORT_CODE_BITS = 8;
    /// The bits above those, which hold the site.
    REPORT_SITE_BITS = 16;
    /// The lowest bits of its other words, which hold the low and the high half of the payload, and the path of calls.
    REPORT_PAYLOAD_BITS = 16;
    /// Where the instance starts in all four words, so that their minima belong to one instance.
    REPORT_INSTANCE_SHIFT = REPORT_CODE_BITS + REPORT_SITE_BITS;
    /// The bit of an instance's index that marks a failure of the combining function, which so ranks after all others.
    REPORT_COMBINING_BIT = u64::BITS - 1 - REPORT_INSTANCE_SHIFT;
    /// The bits of a key that one pass of the sort orders.
    SORT_DIGIT_BITS = 8;
    /// The threads in a block of the sort.
    SORT_THREADS = 512;
    /// The keys that each of them holds.
    SORT_KEYS_A_THREAD = 15;
    /// The room for what one launch prints.
    LOG_BYTES = 16 << 20;
    /// The head of the log, and that of each record in it. Every record starts at a multiple of this.
    LOG_HEAD_BYTES = 16;
}

#[cfg(test)]
mod tests {
    use super::ALL;

    #[test]
    fn the_header_is_current() {
        let definition = |(doc, name, value): &(&str, &str, u32)| format!("//{doc}\nconstexpr int {name} = {value};\n");
        let definitions: String = ALL.iter().map(definition).collect();
        let expected: String = format!(
            "// Generated from core/src/shared_constants.rs, which the host uses. Edit that file.\n#pragma once\n\n\
             namespace limbfuse::detail {{\n\n{definitions}\n}}  // namespace limbfuse::detail\n"
        );
        let path: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cuda/limbfuse/base/shared_constants.cuh");
        if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
            std::fs::write(path, &expected).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), expected, "INSTA_UPDATE=always rewrites the header");
    }
}

// Generated from core/src/shared_constants.rs, which the host uses. Edit that file.
#pragma once

namespace limbfuse::detail {

// The widest value.
constexpr int MAX_BITS = 32768;
// The most of a value that one lane holds.
constexpr int MAX_LANE_BITS = 1024;
// Every batch, table and shared value starts at a multiple of this many bytes.
constexpr int BATCH_ALIGNMENT = 16;
// The shared memory that a warp on the tensor cores needs for each tile of a factor.
constexpr int SCRATCH_BYTES_A_TILE = 1280;
// The shared memory that it needs besides.
constexpr int SCRATCH_FIXED_BYTES = 1248;
// The widest power that the residue engine takes.
constexpr int MAX_RESIDUE_BITS = 4160;
// The jobs that a block of the residue engine has in hand divide this.
constexpr int RESIDUE_JOB_MULTIPLE = 768;
// The bits of a secret exponent that one of its products takes.
constexpr int SECRET_WINDOW = 2;
// The lowest bits of a failure report's first word, which hold the error's code.
constexpr int REPORT_CODE_BITS = 8;
// The bits above those, which hold the site.
constexpr int REPORT_SITE_BITS = 16;
// The lowest bits of its other words, which hold the low and the high half of the payload, and the path of calls.
constexpr int REPORT_PAYLOAD_BITS = 16;
// Where the instance starts in all four words, so that their minima belong to one instance.
constexpr int REPORT_INSTANCE_SHIFT = 24;
// The bit of an instance's index that marks a failure of the combining function, which so ranks after all others.
constexpr int REPORT_COMBINING_BIT = 39;
// The bits of a key that one pass of the sort orders.
constexpr int SORT_DIGIT_BITS = 8;
// The threads in a block of the sort.
constexpr int SORT_THREADS = 512;
// The keys that each of them holds.
constexpr int SORT_KEYS_A_THREAD = 15;
// The room for what one launch prints.
constexpr int LOG_BYTES = 16777216;
// The head of the log, and that of each record in it. Every record starts at a multiple of this.
constexpr int LOG_HEAD_BYTES = 16;

}  // namespace limbfuse::detail

// What generated kernels need beside the arithmetic: Rust's scalars, and the report of a failure.
#pragma once
// Before every other header, since `aggregates.cuh` asks.
#define LIMBFUSE_GENERATED
#include "limbfuse/generated/field.cuh"
#include "limbfuse/generated/results.cuh"

namespace limbfuse::detail {

namespace scalar {

// Signed overflow is undefined in C++, so scalars wrap through u64. The compiler narrows them again.
template <class T> LIMBFUSE_INLINE T wrapping_add(T a, T b) { return T(u64(a) + u64(b)); }
template <class T> LIMBFUSE_INLINE T wrapping_sub(T a, T b) { return T(u64(a) - u64(b)); }
template <class T> LIMBFUSE_INLINE T wrapping_mul(T a, T b) { return T(u64(a) * u64(b)); }
template <class T> LIMBFUSE_INLINE T wrapping_shl(T a, u32 shift) { return T(u64(a) << shift % (8 * sizeof(T))); }
template <class T> LIMBFUSE_INLINE T wrapping_shr(T a, u32 shift) { return T(a >> shift % (8 * sizeof(T))); }
template <class T> LIMBFUSE_INLINE bool is_minus_one(T a) { return T(-1) < T(1) && a == T(-1); }
template <class T> LIMBFUSE_INLINE T wrapping_div(T a, T b) { return is_minus_one(b) ? wrapping_sub(T(0), a) : T(a / b); }
template <class T> LIMBFUSE_INLINE T wrapping_rem(T a, T b) { return is_minus_one(b) ? T(0) : T(a % b); }
template <class T> LIMBFUSE_INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> LIMBFUSE_INLINE T max(T a, T b) { return b < a ? a : b; }

template <class T> constexpr u32 UNUSED_BITS = 64 - 8 * sizeof(T);
template <class T> LIMBFUSE_INLINE u32 count_ones(T a) { return __popcll(u64(a) << UNUSED_BITS<T>); }
template <class T> LIMBFUSE_INLINE u32 leading_zeros(T a) { return a ? __clzll(u64(a) << UNUSED_BITS<T>) : 8 * sizeof(T); }
template <class T> LIMBFUSE_INLINE u32 trailing_zeros(T a) { return count_ones(T(~u64(a) & (u64(a) - 1))); }

}  // namespace scalar

// An argument whose address goes to a function out of line. NVRTC would copy the function for the memory that each
// address is in, and where such calls nest it may never finish.
template <class T> LIMBFUSE_INLINE auto& opaque(T&& value) { return *ptx::forgotten(&value); }

template <class R> LIMBFUSE_INLINE R failure(const ArithError& error) {
  R result = {};
  part<0>(result) = error;
  return result;
}

// One running instance: its index in the batch, and the failure that stopped it.
struct Instance : Fault {
  u64 index;
  u32 site = 0, payload = 0;

  LIMBFUSE_INLINE explicit Instance(u64 index) : index(index) {}
  LIMBFUSE_INLINE bool failed() const { return code != Ok; }
  LIMBFUSE_INLINE bool failed_at(u32 here) { return site = here, failed(); }
  LIMBFUSE_INLINE void fail(const ArithError& error, u32 here) { code = Code(part<0>(error)), payload = part<1>(error), site = here; }
  LIMBFUSE_INLINE ArithError error() const { return make<ArithError>(u32(code), payload); }
};

// The first parameter of every kernel.
struct Launch {
  u64 count;
  // The index in the whole batch of this launch's first instance.
  u64 first;
  // Three words, laid out as `shared_constants.cuh` says.
  u64* report;
  // In host memory, so that a run without failures needs no copy.
  u32* any_failed;

  template <int LANES> LIMBFUSE_INLINE u64 position() const { return (u64(blockIdx.x) * blockDim.x + threadIdx.x) / LANES; }

  LIMBFUSE_INLINE void report_failure(const Instance& instance) const {
    const u64 rank = instance.index << REPORT_INSTANCE_SHIFT;
    atomicMin(report, rank | instance.site << REPORT_CODE_BITS | instance.code);
    atomicMin(report + 1, rank | instance.payload % (1u << REPORT_PAYLOAD_BITS));
    atomicMin(report + 2, rank | instance.payload >> REPORT_PAYLOAD_BITS);
    *any_failed = 1;
  }
};

// The stored form of a failure has a zero value, whatever an operation left there.
template <class T> LIMBFUSE_INLINE Result<T> settled(const Instance& instance, const Result<T>& result) {
  if (instance.failed()) return failure<Result<T>>(instance.error());
  return result.code() == Ok ? result : failure<Result<T>>(part<0>(result));
}

}  // namespace limbfuse::detail

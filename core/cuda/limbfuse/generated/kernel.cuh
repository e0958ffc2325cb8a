// What generated kernels need beside the arithmetic: the running instance, and the report of a failure.
#pragma once
// Before every other header, since `aggregates.cuh` asks.
#define LIMBFUSE_GENERATED
#include "limbfuse/generated/bytes.cuh"
#include "limbfuse/generated/field.cuh"
#include "limbfuse/generated/log.cuh"
#include "limbfuse/generated/results.cuh"
#include "limbfuse/generated/scalars.cuh"
#include "limbfuse/generated/secrets.cuh"
#include "limbfuse/generated/slices.cuh"
#include "limbfuse/generated/together.cuh"

namespace limbfuse::detail {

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
  // Above the site's own bits is the sum of the numbers of the calls that led there.
  u32 site = 0, payload = 0;
  // Set only in a kernel that reads them.
  u64 count;
  char* log;

  LIMBFUSE_INLINE explicit Instance(u64 index) : index(index) {}
  LIMBFUSE_INLINE bool failed() const { return code != Ok; }
  LIMBFUSE_INLINE bool failed_at(u32 here) { return site = here, failed(); }
  LIMBFUSE_INLINE bool failed_below(u32 path) {
    if (failed()) site += path << REPORT_SITE_BITS;
    return failed();
  }
  LIMBFUSE_INLINE void fail(const ArithError& error, u32 here) { code = Code(part<0>(error)), payload = part<1>(error), site = here; }
  LIMBFUSE_INLINE ArithError error() const { return make<ArithError>(u32(code), payload); }
};

// The first parameter of every kernel.
struct Launch {
  u64 count;
  // The index in the whole batch of this launch's first instance.
  u64 first;
  // Four words, laid out as `shared_constants.cuh` says.
  u64* report;
  // In host memory, so that a run without failures needs no copy.
  u32* any_failed;
  // The size of the whole batch.
  u64 total;
  char* log;

  template <int LANES> LIMBFUSE_INLINE u64 position() const { return (u64(blockIdx.x) * blockDim.x + threadIdx.x) / LANES; }

  // In an earlier launch of this run. A failure of the combining function does not count.
  LIMBFUSE_INLINE bool has_failed_instance() const { return !(*report >> REPORT_INSTANCE_SHIFT >> REPORT_COMBINING_BIT); }

  LIMBFUSE_INLINE void report_failure(const Instance& instance) const {
    const u64 rank = instance.index << REPORT_INSTANCE_SHIFT;
    atomicMin(report, rank | instance.site % (1u << REPORT_SITE_BITS) << REPORT_CODE_BITS | instance.code);
    atomicMin(report + 1, rank | instance.payload % (1u << REPORT_PAYLOAD_BITS));
    atomicMin(report + 2, rank | instance.payload >> REPORT_PAYLOAD_BITS);
    atomicMin(report + 3, rank | instance.site >> REPORT_SITE_BITS);
    *any_failed = 1;
  }
};

// The stored form of a failure has a zero value, whatever an operation left there.
template <class T> LIMBFUSE_INLINE Result<T> settled(const Instance& instance, const Result<T>& result) {
  if (instance.failed()) return failure<Result<T>>(instance.error());
  return result.code() == Ok ? result : failure<Result<T>>(part<0>(result));
}

}  // namespace limbfuse::detail

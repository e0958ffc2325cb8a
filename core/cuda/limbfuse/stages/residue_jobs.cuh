// How the residue engine's kernels share out a queue's jobs.
#pragma once
#include "limbfuse/engines/residue/tables.cuh"
#include "limbfuse/numbers/number.cuh"
#include "limbfuse/stages/queue.cuh"

namespace limbfuse::detail::residue_engine {

static_assert(RESIDUE_JOB_MULTIPLE % NUMBERS_A_BLOCK == 0);

LIMBFUSE_INLINE const Tables& tables_of(const Queue& queue) { return *static_cast<const Tables*>(queue.tables); }

// A job's base, modulus or M^2 in residues. There is room up to a multiple of RESIDUE_JOB_MULTIPLE jobs.
LIMBFUSE_INLINE Value& value_of(const Queue& queue, u32 job, Operand operand) { return static_cast<Value*>(queue.values)[3ull * job + u32(operand)]; }

// A lane's first job among those of its block. The others follow it.
LIMBFUSE_INLINE u32 own_job() { return threadIdx.x / 4 * ROWS; }

// Rows past the last job repeat it.
LIMBFUSE_INLINE const Job& job_or_last(const Queue& queue, u32 job, u32 count) { return queue.jobs[::min(job, count - 1)]; }

// A block takes every so many batches of jobs, each named by its first.
LIMBFUSE_INLINE u32 first_batch() { return blockIdx.x * NUMBERS_A_BLOCK; }
LIMBFUSE_INLINE u32 batch_after(u32 first) { return first + gridDim.x * NUMBERS_A_BLOCK; }

// These kernels serve every width that has G groups, so a number's limbs are counted at run time.
template <int T, int N = SLOTS> LIMBFUSE_INLINE Num<N, T> load_limbs(const u32* limbs, u32 count) {
  Num<N, T> x;
  const u32 first = Group<T>::lane() * x.L;
  unrolled<Num<N, T>::L>([&](int k) { x.w[k] = first + k < count ? limbs[first + k] : 0; });
  return x;
}
template <int N, int T> LIMBFUSE_INLINE void store_limbs(u32* limbs, u32 count, const Num<N, T>& x) {
  const u32 first = Group<T>::lane() * x.L;
  unrolled<Num<N, T>::L>([&](int k) {
    if (first + k < count) limbs[first + k] = x.w[k];
  });
}

}  // namespace limbfuse::detail::residue_engine

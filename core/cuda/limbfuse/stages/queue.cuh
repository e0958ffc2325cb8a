// A queue of powers, which a kernel's stage fills and the kernels beside this file work off.
// The layouts are those of `runtime/src/cuda/stages.rs`.
#pragma once
#include "limbfuse/aggregates.cuh"

namespace limbfuse::detail {

// Zero before each stage.
struct QueueHead {
  u32 count;
  // Whether some job's differs from the first job's.
  u32 has_own_moduli, has_own_exponents;
  bool has_even_moduli, has_refusals;
};

static_assert(sizeof(QueueHead) == 16);

struct alignas(16) Job {
  // The frame of the instance that waits.
  u32 frame;
  u32 exponent_bits;
  // The frame that has M^2 modulo this job's modulus.
  u32 m_squared_frame;
  // Whether it goes to the other engines, as it must if its modulus shares a factor with M.
  u32 is_refused;
};

// What starts a frame, in this order. The result replaces the base.
enum class Operand { Base, Modulus, MSquared, Exponent };

__device__ constexpr u64 offset_of(Operand operand, u64 limbs) { return u64(operand) * round_up(4 * limbs, BATCH_ALIGNMENT); }

// The one parameter of the queue's kernels.
struct Queue {
  QueueHead* head;
  Job* jobs;
  char* frames;
  u64 frame_bytes, limbs, exponent_limbs;
  // For one modulus, then for own moduli.
  struct {
    // The jobs that the residue engine has in hand at once, and the fewest for which a last round of it pays.
    // That is above `jobs` where not even a full round does.
    u64 jobs, fewest;
  } one_round, own_round;
  u64 widest_window;
  // The residue engine's constants, three numbers for each job, a table for each job of a round, and a matrix.
  const void* tables;
  void *values, *windows, *matrix;
  // The same as `tables`, except in a queue of secret powers, which builds its own.
  const void* usual_tables;

  LIMBFUSE_INLINE u32* operand(u32 frame, Operand which) const { return (u32*)(frames + frame * frame_bytes + offset_of(which, limbs)); }

  // This many jobs, from the first, go to the residue engine. The survey must have ended.
  // The other engines are many times slower with an even modulus, so then it takes all.
  LIMBFUSE_INLINE u32 residue_jobs() const {
    const auto round = head->has_own_moduli ? own_round : one_round;
    const u32 count = head->count, rest = count % u32(round.jobs);
    if (head->has_even_moduli || rest >= round.fewest) return count;
    return round.fewest > round.jobs ? 0 : count - rest;
  }

  // The job whose work on the modulus serves this one.
  LIMBFUSE_INLINE u32 modulus_job(u32 job) const { return head->has_own_moduli ? job : 0; }
  LIMBFUSE_INLINE bool is_refused(u32 job) const { return head->has_refusals && jobs[modulus_job(job)].is_refused; }
};

// Calls `work` with each index from `first` to `end`, on the LANES threads that the grid has for it.
template <int LANES, class F> LIMBFUSE_INLINE void each_job(u32 first, u32 end, F work) {
#pragma unroll 1
  for (u32 job = first + (blockIdx.x * blockDim.x + threadIdx.x) / LANES; job < end; job += gridDim.x * blockDim.x / LANES) work(job);
}

}  // namespace limbfuse::detail

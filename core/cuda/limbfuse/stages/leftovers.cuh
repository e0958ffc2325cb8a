// Last kernel of a queue: the other engines take the jobs that are too few for the residue engine, and those that it refused.
#pragma once
#include "limbfuse/algorithms/power.cuh"
#include "limbfuse/memory.cuh"
#include "limbfuse/stages/queue.cuh"

namespace limbfuse::detail {

template <int N, int E, int T> LIMBFUSE_INLINE void raise_leftovers(const Queue& queue) {
  const u32 offered = queue.residue_jobs();
  tensor_engine::start();
  each_job<T>(queue.head->has_refusals ? 0 : offered, queue.head->count, [&](u32 job) {
    if (job < offered && !queue.is_refused(job)) return;
    const auto address = [&](Operand operand) { return (char*)queue.operand(queue.jobs[job].frame, operand); };
    Num<N, T> base, modulus;
    Num<E, T> exponent;
    move_limbs<false, BATCH_ALIGNMENT>(address(Operand::Base), base), move_limbs<false, BATCH_ALIGNMENT>(address(Operand::Modulus), modulus);
    move_limbs<false, BATCH_ALIGNMENT>(address(Operand::Exponent), exponent);
    base = power(base, Exponent<E, T>(exponent), modulus);
    move_limbs<true, BATCH_ALIGNMENT>(address(Operand::Base), base);
  });
}

}  // namespace limbfuse::detail

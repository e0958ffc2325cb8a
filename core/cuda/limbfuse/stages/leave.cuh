// Sixth kernel of a queue: from residues to limbs, and below the modulus.
#pragma once
#include "limbfuse/algorithms/constant_time.cuh"
#include "limbfuse/engines/residue/product.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

// x mod n, for x below 2^18 n. The quotient of their tops, with n's rounded up, is short by at most 1.
LIMBFUSE_INLINE Num<SLOTS, 4> short_remainder(Num<SLOTS, 4> x, const Num<SLOTS, 4>& n) {
#ifdef LIMBFUSE_CONSTANT_TIME
  return constant_time::remainder(x, n);
#else
  const u32 from = ::max(bit_length(n), 32u) - 32;
  const auto word_from = [](const Num<SLOTS, 4>& number, u32 bit) { return __funnelshift_r(word_at(number, bit / 32), word_at(number, bit / 32 + 1), bit); };
  const u64 top = u64(word_from(x, from + 32)) << 32 | word_from(x, from);
  add_product(x, -n, Num<1, 1>{{u32(top / (u64(word_from(n, from)) + (from > 0)))}});
  return reduce_once(x, 0, n);
#endif
}

LIMBFUSE_INLINE void leave(const Queue& queue) {
  const u32 count = queue.residue_jobs();
  if (first_batch() >= count || (!queue.head->has_own_moduli && queue.is_refused(0))) return;
  const Tables& tables = tables_of(queue);
  // The feed has two matrices, which take turns.
  Feed feed(tables.to_limbs, tables.to_limbs, tables.primes);
#pragma unroll 1
  for (u32 first = first_batch(), matrix = 0; first < count; first = batch_after(first), matrix ^= 1) {
    const u32 job = first + own_job();
    // Slot 0 still has the overshoot of the last product, so the sums are those of the number itself, modulo 2^(32 SLOTS).
    Residues power;
    power.load({{&value_of(queue, job, Operand::Base), &value_of(queue, job + 1, Operand::Base)}});
    Num<SLOTS, 4> x[ROWS];
    u32 carries[ROWS] = {};
    extend<Sum<31, 32>>(power.second, feed, matrix, [&](int row, int g, Sum<31, 32> sum) {
      const u64 total = sum.whole() + carries[row];
      x[row].w[g] = total, carries[row] = total >> 32;
    });
#pragma unroll 1
    for (u32 own = job; own < ::min(job + ROWS, count); own++, x[0] = x[1], carries[0] = carries[1]) {
      if (queue.is_refused(own)) continue;
      settle(x[0], carries);
      const Num<SLOTS, 4> modulus = load_limbs<4>(queue.operand(queue.jobs[queue.modulus_job(own)].frame, Operand::Modulus), queue.limbs);
      store_limbs(queue.operand(queue.jobs[own].frame, Operand::Base), queue.limbs, short_remainder(x[0], modulus));
    }
    __syncwarp();
  }
  feed.finish();
}

}  // namespace limbfuse::detail::residue_engine

// Third kernel of a queue: where all jobs have one modulus N, makes the first matrix multiply by -1 / N before and by N after.
// That spares each product two of its four word products.
#pragma once
#include "limbfuse/engines/residue/words.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

LIMBFUSE_INLINE void absorb(const Queue& queue) {
  if (queue.residue_jobs() == 0 || queue.head->has_own_moduli) return;
  const Tables& tables = tables_of(queue);
  Value& modulus = value_of(queue, 0, Operand::Modulus);
  each_job<1>(0, INPUT_SLOTS * SLOTS, [&](u32 pair) {
    const u32 in = pair / SLOTS, out = pair % SLOTS;
    u32 entries[4] = {};
    if (in > 0 && in < SLOTS && out > 0) {
      const Prime p = tables.primes.first[in / 4][in % 4], q = tables.primes.second[out / 4][out % 4];
      const u32 cofactor = product_over_r(tables.cofactors[in][out], modulus.word(G + out / 4, out % 4), q);
      unrolled<4>([&](int byte) { entries[byte] = product_over_r(product_over_r(tables.weights[in][byte], modulus.word(in / 4, in % 4), p), cofactor, q); });
    }
    static_cast<Matrix*>(queue.matrix)->set(in, out, entries);
  });
}

}  // namespace limbfuse::detail::residue_engine

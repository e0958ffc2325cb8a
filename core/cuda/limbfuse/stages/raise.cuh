// Fourth and fifth kernel of a queue: the powers, for one modulus and for own moduli. One of the two finds that it has nothing to do.
#pragma once
#include "limbfuse/engines/residue/product.cuh"
#include "limbfuse/engines/residue/schedule.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

LIMBFUSE_INLINE void bind(InMatrix&, const InMemory&) {}
LIMBFUSE_INLINE void bind(InMemory& modulus, const InMemory& stored) { modulus = stored; }
LIMBFUSE_INLINE void bind(Residues& modulus, const InMemory& stored) { modulus.load(stored); }

// A table's entry comes from the card's memory while the squares run. Only small matrices leave room for it in L1.
LIMBFUSE_INLINE void prefetch(const Value& value) {
  unrolled<(sizeof(Value) + 255) / 256>([&](int k) {
    const char* place = (const char*)&value + ::min(256 * k + 64 * lane(), u32(sizeof(Value) - 64));
    G <= 9 ? ptx::prefetch_to_l1(place) : ptx::prefetch_to_l2(place);
  });
}

// Each warp finds it for itself, which needs no barrier.
LIMBFUSE_INLINE u32 longest_exponent(const Queue& queue, u32 first, u32 count) {
  u32 bits = 0;
  unrolled<NUMBERS_A_BLOCK / 32>([&](int k) { bits = ::max(bits, job_or_last(queue, first + 32 * k + threadIdx.x % 32, count).exponent_bits); });
  return __reduce_max_sync(~0u, bits);
}

// `Modulus` says where the moduli are: InMatrix, InMemory or, in registers, Residues.
template <class Modulus> LIMBFUSE_INLINE void raise(const Queue& queue) {
  const u32 count = queue.residue_jobs();
  if (first_batch() >= count || bool(queue.head->has_own_moduli) != IS_OWN<Modulus>) return;
  if (!IS_OWN<Modulus> && queue.is_refused(0)) return;
  const Tables& tables = tables_of(queue);
  Feed feed(IS_OWN<Modulus> ? tables.forward : *static_cast<const Matrix*>(queue.matrix), tables.back, tables.primes);
#pragma unroll 1
  for (u32 first = first_batch(); first < count; first = batch_after(first)) {
    const u32 job = first + own_job();
    const auto both_at = [&](Place place, const u32 (&entries)[ROWS]) -> InMemory {
      // Entry by entry, so that the few of a short exponent lie together.
      const auto entry = [&](int row) { return &static_cast<Value*>(queue.windows)[(entries[row] * gridDim.x + blockIdx.x) * NUMBERS_A_BLOCK + own_job() + row]; };
      if (__builtin_expect(place == Place::Table, true)) return {{entry(0), entry(1)}};
      if (place == Place::Base) return {{&value_of(queue, job, Operand::Base), &value_of(queue, job + 1, Operand::Base)}};
      const auto m_squared = [&](int row) { return &value_of(queue, IS_OWN<Modulus> ? job + row : 0, Operand::MSquared); };
      return place == Place::MSquared ? InMemory{{m_squared(0), m_squared(1)}} : InMemory{{&tables.one, &tables.one}};
    };
    const auto exponent = [&](int row) { return queue.operand(job_or_last(queue, job + row, count).frame, Operand::Exponent); };
    Schedule schedule(exponent(0), exponent(1), queue.exponent_limbs, longest_exponent(queue, first, count), !queue.head->has_own_exponents, queue.widest_window);
    Modulus modulus;
    bind(modulus, {{&value_of(queue, job, Operand::Modulus), &value_of(queue, job + 1, Operand::Modulus)}});
    Residues x;
#pragma unroll 1
    for (Place target = Place::Nowhere; target != Place::Base;) {
      const Step step = schedule.next();
      if (step.start != Place::Nowhere) x.load(both_at(step.start, step.read));
      const InMemory factor = both_at(step.factor, step.read);
      prefetch(*factor.values[0]), prefetch(*factor.values[1]);
      const u32 products = step.squares + (step.factor != Place::Nowhere);
#pragma unroll 1
      for (u32 done = 0; done < products; done++) square_or_multiply(x, done < step.squares, factor, modulus, feed);
      target = step.target;
      if (target == Place::Nowhere) continue;
      const InMemory to = both_at(target, {step.written, step.written});
      unrolled<ROWS>([&](int row) { x.store(row, const_cast<Value&>(*to.values[row])); });
    }
  }
  feed.finish();
}

}  // namespace limbfuse::detail::residue_engine

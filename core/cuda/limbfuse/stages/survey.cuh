// First kernel of a queue: finds whether its jobs share a modulus or an exponent, and reduces M^2 by each new modulus.
#pragma once
#include "limbfuse/algorithms/divide.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

template <int T> LIMBFUSE_INLINE bool differ(const u32* a, const u32* b, u32 limbs) {
  u32 differences = 0;
#pragma unroll 8
  for (u32 k = Group<T>::lane(); k < limbs; k += T) differences |= a[k] ^ b[k];
  return !Group<T>::all(differences == 0);
}

LIMBFUSE_INLINE void survey(const Queue& queue) {
  constexpr int T = SLOTS <= 64 ? 4 : SLOTS <= 128 ? 8 : 16;
  if (queue.head->count < ::min(queue.one_round.fewest, queue.own_round.fewest)) return;
  bool has_own_modulus = false, has_own_exponent = false, has_even_modulus = false, has_refusal = false;
  each_job<T>(0, queue.head->count, [&](u32 job) {
    const u32 frame = queue.jobs[job].frame, first_frame = queue.jobs[0].frame;
    const auto is_own = [&](Operand operand, u32 limbs) { return differ<T>(queue.operand(frame, operand), queue.operand(first_frame, operand), limbs); };
    const bool is_new = is_own(Operand::Modulus, queue.limbs);
    has_own_modulus |= is_new, has_own_exponent = has_own_exponent || is_own(Operand::Exponent, queue.exponent_limbs);
    if (Group<T>::lane() == 0) queue.jobs[job].m_squared_frame = is_new ? frame : first_frame;
    if (!is_new && job > 0) return;
    const bool is_even = *queue.operand(frame, Operand::Modulus) % 2 == 0;
    has_even_modulus |= is_even;
    // At this width the other engines are faster with an own odd modulus, so it needs no M^2.
    if (is_new && !is_even && queue.own_round.fewest > queue.own_round.jobs) {
      if (Group<T>::lane() == 0) queue.jobs[job].is_refused = true;
      has_refusal = true;
      return;
    }
    const auto& m_squared = tables_of(queue).m_squared;
    const Double<SLOTS, T> whole = {load_limbs<T>(m_squared[0], SLOTS), load_limbs<T>(m_squared[1], SLOTS)};
    store_limbs(queue.operand(frame, Operand::MSquared), queue.limbs, remainder(whole, load_limbs<T>(queue.operand(frame, Operand::Modulus), queue.limbs)));
  });
  if (has_own_modulus) queue.head->has_own_moduli = true;
  if (has_even_modulus) queue.head->has_even_moduli = true;
  if (has_refusal) queue.head->has_refusals = true;
  if (has_own_exponent) queue.head->has_own_exponents = true;
}

}  // namespace limbfuse::detail::residue_engine

// First kernel of a queue of secret powers, which have one modulus N: builds tables for bases that suit N.
//
// No prime of the first base may divide N, and to refuse such an N would show. Either base's product exceeds N, so fewer
// than half of all the primes divide it. The first base takes the largest of the others, and the second base the rest.
// The tables are those of `runtime/src/residue/tables.rs`, but for what `absorb` and this kernel replace.
#pragma once
#include "limbfuse/algorithms/constant_time.cuh"
#include "limbfuse/engines/residue/words.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

constexpr u32 PRIME_LIMIT = 1u << 31, PRIMES_A_BASE = SLOTS - 1;
enum Base { FIRST, SECOND };

// Arithmetic modulo a prime within 2^13 of the limit.
struct Modulo {
  u32 p;

  // For v below 2^63.
  LIMBFUSE_INLINE u32 of(u64 v) const { return reduced(folded(v % PRIME_LIMIT + (v >> 31) * (PRIME_LIMIT - p), -p), p); }
  LIMBFUSE_INLINE u32 times(u32 a, u32 b) const { return of(u64(a) * b); }
  LIMBFUSE_INLINE u32 r() const { return 2 * (PRIME_LIMIT - p); }
  LIMBFUSE_INLINE u32 power(u32 x, u32 exponent, int bits) const {
    u32 y = 1;
#pragma unroll 1
    for (int bit = bits - 1; bit >= 0; bit--) y = times(times(y, y), LIMBFUSE_CHOICE(exponent >> bit & 1, x, 1u));
    return y;
  }
  // By Fermat's little theorem.
  LIMBFUSE_INLINE u32 inverse(u32 x) const { return power(x, p - 2, 31); }
  // x 2^31 / p, rounded down, for x below p. That is x + x d / p, where d = 2^31 - p.
  LIMBFUSE_INLINE u32 fraction(u32 x) const {
    const u64 excess = u64(x) * (PRIME_LIMIT - p);
    return x + u32(excess >> 31) + (folded(excess, -p) >= p);
  }
};

// Each block works these out for itself.
struct Bases {
  // By the place among the usual primes.
  u32 divides[2 * PRIMES_A_BASE];
  // By base and slot. A number is kept times the scale, and a word counts as many cofactors as its weight.
  u32 primes[2][SLOTS], scales[2][SLOTS], weights[2][SLOTS];

  // The product of a base without one slot. Slot 0 leaves it whole.
  LIMBFUSE_INLINE u32 cofactor(int base, u32 without, Modulo modulo) const {
    u32 product = 1;
#pragma unroll 1
    for (u32 slot = 1; slot < SLOTS; slot++) product = modulo.times(product, slot == without ? 1 : primes[base][slot]);
    return product;
  }
  template <int N, int T> LIMBFUSE_INLINE Num<N, T> times_cofactor(Num<N, T> x, int base, u32 without) const {
#pragma unroll 1
    for (u32 slot = 1; slot < SLOTS; slot++) add_product(x, Num<N, T>(x), Num<1, 1>{{slot == without ? 0 : primes[base][slot] - 1}});
    return x;
  }
  LIMBFUSE_INLINE u32 weight(int base, u32 slot, int byte) const { return Modulo{primes[base][slot]}.times(weights[base][slot], 1 << 8 * byte); }
};

// Calls `work` with the index, base and slot of every prime, on the threads of a block, and waits for them.
template <class F> LIMBFUSE_INLINE void each_prime(F work) {
#pragma unroll 1
  for (u32 index = threadIdx.x; index < 2 * PRIMES_A_BASE; index += THREADS) work(index, index / PRIMES_A_BASE, index % PRIMES_A_BASE + 1);
  __syncthreads();
}

LIMBFUSE_INLINE void choose_bases(Bases& bases, const Primes& usual, const u32* modulus, u32 limbs) {
  const auto usual_prime = [&](u32 index) {
    const u32 slot = index % PRIMES_A_BASE + 1;
    return (index < PRIMES_A_BASE ? usual.first : usual.second)[slot / 4][slot % 4].value;
  };
  each_prime([&](u32 index, u32, u32) {
    u32 rest = 0;
#pragma unroll 1
    for (u32 limb = limbs; limb-- > 0;) rest = Modulo{usual_prime(index)}.of(u64(rest) << 32 | modulus[limb]);
    bases.divides[index] = rest == 0;
  });
  each_prime([&](u32 index, u32 base, u32 slot) {
    u32 chosen = 1, in_first = 0;
#pragma unroll 1
    for (u32 other = 0; other < 2 * PRIMES_A_BASE; other++) {
      const bool goes_first = !bases.divides[other] & (in_first < PRIMES_A_BASE);
      chosen = LIMBFUSE_CHOICE(LIMBFUSE_CHOICE(goes_first, in_first, PRIMES_A_BASE + other - in_first) == index, usual_prime(other), chosen);
      in_first += goes_first;
    }
    bases.primes[base][slot] = chosen;
  });
  each_prime([&](u32, u32 base, u32 slot) {
    const Modulo p = {bases.primes[base][slot]};
    const u32 scale = base == FIRST ? 1 : p.times(p.r(), p.inverse(bases.cofactor(FIRST, 0, p)));
    bases.scales[base][slot] = scale, bases.weights[base][slot] = p.inverse(p.times(bases.cofactor(base, slot, p), scale));
  });
}

LIMBFUSE_INLINE void set_slot(Tables& tables, const Bases& bases, u32 slot) {
  const u32 g = slot / 4, own = slot % 4;
  if (slot == 0) {
    tables.primes.first[0][0] = tables.primes.second[0][0] = {1, 0}, tables.primes.back[0][0] = {1, 0};
    tables.one.word(0, 0) = tables.one.word(G, 0) = 0;
    return;
  }
  const u32 p = bases.primes[FIRST][slot], q = bases.primes[SECOND][slot];
  tables.primes.first[g][own] = {p, negated_inverse(p)}, tables.primes.second[g][own] = {q, negated_inverse(q)};
  tables.primes.back[g][own] = {-p, p - bases.cofactor(SECOND, 0, {p})};
  tables.one.word(g, own) = 1, tables.one.word(G + g, own) = bases.scales[SECOND][slot];
  unrolled<4>([&](int byte) { tables.weights[slot][byte] = bases.weight(FIRST, slot, byte); });
}

LIMBFUSE_INLINE void set_entries(Tables& tables, const Bases& bases, u32 in, u32 out) {
  u32 back[4] = {}, from_limb[2][4] = {};
  if (in < SLOTS && out > 0) {
    const Modulo p = {bases.primes[FIRST][out]}, q = {bases.primes[SECOND][out]};
    const u32 cofactor = bases.cofactor(SECOND, in, p);
    unrolled<4>([&](int byte) { back[byte] = in > 0 ? p.times(cofactor, bases.weight(SECOND, in, byte)) : p.times(p.p - cofactor, 1 << 8 * byte); });
    tables.cofactors[in][out] = q.times(q.times(bases.cofactor(FIRST, in, q), bases.scales[SECOND][out]), q.times(q.r(), q.r()));
    unrolled<2>([&](int base) {
      const Modulo own = base == FIRST ? p : q;
      const u32 limb = own.times(own.power(own.r(), in, 32 - __clz(SLOTS)), bases.scales[base][out]);
      unrolled<4>([&](int byte) { from_limb[base][byte] = own.times(limb, 1 << 8 * byte); });
    });
  } else if (in < SLOTS && in > 0) {
    unrolled<4>([&](int byte) { back[byte] = Modulo{bases.primes[SECOND][in]}.fraction(bases.weight(SECOND, in, byte)); });
  }
  tables.back.set(in, out, back), tables.to_first.set(in, out, from_limb[FIRST]), tables.to_second.set(in, out, from_limb[SECOND]);
}

// On four lanes. Slot 0 has the overshoot, which takes M' away.
LIMBFUSE_INLINE void set_limbs(Tables& tables, const Bases& bases, u32 in) {
  Num<SLOTS, 4> shares[4] = {};
  if (in < SLOTS) {
    const Num<SLOTS, 4> cofactor = bases.times_cofactor(small<SLOTS, 4>(1), SECOND, in), share = in > 0 ? cofactor : -cofactor;
    unrolled<4>([&](int byte) { add_product(shares[byte], share, Num<1, 1>{{in > 0 ? bases.weight(SECOND, in, byte) : 1 << 8 * byte}}); });
  }
  unrolled<G>([&](int g) { tables.to_limbs.set(in, 4 * g + lane(), {shares[0].w[g], shares[1].w[g], shares[2].w[g], shares[3].w[g]}); });
}

LIMBFUSE_INLINE void rebase(const Queue& queue) {
  __shared__ Bases bases;
  if (queue.head->count == 0 || blockIdx.x * THREADS >= INPUT_SLOTS * SLOTS) return;
  const u32 frame = queue.jobs[0].frame, *modulus = queue.operand(frame, Operand::Modulus);
  choose_bases(bases, static_cast<const Tables*>(queue.usual_tables)->primes, modulus, queue.limbs);
  Tables& tables = const_cast<Tables&>(tables_of(queue));
  each_job<1>(0, SLOTS, [&](u32 slot) { set_slot(tables, bases, slot); });
  each_job<1>(0, INPUT_SLOTS * SLOTS, [&](u32 pair) { set_entries(tables, bases, pair / SLOTS, pair % SLOTS); });
  each_job<4>(0, INPUT_SLOTS, [&](u32 in) { set_limbs(tables, bases, in); });
  each_job<32>(0, 1, [&](u32) {
    const auto m_squared = bases.times_cofactor(bases.times_cofactor(small<2 * SLOTS, 32>(1), FIRST, 0), FIRST, 0);
    store_limbs(queue.operand(frame, Operand::MSquared), queue.limbs, constant_time::remainder(m_squared, load_limbs<32, 2 * SLOTS>(modulus, queue.limbs)));
    if (threadIdx.x == 0) queue.jobs[0].m_squared_frame = frame;
  });
}

}  // namespace limbfuse::detail::residue_engine

// Montgomery's product in a residue number system (Posch and Posch, 1995): x y becomes (x y + Q N) / M.
//
// The first extension lets Q overshoot (Bajard and Imbert, 2004), and the second is exact by a sum of fractions
// (Kawamura, Koike, Sano and Shimbo, 2000). The manual's page on the engines proves the bounds.
#pragma once
#include "limbfuse/engines/residue/extension.cuh"

namespace limbfuse::detail::residue_engine {

// Two numbers that are read from memory as they are used, by rising index from 0.
struct InMemory {
  const Value* values[ROWS];
  mutable uint4 pieces[ROWS];

  LIMBFUSE_INLINE u32 operator()(int row, int index) const {
    __builtin_assume(__isGlobal(values[row]));
    if (index % 4 == 0) pieces[row] = values[row]->pieces[index / 4][lane()];
    return (&pieces[row].x)[index % 4];
  }
};

// Two numbers. Words of the first base are below 2^31.5, and those of the second are reduced.
struct Residues {
  Words first, second;

  LIMBFUSE_INLINE u32 operator()(int row, int index) const { return index < G ? first[row][index] : second[row][index - G]; }

  template <class From = InMemory> LIMBFUSE_INLINE void load(const From& from) {
#pragma unroll
    for (int index = 0; index < 2 * G; index++) {
      u32 (&base)[ROWS][G] = index < G ? first : second;
      base[0][index % G] = from(0, index), base[1][index % G] = from(1, index);
    }
  }
  LIMBFUSE_INLINE void store(int row, Value& to) const {
    const auto word = [&](int index) { return (*this)(row, index % (2 * G)); };
#pragma unroll
    for (int index = 0; index < 2 * G; index += 4) to.pieces[index / 4][lane()] = {word(index), word(index + 1), word(index + 2), word(index + 3)};
  }
};

// Stands for the one modulus of all numbers, which is part of the feed's first matrix.
struct InMatrix {
  LIMBFUSE_INLINE u32 operator()(int, int) const { return 0; }
};
template <class Modulus> constexpr bool IS_OWN = true;
template <> constexpr bool IS_OWN<InMatrix> = false;

// Sets the first base from the second. The sum of the second's bytes times their entries is x + k M', and slot 0 sums the
// same entries over M', which rounds to k. That goes into the input's own slot 0, whose entries take k M' away again.
LIMBFUSE_INLINE void extend_back(Residues& x, Feed& feed) {
  u32 overshoot[ROWS];
  unrolled<ROWS>([&](int row) { x.second[row][0] = lane() ? x.second[row][0] : 0; });
  extend<Sum<31, 31>>(x.second, feed, 1, [&](int row, int g, Sum<31, 31> sum) {
    const Return p = feed.shared.primes.back[g][lane()];
    if (g == 0) overshoot[row] = __shfl_sync(~0u, sum.rounded(), 0, 4), x.second[row][0] = lane() ? x.second[row][0] : overshoot[row];
    x.first[row][g] = g < FIRST_TAKEN ? folded(sum.whole() + u64(overshoot[row]) * p.correction, p.minus_p) : sum.folded(p.minus_p);
  });
}

// Sets the second base to that of the product, and spoils the first, so `extend_back` must follow. y may be x.
// An own modulus is -R^2 / N in the first base, and N as any number is in the second.
template <class Other, class Modulus> LIMBFUSE_INLINE void multiply_forward(Residues& x, const Other& y, const Modulus& modulus, Feed& feed) {
  // Q = -x y / N mod M.
#pragma unroll
  for (int k = 0; k < ROWS * G; k++) {
    const int row = k % ROWS, g = k / ROWS;
    const Prime p = feed.shared.primes.first[g][lane()];
    u32& word = x.first[row][g];
    word = divided_by_r(u64(word) * y(row, g), p);
    if constexpr (IS_OWN<Modulus>) word = divided_by_r(u64(word) * modulus(row, g), p);
  }
  // Both terms are below q^2, so the quotient by R is below 2q. The form's factor R / M divides by M.
  extend<Sum<32, 31>>(x.first, feed, 0, [&](int row, int g, Sum<32, 31> sum) {
    const Prime q = feed.shared.primes.second[g][lane()];
    const u64 multiple = IS_OWN<Modulus> ? u64(reduced(sum.folded(-q.value), q.value)) * modulus(row, G + g) : sum.whole();
    u32& word = x.second[row][g];
    word = reduced(divided_by_r(multiple + u64(word) * y(row, G + g), q), q.value);
  });
}

// The first factor again, or another.
struct Either {
  bool squares;
  const Residues& same;
  const InMemory& other;

  LIMBFUSE_INLINE u32 operator()(int row, int index) const {
    const u32 word = other(row, index);
    return squares ? same(row, index) : word;
  }
};

// Both share the way back, which bounds the compile time. `mma.sync` takes far more code, so there they share the way forward too.
template <class Modulus> LIMBFUSE_INLINE void square_or_multiply(Residues& x, bool squares, const InMemory& y, const Modulus& modulus, Feed& feed) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  if (squares) multiply_forward(x, x, modulus, feed);
  else multiply_forward(x, y, modulus, feed);
#else
  multiply_forward(x, Either{squares, x, y}, modulus, feed);
#endif
  extend_back(x, feed);
}

}  // namespace limbfuse::detail::residue_engine

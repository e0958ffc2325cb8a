// Products on the integer pipe, for one thread and for a lane group alike.
//
// The method is schoolbook multiplication by rows, with Montgomery's reduction after each row: algorithm 14.36 in
// Menezes, van Oorschot and Vanstone, "Handbook of applied cryptography". docs/engines.md has an example.
//
// A lane's L limbs are one digit in base W = 2^(32L), and a product takes T steps. In step s every lane adds its digit
// of a times digit s of b to its sum, then hands the low digit of that sum to the lane below, which divides the whole by W.
#pragma once
#include "limbfuse/numbers/bits.cuh"

namespace limbfuse::detail::integer_engine {

// What a step multiplies: a * b, a * a, or nothing, which leaves only the reduction.
enum class Factors { Two, Square, None };

// A lane's running sum: a digit, and a carry above it that is settled at the end. The carry is at most 3: a step then
// starts below 4W and adds at most 3(W - 1)^2, so it ends below 3W^2, and `advance` adds at most 1 to its top word.
template <int L, int T> struct Running {
  Num<L * T, T> sum;
  u32 carry;

  // Takes a step's 2L + 1 words. Lane 0's low digit leaves the sum: it is finished, or the reduction has cleared it.
  LIMBFUSE_INLINE void advance(const u32* words) {
    u32 low_above[L];
#pragma unroll
    for (int k = 0; k < L; k++) sum.w[k] = words[L + k], low_above[k] = Group<T>::from_above(words[k]);
    carry = words[2 * L];
    if constexpr (T > 1) carry += chain_add(sum.w, low_above);
  }
};

// Twice the products a[j] * b[i] with j > i, plus those with j = i. The products with j < i are
// the ones that the other lane doubles when the two swap roles, so a square needs about half.
// The total is at most 2ab, which fits 2L words and a bit.
template <int L> LIMBFUSE_INLINE Sums<L, true> doubled_triangle(const u32 (&a)[L], const u32 (&b)[L]) {
  Sums<L, true> sums;
  u32* total = sums.at[0];
  sums.set_row(a, b[0], 1);
#pragma unroll
  for (int i = 1; i < L - 2; i++) sums.add_row(a, b[i], i, i + 1);
  if constexpr (L > 2) sums.set_half_row(a, L - 1, b[L - 2], L - 2);
  sums.merge(1, 2 * L);
#pragma unroll
  for (int k = 2 * L; k > 0; k--) total[k] = __funnelshift_l(total[k - 1], total[k], 1);
#pragma unroll
  for (int i = 0; i < L; i++) {
    if (i == 0) ptx::mad_first(total[0], total[1], a[0], b[0]);
    else ptx::mad_next(total[2 * i], total[2 * i + 1], a[i], b[i]);
  }
  ptx::add_last(total[2 * L], 0);
  return sums;
}

// One word of Montgomery's reduction: adds q * m at word i, where q = word * m_prime mod 2^32 clears that word of
// lane 0. The word's even and odd parts are added first, and their carry enters the row. Leaves the word in at[0].
template <int T, int L, bool TIGHT> LIMBFUSE_INLINE void clear_word(Sums<L, TIGHT>& sums, int i, const u32 (&m)[L], u32 m_prime) {
  u32& word = sums.at[i % 2][i];
  const u32 other = sums.at[1 - i % 2][i], q = Group<T>::from((word + other) * m_prime, 0);
  ptx::add_first(word, other);
  sums.add_half_row(m, 1, q, i, true);
  sums.add_half_row(m, 0, q, i);
  sums.at[0][i] = word;
}

// One step: the running sum, plus a times lane `source`'s digit of b, plus with REDUCE m times a digit of q.
// Each product is at most (W - 1)^2, and a square's triangle twice that. Returns 2L + 1 words in at[0].
template <Factors FACTORS, bool REDUCE, int L, int T>
LIMBFUSE_INLINE auto step(const Running<L, T>& running, const u32 (&a)[L], const u32 (&b)[L], u32 source,
                          const u32 (&m)[L], u32 m_prime) {
  // L words plus one kind of row stay below the top of each row. The first step has no carry.
  Sums<L, FACTORS == Factors::Square || (T == 1 && !(FACTORS == Factors::Two && REDUCE))> sums;
  Sums<L, true> triangle;
  if constexpr (FACTORS == Factors::Square) {
    u32 theirs[L];
#pragma unroll
    for (int k = 0; k < L; k++) theirs[k] = Group<T>::from(a[k], source);
    triangle = doubled_triangle(a, theirs);
    if constexpr (T > 1) {
#pragma unroll
      for (int k = 0; k <= 2 * L; k++) {
        const u32 word = k < L ? running.sum.w[k] : k == L ? running.carry : 0;
        k ? ptx::add_next(triangle.at[0][k], word) : ptx::add_first(triangle.at[0][k], word);
      }
    }
    // Only the low digit decides q. The high one joins after the rows, which keeps their sums tight.
    sums.start_from(triangle.at[0]);
  } else {
    sums.start_from(running.sum.w);
    sums.at[0][L] = running.carry;
  }
  if constexpr (FACTORS == Factors::Two && T == 1) sums.set_row(a, b[0]);
  else if constexpr (FACTORS == Factors::Two) sums.add_first_row(a, Group<T>::from(b[0], source));
#pragma unroll
  for (int i = 0; i < L; i++) {
    if (FACTORS == Factors::Two && i > 0) sums.add_row(a, Group<T>::from(b[i], source), i);
    if constexpr (REDUCE) clear_word<T>(sums, i, m, m_prime);
  }
  if constexpr (FACTORS != Factors::Square || REDUCE) sums.merge(REDUCE ? L : 1, 2 * L);
  if constexpr (FACTORS == Factors::Square && !REDUCE) sums = triangle;
  else if constexpr (FACTORS == Factors::Square) {
#pragma unroll
    for (int k = L; k <= 2 * L; k++)
      k > L ? ptx::add_next(sums.at[0][k], triangle.at[0][k]) : ptx::add_first(sums.at[0][k], triangle.at[0][k]);
  }
  return sums;
}

// Short steps are unrolled, so that the loop's own instructions stay a small share.
template <int L> constexpr int STEPS_UNROLLED = L >= 8 ? 1 : L >= 4 ? 2 : 4;

// a * b. Step s finishes digit s of the low half in lane 0, and lane s keeps it. The running sum ends as the high half.
template <Factors FACTORS, int C, int T> LIMBFUSE_INLINE Double<C, T> wide(const Num<C, T>& a, const Num<C, T>& b) {
  constexpr int L = C / T;
  Running<L, T> running = {};
  Num<C, T> low = {};
#pragma unroll STEPS_UNROLLED<L>
  for (u32 source = 0; source < T; source++) {
    const auto sums = step<FACTORS, false>(running, a.w, b.w, source, a.w, 0);
#pragma unroll
    for (int k = 0; k < L; k++) {
      const u32 finished = Group<T>::from(sums.at[0][k], 0);
      low.w[k] = Group<T>::lane() == source ? finished : low.w[k];
    }
    running.advance(sums.at[0]);
  }
  settle(running.sum, &running.carry);
  return {low, running.sum};
}

// Sets a to (a * b + q * m) / R, where R = 2^(32C), with b = a for a square and b = 1 for no factors.
// Since q < R, that is below a * b / R + m, and so below 2R. Returns the bit above a.
template <Factors FACTORS, int C, int T>
LIMBFUSE_INLINE u32 montgomery(Num<C, T>& a, const Num<C, T>& b, const Num<C, T>& m, u32 m_prime) {
  constexpr int L = C / T;
  Running<L, T> running = {};
  if constexpr (FACTORS == Factors::None) running.sum = a;
#pragma unroll STEPS_UNROLLED<L>
  for (u32 source = 0; source < T; source++) running.advance(step<FACTORS, true>(running, a.w, b.w, source, m.w, m_prime).at[0]);
  a = running.sum;
  return settle(a, &running.carry);
}

}  // namespace limbfuse::detail::integer_engine

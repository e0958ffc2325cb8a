// Long division, with the reciprocals of Moller and Granlund, "Improved division by invariant
// integers" (2011). Every loop has a fixed bound, so a zero divisor still ends.
#pragma once
#include "limbfuse/algorithms/multiply.cuh"

namespace limbfuse::detail {

// The top two words of a normalised divisor.
struct DivisorHead {
  u64 head;
  u32 reciprocal;  // floor((2^96 - 1) / head) - 2^32

  LIMBFUSE_INLINE DivisorHead(u32 high, u32 low) {
    high |= 0x80000000u;
    head = u64(high) << 32 | low;
    reciprocal = u32(~0ull / high);
    // The one-word reciprocal is too large by at most 4. `slack` is 2^96 - 1 - (2^32 + it) * head.
    const u64 low_product = u64(low) * reciprocal;
    i64 slack_high = i64(~0u - high * reciprocal) - low - i64(low_product >> 32);
    u64 slack_low = u32(~low_product);
#pragma unroll
    for (int correction = 0; correction < 4; correction++) {
      if (slack_high >= 0) continue;
      reciprocal--;
      slack_low = u64(u32(slack_low)) + low;
      slack_high += high + (slack_low >> 32);
    }
  }

  // floor(u2:u1:u0 / head), or 2^32 - 1 if that is less.
  LIMBFUSE_INLINE u32 estimate(u32 u2, u32 u1, u32 u0) const {
    const u64 top = u64(u2) << 32 | u1, scaled = u64(reciprocal) * u2 + top;
    u32 q = u32(scaled >> 32) + 1;
    u64 rest = (u64(u1) << 32 | u0) - u32(scaled >> 32) * head - head;
    if (u32(rest >> 32) >= u32(scaled)) q--, rest += head;
    return top >= head ? ~0u : q + (rest >= head);
  }
};

template <int N, int T> struct Division {
  Num<N, T> quotient, remainder;
};

// A division has five shifts, which for many limbs a lane are most of its code. Where speed matters less, they share one copy.
enum class Shifts { Inline, Shared };
template <int N, int T> constexpr Shifts SHIFTS_FOR_SIZE = Engine<N, T>::IS_COMPACT ? Shifts::Shared : Shifts::Inline;

template <int C, int T> __device__ __noinline__ Num<C, T> shared_bits_from(Num<C, T> x, i32 bit) { return bits_from(x, bit); }

template <Shifts SHIFTS = Shifts::Inline, int C, int T> LIMBFUSE_INLINE Division<C, T> divide_full(Double<C, T> x, Num<C, T> d);

// Estimates K words of a quotient, for an even K. An estimate is never short, and at most 1 too large.
template <int K> struct DigitEstimator {
  // floor((M^2 - 1) / head) - M, where M is 2^(32K + 32) and head is the divisor's top K + 1 words.
  Num<K + 1, 1> reciprocal;

  template <int C, int T> LIMBFUSE_INLINE explicit DigitEstimator(const Num<C, T>& d) {
    Num<K + 1, 1> head = top_words<K + 1>(d);
    head.w[K] |= 0x80000000u;
    reciprocal = divide_full(Double<K + 1, 1>{flip(Num<K + 1, 1>{}), flip(head)}, head).quotient;
  }

  // The digit of top:rest. It has one guard word, in which the words and products left out are worth under K + 5.
  template <int C, int T> LIMBFUSE_INLINE Num<K, 1> estimate(const Num<K, 1>& top, const Num<C, T>& rest) const {
    Num<K + 1, 1> leading = {{word_at(rest, C - 1)}};
#pragma unroll
    for (int k = 0; k < K; k++) leading.w[k + 1] = top.w[k];
    Sums<K + 1> sums;
    sums.at[0][K + 1] = K + 5;
#pragma unroll
    for (int i = 0; i <= K; i++) sums.add_row(leading.w, reciprocal.w[i], i, K - i);
    sums.merge(K, 2 * K + 2);
    Num<K + 1, 1> scaled;
#pragma unroll
    for (int k = 0; k <= K; k++) scaled.w[k] = sums.at[0][K + 1 + k];
    const u32 saturated = sums.at[0][2 * K + 2] + add_to(scaled, leading) ? ~0u : 0;
    Num<K, 1> digit;
#pragma unroll
    for (int k = 0; k < K; k++) digit.w[k] = scaled.w[k + 1] | saturated;
    return digit;
  }
};

template <> struct DigitEstimator<1> : DivisorHead {
  template <int C, int T> LIMBFUSE_INLINE explicit DigitEstimator(const Num<C, T>& d) : DivisorHead(word_at(d, C - 1), word_at(d, C - 2)) {}

  template <int C, int T> LIMBFUSE_INLINE Num<1, 1> estimate(const Num<1, 1>& top, const Num<C, T>& rest) const {
    return {{DivisorHead::estimate(top.w[0], word_at(rest, C - 1), word_at(rest, C - 2))}};
  }
};

// Lanes exchange words at each step, so they take fewer and longer steps. A digit divides C and fits a lane.
__device__ constexpr int digit_words(int limbs, int lanes) {
  int words = lanes == 1 ? 1 : limbs > 8 * lanes ? 8 : 4;
  while (limbs % words || words * lanes > limbs) words /= 2;
  return words;
}

// Needs x.hi < d.
template <Shifts SHIFTS, int C, int T> LIMBFUSE_INLINE Division<C, T> divide_full(Double<C, T> x, Num<C, T> d) {
  constexpr int K = digit_words(C, T);
  const u32 shift = 32 * C - bit_length(d), high_bits = bit_length(x.hi);
  const i32 spare_bits = 64 * C - 1 - i32(shift + (high_bits ? 32 * C + high_bits : bit_length(x.lo)));
  // Quotient digits that are known to be zero take no step.
  const u32 skipped = spare_bits < 0 ? 0 : spare_bits / 32 < C ? spare_bits / 32 / K * K : C;
  if (const i32 up = shift + 32 * skipped; shift + skipped) {
    if constexpr (SHIFTS == Shifts::Inline) x = x << up, d = d << shift;
    else x = {shared_bits_from(x.lo, -up), shared_bits_from(x.hi, -up) | shared_bits_from(x.lo, 32 * C - up)}, d = shared_bits_from(d, -i32(shift));
  }
  const DigitEstimator<K> estimator(d);
  const Num<C, T> minus_d = -d;
  // The dividend leaves x.lo at the top while the quotient enters at the bottom.
#pragma unroll 1
  for (u32 word = skipped; word < C; word += K) {
    const Num<K, 1> top = top_words<K>(x.hi);
    push_words(x.hi, top_words<K>(x.lo));
    Num<K, 1> digit = estimator.estimate(top, x.hi);
    if (add_product(x.hi, minus_d, digit) != digit.w[0] - top.w[0]) digit = digit - small<K, 1>(1), subtract_from(x.hi, minus_d);
    push_words(x.lo, digit);
  }
  if (shift) {
    if constexpr (SHIFTS == Shifts::Inline) x.hi = x.hi >> shift;
    else x.hi = shared_bits_from(x.hi, shift);
  }
  return {x.lo, x.hi};
}

// Needs x.hi < d.
template <Shifts SHIFTS = Shifts::Inline, int N, int T> LIMBFUSE_INLINE Division<N, T> divide(const Double<N, T>& x, const Num<N, T>& d) {
  const auto result = divide_full<SHIFTS>(full(x), full(d));
  return {trim<N>(result.quotient), trim<N>(result.remainder)};
}

// Any x. The loop keeps one copy of the division in the code.
template <Shifts SHIFTS = Shifts::Inline, int N, int T> LIMBFUSE_INLINE Num<N, T> remainder(Double<N, T> x, const Num<N, T>& d) {
#pragma unroll 1
  for (u32 passes = x.hi < d ? 1 : 2; passes > 0; passes--) {
    const bool last = passes == 1;
    x.hi = divide<SHIFTS>(Double<N, T>{choose(last, x.lo, x.hi), choose(last, x.hi, {})}, d).remainder;
  }
  return x.hi;
}

// One copy for a kernel's set-ups and rare paths.
template <int N, int T> __device__ __noinline__ Num<N, T> shared_remainder(Double<N, T> x, Num<N, T> d) {
  return remainder<SHIFTS_FOR_SIZE<N, T>>(x, d);
}

// x /= d. Returns the remainder.
template <int N, int T> LIMBFUSE_INLINE u32 divide_by_word(Num<N, T>& x, u32 d) {
  const u32 shift = __clz(d | 1), normalised = d << shift;
  const DivisorHead head(normalised, 0);
  u32 rest = 0;
#pragma unroll 1
  for (u32 lane = T; lane-- > 0;) {
    if (Group<T>::lane() == lane) {
#pragma unroll
      for (int k = x.L - 1; k >= 0; k--) {
        const u32 low = x.w[k] << shift;
        x.w[k] = head.estimate(rest | __funnelshift_l(x.w[k], 0, shift), low, 0);
        rest = low - x.w[k] * normalised;
      }
    }
    rest = Group<T>::from(rest, lane);
  }
  x = trim<N>(x);
  return rest >> shift;
}

// Newton's iteration from above, which falls until it reaches the floor of the root.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> square_root(const Num<N, T>& x) {
  const u32 bits = bit_length(x);
  if (bits == 0) return x;
  Num<N, T> root = small<N, T>(1) << (bits + 1) / 2;
#pragma unroll 1
  while (true) {
    const Num<N, T> next = (root + divide<SHIFTS_FOR_SIZE<N, T>>(Double<N, T>{x, {}}, root).quotient) >> 1;
    if (!(next < root)) return root;
    root = next;
  }
}

}  // namespace limbfuse::detail

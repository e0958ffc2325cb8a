// Karatsuba's three half products, for one thread. The additions that replace the fourth run on an idle pipe.
// The middle term is (a.lo + a.hi)(b.lo + b.hi) less the two outer products. Each sum has a carry bit above its half.
#pragma once
#include "limbfuse/engines/integer/products.cuh"

namespace limbfuse::detail::karatsuba {

template <int H> LIMBFUSE_INLINE Double<H, 1> split(const Num<2 * H, 1>& x) {
  Double<H, 1> r;
#pragma unroll
  for (int k = 0; k < H; k++) r.lo.w[k] = x.w[k], r.hi.w[k] = x.w[H + k];
  return r;
}

template <int H> LIMBFUSE_INLINE Num<2 * H, 1> concatenated(const Double<H, 1>& x) {
  Num<2 * H, 1> r;
#pragma unroll
  for (int k = 0; k < H; k++) r.w[k] = x.lo.w[k], r.w[H + k] = x.hi.w[k];
  return r;
}

// Adds the middle term, which is above_middle:middle less both halves of r, to the middle of r.
template <int N> LIMBFUSE_INLINE Double<N, 1> with_middle(Double<N, 1> r, Num<N, 1> middle, u32 above_middle) {
  constexpr int H = N / 2;
  above_middle -= subtract_from(middle, r.lo);
  above_middle -= subtract_from(middle, r.hi);
#pragma unroll
  for (int k = 0; k < N + H; k++) {
    u32& word = k < H ? r.lo.w[H + k] : r.hi.w[k - H];
    k ? ptx::add_next(word, k < N ? middle.w[k] : k == N ? above_middle : 0) : ptx::add_first(word, middle.w[0]);
  }
  return r;
}

template <int N> LIMBFUSE_INLINE Double<N, 1> wide(const Num<N, 1>& left, const Num<N, 1>& right) {
  constexpr int H = N / 2;
  constexpr auto TWO = integer_engine::Factors::Two;
  const Double<H, 1> a = split<H>(left), b = split<H>(right);
  Num<H, 1> a_sum = a.lo, b_sum = b.lo;
  const u32 a_carry = add_to(a_sum, a.hi), b_carry = add_to(b_sum, b.hi);
  Double<H, 1> of_sums = integer_engine::wide<TWO>(a_sum, b_sum);
  u32 above_middle = a_carry & b_carry;
  above_middle += add_to(of_sums.hi, choose(a_carry, b_sum, {}));
  above_middle += add_to(of_sums.hi, choose(b_carry, a_sum, {}));

  const Double<N, 1> outer = {concatenated(integer_engine::wide<TWO>(a.lo, b.lo)), concatenated(integer_engine::wide<TWO>(a.hi, b.hi))};
  return with_middle(outer, concatenated(of_sums), above_middle);
}

// The same through one copy of the half product. Each pass takes factors from the front of a queue, and adds their product at its back.
template <int N> LIMBFUSE_INLINE Double<N, 1> looped_wide(const Num<N, 1>& left, const Num<N, 1>& right) {
  constexpr int H = N / 2;
  const Double<H, 1> a = split<H>(left), b = split<H>(right);
  Num<H, 1> a_sum = a.lo, b_sum = b.lo;
  const u32 a_carry = add_to(a_sum, a.hi), b_carry = add_to(b_sum, b.hi);
  Num<H, 1> by_carries = choose(a_carry, b_sum, {});
  u32 above_middle = (a_carry & b_carry) + add_to(by_carries, choose(b_carry, a_sum, {}));
  Double<H, 1> queue[3] = {{a_sum, b_sum}, {a.lo, b.lo}, {a.hi, b.hi}};
#pragma unroll 1
  for (int pass = 0; pass < 3; pass++) {
    const Double<H, 1> half_product = integer_engine::wide<integer_engine::Factors::Two>(queue[0].lo, queue[0].hi);
    queue[0] = queue[1], queue[1] = queue[2], queue[2] = half_product;
  }
  above_middle += add_to(queue[0].hi, by_carries);
  return with_middle<N>({concatenated(queue[1]), concatenated(queue[2])}, concatenated(queue[0]), above_middle);
}

}  // namespace limbfuse::detail::karatsuba

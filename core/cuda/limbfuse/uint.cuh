// The public integer type, and its operations that take no modulus.
#pragma once
#include "limbfuse/algorithms/divide.cuh"
#include "limbfuse/errors.cuh"
#include "limbfuse/base/inlining.cuh"

namespace limbfuse {

// One value, held by LANE_COUNT neighbouring threads that must branch and exit together.
template <int WIDTH, int LANE_COUNT = 1, Policy ON_ERROR = Policy::Report> struct Uint {
  static constexpr int BITS = WIDTH, LIMBS = WIDTH / 32, LANES = LANE_COUNT;
  static constexpr Policy POLICY = ON_ERROR;
  static constexpr detail::Kind KIND = detail::Kind::Number;
  static constexpr u64 SIZE = 4 * LIMBS, ALIGN = 4;
  static_assert(BITS % 32 == 0 && BITS >= 32 && BITS <= detail::MAX_BITS, "a width is a multiple of 32 from 32 to 32768");
  static_assert(BITS <= detail::MAX_LANE_BITS * LANES, "a lane holds at most 1024 bits: use more lanes");

  using Limbs = detail::Num<LIMBS, LANES>;
  Limbs limbs;
};

template <class U> struct Wide : Tuple<U, U> {
  LIMBFUSE_INLINE const U& lo() const { return part<0>(*this); }
  LIMBFUSE_INLINE const U& hi() const { return part<1>(*this); }
};

namespace detail {

template <class U> LIMBFUSE_INLINE Double<U::LIMBS, U::LANES> halves(const Wide<U>& x) { return {x.lo().limbs, x.hi().limbs}; }
template <class U> LIMBFUSE_INLINE Wide<U> joined(const Double<U::LIMBS, U::LANES>& x) { return make<Wide<U>>(U{x.lo}, U{x.hi}); }
template <class A, class B> LIMBFUSE_INLINE Tuple<A, B> pair(const A& a, const B& b) { return make<Tuple<A, B>>(a, b); }

template <u32... WORDS> __device__ const u32 WORD_TABLE[] = {WORDS...};

template <class U> LIMBFUSE_INLINE auto wide_division(const Double<U::LIMBS, U::LANES>& x, const U& d) {
  return as_loop([=] { return divide(x, d.limbs); });
}

}  // namespace detail

// Make

// Little-endian limbs; the missing ones are 0.
template <class U, u32... WORDS> LIMBFUSE_INLINE U literal() {
  if constexpr (U::LANES == 1) return {{{WORDS...}}};
  else if constexpr (sizeof...(WORDS) == 1) return {detail::small<U::LIMBS, U::LANES>(WORDS...)};
  else {
    U x;
#pragma unroll
    for (u32 k = 0; k < x.limbs.L; k++) {
      const u32 index = detail::Group<U::LANES>::lane() * x.limbs.L + k;
      x.limbs.w[k] = index < sizeof...(WORDS) ? detail::WORD_TABLE<WORDS...>[index] : 0;
    }
    return x;
  }
}

template <class U> LIMBFUSE_INLINE U from(u64 value) { return {detail::small<U::LIMBS, U::LANES>(value)}; }
template <class U> LIMBFUSE_INLINE U zero() { return {}; }
template <class U> LIMBFUSE_INLINE U one() { return from<U>(1); }
template <class U> LIMBFUSE_INLINE U max_value() { return {flip(U{}.limbs)}; }
template <class U> LIMBFUSE_INLINE u32 width() { return U::BITS; }

template <class U> LIMBFUSE_INLINE U from_limbs(const Array<u32, U::LIMBS>& limbs) {
  U x;
#pragma unroll
  for (u32 k = 0; k < x.limbs.L; k++) {
    const u32 index = detail::Group<U::LANES>::lane() * x.limbs.L + k;
    x.limbs.w[k] = index < U::LIMBS ? limbs.at[index] : 0;
  }
  return x;
}

// Read

template <class U> LIMBFUSE_INLINE u32 limb(const U& x, u32 index) { return word_at(x.limbs, index); }
template <class U> LIMBFUSE_INLINE U with_limb(const U& x, u32 index, u32 word) { return {with_word(x.limbs, index, word)}; }
template <class U> LIMBFUSE_INLINE u32 to_u32(const U& x) { return limb(x, 0); }
template <class U> LIMBFUSE_INLINE u64 to_u64(const U& x) { return u64(limb(x, 1)) << 32 | limb(x, 0); }
template <class U> LIMBFUSE_INLINE bool bit(const U& x, u32 at) { return limb(x, at / 32) >> at % 32 & 1; }
template <class U> LIMBFUSE_INLINE bool is_zero(const U& x) { return detail::is_zero(x.limbs); }
template <class U> LIMBFUSE_INLINE bool is_odd(const U& x) { return detail::is_odd(x.limbs); }

template <class U> LIMBFUSE_INLINE u32 bits(const U& x, u32 at, u32 count) {
  const u32 word = __funnelshift_r(limb(x, at / 32), limb(x, at / 32 + 1), at);
  return count < 32 ? word & ((1u << count) - 1) : word;
}

template <class U> LIMBFUSE_INLINE Array<u32, U::LIMBS> to_limbs(const U& x) {
  Array<u32, U::LIMBS> limbs;
  limbs.each([&](int k) { limbs.at[k] = limb(x, k); });
  return limbs;
}

// Resize

template <class U> LIMBFUSE_INLINE Wide<U> wide(const U& lo, const U& hi) { return make<Wide<U>>(lo, hi); }
template <class V, class U> LIMBFUSE_INLINE V truncate(const U& x) { return {detail::resize<V::LIMBS>(x.limbs)}; }
template <class V, class U> LIMBFUSE_INLINE V truncate(const Wide<U>& x) { return {detail::resize<V::LIMBS>(detail::halves(x))}; }
template <class V, class X> LIMBFUSE_INLINE V widen(const X& x) {
  static_assert(V::SIZE >= X::SIZE, "widen cannot drop bits: use truncate");
  return truncate<V>(x);
}

// Add

template <class U> LIMBFUSE_INLINE U add(const U& a, const U& b) { return {a.limbs + b.limbs}; }
template <class U> LIMBFUSE_INLINE U sub(const U& a, const U& b) { return {a.limbs - b.limbs}; }
template <class U> LIMBFUSE_INLINE U add_scalar(const U& a, u32 b) { return add(a, from<U>(b)); }
template <class U> LIMBFUSE_INLINE U sub_scalar(const U& a, u32 b) { return sub(a, from<U>(b)); }
template <class U> LIMBFUSE_INLINE U wrapping_neg(const U& a) { return {-a.limbs}; }

template <class U> LIMBFUSE_INLINE Tuple<U, bool> overflowing_add(U a, const U& b) {
  const bool carry = add_to(a.limbs, b.limbs);
  return detail::pair(a, carry);
}
template <class U> LIMBFUSE_INLINE Tuple<U, bool> overflowing_sub(U a, const U& b) {
  const bool borrow = subtract_from(a.limbs, b.limbs);
  return detail::pair(a, borrow);
}

// Multiply

template <class U> LIMBFUSE_INLINE Wide<U> mul_wide(const U& a, const U& b) {
  return detail::joined<U>(detail::as_product<U>([=] { return detail::product(a.limbs, b.limbs); }));
}
template <class U> LIMBFUSE_INLINE Wide<U> square(const U& a) {
  return detail::joined<U>(detail::as_product<U>([=] { return detail::product<detail::Factors::Square>(a.limbs, a.limbs); }));
}
template <class U> LIMBFUSE_INLINE U mul_low(const U& a, const U& b) { return mul_wide(a, b).lo(); }
template <class U> LIMBFUSE_INLINE U mul_high(const U& a, const U& b) { return mul_wide(a, b).hi(); }

template <class U> LIMBFUSE_INLINE Tuple<U, u32> overflowing_mul_scalar(const U& a, u32 b) {
  U low = {};
  const u32 high = add_product(low.limbs, a.limbs, detail::small<1, 1>(b));
  return detail::pair(low, high);
}
template <class U> LIMBFUSE_INLINE U mul_scalar(const U& a, u32 b) { return part<0>(overflowing_mul_scalar(a, b)); }

// Compare

template <class U> LIMBFUSE_INLINE bool less(const U& a, const U& b) { return a.limbs < b.limbs; }
template <class U> LIMBFUSE_INLINE i32 compare(const U& a, const U& b) { return less(a, b) ? -1 : !equal(a, b); }
template <class U> LIMBFUSE_INLINE U minimum(const U& a, const U& b) { return select(less(a, b), a, b); }
template <class U> LIMBFUSE_INLINE U maximum(const U& a, const U& b) { return select(less(a, b), b, a); }
template <class U> LIMBFUSE_INLINE i32 compare_scalar(const U& a, u64 b) {
  return U::LIMBS == 1 && b >> 32 ? -1 : compare(a, from<U>(b));
}

// Bits

template <class U> LIMBFUSE_INLINE U bit_or(const U& a, const U& b) { return {a.limbs | b.limbs}; }
template <class U> LIMBFUSE_INLINE U bit_and(const U& a, const U& b) { return {limbwise(a.limbs, b.limbs, [](u32 x, u32 y) { return x & y; })}; }
template <class U> LIMBFUSE_INLINE U bit_xor(const U& a, const U& b) { return {limbwise(a.limbs, b.limbs, [](u32 x, u32 y) { return x ^ y; })}; }
template <class U> LIMBFUSE_INLINE U bit_not(const U& a) { return {flip(a.limbs)}; }
template <class U> LIMBFUSE_INLINE U shift_left(const U& a, u32 shift) { return {a.limbs << shift}; }
template <class U> LIMBFUSE_INLINE U shift_right(const U& a, u32 shift) { return {a.limbs >> shift}; }
template <class U> LIMBFUSE_INLINE U rotate_left(const U& a, u32 shift) { return {a.limbs << shift % U::BITS | a.limbs >> (U::BITS - shift % U::BITS)}; }
template <class U> LIMBFUSE_INLINE U rotate_right(const U& a, u32 shift) { return rotate_left(a, U::BITS - shift % U::BITS); }
template <class U> LIMBFUSE_INLINE u32 leading_zeros(const U& a) { return U::BITS - bit_length(a.limbs); }
template <class U> LIMBFUSE_INLINE u32 trailing_zeros(const U& a) { return detail::trailing_zeros(a.limbs); }
template <class U> LIMBFUSE_INLINE u32 count_ones(const U& a) { return detail::count_ones(a.limbs); }

// Divide

template <class U> LIMBFUSE_INLINE U quotient(const U& a, const U& d, Fault& fault) {
  detail::fail_if<U>(fault, DivideByZero, [&] { return is_zero(d); });
  return {detail::wide_division({a.limbs, {}}, d).quotient};
}

template <class U, class D> LIMBFUSE_INLINE Result<Tuple<U, D>> div_rem(const U& a, const D& d) {
  const auto division = detail::wide_division({a.limbs, {}}, widen<U>(d));
  return detail::outcome<U>(is_zero(d) ? DivideByZero : Ok, detail::pair(U{division.quotient}, truncate<D>(U{division.remainder})));
}

template <class U> LIMBFUSE_INLINE Result<Tuple<U, U>> div_rem(const Wide<U>& a, const U& d) {
  const Code code = less(a.hi(), d) ? Ok : is_zero(d) ? DivideByZero : QuotientOverflow;
  const auto division = detail::wide_division(detail::halves(a), d);
  return detail::outcome<U>(code, detail::pair(U{division.quotient}, U{division.remainder}));
}

template <class H, class U, class D> LIMBFUSE_INLINE Result<Tuple<H, D>> div_rem_narrow(const U& a, const D& d) {
  static_assert(2 * H::BITS == U::BITS, "a narrow quotient has half the dividend's width");
  const Result<Tuple<U, D>> result = div_rem(a, d);
  const U whole = part<0>(result.value());
  const Code code = result.code() == Ok && leading_zeros(whole) < H::BITS ? QuotientOverflow : result.code();
  return detail::outcome<U>(code, detail::pair(truncate<H>(whole), part<1>(result.value())));
}

template <class U> LIMBFUSE_INLINE Result<Tuple<U, u32>> div_rem_scalar(const U& a, u32 d) {
  return detail::outcome<U>(d ? Ok : DivideByZero, detail::as_loop([=] {
    U x = a;
    const u32 rest = divide_by_word(x.limbs, d);
    return detail::pair(x, rest);
  }));
}

template <class U> LIMBFUSE_INLINE U isqrt(const U& a) { return {detail::as_loop([=] { return square_root(a.limbs); })}; }

}  // namespace limbfuse

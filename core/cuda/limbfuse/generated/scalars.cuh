// Rust's scalars.
#pragma once
#include "limbfuse/base/ptx.cuh"

namespace limbfuse::detail {

using u16 = unsigned short;
// The runtime asks NVRTC for it where a source names it.
#if defined(__CUDACC_RTC_INT128__) || !defined(__CUDACC_RTC__) && defined(__SIZEOF_INT128__)
#define LIMBFUSE_HAS_U128
using u128 = unsigned __int128;
#endif

namespace scalar {

// Signed overflow is undefined in C++, so scalars wrap through an unsigned type. The compiler narrows them again.
template <class T, bool = (sizeof(T) > sizeof(u64))> struct Holder {
  using Type = u64;
};
template <class T> struct Holder<T, true> {
  using Type = T;
};
template <class T> LIMBFUSE_INLINE auto held(T a) { return typename Holder<T>::Type(a); }

template <class T> LIMBFUSE_INLINE T wrapping_add(T a, T b) { return T(held(a) + held(b)); }
template <class T> LIMBFUSE_INLINE T wrapping_sub(T a, T b) { return T(held(a) - held(b)); }
template <class T> LIMBFUSE_INLINE T wrapping_mul(T a, T b) { return T(held(a) * held(b)); }
template <class T> LIMBFUSE_INLINE T wrapping_shl(T a, u32 shift) { return T(held(a) << shift % (8 * sizeof(T))); }
template <class T> LIMBFUSE_INLINE T wrapping_shr(T a, u32 shift) { return T(a >> shift % (8 * sizeof(T))); }
template <class T> LIMBFUSE_INLINE bool is_minus_one(T a) { return T(-1) < T(1) && a == T(-1); }
template <class T> LIMBFUSE_INLINE T wrapping_div(T a, T b) { return is_minus_one(b) ? wrapping_sub(T(0), a) : T(a / b); }
template <class T> LIMBFUSE_INLINE T wrapping_rem(T a, T b) { return is_minus_one(b) ? T(0) : T(a % b); }
template <class T> LIMBFUSE_INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> LIMBFUSE_INLINE T max(T a, T b) { return b < a ? a : b; }

#ifdef LIMBFUSE_HAS_U128
LIMBFUSE_INLINE u32 count_ones(u128 a) { return __popcll(a) + __popcll(a >> 64); }
LIMBFUSE_INLINE u32 leading_zeros(u128 a) { return a >> 64 ? __clzll(a >> 64) : 64 + __clzll(a); }
#endif

template <class T> constexpr u32 UNUSED_BITS = 64 - 8 * sizeof(T);
template <class T> LIMBFUSE_INLINE u32 count_ones(T a) { return __popcll(u64(a) << UNUSED_BITS<T>); }
template <class T> LIMBFUSE_INLINE u32 leading_zeros(T a) { return a ? __clzll(u64(a) << UNUSED_BITS<T>) : 8 * sizeof(T); }
template <class T> LIMBFUSE_INLINE u32 trailing_zeros(T a) { return count_ones(T(~held(a) & (held(a) - 1))); }

LIMBFUSE_INLINE u32 swapped_word(u32 word) { return __byte_perm(word, 0, 0x0123); }
LIMBFUSE_INLINE u32 reversed_word(u32 word) { return __brev(word); }

// The words in the opposite order, each turned by TURN.
template <u32 (*TURN)(u32), class T> LIMBFUSE_INLINE T turned(T a) {
  if constexpr (sizeof(T) <= sizeof(u32)) return T(TURN(a) >> (32 - 8 * sizeof(T)));
  else {
    auto rest = held(a), result = held(T(0));
#pragma unroll
    for (u32 k = 0; k < sizeof(T) / sizeof(u32); k++, rest >>= 32) result = result << 32 | TURN(rest);
    return T(result);
  }
}
template <class T> LIMBFUSE_INLINE T swap_bytes(T a) { return turned<swapped_word>(a); }
template <class T> LIMBFUSE_INLINE T reverse_bits(T a) { return turned<reversed_word>(a); }

}  // namespace scalar

}  // namespace limbfuse::detail

// Numbers to and from arrays of bytes, and the widths that follow from another.
#pragma once
#include "limbfuse/memory.cuh"
#include "limbfuse/uint.cuh"

namespace limbfuse::detail {

template <class U> using TwiceAsWide = Uint<2 * U::BITS, U::LANES, U::POLICY>;
template <class U> using HalfAsWide = Uint<U::BITS / 2, U::LANES, U::POLICY>;

// The lanes reverse their limbs with the padding, which then lies at the bottom and is shifted out.
template <class U> LIMBFUSE_INLINE U swap_bytes(const U& x) {
  using Lanes = Group<U::LANES>;
  constexpr int L = U::Limbs::L, PADDING = U::Limbs::PADDING;
  Full<U::LIMBS, U::LANES> reversed;
  unrolled<L>([&](int k) { reversed.w[k] = __byte_perm(Lanes::from(x.limbs.w[L - 1 - k], U::LANES - 1 - Lanes::lane()), 0, 0x0123); });
  if constexpr (PADDING > 0) reversed = reversed >> 32 * PADDING;
  return {trim<U::LIMBS>(reversed)};
}

// From bytes in any place, one at a time.
template <class U, class Bytes> LIMBFUSE_INLINE U gathered(const Bytes& bytes) {
  U x = {};
  unrolled<U::Limbs::L>([&](int k) {
    const u32 limb = Group<U::LANES>::lane() * U::Limbs::L + k;
#pragma unroll
    for (u32 at = 0; at < 4; at++)
      if (limb < U::LIMBS) x.limbs.w[k] |= u32(read(element(bytes, 4 * limb + at))) << 8 * at;
  });
  return x;
}

template <class U, u64 COUNT> LIMBFUSE_INLINE U from_le_bytes(const Array<u8, COUNT>& bytes) { return gathered<U>(bytes); }
template <class U, u64 COUNT, int LANES, u64 ALIGN> LIMBFUSE_INLINE U from_le_bytes(Stored<Array<u8, COUNT>, LANES, ALIGN> bytes) {
  if constexpr (ALIGN >= U::ALIGN) return read(Stored<U, LANES, ALIGN>{bytes.address});
  else return gathered<U>(bytes);
}
template <class U, class Bytes> LIMBFUSE_INLINE U from_be_bytes(const Bytes& bytes) { return swap_bytes(from_le_bytes<U>(bytes)); }

template <class U> LIMBFUSE_INLINE Array<u8, U::SIZE> to_le_bytes(const U& x) {
  Array<u8, U::SIZE> bytes;
  constexpr int UNROLL = bytes.UNROLL > 1 ? U::LIMBS : 1;
#pragma unroll UNROLL
  for (u32 index = 0; index < U::LIMBS; index++) {
    const u32 word = limb(x, index);
#pragma unroll
    for (u32 at = 0; at < 4; at++) bytes.at[4 * index + at] = word >> 8 * at;
  }
  return bytes;
}
template <class U> LIMBFUSE_INLINE Array<u8, U::SIZE> to_be_bytes(const U& x) { return to_le_bytes(swap_bytes(x)); }

}  // namespace limbfuse::detail

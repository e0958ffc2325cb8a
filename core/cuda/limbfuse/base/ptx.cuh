// One wrapper a PTX instruction. All inline assembly is here, but for that of the residue engine.
#pragma once

#define LIMBFUSE_INLINE __device__ __forceinline__
// A forced body is pasted raw, and optimised again at each use. This one is optimised once and then pasted, which
// halves what a use costs the optimiser. It may stay a call, so no carry may pass into or out of it.
#define LIMBFUSE_OPTIMISED_INLINE __device__ inline

namespace limbfuse {

using u8 = unsigned char;
using u32 = unsigned int;
using u64 = unsigned long long;
using i32 = int;
using i64 = long long;

namespace detail::ptx {

// The carry flag is invisible to the compiler: `volatile` keeps a chain in order.
// A chain either adds or subtracts, since the hardware gives a borrow the opposite sense.
LIMBFUSE_INLINE void add_first(u32& r, u32 a) { asm volatile("add.cc.u32 %0,%0,%1;" : "+r"(r) : "r"(a)); }
LIMBFUSE_INLINE void add_next(u32& r, u32 a) { asm volatile("addc.cc.u32 %0,%0,%1;" : "+r"(r) : "r"(a)); }
LIMBFUSE_INLINE void add_last(u32& r, u32 a) { asm volatile("addc.u32 %0,%0,%1;" : "+r"(r) : "r"(a)); }
LIMBFUSE_INLINE void sub_first(u32& r, u32 a) { asm volatile("sub.cc.u32 %0,%0,%1;" : "+r"(r) : "r"(a)); }
LIMBFUSE_INLINE void sub_next(u32& r, u32 a) { asm volatile("subc.cc.u32 %0,%0,%1;" : "+r"(r) : "r"(a)); }
LIMBFUSE_INLINE void sub_last(u32& r, u32 a) { asm volatile("subc.u32 %0,%0,%1;" : "+r"(r) : "r"(a)); }

LIMBFUSE_INLINE void multiply(u32& lo, u32& hi, u32 a, u32 b) {
  u64 product;
  asm("mul.wide.u32 %0,%1,%2;" : "=l"(product) : "r"(a), "r"(b));
  lo = product, hi = product >> 32;
}

// hi:lo += a * b. Each pair assembles to one IMAD.WIDE. In one statement, `lo` could share a factor's register.
LIMBFUSE_INLINE void mad_high(u32& hi, u32 a, u32 b) { asm volatile("madc.hi.cc.u32 %0,%1,%2,%0;" : "+r"(hi) : "r"(a), "r"(b)); }
LIMBFUSE_INLINE void mad_first(u32& lo, u32& hi, u32 a, u32 b) {
  asm volatile("mad.lo.cc.u32 %0,%1,%2,%0;" : "+r"(lo) : "r"(a), "r"(b));
  mad_high(hi, a, b);
}
LIMBFUSE_INLINE void mad_next(u32& lo, u32& hi, u32 a, u32 b) {
  asm volatile("madc.lo.cc.u32 %0,%1,%2,%0;" : "+r"(lo) : "r"(a), "r"(b));
  mad_high(hi, a, b);
}

// The compiler would widen factors whose range it knows, and multiply 64 bits.
LIMBFUSE_INLINE i64 mad_signed(i32 a, i32 b, i64 sum) {
  asm("mad.wide.s32 %0,%1,%2,%0;" : "+l"(sum) : "r"(a), "r"(b));
  return sum;
}

// Keeps the value, but not what the compiler knows of its origin.
LIMBFUSE_INLINE void forget(i32& value) { asm volatile("" : "+r"(value)); }
template <class T> LIMBFUSE_INLINE T* forgotten(T* address) {
  asm("" : "+l"(address));
  return address;
}

// `first ? a : b`. Of that, the compiler may make a branch, or a choice between two addresses. Of a mask it cannot.
#ifdef LIMBFUSE_CONSTANT_TIME
template <class T> LIMBFUSE_INLINE T masked_choice(bool first, T a, T b) {
  i32 mask = -i32(first);
  asm("" : "+r"(mask));
  return T(b ^ ((a ^ b) & mask));
}
#define LIMBFUSE_CHOICE(first, a, b) ::limbfuse::detail::ptx::masked_choice(first, a, b)
#else
#define LIMBFUSE_CHOICE(first, a, b) ((first) ? (a) : (b))
#endif

// The next three need sm_80. They are templates, so that older targets compile none of them.
// sums += a * b, for a 16x32 and a 32x8 matrix of bytes that the whole warp holds.
template <int = 0> LIMBFUSE_INLINE void mma_bytes(u32 (&sums)[4], const u32 (&a)[4], const u32 (&b)[2]) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
template <int = 0> LIMBFUSE_INLINE u32 dot_bytes(u32 a, u32 b, u32 sum) {
  asm("dp4a.u32.u32 %0,%1,%2,%0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
template <int = 0> LIMBFUSE_INLINE u32 warp_sum(u32 word) {
  asm volatile("redux.sync.add.u32 %0,%0,0xffffffff;" : "+r"(word));
  return word;
}

// Unlike `__syncthreads`, this lets the threads of a warp arrive apart, or exit instead.
LIMBFUSE_INLINE void meet_block() { asm volatile("barrier.sync 0;" ::: "memory"); }

LIMBFUSE_INLINE void trap() { asm volatile("trap;"); }

}  // namespace detail::ptx
}  // namespace limbfuse

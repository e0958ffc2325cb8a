// One wrapper a PTX instruction. All inline assembly of the library is here.
#pragma once

#define LIMBFUSE_INLINE __device__ __forceinline__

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

LIMBFUSE_INLINE void trap() { asm volatile("trap;"); }

}  // namespace detail::ptx
}  // namespace limbfuse

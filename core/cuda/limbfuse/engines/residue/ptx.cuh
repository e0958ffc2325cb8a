// One wrapper a PTX instruction, for those that only the residue engine uses. Shared memory goes by 32-bit addresses.
#pragma once
#include "limbfuse/base/ptx.cuh"

namespace limbfuse::detail::ptx {

LIMBFUSE_INLINE u32 shared_address(const void* place) { return __cvta_generic_to_shared(place); }
LIMBFUSE_INLINE void prefetch_to_l1(const void* place) { asm volatile("prefetch.global.L1 [%0];" ::"l"(place)); }
LIMBFUSE_INLINE void prefetch_to_l2(const void* place) { asm volatile("prefetch.global.L2 [%0];" ::"l"(place)); }

// sm_80

// Four 8x16 tiles of bytes, as operands of `mma_bytes`. Lanes 8i to 8i + 7 give the rows of tile i.
LIMBFUSE_INLINE void load_tiles(u32 (&first)[2], u32 (&second)[2], u32 row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"
               : "=r"(first[0]), "=r"(first[1]), "=r"(second[0]), "=r"(second[1]) : "r"(row) : "memory");
}
LIMBFUSE_INLINE void copy_16_bytes(u32 to, const void* from) { asm volatile("cp.async.cg.shared.global [%0],[%1],16;" ::"r"(to), "l"(from) : "memory"); }
LIMBFUSE_INLINE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int LEFT> LIMBFUSE_INLINE void await_copies() { asm volatile("cp.async.wait_group %0;" ::"n"(LEFT) : "memory"); }

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// Makes this thread's stores to shared memory visible to `wgmma` and to bulk copies.
LIMBFUSE_INLINE void publish_shared() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

LIMBFUSE_INLINE void barrier_init(u64& barrier, u32 arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0],%1;" ::"r"(shared_address(&barrier)), "r"(arrivals) : "memory");
}
// These take a condition, since after a branch the assembler no longer knows that a warp's addresses are the same.
LIMBFUSE_INLINE void barrier_arrive_if(bool condition, u64& barrier) {
  asm volatile("{.reg .pred p; setp.ne.b32 p,%0,0; @p mbarrier.arrive.shared.b64 _,[%1];}" ::"r"(u32(condition)), "r"(shared_address(&barrier)) : "memory");
}
// Arrives at the barrier, whose phase then ends when the bytes are there.
LIMBFUSE_INLINE void copy_bulk_if(bool condition, u32 to, const void* from, u32 bytes, u64& barrier) {
  asm volatile("{.reg .pred p; setp.ne.b32 p,%0,0; @p mbarrier.arrive.expect_tx.shared.b64 _,[%4],%3;"
               "@p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1],[%2],%3,[%4];}"
               ::"r"(u32(condition)), "r"(to), "l"(from), "r"(bytes), "r"(shared_address(&barrier)) : "memory");
}
LIMBFUSE_INLINE void barrier_await(u64& barrier, u32 phase) {
  asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p,[%0],%1; @!p bra again;}"
               ::"r"(shared_address(&barrier)), "r"(phase % 2) : "memory");
}

#endif

}  // namespace limbfuse::detail::ptx

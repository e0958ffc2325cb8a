// Copies elements of any size in a given order, a piece for each thread.
#pragma once
#include "limbfuse/memory.cuh"

namespace limbfuse::detail::sorting {

// As in `runtime/src/cuda/sorter.rs`. A piece has 1, 4 or 16 bytes, and the stride counts pieces.
struct Gathering {
  const char* from;
  // Without it the order stays.
  const u32* order;
  char* to;
  u64 count, stride, pieces, piece_bytes;
};

template <class Piece> LIMBFUSE_INLINE void gather_pieces(const Gathering& job) {
  for (u64 target = u64(blockIdx.x) * blockDim.x + threadIdx.x; target < job.count * job.pieces; target += u64(gridDim.x) * blockDim.x) {
    const u64 index = target / job.pieces, source = (job.order ? job.order[index] : index) * job.stride + target % job.pieces;
    reinterpret_cast<Piece*>(job.to)[target] = reinterpret_cast<const Piece*>(job.from)[source];
  }
}

LIMBFUSE_INLINE void gather(const Gathering& job) {
  if (job.piece_bytes == 16) gather_pieces<Vector<4>>(job);
  else if (job.piece_bytes == 4) gather_pieces<u32>(job);
  else gather_pieces<u8>(job);
}

}  // namespace limbfuse::detail::sorting

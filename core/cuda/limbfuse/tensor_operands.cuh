// Factors in shared memory, laid out as the operands of the int8 tensor cores.
//
// A product is a convolution of bytes. One mma adds 32 terms to each of 128 byte columns, a tile.
// Its A operand is a Toeplitz window of one factor, and its B operand a plain window of the other.
// Rows stand for byte offsets 4g + {0, 1} and columns for 32t + {0, 2}, so lane 4g + t ends with
// the four columns of word 8t + g of the tile.
#pragma once
#include "limbfuse/number.cuh"

// The most tiles in a factor. The runtime sets it for a kernel that should use the engine.
#if !defined(LIMBFUSE_TENSOR_TILES) || __CUDA_ARCH__ < 800
#undef LIMBFUSE_TENSOR_TILES
#define LIMBFUSE_TENSOR_TILES 0
#define LIMBFUSE_TENSOR_WARPS 1
#else
#define LIMBFUSE_TENSOR_WARPS (LIMBFUSE_BLOCK_SIZE / 32)
#endif

namespace limbfuse::detail::tensor_engine {

using Warp = Group<32>;
// P tiles of 32 words, in either order below.
template <int P> using Tiles = Num<32 * P, 32>;

// The order of every `Num`: a lane's words are neighbours.
struct Blocked {
  template <int P> static LIMBFUSE_INLINE u32 index(int p) { return Warp::lane() * P + p; }

  template <int P> static LIMBFUSE_INLINE Tiles<P> words_below(const Tiles<P>& x) {
    Tiles<P> below = {{Warp::from_below(x.w[P - 1])}};
#pragma unroll
    for (int p = 1; p < P; p++) below.w[p] = x.w[p - 1];
    return below;
  }
};

// The order in which the tensor cores leave a result: a lane has one word of each tile.
struct Striped {
  static LIMBFUSE_INLINE u32 g() { return Warp::lane() / 4; }
  static LIMBFUSE_INLINE u32 t() { return Warp::lane() % 4; }
  template <int P> static LIMBFUSE_INLINE u32 index(int p) { return 32 * p + 8 * t() + g(); }

  // The top lane's `first` stands below word 0.
  template <int P> static LIMBFUSE_INLINE Tiles<P> words_below(const Tiles<P>& x, u32 first = 0) {
    const u32 word = (index<P>(0) + 31) % 32, source = word % 8 * 4 + word / 8;
    Tiles<P> below;
#pragma unroll
    for (int p = 0; p < P; p++) below.w[p] = Warp::from(Warp::lane() < 31 ? x.w[p] : p ? x.w[p ? p - 1 : 0] : first, source);
    return below;
  }
};

// Both orders have the lowest word in lane 0, and the highest in lane 31.
LIMBFUSE_INLINE bool is_top_lane() { return Warp::lane() == 31; }

struct alignas(8) Pair {
  u32 first, second;
};
struct Window {
  Pair near, far;
};

// For each word, its bytes reversed at offsets 0 and 1, with 8 entries of zeros at both ends.
template <int P> struct Toeplitz {
  Pair at[32 * P + 16];

  LIMBFUSE_INLINE void clear_ends() {
    if (Warp::lane() < 16) at[Warp::lane() < 8 ? Warp::lane() : 32 * P + Warp::lane()] = {};
  }
  template <class Order> LIMBFUSE_INLINE void store(const Tiles<P>& x) {
    const auto entry = [](u32 below, u32 word) { return Pair{__byte_perm(below, word, 0x1234), __byte_perm(below, word, 0x2345)}; };
    const Tiles<P> below = Order::template words_below<P>(x);
#pragma unroll
    for (int p = 0; p < P; p++) at[8 + Order::template index<P>(p)] = entry(below.w[p], x.w[p]);
    if (is_top_lane()) at[8 + 32 * P] = entry(x.w[P - 1], 0);
  }
  LIMBFUSE_INLINE Window window(int step) const {
    const Pair* own = at + (8 + Striped::g() - 2 * Striped::t());
    return {own[8 * step], own[8 * step - 1]};
  }
};

// The same windows in registers.
template <int P> struct HeldToeplitz {
  Window held[4 * P + 1];

  LIMBFUSE_INLINE void load(const Toeplitz<P>& from) {
#pragma unroll
    for (int step = 0; step <= 4 * P; step++) held[step] = from.window(step);
  }
  LIMBFUSE_INLINE Window window(int step) const { return held[step]; }
};

// The words, and on other banks a copy that starts two bytes on. Zeros surround both.
template <int P> struct alignas(8) Plain {
  static constexpr int FRONT = 32, COPY = 32 * P + 48;
  u32 at[2 * COPY + 16];

  LIMBFUSE_INLINE void clear_ends() {
    const u32 lane = Warp::lane();
    at[lane] = at[FRONT + 32 * P + lane] = at[COPY + FRONT + 32 * P - 1 + lane] = 0;
    if (lane < 16) at[COPY + 16 + lane] = 0;
  }
  template <class Order> LIMBFUSE_INLINE void store(const Tiles<P>& x) {
#pragma unroll
    for (int p = 0; p < P; p++) {
      u32* word = at + FRONT + Order::template index<P>(p);
      unsigned short* halves = reinterpret_cast<unsigned short*>(word + COPY);
      *word = x.w[p], halves[-1] = x.w[p], halves[0] = x.w[p] >> 16;
    }
  }
  LIMBFUSE_INLINE Pair window(int offset) const {
    const u32* own = at + (FRONT + Striped::g() % 2 * COPY + Striped::g() / 2 * 8 + 2 * Striped::t());
    return *reinterpret_cast<const Pair*>(own + 8 * offset);
  }

  // A number in the other order.
  template <class From, class To> LIMBFUSE_INLINE Tiles<P> reordered(Tiles<P> x) {
#pragma unroll
    for (int p = 0; p < P; p++) at[FRONT + From::template index<P>(p)] = x.w[p];
    Warp::sync();
#pragma unroll
    for (int p = 0; p < P; p++) x.w[p] = at[FRONT + To::template index<P>(p)];
    Warp::sync();
    return x;
  }
};

// A warp's shared memory. All widths use the same bytes, so `layout` says whose zeros are in place.
template <int P> struct alignas(16) Scratch {
  u32 layout;
  // Whether `modulus`, `modulus_words` and `inverse` hold a modulus.
  u32 has_modulus;
  Toeplitz<P> left, modulus, inverse;
  Plain<P> right;
  // From index 1, after a zero.
  u32 modulus_words[32 * P + 1];
};

// The runtime sizes a block by this formula.
constexpr int SCRATCH_BYTES = 1152 * LIMBFUSE_TENSOR_TILES + 848;

LIMBFUSE_INLINE void* warp_memory() {
  alignas(16) __shared__ u8 bytes[LIMBFUSE_TENSOR_WARPS * SCRATCH_BYTES];
  return bytes + threadIdx.x / 32 * SCRATCH_BYTES;
}

template <int P> LIMBFUSE_INLINE Scratch<P>& scratch() {
  static_assert(sizeof(Scratch<P>) <= SCRATCH_BYTES);
  return *static_cast<Scratch<P>*>(warp_memory());
}

// Every warp calls this first, since shared memory starts with any bytes.
template <int TILES = LIMBFUSE_TENSOR_TILES> LIMBFUSE_INLINE void start() {
  if constexpr (TILES > 0) {
    if (Warp::lane() == 0) scratch<TILES>().layout = 0;
    Warp::sync();
  }
}

// Lays the scratch out for P tiles, unless it already is.
template <int P> LIMBFUSE_INLINE Scratch<P>& claimed_scratch() {
  Scratch<P>& own = scratch<P>();
  if (own.layout != P) {
    Warp::sync();
    own.left.clear_ends(), own.modulus.clear_ends(), own.inverse.clear_ends(), own.right.clear_ends();
    if (Warp::lane() == 0) own.layout = P, own.has_modulus = false, own.modulus_words[0] = 0;
    Warp::sync();
  }
  return own;
}

}  // namespace limbfuse::detail::tensor_engine

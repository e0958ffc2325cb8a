// Products on the int8 tensor cores, for a number that a whole warp holds.
#pragma once
#include "limbfuse/inlining.cuh"
#include "limbfuse/tensor_operands.cuh"

namespace limbfuse::detail::tensor_engine {

template <int N, int T> constexpr bool SERVES = T == 32 && Num<N, T>::L >= 2 && Num<N, T>::L <= LIMBFUSE_TENSOR_TILES;

// Above this many tiles, all uses of a product share one copy of its code.
constexpr int MOST_TILES_INLINE = 4;

// The four byte columns of a word. With 16 tiles each stays below 2^28.
struct Columns {
  u32 at[4];

  LIMBFUSE_INLINE u64 sum() const { return at[0] + at[2] * 0x100ull + at[1] * 0x10000ull + at[3] * 0x1000000ull; }
};

// Adds tiles FIRST to FIRST + COUNT - 1 of a * b to `columns`.
template <int FIRST, int COUNT, class Left, int P> LIMBFUSE_INLINE void add_tiles(Columns* columns, const Left& a, const Plain<P>& b) {
  Warp::sync();
#pragma unroll
  for (int step = 0; step <= 4 * P; step++) {
    const Window x = a.window(step);
#pragma unroll
    for (int tile = 0; tile < COUNT; tile++) {
      const int offset = 4 * (FIRST + tile) - step;
      if (offset < -4 || offset >= 4 * P) continue;
      const Pair y = b.window(offset);
      ptx::mma_bytes(columns[tile].at, {x.near.first, x.near.second, x.far.first, x.far.second}, {y.first, y.second});
    }
  }
  Warp::sync();
}

// Carries word sums into striped words. The top lane gives the carry in, and gets the carry out.
// A second round needs a word of nearly all ones.
template <int P> LIMBFUSE_INLINE u32 resolve(Tiles<P>& words, const u64 (&sums)[P], u32 carry_in) {
  Tiles<P> carries;
  u32 carry_out = 0;
#pragma unroll
  for (int p = 0; p < P; p++) words.w[p] = sums[p], carries.w[p] = sums[p] >> 32;
#pragma unroll 1
  do {
    carry_out += carries.w[P - 1];
    const Tiles<P> arriving = Striped::words_below<P>(carries, carry_in);
    carry_in = 0;
#pragma unroll
    for (int p = 0; p < P; p++) words.w[p] += arriving.w[p], carries.w[p] = words.w[p] < arriving.w[p];
  } while (!is_zero(carries));
  return carry_out;
}

// The same for the first COUNT tiles of columns, with zeros above them.
template <int P, int COUNT = P> LIMBFUSE_INLINE u32 resolve_columns(Tiles<P>& words, const Columns* columns, u32 carry_in) {
  u64 sums[P] = {};
#pragma unroll
  for (int p = 0; p < COUNT; p++) sums[p] = columns[p].sum();
  return resolve<P>(words, sums, carry_in);
}

// a * b + addend, of which only the first COUNT tiles are right.
template <int P, int COUNT = P, class Left> LIMBFUSE_INLINE Tiles<P> low_product(const Left& a, Tiles<P> b, u32 addend = 0) {
  Columns columns[COUNT] = {};
  scratch<P>().right.template store<Striped>(b);
  add_tiles<0, COUNT>(columns, a, scratch<P>().right);
  resolve_columns<P, COUNT>(b, columns, addend);
  return b;
}

template <int P> LIMBFUSE_INLINE Tiles<P> blocked(const Tiles<P>& x) { return scratch<P>().right.template reordered<Striped, Blocked>(x); }
template <int P> LIMBFUSE_INLINE Tiles<P> striped(const Tiles<P>& x) { return scratch<P>().right.template reordered<Blocked, Striped>(x); }

template <int P> LIMBFUSE_INLINE Double<32 * P, 32> wide(const Tiles<P>& a, const Tiles<P>& b) {
  return inline_if<(P <= MOST_TILES_INLINE)>([=] {
    Scratch<P>& own = claimed_scratch<P>();
    Columns columns[2 * P] = {};
    own.left.template store<Blocked>(a), own.right.template store<Blocked>(b);
    add_tiles<0, 2 * P>(columns, own.left, own.right);
    Tiles<P> low, high;
    resolve_columns<P>(high, columns + P, resolve_columns<P>(low, columns, 0));
    return Double<32 * P, 32>{blocked<P>(low), blocked<P>(high)};
  });
}

// One step of Newton's iteration x = x * (2 + m * x), which doubles the right bits of -1/m.
template <int P, int COUNT> LIMBFUSE_INLINE void refine_inverse(Tiles<P>& x) {
  Scratch<P>& own = scratch<P>();
  own.inverse.template store<Striped>(x);
#pragma unroll 1
  for (int half = 0; half < 2; half++) x = low_product<P, COUNT>(half ? own.inverse : own.modulus, x, half ? 0 : 2);
}

template <int P> __device__ __noinline__ void store_modulus(Tiles<P> m, u32 m_prime) {
  Scratch<P>& own = scratch<P>();
  Warp::sync();
  if (Warp::lane() == 0) own.has_modulus = true;
#pragma unroll
  for (int p = 0; p < P; p++) own.modulus_words[1 + Blocked::index<P>(p)] = m.w[p];
  own.modulus.template store<Blocked>(m);
  Tiles<P> inverse = small<32 * P, 32>(m_prime);
#pragma unroll 1
  for (int words = 1; words < 32; words *= 2) refine_inverse<P, 1>(inverse);
#pragma unroll 1
  for (int tiles = 1; tiles < P; tiles *= 2) refine_inverse<P, P>(inverse);
  own.inverse.template store<Striped>(inverse);
  Warp::sync();
}

// The engine needs -1/m mod R in full, so the scratch keeps that of the last modulus.
template <int P> LIMBFUSE_INLINE void use_modulus(const Tiles<P>& m, u32 m_prime) {
  const Scratch<P>& own = claimed_scratch<P>();
  bool is_stored = own.has_modulus;
#pragma unroll
  for (int p = 0; p < P; p++) is_stored &= own.modulus_words[1 + Blocked::index<P>(p)] == m.w[p];
  if (!Warp::all(is_stored)) store_modulus<P>(m, m_prime);
}

// What the low halves of a * b and q * m carry into the high half, given the top of the first.
// They add up to a multiple of R, so the top three byte columns of q * m fix it: all that they leave
// out is under 100 units of the top column, and the sum is rounded up to 256 of them.
template <int P> LIMBFUSE_INLINE u32 carry_of_low_half(const Tiles<P>& q, u32 top_of_product) {
  u32 columns[3] = {};
#pragma unroll
  for (int p = 0; p < P; p++) {
    const u32* opposite = scratch<P>().modulus_words + (32 * P - Striped::index<P>(p));
#pragma unroll
    for (int k = 0; k < 3; k++) columns[k] = ptx::dot_bytes(q.w[p], __byte_perm(opposite[-1], opposite[0], 0x4567 - 0x1111 * k), columns[k]);
  }
  return ptx::warp_sum(columns[0] + (columns[1] >> 8) + (columns[2] >> 16) + (is_top_lane() ? top_of_product + 255 : 0)) >> 8;
}

// a * b / R modulo the stored modulus: striped, and below R, but not always below the modulus.
template <int P, class Order, class Constant>
LIMBFUSE_INLINE Tiles<P> montgomery(const Tiles<P>& a, const Tiles<P>& b, const Constant& modulus, const Constant& inverse) {
  Scratch<P>& own = scratch<P>();
  Columns columns[2 * P] = {};
  own.left.template store<Order>(a), own.right.template store<Order>(b);
  add_tiles<0, 2 * P>(columns, own.left, own.right);
  Tiles<P> x;
  const u32 above_low = resolve_columns<P>(x, columns, 0), top_of_low = (above_low << 8) + (x.w[P - 1] >> 24);
  const Tiles<P> q = low_product<P>(inverse, x);
  own.right.template store<Striped>(q);
  add_tiles<P, P>(columns + P, modulus, own.right);

  u64 sums[P];
#pragma unroll
  for (int p = 0; p < P; p++) sums[p] = columns[P + p].sum();
  u32 carry_in = carry_of_low_half<P>(q, top_of_low);
  // The top word's sum nearly always shows whether the result reaches R, which spares a second round of carries.
  bool subtracts = Warp::ballot(sums[P - 1] >> 32) >> 31;
#pragma unroll 1
  for (;; subtracts = true, carry_in = 0) {
#pragma unroll
    for (int p = 0; p < P; p++) sums[p] += subtracts ? ~own.modulus_words[1 + Striped::index<P>(p)] : 0;
    const u32 carry_out = resolve<P>(x, sums, carry_in + subtracts);
    if (subtracts || !(Warp::ballot(carry_out) >> 31)) return x;
#pragma unroll
    for (int p = 0; p < P; p++) sums[p] = x.w[p];
  }
}

template <int P, class Order> LIMBFUSE_INLINE Tiles<P> stored_montgomery(const Tiles<P>& a, const Tiles<P>& b) {
  return inline_if<(P <= MOST_TILES_INLINE)>([=] { return montgomery<P, Order>(a, b, scratch<P>().modulus, scratch<P>().inverse); });
}

// For a chain of products, on striped values, with no other use of the engine between them.
template <int P> struct LazyRing {
  // The windows of two tiles take 72 registers.
  static constexpr bool HOLDS_WINDOWS = P <= 2;
  HeldToeplitz<HOLDS_WINDOWS ? P : 0> modulus, inverse;

  LIMBFUSE_INLINE LazyRing(const Tiles<P>& m, u32 m_prime) {
    use_modulus<P>(m, m_prime);
    if constexpr (HOLDS_WINDOWS) modulus.load(scratch<P>().modulus), inverse.load(scratch<P>().inverse);
  }
  LIMBFUSE_INLINE Tiles<P> multiply(const Tiles<P>& a, const Tiles<P>& b) const {
    if constexpr (HOLDS_WINDOWS) return montgomery<P, Striped>(a, b, modulus, inverse);
    else return stored_montgomery<P, Striped>(a, b);
  }
  LIMBFUSE_INLINE Tiles<P> square(const Tiles<P>& a) const { return multiply(a, a); }
};

}  // namespace limbfuse::detail::tensor_engine

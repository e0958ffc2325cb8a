// Products on the int8 tensor cores, for a number that a whole warp holds.
//
// The tensor cores cannot wait for q word by word, so a Montgomery product is three whole products:
// a * b, the low half q of that times -1/m, and the high half of q * m. docs/engines.md proves the bounds.
#pragma once
#include "limbfuse/base/inlining.cuh"
#include "limbfuse/engines/tensor/scratch.cuh"

namespace limbfuse::detail::tensor_engine {

// Above this many tiles, all uses of a product share one copy of its code.
constexpr int MOST_TILES_INLINE = 4;

// The four byte columns of a word. Each sums at most 128P products of bytes for a * b, and as many for q * m,
// so with 16 tiles it stays below 2^28.
struct Columns {
  u32 at[4];

  // With at most 256 products in a column, two columns add up within a word: 256 * 255^2 * 257 < 2^32.
  LIMBFUSE_INLINE u64 sum(int most_products) const {
    if (most_products <= 256) return (at[0] + at[2] * 0x100) + (at[1] + at[3] * 0x100) * 0x10000ull;
    return at[0] + at[2] * 0x100ull + at[1] * 0x10000ull + at[3] * 0x1000000ull;
  }
};

// Adds tiles FIRST to FIRST + COUNT - 1 of a * b to `columns`. The factors are zero from words A_WORDS and B_WORDS up.
template <int FIRST, int COUNT, int A_WORDS, int B_WORDS, class Left, int P, Half HALF>
LIMBFUSE_INLINE void add_tiles(Columns* columns, const Left& a, const Plain<P, HALF>& b) {
  Pair seen[4 * P + 5];
  Warp::sync();
#pragma unroll
  for (int step = 0; step <= (A_WORDS + 7) / 8; step++) {
    const Window x = a.window(step);
#pragma unroll
    for (int tile = 0; tile < COUNT; tile++) {
      const int offset = 4 * (FIRST + tile) - step;
      if (!b.overlaps(offset, B_WORDS)) continue;
      // Any other window served the tile below four steps ago. The compiler would be slow to find that.
      if (step < 4 || tile == 0) seen[offset + 4] = b.window(offset);
      ptx::mma_bytes(columns[tile].at, x.at, seen[offset + 4].at);
    }
  }
  Warp::sync();
}

// Sets `columns`, which are zero, to a * b. Many tiles are slow to compile, so equal parts of a share one copy of the code.
template <int P, int WORDS, class Left> LIMBFUSE_INLINE void set_whole_product(Columns (&columns)[2 * P], const Left& a, const Plain<P>& b) {
  if constexpr (P <= 12) add_tiles<0, 2 * P, WORDS, WORDS>(columns, a, b);
  else {
    // By Horner's rule, from the steps above the last part. A tile is 4 steps.
    constexpr int PARTS = 4, PART_TILES = P / PARTS, BELOW = PARTS * PART_TILES;
    add_tiles<0, 2 * P - BELOW, WORDS - 32 * BELOW, WORDS>(columns, LaterWindows<Left>{a, 4 * BELOW}, b);
#pragma unroll 1
    for (int tile = BELOW - PART_TILES; tile >= 0; tile -= PART_TILES) {
#pragma unroll
      for (int p = 2 * P - 1; p >= 0; p--) columns[p] = p >= PART_TILES ? columns[p - PART_TILES] : Columns{};
      add_tiles<0, P + PART_TILES, 32 * PART_TILES - 8, WORDS>(columns, LaterWindows<Left>{a, 4 * tile}, b);
    }
  }
}

// Striped words, and what each has yet to pass to the next. A second round needs a word of nearly all ones.
template <int P> struct Carrying {
  Tiles<P> words = {}, carries = {};
  // In the top lane, which also gives a round its carry in.
  u32 carry_out = 0;

  LIMBFUSE_INLINE void add(int p, u64 addend) {
    const u64 sum = (u64(carries.w[p]) << 32 | words.w[p]) + addend;
    words.w[p] = sum, carries.w[p] = sum >> 32;
  }
  LIMBFUSE_INLINE void round(u32 carry_in) {
    carry_out += carries.w[P - 1];
    const Tiles<P> arriving = Striped::words_below<P>(carries, carry_in);
#pragma unroll
    for (int p = 0; p < P; p++) words.w[p] += arriving.w[p], carries.w[p] = words.w[p] < arriving.w[p];
  }
  LIMBFUSE_INLINE bool overflows() const { return Warp::ballot(carries.w[P - 1]) >> 31; }
};

// Tiles FIRST to FIRST + COUNT - 1 of the sum of PRODUCTS products, with zeros above them.
template <int P, int FIRST, int COUNT = P, int PRODUCTS = 1> LIMBFUSE_INLINE Carrying<P> word_sums(const Columns* columns) {
  Carrying<P> x;
#pragma unroll
  for (int p = 0; p < COUNT; p++) x.add(p, columns[FIRST + p].sum(128 * PRODUCTS * (FIRST ? P - p : p + 1)));
  return x;
}

template <int P> LIMBFUSE_INLINE Carrying<P> resolved(Carrying<P> x, u32 carry_in) {
  x.round(carry_in);
#pragma unroll 1
  while (__builtin_expect(!is_zero(x.carries), 0)) x.round(0);
  return x;
}

// a * b + addend, of which only the first COUNT tiles are right.
template <int P, int COUNT = P, class Left> LIMBFUSE_INLINE Tiles<P> low_product(const Left& a, Tiles<P> b, u32 addend = 0) {
  Columns columns[COUNT] = {};
  scratch<P>().right.store(b, Striped{});
  add_tiles<0, COUNT, 32 * P, 32 * P>(columns, a, scratch<P>().right);
  return resolved(word_sums<P, 0, COUNT>(columns), addend).words;
}

// The same in the first `tiles` tiles, as a loop. It loads about twice the words, and has 4P products in its code, not 2P^2.
template <int P, class Left> LIMBFUSE_INLINE Tiles<P> looped_low_product(const Left& a, Tiles<P> b, u32 addend, int tiles) {
  Columns columns[P] = {};
  scratch<P>().right.store(b, Striped{});
  Warp::sync();
#pragma unroll 1
  for (int first = 0; first < tiles; first++) {
    const Window x[4] = {a.window(4 * first), a.window(4 * first + 1), a.window(4 * first + 2), a.window(4 * first + 3)};
#pragma unroll
    for (int tile = 0; tile < P; tile++) {
      if (tile < first || tile >= tiles) continue;
#pragma unroll
      for (int step = 0; step < 4; step++) ptx::mma_bytes(columns[tile].at, x[step].at, scratch<P>().right.window(4 * (tile - first) - step).at);
    }
  }
  Warp::sync();
  return resolved(word_sums<P, 0>(columns), addend).words;
}

template <int P> LIMBFUSE_INLINE Tiles<P> blocked(const Tiles<P>& x) { return scratch<P>().right.template reordered<Striped, Blocked>(x); }
template <int P> LIMBFUSE_INLINE Tiles<P> striped(const Tiles<P>& x) { return scratch<P>().right.template reordered<Blocked, Striped>(x); }

// The factors have WORDS words.
template <int P, int WORDS> LIMBFUSE_INLINE Double<32 * P, 32> wide(const Tiles<P>& a, const Tiles<P>& b) {
  return inline_if<(P <= MOST_TILES_INLINE)>([=] {
    Scratch<P>& own = claimed_scratch<P>();
    Columns columns[2 * P] = {};
    own.left.store(a, Blocked{}), own.right.store(b, Blocked{});
    add_tiles<0, 2 * P, WORDS, WORDS>(columns, own.left, own.right);
    const Carrying<P> low = resolved(word_sums<P, 0>(columns), 0), high = resolved(word_sums<P, P>(columns), low.carry_out);
    return Double<32 * P, 32>{blocked<P>(low.words), blocked<P>(high.words)};
  });
}

// One step of Newton's iteration x = x * (2 + m * x), which doubles the right bits of -1/m.
// Only the first tile is kept unless SPANS_TILES, and else the first `tiles`.
template <int P, bool SPANS_TILES> LIMBFUSE_INLINE void refine_inverse(Tiles<P>& x, Tiles<P> m, int tiles = 1) {
  const Tiles<P> old_x = x;
#pragma unroll 1
  for (int half = 0; half < 2; half++) {
    scratch<P>().inverse.store(choose(half, old_x, m), Striped{});
    if constexpr (SPANS_TILES && P > MOST_TILES_INLINE) x = looped_low_product<P>(scratch<P>().inverse, x, half ? 0 : 2, tiles);
    else x = low_product<P, SPANS_TILES ? P : 1>(scratch<P>().inverse, x, half ? 0 : 2);
  }
}

template <int P> __device__ __noinline__ void store_modulus(Tiles<P> m, u32 m_prime) {
  Scratch<P>& own = claimed_scratch<P>();
  Warp::sync();
  own.inverse.clear_ends(), own.modulus.clear_ends(), own.quotient.clear_ends();
  if (Warp::lane() == 0) own.modulus_layout = P, own.modulus_start()[-1] = 0;
  Warp::sync();
  store_words<Blocked, P>(own.modulus_start(), m);
  own.modulus.store(m, Blocked{});
  m = striped<P>(m);
  Tiles<P> inverse = small<32 * P, 32>(m_prime);
#pragma unroll 1
  for (int words = 1; words < 32; words *= 2) refine_inverse<P, false>(inverse, m);
#pragma unroll 1
  for (int tiles = 1; tiles < P; tiles *= 2) refine_inverse<P, true>(inverse, m, 2 * tiles < P ? 2 * tiles : P);
  own.inverse.store(inverse, Striped{});
  Warp::sync();
}

// The engine needs -1/m mod R in full, so the scratch keeps that of the last modulus.
template <int P> LIMBFUSE_INLINE void use_modulus(const Tiles<P>& m, u32 m_prime) {
  const Tiles<P> differences = limbwise(m, load_words<Blocked, P>(scratch<P>().modulus_start()), [](u32 x, u32 y) { return x ^ y; });
  const bool is_stored = scratch<P>().modulus_layout == P && all_words_are(differences.w, 0);
  if (!Warp::all(is_stored)) store_modulus<P>(m, m_prime);
}

// What the low halves of a * b and q * m carry into the high half, given the top of the first.
// They add up to a multiple of R, so the top three byte columns of q * m fix it: all that they leave
// out is under 73 units of the top column, and the sum is rounded up to 256 of them.
template <int P> LIMBFUSE_INLINE u32 carry_of_low_half(const Tiles<P>& q, u32 top_of_product) {
  u32 columns[3] = {};
#pragma unroll
  for (int p = 0; p < P; p++) {
    const u32* opposite = for_lane(scratch<P>().modulus_start(), 31 - Striped::index<P>(0)) + 32 * (P - 1 - p);
#pragma unroll
    for (int k = 0; k < 3; k++) columns[k] = ptx::dot_bytes(q.w[p], __byte_perm(opposite[-1], opposite[0], 0x4567 - 0x1111 * k), columns[k]);
  }
  return ptx::warp_sum(columns[0] + (columns[1] >> 8) + (columns[2] >> 16) + (is_top_lane() ? top_of_product + 255 : 0)) >> 8;
}

// a * b / R modulo the stored modulus: striped, and below R, but not always below the modulus.
// The factors and the modulus have at most WORDS words.
template <int P, int WORDS, class Order, class Modulus, class Inverse>
LIMBFUSE_INLINE Tiles<P> montgomery(const Tiles<P>& a, const Tiles<P>& b, const Modulus& modulus, const Inverse& inverse) {
  Scratch<P>& own = scratch<P>();
  Columns columns[2 * P] = {};
  own.left.store(a, Order{}), own.right.store(b, Order{});
  set_whole_product<P, WORDS>(columns, own.left, own.right);
  const Carrying<P> low = resolved(word_sums<P, 0>(columns), 0);
  const u32 top_of_low = __funnelshift_l(low.words.w[P - 1], low.carry_out, 8);
  Tiles<P> q;
  if constexpr (P <= MOST_TILES_INLINE) q = low_product<P>(inverse, low.words);
  else q = inline_if<(P <= 8)>([words = low.words] { return low_product<P>(scratch<P>().inverse, words); });
  own.quotient.store(q, Striped{});
  add_tiles<P, P, WORDS, 32 * P>(columns + P, modulus, own.quotient);

  // A sum that reaches R loses m. The top word nearly always shows that before the first round.
  Carrying<P> x = word_sums<P, P, P, 2>(columns);
  bool has_subtracted = false;
  const auto round = [&](u32 carry_in) {
    if (WORDS == 32 * P && !has_subtracted && x.overflows()) {
      const Tiles<P> m = load_words<Striped, P>(own.modulus_start());
#pragma unroll
      for (int p = 0; p < P; p++) x.add(p, ~m.w[p]);
      has_subtracted = true, carry_in++;
    }
    x.round(carry_in);
  };
  round(carry_of_low_half<P>(q, top_of_low));
#pragma unroll 1
  while (__builtin_expect(!is_zero(x.carries), 0)) round(0);
  return x.words;
}

template <int P, int WORDS, class Order> LIMBFUSE_INLINE Tiles<P> stored_montgomery(const Tiles<P>& a, const Tiles<P>& b) {
  return inline_if<(P <= MOST_TILES_INLINE)>([=] { return montgomery<P, WORDS, Order>(a, b, scratch<P>().modulus, scratch<P>().inverse); });
}

}  // namespace limbfuse::detail::tensor_engine

// Factors in shared memory, laid out as the operands of the int8 tensor cores.
//
// A product is a convolution of bytes: byte column c is the sum of a[i] * b[c - i]. The instruction mma.m16n8k32 adds
// A * B to a 16x8 matrix, here a tile of 128 columns. For k from 0 to 31, and offset = 4 * tile - step,
//
//   A[r][k] = a[32 * step + row(r) - k]         a Toeplitz window of one factor
//   B[k][n] = b[32 * offset + column(n) + k]    a plain window of the other
//
// so entry (r, n) gains 32 terms of byte column 128 * tile + row(r) + column(n). Bytes outside a factor read as zero.
// The hardware gives lane 4g + t rows g and g + 8, and columns 2t and 2t + 1. Those rows are 4g + {2, 3} and those
// columns 32t + {-2, 0}, so the lane ends with the four byte columns of word 8t + g of the tile.
// The order of k is free, so a lane supplies k = 8t to 8t + 7, which are neighbours in memory.
//
// The engine's limit is the words that it loads and stores, hence the several layouts. docs/engines.md has the bounds.
#pragma once
#include "limbfuse/numbers/bits.cuh"
#include "limbfuse/memory.cuh"

namespace limbfuse::detail::tensor_engine {

using Warp = Group<32>;
// P tiles of 32 words, in either order below.
template <int P> using Tiles = Num<32 * P, 32>;

// Moves a pointer by a lane's own count, in a form that leaves later constant offsets to the instruction.
template <class V> LIMBFUSE_INLINE V* for_lane(V* start, i32 count) { return (V*)((char*)start + count * i32(sizeof(V))); }

// The order of every `Num`: a lane's words are neighbours.
struct Blocked {
  template <int P> static LIMBFUSE_INLINE u32 index(int p) { return Warp::lane() * P + p; }

  // Vector accesses keep neighbouring lanes off each other's banks.
  template <bool STORES, int P> static LIMBFUSE_INLINE void move(u32* words, Tiles<P>& x) { move_limbs<STORES, 16>((char*)words, x); }

  // x moved up by one word.
  template <int P> static LIMBFUSE_INLINE Tiles<P> words_below(const Tiles<P>& x) {
    Tiles<P> below = x;
    push_words(below, Num<1, 1>{});
    return below;
  }
};

// The order in which the tensor cores leave a result: a lane has one word of each tile.
struct Striped {
  static LIMBFUSE_INLINE u32 g() { return Warp::lane() / 4; }
  static LIMBFUSE_INLINE u32 t() { return Warp::lane() % 4; }
  template <int P> static LIMBFUSE_INLINE u32 index(int p) { return 32 * p + 8 * t() + g(); }

  template <bool STORES, int P> static LIMBFUSE_INLINE void move(u32* words, Tiles<P>& x) {
    u32* own = for_lane(words, index<P>(0));
#pragma unroll
    for (int p = 0; p < P; p++) STORES ? own[32 * p] = x.w[p] : x.w[p] = own[32 * p];
  }

  // x moved up by one word. The top lane's `first` stands below word 0.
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

template <class Order, int P> LIMBFUSE_INLINE void store_words(u32* words, Tiles<P> x) { Order::template move<true, P>(words, x); }

template <class Order, int P> LIMBFUSE_INLINE Tiles<P> load_words(u32* words) {
  Tiles<P> x;
  Order::template move<false, P>(words, x);
  return x;
}

// Stores 32P + 1 words, each made from a word of x and the one below it.
template <int P, class F> LIMBFUSE_INLINE void store_straddling(u32* words, const Tiles<P>& x, Blocked, F from_pair) {
  store_words<Blocked, P>(words, limbwise(Blocked::words_below<P>(x), x, from_pair));
  if (is_top_lane()) words[32 * P] = from_pair(x.w[P - 1], 0);
}

// The offsets above need the fewest steps for a product's low half. For its high half, rows at
// 4g + {0, 1} and columns at 32t + {0, 2} do, and give the same sums.
enum class Half { Low, High };

// A lane's share of A: rows g and g + 8 for its first four k, then both for its last four.
struct Window {
  u32 at[4];
};
// A lane's share of B, which is column g for its eight k. Also the two rows that `Paired` keeps for a word.
struct alignas(8) Pair {
  u32 at[2];
};

// Where a lane's first Toeplitz window is: byte 4g - 8t is in word g - 2t. A window reaches down to word -8 in step 0, and up
// to word 32P + 7 in step 4P, the last, so 8 entries pad each end.
LIMBFUSE_INLINE u32 first_entry() { return 8 + Striped::g() - 2 * Striped::t(); }
// Which of those a lane below 16 clears.
template <int P> LIMBFUSE_INLINE u32 end_entry() { return Warp::lane() < 8 ? Warp::lane() : 32 * P + Warp::lane(); }

// A Toeplitz operand as the reversed bytes of each word, with 8 words of zeros at both ends.
// Reversed, since A runs down the factor as k rises. Row g + 8 is then whole words, and row g lies one byte lower.
// It is the cheapest to store, and a window loads three words.
template <int P, Half HALF = Half::Low> struct alignas(16) Reversed {
  u32 at[32 * P + 16];

  LIMBFUSE_INLINE void clear_ends() {
    if (Warp::lane() < 16) at[end_entry<P>()] = 0;
  }
  template <class Order> LIMBFUSE_INLINE void store(const Tiles<P>& x, Order) {
    if constexpr (HALF == Half::Low) store_words<Order, P>(at + 8, limbwise(x, x, [](u32 word, u32) { return __byte_perm(word, 0, 0x0123); }));
    else store_straddling<P>(at + 8, x, Order{}, [](u32 below, u32 word) { return __byte_perm(below, word, 0x2345); });
  }
  LIMBFUSE_INLINE Window window(int step) const {
    const u32* own = for_lane(at, first_entry()) + 8 * step;
    return {{__byte_perm(own[0], own[-1], 0x4321), own[0], __byte_perm(own[-1], own[-2], 0x4321), own[-1]}};
  }
};

// The same with both rows ready for each word: a window loads four words, in two instructions and not five.
template <int P, Half HALF = Half::Low> struct alignas(16) Paired {
  Pair at[32 * P + 16];

  LIMBFUSE_INLINE void clear_ends() {
    if (Warp::lane() < 16) at[end_entry<P>()] = {};
  }
  template <class Order> LIMBFUSE_INLINE void store(const Tiles<P>& x, Order) {
    constexpr u32 ROW = HALF == Half::Low ? 0x3456 : 0x1234;
    const auto entry = [](u32 below, u32 word) { return Pair{{__byte_perm(below, word, ROW), __byte_perm(below, word, ROW + 0x1111)}}; };
    const Tiles<P> below = Order::template words_below<P>(x);
#pragma unroll
    for (int p = 0; p < P; p++) at[8 + Order::template index<P>(p)] = entry(below.w[p], x.w[p]);
    if (is_top_lane()) at[8 + 32 * P] = entry(x.w[P - 1], 0);
  }
  LIMBFUSE_INLINE Window window(int step) const {
    const Pair* own = for_lane(at, first_entry()) + 8 * step;
    const Pair near = own[0], far = own[-1];
    return {{near.at[0], near.at[1], far.at[0], far.at[1]}};
  }
};

// For an operand that is stored once. Two tiles are bound by the words loaded, and more by instructions.
template <int P, Half HALF> struct Constant : Paired<P, HALF> {};
template <Half HALF> struct Constant<2, HALF> : Reversed<2, HALF> {};

// The same windows in registers.
template <int P> struct HeldToeplitz {
  Window held[4 * P + 1];

  template <class Stored> LIMBFUSE_INLINE void load(const Stored& from) {
#pragma unroll
    for (int step = 0; step <= 4 * P; step++) held[step] = from.window(step);
  }
  LIMBFUSE_INLINE Window window(int step) const { return held[step]; }
};

// The windows of a stored operand from step `first` on.
template <class Stored> struct LaterWindows {
  const Stored& whole;
  int first;

  LIMBFUSE_INLINE Window window(int step) const { return whole.window(first + step); }
};

// A plain operand: the words, and on other banks a copy that is moved by two bytes, so that the columns between
// words load aligned too. The copy moves up for the low half, and down for the high half. Zeros surround both.
template <int P, Half HALF = Half::Low> struct alignas(16) Plain {
  static constexpr int FRONT = 32, COPY = 32 * P + 48, LOWERED = HALF == Half::High;
  u32 at[2 * COPY + 16];

  LIMBFUSE_INLINE void clear_ends() {
    const u32 lane = Warp::lane();
    at[lane] = at[FRONT + 32 * P + lane] = at[FRONT + COPY + 32 * P - LOWERED + lane] = 0;
    if (lane <= 16) at[FRONT + COPY - lane] = 0;
  }
  LIMBFUSE_INLINE void store(const Tiles<P>& x, Striped) {
    store_words<Striped, P>(at + FRONT, x);
    unsigned short* halves = reinterpret_cast<unsigned short*>(for_lane(at, Striped::index<P>(0)) + (FRONT + COPY - LOWERED));
#pragma unroll
    for (int p = 0; p < P; p++) halves[64 * p + 1] = x.w[p], halves[64 * p + 2] = x.w[p] >> 16;
  }
  LIMBFUSE_INLINE void store(const Tiles<P>& x, Blocked) {
    static_assert(!LOWERED);
    store_words<Blocked, P>(at + FRONT, x);
    store_straddling<P>(at + FRONT + COPY, x, Blocked{}, [](u32 below, u32 word) { return __funnelshift_r(below, word, 16); });
  }
  // Whether a window reaches into the first `words`. It spans 32 words from word 8 * offset, in either copy.
  static __device__ constexpr bool overlaps(int offset, int words) { return offset >= -3 - LOWERED && 8 * offset <= words - LOWERED; }
  LIMBFUSE_INLINE Pair window(int offset) const {
    const u32* own = for_lane(at, (Striped::g() % 2 ^ !LOWERED) * COPY + Striped::g() / 2 * 8 + 2 * Striped::t());
    return *reinterpret_cast<const Pair*>(own + (FRONT + 8 * offset));
  }

  // A number in the other order.
  template <class From, class To> LIMBFUSE_INLINE Tiles<P> reordered(Tiles<P> x) {
    store_words<From, P>(at + FRONT, x);
    Warp::sync();
    x = load_words<To, P>(at + FRONT);
    Warp::sync();
    return x;
  }
};

}  // namespace limbfuse::detail::tensor_engine

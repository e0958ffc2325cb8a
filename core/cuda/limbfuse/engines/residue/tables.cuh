// The shape of the residue engine, and its constants. `runtime/src/residue` picks the first and builds the second.
//
// A number is held modulo two bases of primes just below 2^31, whose products are M and M'. A base has a slot for each of
// 4 lanes in each of G groups, and slot 4g + lane holds one residue. Slot 0 has no prime: the overshoot goes there.
// With R = 2^32, x is kept as x mod p in the first base, and as x R / M mod q in the second.
#pragma once
#include "limbfuse/base/unrolled.cuh"

namespace limbfuse::detail::residue_engine {

constexpr int G = LIMBFUSE_RESIDUE_GROUPS, SLOTS = 4 * G;
// The groups that one pass over a matrix's rows yields, and so the sums in registers.
constexpr int CHUNK = LIMBFUSE_RESIDUE_CHUNK;
// The chunks in the ring through which matrices pass, or 0 if they stay in shared memory.
constexpr int RING = LIMBFUSE_RESIDUE_RING;
constexpr int THREADS = LIMBFUSE_BLOCK_SIZE;

// Four lanes share two numbers, as they share two rows of a matrix product.
constexpr int ROWS = 2, NUMBERS_A_BLOCK = THREADS / 4 * ROWS;
LIMBFUSE_INLINE u32 lane() { return threadIdx.x % 4; }

// A lane's words of one base, or of a plain number.
using Words = u32[ROWS][G];

// A product takes 32 bytes, which is two groups, at a step.
constexpr int STEPS = (G + 1) / 2, INPUT_SLOTS = 8 * STEPS;

// Each byte of each input slot has a 32-bit entry for each output slot, and each byte of an entry is a column.
// Tiles of 8 columns by 16 rows are what both `ldmatrix` and `wgmma` read. A lane gets columns 2 lane and 2 lane + 1
// of a tile, so an entry's halves are in two tiles, and all four sums reach the lane that owns the slot.
struct Matrix {
  // By output group, half of the entry, input group, output lane, byte of the half, and input lane.
  // A word holds that byte of the entries for the input's four bytes.
  u32 at[G][2][2 * STEPS][4][2][4];

  // The entries of one input's four bytes for one output.
  LIMBFUSE_INLINE void set(u32 in, u32 out, const u32 (&entries)[4]) {
    unrolled<4>([&](int column) {
      u32 word = 0;
      unrolled<4>([&](int byte) { word |= (entries[byte] >> 8 * column & 255) << 8 * byte; });
      at[out / 4][column / 2][in / 4][out % 4][column % 2][in % 4] = word;
    });
  }
};
constexpr u32 TILE_BYTES = 128, HALF_BYTES = 2 * STEPS * TILE_BYTES, GROUP_BYTES = 2 * HALF_BYTES;

struct alignas(8) Prime {
  u32 value;
  // -1 / value mod R.
  u32 inverse;
};

// What the return to the first base needs of a prime p.
struct alignas(8) Return {
  u32 minus_p;
  // -M' mod p.
  u32 correction;
};

struct alignas(16) Primes {
  Prime first[G][4], second[G][4];
  Return back[G][4];
};

// A number in memory. A lane has G words of the first base, then G of the second, in pieces of 16 bytes.
struct Value {
  uint4 pieces[(2 * G + 3) / 4][4];

  LIMBFUSE_INLINE u32& word(u32 index, u32 of_lane) { return (&pieces[index / 4][of_lane].x)[index % 4]; }
};

struct Tables {
  // From the first base to the second, and back.
  Matrix forward, back;
  // From limb 4g + lane of a plain number to each base.
  Matrix to_first, to_second;
  // From the second base to limb G lane + g of a plain number.
  Matrix to_limbs;
  Primes primes;
  Value one;
  // M^2, low half first.
  u32 m_squared[2][SLOTS];
  // The factors of `forward`: 256^byte / (M / p) mod p, and (M / p) R^3 / M mod q.
  u32 weights[SLOTS][4], cofactors[SLOTS][SLOTS];
};
static_assert(sizeof(Tables) == LIMBFUSE_RESIDUE_TABLE_BYTES && sizeof(Value) == LIMBFUSE_RESIDUE_VALUE_BYTES);

}  // namespace limbfuse::detail::residue_engine

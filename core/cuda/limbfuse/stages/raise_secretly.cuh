// The powers of a queue of secret ones: the k-ary method over all of the exponent's type, with a masked read of the whole table.
#pragma once
#include "limbfuse/engines/residue/product.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

// A third bit would spare a ninth of the products, but its scans would wait for the card's memory.
constexpr u32 WINDOW = SECRET_WINDOW, ENTRIES = 1 << WINDOW;

// One warp's table. A piece has two words of both of a lane's numbers, in the order in which a product takes them.
using Entry = uint4[G][32];

LIMBFUSE_INLINE void put(Entry& entry, const Residues& x) {
  unrolled<G>([&](int k) { entry[k][threadIdx.x % 32] = {x(0, 2 * k), x(1, 2 * k), x(0, 2 * k + 1), x(1, 2 * k + 1)}; });
}

// The entry of each row's digit, read as it is used, by rising index from 0.
struct Scanned {
  const Entry* table;
  u32 digits[ROWS];
  mutable uint4 piece;

  LIMBFUSE_INLINE u32 operator()(int row, int index) const {
    __builtin_assume(__isGlobal(table));
    if (row == 0 && index % 2 == 0) {
      uint4 all[ENTRIES];
      // Entry 0 is the same for all numbers, so a warp reads one copy.
      unrolled<ENTRIES>([&](int entry) { all[entry] = table[entry][index / 2][entry > 0 ? threadIdx.x % 32 : lane()]; });
      unrolled<4>([&](int k) {
        const auto by_low_bit = [&](int even) { return LIMBFUSE_CHOICE(digits[k % ROWS] & 1, (&all[even + 1].x)[k], (&all[even].x)[k]); };
        static_assert(WINDOW == 2);
        (&piece.x)[k] = LIMBFUSE_CHOICE(digits[k % ROWS] & 2, by_low_bit(2), by_low_bit(0));
      });
    }
    return (&piece.x)[index % 2 * ROWS + row];
  }
};

// A turn has one product by an entry, so that the code has one too. The first four make entry i the form of x^i, and the last
// leaves that form. Where one needs a plain number, it puts that in entry 1 first.
LIMBFUSE_INLINE void raise_secretly(const Queue& queue) {
  const u32 count = queue.residue_jobs(), last_turn = ENTRIES + 32 * u32(queue.exponent_limbs) / WINDOW;
  if (first_batch() >= count) return;
  const Tables& tables = tables_of(queue);
  Feed feed(*static_cast<const Matrix*>(queue.matrix), tables.back, tables.primes);
  Entry* const table = static_cast<Entry*>(queue.windows) + (blockIdx.x * THREADS + threadIdx.x) / 32 * ENTRIES;
#pragma unroll 1
  for (u32 first = first_batch(); first < count; first = batch_after(first)) {
    const u32 job = first + own_job();
    Residues x;
    u32 ahead[ROWS] = {};
#pragma unroll 1
    for (u32 turn = 0; turn <= last_turn; turn++) {
      const bool is_digit = turn >= ENTRIES && turn < last_turn;
      Scanned factor = {table, {1, 1}};
      if (is_digit) {
        const u32 left = (last_turn - turn) * WINDOW;
        unrolled<ROWS>([&](int row) {
          if (left % 32 == 0) ahead[row] = queue.operand(job_or_last(queue, job + row, count).frame, Operand::Exponent)[left / 32 - 1];
          factor.digits[row] = ahead[row] >> (32 - WINDOW), ahead[row] <<= WINDOW;
        });
        // What has left the cache comes back while the squares run.
        unrolled<(3 * G + 7) / 8>([&](int k) { ptx::prefetch_to_l2((const char*)table[1] + 128 * ::min(32 * k + threadIdx.x % 32, 12 * G - 1)); });
      } else if (turn < 2 || turn == last_turn) {
        Residues plain;
        const auto source = [&](int row) { return turn == 1 ? &value_of(queue, job + row, Operand::Base) : &tables.one; };
        plain.load({{source(0), source(1)}});
        put(table[1], plain);
      }
      if (turn < 2) x.load({{&value_of(queue, 0, Operand::MSquared), &value_of(queue, 0, Operand::MSquared)}});
      // The first digit multiplies 1.
      if (turn == ENTRIES) x.load(Scanned{table, {0, 0}});
#pragma unroll 1
      for (u32 squares = is_digit && turn > ENTRIES ? WINDOW : 0; squares + 1 > 0; squares--) {
        if (squares > 0) multiply_forward(x, x, InMatrix{}, feed);
        else multiply_forward(x, factor, InMatrix{}, feed);
        extend_back(x, feed);
      }
      if (turn < ENTRIES) __syncwarp(), put(table[turn], x), __syncwarp();
    }
    unrolled<ROWS>([&](int row) { x.store(row, value_of(queue, job + row, Operand::Base)); });
  }
  feed.finish();
}

}  // namespace limbfuse::detail::residue_engine

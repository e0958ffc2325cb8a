// The order of a power's products. All the numbers of a block take the same steps, so only a table's entry may differ between them.
#pragma once
#include "limbfuse/engines/residue/tables.cuh"

namespace limbfuse::detail::residue_engine {

// Where a number is. Those from 0 up are the entries of its table.
enum Place : i32 { NOWHERE = -5, DIGIT, ONE, BASE, M_SQUARED };

// Load a number, square, multiply by another, and store, with any of them left out. A store to BASE is the last step.
struct Step {
  i32 start;
  u32 squares;
  i32 factor, target;
  // The place DIGIT stands for these entries.
  u32 digits[ROWS];
};

struct Schedule {
  const u32* exponents[ROWS];
  u32 limbs;
  // The bits that no step has covered yet, from the longest exponent's length down.
  u32 left;
  bool slides;
  u32 window, turn = 0;

  // One exponent for all lets windows slide. They end in a 1, so they are a bit longer for the same table.
  LIMBFUSE_INLINE Schedule(const u32* first, const u32* second, u32 limbs, u32 bits, bool is_shared, u32 widest_window)
      : exponents{first, second}, limbs(limbs), left(bits), slides(is_shared && bits > 0) {
    const u32 cheapest = bits <= 32 ? 2 : bits <= 96 ? 3 : bits <= 448 ? 4 : bits <= 1280 ? 5 : 6;
    window = ::min(cheapest, widest_window);
    // A short exponent that all share is nearly always sparse.
    if (slides) window = bits <= 32 ? 1 : window + 1;
  }

  LIMBFUSE_INLINE Step next() { return slides ? sliding_step(turn++) : fixed_step(turn++); }

 private:
  LIMBFUSE_INLINE u32 word_from(int row, u32 bit) const {
    const auto limb = [&](u32 index) { return index < limbs ? exponents[row][index] : 0; };
    return __funnelshift_r(limb(bit / 32), limb(bit / 32 + 1), bit);
  }

  // A product by M^2 enters Montgomery form, and one by 1 leaves it. Entry i is x^i.
  LIMBFUSE_INLINE Step fixed_step(i32 at) {
    const i32 entries = 1 << window;
    if (at < entries) return {at < 2 ? M_SQUARED : NOWHERE, 0, at == 0 ? ONE : at == 1 ? BASE : 1, at};
    if (at > entries && left == 0) return {NOWHERE, 0, ONE, BASE};
    const bool is_first = at == entries;
    left = left ? (left - 1) / window * window : 0;
    Step step = is_first ? Step{DIGIT, 0, NOWHERE, NOWHERE} : Step{NOWHERE, window, DIGIT, NOWHERE};
    unrolled<ROWS>([&](int row) { step.digits[row] = word_from(row, left) & (entries - 1); });
    return step;
  }

  // Entry i is x^(2i + 1), and the one after the last is x^2.
  LIMBFUSE_INLINE Step sliding_step(i32 at) {
    const i32 entries = 1 << (window - 1), first_window = window > 1 ? entries + 1 : 1;
    if (at == 0) return {M_SQUARED, 0, BASE, 0};
    if (at == 1 && window > 1) return {NOWHERE, 1, NOWHERE, entries};
    if (at < first_window) return {NOWHERE, 0, at == 2 ? 0 : entries, at - 1};
    if (left == 0) return {NOWHERE, 0, ONE, BASE};
    // All lanes have the same word. The maximum tells the assembler so, which keeps the steps in the warp's own registers.
    const u32 ahead = __reduce_max_sync(~0u, left >= 32 ? word_from(0, left - 32) : word_from(0, 0) << (32 - left)), zeros = __clz(ahead);
    u32 covered = ::min(left, 32 - window);
    i32 entry = NOWHERE;
    if (zeros + window <= 32) {
      const u32 digit = ahead << zeros >> (32 - window), spare = __clz(__brev(digit));
      covered = zeros + window - spare, entry = digit >> (spare + 1);
    }
    left -= covered;
    return at == first_window ? Step{entry, 0, NOWHERE, NOWHERE} : Step{NOWHERE, covered, entry, NOWHERE};
  }
};

}  // namespace limbfuse::detail::residue_engine

// The order of a power's products. All the numbers of a block take the same steps, so only a table's entry may differ between them.
#pragma once
#include "limbfuse/engines/residue/tables.cuh"

namespace limbfuse::detail::residue_engine {

// Where a number is.
enum class Place { Nowhere, Table, One, Base, MSquared };

// Load a number, square, multiply by another, and store, with any of them left out. A store to the base is the last step.
struct Step {
  Place start;
  u32 squares;
  Place factor, target;
  // The entries of the table that each row reads, and the one that both write.
  u32 read[ROWS], written;
};

// The k-ary method and the sliding window, as in algorithms/power.cuh. A product by M^2 enters Montgomery form, and one by 1 leaves it.
struct Schedule {
  const u32* exponents[ROWS];
  u32 limbs;
  bool slides;
  u32 window, turn = 0;
  // The bits that no step has covered yet, from the longest exponent's length down.
  u32 left;
  // The first `in_hand` of those bits, at the top of a word, so that few steps wait for memory.
  u32 ahead[ROWS], in_hand = 0;

  // One exponent for all lets windows slide. They end in a 1, so they are a bit longer for the same table.
  LIMBFUSE_INLINE Schedule(const u32* first, const u32* second, u32 limbs, u32 bits, bool is_shared, u32 widest_window)
      : exponents{first, second}, limbs(limbs), slides(is_shared && bits > 0) {
    const u32 cheapest = bits <= 32 ? 2 : bits <= 96 ? 3 : bits <= 448 ? 4 : 5;
    window = ::min(cheapest, widest_window);
    // A short exponent that all share is nearly always sparse.
    if (slides) window = bits <= 32 ? 1 : window + 1;
    left = slides ? bits : (::max(bits, 1u) + window - 1) / window * window;
  }

  LIMBFUSE_INLINE Step next() { return slides ? sliding_step(turn++) : fixed_step(turn++); }

 private:
  static constexpr Place NOWHERE = Place::Nowhere, TABLE = Place::Table;
  static LIMBFUSE_INLINE Step last_step() { return {NOWHERE, 0, Place::One, Place::Base}; }

  // The next 32 bits, with zeros past the end.
  LIMBFUSE_INLINE u32 next_word(int row) const {
    const auto limb = [&](u32 index) { return index < limbs ? exponents[row][index] : 0; };
    return __funnelshift_r(limb(left / 32 - 1), limb(left / 32), left);
  }

  // Entry i is x^i.
  LIMBFUSE_INLINE Step fixed_step(u32 at) {
    const u32 entries = 1 << window;
    if (at < entries) return {at < 2 ? Place::MSquared : NOWHERE, 0, at == 0 ? Place::One : at == 1 ? Place::Base : TABLE, TABLE, {1, 1}, at};
    if (left == 0) return last_step();
    if (in_hand < window) ahead[0] = next_word(0), ahead[1] = next_word(1), in_hand = 32;
    Step step = at == entries ? Step{TABLE, 0, NOWHERE, NOWHERE} : Step{NOWHERE, window, TABLE, NOWHERE};
    unrolled<ROWS>([&](int row) { step.read[row] = ahead[row] >> (32 - window), ahead[row] <<= window; });
    left -= window, in_hand -= window;
    return step;
  }

  // Entry i is x^(2i + 1), and the one after the last is x^2.
  LIMBFUSE_INLINE Step sliding_step(u32 at) {
    const u32 entries = 1 << (window - 1), first_window = window > 1 ? entries + 1 : 1;
    if (at < first_window) {
      if (at < 2) return at == 0 ? Step{Place::MSquared, 0, Place::Base, TABLE} : Step{NOWHERE, 1, NOWHERE, TABLE, {}, entries};
      const u32 other = at == 2 ? 0 : entries;
      return {NOWHERE, 0, TABLE, TABLE, {other, other}, at - 1};
    }
    if (left == 0) return last_step();
    // All lanes have the same word. The maximum tells the assembler so, which keeps the steps in the warp's own registers.
    const u32 word = __reduce_max_sync(~0u, next_word(0)), zeros = __clz(word);
    Step step = {NOWHERE, ::min(left, 32 - window), NOWHERE, NOWHERE};
    if (zeros + window <= 32) {
      const u32 digit = word << zeros >> (32 - window), spare = __clz(__brev(digit)), entry = digit >> (spare + 1);
      step = {NOWHERE, zeros + window - spare, TABLE, NOWHERE, {entry, entry}};
    }
    left -= step.squares;
    if (at == first_window) step.start = TABLE, step.squares = 0, step.factor = NOWHERE;
    return step;
  }
};

}  // namespace limbfuse::detail::residue_engine

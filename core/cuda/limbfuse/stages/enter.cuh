// Second kernel of a queue: from limbs to residues.
#pragma once
#include "limbfuse/engines/residue/product.cuh"
#include "limbfuse/stages/residue_jobs.cuh"

namespace limbfuse::detail::residue_engine {

// Turns N into -R^2 / N in the first base, by Fermat's little theorem: N is the Montgomery form of N / R.
LIMBFUSE_INLINE void invert_moduli(const Queue& queue, u32 job, u32 count, const Primes& primes) {
#pragma unroll 1
  for (u32 g = 0; g < G; g++) {
    const Prime p = primes.first[g][lane()];
    u32 n[ROWS], power[ROWS];
    unrolled<ROWS>([&](int row) { power[row] = n[row] = reduced(value_of(queue, job + row, Operand::Modulus).word(g, lane()), p.value); });
#pragma unroll 6
    for (int bit = 29; bit >= 0; bit--) {
      unrolled<ROWS>([&](int row) {
        const u32 square = product_over_r(power[row], power[row], p), product = product_over_r(square, n[row], p);
        power[row] = LIMBFUSE_CHOICE((p.value - 2) >> bit & 1, product, square);
      });
    }
    unrolled<ROWS>([&](int row) {
      value_of(queue, job + row, Operand::Modulus).word(g, lane()) = p.value - power[row];
      if (n[row] == 0 && (g > 0 || lane() > 0) && job + row < count) queue.jobs[job + row].is_refused = queue.head->has_refusals = true;
    });
  }
}

LIMBFUSE_INLINE void enter(const Queue& queue) {
  // Later kernels have other blocks, and all their rows get a number.
  const u32 count = queue.residue_jobs(), rows = round_up(count, RESIDUE_JOB_MULTIPLE);
  if (first_batch() >= rows) return;
  const Tables& tables = tables_of(queue);
  Feed feed(tables.to_first, tables.to_second, tables.primes);
#pragma unroll 1
  for (u32 first = first_batch(); first < rows; first = batch_after(first)) {
    const u32 job = first + own_job();
    const bool has_moduli = queue.modulus_job(first) == first;
#pragma unroll 1
    for (u32 index = 0; index <= u32(has_moduli ? Operand::MSquared : Operand::Base); index++) {
      const Operand operand = Operand(index);
      Words limbs;
      unrolled<ROWS>([&](int row) {
        const Job& own = job_or_last(queue, job + row, count);
        const u32* source = queue.operand(operand == Operand::MSquared ? own.m_squared_frame : own.frame, operand) + lane();
#pragma unroll
        for (int g = 0; g < G; g++) limbs[row][g] = 4 * g + lane() < u32(queue.limbs) ? source[4 * g] : 0;
      });
      uint4 pieces[ROWS] = {};
      const auto put = [&](int row, int at, u32 word) {
        (&pieces[row].x)[at % 4] = word;
        if (at % 4 == 3 || at == 2 * G - 1) value_of(queue, job + row, operand).pieces[at / 4][lane()] = pieces[row];
      };
      extend<Sum<32, 31>>(limbs, feed, 0, [&](int row, int g, Sum<32, 31> sum) { put(row, g, sum.folded(feed.shared.primes.back[g][lane()].minus_p)); });
      extend<Sum<32, 31>>(limbs, feed, 1, [&](int row, int g, Sum<32, 31> sum) {
        const u32 q = feed.shared.primes.second[g][lane()].value;
        put(row, G + g, reduced(sum.folded(-q), q));
      });
    }
    if (has_moduli) invert_moduli(queue, job, count, feed.shared.primes);
  }
  feed.finish();
}

}  // namespace limbfuse::detail::residue_engine

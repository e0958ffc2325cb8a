// One pass of a reduction or a scan. `runtime/src/kernel/combining.rs` says which passes make a run.
//
// A pass cuts its values into spans, and gives each span to a team. For a costly combining function a team is one
// instance's lanes, which fold the span from the left. For a cheap one it is a warp, so that neighbours read neighbouring
// values. The operands keep their order throughout, and no team waits for another.
#pragma once
#include "limbfuse/generated/kernel.cuh"

// The instances in a team.
#ifndef LIMBFUSE_TEAM
#define LIMBFUSE_TEAM 1
#endif
// The length of a run whose code is unrolled, so that its loads start together. 0 for none.
#ifndef LIMBFUSE_UNROLLED_RUN
#define LIMBFUSE_UNROLLED_RUN 0
#endif

namespace limbfuse::detail {

enum class Goal : u64 { Totals, Prefixes, Join };

// As in `runtime/src/operands.rs`, which explains each member.
struct Pass {
  Goal goal;
  char *values, *out;
  u64 count, span, run, stride;
  char *seeds, *carry;
  u32 *keys, *origins, *next_keys, *next_origins;
  char* table;
};

// An element of an array that may start at any element of a batch.
template <class T, int LANES> LIMBFUSE_INLINE auto at(char* values, u64 index) {
  return element(Table<T, LANES, aligned_after(BATCH_ALIGNMENT, Layout<T>::SIZE)>{values}, index);
}

// `right = left * right`. A failure is reported for the first instance of `right`, which stays a value.
template <class T, class F> LIMBFUSE_INLINE void combine_into(const Launch& launch, F& combine, const T& left, T& right, u64 position) {
  Instance instance(1ull << REPORT_COMBINING_BIT | (launch.first + position));
  const T both = combine(instance, left, right);
  if (instance.failed()) launch.report_failure(instance);
  else right = both;
}

// What the same lane of another instance in the warp holds.
template <int LANES, class T> LIMBFUSE_INLINE T from_member(const T& value, u32 member) {
  u32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  unrolled<(sizeof(T) + 3) / 4>([&](int k) { words[k] = Group<32>::from(words[k], member * LANES + Group<LANES>::lane()); });
  T result;
  memcpy(&result, words, sizeof(T));
  return result;
}

// One team's way through its span, a tile at a time. Each member folds a run of the tile, and the team then scans those
// totals by the method of Hillis and Steele ("Data parallel algorithms", 1986). Where prefixes are wanted, a run is one value.
template <class T, int LANES, class P, class F> struct SpanFold {
  static constexpr u32 TEAM = LIMBFUSE_TEAM;
  using Team = Group<TEAM * LANES>;
  const Launch& launch;
  const Pass& pass;
  P& produce;
  F& combine;
  u64 end;
  // Once a body has failed, nothing more is combined.
  bool has_total, is_spoilt;
  T total;

  static LIMBFUSE_INLINE u32 member() { return Team::lane() / LANES; }

  // The array comes unset: NVRTC 13 aborts on `T values[1] = {}` where `T` is large.
  template <int COUNT> LIMBFUSE_INLINE void load(T (&values)[COUNT], u64 first, u32 step) {
    if (pass.values) unrolled<COUNT>([&](int k) { values[k] = read(at<T, LANES>(pass.values, first + k * step)); });
    else unrolled<COUNT>([&](int k) { values[k] = T{}, is_spoilt |= !produce(first + k * step, values[k]); });
  }

  LIMBFUSE_INLINE void prepend(const T& left, T& right, u64 position) {
    if (!is_spoilt) combine_into(launch, combine, left, right, position * pass.stride);
  }

  // `own` is the total of this member's run.
  LIMBFUSE_INLINE void add_tile(u64 tile, u32 run, bool is_full, T own) {
    const u64 first = tile + member() * run;
    const bool joins = pass.goal == Goal::Join, has_run = is_full || first < end;
    // The first position that `own` covers.
    u64 covered = first;
    if constexpr (TEAM > 1) {
      is_spoilt = !Team::all(!is_spoilt);
#pragma unroll
      for (u32 distance = 1; distance < TEAM; distance *= 2) {
        const T left = from_member<LANES>(own, member() - distance);
        if (member() < distance || !has_run || joins) continue;
        prepend(left, own, covered);
        covered = member() < 2 * distance ? tile : covered - distance * run;
      }
    }
    if (has_total && has_run) prepend(total, own, covered);
    if (pass.goal != Goal::Totals && has_run) write(at<T, LANES>(pass.out, first), own);
    if (joins) return;
    if constexpr (TEAM > 1) total = from_member<LANES>(own, is_full ? TEAM - 1 : u32(end - tile - 1) / run);
    else total = own;
    has_total = true;
  }

  // Takes RUN values for each member, whose loads start together.
  template <int RUN> LIMBFUSE_INLINE void add_unrolled(u64 tile) {
    T values[RUN];
    if (pass.goal == Goal::Totals) {
      const u64 first = tile + member() * RUN;
      load(values, first, 1);
      unrolled<RUN - 1>([&](int k) { prepend(values[k], values[k + 1], first + k + 1); });
      add_tile(tile, RUN, true, values[RUN - 1]);
    } else {
      load(values, tile + member(), TEAM);
      unrolled<RUN>([&](int k) { add_tile(tile + k * TEAM, 1, true, values[k]); });
    }
  }

  LIMBFUSE_INLINE void add_from(u64 tile) {
    if constexpr (constexpr int RUN = LIMBFUSE_UNROLLED_RUN; RUN > 1) {
#pragma unroll 1
      for (; end - tile >= TEAM * RUN; tile += TEAM * RUN) add_unrolled<RUN>(tile);
    }
#pragma unroll 1
    for (const u32 run = TEAM > 1 ? pass.run : 1; tile < end; tile += TEAM * run) {
      T own = {};
#pragma unroll 1
      for (u64 first = tile + member() * run, position = first; position < first + run && position < end; position++) {
        T next[1];
        load(next, position, 1);
        if constexpr (TEAM > 1)
          if (position > first) prepend(own, next[0], position);
        own = next[0];
      }
      add_tile(tile, run, end - tile >= TEAM * run, own);
    }
  }
};

template <class T, int LANES, class P, class F> LIMBFUSE_INLINE void fold_spans(const Launch& launch, const Pass& pass, P& produce, F& combine) {
  // What the pass before read last is still in the cache, so prefixes start from the last block.
  const u64 block = pass.goal == Goal::Prefixes ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const u64 team = (block * blockDim.x + threadIdx.x) / (LIMBFUSE_TEAM * LANES), start = team * pass.span;
  // Only the first pass of a fused body runs it for its own sake. Any other would read what a failure has left unset.
  if (start >= pass.count || (pass.values || pass.seeds) && launch.has_failed_instance()) return;
  char* const seed = team == 0 || pass.goal == Goal::Join ? pass.carry : pass.seeds ? at<T, LANES>(pass.seeds, team - 1).address : nullptr;
  const u64 end = pass.count - start < pass.span ? pass.count : start + pass.span;
  SpanFold<T, LANES, P, F> fold = {launch, pass, produce, combine, end, seed != nullptr, seed && launch.has_failed_instance(), {}};
  if (seed) fold.total = read(at<T, LANES>(seed, 0));
  fold.add_from(start);
  if (pass.goal == Goal::Totals && fold.member() == 0) write(at<T, LANES>(pass.out, team), fold.total);
}

// The keys are sorted. A team adds each run of one key to the table, but for the first of its span, which may go on from
// the span before. That one is left to the next pass, so that no two teams write one entry, and its pieces stay in order.
template <class T, int LANES, class F> LIMBFUSE_INLINE void fold_by_key(const Launch& launch, const Pass& pass, F& combine) {
  using Entry = Tuple<u32, T>;
  const u64 team = launch.position<LANES>(), start = team * pass.span;
  if (start >= pass.count || launch.has_failed_instance()) return;
  const u64 end = pass.count - start < pass.span ? pass.count : start + pass.span;
  const bool joins = pass.goal == Goal::Join;
  const auto key_at = [&](u64 position) { return joins ? u32(position) : pass.keys[position]; };

  bool is_deferred = pass.out, opens_run = true, has_total = false;
  if (is_deferred && Group<LANES>::lane() == 0) pass.next_keys[team] = pass.keys[start], pass.next_origins[team] = pass.origins[start];
  T total = {};
#pragma unroll 1
  for (u64 position = start; position < end; position++) {
    const u32 key = key_at(position), origin = joins ? 0 : pass.origins[position];
    const auto entry = at<Entry, LANES>(pass.table, key), joined = at<Entry, LANES>(pass.values, position);
    if (joins && !read(part<0>(joined))) continue;
    if (opens_run) {
      has_total = !is_deferred && read(part<0>(entry));
      if (has_total) total = read(part<1>(entry));
    }
    T own = joins ? read(part<1>(joined)) : read(at<T, LANES>(pass.values, pass.stride == 1 ? origin : position));
    if (has_total) combine_into(launch, combine, total, own, origin);
    total = own, has_total = true;
    opens_run = position + 1 == end || key_at(position + 1) != key;
    if (!opens_run) continue;
    if (is_deferred) write(at<T, LANES>(pass.out, team), total);
    else assign(entry, make<Entry>(1u, total));
    is_deferred = false;
  }
}

}  // namespace limbfuse::detail

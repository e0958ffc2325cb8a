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
#ifndef LIMBFUSE_RUN_UNROLL
#define LIMBFUSE_RUN_UNROLL 1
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

// A team takes a tile at a time. Each member folds a run of it, and the team then scans those totals by the method of
// Hillis and Steele ("Data parallel algorithms", 1986). The run has one value where every prefix is wanted.
template <class T, int LANES, class P, class F> LIMBFUSE_INLINE void fold_spans(const Launch& launch, const Pass& pass, P& produce, F& combine) {
  constexpr u32 TEAM = LIMBFUSE_TEAM;
  using Team = Group<TEAM * LANES>;
  const u64 team = launch.position<TEAM * LANES>(), start = team * pass.span;
  const u32 member = Team::lane() / LANES, run = TEAM > 1 ? pass.run : 1;
  // Only the first pass of a fused body runs it for its own sake. Any other would read what a failure has left unset.
  if (start >= pass.count || (pass.values || pass.seeds) && launch.has_failed_instance()) return;
  const u64 end = pass.count - start < pass.span ? pass.count : start + pass.span;
  const bool joins = pass.goal == Goal::Join;

  char* const seed = team == 0 || joins ? pass.carry : pass.seeds ? at<T, LANES>(pass.seeds, team - 1).address : nullptr;
  bool has_total = seed, is_spoilt = has_total && launch.has_failed_instance();
  T total = {};
  if (has_total) total = read(at<T, LANES>(seed, 0));
  const auto value_at = [&](u64 position) {
    T value = {};
    if (pass.values) value = read(at<T, LANES>(pass.values, position));
    else is_spoilt |= !produce(position, value);
    return value;
  };
#pragma unroll 1
  for (u64 tile = start; tile < end; tile += TEAM * run) {
    const u64 first = tile + member * run;
    T own = {};
    constexpr int UNROLL = LIMBFUSE_RUN_UNROLL;
#pragma unroll UNROLL
    for (u32 step = 0; step < run; step++) {
      if (first + step >= end) break;
      T next = value_at(first + step);
      if constexpr (TEAM > 1) {
        if (step > 0 && !is_spoilt) combine_into(launch, combine, own, next, (first + step) * pass.stride);
      }
      own = next;
    }
    if constexpr (TEAM > 1) is_spoilt = !Team::all(!is_spoilt);
    if (is_spoilt) continue;

    // The first position that `own` covers.
    u64 covered = first;
    if constexpr (TEAM > 1) {
#pragma unroll
      for (u32 distance = 1; distance < TEAM; distance *= 2) {
        const T left = from_member<LANES>(own, member - distance);
        if (member >= distance && first < end && !joins) {
          combine_into(launch, combine, left, own, covered * pass.stride);
          covered = member < 2 * distance ? tile : covered - distance * run;
        }
      }
    }
    if (has_total && first < end) combine_into(launch, combine, total, own, covered * pass.stride);
    if (pass.goal != Goal::Totals && first < end) write(at<T, LANES>(pass.out, first), own);
    if (joins) continue;
    if constexpr (TEAM > 1) total = from_member<LANES>(own, end - tile < TEAM * run ? u32(end - tile - 1) / run : TEAM - 1);
    else total = own;
    has_total = true;
  }
  if (pass.goal == Goal::Totals && member == 0) write(at<T, LANES>(pass.out, team), total);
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

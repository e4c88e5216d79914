#include "runtime/runs/carry.hpp"

#include <numeric>

#include "runtime/strategies/merge_path.hpp"

namespace asofx::detail {
namespace {

/// The farthest key from `key` towards `limit` that `select` still takes.
std::int64_t farthest_within(const kernels::Selection& selection, std::int64_t key,
                             std::int64_t limit, const Kernels& kernels) {
  const bool behind = limit < key;
  const auto is_within = [&](std::int64_t other) {
    std::int64_t row = 0;
    const kernels::Candidates candidate{.rows = &row, .keys = &other};
    std::int64_t match = 0;
    std::int64_t matched_key = 0;
    kernels.select(selection, &key, behind ? candidate : kernels::Candidates(),
                   behind ? kernels::Candidates() : candidate, 1, &match, &matched_key);
    return match == row;
  };
  if (is_within(limit)) return limit;
  std::int64_t farthest = key;
  for (std::int64_t middle = std::midpoint(farthest, limit); middle != farthest;
       middle = std::midpoint(farthest, limit))
    (is_within(middle) ? farthest : limit) = middle;
  return farthest;
}

/// The stretches of equal keys in a run, where one row is in force for each key.
class Stretches {
 public:
  Stretches(const RunView& view, Range run, std::int64_t known_at)
      : view_(view), run_(run), known_at_(known_at) {}

  [[nodiscard]] Range around(std::int64_t position) const {
    const std::int64_t* keys = view_.runs.keys();
    return {end_of_equal_keys<-1>(keys, position, run_),
            end_of_equal_keys<1>(keys, position, run_) + 1};
  }

  /// The last position of `range` (`kStep` is -1) or the first (1) that counts for all left rows.
  template <int kStep>
  [[nodiscard]] std::int64_t nearest_sure(Range range) const {
    if (view_.has_clock()) return view_.nearest_available<kStep>(range, known_at_);
    if (range.empty()) return -1;
    return kStep > 0 ? range.begin : range.end - 1;
  }

  /// Leaves out the rows that a row which counts for all has superseded.
  std::int64_t* write_in_force(Range stretch, std::int64_t* out) const {
    if (const std::int64_t sure = nearest_sure<-1>(stretch); sure >= 0) {
      const std::int64_t first = view_.first_alike(sure, stretch.begin);
      if (first < sure) *out++ = first;
      stretch.begin = sure;
    }
    std::iota(out, out + stretch.size(), stretch.begin);
    return out + stretch.size();
  }

 private:
  const RunView& view_;
  Range run_;
  std::int64_t known_at_;
};

}  // namespace

Reach::Reach(const Options& options, const KeySpace& space, kernels::Bounds left_keys,
             std::int64_t least_known_at, const Kernels& kernels)
    : keys(left_keys),
      within_tolerance{.lowest = INT64_MIN, .highest = INT64_MAX},
      known_at(least_known_at),
      direction(options.direction),
      n_prev(options.n_prev) {
  if (!options.tolerance) return;
  const kernels::Selection selection = space.selection(options.tolerance);
  const bool real = space.metric != kernels::Metric::integer;
  const std::int64_t least = real ? double_to_natural(-__builtin_inf()) : INT64_MIN;
  const std::int64_t most = real ? double_to_natural(__builtin_inf()) : INT64_MAX;
  within_tolerance = {
      .lowest = farthest_within(selection, std::clamp(keys.lowest, least, most), least, kernels),
      .highest = farthest_within(selection, std::clamp(keys.highest, least, most), most, kernels)};
}

std::int64_t carry_of(const RunView& view, Range run, const Reach& reach, std::int64_t* out) {
  const auto rank = [&](Rank kind, std::int64_t key) {
    return first_failing(run, [&](std::int64_t position) {
      return counts(kind, static_cast<std::int64_t>(view.map(view.runs.keys()[position])), key);
    });
  };
  if (reach.within_tolerance.lowest > INT64_MIN)
    run.begin = rank(Rank::below, reach.within_tolerance.lowest);
  if (reach.within_tolerance.highest < INT64_MAX)
    run.end = rank(Rank::through, reach.within_tolerance.highest);
  Range kept{rank(Rank::below, reach.keys.lowest),
             reach.keys.highest < INT64_MAX ? rank(Rank::through, reach.keys.highest) : run.end};
  const bool looks_behind = reach.direction != Direction::forward;
  const bool looks_ahead = reach.direction != Direction::backward;

  if (!view.decides_equal_keys()) {
    if (looks_behind) kept.begin = rows_to_carry(run, kept.begin, reach.n_prev).begin;
    if (looks_ahead) kept.end = std::min(kept.end + 1, run.end);
    const std::int64_t count = std::max<std::int64_t>(kept.size(), 0);
    std::iota(out, out + count, kept.begin);
    return count;
  }

  const Stretches stretches(view, run, reach.known_at);
  for (int back = 0; looks_behind && back <= reach.n_prev && kept.begin > run.begin; ++back) {
    const std::int64_t sure = stretches.nearest_sure<-1>({run.begin, kept.begin});
    kept.begin = sure < 0 ? run.begin : stretches.around(sure).begin;
  }
  if (looks_ahead) {
    const std::int64_t sure = stretches.nearest_sure<1>({kept.end, run.end});
    kept.end = sure < 0 ? run.end : stretches.around(sure).end;
  }
  std::int64_t* next = out;
  while (!kept.empty()) {
    const Range stretch = stretches.around(kept.begin);
    next = stretches.write_in_force(stretch, next);
    kept.begin = stretch.end;
  }
  return next - out;
}

}  // namespace asofx::detail

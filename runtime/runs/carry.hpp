#pragma once

// The right rows that left keys still to come can match.

#include <algorithm>
#include <cstdint>

#include "runtime/runs/lookup.hpp"

namespace asofx::detail {

/// The rows of a sorted run that a backward look-up can still need, for keys at or after a time.
/// `rank_below` is the first of its rows at or after that time. A key equal to the time may exclude
/// exact matches, so a whole window lies before that row.
inline Range rows_to_carry(Range run, std::int64_t rank_below, int n_prev) {
  return {std::max(run.begin, rank_below - n_prev - 1), run.end};
}

/// What is known of some left rows, and so how far they reach into the right. In common form.
struct Reach {
  /// `left_keys` bounds them after every offset; INT64_MIN and INT64_MAX leave an end open.
  /// None has a `known_at` below `least_known_at`.
  Reach(const Options& options, const KeySpace& space, kernels::Bounds left_keys,
        std::int64_t least_known_at, const Kernels& kernels);

  kernels::Bounds keys;
  kernels::Bounds within_tolerance;  ///< Of any of those keys.
  std::int64_t known_at;
  Direction direction;
  int n_prev;
};

/// Writes the positions of `run` that such left rows can match, ascending, and returns how many
/// there are. With just those, every match is the same, also once more rows have been added.
/// `out` has room for the run.
std::int64_t carry_of(const RunView& view, Range run, const Reach& reach, std::int64_t* out);

}  // namespace asofx::detail

#pragma once

#include <algorithm>
#include <optional>

#include "runtime/join/neighbours.hpp"
#include "runtime/keys/key_space.hpp"
#include "runtime/runs/history.hpp"
#include "runtime/runs/runs.hpp"

namespace asofx::detail {

/// The farthest position from `start`, in steps of `kStep` and within `range`, up to which all are
/// alike. Gallops, since such stretches are mostly short but may be any length.
template <int kStep, class IsAlike>
std::int64_t end_of_stretch(std::int64_t start, Range range, IsAlike is_alike) {
  const auto holds = [&](std::int64_t position) {
    return position >= range.begin && position < range.end && is_alike(position);
  };
  std::int64_t stride = 1;
  for (; holds(start + kStep * stride); stride *= 2) start += kStep * stride;
  for (stride /= 2; stride > 0; stride /= 2)
    start += holds(start + kStep * stride) ? kStep * stride : 0;
  return start;
}

template <int kStep>
std::int64_t end_of_equal_keys(const std::int64_t* keys, std::int64_t start, Range range) {
  return end_of_stretch<kStep>(
      start, range, [&](std::int64_t position) { return keys[position] == keys[start]; });
}

/// Runs, and how one call reads them.
struct RunView {
  const RunSet& runs;
  KeyMap map{};  ///< Takes their keys to the common form, which all of them fit.
  const History* history = nullptr;
  KeyMap clock_map{};  ///< Takes availability to the form that it shares with `known_at`.
  /// If not 0, the rows that `skip_nulls` excludes lie in the run of their entity's id plus this.
  EntityId excluded_runs = 0;
  std::optional<Duplicates> duplicates{};

  [[nodiscard]] bool has_clock() const { return history != nullptr && history->has_clock(); }
  /// Whether one row is in force for each key. Otherwise each row counts, as in pandas.
  [[nodiscard]] bool decides_equal_keys() const { return history != nullptr || duplicates; }

  /// As `History::nearest_available`, for a time in common form.
  template <int kStep>
  [[nodiscard]] std::int64_t nearest_available(Range range, std::int64_t known_at) const {
    const Int128 time = clock_map.is_identity() ? known_at : clock_map.floor_inverse(known_at);
    return time < INT64_MIN ? -1 : history->nearest_available<kStep>(range, clamp_int64(time));
  }

  /// The first position from `begin` on with the key, revision and availability of `position`.
  [[nodiscard]] std::int64_t first_alike(std::int64_t position, std::int64_t begin) const {
    return end_of_stretch<-1>(position, {begin, position}, [&](std::int64_t other) {
      return runs.keys()[other] == runs.keys()[position] &&
             (history == nullptr || history->are_alike(other, position));
    });
  }
};

/// The rank of each key, in common form, in its run.
void rank_in_runs(const RunView& view, const RunBlock& runs, const std::int64_t* keys, Rank rank,
                  const Kernels& kernels, std::int64_t* out);

/// Up to a block of left rows. Keys and times are in common form.
struct Queries {
  Range rows;
  const std::int64_t* keys;
  const EntityId* ids;
  const std::int64_t* known_at = nullptr;  ///< Null to disregard availability.
};

/// Finds the neighbours of a block of left rows in runs. Results point into this object, and last
/// until its next call.
class Lookup {
 public:
  Lookup(const RunView& view, const Kernels& kernels) : view_(view), kernels_(kernels) {}

  Neighbours find(const Queries& queries, const Needs& needs);

  /// Steps each row behind, of the last `find` or `previous`, back by one row or one key.
  Neighbours previous();

 private:
  struct Side {
    Block<std::int64_t> positions;  ///< -1 for none.
    Block<std::int64_t> rivals;
    CandidateBlock found;
  };

  template <int kStep>
  [[nodiscard]] std::int64_t nearest_available(std::int64_t i, Range range) const {
    return view_.nearest_available<kStep>(range, queries_.known_at[i]);
  }
  void step_behind(const std::int64_t* ranks);
  void step_ahead(const std::int64_t* ranks);
  void decide(Side& side, Duplicates by_default) const;
  kernels::Candidates read(Side& side) const;
  [[nodiscard]] const std::int64_t* rivals(const Side& side) const;

  RunBlock located_;
  Side behind_;
  Side ahead_;
  Block<bool> known_;
  Queries queries_{};
  bool wants_keys_ = false;
  const RunView& view_;
  const Kernels& kernels_;
};

}  // namespace asofx::detail

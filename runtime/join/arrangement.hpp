#pragma once

#include <optional>
#include <vector>

#include "runtime/gather/locator.hpp"
#include "runtime/keys/key_reader.hpp"

namespace asofx::detail {

/// The stable order by key of a side that is nearly sorted, as a few stretches of its rows. Rows
/// without a key are left out. A *position* counts through the stretches.
class Arrangement {
 public:
  /// Empty if a key is refused, or if it takes so many stretches that sorting is better.
  static std::optional<Arrangement> find(const KeyReader& keys, Scheduler& scheduler);

  [[nodiscard]] bool changes_nothing() const { return stretches_.size() <= 1 && left_out_.empty(); }

  /// The same values by position. Nothing is copied.
  [[nodiscard]] Column apply(const ColumnData& column) const;

  /// The rows of up to a block of positions, and -1 for -1. `out` may be `positions`.
  void rows_at(const Kernels& kernels, const std::int64_t* positions, std::int64_t count,
               std::int64_t* out) const;

  /// Calls visit(rows, positions of the range before them) for the stretches of these positions.
  template <class Visit>
  void for_each_stretch(Range positions, Visit&& visit) const {
    const std::vector<std::int64_t>& starts = locator_.starts();
    std::int64_t at = positions.begin;
    for (std::size_t i = stretch_of(at); at < positions.end; at = starts[++i]) {
      const Range rest{stretches_[i].begin + (at - starts[i]), stretches_[i].end};
      visit(rest.head(positions.end - at), at - positions.begin);
    }
  }

  /// The rows without a key, as ranges.
  [[nodiscard]] const std::vector<Range>& left_out() const { return left_out_; }

 private:
  Arrangement(std::vector<Range> stretches, std::vector<Range> left_out);

  [[nodiscard]] std::size_t stretch_of(std::int64_t position) const {
    return stretches_.size() > 1 ? locator_.chunk_of(position) : 0;
  }

  std::vector<Range> stretches_;
  std::vector<Range> left_out_;
  Locator locator_;
};

}  // namespace asofx::detail

#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "runtime/keys/key_reader.hpp"
#include "runtime/runs/runs.hpp"

namespace asofx::detail {

/// The old place and the new may overlap.
inline void move_values(std::int64_t* values, Range positions, std::int64_t to) {
  std::memmove(values + to, values + positions.begin,
               static_cast<std::size_t>(positions.size()) * sizeof *values);
}

/// The availability and revision of each entry, in natural form. Equal keys are ordered by
/// revision, then availability, then row, so the last of them that is available is the one in
/// force. A tree of minima finds that one in logarithmic time, whatever the history.
class History {
 public:
  /// Reorders the rows of `entries`. Either column may be null.
  History(const Entries& entries, const KeyReader* available, const KeyReader* revision,
          Scheduler& scheduler);

  /// Room for `size` positions, which the caller fills and keeps in order.
  History(std::int64_t size, bool has_availability, bool has_revisions);

  [[nodiscard]] bool has_clock() const { return !earliest_.empty(); }

  /// What orders equal keys: the revision, the availability and the row.
  using Precedence = std::array<std::int64_t, 3>;
  [[nodiscard]] Precedence precedence(std::int64_t position, std::int64_t row) const {
    return {revisions_ ? revisions_[position] : 0, has_clock() ? earliest_[0][position] : 0, row};
  }

  /// Positions that were set must be summarised before the next search.
  void set(std::int64_t position, const Precedence& values) const {
    if (revisions_) revisions_[position] = values[0];
    if (has_clock()) earliest_[0][position] = values[1];
  }
  void move(Range positions, std::int64_t to) const {
    if (revisions_) move_values(revisions_.data(), positions, to);
    if (has_clock()) move_values(earliest_[0].data(), positions, to);
  }
  void summarise(Range positions) const;

  /// The last position in `range` (`kStep` is -1) or the first (1) available at `time`, or -1.
  template <int kStep>
  [[nodiscard]] std::int64_t nearest_available(Range range, std::int64_t time) const;

  /// Whether two positions have the same revision and availability.
  [[nodiscard]] bool are_alike(std::int64_t one, std::int64_t other) const {
    return (!revisions_ || revisions_[one] == revisions_[other]) &&
           (!has_clock() || earliest_[0][one] == earliest_[0][other]);
  }

  void prefetch(std::int64_t position) const;

  [[nodiscard]] bool is_consistent(const Runs& runs) const;

 private:
  static constexpr int kFanoutBits = 4;
  static constexpr std::int64_t kFanout = std::int64_t{1} << kFanoutBits;

  void order_equal_keys(const Entries& entries, Scheduler& scheduler) const;
  [[nodiscard]] std::int64_t level_size(std::size_t level) const {
    return ((size_ - 1) >> (level * kFanoutBits)) + 1;
  }
  void summarise_nodes(std::size_t level, Range nodes) const;

  std::int64_t size_;
  Buffer<std::int64_t> revisions_;
  /// Level 0 is the availability; each further one has the least of every `kFanout` below.
  std::vector<Buffer<std::int64_t>> earliest_;
};

}  // namespace asofx::detail

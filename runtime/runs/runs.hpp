#pragma once

#include <cstdint>
#include <vector>

#include "runtime/entities/codebook.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

/// Keys, and their rows, in groups.
struct Entries {
  /// Leaves the padding that a `SearchTree` needs after the keys.
  static Buffer<std::int64_t> allocate_keys(std::int64_t size);

  [[nodiscard]] std::int64_t size() const { return starts.back(); }
  [[nodiscard]] std::int64_t groups() const { return std::ssize(starts) - 1; }
  [[nodiscard]] Range group(std::int64_t index) const { return {starts[index], starts[index + 1]}; }

  Buffer<std::int64_t> keys;
  Buffer<std::int64_t> rows;  ///< Absent if each key's position is its row.
  /// Each group's first position, then the size. Group `kAbsent` holds the rows left out.
  std::vector<std::int64_t> starts;
};

/// The runs of up to a block of entities.
struct RunBlock {
  Block<std::int64_t> begins;
  Block<std::int64_t> ends;
  std::int64_t size = 0;
  std::int64_t longest = 0;
  bool is_one_run = false;
};

/// Each entity's keys as a sorted run, equal keys in row order or a `History`'s. A *position*
/// counts through all runs; the rank of a key in its run, as a position, is the one search.
class RunSet {
 public:
  RunSet(const RunSet&) = delete;
  RunSet& operator=(const RunSet&) = delete;

  /// Above every position.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] EntityId id_bound() const { return id_bound_; }
  [[nodiscard]] Range run(EntityId id) const {
    return id == kAbsent || id >= id_bound_ ? Range{} : Range{begins_[id], ends_[id]};
  }
  [[nodiscard]] const std::int64_t* keys() const { return tree_.levels[0]; }
  [[nodiscard]] std::int64_t row(std::int64_t position) const {
    return rows_ != nullptr ? rows_[position] : position;
  }
  /// Null if each position is its row.
  [[nodiscard]] const std::int64_t* rows() const { return rows_; }

  void locate(const EntityId* ids, std::int64_t count, RunBlock& out) const;

  /// The rank of each probe in its run.
  void rank(const Kernels& kernels, const RunBlock& runs, const std::int64_t* probes, Rank rank,
            std::int64_t* out) const;

 protected:
  RunSet() = default;
  RunSet(RunSet&&) = default;
  RunSet& operator=(RunSet&&) = default;
  ~RunSet() = default;

  // A derived class owns what these point to.
  kernels::SearchTree tree_;
  const std::int64_t* rows_ = nullptr;
  const std::int64_t* begins_ = nullptr;
  const std::int64_t* ends_ = nullptr;
  std::int64_t size_ = 0;
  EntityId id_bound_ = 0;  ///< Above `kAbsent`.
};

/// Runs that lie end to end. Immutable.
class Runs : public RunSet {
 public:
  /// The groups of `entries` are sorted.
  Runs(Entries entries, Scheduler& scheduler);

  /// `in_row_order` also requires that of equal keys, which a `History` changes.
  [[nodiscard]] bool is_consistent(bool in_row_order) const;

 private:
  Entries entries_;
  std::vector<Buffer<std::int64_t>> upper_levels_;
};

}  // namespace asofx::detail

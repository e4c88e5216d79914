#pragma once

// A strategy finds the neighbours of every left row and hands them to the sink, block by block. It
// reads every key of both sides, and returns false on meeting one that is refused or out of the
// order that it needs; what it wrote until then is to be overwritten.

#include <span>

#include "runtime/entities/reader.hpp"
#include "runtime/join/sink.hpp"
#include "runtime/keys/key_reader.hpp"

namespace asofx::detail {

/// One side of a join.
struct Input {
  [[nodiscard]] std::int64_t size() const { return keys.size(); }
  [[nodiscard]] Range all() const { return {0, size()}; }

  const KeyReader& keys;
  std::span<const EntityColumn> by;
};

struct Job {
  Input left;
  Input right;
  bool nulls_equal;
  Sink& sink;
  Scheduler& scheduler;
};

/// Both sides in key order, without entities.
bool merge_sorted(const Job& job);

/// Each entity's rows adjacent and in key order. Also gives up on a right side with many runs whose
/// mean length is less than `shortest_mean`.
bool merge_runs(const Job& job, std::int64_t shortest_mean);

/// Both sides in key order, entities in any.
bool sweep(const Job& job);

/// Any order: prepares runs of the right, and searches them.
bool sort_right(const Job& job);

/// Any order: prepares runs of the left, and streams the right past them.
bool sort_left(const Job& job);

/// Completes neighbours that have only rows with their keys, if those are needed.
inline void add_keys(const Job& job, Range rows, kernels::Candidates& candidates,
                     Block<std::int64_t>& keys) {
  if (candidates.rows == nullptr || !job.sink.needs().keys) return;
  RowBlock block(job.scheduler.kernels(), candidates, rows.size());
  job.right.keys.gather(block, keys.data());
  candidates.keys = keys.data();
}

}  // namespace asofx::detail

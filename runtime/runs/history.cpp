#include "runtime/runs/history.hpp"

#include <algorithm>
#include <mutex>

#include "kernels/prefetch.hpp"
#include "runtime/runs/build.hpp"

namespace asofx::detail {
namespace {

void gather_by_position(const KeyReader& column, const Entries& entries, std::int64_t* values,
                        Scheduler& scheduler) {
  scheduler.for_each_block(entries.size(), [&](Range block, Worker&) {
    column.gather(&entries.rows[block.begin], block.size(), &values[block.begin]);
    return true;
  });
}

/// Sorts a stretch of some arrays stably by `values`, on all threads. Any of them may be null.
void reorder(Range stretch, const std::int64_t* values, std::span<std::int64_t* const> arrays,
             Scheduler& scheduler) {
  if (values == nullptr) return;
  const Buffer<std::int64_t> copy(stretch.size());
  const Buffer<std::int64_t> order(stretch.size());
  const auto for_each_index = [&](auto step) {
    scheduler.for_each_block(stretch.size(), [&](Range block, Worker&) {
      for (std::int64_t i = block.begin; i < block.end; ++i) step(i);
      return true;
    });
  };
  for_each_index([&](std::int64_t i) { copy[i] = values[order[i] = stretch.begin + i]; });
  sort_large_group(copy.data(), order.data(), stretch.size(), scheduler);
  for (std::int64_t* array : arrays) {
    if (array == nullptr) continue;
    for_each_index([&](std::int64_t i) { copy[i] = array[order[i]]; });
    for_each_index([&](std::int64_t i) { array[stretch.begin + i] = copy[i]; });
  }
}

}  // namespace

History::History(std::int64_t size, bool has_availability, bool has_revisions) : size_(size) {
  if (has_revisions) revisions_ = Buffer<std::int64_t>(size);
  if (has_availability) earliest_.emplace_back(size);
  while (has_availability && level_size(earliest_.size() - 1) > 1)
    earliest_.emplace_back(level_size(earliest_.size()));
}

History::History(const Entries& entries, const KeyReader* available, const KeyReader* revision,
                 Scheduler& scheduler)
    : History(entries.size(), available != nullptr, revision != nullptr) {
  if (revision != nullptr) gather_by_position(*revision, entries, revisions_.data(), scheduler);
  if (available != nullptr) gather_by_position(*available, entries, earliest_[0].data(), scheduler);
  order_equal_keys(entries, scheduler);
  for (std::size_t level = 1; level < earliest_.size(); ++level) {
    scheduler.for_each_block(level_size(level), [&](Range block, Worker&) {
      summarise_nodes(level, block);
      return true;
    });
  }
}

void History::summarise_nodes(std::size_t level, Range nodes) const {
  const std::int64_t* below = earliest_[level - 1].data();
  const std::int64_t size = level_size(level - 1);
  for (std::int64_t node = nodes.begin; node < nodes.end; ++node) {
    earliest_[level][node] =
        *std::min_element(below + node * kFanout, below + std::min(size, (node + 1) * kFanout));
  }
}

void History::summarise(Range positions) const {
  for (std::size_t level = 1; level < earliest_.size() && !positions.empty(); ++level) {
    positions = {positions.begin >> kFanoutBits, ((positions.end - 1) >> kFanoutBits) + 1};
    summarise_nodes(level, positions);
  }
}

/// Each task orders the stretches of equal keys that begin in its part, but all share a long one.
void History::order_equal_keys(const Entries& entries, Scheduler& scheduler) const {
  const std::int64_t* keys = entries.keys.data();
  std::vector<Range> long_stretches;
  std::mutex lock;
  scheduler.for_each_block(entries.size(), [&](Range block, Worker&) {
    std::vector<Precedence> equals;
    for (std::int64_t first = std::max(block.begin, entries.starts[kAbsent + 1]);
         first < std::min(block.end, entries.size() - 1); ++first) {
      if (keys[first + 1] != keys[first]) continue;
      const auto next_group = std::ranges::upper_bound(entries.starts, first);
      if (first > next_group[-1] && keys[first - 1] == keys[first]) continue;
      if (*next_group - first > scheduler.task_rows() * 2 &&
          keys[first + scheduler.task_rows() * 2] == keys[first]) {
        const std::scoped_lock guard(lock);
        long_stretches.push_back(
            {first, std::upper_bound(keys + first, keys + *next_group, keys[first]) - keys});
        first = long_stretches.back().end - 1;
        continue;
      }
      equals.clear();
      for (std::int64_t at = first; at < *next_group && keys[at] == keys[first]; ++at)
        equals.push_back(precedence(at, entries.rows[at]));
      std::ranges::sort(equals);
      for (const Precedence& values : equals) {
        set(first, values);
        entries.rows[first++] = values.back();
      }
      --first;
    }
    return true;
  });
  std::int64_t* available = has_clock() ? earliest_[0].data() : nullptr;
  const std::array arrays{revisions_.data(), available, entries.rows.data()};
  for (const Range& stretch : long_stretches) {
    reorder(stretch, available, arrays, scheduler);
    reorder(stretch, revisions_.data(), arrays, scheduler);
  }
}

template <int kStep>
std::int64_t History::nearest_available(Range range, std::int64_t time) const {
  // Walks from one end of the range. A node is used only if it begins where the walk stands, so
  // each level is climbed once and descended once.
  std::int64_t position = kStep > 0 ? range.begin : range.end - 1;
  int level = 0;
  bool descending = false;
  while (position >= range.begin && position < range.end) {
    const int shift = level * kFanoutBits;
    if (earliest_[level][position >> shift] <= time) {
      if (level == 0) return position;
      --level;
      descending = true;
      continue;
    }
    position += kStep * (std::int64_t{1} << shift);
    const std::int64_t edge = kStep > 0 ? position : position + 1;
    if (!descending && edge % (kFanout << shift) == 0 && level + 1 < std::ssize(earliest_)) ++level;
  }
  return -1;
}

template std::int64_t History::nearest_available<1>(Range, std::int64_t) const;
template std::int64_t History::nearest_available<-1>(Range, std::int64_t) const;

void History::prefetch(std::int64_t position) const {
  if (has_clock()) kernels::prefetch_ahead(earliest_[0].data(), static_cast<std::size_t>(position));
}

bool History::is_consistent(const Runs& runs) const {
  for (EntityId id = 0; id < runs.id_bound(); ++id) {
    for (std::int64_t at = runs.run(id).begin + 1; at < runs.run(id).end; ++at) {
      if (runs.keys()[at - 1] == runs.keys()[at] &&
          precedence(at - 1, runs.row(at - 1)) > precedence(at, runs.row(at)))
        return false;
    }
  }
  for (std::size_t level = 1; level < earliest_.size(); ++level) {
    for (std::int64_t at = 0; at < runs.size(); ++at) {
      if (earliest_[level][at >> (level * kFanoutBits)] > earliest_[0][at]) return false;
    }
  }
  return true;
}

}  // namespace asofx::detail

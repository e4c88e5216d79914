#include "runtime/runs/runs.hpp"

#include <algorithm>

namespace asofx::detail {
namespace {

using kernels::SearchTree;

/// Keys per sorted probe up to which merging beats descending the tree for each.
constexpr std::int64_t kDenseRatio = 24;
/// Fewer probes than this are not worth the test for that.
constexpr std::int64_t kFewProbes = 32;

std::int64_t size_above(std::int64_t size) {
  return (size + SearchTree::kFanout - 1) / SearchTree::kFanout;
}

}  // namespace

Buffer<std::int64_t> Entries::allocate_keys(std::int64_t size) {
  Buffer<std::int64_t> keys(size + SearchTree::kFanout);
  std::fill_n(keys.data() + size, SearchTree::kFanout, 0);
  return keys;
}

Runs::Runs(Entries entries, Scheduler& scheduler) : entries_(std::move(entries)) {
  rows_ = entries_.rows.data();
  begins_ = entries_.starts.data();
  ends_ = begins_ + 1;
  size_ = entries_.size();
  id_bound_ = static_cast<EntityId>(entries_.groups());
  std::int64_t longest = 0;
  for (EntityId id = 0; id < id_bound(); ++id) longest = std::max(longest, run(id).size());
  tree_.levels[0] = entries_.keys.data();
  std::int64_t level_size = size();
  for (int level = 1; level < SearchTree::levels_for(longest); ++level) {
    level_size = size_above(level_size);
    const std::int64_t* below = tree_.levels[level - 1];
    std::int64_t* above = upper_levels_.emplace_back(Entries::allocate_keys(level_size)).data();
    scheduler.for_each_block(level_size, [&](Range block, Worker&) {
      for (std::int64_t i = block.begin; i < block.end; ++i)
        above[i] = below[i * SearchTree::kFanout];
      return true;
    });
    tree_.levels[level] = above;
  }
}

void RunSet::locate(const EntityId* ids, std::int64_t count, RunBlock& out) const {
  EntityId different = 0;
  for (std::int64_t i = 0; i < count; ++i) different |= ids[i] ^ ids[0];
  out.size = count;
  out.is_one_run = different == 0;
  if (out.is_one_run) {
    const Range only = run(ids[0]);
    std::fill_n(out.begins.data(), count, only.begin);
    std::fill_n(out.ends.data(), count, only.end);
    out.longest = only.size();
    return;
  }
  const std::int64_t* begins = begins_;
  const std::int64_t* ends = ends_;
  const EntityId bound = id_bound();
  std::int64_t longest = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const EntityId id = ids[i] < bound ? ids[i] : kAbsent;
    const std::int64_t begin = begins[id];
    const std::int64_t end = (id != kAbsent ? ends : begins)[id];
    out.begins[i] = begin;
    out.ends[i] = end;
    longest = std::max(longest, end - begin);
  }
  out.longest = longest;
}

void RunSet::rank(const Kernels& kernels, const RunBlock& runs, const std::int64_t* probes,
                  Rank rank, std::int64_t* out) const {
  const auto count = static_cast<std::size_t>(runs.size);
  const int levels = SearchTree::levels_for(runs.longest);
  if (runs.is_one_run && runs.size >= kFewProbes && kernels.is_sorted(probes, count)) {
    const std::array outermost{probes[0], probes[count - 1]};
    std::array<std::int64_t, 2> span{};
    kernels.search(tree_, levels, outermost.data(), runs.begins.data(), runs.ends.data(), 2, rank,
                   span.data());
    if (span[1] - span[0] <= runs.size * kDenseRatio) {
      kernels.rank(probes, count, keys() + span[0], static_cast<std::size_t>(span[1] - span[0]),
                   rank, span[0], out);
      return;
    }
  }
  kernels.search(tree_, levels, probes, runs.begins.data(), runs.ends.data(), count, rank, out);
}

bool Runs::is_consistent(bool in_row_order) const {
  if (entries_.starts.front() != 0 || !std::ranges::is_sorted(entries_.starts)) return false;
  std::vector<bool> seen(static_cast<std::size_t>(size()));
  for (EntityId id = 0; id < id_bound(); ++id) {
    const Range group = entries_.group(id);
    for (std::int64_t at = group.begin; at < group.end; ++at) {
      if (row(at) < 0 || row(at) >= size() || seen[row(at)]) return false;
      seen[row(at)] = true;
      if (id != kAbsent && at > group.begin &&
          std::pair(keys()[at - 1], in_row_order && row(at - 1) > row(at)) >
              std::pair(keys()[at], false))
        return false;
    }
    if (SearchTree::levels_for(run(id).size()) > std::ssize(upper_levels_) + 1) return false;
  }
  std::int64_t level_size = size();
  for (std::size_t level = 1; level <= upper_levels_.size(); ++level) {
    level_size = size_above(level_size);
    for (std::int64_t i = 0; i < level_size; ++i) {
      if (tree_.levels[level][i] != tree_.levels[level - 1][i * SearchTree::kFanout]) return false;
    }
  }
  return true;
}

}  // namespace asofx::detail

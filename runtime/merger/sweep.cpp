// Takes `main` a stretch at a time: sorts the stretch's look-ups by group, ranks each group's in
// its run, and gathers while the ranks are in cache.

#include "runtime/merger/sweep.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/gather/gather.hpp"
#include "runtime/strategies/merge_path.hpp"

namespace asofx::detail {
namespace {

/// A stretch aims at this many look-ups a group, so that the rank kernel has whole tiles to merge,
/// but at no more in all than the second-level cache holds (the merger's race).
constexpr std::int64_t kLookupsPerGroup = 256;
constexpr std::int64_t kMostLookups = 32 * kBlockRows;

/// [position][frame][oldest to newest].
using Outputs = std::vector<std::vector<std::vector<Gather>>>;

/// Writes base + the rank of each sorted probe. `cursor` is a rank that none lies below, or -1, and
/// moves to the last.
void rank_from(std::int64_t& cursor, KeySpan probes, KeySpan keys, Rank rank, std::int64_t base,
               const Kernels& kernels, std::int64_t* out) {
  if (probes.empty()) return;
  if (cursor < 0) kernels.rank(probes.data(), 1, keys.data(), keys.size(), rank, 0, &cursor);
  // Given keys far beyond the last probe, the kernel would bisect rather than merge.
  const KeySpan rest = keys.subspan(static_cast<std::size_t>(cursor));
  std::size_t reach = 2 * probes.size();
  while (reach < rest.size() && rest[reach] <= probes.back()) reach *= 2;
  kernels.rank(probes.data(), probes.size(), rest.data(), std::min(reach, rest.size()), rank,
               base + cursor, out);
  cursor = out[probes.size() - 1] - base;
}

/// One task's progress through `main`.
class Sweep {
 public:
  Sweep(std::span<const Timeline> timelines, Combinations combinations, std::int64_t most_rows,
        const Kernels& kernels)
      : timelines_(timelines),
        groups_(timelines[0].runs().size()),
        positions_(static_cast<std::int64_t>(combinations.positions)),
        combinations_(combinations.groups.data()),
        kernels_(kernels),
        cursors_(timelines.size() * groups_),
        starts_(groups_ + 1),
        slots_(groups_ > 1 ? most_rows * positions_ : 0),
        probes_(groups_ > 1 ? most_rows * positions_ : 0),
        matches_(most_rows * (groups_ > 1 ? positions_ : 1)) {}

  /// Stretches come in order.
  bool run(Range stretch, const Outputs& outputs, Worker& worker) {
    const std::int64_t* dealt = nullptr;
    for (std::size_t frame = 0; frame < timelines_.size(); ++frame) {
      const std::int64_t* keys = &timelines_[frame].main()[stretch.begin];
      if (groups_ > 1 && keys != dealt) deal(stretch, dealt = keys);
      if (groups_ == 1) starts_[1] = static_cast<std::uint32_t>(stretch.size());
      const bool all_found = rank(frame, groups_ > 1 ? probes_.data() : keys);
      const bool done = worker.for_each_block(stretch, [&](Range block) {
        for (std::int64_t position = 0; position < positions_; ++position)
          write(stretch, block, position, frame, all_found, outputs[position][frame]);
        return true;
      });
      if (!done) return false;
    }
    return true;
  }

 private:
  struct Cursors {
    std::int64_t held = -1;
    std::int64_t given = -1;
  };

  /// A counting sort of the look-ups by group. It is stable, so each group's stay in key order.
  void deal(Range stretch, const std::int64_t* keys) {
    const std::int64_t positions = positions_;
    const std::int64_t cells = stretch.size() * positions;
    const std::int64_t* groups = combinations_ + stretch.begin * positions;
    std::uint32_t* slots = slots_.data();
    std::uint32_t* starts = starts_.data();
    std::int64_t* probes = probes_.data();
    std::ranges::fill(starts_, 0);
    for (std::int64_t cell = 0; cell < cells; ++cell) slots[cell] = starts[groups[cell]]++;
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), std::uint32_t{0});
    for (std::int64_t position = 0; position < positions; ++position) {
      const std::int64_t* key = keys;
      for (std::int64_t cell = position; cell < cells; cell += positions)
        probes[slots[cell] += starts[groups[cell]]] = *key++;
    }
  }

  /// Finds each look-up's match in the timeline. Returns whether all have a whole window there.
  bool rank(std::size_t frame, const std::int64_t* all_probes) {
    const FrameInput& input = timelines_[frame].input();
    bool all_found = true;
    for (std::size_t group = 0; group < groups_; ++group) {
      const KeySpan probes(all_probes + starts_[group], all_probes + starts_[group + 1]);
      if (probes.empty()) continue;
      const GroupRun& run = timelines_[frame].runs()[group];
      Cursors& cursors = cursors_[frame * groups_ + group];
      std::int64_t* out = &matches_[starts_[group]];
      const auto is_before_given = [&](std::int64_t probe) {
        return run.given.empty() || !counts(input.rank, run.given[0], probe);
      };
      const auto split =
          is_before_given(probes[0])
              ? static_cast<std::size_t>(std::ranges::partition_point(probes, is_before_given) -
                                         probes.begin())
              : 0;
      rank_from(cursors.held, probes.first(split), run.held, input.rank, run.first - 1, kernels_,
                out);
      rank_from(cursors.given, probes.subspan(split), run.given, input.rank,
                run.first - 1 + run.held_rows, kernels_, out + split);
      all_found &= *out - input.n_prev >= run.floor;
    }
    return all_found;
  }

  void write(Range stretch, Range block, std::int64_t position, std::size_t frame, bool all_found,
             std::span<const Gather> outputs) const {
    const std::int64_t size = block.size();
    const std::int64_t positions = positions_;
    const std::int64_t* found = matches_.data();
    Block<std::int64_t> matches;
    if (groups_ > 1) {
      const std::uint32_t* slots = &slots_[(block.begin - stretch.begin) * positions + position];
      for (std::int64_t i = 0; i < size; ++i) matches[i] = found[slots[i * positions]];
      found = matches.data();
    } else {
      found += block.begin - stretch.begin;
    }
    const std::vector<GroupRun>& runs = timelines_[frame].runs();
    Block<std::int64_t> rows;
    std::int64_t back = std::ssize(outputs);
    for (const Gather& output : outputs) {
      --back;
      std::transform(found, found + size, rows.data(),
                     [=](std::int64_t row) { return row - back; });
      for (std::int64_t i = 0; !all_found && i < size; ++i) {
        const std::int64_t group =
            groups_ > 1 ? combinations_[(block.begin + i) * positions + position] : 0;
        if (rows[i] < runs[group].floor) rows[i] = -1;
      }
      RowBlock row_block(kernels_, rows.data(), size);
      output.write(block, row_block);
    }
  }

  std::span<const Timeline> timelines_;
  std::size_t groups_;
  std::int64_t positions_;
  const std::int64_t* combinations_;
  const Kernels& kernels_;
  std::vector<Cursors> cursors_;       ///< By frame and group.
  std::vector<std::uint32_t> starts_;  ///< Each group's first slot, then the number of slots.
  Buffer<std::uint32_t> slots_;        ///< Of each look-up in the stretch.
  Buffer<std::int64_t> probes_;        ///< By slot.
  Buffer<std::int64_t> matches_;       ///< By slot.
};

std::vector<Column> finish(const Outputs& outputs) {
  std::vector<Column> columns;
  for (const auto& frames : outputs) {
    for (const std::vector<Gather>& window : frames) {
      std::vector<std::vector<Column>> by_row;
      by_row.reserve(window.size());
      for (const Gather& gather : window) by_row.push_back(gather.finish(gather.present(), true));
      for (std::size_t column = 0; column < by_row[0].size(); ++column) {
        for (const std::vector<Column>& row : by_row) columns.push_back(row[column]);
      }
    }
  }
  return columns;
}

}  // namespace

std::vector<Column> sweep_timelines(std::span<const Timeline> timelines, Combinations combinations,
                                    Scheduler& scheduler) {
  const std::int64_t size = std::ssize(timelines[0].main());
  Outputs outputs(combinations.positions);
  for (const Timeline& timeline : timelines) {
    const Sources sources = prepare_sources(timeline.values(), scheduler);
    for (auto& frames : outputs) {
      std::vector<Gather>& window = frames.emplace_back();
      for (int row = 0; row <= timeline.input().n_prev; ++row)
        window.emplace_back(sources, size, scheduler);
    }
  }

  const std::int64_t lookups =
      std::min(std::ssize(timelines[0].runs()) * kLookupsPerGroup, kMostLookups);
  const std::int64_t block = scheduler.block_rows();
  const std::int64_t stretch_rows =
      block * (1 + lookups / static_cast<std::int64_t>(combinations.positions) / kBlockRows);
  const std::int64_t stretches = (size + stretch_rows - 1) / stretch_rows;
  const std::int64_t tasks = std::min(stretches, scheduler.tasks(size));
  scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    Sweep sweep(timelines, combinations, std::min(size, stretch_rows), scheduler.kernels());
    const Range part = Range{0, stretches}.part(task, tasks);
    for (std::int64_t stretch = part.begin; stretch < part.end; ++stretch) {
      if (!sweep.run(Range{stretch * stretch_rows, size}.head(stretch_rows), outputs, worker))
        return false;
    }
    return true;
  });
  return finish(outputs);
}

}  // namespace asofx::detail

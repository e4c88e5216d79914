#include "runtime/window/cover.hpp"

#include <algorithm>

#include "runtime/window/improve.hpp"

namespace asofx::detail {

Covers::Covers(const Ranges& ranges, Scheduler& scheduler) {
  struct alignas(64) Tally {
    std::int64_t rows_read = 0;
    std::int64_t occupied = 0;
    std::int64_t wide = 0;
  };
  std::vector<Tally> tallies(static_cast<std::size_t>(scheduler.workers()));
  scheduler.for_each_block(ranges.size, [&](Range block, Worker& worker) {
    Tally tally = tallies[worker.index()];
    for (std::int64_t row = block.begin; row < block.end; ++row) {
      const std::int64_t size = ranges.windows[row].size();
      tally.rows_read += size > kNarrowRows ? kLeafRows : size;
      tally.occupied += size > 0 ? 1 : 0;
      tally.wide += size > kNarrowRows ? 1 : 0;
    }
    tallies[worker.index()] = tally;
    return true;
  });
  for (const Tally& tally : tallies) {
    rows_read += tally.rows_read;
    occupied += tally.occupied;
  }
  if (std::ranges::any_of(tallies, [](const Tally& tally) { return tally.wide > 0; }))
    plan(ranges, scheduler);
}

void Covers::plan(const Ranges& ranges, Scheduler& scheduler) {
  const RunSet& runs = ranges.runs;
  // Counting in groups makes changes rare, so that tasks seldom contend for a busy entity.
  std::vector<Range> touched(runs.id_bound(), {INT64_MAX, 0});
  scheduler.for_each_block(ranges.size, [&](Range block, Worker&) {
    for (std::int64_t row = block.begin; row < block.end; ++row) {
      const Range window = ranges.windows[row];
      if (window.size() <= kNarrowRows) continue;
      const EntityId id = ranges.ids[row];
      const std::int64_t origin = runs.run(id).begin;
      improve<std::less<>>(touched[id].begin, (window.begin - origin) / kGroupRows);
      improve<std::greater<>>(touched[id].end, (window.end - 1 - origin) / kGroupRows + 1);
    }
    return true;
  });

  place_of_entity.resize(touched.size());
  for (EntityId id = 0; id < runs.id_bound(); ++id) {
    if (touched[id].empty()) continue;
    const Range run = runs.run(id);
    const Cover cover{.origin = run.begin,
                      .leaves = {touched[id].begin * kGroupLeaves,
                                 std::min(touched[id].end * kGroupLeaves, run.size() / kLeafRows)},
                      .first_leaf_slot = leaf_slots,
                      .first_table_slot = table_slots,
                      .groups_before = groups};
    place_of_entity[id] = static_cast<EntityId>(list.size());
    list.push_back(cover);
    leaf_slots += cover.leaves.size();
    table_slots += cover.levels() * cover.groups().size();
    groups += cover.groups().size();
    levels = std::max(levels, cover.levels());
  }
  rows_read += leaf_slots * kLeafRows;
}

}  // namespace asofx::detail

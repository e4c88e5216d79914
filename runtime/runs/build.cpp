#include "runtime/runs/build.hpp"

#include <algorithm>

#include "kernels/sort.hpp"
#include "runtime/runs/partition.hpp"

namespace asofx::detail {
namespace {

/// A group of more than this many tasks' rows is split by key, so that threads share its sort.
constexpr std::int64_t kLargeGroupTasks = 8;
constexpr std::int64_t kMostKeyRanges = 1024;
constexpr std::int64_t kSamplesPerRange = 8;

/// Sorts each group of at most `largest` entries; one task takes the groups that start in its part.
void sort_groups(const Entries& entries, std::int64_t largest, Scheduler& scheduler) {
  const Kernels& kernels = scheduler.kernels();
  const std::int64_t tasks = scheduler.tasks(entries.size());
  scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    const Range part = Range{0, entries.size()}.part(task, tasks);
    std::optional<kernels::PairSorter> sorter;
    Buffer<std::uint64_t> scratch;
    std::int64_t room = 0;
    std::int64_t index =
        std::ranges::lower_bound(entries.starts, part.begin) - entries.starts.begin();
    for (index = std::max<std::int64_t>(index, kAbsent + 1);
         index < entries.groups() && entries.starts[index] < part.end; ++index) {
      const Range group = entries.group(index);
      const auto count = static_cast<std::size_t>(group.size());
      if (count < 2 || group.size() > largest ||
          kernels.is_sorted(&entries.keys[group.begin], count))
        continue;
      if (!worker.proceed()) return false;
      if (!sorter) sorter.emplace();
      if (room < group.size()) {
        room = std::max(group.size(), 2 * room);
        scratch = Buffer<std::uint64_t>(2 * room);
      }
      sorter->sort(kernels, &entries.keys[group.begin], &entries.rows[group.begin], count,
                   scratch.data());
    }
    return true;
  });
}

/// Evenly spaced quantiles of a sample, as one run.
Runs sample_splitters(const EntrySource& source, Scheduler& scheduler) {
  const std::int64_t ranges =
      std::clamp<std::int64_t>(2 * source.size / scheduler.task_rows(), 1, kMostKeyRanges);
  std::vector<std::int64_t> sample;
  KeyScratch scratch;
  for (std::int64_t i = 0; ranges > 1 && i < ranges * kSamplesPerRange; ++i) {
    const std::int64_t row = Range{0, source.size}.part(i, ranges * kSamplesPerRange).begin;
    const KeyBlock block = source.read({row, row + 1}, scratch);
    if (block.keys != nullptr && block.missing == nullptr) sample.push_back(*block.keys);
  }
  std::ranges::sort(sample);
  const std::int64_t count = std::ssize(sample) / kSamplesPerRange;
  Entries splitters{.keys = Entries::allocate_keys(count), .rows = {}, .starts = {0, 0, count}};
  for (std::int64_t i = 0; i < count; ++i) splitters.keys[i] = sample[i * kSamplesPerRange];
  return {std::move(splitters), scheduler};
}

/// Sorts all of `source` into the null entity's group: splits it into ranges of keys, then sorts
/// each.
std::optional<Entries> sort_by_key(const EntrySource& source, Scheduler& scheduler) {
  const Runs splitters = sample_splitters(source, scheduler);
  Block<EntityId> only_entity;
  only_entity.fill(kNullEntity);
  Buffer<EntityId> groups(source.size);
  const bool accepted = scheduler.for_each_block(source.size, [&](Range block, Worker&) {
    KeyScratch scratch;
    const KeyBlock keys = source.read(block, scratch);
    if (keys.keys == nullptr) return false;
    RunBlock runs;
    Block<std::int64_t> ranks;
    const auto rank = [&](const std::int64_t* probes, std::int64_t count) {
      splitters.locate(only_entity.data(), count, runs);
      splitters.rank(scheduler.kernels(), runs, probes, Rank::through, ranks.data());
    };
    const kernels::Bounds bounds =
        scheduler.kernels().bounds(keys.keys, static_cast<std::size_t>(block.size()));
    rank(std::array{bounds.lowest, bounds.highest}.data(), 2);
    if (ranks[0] == ranks[1]) {
      std::fill_n(&groups[block.begin], block.size(), static_cast<EntityId>(ranks[0]) + 1);
    } else {
      rank(keys.keys, block.size());
      std::transform(ranks.data(), ranks.data() + block.size(), &groups[block.begin],
                     [](std::int64_t found) { return static_cast<EntityId>(found) + 1; });
    }
    return set_missing_aside(keys, block.size(), &groups[block.begin]);
  });
  if (!accepted) return std::nullopt;
  Entries entries =
      partition(source, groups.data(), static_cast<EntityId>(splitters.size()) + 2, scheduler);
  groups = {};
  sort_groups(entries, INT64_MAX, scheduler);
  entries.starts = {0, entries.starts[1], entries.size()};
  return entries;
}

std::optional<Entries> copy_if_sorted(const KeyReader& keys, Scheduler& scheduler) {
  const bool is_sorted = scheduler.for_each_block(keys.size(), [&](Range block, Worker&) {
    KeyScratch scratch;
    return keys.read_ordered(block, {0, keys.size()}, scratch) != nullptr;
  });
  if (!is_sorted) return std::nullopt;
  Entries entries{
      .keys = Entries::allocate_keys(keys.size()), .rows = {}, .starts = {0, 0, keys.size()}};
  scheduler.for_each_block(keys.size(), [&](Range block, Worker&) {
    KeyScratch scratch;
    std::copy_n(keys.read(block, scratch).keys, block.size(), &entries.keys[block.begin]);
    return true;
  });
  return entries;
}

std::optional<Entries> sort_by_entity(const EntrySource& source, const KeyReader& keys,
                                      const EntityReader& entities, const Regrouping& regrouping,
                                      Scheduler& scheduler) {
  Buffer<EntityId> ids = entities.read_all(source.size, scheduler);
  const EntityId id_bound = entities.entities().id_bound();
  const bool complete = keys.is_surely_complete();
  const bool accepted =
      (complete && !regrouping.apply) ||
      scheduler.for_each_block(source.size, [&](Range block, Worker&) {
        KeyScratch scratch;
        return (complete ||
                set_missing_aside(keys.read(block, scratch), block.size(), &ids[block.begin])) &&
               (!regrouping.apply || regrouping.apply(block, id_bound, &ids[block.begin]));
      });
  if (!accepted) return std::nullopt;
  Entries entries =
      partition(source, ids.data(), id_bound * regrouping.groups_per_entity, scheduler);
  ids = {};
  const std::int64_t large = std::min(scheduler.task_rows(), source.size) * kLargeGroupTasks;
  sort_groups(entries, large, scheduler);
  for (std::int64_t index = kAbsent + 1; index < entries.groups(); ++index) {
    if (const Range group = entries.group(index); group.size() > large)
      sort_large_group(&entries.keys[group.begin], &entries.rows[group.begin], group.size(),
                       scheduler);
  }
  return entries;
}

}  // namespace

void sort_large_group(std::int64_t* keys, std::int64_t* rows, std::int64_t size,
                      Scheduler& scheduler) {
  const bool is_sorted = scheduler.for_each_block(size - 1, [&](Range block, Worker&) {
    return scheduler.kernels().is_sorted(keys + block.begin,
                                         static_cast<std::size_t>(block.size()) + 1);
  });
  if (is_sorted) return;
  const auto read = [&](Range block, KeyScratch&) { return KeyBlock{.keys = keys + block.begin}; };
  const Entries sorted = sort_by_key({.size = size, .read = read, .rows = rows}, scheduler).value();
  scheduler.for_each_block(size, [&](Range block, Worker&) {
    std::copy_n(&sorted.keys[block.begin], block.size(), keys + block.begin);
    std::copy_n(&sorted.rows[block.begin], block.size(), rows + block.begin);
    return true;
  });
}

std::optional<Entries> sort_entries(const KeyReader& keys, const EntityReader& entities,
                                    const Regrouping& regrouping, Scheduler& scheduler) {
  const EntrySource source{
      .size = keys.size(),
      .read = [&](Range block, KeyScratch& scratch) { return keys.read(block, scratch); },
      .rows = nullptr};
  if (entities.entities().columns() > 0 || regrouping.apply)
    return sort_by_entity(source, keys, entities, regrouping, scheduler);
  std::optional<Entries> entries = copy_if_sorted(keys, scheduler);
  return entries ? std::move(entries) : sort_by_key(source, scheduler);
}

std::optional<Runs> build_runs(const KeyReader& keys, const EntityReader& entities,
                               Scheduler& scheduler) {
  std::optional<Entries> entries = sort_entries(keys, entities, {}, scheduler);
  if (!entries) return std::nullopt;
  return Runs(std::move(*entries), scheduler);
}

}  // namespace asofx::detail

#pragma once

#include <functional>
#include <optional>

#include "runtime/entities/reader.hpp"
#include "runtime/keys/key_reader.hpp"
#include "runtime/runs/runs.hpp"

namespace asofx::detail {

/// Gives missing keys the id `kAbsent`, which has no run. False if the block holds a refused key.
inline bool set_missing_aside(KeyBlock block, std::int64_t count, EntityId* ids) {
  for (std::int64_t i = 0; block.missing != nullptr && i < count; ++i)
    ids[i] = block.missing[i] ? kAbsent : ids[i];
  return block.keys != nullptr;
}

/// Moves rows from their entity's group to another before they are sorted.
struct Regrouping {
  EntityId groups_per_entity = 1;
  /// Changes the ids of a block, given the bound of the entities' ids. False refuses the input.
  std::function<bool(Range, EntityId id_bound, EntityId* ids)> apply;
};

/// Sorts keys stably on all threads, and with them their rows, which must be increasing.
void sort_large_group(std::int64_t* keys, std::int64_t* rows, std::int64_t size,
                      Scheduler& scheduler);

/// Partitions one side by entity and sorts each part stably, leaving out missing keys. Empty if a
/// key must be refused. `entities` must be inserting. With a regrouping, the result has rows.
std::optional<Entries> sort_entries(const KeyReader& keys, const EntityReader& entities,
                                    const Regrouping& regrouping, Scheduler& scheduler);

/// The same, ready to be searched.
std::optional<Runs> build_runs(const KeyReader& keys, const EntityReader& entities,
                               Scheduler& scheduler);

}  // namespace asofx::detail

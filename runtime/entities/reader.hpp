#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/arrow/array.hpp"
#include "runtime/entities/entities.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

/// Reads one side's entity columns as ids, a block at a time. Immutable: threads share it.
class EntityReader {
 public:
  /// Gives every entity an id. `nulls_equal` matters on the left side only.
  static EntityReader inserting(Entities& entities, std::span<const EntityColumn> columns,
                                bool nulls_equal, Scheduler& scheduler) {
    return {entities, &entities, columns, nulls_equal, scheduler};
  }

  /// Gives `kAbsent` to entities that have no id.
  static EntityReader finding(const Entities& entities, std::span<const EntityColumn> columns,
                              bool nulls_equal, Scheduler& scheduler) {
    return {entities, nullptr, columns, nulls_equal, scheduler};
  }

  /// One task's use of a reader.
  class Cursor {
   public:
    explicit Cursor(const EntityReader& reader);
    /// Inserts through a writer that outlives it, and so goes on where an earlier cursor stopped.
    Cursor(const EntityReader& reader, Entities::Writer& writer)
        : reader_(reader), lent_(&writer) {}

    void read(Range rows, EntityId* ids);

   private:
    friend class EntityReader;
    Entities::Writer* writer() { return writer_ ? &*writer_ : lent_; }

    const EntityReader& reader_;
    std::optional<Entities::Writer> writer_;
    Entities::Writer* lent_ = nullptr;
  };

  [[nodiscard]] const Entities& entities() const { return entities_; }

  /// The ids of all `size` rows.
  [[nodiscard]] Buffer<EntityId> read_all(std::int64_t size, Scheduler& scheduler) const;

  /// True only if the rows are all one entity. Much faster than reading them, but may miss.
  [[nodiscard]] bool looks_uniform(Range rows) const;

 private:
  struct Input {
    Column column;  ///< Plain, or a dictionary of plain values.
    EntityType type;
    EntityId null_id;
    Buffer<EntityId> dictionary_ids{};              ///< Of all chunks' dictionaries, end to end.
    std::vector<std::int64_t> dictionary_firsts{};  ///< Where each chunk's begin.
  };

  EntityReader(const Entities& entities, Entities* growing, std::span<const EntityColumn> columns,
               bool nulls_equal, Scheduler& scheduler);

  template <class Read>
  Buffer<EntityId> read_in_parallel(std::int64_t size, Scheduler& scheduler, Read read) const;
  void read_column(std::size_t column, const ColumnData& data, Range rows, EntityId* ids,
                   Entities::Writer* writer) const;

  const Entities& entities_;
  Entities* growing_;
  const Kernels& kernels_;
  std::vector<Input> inputs_;
};

}  // namespace asofx::detail

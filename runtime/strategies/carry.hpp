#pragma once

#include <cstdint>
#include <span>

#include "runtime/entities/codebook.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

/// The right rows that can still match after a point in a sweep: each entity's latest.
///
/// An entity without one is *open*, and holds its id, complemented. So a left row that copies its
/// entity's entry either has its neighbour, or knows whom to ask of the carry before.
class Carry {
 public:
  /// Makes room for the ids below `id_bound`.
  void cover(EntityId id_bound);

  [[nodiscard]] std::int64_t* rows() const { return rows_.data(); }

  /// Prefetches the entries of these ids, if there are too many entries to stay in cache.
  void prefetch(const EntityId* ids, std::int64_t count) const {
    for (std::int64_t i = 0; size_ > kCachedEntries && i < count; ++i)
      __builtin_prefetch(rows() + ids[i]);
  }

  /// Replaces each open entry with this carry's row for that entity, or -1. For stitched carries.
  void resolve(const std::int64_t* entries, std::int64_t count, std::int64_t* out) const;

  /// Moves this stitched carry past consecutive slices that each began empty, and makes each of
  /// their carries the one at its slice's start. A stitched carry has -1 for no row.
  void stitch(std::span<Carry> slices, EntityId id_bound, Scheduler& scheduler);

  /// Opens every entity again.
  void clear() { size_ = 0; }

 private:
  static constexpr std::int64_t kCachedEntries = 1 << 16;

  void reserve(EntityId id_bound);
  Buffer<std::int64_t> rows_;
  std::int64_t size_ = 0;
  std::int64_t capacity_ = 0;
};

}  // namespace asofx::detail

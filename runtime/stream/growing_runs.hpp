#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/runs/history.hpp"
#include "runtime/runs/runs.hpp"
#include "runtime/stream/growing.hpp"

namespace asofx::detail {

/// What right rows are matched by, slot by slot. Keys are in common form, the others in natural.
struct SlotKeys {
  /// Makes a slot that was just appended no candidate, with a key that keeps the order.
  void exclude(std::int64_t slot) const {
    ids[slot] = kAbsent;
    keys[slot] = slot > 0 ? keys[slot - 1] : INT64_MIN;
  }
  Growing<std::int64_t> keys;
  Growing<EntityId> ids;               ///< `kAbsent` for a row that is no candidate.
  Growing<std::int64_t> availability;  ///< These two are empty unless the join has them.
  Growing<std::int64_t> revisions;
};

/// Runs that take more rows. Each has spare room after it, and moves when that is used up.
class GrowingRuns final : public RunSet {
 public:
  GrowingRuns(bool has_availability, bool has_revisions);

  [[nodiscard]] const History* history() const { return history_ ? &*history_ : nullptr; }

  /// Takes in the slots that it does not have yet, whose ids are below `ids`.
  void catch_up(const SlotKeys& given, EntityId ids);

  /// Forgets all slots, as when they have moved.
  void clear() noexcept;

 private:
  struct Entry {
    auto operator<=>(const Entry&) const = default;

    std::int64_t key;
    History::Precedence precedence;  ///< It ends with the slot.
  };

  [[nodiscard]] Entry entry_at(std::int64_t position) const;
  void put(std::int64_t position, const Entry& entry);
  void move(Range positions, std::int64_t to);
  void index_keys(Range positions);
  void summarise(Range positions);
  void reserve(std::int64_t size);
  void make_room(EntityId id, std::int64_t count);
  void distribute(const SlotKeys& given, Range rows);
  void extend(const SlotKeys& given, Range rows);
  std::int64_t merge_in(std::int64_t begin, Range fresh);
  void settle(const SlotKeys& given, EntityId id);

  bool has_availability_;
  bool has_revisions_;
  std::vector<Buffer<std::int64_t>> levels_;
  Buffer<std::int64_t> slots_;
  std::optional<History> history_;
  std::int64_t used_ = 0;  ///< Positions given to runs.
  std::int64_t taken_in_ = 0;

  // By entity.
  Growing<std::int64_t> run_begins_;
  Growing<std::int64_t> run_ends_;
  Growing<std::int64_t> room_ends_;
  Growing<std::int64_t> settled_;  ///< How many entries are in order and summarised.
  Growing<Entry> scratch_;
};

}  // namespace asofx::detail

#pragma once

#include <optional>

#include "runtime/runs/carry.hpp"
#include "runtime/stream/growing_runs.hpp"

namespace asofx::detail {

/// Finds neighbours among the right rows that a stream holds, as slots. While both sides come in
/// key order, a plain backward join by entity only sweeps; anything else sorts the rows into runs.
class HeldKeys {
 public:
  HeldKeys(const Options& options, const KeyMap& clock_map, const Kernels& kernels);

  /// Callers append to it, and may change what they have just appended.
  [[nodiscard]] SlotKeys& slots() { return slots_; }
  [[nodiscard]] const SlotKeys& slots() const { return slots_; }

  void truncate(std::int64_t size) noexcept;

  /// The rows behind the queries, in `out`; empty where that takes runs. All ids are below `ids`.
  std::optional<Neighbours> sweep(const Queries& queries, const Needs& needs, EntityId ids,
                                  CandidateBlock& out);

  /// With every slot.
  const RunView& runs(EntityId ids);

  /// Appends the slots that left rows with this reach can match, ascending.
  void find_carry(const Reach& reach, EntityId ids, Growing<std::int64_t>& carried);
  /// Keeps these slots, which ascend.
  void keep(std::span<const std::int64_t> carried) noexcept;

 private:
  [[nodiscard]] bool can_sweep(EntityId ids);
  void restart_sweep() noexcept;
  template <Rank kRank>
  bool sweep_past(const Queries& queries, std::int64_t* out);

  const Kernels& kernels_;
  SlotKeys slots_;
  GrowingRuns runs_;
  RunView view_;

  bool is_plain_;                 ///< Whether the options allow a sweep.
  bool sweeps_;                   ///< Whether the rows have, since the last `keep`.
  std::int64_t ordered_ = 0;      ///< The slots known to be in key order.
  std::int64_t swept_ = 0;        ///< The slots that the sweep has passed.
  Growing<std::int64_t> latest_;  ///< The last of those for each entity, or -1.

  Growing<std::uint64_t> marks_;
  Growing<std::int64_t> positions_;
};

}  // namespace asofx::detail

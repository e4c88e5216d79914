#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/export.h"
#include "asofx/options.hpp"
#include "asofx/table.hpp"

namespace asofx {

/// The frames of one entity. Frame i has the same columns, in any order, in every group.
using Group = std::vector<Table>;

/// Each list has an entry for each frame of a group, or is empty for the default.
struct MergerOptions {
  std::string on{};                              ///< The key column of every frame.
  std::optional<std::size_t> n_dfs_per_group{};  ///< By default, as the lists or the data imply.
  std::vector<std::vector<std::string>>
      prefixes{};                           ///< [position][frame]; may have spare positions.
  std::vector<bool> allow_exact_matches{};  ///< False by default, unlike in `join`.
  std::vector<int> n_prev{};                ///< Rows before the match; 0 by default.
  std::int32_t n_prev_suffix_start = 0;     ///< The suffix of the match.
  /// [group][frame]: `n_prev` + 1 rows, oldest first, that stand before the first row ever given.
  /// They have the frame's columns and types; a key column is ignored. Without them, nulls.
  std::vector<Group> fill_values_init{};
  /// Whether a frame's columns of one type come together in the result, or keep their order.
  bool order_by_type = true;
};

/// Which group each key looks up at each join position. Borrowed.
struct Combinations {
  std::span<const std::int64_t> groups;  ///< `positions` numbers for each key, key by key.
  std::size_t positions;
};

/// What one frame carries to the next call. It shares no memory with the caller's tables.
struct HeldRows {
  Table rows;  ///< Group by group. The key, then the other columns in the result's order.
  std::vector<std::int64_t> counts;  ///< Of each group's rows.
  /// Whether a group has let rows go. Its first row then only marks where those began.
  std::vector<bool> dropped;
};

/// With the options, all that a merger needs to resume. Empty before the first call.
struct MergerState {
  std::size_t positions = 0;
  std::vector<HeldRows> frames{};
};

/// Looks sorted keys up, backward, in groups of sorted frames that arrive chunk by chunk.
/// One thread at a time may use a merger. A copy is cheap, and goes on by itself.
class ASOFX_API AsofMerger {
 public:
  explicit AsofMerger(MergerOptions options, MergerState state = {});

  /// A row for each key: `main`, shared, then by position, frame and column the values from the
  /// oldest row to the match. Keys are of any type that `join` takes, or text, in byte order.
  ///
  /// A frame replaces the held rows from its first key on. The first call fixes the numbers of
  /// groups and positions and the columns' names; a frame's first rows fix their types.
  /// `execution` may set only the execution options, `strategy` aside.
  /// After an error the state is as it was.
  Table merge(const Column& main, std::span<const Group> groups, Combinations combinations,
              const Options& execution = {});

  /// One group at one position.
  Table merge(const Column& main, const Group& frames, const Options& execution = {});

  [[nodiscard]] const MergerOptions& options() const { return options_; }
  [[nodiscard]] const MergerState& state() const { return state_; }

  /// A checkpoint of the options and the state, from which `restore` goes on as this merger would.
  [[nodiscard]] std::string save() const;
  /// Refuses anything but a whole, unaltered checkpoint of a merger, without a note.
  static AsofMerger restore(std::string_view checkpoint);

 private:
  MergerOptions options_;
  MergerState state_;
};

}  // namespace asofx

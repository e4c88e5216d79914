#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/entities/reader.hpp"
#include "runtime/join/ordered_column.hpp"
#include "runtime/join/selector.hpp"
#include "runtime/runs/empty_values.hpp"
#include "runtime/stream/held_keys.hpp"
#include "runtime/stream/input.hpp"

namespace asofx::detail {

/// A stream's join with one right table: the keys of the rows that both inputs hold, slot by slot,
/// and the matches of those left rows that no later input can change.
class Leg {
 public:
  /// Reads one side's table, which it borrows.
  struct Reader {
    Reader(Leg& leg, const Table& table, Side side);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() = default;

    SideColumns columns;
    std::deque<OrderedColumn> keys;  ///< On the left, one for each offset.
    std::optional<OrderedColumn> clock;
    std::optional<OrderedColumn> revision;
    EmptyValues empty_values;
    EntityReader entities;
  };

  /// Checks the options against the inputs' types. All three outlive it.
  Leg(const Options& options, const Input& left, const Input& right);
  Leg(const Leg&) = delete;
  Leg& operator=(const Leg&) = delete;
  ~Leg() = default;

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Input& right() const { return right_; }
  [[nodiscard]] const KeySpace& space() const { return space_; }
  [[nodiscard]] EntityId entities() const { return entities_.id_bound(); }
  /// False while a later batch could give a key column its type, and so `age` its unit.
  [[nodiscard]] bool knows_key_types() const;
  /// What it takes for each row held of that side.
  [[nodiscard]] std::int64_t bytes_per_row(Side side) const;

  /// Appends the keys of the reader's rows. After an error, truncate.
  void append(const Reader& reader);
  /// Takes a slot that was just appended out of the join.
  void exclude(Side side, std::int64_t slot);
  void truncate(Side side, std::int64_t size) noexcept;

  /// Matches the left slots of `wanted` for as long as no later input could change that, and
  /// returns the slot where it stopped. Throws for a match that the options leave undecided.
  std::int64_t answer(Range wanted);

  /// The right slot that an answered left slot has found, or -1. `found` counts as `match` does.
  [[nodiscard]] std::int64_t match(std::size_t found, std::int64_t left) const {
    return matches_[found][left];
  }
  /// The same for ascending slots.
  void copy_matches(std::size_t found, RowSpan left, std::int64_t* out) const;
  /// Of these answered left slots, at the first offset.
  [[nodiscard]] std::int64_t count_matched(Range left) const {
    const std::int64_t* matches = matches_[per_offset() - 1].data();
    std::int64_t count = left.size();
    for (std::int64_t slot = left.begin; slot < left.end; ++slot) count += matches[slot] >> 63;
    return count;
  }
  /// In common form.
  [[nodiscard]] std::int64_t left_key(std::size_t found, std::int64_t slot) const {
    return probes_[found / per_offset()][slot];
  }
  [[nodiscard]] std::int64_t right_key(std::int64_t slot) const { return held_.slots().keys[slot]; }

  /// Appends the right slots that the `pending` left slots, or later left rows, can match.
  void find_carry(Range pending, Growing<std::int64_t>& carried);
  /// Keeps these slots, which ascend.
  void keep(Side side, RowSpan slots) noexcept;

 private:
  [[nodiscard]] std::size_t per_offset() const {
    return static_cast<std::size_t>(options_.n_prev) + 1;
  }
  [[nodiscard]] bool stops_at_end(std::size_t offset) const;
  [[nodiscard]] std::optional<std::int64_t> greatest_key() const;
  [[nodiscard]] std::int64_t least_left(const NamedColumn& right, const KeySpace& space,
                                        const Distance* offset) const;
  void append_left(const Reader& reader, Range block);
  void append_right(const Reader& reader, Range block);
  void read_ids(const Reader& reader, Range block, EntityId* ids);

  [[nodiscard]] std::int64_t end_of_closed(Range rows) const;
  std::int64_t answer_at(std::size_t offset, Range rows);
  [[nodiscard]] std::int64_t end_of_decided(const Selector& selector,
                                            const Neighbours& found) const;
  void record(const Selector& selector, const Neighbours& found, std::size_t index);

  const Options& options_;
  const Input& left_;
  const Input& right_;
  Scheduler scheduler_;
  SideColumns left_model_;
  SideColumns right_model_;
  KeySpace space_;
  std::optional<KeySpace> clock_space_;
  std::vector<KeyMap> probe_maps_;  ///< For each offset.
  Entities entities_;
  Entities::Writer writer_;
  HeldKeys held_;

  // By left slot.
  std::vector<Growing<std::int64_t>> probes_;  ///< The key after each offset.
  Growing<std::int64_t> known_at_;
  Growing<EntityId> ids_;  ///< `kUnmatchable` for a row that nothing can match.
  std::vector<Growing<std::int64_t>> matches_;
  std::int64_t answered_ = 0;  ///< Slots from here on have no matches yet.
};

}  // namespace asofx::detail

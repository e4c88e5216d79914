#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/stream/leg.hpp"
#include "runtime/stream/output.hpp"
#include "runtime/stream/row.hpp"

namespace asofx::detail {

/// Inputs are numbered: the left, then each right table.
inline constexpr std::size_t kLeftInput = 0;

/// A stream whose columns are fixed. When they become known, and now and then to forget entities,
/// another is made from what this one saves.
class StreamState {
 public:
  /// The options have been validated. `saved` has an entry for each input.
  StreamState(std::vector<Options> joins, StreamOptions options, std::span<const SavedInput> saved);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState() = default;

  [[nodiscard]] const std::vector<Options>& joins() const { return joins_; }
  [[nodiscard]] const StreamOptions& options() const { return options_; }
  /// Refuses a limit that the rows held exceed, since their checkpoint could not be restored.
  void set_options(const StreamOptions& options);
  [[nodiscard]] std::size_t inputs() const { return inlets_.size(); }
  [[nodiscard]] Input& input(std::size_t index) { return inlets_[index].input; }
  [[nodiscard]] const Kernels& kernels() const { return scheduler_.kernels(); }
  [[nodiscard]] StreamStats stats() const;

  /// Calls step(). If that input is one of several right tables, an error says which.
  template <class Step>
  decltype(auto) about(std::size_t index, Step&& step) const {
    return about_table(index - 1, index == kLeftInput ? 1 : joins_.size(), step);
  }

  /// Drops all that it can, and gives views of the rest, which last until the next change.
  [[nodiscard]] std::vector<SavedInput> save();
  /// Whether most of the entities that it knows have no row left.
  [[nodiscard]] bool is_cluttered() const;

  /// The input's columns are known.
  void push(std::size_t index, const Table& batch);
  void push(std::size_t index, std::span<const Value> row);

  Table take(std::int64_t max_left_rows);
  std::span<const Value> take_row();
  std::optional<std::size_t> waiting_for();

 private:
  /// Everything that reads a table of one input. It borrows the table.
  struct Readers {
    Readers(StreamState& state, std::size_t index, const Table& rows);

    const Table& table;
    std::deque<Leg::Reader> legs;
    std::optional<Input::Reader> order;
  };

  struct Inlet {
    Input input;
    std::int64_t bytes_per_row = 0;  ///< Beyond the columns.
    std::int64_t collect_at = 0;     ///< Of a right table: at how many rows to look for dead ones.
    bool follows_take = false;       ///< Whether rows were taken since its last push.
    std::optional<RowTable> row{};
    std::optional<Readers> row_readers{};
  };

  /// Calls step(leg) for each leg that reads the input.
  template <class Step>
  void for_each_leg(std::size_t index, Step step);

  [[nodiscard]] Range pending() const { return {taken_, inlets_[kLeftInput].input.held().size()}; }
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] Int128 bytes_with(std::size_t index, const Table& rows) const;
  [[noreturn]] void refuse_size(std::size_t index, std::int64_t rows) const;
  void append(std::size_t index, const Readers& readers);
  void truncate(std::size_t index, std::int64_t size) noexcept;
  bool try_accept(std::size_t index, const Readers& readers, std::int64_t limit);
  void accept(std::size_t index, const Readers& readers);
  [[nodiscard]] bool is_worth_collecting(std::size_t index) const;
  void collect(std::size_t index);
  void collect_all();

  /// Whether every input has had a batch. Throws if one never will, and all are finished.
  [[nodiscard]] bool can_take() const;
  std::int64_t answer(Range wanted);
  [[nodiscard]] bool is_in_result(std::int64_t slot) const;
  void mark_taken(std::int64_t end);

  std::vector<Options> joins_;
  StreamOptions options_;
  Scheduler scheduler_;
  std::deque<Inlet> inlets_;
  std::deque<Leg> legs_;
  std::optional<StreamOutput> output_;  ///< Once every input has had a batch.

  std::int64_t taken_ = 0;       ///< The left slots before this one.
  Growing<bool> is_late_;        ///< By left slot.
  Growing<std::int64_t> slots_;  ///< Scratch, as is the next.
  Growing<std::int64_t> late_;
};

}  // namespace asofx::detail

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/stream/growing.hpp"
#include "runtime/stream/held_column.hpp"

namespace asofx::detail {

/// The rows that a stream holds of one input, in the order of their arrival. A *slot* is a row's
/// place here, which changes as earlier rows go; its *number* counts through the whole input.
class HeldTable {
 public:
  /// The first rows appended will have these `numbers`, and the others count up from `next_number`.
  HeldTable(const Table& model, RowSpan numbers, std::int64_t next_number);

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] std::int64_t number(std::int64_t slot) const {
    return slot < numbers_.size() ? numbers_[slot] : next_number_ + slot - numbers_.size();
  }

  /// These last until the next change.
  [[nodiscard]] const Column& column(std::size_t index) const { return columns_[index]->column(); }
  [[nodiscard]] Table table() const;

  /// `rows` has the model's columns. After an error, truncate.
  void append(const Table& rows, Scheduler& scheduler);
  /// Undoes the last `append`, given the size before it.
  void truncate(std::int64_t size) noexcept;
  /// Keeps these slots, which ascend. After an error nothing has changed.
  void keep(RowSpan slots, Scheduler& scheduler);

 private:
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<HeldColumn>> columns_;
  Growing<std::int64_t> numbers_;  ///< Of the first slots.
  std::int64_t next_number_;
  std::int64_t size_ = 0;
};

}  // namespace asofx::detail

#pragma once

// Single rows, as `Value`s, into and out of columns.

#include <memory>
#include <span>
#include <vector>

#include "asofx/error.hpp"
#include "runtime/arrow/array.hpp"

namespace asofx::detail {

/// Throws unless a `Value` can stand for a row of this column.
void require_row_type(const NamedColumn& named, std::optional<Side> side);

/// One row of such a column. It borrows from the column.
Value value_at(const Column& column, std::int64_t row);

/// A table of one row that borrows its values. Its columns stay the same objects, so a reader made
/// for them sees each row in turn.
class RowTable {
 public:
  RowTable(const Table& model, Side side);

  [[nodiscard]] const Table& table() const { return table_; }

  /// Throws unless `value` is null or of that column's type.
  void set(std::size_t column, const Value& value);

 private:
  struct Cell {
    std::shared_ptr<ColumnData> data;
    std::array<std::int64_t, 2> words{};  ///< The value, or a text's offsets.
  };

  Table bind_cells(const Table& model);

  Side side_;
  std::vector<Cell> cells_;
  Table table_;
};

}  // namespace asofx::detail

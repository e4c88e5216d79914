#include "stream/taken.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "differential/convert.hpp"
#include "differential/judge.hpp"

namespace asofx::testing {
namespace {

using reference::Cell;
using reference::Kind;

Cell cell_of(const Value& value) {
  if (value.format() == "n" || value.format() == "b") return {};
  if (value.format() == "u") return std::string(value.text());
  return read(Column::view(value.format(), 1, {nullptr, value.bytes()})).cells[0];
}

template <class Bits>
Cell cell_at(const Column& column, std::int64_t row, std::string_view format) {
  const std::optional<Bits> bits = column.at<Bits>(row);
  return bits ? cell_of(Value(format, &*bits, sizeof *bits)) : Cell();
}

/// Reads through any encoding. A column whose type is not known yet has only nulls.
std::vector<Cell> cells_of(const Column& column, std::string_view format) {
  if (column.format() == "n") return std::vector<Cell>(static_cast<std::size_t>(column.size()));
  if (column.format() == format) return read(column).cells;
  const reference::Type type = type_of(format);
  if (type.kind == Kind::text) return read_names(column).cells;
  require(type_of(column.format()).is_integer(), "a column keeps its type");
  auto* reader = cell_at<std::uint64_t>;
  if (type.bits == 32) reader = cell_at<std::uint32_t>;
  if (type.bits == 16) reader = cell_at<std::uint16_t>;
  if (type.bits == 8) reader = cell_at<std::uint8_t>;
  std::vector<Cell> cells;
  cells.reserve(static_cast<std::size_t>(column.size()));
  for (std::int64_t row = 0; row < column.size(); ++row)
    cells.push_back(reader(column, row, format));
  return cells;
}

}  // namespace

void Taken::add(const Table& table) {
  if (!table.columns().empty()) parts_.emplace_back(table);
}

void Taken::add(std::span<const Value> row) {
  Row owned;
  for (const Value& value : row) owned.push_back({std::string(value.format()), cell_of(value)});
  if (!row.empty()) parts_.emplace_back(owned);
}

void Taken::require_equal_to(const Table& expected) const {
  const std::size_t width = expected.columns().size();
  for (std::size_t i = 0; i < width; ++i) {
    const auto& [name, column] = expected.columns()[i];
    const Kind kind = type_of(column.format()).kind;
    if (kind == Kind::boolean) continue;
    std::vector<Cell> cells;
    for (const std::variant<Table, Row>& part : parts_) {
      if (const Row* row = std::get_if<Row>(&part)) {
        require(row->size() == width, "a row has the join's columns");
        const auto& [format, cell] = (*row)[i];
        require(format == "n" || format == (kind == Kind::text ? "u" : column.format()),
                "a value has its column's type");
        cells.push_back(cell);
        continue;
      }
      const std::vector<NamedColumn>& columns = std::get<Table>(part).columns();
      require(columns.size() == width && columns[i].name == name, "it has the join's columns");
      if (columns[i].column.size() == 0) continue;
      const std::vector<Cell> more = cells_of(columns[i].column, column.format());
      cells.insert(cells.end(), more.begin(), more.end());
    }
    require_equal(name, cells, read(column).cells);
  }
}

}  // namespace asofx::testing

#include "runtime/stream/row.hpp"

#include <cstring>
#include <limits>

#include "runtime/keys/key_type.hpp"
#include "runtime/stream/held_column.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

constexpr std::uint8_t kNoBits = 0;

/// Any text suits strings and binaries, and an instant any zone.
bool suits(const Value& value, const Type& type) {
  if (type.layout == Layout::binary) return value.format() == "u";
  if (value.format() == type.format) return true;
  const std::optional<KeyType> given = KeyType::of(value.format());
  const std::optional<KeyType> wanted = KeyType::of(type.format);
  return given && wanted && given->kind == KeyType::Kind::zoned && wanted->kind == given->kind &&
         wanted->tick == given->tick;
}

}  // namespace

void require_row_type(const NamedColumn& named, std::optional<Side> side) {
  const Type& type = named.column.data().type;
  if (is_flat(type) && type.width <= std::int64_t{sizeof(std::int64_t)}) return;
  throw Error(ErrorCode::type_mismatch,
              concat("a single row cannot hold ", type.dictionary ? "a dictionary of " : "",
                     type_name(type.value_type().format), "; use batches, or cast the column"),
              {.side = side, .column = named.name});
}

Value value_at(const Column& column, std::int64_t row) {
  const Type& type = column.data().type;
  const Array& array = column.data().chunks[0];
  if (row < 0 || type.layout == Layout::null || !array.is_valid(row)) return std::nullopt;
  if (type.layout == Layout::bits) {
    const bool bit = test_bit(array.buffers[1], array.offset + row);
    return {type.format, &bit, sizeof bit};
  }
  const std::string_view bytes = bytes_at(type, array, row);
  return type.layout == Layout::binary ? Value(bytes)
                                       : Value(type.format, bytes.data(), bytes.size());
}

RowTable::RowTable(const Table& model, Side side)
    : side_(side), cells_(model.columns().size()), table_(bind_cells(model)) {}

Table RowTable::bind_cells(const Table& model) {
  std::vector<NamedColumn> columns;
  columns.reserve(cells_.size());
  for (const NamedColumn& named : model.columns()) {
    require_row_type(named, side_);
    const Type& type = named.column.data().type;
    Cell& cell = cells_[columns.size()];
    Array array{.length = 1};
    if (type.layout != Layout::null) array.buffers = {&kNoBits, cell.words.data()};
    if (type.layout == Layout::binary) array.buffers.push_back(&kNoBits);
    cell.data = std::make_shared<ColumnData>(type, std::vector{array});
    columns.push_back({named.name, Column(cell.data)});
  }
  return Table(std::move(columns));
}

void RowTable::set(std::size_t column, const Value& value) {
  Cell& cell = cells_[column];
  const Type& type = cell.data->type;
  Array& array = cell.data->chunks[0];
  const bool is_null = value.format() == "n";
  const auto refuse = [&](ErrorCode code, const std::string& cause) {
    throw Error(code, cause, {.side = side_, .column = table_.columns()[column].name});
  };
  if (!is_null && !suits(value, type)) {
    refuse(ErrorCode::type_mismatch,
           concat("the value is ", type_name(value.format()), ", but the column is ",
                  type_name(type.format), "; give it in that type"));
  }
  if (type.layout == Layout::null) return;
  array.null_count = is_null ? 1 : 0;
  std::memcpy(cell.words.data(), value.bytes(), sizeof(std::int64_t));
  if (type.layout == Layout::bits) cell.words[0] = (cell.words[0] & 0xFF) != 0 ? 1 : 0;
  if (type.layout != Layout::binary) return;
  const std::string_view text = value.text();
  with_offset_type(type, [&]<class Offset>(Offset) {
    if (std::cmp_greater(text.size(), std::numeric_limits<Offset>::max()))
      refuse(ErrorCode::out_of_range, "the text is too long for this type; use its large variant");
    const std::array<Offset, 2> offsets{0, static_cast<Offset>(text.size())};
    std::memcpy(cell.words.data(), offsets.data(), sizeof offsets);
  });
  array.buffers[2] = text.empty() ? static_cast<const void*>(&kNoBits) : text.data();
}

}  // namespace asofx::detail

#include "stream/batches.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "asofx/arrow_abi.h"
#include "differential/calls.hpp"
#include "differential/convert.hpp"
#include "differential/layout.hpp"

namespace asofx::testing {
namespace {

using reference::Cell;

constexpr std::size_t kEncodingChoices = 5;
constexpr std::size_t kLayoutChoices = 40;

void append_bytes(std::vector<std::uint8_t>& tape, std::size_t count, Dice& dice) {
  for (; count > 0; --count) tape.push_back(static_cast<std::uint8_t>(dice.below(256)));
}

void overwrite_values(const ArrowSchema& schema, const ArrowArray& array) {
  const std::string_view format = schema.format;
  if (format == "n" || array.length == 0) return;
  std::int64_t bits = type_of(format).bits;
  if (format == "b") bits = 1;
  if (format == "u") bits = 32;
  if (format == "vu") bits = 128;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the test made these buffers.
  std::memset(const_cast<void*>(array.buffers[1]), 0x5a,
              static_cast<std::size_t>((array.offset + array.length) * bits / 8));
}

}  // namespace

RowList rows_between(std::size_t begin, std::size_t end) {
  RowList rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  return rows;
}

Batches::Batches(const reference::Table& table, Side side, Encodings encodings, Dice& dice) {
  for (const Field& field : fields_of(table, side)) {
    sources_.push_back({.name = field.name,
                        .column = *field.column,
                        .may_be_dictionary = field.may_be_dictionary || dice.one_in(4)});
  }
  Source number{.name = "number", .column = {.type = type_of(side == Side::left ? "i" : "l")}};
  Source label{.name = "label", .column = {.type = type_of("u")}, .may_be_dictionary = true};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    number.column.cells.push_back(row % 23 == 9 ? Cell() : Cell(reference::Int{row}));
    label.column.cells.push_back(
        row % 5 == 4 ? Cell() : Cell(std::string(row % 17, '.') + std::to_string(row)));
  }
  sources_.push_back(std::move(number));
  sources_.push_back(std::move(label));
  for (Source& source : sources_) {
    source.format = format_of(source.column.type);
    source.may_be_dictionary = source.may_be_dictionary && encodings == Encodings::dictionaries;
    while (source.encoding.empty() ||
           (encodings == Encodings::flat && lay_out_rows(source, {}, dice).format() == "vu")) {
      source.encoding.clear();
      append_bytes(source.encoding, kEncodingChoices, dice);
    }
  }
}

Column Batches::lay_out_rows(const Source& source, const RowList& rows, Dice& dice) {
  reference::Column part{.type = source.column.type};
  for (const std::size_t row : rows) part.cells.push_back(source.column.cells[row]);
  std::vector<std::uint8_t> tape = source.encoding;
  Dice layout(dice.word());
  append_bytes(tape, kLayoutChoices, layout);
  Dice steered(tape);
  return lay_out({{source.name, &part, source.may_be_dictionary}}, steered)[source.name];
}

Table Batches::batch(const RowList& rows, Dice& dice, bool untyped) const {
  std::vector<NamedColumn> columns;
  for (const Source& source : sources_) {
    const std::vector<Cell>& cells = source.column.cells;
    const auto is_null = [&](std::size_t row) { return reference::is_null(cells[row]); };
    const bool loses_type = untyped && std::ranges::all_of(rows, is_null) &&
                            !std::ranges::all_of(cells, reference::is_null) && dice.one_in(2);
    columns.push_back({source.name, loses_type ? Column::view("n", std::ssize(rows), {})
                                               : lay_out_rows(source, rows, dice)});
  }
  return Table(std::move(columns));
}

std::vector<Value> Batches::row(std::size_t row) const {
  std::vector<Value> values;
  values.reserve(sources_.size());
  for (const Source& source : sources_)
    values.push_back(value_of(source.column.cells[row], source.column.type, source.format));
  return values;
}

void overwrite(const Table& batch) {
  for (const NamedColumn& named : batch.columns()) {
    ArrowArrayStream chunks{};
    named.column.to_arrow(&chunks);
    ArrowSchema schema{};
    chunks.get_schema(&chunks, &schema);
    for (ArrowArray array{}; chunks.get_next(&chunks, &array) == 0 && array.release != nullptr;) {
      overwrite_values(schema, array);
      if (array.dictionary != nullptr) overwrite_values(*schema.dictionary, *array.dictionary);
      array.release(&array);
    }
    schema.release(&schema);
    chunks.release(&chunks);
  }
}

}  // namespace asofx::testing

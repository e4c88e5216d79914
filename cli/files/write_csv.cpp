// Arrow's CSV writer quotes every string, which would turn a cell 1.50 that passes through as text
// into "1.50". This one quotes a cell only where it must.

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/concatenate.h>
#include <arrow/io/interfaces.h>
#include <arrow/table.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "cli/files/write.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"
#include "cli/support/parallel.hpp"

namespace asofx::cli {
namespace {

constexpr std::int64_t kCellsPerTask = 1 << 17;

void append_cell(std::string& out, std::string_view cell, char separator) {
  const auto is_special = [&](char byte) {
    return byte == separator || byte == '"' || byte == '\n' || byte == '\r';
  };
  if (!cell.empty() && std::ranges::none_of(cell, is_special)) {
    out += cell;
    return;
  }
  out += '"';
  for (const char byte : cell) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

/// Seconds, such as "-1.5". Arrow's cast gives ticks, whose unit the file would not tell, and a
/// spreadsheet would take "-1.5s" for a formula.
std::string spell_duration(std::int64_t ticks, arrow::TimeUnit::type unit) {
  const std::size_t places = 3 * static_cast<std::size_t>(unit);
  std::string text = std::to_string(ticks).substr(ticks < 0 ? 1 : 0);
  text.insert(0, places + 1 - std::min(text.size(), places + 1), '0');
  text.insert(text.size() - places, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return (ticks < 0 ? "-" : "") + text;
}

std::shared_ptr<arrow::Array> spell_cells(const Chunks& stored) {
  const Chunks column = decoded(stored);
  const auto* duration = dynamic_cast<const arrow::DurationType*>(column->type().get());
  if (duration == nullptr) {
    const Chunks text = cast(column, arrow::large_utf8());
    return text->num_chunks() == 1 ? text->chunk(0) : unwrap(arrow::Concatenate(text->chunks()));
  }
  arrow::LargeStringBuilder text;
  for (const auto& chunk : column->chunks()) {
    for (const auto ticks : arrow::DurationArray(chunk->data())) {
      check(ticks ? text.Append(spell_duration(*ticks, duration->unit())) : text.AppendNull());
    }
  }
  return unwrap(text.Finish());
}

std::string spell_rows(const ArrowTable& table, char separator) {
  std::vector<std::shared_ptr<arrow::LargeStringArray>> columns;
  for (int i = 0; i < table->num_columns(); ++i) {
    try {
      columns.push_back(
          std::static_pointer_cast<arrow::LargeStringArray>(spell_cells(table->column(i))));
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error("column " + in_quotes(table->field(i)->name()) + " is " +
                               table->field(i)->type()->ToString() + " and has no CSV form (" +
                               failure.what() + "); write Parquet or Arrow instead");
    }
  }
  std::string lines;
  for (std::int64_t row = 0; row < table->num_rows(); ++row) {
    for (const auto& column : columns) {
      // A lone null is quoted too, since readers skip an empty line.
      if (column->IsValid(row)) {
        append_cell(lines, column->GetView(row), separator);
      } else if (columns.size() == 1) {
        append_cell(lines, "", separator);
      }
      lines += separator;
    }
    lines.back() = '\n';
  }
  return lines;
}

class CsvEncoder : public Encoder {
 public:
  CsvEncoder(const Schema& schema, Sink sink, char separator)
      : sink_(std::move(sink)), separator_(separator) {
    for (const std::string& name : schema->field_names()) {
      append_cell(header_, name, separator);
      header_ += separator;
    }
    header_.back() = '\n';
  }

  void write(const ArrowTable& table, Progress& progress) override {
    const std::int64_t rows = table->num_rows();
    const std::int64_t task_rows = std::max<std::int64_t>(kCellsPerTask / table->num_columns(), 1);
    std::vector<std::string> pieces(4 * static_cast<std::size_t>(thread_count()));
    const std::int64_t round_rows = task_rows * std::ssize(pieces);
    for (std::int64_t first = 0; first < rows; first += round_rows) {
      parallel_for(static_cast<int>(pieces.size()), [&](int task) {
        const std::int64_t begin = first + task * task_rows;
        pieces[static_cast<std::size_t>(task)] =
            begin < rows ? spell_rows(table->Slice(begin, task_rows), separator_) : "";
      });
      check(sink_->Write(std::exchange(header_, "")));
      for (const std::string& piece : pieces) check(sink_->Write(piece));
      progress.advance(static_cast<double>(round_rows) / static_cast<double>(rows));
    }
  }

  void finish() override { check(sink_->Write(header_)); }

 private:
  Sink sink_;
  char separator_;
  /// It waits for the first rows, so that a column with no CSV form leaves no output.
  std::string header_;
};

}  // namespace

std::unique_ptr<Encoder> csv_encoder(const Schema& schema, const Sink& sink, char separator) {
  return std::make_unique<CsvEncoder>(schema, sink, separator);
}

}  // namespace asofx::cli

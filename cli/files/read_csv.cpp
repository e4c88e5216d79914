#include <arrow/array/array_binary.h>
#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/reader.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>

#include <algorithm>
#include <cstddef>

#include "cli/files/csv_header.hpp"
#include "cli/files/decoder.hpp"
#include "cli/files/read.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"
#include "cli/support/parallel.hpp"
#include "cli/text/cells.hpp"

namespace asofx::cli {
namespace {

namespace csv = arrow::csv;

constexpr std::int32_t kParallelBlock = 1 << 20;
constexpr std::int32_t kLargestBlock = 1 << 30;
constexpr std::size_t kLongestRow = 128 << 20;
// The header is looked for in so many lines or bytes, whichever end first.
constexpr std::int64_t kOpeningLines = 1000;
constexpr std::size_t kOpeningBytes = 8 << 20;

using Buffer = std::shared_ptr<arrow::Buffer>;

csv::ParseOptions syntax_of(std::string_view rows, const Header& header) {
  csv::ParseOptions parsing;
  parsing.delimiter = header.separator;
  parsing.newlines_in_values = rows.find('"') != std::string_view::npos;
  return parsing;
}

[[noreturn]] void refuse_open_quote(std::int64_t row, const std::string& how_far) {
  throw std::runtime_error("row " + std::to_string(row) + " opens a quote that is " + how_far +
                           "; close or double it");
}

bool is_blank_line(std::string_view line, char separator) {
  return line.find_first_not_of(std::string{' ', '\t', '"', separator}) == std::string_view::npos;
}

arrow::Result<ArrowTable> parse_rows(const Buffer& rows, const Header& header, bool in_parallel,
                                     const csv::InvalidRowHandler& on_ragged_row) {
  csv::ReadOptions reading;
  reading.use_threads = in_parallel && thread_count() > 1;
  reading.block_size = in_parallel ? kParallelBlock : kLargestBlock;
  csv::ParseOptions parsing = syntax_of(std::string_view(*rows), header);
  parsing.invalid_row_handler = [&](const csv::InvalidRow& row) {
    return is_blank_line(row.text, header.separator) ? csv::InvalidRowResult::Skip
                                                     : on_ragged_row(row);
  };
  csv::ConvertOptions converting;
  converting.check_utf8 = false;
  converting.null_values = {""};
  converting.strings_can_be_null = true;
  converting.quoted_strings_can_be_null = false;
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    reading.column_names.push_back(std::to_string(i));
    converting.column_types[reading.column_names.back()] = arrow::utf8();
  }
  return unwrap(csv::TableReader::Make(arrow::io::default_io_context(),
                                       std::make_shared<arrow::io::BufferReader>(rows), reading,
                                       parsing, converting))
      ->Read();
}

/// Parses the rows, and after them one empty row that a quote left open would swallow: Arrow
/// itself ends such a cell silently at the end of the file.
ArrowTable parse_with_empty_row(std::string_view text, const Header& header,
                                std::int64_t first_row) {
  // The line end in front keeps Arrow from taking a cell's first character for a byte-order mark.
  const Buffer rows = unwrap(arrow::ConcatenateBuffers(
      {arrow::Buffer::FromString("\n"), std::make_shared<arrow::Buffer>(text),
       arrow::Buffer::FromString("\n " + std::string(header.names.size() - 1, header.separator) +
                                 "\n")}));
  auto table = parse_rows(rows, header, true,
                          [](const csv::InvalidRow&) { return csv::InvalidRowResult::Error; });
  if (table.ok()) return *table;

  // One block on one thread takes longer rows, and meets the first fault first.
  std::string fault;
  table = parse_rows(rows, header, false, [&](const csv::InvalidRow& row) {
    fault = "row " + std::to_string(first_row + row.number - 1) + ", " + in_quotes(row.text) +
            ", has " + std::to_string(row.actual_columns) + " fields but the header has " +
            std::to_string(row.expected_columns) + "; check its separators and quotes";
    return csv::InvalidRowResult::Error;
  });
  if (!fault.empty()) throw std::runtime_error(fault);
  return unwrap(table);
}

ArrowTable drop_empty_rows(const ArrowTable& table) {
  std::vector<bool> filled(static_cast<std::size_t>(table->num_rows()));
  std::int64_t empty_rows = table->num_rows();
  for (const Chunks& column : table->columns()) {
    // The last row is meant to be empty, so most tables need only their first column read.
    if (empty_rows == 1 && !filled.back()) break;
    auto is_filled = filled.begin();
    for (const auto& chunk : column->chunks()) {
      for (const auto cell : arrow::StringArray(chunk->data())) {
        if (!*is_filled && cell && !trim(*cell).empty()) {
          *is_filled = true;
          --empty_rows;
        }
        ++is_filled;
      }
    }
  }
  return empty_rows == 1 ? table->Slice(0, table->num_rows() - 1) : keep_rows(table, filled);
}

class CsvReader : public FileReader {
 public:
  explicit CsvReader(const Reading& reading)
      : reading_(reading),
        decoder_(reading.bytes.stream(&stored_), reading.source.encoding, reading.request.side) {
    while (text_.size() < kOpeningBytes && std::ranges::count(text_, '\n') < kOpeningLines &&
           decoder_.append_to(text_, std::max<std::int64_t>(std::ssize(text_), 1 << 16))) {
    }
    header_ = find_header(text_, reading.source.separator, reading.request);
    needed_ = reading.select(header_.names);
    text_.erase(0, header_.end);
  }

  [[nodiscard]] Outline outline() const override {
    arrow::FieldVector fields;
    for (const std::string& name : header_.names) fields.push_back(field(name, arrow::utf8()));
    const bool reads_all = needed_.size() == fields.size();
    return {.schema = select_fields(arrow::schema(fields), needed_),
            .separator = header_.separator,
            .least_bytes = reads_all ? reading_.bytes.stored_size() / 2 : 0};  // Half, for UTF-16.
  }

  ArrowTable next() override {
    const std::string_view rows = whole_rows();
    if (rows.empty()) return nullptr;
    const ArrowTable parsed = parse_with_empty_row(rows, header_, rows_read_);
    text_.erase(0, rows.size());
    const std::int64_t last_row = parsed->num_rows() - 1;
    if (last_row < 0 || show_value(parsed->column(0), last_row) != " " ||
        (header_.names.size() > 1 &&
         parsed->columns().back()->Slice(last_row)->null_count() == 0)) {
      refuse_open_quote(rows_read_ + std::max<std::int64_t>(last_row, 0), "never closed");
    }
    const ArrowTable table = unwrap(drop_empty_rows(parsed)->RenameColumns(header_.names));
    rows_read_ += table->num_rows();
    return unwrap(table->SelectColumns(needed_));
  }

  [[nodiscard]] double share_read() const override {
    return static_cast<double>(unwrap(stored_->Tell())) /
           static_cast<double>(reading_.bytes.stored_size());
  }

 private:
  /// The start of `text_`, up to the end of a row or of the file.
  std::string_view whole_rows() {
    for (auto size = static_cast<std::size_t>(reading_.batch_bytes);; size *= 2) {
      while (text_.size() < size) {
        const auto lacking = static_cast<std::int64_t>(size - text_.size());
        if (!decoder_.append_to(text_, lacking)) return text_;
      }
      const std::string_view block = std::string_view(text_).substr(0, size);
      Buffer whole;
      Buffer rest;
      check(csv::MakeChunker(syntax_of(block, header_))
                ->Process(std::make_shared<arrow::Buffer>(block), &whole, &rest));
      if (whole->size() > 0) return block.substr(0, static_cast<std::size_t>(whole->size()));
      if (size >= kLongestRow) {
        refuse_open_quote(rows_read_, "not closed within " + spell_size(kLongestRow));
      }
    }
  }

  Reading reading_;
  ByteStream stored_;
  Decoder decoder_;
  std::string text_;  ///< Decoded, and not yet parsed.
  Header header_;
  std::vector<int> needed_;
  std::int64_t rows_read_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_csv(const Reading& reading) {
  return std::make_unique<CsvReader>(reading);
}

}  // namespace asofx::cli

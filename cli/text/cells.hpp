#pragma once

// "Text" in this folder is a column of Arrow's plain utf8 type.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/support/columns.hpp"

namespace asofx::cli {

/// The rows on which the reading of a table's text has turned. All that is ever asked about a whole
/// column is which row is the first to pass some test, and each answer is noted here. So any part
/// of the table that includes these rows is read just as the whole is.
using Evidence = std::vector<std::int64_t>;

/// How a file spells its numbers and times. Empty members are left to the cells to settle.
struct Spelling {
  char separator = ',';
  std::string decimal_mark{};
  std::string time_format{};
  Evidence* evidence = nullptr;  ///< Must be set.
};

/// The result of reading text as some type.
struct Parsed {
  Chunks values{};              ///< Null if the text is not of that type.
  std::int64_t row = 0;         ///< Then, the first row at fault.
  bool ambiguous = false;       ///< That row can be read in two ways, and no other settles which.
  bool has_utc_offset = false;  ///< Some time lost an offset when it became UTC.
};

/// The first if it succeeded, else the second if it did, else the failure that got further.
Parsed better(Parsed first, const std::function<Parsed()>& second);

std::string_view trim(std::string_view cell);

/// Whether a trimmed cell stands for no value among numbers or times: empty, NA, null and so on.
bool is_missing(std::string_view cell);

/// The first row whose trimmed cell is not null and passes the test.
std::optional<std::int64_t> find_cell(const Chunks& text, Evidence* evidence,
                                      const std::function<bool(std::string_view)>& test);

/// The first row that is not missing.
std::optional<std::int64_t> first_value(const Chunks& text, Evidence* evidence);

/// The 64 bits of a trimmed cell's value, or nothing if it has none. Each thread gets a copy.
using CellParser = std::function<std::optional<std::int64_t>(std::string_view)>;

/// Reads text as a 64-bit type. Missing cells become nulls.
Parsed parse_cells(const Chunks& text, Evidence* evidence, const Type& type,
                   const CellParser& parser);

/// The cells as they are, with nulls for missing ones and for NaN in any spelling.
Chunks null_missing(const Chunks& text);

/// Whether no cell is empty or has spaces around it.
bool is_tidy(const Chunks& text, Evidence* evidence);

/// These two take a text column of any layout.
bool is_ascii(const Chunks& text, Evidence* evidence);
/// Whether its characters alone show it to be in Unicode's composed form, in which no two spellings
/// are the same text.
bool is_surely_composed(const Chunks& text, Evidence* evidence);

/// The distinct values of a text column of any layout, without null. It notes the first row of
/// each.
std::vector<std::string> distinct_texts(const Chunks& text, Evidence* evidence);

/// The cells trimmed, with nulls for empty ones.
Chunks tidy_cells(const Chunks& text);

}  // namespace asofx::cli

#include "cli/files/csv_header.hpp"

#include <arrow/csv/parser.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cli/support/failure.hpp"
#include "cli/text/cells.hpp"

namespace asofx::cli {
namespace {

constexpr int kMostLinesSearched = 200;
constexpr std::size_t kLongestHeader = 4 << 20;

Header split_line(std::string_view text, std::size_t start, char separator) {
  arrow::csv::ParseOptions options;
  options.delimiter = separator;
  arrow::csv::BlockParser parser(options, /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/1);
  std::uint32_t length = 0;
  check(parser.ParseFinal(text.substr(start, kLongestHeader), &length));
  Header line{.separator = separator, .end = start + length};
  if (parser.num_rows() == 0) return line;
  check(parser.VisitLastRow([&](const std::uint8_t* data, std::uint32_t size, bool /*quoted*/) {
    line.names.emplace_back(trim({reinterpret_cast<const char*>(data), size}));
    return arrow::Status::OK();
  }));
  return line;
}

/// Gives the user's spelling to names that differ from it only in case, surrounding spaces or the
/// encoding of accents.
void respell(std::vector<std::string>& names, const std::vector<std::string>& typed) {
  const std::vector<std::string> lowered = lower_case(decomposed(names));
  const std::vector<std::string> wanted = lower_case(decomposed(typed));
  for (std::size_t word = 0; word < typed.size(); ++word) {
    if (std::ranges::count(names, typed[word]) != 0) continue;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (lowered[i] == trim(wanted[word]) && std::ranges::count(typed, names[i]) == 0) {
        names[i] = typed[word];
      }
    }
  }
}

/// A title or a note may hold the key's name too, but the header has more of the other names.
auto likeness(const Header& line, const Request& request) {
  const auto has = [&](const std::string& name) {
    return std::ranges::count(line.names, name) > 0;
  };
  return std::tuple(has(request.key), std::ranges::count_if(request.required, has),
                    std::ssize(line.names) - std::ranges::count(line.names, ""));
}

bool is_data_under(const Header& header, const Header& line, const std::string& key) {
  const auto column =
      static_cast<std::size_t>(std::ranges::find(header.names, key) - header.names.begin());
  return header.names.size() > 1 && line.separator == header.separator &&
         column < std::min(header.names.size(), line.names.size()) &&
         line.names[column].find_first_of("0123456789") != std::string::npos;
}

std::string candidate_separators(const std::string& chosen) {
  if (chosen.empty()) return ",;\t|";
  if (chosen == "tab" || chosen == "\\t") return "\t";
  if (chosen.size() == 1) return chosen;
  throw std::runtime_error("--separator takes one ASCII character, or \"tab\"");
}

}  // namespace

Header find_header(std::string_view text, const std::string& separator, const Request& request) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  const std::string separators = candidate_separators(separator);
  Header best;
  std::size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (int searched = 0; searched < kMostLinesSearched; ++searched) {
    start = text.find_first_not_of("\r\n", start);
    if (start == std::string_view::npos) break;
    for (const char candidate : separators) {
      Header line = split_line(text, start, candidate);
      if (start >= best.end && is_data_under(best, line, request.key)) {
        return best;
      }
      respell(line.names, request.required);
      if (likeness(line, request) > likeness(best, request)) best = std::move(line);
    }
    start = text.find_first_of("\r\n", start);
  }
  if (best.names.empty()) throw std::runtime_error("it is empty; it needs at least a header");
  return best;
}

}  // namespace asofx::cli

#include "cli/text/inference.hpp"

#include "cli/text/numbers.hpp"
#include "cli/text/times.hpp"

namespace asofx::cli {
namespace {

std::optional<std::int64_t> parse_boolean(std::string_view cell) {
  if (cell == "true" || cell == "True" || cell == "TRUE") return 1;
  if (cell == "false" || cell == "False" || cell == "FALSE") return 0;
  return std::nullopt;
}

bool has_digit(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

Chunks infer_type(const Chunks& text, const Spelling& spelling) {
  if (!first_value(text, spelling.evidence)) return text;
  if (!find_cell(text, spelling.evidence, has_digit)) {
    const Parsed flags = parse_cells(text, spelling.evidence, arrow::int64(), parse_boolean);
    return flags.values ? cast(flags.values, arrow::boolean()) : text;
  }
  const Parsed parsed = better(parse_numbers(text, spelling, Fidelity::lossless),
                               [&] { return parse_times(text, spelling); });
  return parsed.values ? parsed.values : text;
}

}  // namespace asofx::cli

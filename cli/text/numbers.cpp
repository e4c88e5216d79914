#include "cli/text/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <system_error>

namespace asofx::cli {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr double kFirstInexactInteger = 0x1p53;

/// Drops the marks between groups of three digits, if the whole part of `number` is so grouped.
void ungroup(std::string& number, char decimal_mark) {
  const std::size_t start = number.starts_with('-') ? 1 : 0;
  const std::size_t first_mark = number.find_first_not_of(kDigits, start);
  if (first_mark == start || first_mark > start + 3 || number[start] == '0') return;
  const std::array<std::string_view, 5> marks{decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0",
                                              "\u202F"};
  for (const std::string_view mark : marks) {
    for (std::size_t at = first_mark; number.compare(at, mark.size(), mark) == 0; at += 3) {
      const std::size_t group = at + mark.size();
      if (std::min(number.find_first_not_of(kDigits, group), number.size()) != group + 3) break;
      number.erase(at, mark.size());
    }
  }
}

/// Respells a cell as `std::from_chars` reads it. False if it is no number in this notation.
bool respell(std::string& number, char decimal_mark, Fidelity fidelity) {
  if (fidelity == Fidelity::by_value) {
    constexpr std::string_view kMinusSign = "\u2212";
    if (number.starts_with(kMinusSign)) number.replace(0, kMinusSign.size(), "-");
    if (number.starts_with('+') && !number.starts_with("+-")) number.erase(0, 1);
    ungroup(number, decimal_mark);
  } else {
    const std::size_t start = number.starts_with('-') ? 1 : 0;
    if (number[start] == '0' && kDigits.find(number[start + 1]) != std::string::npos) return false;
  }
  if (decimal_mark == '.') return true;
  if (number.find('.') != std::string::npos) return false;
  std::ranges::replace(number, ',', '.');
  return true;
}

std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char byte) { return byte < '0' || byte > '9'; });
  digits.erase(0, digits.find_first_not_of('0'));
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

bool holds_every_digit(double value, std::string_view number) {
  constexpr std::size_t kSafeDigits = std::numeric_limits<double>::digits10;
  if (number.size() <= kSafeDigits) return true;
  const std::string digits = significant_digits(number);
  if (digits.size() <= kSafeDigits) return true;
  std::string printed(digits.size() + kSafeDigits, '\0');
  std::to_chars(printed.data(), printed.data() + printed.size(), value,
                std::chars_format::scientific, static_cast<int>(digits.size()) - 1);
  return significant_digits(printed) == digits;
}

bool is_faithful(double value, std::string_view number, Fidelity fidelity) {
  if (number.find_first_not_of("-0123456789") == std::string_view::npos) {
    return std::abs(value) < kFirstInexactInteger;
  }
  return fidelity == Fidelity::by_value || holds_every_digit(value, number);
}

template <class T>
CellParser number_parser(char decimal_mark, Fidelity fidelity) {
  return [=, number = std::string()](std::string_view cell) mutable -> std::optional<std::int64_t> {
    number = cell;
    if (!respell(number, decimal_mark, fidelity)) return std::nullopt;
    T value{};
    const char* end = number.data() + number.size();
    const auto [stop, error] = std::from_chars(number.data(), end, value);
    if (error != std::errc() || stop != end) return std::nullopt;
    if constexpr (std::floating_point<T>) {
      if (!is_faithful(value, number, fidelity)) return std::nullopt;
    }
    return std::bit_cast<std::int64_t>(value);
  };
}

Parsed parse_with_mark(const Chunks& text, Evidence* evidence, char mark, Fidelity fidelity) {
  const Parsed integers = better(
      parse_cells(text, evidence, arrow::int64(), number_parser<std::int64_t>(mark, fidelity)),
      [&] {
        return parse_cells(text, evidence, arrow::uint64(),
                           number_parser<std::uint64_t>(mark, fidelity));
      });
  return better(integers, [&] {
    return parse_cells(text, evidence, arrow::float64(), number_parser<double>(mark, fidelity));
  });
}

}  // namespace

Parsed parse_numbers(const Chunks& text, const Spelling& spelling, Fidelity fidelity) {
  Evidence* const evidence = spelling.evidence;
  if (!spelling.decimal_mark.empty()) {
    return parse_with_mark(text, evidence, spelling.decimal_mark.front(), fidelity);
  }
  if (fidelity == Fidelity::lossless && spelling.separator == ',') {
    return parse_with_mark(text, evidence, '.', fidelity);  // A quoted "1,2" may as well be a list.
  }
  // Semicolons come from places where a point may group thousands.
  const std::string_view doubtful_marks = spelling.separator == ';' ? ",." : ",";
  const auto doubtful_row = find_cell(text, evidence, [&](std::string_view cell) {
    return cell.find_first_of(doubtful_marks) != std::string_view::npos;
  });
  if (!doubtful_row) return parse_with_mark(text, evidence, '.', fidelity);

  const Parsed with_point = parse_with_mark(text, evidence, '.', Fidelity::by_value);
  const Parsed with_comma = parse_with_mark(text, evidence, ',', Fidelity::by_value);
  if (with_point.values && with_comma.values) return {.row = *doubtful_row, .ambiguous = true};
  if (fidelity == Fidelity::by_value) return better(with_point, [&] { return Parsed(with_comma); });
  return parse_with_mark(text, evidence, with_point.values ? '.' : ',', fidelity);
}

}  // namespace asofx::cli

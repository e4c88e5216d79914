#include "cli/support/messages.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iostream>

#include "asofx/options.hpp"

namespace asofx::cli {
namespace {

constexpr std::size_t kLongestQuote = 60;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

/// Removes a word, or text in quotes, from the front of `text` and returns it without the quotes.
std::string_view take_token(std::string_view& text) {
  const bool is_quoted = text.starts_with('"');
  if (is_quoted) text.remove_prefix(1);
  const auto length = static_cast<std::size_t>(
      (is_quoted ? std::ranges::find(text, '"') : std::ranges::find_if_not(text, is_word_byte)) -
      text.begin());
  const std::string_view token = text.substr(0, length);
  text.remove_prefix(std::min(text.size(), length + (is_quoted ? 1 : 0)));
  return token;
}

std::string as_typed(const OptionInfo& option, std::string_view value) {
  if (option.kind != OptionInfo::Kind::boolean) {
    return flag_name(option.name) + " " + std::string(value.empty() ? option.placeholder : value);
  }
  const bool negated = value == "false" || value == "False";
  return flag_name((negated ? "no_" : "") + std::string(option.name));
}

}  // namespace

std::string in_quotes(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestQuote);
  while (length < text.size() && continues_character(text[length])) ++length;
  return '"' + std::string(text.substr(0, length)) + (length < text.size() ? "...\"" : "\"");
}

std::string printable(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (std::iscntrl(code) == 0) {
      shown += byte;
    } else {
      shown += {'\\', 'x', kHexDigits[code / 16U], kHexDigits[code % 16U]};
    }
  }
  return shown;
}

void print_error(std::string_view message) { std::cerr << "asofx: " << printable(message) << '\n'; }

std::string with_commas(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string spell_size(std::int64_t bytes) {
  const char* unit = " bytes";
  for (const char* larger : {" KiB", " MiB", " GiB"}) {
    if (bytes < 10'240) break;
    bytes /= 1024;
    unit = larger;
  }
  return with_commas(bytes) + unit;
}

Error relocated(const Error& error, const Place& place) {
  const std::string old_place = Error(error.code(), "", error.place()).what();
  return {error.code(), std::string(error.what()).substr(old_place.size()), place};
}

std::string flag_name(std::string_view option) {
  std::string flag = "--" + std::string(option);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string flag_name(Side side, std::string_view option) {
  return flag_name((side == Side::left ? "left_" : "right_") + std::string(option));
}

std::string flags_mentioned(std::string_view message) {
  const auto options = option_list();
  std::string flags;
  while (!message.empty()) {
    if (!is_word_byte(message.front()) && message.front() != '"') {
      message.remove_prefix(1);
      continue;
    }
    const bool is_quoted = message.front() == '"';
    const auto option = std::ranges::find(options, take_token(message), &OptionInfo::name);
    if (is_quoted || option == options.end()) continue;
    // Without a value or an underscore, "on" or "by" is just a word of the sentence.
    const bool has_value = message.starts_with('=');
    if (!has_value && option->name.find('_') == std::string_view::npos) continue;
    if (has_value) message.remove_prefix(1);
    const std::string typed = as_typed(*option, has_value ? take_token(message) : "");
    if (flags.find(typed) == std::string::npos) flags += (flags.empty() ? "" : ", ") + typed;
  }
  return flags;
}

}  // namespace asofx::cli

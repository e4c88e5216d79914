#pragma once

// The sizes that Arrow format strings imply, apart from the library's own table.

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace asofx::testing {

/// The items of a fixed-size list, the bytes of an offset, or else those of a value.
inline std::size_t width_of(std::string_view format) {
  const auto is_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return format.starts_with(prefix); });
  };
  if (is_any({"w:", "+w:"})) return std::stoul(std::string(format.substr(format.find(':') + 1)));
  if (is_any({"c", "C"})) return 1;
  if (is_any({"s", "S", "e"})) return 2;
  if (is_any({"i", "I", "f", "u", "z", "tdD", "tts", "ttm", "+l", "+m", "+vl", "+ud"})) return 4;
  return is_any({"d:", "v", "tin"}) ? 16 : 8;
}

inline bool is_binary(std::string_view format) {
  return format == "u" || format == "U" || format == "z" || format == "Z";
}

inline bool is_list(std::string_view format) {
  return format == "+l" || format == "+L" || format == "+m";
}

inline constexpr std::size_t kLongestInlineView = 12;

}  // namespace asofx::testing

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "asofx/error.hpp"

namespace asofx::cli {

/// A user's text for a message: in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// The text with its control characters spelled out, so that a terminal shows and never obeys it.
std::string printable(std::string_view text);

/// Writes one printable line to standard error.
void print_error(std::string_view message);

/// Such as "1,234,567".
std::string with_commas(std::int64_t count);

/// Such as "512 MiB", rounded down.
std::string spell_size(std::int64_t bytes);

/// The same error about another place.
Error relocated(const Error& error, const Place& place);

/// "--left-on" for "left_on".
std::string flag_name(std::string_view option);

/// "--left-encoding" for the left side and "encoding".
std::string flag_name(Side side, std::string_view option);

/// How to type the library options that `message` mentions, such as "--null-keys skip" for
/// `null_keys="skip"`; empty if there are none. The message itself quotes users' text, so it is
/// shown unchanged, with this after it.
std::string flags_mentioned(std::string_view message);

}  // namespace asofx::cli

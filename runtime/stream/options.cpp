#include "runtime/stream/options.hpp"

#include <algorithm>

#include "runtime/join/sides.hpp"
#include "runtime/options/list.hpp"
#include "runtime/support/error.hpp"

namespace asofx {
namespace detail {

template <>
inline constexpr std::string_view kNames<LateRows> = "error|count";

namespace {

constexpr OptionList kStreamOptions(std::array{
    entry<&StreamOptions::ordered>("ordered", "",
                                   "Each row raises its input's watermark (default: false)"),
    entry<&StreamOptions::late_rows>(
        "late_rows", "",
        "Refuse a row below its watermark (the default), or count it and leave it out"),
    entry<&StreamOptions::max_state_bytes>("max_state_bytes", "BYTES",
                                           "Most that the rows held may take (default: 1 GiB)"),
});

}  // namespace

void validate_stream(std::span<const Options> joins, const StreamOptions& options) {
  if (joins.empty()) refuse_option("a stream needs at least one right table");
  if (options.max_state_bytes <= 0) refuse_option("max_state_bytes must be positive");
  validate_enum("late_rows", options.late_rows);
  for (std::size_t i = 0; i < joins.size(); ++i) {
    about_table(i, joins.size(), [&, &join = joins[i]] {
      validate(join);
      if (join.require_match || std::ranges::count(join.add, Added::reason) > 0) {
        refuse_option(concat("a stream cannot ",
                             join.require_match ? "check require_match" : "add reason",
                             ", as why a row has no match is not known before the end; join the "
                             "whole tables in memory"));
      }
      if (join.strategy != Strategy::automatic)
        refuse_option("a stream has its own way to search, so strategy cannot apply");
      if (names_for(Side::left, join).on != names_for(Side::left, joins[0]).on)
        refuse_option("the left has one watermark, so every join must name the same left key");
    });
  }
}

}  // namespace detail

std::span<const OptionInfo> stream_option_list() { return detail::kStreamOptions.infos(); }

void set_option(StreamOptions& options, std::string_view name, std::string_view value) {
  detail::kStreamOptions.set(options, name, std::array{std::string(value)});
}

std::vector<std::string> get_option(const StreamOptions& options, std::string_view name) {
  return detail::kStreamOptions.get(options, name);
}

}  // namespace asofx

// The one list of a window's options, and their validator.

#include "runtime/window/options.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/options/list.hpp"

namespace asofx {
namespace {

using detail::concat;
using detail::OptionValues;
using detail::quote;
using detail::refuse_option;
using detail::settable;
using detail::validate_enum;

constexpr detail::OptionList kOwnOptions(std::array{
    settable<&Window::before>("before", "DISTANCE",
                              "How far the window reaches back from the left key; inf for all"),
    settable<&Window::after>("after", "DISTANCE", "How far it reaches ahead (default: 0)"),
    settable<&Window::closed>("closed", "",
                              "Which ends hold the rows that lie on them (default: right)"),
    settable<&Window::agg>("agg", "COLUMN:STATISTIC",
                           "Result columns: count, sum, mean, min, max, first, last, std or "
                           "weighted_mean(COLUMN) of a right column"),
    settable<&Window::opening_row>("opening_row", "",
                                   "Also count the row in force as the window opens"),
    settable<&Window::row_range>("row_range", "", "Add first_row, last_row and row_count"),
});

/// The join's options that have a meaning for a window.
constexpr auto kShared = std::to_array<std::string_view>(
    {"on", "left_on", "right_on", "by", "left_by", "right_by", "skip_nulls", "null_keys",
     "nulls_equal", "dates_at", "require_sorted", "prefix", "suffix", "threads", "instruction_set",
     "block_rows", "task_rows"});

bool is_shared(std::string_view name) { return std::ranges::find(kShared, name) != kShared.end(); }

[[noreturn]] void refuse_for_window(std::string_view name) {
  refuse_option(concat("a window takes no option ", quote(name), "; choose from ",
                       detail::list_names(window_option_list(), ", ",
                                          [](const OptionInfo& info) { return info.name; })));
}

/// Whether a negative reach at one end takes the window past its other end.
bool overtakes(const std::optional<Distance>& one, const std::optional<Distance>& other) {
  if (!one || !one->negative()) return false;
  const Distance limit = other.value_or(0);
  if (one->kind() == Distance::Kind::real || limit.kind() == Distance::Kind::real) {
    const auto size = [](const Distance& reach) {
      return std::abs(reach.real()) + static_cast<double>(reach.whole());
    };
    return limit.negative() || size(*one) > size(limit);
  }
  return limit.negative() || std::pair(one->whole(), one->nanoseconds()) >
                                 std::pair(limit.whole(), limit.nanoseconds());
}

void validate_reach(const Window& extent) {
  if (!extent.before && !extent.after)
    refuse_option("say how far the window reaches with before, after or both");
  for (const std::optional<Distance>* reach : {&extent.before, &extent.after}) {
    if (*reach && !((*reach)->real() > -HUGE_VAL))
      refuse_option("before and after must not be NaN or -inf");
  }
  if (overtakes(extent.before, extent.after) || overtakes(extent.after, extent.before))
    refuse_option("the window would end before it starts; before + after must not be negative");
  validate_enum("closed", extent.closed);
}

void validate_results(const Window& extent) {
  if (extent.agg.empty() && !extent.row_range)
    refuse_option("say what to compute with agg, row_range or both");
  for (const Aggregate& aggregate : extent.agg) {
    validate_enum("agg: a statistic", aggregate.statistic);
    if ((aggregate.statistic == Statistic::weighted_mean) == aggregate.weight.empty())
      refuse_option("agg: weighted_mean, and no other, names a weight: weighted_mean(COLUMN)");
  }
}

}  // namespace

Aggregate Aggregate::parse(std::string_view text) {
  constexpr std::string_view kWeighted = ":weighted_mean(";
  if (const std::size_t at = text.rfind(kWeighted);
      at != std::string_view::npos && text.ends_with(')')) {
    text.remove_suffix(1);
    return {std::string(text.substr(0, at)), Statistic::weighted_mean,
            std::string(text.substr(at + kWeighted.size()))};
  }
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos)
    refuse_option(concat(quote(text), R"( is not a column and a statistic, such as "bid:mean")"));
  return {std::string(text.substr(0, colon)),
          detail::parse_value<Statistic>(text.substr(colon + 1))};
}

std::span<const OptionInfo> window_option_list() {
  static const std::vector<OptionInfo> kInfos = [] {
    std::vector infos(kOwnOptions.infos().begin(), kOwnOptions.infos().end());
    std::ranges::copy_if(option_list(), std::back_inserter(infos), is_shared, &OptionInfo::name);
    return infos;
  }();
  return kInfos;
}

namespace {
/// Made as the library loads, or a fork during the first call would leave the child waiting for it.
[[maybe_unused]] const std::size_t kWindowOptions = window_option_list().size();
}  // namespace

void set_window_option(Window& extent, Options& options, std::string_view name,
                       OptionValues values) {
  if (is_shared(name)) {
    set_option(options, name, values);
    return;
  }
  if (std::ranges::count(kOwnOptions.infos(), name, &OptionInfo::name) == 0)
    refuse_for_window(name);
  kOwnOptions.set(extent, name, values);
}

void validate(const Window& extent, const Options& options) {
  const Options defaults;
  for (const OptionInfo& info : option_list()) {
    if (!is_shared(info.name) && get_option(options, info.name) != get_option(defaults, info.name))
      refuse_for_window(info.name);
  }
  // An empty list is spelled as an unset one is.
  if (options.columns) refuse_for_window("columns");
  validate(options);
  validate_reach(extent);
  validate_results(extent);
}

}  // namespace asofx

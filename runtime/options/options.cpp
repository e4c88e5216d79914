// The one list of the options, and their validator.

#include "asofx/options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/options/list.hpp"
#include "runtime/support/dispatch.hpp"

namespace asofx {
namespace {

using detail::concat;
using detail::entry;
using detail::OptionValues;
using detail::refuse_option;
using detail::validate_enum;

constexpr detail::OptionList kOptions(std::array{
    entry<&Options::on>("on", "COLUMN", "Key column of both sides"),
    entry<&Options::left_on>("left_on", "COLUMN", "Key column of the left side"),
    entry<&Options::right_on>("right_on", "COLUMN", "Key column of the right side"),
    entry<&Options::by>("by", "COLUMN", "Entity columns of both sides"),
    entry<&Options::left_by>("left_by", "COLUMN", "Entity columns of the left side"),
    entry<&Options::right_by>("right_by", "COLUMN", "Entity columns of the right side"),
    entry<&Options::available_on>("available_on", "COLUMN",
                                  "Right column that tells from when a row may be used"),
    entry<&Options::known_at>(
        "known_at", "COLUMN",
        "Left column up to which right rows are available (default: the left key)"),
    entry<&Options::revision>("revision", "COLUMN",
                              "Right column whose highest value wins among equal keys"),
    entry<&Options::skip_nulls>("skip_nulls", "COLUMN",
                                "Right columns in which a null or NaN makes a row no candidate"),
    entry<&Options::direction>("direction", "", "Where to look for a match (default: backward)"),
    entry<&Options::tolerance>(
        "tolerance", "DISTANCE",
        "Greatest distance to a match: a duration such as 500ms for time keys, else a number"),
    entry<&Options::allow_exact_matches>("allow_exact_matches", "",
                                         "Let an equal key match (default: true)"),
    entry<&Options::null_keys>(
        "null_keys", "", "Refuse null and NaN keys (the default), or leave their rows unmatched"),
    entry<&Options::nulls_equal>("nulls_equal", "",
                                 "Let a null entity match a null entity (default: true)"),
    entry<&Options::dates_at>("dates_at", "HH:MM",
                              "Time of day at which a date counts against a timestamp"),
    entry<&Options::require_sorted>("require_sorted", "",
                                    "Refuse input whose keys ever decrease (default: false)"),
    entry<&Options::duplicates>(
        "duplicates", "",
        "Which of equal right keys matches (default: the one nearest in row order, as in pandas)"),
    entry<&Options::ties>("ties", "", "Which of two equally near keys matches (default: backward)"),
    entry<&Options::require_match>("require_match", "SHARE",
                                   "Fail unless this share of the left rows match, such as 0.99"),
    entry<&Options::n_prev>("n_prev", "N", "Also attach this many rows before the match"),
    entry<&Options::offset>("offset", "DISTANCE",
                            "Shift the left key; several give a set of columns each"),
    entry<&Options::past_end>(
        "past_end", "",
        "A key shifted past the right side's greatest stays unmatched (the default), or matches"),
    entry<&Options::how>("how", "", "Keep every left row (the default), or only those that match"),
    entry<&Options::columns>(
        "columns", "COLUMN",
        "Right columns to attach (default: all but the shared key and entity columns)"),
    entry<&Options::prefix>("prefix", "TEXT",
                            "Put before the name of each attached or added column"),
    entry<&Options::suffix>("suffix", "TEXT",
                            "Appended to a right column's name if that is taken (default: _right)"),
    entry<&Options::add>("add", "", "Columns to add about each match"),
    entry<&Options::threads>("threads", "N", "Use at most this many threads (default: all)"),
    entry<&Options::strategy>("strategy", "", "Force a strategy; the rows are the same"),
    entry<&Options::instruction_set>("instruction_set", "NAME",
                                     "Force an instruction set; the rows are the same"),
    entry<&Options::block_rows>("block_rows", "N", "Rows that a kernel takes at once, for testing"),
    entry<&Options::task_rows>("task_rows", "N",
                               "Fewest rows worth a task of their own, for testing"),
});

void validate_rows_found(const Options& options) {
  if (options.n_prev < 0 || options.n_prev > kMaxPreviousRows)
    refuse_option(concat("n_prev must be from 0 to ", kMaxPreviousRows));
  if (options.n_prev > 0 && options.direction != Direction::backward)
    refuse_option("n_prev counts back from the match, so it needs direction=\"backward\"");
  const Offsets& offset = options.offset;
  if (offset.values.size() > (offset.is_list ? kMaxOffsets : 1) ||
      (offset.is_list && offset.values.empty())) {
    refuse_option(concat("offset takes one value, or a list of 1 to ", kMaxOffsets));
  }
  if (rows_found(options) > kMaxRowsFound)
    refuse_option(concat("n_prev and offset together ask for more than ", kMaxRowsFound,
                         " rows for each left row"));
  if (offset.values.size() > 1 && options.how == How::inner)
    refuse_option(
        "how=\"inner\" has no meaning with a list in offset, as a row may match at only some; "
        "filter the result");
  if (!std::ranges::all_of(offset.values,
                           [](const Distance& value) { return std::isfinite(value.real()); }))
    refuse_option("offset must be finite");
}

}  // namespace

std::span<const OptionInfo> option_list() { return kOptions.infos(); }

std::vector<std::string> get_option(const Options& options, std::string_view name) {
  return kOptions.get(options, name);
}

void set_option(Options& options, std::string_view name, OptionValues values) {
  kOptions.set(options, name, values);
}

void set_option(Options& options, std::string_view name, std::string_view value) {
  set_option(options, name, std::array{std::string(value)});
}

void validate(const Options& options) {
  if (!options.on.empty() && !(options.left_on.empty() && options.right_on.empty()))
    refuse_option("give either on, or left_on and right_on, not both");
  if (!options.by.empty() && !(options.left_by.empty() && options.right_by.empty()))
    refuse_option("give either by, or left_by and right_by, not both");
  if (!options.left_by.empty() && !options.right_by.empty() &&
      options.left_by.size() != options.right_by.size()) {
    refuse_option("left_by and right_by must name equally many columns");
  }
  if (options.tolerance && options.tolerance->negative())
    refuse_option("tolerance must not be negative");
  if (options.dates_at &&
      (options.dates_at->count() < 0 || *options.dates_at >= std::chrono::days(1))) {
    refuse_option("dates_at must be a time of day, from 00:00 to 23:59:59");
  }
  if (options.threads < 0 || options.block_rows < 0 || options.task_rows < 0)
    refuse_option("threads, block_rows and task_rows must not be negative; 0 is the default");
  validate_enum("direction", options.direction);
  validate_enum("null_keys", options.null_keys);
  validate_enum("how", options.how);
  validate_enum("ties", options.ties);
  validate_enum("past_end", options.past_end);
  if (options.duplicates) validate_enum("duplicates", *options.duplicates);
  if (options.require_match && !(*options.require_match >= 0 && *options.require_match <= 1))
    refuse_option("require_match must be a share from 0 to 1, such as 0.99");
  validate_rows_found(options);
  validate_enum("strategy", options.strategy);
  for (auto added = options.add.begin(); added != options.add.end(); ++added) {
    validate_enum("add", *added);
    if (std::find(options.add.begin(), added, *added) != added)
      refuse_option(concat("add names ", detail::name_of(*added), " twice"));
  }
  if (!options.instruction_set.empty()) detail::kernels_for(options.instruction_set);
}

std::string_view to_string(Strategy strategy) { return detail::c_name_of(strategy); }

std::string_view to_string(Reason reason) { return detail::c_name_of(reason); }

}  // namespace asofx

#include <arrow/type_traits.h>

#include <algorithm>
#include <stdexcept>

#include "cli/inputs/compared.hpp"
#include "cli/support/messages.hpp"
#include "cli/text/numbers.hpp"
#include "cli/text/times.hpp"

namespace asofx::cli {
namespace {

bool is_zoned(const Type& type) {
  const auto* timestamp = dynamic_cast<const arrow::TimestampType*>(type.get());
  return timestamp != nullptr && !timestamp->timezone().empty();
}

bool is_naive(const Type& type) { return type->id() == arrow::Type::TIMESTAMP && !is_zoned(type); }

[[noreturn]] void refuse_unreadable(const Compared& key, std::int64_t row, bool as_number) {
  const std::int64_t first_row = first_value(key.values, key.spelling.evidence).value_or(row);
  if (row == first_row) {
    key.refuse(row, key.spelling.time_format.empty()
                        ? "is no number or time in a known spelling; correct it, or describe it "
                          "with --time-format, such as '%d.%m.%y %H:%M'"
                        : "does not fit the time format " + in_quotes(key.spelling.time_format) +
                              "; correct one of them");
  }
  key.refuse(row, std::string(as_number ? "is not a number" : "is not a time") +
                      " of the same kind as those before it, such as " +
                      in_quotes(show_value(key.values, first_row)) +
                      ", or cannot be held exactly beside them; correct it or remove its row");
}

/// Returns whether the keys had UTC offsets other than zero.
bool parse_text(Compared& key) {
  key.values = cast(decoded(key.values), arrow::utf8());
  // Times go first, because a time format such as %Y%m%d makes dates of numbers.
  Parsed parsed = parse_times(key.values, key.spelling);
  if (parsed.ambiguous) {
    key.doubt(parsed.row, "may have the day or the month first; say which with " +
                              flag_name(key.side, "time_format") +
                              ", such as '%d/%m/%Y' or '%m/%d/%Y'");
  }
  if (!parsed.values) {
    const Parsed numbers = parse_numbers(key.values, key.spelling, Fidelity::by_value);
    if (numbers.ambiguous) {
      key.doubt(numbers.row, "may have decimals or thousands; say which with " +
                                 flag_name(key.side, "decimal_mark") + " '.' or ','");
    }
    if (!numbers.values) {
      refuse_unreadable(key, std::max(parsed.row, numbers.row), numbers.row > parsed.row);
    }
    parsed = numbers;
  }
  key.values = parsed.values;
  return parsed.has_utc_offset;
}

void convert(Compared& key, const std::function<Chunks(const Chunks&)>& conversion,
             const std::string& fault) {
  try {
    key.values = conversion(key.values);
  } catch (const std::runtime_error&) {
    key.refuse(first_refused_row(key.values, conversion), fault);
  }
}

void apply_timezone(Compared& key, bool was_text) {
  const Type type = key.values->type();
  if (key.timezone.empty() || !(is_naive(type) || (was_text && is_zoned(type)))) return;
  const auto unit = dynamic_cast<const arrow::TimestampType&>(*type).unit();
  try {
    assume_zone(nulls(1, arrow::timestamp(unit)), key.timezone);
  } catch (const std::runtime_error&) {
    throw Error(ErrorCode::invalid_option,
                "there is no time zone " + in_quotes(key.timezone) +
                    "; give --timezone a name such as Europe/Paris or UTC");
  }
  if (is_zoned(type)) {
    key.values = cast(key.values, arrow::timestamp(unit, key.timezone));
    return;
  }
  convert(
      key, [&](const Chunks& times) { return assume_zone(times, key.timezone); },
      "is skipped or repeated when the clocks change in " + key.timezone +
          "; write the times with their UTC offsets");
}

bool has_distance(const Options& options, Distance::Kind kind) {
  return (options.tolerance && options.tolerance->kind() == kind) ||
         std::ranges::count(options.offset.values, kind, &Distance::kind) != 0;
}

bool is_blank_text(const Compared& key) {
  return key.from_csv && is_text(key.values->type()) &&
         !first_value(key.values, key.spelling.evidence);
}

void type_key(Compared& key) {
  const bool was_text = is_text(value_type(key.values));
  if (was_text) key.lost_zone = parse_text(key) && key.timezone.empty();
  apply_timezone(key, was_text);
}

void reconcile(Compared& key, const Compared& other, const Options& options) {
  const Type type = key.values->type();
  const Type other_type = other.values->type();
  const Place place{.side = key.side, .column = key.name};
  if (is_naive(type) && is_zoned(other_type)) {
    throw Error(ErrorCode::type_mismatch,
                "these times have no zone but the other side's do; name it with --timezone, such "
                "as UTC or Europe/Paris",
                place);
  }
  if (key.lost_zone && options.dates_at && arrow::is_date(other_type->id())) {
    throw Error(ErrorCode::type_mismatch,
                "UTC offsets do not tell the zone in which --dates-at counts; name it with "
                "--timezone",
                place);
  }
  if ((key.from_csv || other.from_csv) && arrow::is_integer(type->id()) &&
      (arrow::is_floating(other_type->id()) || has_distance(options, Distance::Kind::real))) {
    convert(
        key, [](const Chunks& integers) { return cast(integers, arrow::float64()); },
        "is too large to compare exactly with decimals; write both keys, and any distance, as "
        "whole numbers");
  }
}

}  // namespace

void Compared::refuse(std::int64_t row, const std::string& fault) const {
  throw Error(ErrorCode::type_mismatch, in_quotes(show_value(values, row)) + " " + fault,
              {.side = side, .column = name, .row = row});
}

void Compared::doubt(std::int64_t row, const std::string& fault) const {
  spelling.evidence->push_back(row);
  throw Doubt(ErrorCode::type_mismatch, in_quotes(show_value(values, row)) + " " + fault,
              {.side = side, .column = name, .row = row});
}

void align_keys(Compared& left, Compared& right, const Options& options) {
  // A CSV column without values has no type of its own, so it takes one that fits.
  const bool left_blank = is_blank_text(left);
  const bool right_blank = is_blank_text(right);
  left.is_key = right.is_key = true;
  if (!left_blank) type_key(left);
  if (!right_blank) type_key(right);
  if (left_blank || right_blank) {
    const bool by_duration = has_distance(options, Distance::Kind::duration);
    Type type = by_duration ? arrow::timestamp(arrow::TimeUnit::MICRO) : arrow::float64();
    if (left_blank != right_blank) type = (left_blank ? right : left).values->type();
    if (left_blank) left.values = nulls(left.values->length(), type);
    if (right_blank) right.values = nulls(right.values->length(), type);
  }
  reconcile(left, right, options);
  reconcile(right, left, options);
}

void type_revision(Compared& revision) {
  if (is_blank_text(revision)) revision.values = nulls(revision.values->length(), arrow::int64());
  type_key(revision);
}

}  // namespace asofx::cli

#include "cli/text/times.hpp"

#include <atomic>
#include <cstddef>
#include <utility>

#include "cli/text/time_reader.hpp"

namespace asofx::cli {
namespace {

constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

Type type_of(Moment::Kind kind, arrow::TimeUnit::type unit) {
  if (kind == Moment::Kind::time_of_day) return arrow::time64(unit);
  return arrow::timestamp(unit, kind == Moment::Kind::zoned ? "UTC" : "");
}

Parsed parse_in_unit(const Chunks& text, Evidence* evidence, TimeReader reader, Moment::Kind kind,
                     arrow::TimeUnit::type unit) {
  const std::int64_t tick = unit == arrow::TimeUnit::NANO ? 1 : 1000;
  std::atomic<bool> has_utc_offset = false;
  Parsed parsed = parse_cells(
      text, evidence, type_of(kind, unit),
      [&,
       reader = std::move(reader)](std::string_view cell) mutable -> std::optional<std::int64_t> {
        const std::optional<Moment> moment = reader.read(cell);
        std::int64_t ticks = 0;
        if (!moment || moment->kind != kind || moment->nanoseconds % tick != 0 ||
            __builtin_mul_overflow(moment->seconds, kNanosecondsPerSecond / tick, &ticks) ||
            __builtin_add_overflow(ticks, moment->nanoseconds / tick, &ticks)) {
          return std::nullopt;
        }
        if (moment->has_utc_offset && !has_utc_offset) has_utc_offset = true;
        return ticks;
      });
  parsed.has_utc_offset = has_utc_offset;
  return parsed;
}

Parsed parse_with(const Chunks& text, Evidence* evidence, std::int64_t first_row,
                  TimeReader reader) {
  const std::optional<Moment> first = reader.read(trim(show_value(text, first_row)));
  if (!first) return {.row = first_row};
  Parsed parsed = better(
      parse_in_unit(text, evidence, reader, first->kind, arrow::TimeUnit::MICRO),
      [&] { return parse_in_unit(text, evidence, reader, first->kind, arrow::TimeUnit::NANO); });
  if (parsed.values && first->kind == Moment::Kind::date) {
    parsed.values = cast(parsed.values, arrow::date32());
  }
  return parsed;
}

/// The first row that reads differently with the day first and with the month first.
std::optional<std::int64_t> first_doubtful_row(const Chunks& text, Evidence* evidence) {
  TimeReader day_first(DayOrder::day_first);
  TimeReader month_first(DayOrder::month_first);
  return find_cell(text, evidence, [&](std::string_view cell) {
    return day_first.read(cell) != month_first.read(cell);
  });
}

}  // namespace

Parsed parse_times(const Chunks& text, const Spelling& spelling) {
  Evidence* const evidence = spelling.evidence;
  const std::int64_t first_row = first_value(text, evidence).value_or(-1);
  if (first_row < 0) return {};
  if (!spelling.time_format.empty()) {
    Parsed given = parse_with(text, evidence, first_row, TimeReader(spelling.time_format));
    if (given.values || given.row > first_row) return given;
  }
  Parsed plain = parse_with(text, evidence, first_row, TimeReader(DayOrder::unknown));
  if (plain.values || !spelling.time_format.empty()) return plain;

  const Parsed day_first = parse_with(text, evidence, first_row, TimeReader(DayOrder::day_first));
  const Parsed month_first =
      parse_with(text, evidence, first_row, TimeReader(DayOrder::month_first));
  if (day_first.values && month_first.values) {
    if (const auto row = first_doubtful_row(text, evidence))
      return {.row = *row, .ambiguous = true};
  }
  return better(day_first, [&] { return Parsed(month_first); });
}

}  // namespace asofx::cli

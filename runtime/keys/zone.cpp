#include "runtime/keys/zone.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "asofx/error.hpp"
#include "runtime/support/fork.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t kHour = 3600;
constexpr std::int64_t kDay = 24 * kHour;
constexpr int kCycleYears = 400;
constexpr std::int64_t kCycle = 146'097 * kDay;
constexpr std::size_t kLargestFile = 1 << 16;

/// Reads the POSIX rule that ends a TZif file, such as "EST5EDT,M3.2.0,M11.1.0".
class RuleReader {
 public:
  explicit RuleReader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool failed() const { return failed_; }

  bool accept(char expected) {
    const bool found = rest_.starts_with(expected);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  void skip_name() {
    const std::size_t end =
        accept('<') ? rest_.find('>') + 1 : rest_.find_first_of("+-,0123456789");
    rest_.remove_prefix(std::min(end, rest_.size()));
  }

  std::uint16_t number() {
    std::uint16_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    failed_ |= error != std::errc();
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  /// [+-]h[:mm[:ss]], in seconds.
  std::int64_t time() {
    const bool minus = !accept('+') && accept('-');
    std::int64_t seconds = number() * kHour;
    if (accept(':')) seconds += number() * std::int64_t{60};
    if (accept(':')) seconds += number();
    return minus ? -seconds : seconds;
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

/// The local time of a yearly change: "Mmonth.week.weekday", "Jday" or "day", then "/time".
class Yearly {
 public:
  explicit Yearly(RuleReader& reader) : by_week_(reader.accept('M')), julian_(reader.accept('J')) {
    for (std::uint16_t& field : fields_) {
      field = reader.number();
      if (!reader.accept('.')) break;
    }
    if (reader.accept('/')) time_ = reader.time();
  }

  [[nodiscard]] std::int64_t in(chrono::year year) const {
    chrono::sys_days day(year / chrono::January / 1);
    if (by_week_) {
      const chrono::year_month month = year / chrono::month(fields_[0]);
      const chrono::weekday weekday(fields_[2]);
      day = fields_[1] == 5 ? chrono::sys_days(month / weekday[chrono::last])
                            : chrono::sys_days(month / weekday[fields_[1]]);
    } else {
      // Julian days count from 1 and leave out 29 February.
      day += chrono::days(fields_[0] - (julian_ && !(year.is_leap() && fields_[0] >= 60) ? 1 : 0));
    }
    return day.time_since_epoch().count() * kDay + time_;
  }

 private:
  bool by_week_;
  bool julian_;
  std::array<std::uint16_t, 3> fields_{};
  std::int64_t time_ = 2 * kHour;
};

/// "+05:30", "+0530" or "+05".
std::optional<std::int64_t> fixed_offset(std::string_view name) {
  if (name == "UTC" || name == "Z") return 0;
  if (!name.starts_with('+') && !name.starts_with('-')) return std::nullopt;
  const std::string spelled = name.size() == 5 && name.find(':') == std::string_view::npos
                                  ? concat(name.substr(0, 3), ":", name.substr(3))
                                  : std::string(name);
  RuleReader reader(spelled);
  const std::int64_t offset = reader.time();
  return reader.at_end() && !reader.failed() && std::abs(offset) < kDay ? std::optional(offset)
                                                                        : std::nullopt;
}

std::string read_database(std::string_view name) {
  // The name comes from the data, so it must not lead out of the database.
  if (name.find("..") != std::string_view::npos) return {};
  const char* folder = std::getenv("TZDIR");
  std::ifstream file(concat(folder != nullptr ? folder : "/usr/share/zoneinfo", "/", name),
                     std::ios::binary);
  std::string bytes(kLargestFile, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  return bytes;
}

std::int64_t big_endian(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : bytes.substr(at, size))
    value = value << 8 | static_cast<std::uint8_t>(byte);
  return size == 4 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
}

constinit std::mutex zones_lock;
[[maybe_unused]] const bool kForkIsSafe = hold_across_forks<zones_lock>();

}  // namespace

const Zone& Zone::named(std::string_view name) {
  const std::scoped_lock guard(zones_lock);
  static std::map<std::string, Zone, std::less<>> zones;
  const auto found = zones.find(name);
  return found != zones.end() ? found->second : zones.emplace(name, Zone(name)).first->second;
}

Zone::Zone(std::string_view name) {
  if (const std::optional<std::int64_t> offset = fixed_offset(name)) {
    changes_.push_back({INT64_MIN, INT64_MIN, *offset});
  } else if (!read_tzif(read_database(name))) {
    throw Error(
        ErrorCode::type_mismatch,
        concat("the time zone ", quote(name),
               " is not in the system's database; install tzdata, or set TZDIR to its folder"));
  }
}

/// The format is RFC 8536's: a header and data with 32-bit times, the same with 64, then the rule.
bool Zone::read_tzif(std::string_view bytes) {
  constexpr std::size_t kHeader = 44;
  constexpr std::size_t kKindSize = 6;
  std::size_t transitions = 0;
  std::size_t kinds = 0;
  std::string_view data;
  for (const std::size_t time_size : {4U, 8U}) {
    if (bytes.size() < kHeader || !bytes.starts_with("TZif")) return false;
    const auto count = [&](std::size_t field) -> std::size_t {
      return static_cast<std::uint32_t>(big_endian(bytes, 20 + 4 * field, 4));
    };
    transitions = count(3);
    kinds = count(4);
    const std::size_t size = count(0) + count(1) + count(2) * (time_size + 4) +
                             transitions * (time_size + 1) + kinds * kKindSize + count(5);
    if (kinds == 0 || bytes.size() < kHeader + size) return false;
    data = bytes.substr(kHeader, size);
    bytes.remove_prefix(kHeader + size);
  }
  const auto offset_of = [&](std::size_t kind) {
    return big_endian(data, 9 * transitions + kKindSize * std::min(kind, kinds - 1), 4);
  };
  changes_.push_back({INT64_MIN, INT64_MIN, offset_of(0)});
  std::int64_t instant = 0;
  for (std::size_t i = 0; i < transitions; ++i) {
    instant = std::clamp(big_endian(data, 8 * i, 8), -kCycle, kCycle);
    add_change(instant, offset_of(static_cast<std::uint8_t>(data[8 * transitions + i])));
  }
  return bytes.size() >= 2 && extend_by_rule(bytes.substr(1, bytes.size() - 2), instant);
}

bool Zone::extend_by_rule(std::string_view rule, std::int64_t after) {
  if (rule.find(',') == std::string_view::npos) return true;
  RuleReader reader(rule);
  reader.skip_name();
  const std::int64_t standard = -reader.time();
  reader.skip_name();
  std::int64_t summer = standard + kHour;
  if (!reader.accept(',')) {
    summer = -reader.time();
    reader.accept(',');
  }
  const Yearly summer_starts(reader);
  reader.accept(',');
  const Yearly summer_ends(reader);
  if (reader.failed() || !reader.at_end()) return false;

  const chrono::year first =
      chrono::year_month_day(
          chrono::floor<chrono::days>(chrono::sys_seconds(chrono::seconds(after))))
          .year();
  for (chrono::year year = first; year <= first + chrono::years(kCycleYears + 2); ++year) {
    std::array pair{std::pair(summer_starts.in(year)-standard, summer),
                    std::pair(summer_ends.in(year)-summer, standard)};
    if (pair[1] < pair[0]) std::swap(pair[0], pair[1]);
    for (const auto& [instant, offset] : pair) {
      if (instant > after) add_change(instant, offset);
    }
  }
  cycle_start_ = after + 366 * kDay;
  return true;
}

void Zone::add_change(std::int64_t instant, std::int64_t offset) {
  changes_.push_back({instant, instant + std::max(offset, changes_.back().offset), offset});
}

std::int64_t Zone::offset_at_local(std::int64_t local) const {
  if (local > cycle_start_) local = cycle_start_ + (local - cycle_start_) % kCycle;
  return std::prev(std::ranges::upper_bound(changes_, local, {}, &Change::local))->offset;
}

std::int64_t Zone::offset_at(std::int64_t instant) const {
  if (instant > cycle_start_) instant = cycle_start_ + (instant - cycle_start_) % kCycle;
  return std::prev(std::ranges::upper_bound(changes_, instant, {}, &Change::instant))->offset;
}

}  // namespace asofx::detail

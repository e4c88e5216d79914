// The input is lines of "NAME=VALUE", with tabs between several values. NAME is an option of a join
// or of a window, or any other text, whose first byte then picks one.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "asofx/asofx.hpp"
#include "asofx/window.hpp"
#include "differential/judge.hpp"

namespace asofx::testing {
namespace {

using Texts = std::vector<std::string>;

Texts split(std::string_view text, char separator) {
  Texts parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

/// Whether `call` returns. It may only throw an `Error`.
bool accepts(const std::function<void()>& call) {
  try {
    call();
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<Texts> spelled(const Options& options) {
  std::vector<Texts> all;
  for (const OptionInfo& info : option_list()) all.push_back(get_option(options, info.name));
  return all;
}

/// A distance remembers its text, so this builds the same one from numbers, which has to be
/// spelled.
void require_respelled(const Distance& distance) {
  const auto parts = [](const Distance& of) {
    return std::tuple(of.kind(), of.negative(), of.whole(), of.nanoseconds());
  };
  const std::int64_t sign = distance.negative() ? -1 : 1;
  if (distance.kind() == Distance::Kind::real) {
    const Distance again(Distance(distance.real()).text());
    // A whole number is read as an integer, which saturates.
    const auto whole = static_cast<double>(again.whole());
    require(again.real() + (again.negative() ? -whole : whole) == distance.real() ||
                std::isnan(distance.real()),
            "a real number survives its text");
  } else if (distance.kind() == Distance::Kind::duration && distance.whole() < 9'000'000'000) {
    const std::chrono::nanoseconds exact(
        sign *
        static_cast<std::int64_t>(distance.whole() * 1'000'000'000 + distance.nanoseconds()));
    require(parts(Distance(Distance(exact).text())) == parts(distance),
            "a duration survives its text");
  }
}

void set_and_round_trip(Options& options, std::string_view name, const Texts& values) {
  const std::vector<Texts> before = spelled(options);
  if (!accepts([&] { set_option(options, name, values); })) {
    require(spelled(options) == before, "a refused value changes no option");
    return;
  }
  const Texts written = get_option(options, name);
  Options copy;
  set_option(copy, name, written);
  require(get_option(copy, name) == written, "an option survives its text");
  if (copy.tolerance) require_respelled(*copy.tolerance);
  std::ranges::for_each(copy.offset.values, require_respelled);
}

std::string_view option_for(std::string_view name, std::span<const OptionInfo> list) {
  if (name.size() != 1) return name;
  return list[static_cast<std::uint8_t>(name[0]) % list.size()].name;
}

/// Whatever was accepted must be safe to run, on keys of each kind.
void run(Options options, const Window& extent, Options window_options) {
  static constexpr std::array<std::int64_t, 4> kKeys{INT64_MIN, 0, 5, INT64_MAX};
  static constexpr std::array kReals{-1e300, 0.0, 0.5, 1e300};
  static constexpr std::size_t kMostRowsFound = 50;  // Keeps a run short.
  if (!accepts([&] { validate(options); }) || rows_found(options) > kMostRowsFound) return;
  for (const Column& keys :
       {Column(kKeys), Column(kReals), Column::view("tsm:", 2, {nullptr, kKeys.data() + 1})}) {
    const Table table({{"t", keys}, {"v", keys}});
    options.on = window_options.on = "t";
    accepts([&] { join(table, table, options); });
    accepts([&] { window(table, table, extent, window_options); });
  }
}

void check_settings(std::string_view text) {
  Options options;
  Options window_options;
  Window extent{.row_range = true};
  for (const std::string& line : split(text, '\n')) {
    const std::size_t equals = line.find('=');
    const std::string name = line.substr(0, equals);
    const Texts values =
        equals == std::string::npos ? Texts() : split(line.substr(equals + 1), '\t');
    set_and_round_trip(options, option_for(name, option_list()), values);
    accepts([&] {
      set_window_option(extent, window_options, option_for(name, window_option_list()), values);
    });
  }
  run(options, extent, window_options);
}

}  // namespace
}  // namespace asofx::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  asofx::testing::check_settings({reinterpret_cast<const char*>(data), size});
  return 0;
}

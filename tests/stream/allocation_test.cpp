#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "allocation/failing.hpp"
#include "asofx/asofx.hpp"
#include "differential/case.hpp"
#include "differential/dice.hpp"
#include "differential/generate.hpp"
#include "stream/check.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

/// The allocations of 30,000 right rows and a third as many left ones, after twice as many to warm
/// up.
std::int64_t allocations_once_warm(Options options) {
  constexpr std::int64_t kRows = 30'000;
  constexpr std::array<std::string_view, 5> kNames{"a", "bb", "",
                                                   "a name too long for a small string", "ccc"};
  options.on = "t";
  options.by = {"name"};
  options.add = {Added::right_row, Added::age};
  Stream stream(options, {.ordered = true});
  const Table columns({{"t", std::vector<std::int64_t>()},
                       {"name", std::vector<std::string>()},
                       {"note", std::vector<std::string>()},
                       {"now", std::vector<std::int64_t>()}});
  stream.push_left(columns);
  stream.push_right(columns);
  Dice dice(1);
  std::int64_t warm = 0;
  std::int64_t matched = 0;
  for (std::int64_t now = 0; now < 3 * kRows; ++now) {
    if (now % 999 == 0) dice = Dice(1);  // Or ever longer waits would raise the working size.
    if (now == 2 * kRows) warm = allocations_made();
    const Value note = dice.one_in(9) ? Value(std::nullopt) : Value(dice.pick_from(kNames));
    const std::array<Value, 4> row{now, dice.pick_from(kNames), note, now};
    stream.push_right(row);
    if (now % 3 == 0) stream.push_left(row);
    stream.advance(now + 1);
    for (std::span<const Value> out = stream.take_row(); !out.empty(); out = stream.take_row())
      matched += out.back().format() != "n" ? 1 : 0;
  }
  const std::int64_t made = allocations_made() - warm;
  EXPECT_GT(warm, 0);
  EXPECT_GT(matched, kRows * 9 / 10);
  return made;
}

TEST(StreamAllocation, SingleRowsMakeNoneOnceWarm) {
  EXPECT_EQ(allocations_once_warm({}), 0);
  EXPECT_EQ(allocations_once_warm({.tolerance = 100}), 0);
  EXPECT_EQ(allocations_once_warm({.direction = Direction::forward, .allow_exact_matches = false}),
            0);
  EXPECT_EQ(allocations_once_warm({.direction = Direction::nearest, .allow_exact_matches = false}),
            0);
  EXPECT_EQ(allocations_once_warm({.n_prev = 3}), 0);
  EXPECT_EQ(allocations_once_warm({.available_on = "now", .revision = "now"}), 0);
  EXPECT_EQ(allocations_once_warm({.skip_nulls = {"note"}, .offset = {-5, 5}}), 0);
}

/// Every call of a feed loses its first allocation, in the next feed its second, and so on. Each is
/// then made again, on the same stream.
TEST(StreamAllocation, AFailureLeavesTheStreamAsItWas) {
  for_all_dice(3, [](Dice& dice) {
    const Case join = generate_case(
        dice, {.fewest_rows = 4, .most_rows = 10, .one_faulty_in = 100, .one_option_in = 5});
    fail_each_allocation([&](const Attempt& attempt) {
      Dice choices(join.seed);
      check_stream(join, choices, [&](const std::function<void()>& call) {
        if (!attempt(call)) call();
      });
    });
  });
}

}  // namespace
}  // namespace asofx::testing

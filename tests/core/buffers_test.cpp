// Whole calls on Arrow buffers of every type: sound, damaged, and next to pages that fault.

#include <gtest/gtest.h>

#include <vector>

#include "differential/case.hpp"
#include "differential/compare.hpp"
#include "differential/compare_arrow.hpp"
#include "differential/dice.hpp"
#include "differential/producer.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

class GuardPageProperty : public ::testing::TestWithParam<bool> {
  GuardPages guard_{GetParam()};
};

TEST_P(GuardPageProperty, EveryStrategyStaysWithinItsBuffers) {
  for_all_cases(150, {.most_rows = 200}, [](const Case& join) { check_match(join); });
}

TEST_P(GuardPageProperty, JoinsStayWithinTheirBuffers) {
  for_all_cases(200, {.most_rows = 100, .one_option_in = 6}, check_join);
}

TEST_P(GuardPageProperty, ColumnsOfAnyTypeKeepTheirValues) {
  for_all_dice(500, [](Dice& dice) { check_any_column(dice, 0); });
}

TEST_P(GuardPageProperty, DamagedColumnsAreRefusedOrSafe) {
  for_all_dice(1'500, [](Dice& dice) { check_any_column(dice, dice.pick({3U, 8U, 20U})); });
}

INSTANTIATE_TEST_SUITE_P(Buffers, GuardPageProperty, ::testing::Bool(), [](const auto& at_end) {
  return at_end.param ? "ending_at_one" : "starting_at_one";
});

TEST(GuardPageDeathTest, EndsAReadPastABuffer) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const GuardPages guard(true);
  const Buffer buffer = buffer_of(std::vector<char>(5));
  const auto* bytes = static_cast<const volatile char*>(buffer.get());
  EXPECT_EQ(char{bytes[4]}, 0);
  EXPECT_DEATH(static_cast<void>(char{bytes[5]}), "");
}

}  // namespace
}  // namespace asofx::testing

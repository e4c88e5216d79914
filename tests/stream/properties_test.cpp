#include <gtest/gtest.h>

#include <map>

#include "differential/case.hpp"
#include "differential/dice.hpp"
#include "differential/generate.hpp"
#include "stream/check.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

void check(const Case& join) {
  Dice dice(join.seed);
  check_stream(join, dice);
}

TEST(StreamProperty, PlainJoins) { for_all_cases(500, {.most_rows = 80}, check); }

TEST(StreamProperty, EveryOption) {
  for_all_cases(1'000, {.most_rows = 60, .one_option_in = 3}, check);
}

TEST(StreamProperty, TwoClocks) {
  for_all_cases(400, {.most_rows = 60, .one_option_in = 4, .two_clocks = true}, check);
}

/// Long enough for right rows to be dropped without a checkpoint.
TEST(StreamProperty, LongFeeds) {
  for_all_cases(12,
                {.balance = Balance::sparse_left,
                 .fewest_rows = 2'500,
                 .most_rows = 5'000,
                 .one_faulty_in = 100,
                 .default_sizes = true,
                 .one_option_in = 5},
                check);
  for_all_cases(8, {.fewest_rows = 2'000, .most_rows = 4'000, .one_faulty_in = 100}, check);
}

TEST(StreamProperty, MostCasesHaveMatchesAndSomeAreRefused) {
  constexpr int kCases = 200;
  std::map<Outcome, int> outcomes;
  Dice dice(1);
  for (int i = 0; i < kCases; ++i)
    ++outcomes[check_stream(generate_case(dice, {.most_rows = 60, .one_option_in = 3}), dice)];
  EXPECT_GT(outcomes[Outcome::matches], kCases / 3);
  EXPECT_GT(outcomes[Outcome::refused], kCases / 20);
}

}  // namespace
}  // namespace asofx::testing

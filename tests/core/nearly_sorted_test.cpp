#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/compare.hpp"
#include "examples.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

/// Moves a few stretches of rows, and with `skip_null_keys` takes the keys of a few others.
void disturb(reference::Table& side, bool skip_null_keys, Dice& dice) {
  if (side.rows() == 0) return;
  std::vector<std::size_t> rows(side.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const auto some_rows = [&] {
    const std::int64_t first = dice.between(0, std::ssize(rows) - 1);
    return std::array{first, std::min(first + dice.between(1, 3), std::ssize(rows))};
  };
  for (std::size_t moves = dice.below(3); moves > 0; --moves) {
    const auto [first, end] = some_rows();
    const auto to = rows.begin() + dice.between(0, std::ssize(rows));
    if (to < rows.begin() + first) std::rotate(to, rows.begin() + first, rows.begin() + end);
    if (to > rows.begin() + end) std::rotate(rows.begin() + first, rows.begin() + end, to);
  }
  side = rows_of(side, rows);
  for (std::size_t gaps = skip_null_keys ? dice.below(3) : 0; gaps > 0; --gaps) {
    const auto [first, end] = some_rows();
    std::fill(side.on.cells.begin() + first, side.on.cells.begin() + end, reference::Cell());
  }
}

Case nearly_sorted_case(Dice& dice) {
  Case join = generate_case(dice, {.order = Order::sorted, .one_option_in = dice.pick({0U, 12U})});
  join.rules.skip_null_keys |= dice.one_in(2);
  disturb(join.left, join.rules.skip_null_keys, dice);
  disturb(join.right, join.rules.skip_null_keys, dice);
  return join;
}

TEST(NearlySortedProperty, MatchAgreesWithTheReference) {
  for_all_dice(1'500, [](Dice& dice) {
    check_match(nearly_sorted_case(dice), std::array{Strategy::automatic});
  });
}

TEST(NearlySortedProperty, JoinAgreesWithTheReference) {
  for_all_dice(500, [](Dice& dice) { check_join(nearly_sorted_case(dice)); });
}

TEST(NearlySorted, TheReportDoesNotClaimKeyOrder) {
  const Keys left(Numbers{25, 25, 45}, {Column(Numbers{1, 2, 1})});
  const Keys right(Numbers{10, 30, 40, 20}, {Column(Numbers{1, 2, 1, 2})});
  Report report;
  EXPECT_EQ(listed(match(left, right, {}, &report)), (Numbers{0, 3, 2}));
  EXPECT_TRUE(report.strategy == Strategy::sort);
}

}  // namespace
}  // namespace asofx::testing

// Inputs on which one thread would have all the work, unless a step is split in another way.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "asofx/asofx.hpp"
#include "differential/compare.hpp"
#include "examples.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

TEST(SharedWorkProperty, PartitionsEntitiesOfFewRows) {
  for_all_cases(
      200, {.order = Order::shuffled, .by_columns = 1, .entities = 120},
      [](const Case& join) { check_match(join, std::array{Strategy::sort, Strategy::sort_left}); });
}

TEST(SharedWorkProperty, SettlesOneLongRunOfTheLeft) {
  for_all_cases(200, {.balance = Balance::sparse_right, .by_columns = 0},
                [](const Case& join) { check_match(join, std::array{Strategy::sort_left}); });
}

/// Both sides hold each entity once, in different orders. The tables outgrow the cache.
TEST(SharedWork, TasksGrowTheEntityTablesTogether) {
  constexpr std::int64_t kEntities = 100'000;
  const auto scattered = [](std::int64_t row) { return row * 7'919 % kEntities; };
  std::array<Numbers, 2> numbers;
  std::array<Texts, 2> names;
  for (std::int64_t row = 0; row < kEntities; ++row) {
    for (const int side : {0, 1}) {
      numbers[side].push_back(side == 0 ? scattered(row) : row);
      names[side].push_back("a long name, " + std::to_string(numbers[side].back()));
    }
  }
  const Numbers keys(kEntities, 1);
  const Options options{.threads = 4, .task_rows = 1'000};
  EXPECT_EQ(listed(match(Keys(keys, {numbers[0]}), Keys(keys, {numbers[1]}), options)), numbers[0]);
  EXPECT_EQ(listed(match(Keys(keys, {names[0]}), Keys(keys, {names[1]}), options)), numbers[0]);
}

/// Row r has revision r % 10 and is available at 999 - r.
TEST(SharedWork, TasksOrderOneKeysRevisionsTogether) {
  Numbers revisions;
  Numbers times;
  for (std::int64_t row = 0; row < 1'000; ++row) {
    revisions.push_back(row % 10);
    times.push_back(999 - row);
  }
  Keys right(Numbers(1'000, 0));
  right.revision = Column(revisions);
  right.available_on = Column(times);
  const Index index(right, {.threads = 4, .task_rows = 20});
  EXPECT_TRUE(index.is_consistent());
  EXPECT_EQ(listed(match(Keys(Numbers{0, 9, 10, 505, 2'000}), index)),
            (Numbers{999, 999, 989, 499, 9}));
}

}  // namespace
}  // namespace asofx::testing

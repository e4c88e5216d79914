#include "runtime/join/arrangement.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <numeric>

#include "examples.hpp"

namespace asofx::testing {
namespace {

/// The rows of these keys in the order of their arrangement; empty if they have none.
Numbers arranged_rows(const Column& keys, std::int64_t present) {
  const Options options;
  detail::Scheduler scheduler(options, keys.size());
  const detail::KeyReader reader(keys.data(), {"l", Side::right, "key"}, {}, NullKeys::skip,
                                 scheduler.kernels());
  const auto arrangement = detail::Arrangement::find(reader, scheduler);
  if (!arrangement) return {};
  Numbers rows(static_cast<std::size_t>(present));
  std::iota(rows.begin(), rows.end(), 0);
  arrangement->rows_at(scheduler.kernels(), rows.data(), present, rows.data());
  return rows;
}

TEST(Arrangement, OrdersLateRowsStablyWithoutNullKeys) {
  const Column keys = column_of("l", Numbers{10, 0, 30, 40, 20, 50, 40}, 0b1111101);
  EXPECT_EQ(arranged_rows(keys, 6), (Numbers{0, 4, 2, 3, 6, 5}));
}

TEST(Arrangement, LeavesManyLateRowsToTheSort) {
  Numbers keys(100);
  std::iota(keys.rbegin(), keys.rend(), 0);
  EXPECT_EQ(arranged_rows(keys, 100), Numbers());
}

}  // namespace
}  // namespace asofx::testing

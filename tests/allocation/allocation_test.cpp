#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "allocation/c_verbs.hpp"
#include "allocation/failing.hpp"
#include "asofx/asofx.hpp"
#include "differential/consumer.hpp"
#include "differential/judge.hpp"
#include "support/verbs.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Enough entities that their table grows.
constexpr std::int64_t kRows = 100;

void expect_failures_survived(const std::vector<Verb>& verbs, const Options& execution) {
  for (const Verb& verb : verbs) {
    const std::vector<std::string> expected = consume(verb.run(execution));
    const auto trial = [&](const Attempt& attempt) {
      std::optional<Table> result;
      if (attempt([&] { result = verb.run(execution); }))
        require(consume(*result) == expected, "a call that returns gives the usual result");
    };
    EXPECT_NO_THROW(EXPECT_GT(fail_each_allocation(trial).count, 0)) << verb.name;
  }
}

TEST(FailedAllocation, InASerialVerb) {
  expect_failures_survived(sample_verbs(kRows), in_small_tasks(1));
}

TEST(FailedAllocation, InAParallelVerb) {
  expect_failures_survived(sample_verbs(kRows), in_small_tasks(2));
}

TEST(FailedAllocation, ThroughC) {
  for (const int threads : {1, 0})
    expect_failures_survived(sample_c_verbs(kRows / 4), in_small_tasks(threads));
}

TEST(FailedAllocation, OfHugePages) {
  Numbers keys(140'000);
  std::iota(keys.rbegin(), keys.rend(), 0);
  const Numbers few{0, 139'999};
  const Failures failures = fail_each_allocation([&](const Attempt& attempt) {
    std::optional<Rows> rows;
    if (attempt([&] { rows = match(few, Index(keys)); }))
      require((*rows)[0] == 139'999 && (*rows)[1] == 0, "the rows are found");
  });
  EXPECT_GE(failures.largest_bytes, std::size_t{2} << 20U);
}

TEST(FailedAllocation, LeavesAMergerAsItWas) {
  const Table first({{"t", Numbers{1, 2, 3}}, {"v", std::vector<std::string>{"a", "b", "c"}}});
  const Table second({{"t", Numbers{3, 9}}, {"v", std::vector<std::string>{"d", "e"}}});
  AsofMerger started({.on = "t", .n_prev = {1}});
  started.merge(Numbers{2}, Group{first});
  const auto go_on = [](AsofMerger merger) {
    return consume(merger.merge(
        Numbers{10}, Group{Table({{"t", Numbers()}, {"v", std::vector<std::string>()}})}));
  };
  AsofMerger finished = started;
  finished.merge(Numbers{4}, Group{second});
  ASSERT_NE(go_on(started), go_on(finished));
  fail_each_allocation([&](const Attempt& attempt) {
    AsofMerger merger = started;
    const bool merged = attempt([&] { merger.merge(Numbers{4}, Group{second}); });
    require(go_on(merger) == go_on(merged ? finished : started),
            "a call counts whole or not at all");
  });
}

TEST(FailedAllocation, LetsAnExportedStreamBeAskedAgain) {
  const Table table = sample_sides(10, true).right;
  const std::vector<std::string> expected = consume(table);
  fail_each_allocation([&](const Attempt& attempt) {
    ArrowArrayStream stream{};
    table.to_arrow(&stream);
    ArrowArray batch{};
    int status = 0;
    attempt([&] { status = stream.get_next(&stream, &batch); });
    require((status == 0) == (batch.release != nullptr), "only a success gives a batch");
    const std::int64_t given = status == 0 ? batch.length : 0;
    if (status == 0) batch.release(&batch);
    require(std::ranges::equal(consume(stream), std::span(expected).subspan(given)),
            "no row is lost");
  });
}

TEST(FailingAllocator, SeesALeak) {
  std::vector<std::unique_ptr<int>> lost;
  lost.reserve(100);
  const auto leaky = [&](const Attempt& attempt) {
    attempt([&] {
      lost.push_back(std::make_unique<int>());
      lost.back() = std::make_unique<int>();
      lost.pop_back();
    });
  };
  EXPECT_THROW(fail_each_allocation(leaky), Disagreement);
}

TEST(Allocation, FindMakesNone) {
  using namespace std::chrono_literals;
  const std::string name = "a name too long for any small-string buffer";
  Keys right(std::vector{10s, 20s, 20s, 30s},
             {std::vector<std::string>(4, name), std::vector<std::int32_t>(4, 7)});
  const std::int64_t before_building = allocations_made();
  const Index plain(right);
  ASSERT_GT(allocations_made(), before_building);
  right.available_on = std::vector{10'000ms, 20'000ms, 25'000ms, 30'000ms};
  right.revision = Numbers{0, 0, 1, 0};
  right.skip_nulls = {std::vector{1.0, 2.0, 3.0, 4.0}};
  const Index history(right, {.null_keys = NullKeys::skip});

  const auto expect = [&](std::int64_t row, const Index& index, const Value& key,
                          const Options& options, const Value* known_at = nullptr) {
    const std::int64_t before = allocations_made();
    const std::int64_t found = index.find(key, {name, 7}, options, known_at);
    EXPECT_EQ(allocations_made(), before) << row;
    EXPECT_EQ(found, row);
  };
  const Value later = 26s;
  expect(2, plain, 22s, {});
  expect(-1, plain, 22'500ms, {.tolerance = "2s"});
  expect(3, plain, 25s, {.direction = Direction::nearest, .ties = Ties::forward});
  expect(1, plain, 19s, {.duplicates = Duplicates::first, .offset = "1000000001ns"});
  expect(0, plain, 20s, {.allow_exact_matches = false, .instruction_set = "portable"});
  expect(1, history, 22s, {.duplicates = Duplicates::error});
  expect(2, history, 15s, {.direction = Direction::forward}, &later);
  expect(-1, history, std::nullopt, {});
}

}  // namespace
}  // namespace asofx::testing

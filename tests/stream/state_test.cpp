// What a stream holds on a long feed, and its limit.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "asofx/asofx.hpp"
#include "core/examples.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using asofx::Stream;

constexpr std::int64_t kBatchRows = 500;

/// Gives a row's key, or its entity, from its time of arrival.
using Rule = std::function<std::int64_t(std::int64_t)>;

std::int64_t same(std::int64_t now) { return now; }
std::int64_t one_of_ten(std::int64_t now) { return now * now % 101 % 10; }

Table arrivals(std::int64_t begin, std::int64_t end, const Rule& key, const Rule& entity) {
  Numbers times(static_cast<std::size_t>(end - begin));
  std::iota(times.begin(), times.end(), begin);
  Numbers keys;
  Texts names;
  for (const std::int64_t now : times) {
    keys.push_back(key(now));
    names.push_back(std::to_string(entity(now)));
  }
  return Table({{"t", std::move(keys)}, {"name", names}, {"now", std::move(times)}});
}

/// The most rows held at once, over a feed whose matches must be `join`'s.
std::int64_t most_held(Options options, std::int64_t rows, const Rule& right_key,
                       const Rule& entity) {
  options.on = "t";
  options.by = {"name"};
  options.add = {Added::right_row};
  const Table expected =
      join(arrivals(0, rows, same, entity), arrivals(0, rows, right_key, entity), options);
  Stream stream(options, {.ordered = true});
  std::int64_t most = 0;
  std::int64_t taken = 0;
  std::int64_t wrong = 0;
  for (std::int64_t now = 0; now < rows; now += kBatchRows) {
    stream.push_right(arrivals(now, now + kBatchRows, right_key, entity));
    stream.push_left(arrivals(now, now + kBatchRows, same, entity));
    most = std::max(most, stream.stats().left.held + stream.stats().rights[0].held);
    if (now + kBatchRows == rows) stream.finish();
    const Table part = stream.take();
    const auto& [name, found] = part.columns().back();
    for (std::int64_t row = 0; row < part.rows(); ++row)
      wrong += found.at<std::int64_t>(row) == expected[name].at<std::int64_t>(taken++) ? 0 : 1;
  }
  EXPECT_EQ(taken, rows);
  EXPECT_EQ(wrong, 0);
  return most;
}

constexpr std::int64_t kLongFeed = 60'000;
constexpr std::int64_t kFewHeld = 6'000;

TEST(StreamState, StaysSmallOnALongFeed) {
  for (const Options& options : std::vector<Options>{{},
                                                     {.n_prev = 3},
                                                     {.direction = Direction::forward},
                                                     {.direction = Direction::nearest},
                                                     {.offset = {-50, 50}},
                                                     {.duplicates = Duplicates::first},
                                                     {.available_on = "now"}}) {
    EXPECT_LT(most_held(options, kLongFeed, same, one_of_ten), kFewHeld);
  }
}

TEST(StreamState, KeepsOneVersionOfAKeyThatIsRevisedForEver) {
  const auto first = [](std::int64_t /*now*/) { return 0; };
  const auto ahead = [](std::int64_t /*now*/) { return 2 * kLongFeed; };
  Options options{.available_on = "now"};
  EXPECT_LT(most_held(options, kLongFeed, first, one_of_ten), kFewHeld);
  options.revision = "now";
  EXPECT_LT(most_held(options, kLongFeed, first, one_of_ten), kFewHeld);
  options.direction = Direction::forward;
  EXPECT_LT(most_held(options, kLongFeed, ahead, one_of_ten), kFewHeld);
}

/// There are enough of them to be forgotten twice, and some that stay. Dead rows may be as many
/// as the entities known.
TEST(StreamState, ForgetsEntitiesThatComeAndGo) {
  const auto passing = [](std::int64_t now) { return now % 7 == 0 ? -1 : now * 4 / 5; };
  for (const Direction direction : {Direction::backward, Direction::nearest}) {
    const Options options{.direction = direction, .tolerance = 10, .allow_exact_matches = false};
    EXPECT_LT(most_held(options, 220'000, same, passing), 70'000);
  }
}

TEST(StreamLimit, CountsOnlyRowsThatCanStillMatch) {
  constexpr std::int64_t kLimit = 5'000;
  Stream stream({.on = "t", .by = {"name"}}, {.ordered = true, .max_state_bytes = kLimit});
  for (std::int64_t now = 0; now < 2'000; now += 10) {
    stream.push_right(arrivals(now, now + 10, same, one_of_ten));
    stream.push_left(arrivals(now, now + 10, same, one_of_ten));
    ASSERT_LE(stream.stats().state_bytes, kLimit);
    stream.take();
  }
}

TEST(StreamLimit, RefusesABatchUntilThereIsRoom) {
  Stream stream({.on = "t"}, {.ordered = true, .max_state_bytes = 12'000});
  stream.push_left(arrivals(0, 0, same, same));
  stream.push_right(arrivals(0, 100, same, same));
  const auto push = [&] { stream.push_right(arrivals(100, 200, same, same)); };
  EXPECT_TRUE(refuses(push, ErrorCode::state_limit, {.side = Side::right},
                      {"max_state_bytes=12000", "100 right rows"}));
  stream.advance_left(100);
  push();
  EXPECT_EQ(stream.stats().rights[0].rows, 200);
}

TEST(StreamState, TheLeftsWatermarkCountsBeforeItsFirstBatch) {
  Stream stream({.on = "t", .offset = -3});
  stream.push_right(arrivals(0, 100, same, same));
  stream.advance_left(90);
  stream = Stream::restore(stream.save());
  EXPECT_LE(stream.stats().rights[0].held, 15);
  stream.push_left(arrivals(90, 91, same, same));
  stream.finish();
  EXPECT_EQ(stream.take()["now_right"].at<std::int64_t>(0), 87);
}

TEST(StreamLimit, CannotBeLoweredBelowWhatIsHeld) {
  Stream stream({.on = "t"});
  stream.push_right(arrivals(0, 100, same, same));
  stream.push_left(arrivals(0, 100, same, same));
  const std::int64_t held = stream.stats().state_bytes;
  EXPECT_TRUE(refuses([&] { stream.set_max_state_bytes(held - 1); }, ErrorCode::state_limit));
  stream.set_max_state_bytes(held);
  stream = Stream::restore(stream.save());
  stream.finish();
  EXPECT_EQ(stream.take().rows(), 100);
}

}  // namespace
}  // namespace asofx::testing

// When rows come, and what is refused.

#include "core/examples.hpp"

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using asofx::Stream;

using namespace std::chrono_literals;

Table keys(Numbers values) { return Table({{"t", std::move(values)}}); }

TEST(StreamColumns, AgeHasNoTypeWhileAKeyHasNone) {
  Stream stream({.on = "t", .null_keys = NullKeys::skip, .add = {Added::age}});
  stream.push_left(Table({{"t", std::vector{5s}}}));
  stream.push_right(Table({{"t", Column::view("n", 1, {})}}));
  EXPECT_EQ(stream.take()["age"].format(), "n");
  stream.push_right(Table({{"t", std::vector{4'500ms}}}));
  stream.finish();
  EXPECT_EQ(stream.take()["age"].at<std::chrono::milliseconds>(0), 500ms);
}

/// The least watermark of the right at which a left row at 100 comes; -1 if none up to 200 will do.
std::int64_t watermark_needed(Options options, Numbers right) {
  options.on = "t";
  Stream stream(options);
  stream.push_left(keys({100}));
  stream.push_right(Table({{"t", right}, {"known", Numbers(right.size(), 0)}}));
  for (std::int64_t watermark = 0; watermark <= 200; ++watermark) {
    stream.advance_right(watermark);
    const bool waits = stream.waiting_for() == 0U;
    EXPECT_EQ(stream.take().rows(), waits ? 0 : 1);
    if (!waits) return watermark;
  }
  stream.finish_right();
  EXPECT_EQ(stream.take().rows(), 1);
  return -1;
}

TEST(StreamTiming, ARowComesOnceNoLaterRowCanChangeIt) {
  constexpr Direction kForward = Direction::forward;
  constexpr Direction kNearest = Direction::nearest;
  EXPECT_EQ(watermark_needed({}, {90}), 101);
  EXPECT_EQ(watermark_needed({.allow_exact_matches = false}, {90}), 100);
  EXPECT_EQ(watermark_needed({.n_prev = 2}, {90}), 101);
  EXPECT_EQ(watermark_needed({.direction = kForward}, {120}), 120);
  EXPECT_EQ(watermark_needed({.direction = kForward, .duplicates = Duplicates::last}, {120}), 121);
  EXPECT_EQ(watermark_needed({.direction = kForward}, {90}), -1);
  EXPECT_EQ(watermark_needed({.direction = kForward, .tolerance = 5}, {120}), 106);
  EXPECT_EQ(watermark_needed({.direction = kNearest}, {90}), 110);
  EXPECT_EQ(watermark_needed({.direction = kNearest, .ties = Ties::forward}, {90}), 111);
  EXPECT_EQ(watermark_needed({.direction = kNearest, .ties = Ties::error}, {90}), 111);
  EXPECT_EQ(watermark_needed({.direction = kNearest}, {90, 104}), 104);
  EXPECT_EQ(watermark_needed({.direction = kNearest, .tolerance = 3}, {90}), 104);
  EXPECT_EQ(watermark_needed({.available_on = "known"}, {90}), 101);
  EXPECT_EQ(watermark_needed({.available_on = "known", .direction = kForward}, {150}), 101);
  EXPECT_EQ(watermark_needed({.offset = -30}, {50}), 71);
  EXPECT_EQ(watermark_needed({.offset = 30}, {90, 150}), 131);
  EXPECT_EQ(watermark_needed({.offset = 30}, {90}), -1);
  EXPECT_EQ(watermark_needed({.offset = 30, .past_end = PastEnd::match}, {90}), 131);
}

TEST(StreamTiming, AFinerWatermarkRoundsUp) {
  Stream stream({.on = "t"});
  stream.advance(10'001ms);
  stream.push_left(Table({{"t", std::vector{11s}}}));
  stream.push_right(Table({{"t", std::vector{11s}}}));
  EXPECT_TRUE(
      refuses([&] { stream.push_left(Table({{"t", std::vector{10s}}})); }, ErrorCode::late_row));
  stream.advance(11'000ms);
  EXPECT_EQ(stream.take().rows(), 0);
  stream.advance(11'001ms);
  EXPECT_EQ(stream.take().rows(), 1);
}

TEST(StreamTiming, NamesTheTableThatARowWaitsFor) {
  Stream stream(std::vector<Options>{{.on = "t"}, {.on = "t"}});
  EXPECT_EQ(stream.waiting_for(), std::nullopt);
  stream.push_left(keys({5}));
  EXPECT_EQ(stream.waiting_for(), 0U);
  EXPECT_TRUE(stream.take().columns().empty());
  stream.push_right(keys({}), 0);
  stream.advance_right(6, 0);
  EXPECT_EQ(stream.waiting_for(), 1U);
  stream.finish();
  EXPECT_TRUE(refuses([&] { stream.take(); }, ErrorCode::missing_column, {.side = Side::right}));
}

TEST(StreamLateRows, AreCountedAndKeepTheirNumbers) {
  Stream stream({.on = "t", .add = {Added::right_row}},
                {.ordered = true, .late_rows = LateRows::count});
  stream.push_right(keys({10, 30, 20, 40}));
  stream.push_left(keys({25, 15, 45}));
  stream.finish();
  const Table rows = stream.take();
  EXPECT_EQ(shown(rows["t"]), "25 45");
  EXPECT_EQ(shown(rows["right_row"]), "0 3");
  EXPECT_EQ(stream.stats().left.late, 1);
  EXPECT_EQ(stream.stats().rights[0].late, 1);
  EXPECT_EQ(stream.stats().rights[0].matched, 2);
}

TEST(StreamRows, CarryBooleansAndNulls) {
  const std::uint8_t yes = 1;
  Stream stream({.on = "t"}, {.ordered = true});
  stream.push_left(keys({}));
  stream.push_right(Table({{"t", Numbers()}, {"flag", Column::view("b", 0, {nullptr, &yes})}}));
  for (std::int64_t key = 0; key < 30; ++key) {
    const bool flag = key % 3 == 0;
    stream.push_right(std::array{Value(key), key == 20 ? std::nullopt : Value("b", &flag, 1)});
    stream.push_left(std::array{Value(key)});
    stream.advance(key + 1);
    const Value found = stream.take_row()[1];
    EXPECT_EQ(found.format(), key == 20 ? "n" : "b");
    EXPECT_EQ(*static_cast<const bool*>(found.bytes()), flag);
    static_cast<void>(stream.save());
  }
}

/// Three rows of each input have come, of which some are gone again.
class StreamRefusal : public ::testing::Test {
 protected:
  static Table batch(Column times, Column names) {
    return Table({{"t", std::move(times)}, {"name", std::move(names)}});
  }

  StreamRefusal() {
    stream_.push_right(batch(Numbers{1, 2, 30}, Texts{"a", "a", "b"}));
    stream_.push_left(batch(Numbers{5, 6, 40}, Texts{"a", "b", "b"}));
    stream_.advance(20);
    stream_.take();
  }

  /// The call is refused, the checkpoint stays as it was, and the stream goes on.
  void expect_refusal(const std::function<void()>& call, ErrorCode code, const Place& place) {
    const std::string before = stream_.save();
    EXPECT_TRUE(refuses(call, code, place));
    EXPECT_TRUE(stream_.save() == before);
  }

  void expect_refusal(const Table& rows, ErrorCode code, const std::string& column,
                      std::optional<std::int64_t> row = {}) {
    expect_refusal([&] { stream_.push_left(rows); }, code, {Side::left, column, row});
    expect_refusal([&] { stream_.push_right(rows); }, code, {Side::right, column, row});
  }

  void TearDown() override {
    stream_.push_right(batch(Numbers{35}, Texts{"b"}));
    stream_.finish();
    EXPECT_EQ(shown(stream_.take()["right_row"]), "3");
  }

  Stream& stream() { return stream_; }

 private:
  Stream stream_{Options{.on = "t", .by = {"name"}, .add = {Added::right_row}},
                 {.max_state_bytes = 10'000}};
};

TEST_F(StreamRefusal, LateRow) {
  expect_refusal(batch(Numbers{36, 19}, Texts{"b", "new"}), ErrorCode::late_row, "t", 4);
  expect_refusal([&] { stream().push_right(std::array<Value, 2>{std::int64_t{19}, std::nullopt}); },
                 ErrorCode::late_row, {.row = 3});
}

TEST_F(StreamRefusal, NullKey) {
  expect_refusal(batch(column_of("l", Numbers{36, 37, 38}, 0b011), Texts{"b", "b", "c"}),
                 ErrorCode::null_key, "t", 5);
}

TEST_F(StreamRefusal, OtherColumns) {
  expect_refusal(batch(std::vector{36.0}, Texts{"b"}), ErrorCode::type_mismatch, "t");
  expect_refusal(keys({36}), ErrorCode::missing_column, "name");
  expect_refusal(Table({{"t", Numbers{36}}, {"name", Texts{"b"}}, {"more", Numbers{1}}}),
                 ErrorCode::type_mismatch, "more");
  expect_refusal([&] { stream().push_left(std::array<Value, 2>{36.0, "b"}); },
                 ErrorCode::type_mismatch, {.column = "t"});
  expect_refusal([&] { stream().push_left(std::array<Value, 1>{36}); }, ErrorCode::invalid_data,
                 {});
}

TEST_F(StreamRefusal, MalformedText) {
  const std::array<std::int64_t, 4> offsets{0, 2, 1, 3};
  const Table rows =
      batch(Numbers{36, 37, 38}, Column::view("U", 3, {nullptr, offsets.data(), "bbb"}));
  expect_refusal([&] { stream().push_right(rows); }, ErrorCode::invalid_data, {});
}

TEST_F(StreamRefusal, PastTheLimit) {
  expect_refusal(batch(Numbers(1'000, 36), Texts(1'000, "b")), ErrorCode::state_limit, "");
  expect_refusal(batch(Numbers{36}, Texts{std::string(10'000, 'b')}), ErrorCode::state_limit, "");
}

TEST_F(StreamRefusal, WrongCalls) {
  expect_refusal([&] { stream().advance(1s); }, ErrorCode::type_mismatch, {});
  expect_refusal([&] { stream().advance(std::nullopt); }, ErrorCode::null_key, {});
  expect_refusal([&] { stream().advance_right(50, 1); }, ErrorCode::invalid_option, {});
  expect_refusal([&] { stream().take(-1); }, ErrorCode::invalid_option, {});
  stream().finish_left();
  expect_refusal([&] { stream().push_left(batch(Numbers{50}, Texts{"b"})); }, ErrorCode::late_row,
                 {.side = Side::left});
}

TEST(StreamErrors, AnUndecidedMatchNamesRowsOfTheWholeInput) {
  Stream stream({.on = "t", .duplicates = Duplicates::error}, {.ordered = true});
  stream.push_right(keys({1, 2, 3}));
  stream.push_left(keys({1, 2}));
  EXPECT_EQ(stream.take().rows(), 2);
  stream = Stream::restore(stream.save());
  stream.push_right(keys({7, 7, 9}));
  stream.push_left(keys({4, 8}));
  EXPECT_TRUE(refuses([&] { stream.take(); }, ErrorCode::ambiguous, {.row = 3}, {"3 and 4"}));
  EXPECT_EQ(shown(stream.take(1)["t"]), "4");
}

TEST(StreamErrors, OptionsThatNeedTheEndAreRefused) {
  for (const Options& options : std::vector<Options>{{.on = "t", .add = {Added::reason}},
                                                     {.on = "t", .require_match = 0.5},
                                                     {.on = "t", .strategy = Strategy::sort}}) {
    EXPECT_TRUE(refuses([&] { Stream{options}; }, ErrorCode::invalid_option));
  }
}

TEST(StreamErrors, AnOffsetIsJudgedOnlyWhenBothKeyTypesAreKnown) {
  const auto match = [](Options options, Column left, Column right) {
    options.on = "t";
    options.add = {Added::right_row};
    Stream stream(options);
    stream.push_left(Table({{"t", std::move(left)}}));
    stream.push_right(Table({{"t", std::move(right)}}));
    stream.finish();
    return shown(stream.take()["right_row"]);
  };
  EXPECT_EQ(match({.offset = -7}, std::vector<std::uint64_t>{2}, Numbers{-5, 0}), "0");
  EXPECT_EQ(match({.offset = -1e300}, std::vector{1.0F}, std::vector{-2e300, 0.0}), "0");
}

TEST(StreamErrors, LeftKeysMustFitAnUnsignedRight) {
  Stream stream({.on = "t"});
  stream.push_right(Table({{"t", std::vector<std::uint64_t>{1}}}));
  EXPECT_TRUE(refuses([&] { stream.push_left(keys({2, -1})); }, ErrorCode::out_of_range,
                      {.side = Side::left, .row = 1}));
}

}  // namespace
}  // namespace asofx::testing

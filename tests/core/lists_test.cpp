// Several rows for each left row: previous rows, offsets and several right tables.

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "examples.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using namespace std::chrono_literals;

TEST(PreviousRows, CountRowsOrKeys) {
  const Numbers right{1, 2, 2, 3};
  EXPECT_EQ(listed(match(Numbers{3}, right, {.n_prev = 2})), (Numbers{1, 2, 3}));
  EXPECT_EQ(listed(match(Numbers{3}, right, {.duplicates = Duplicates::first, .n_prev = 2})),
            (Numbers{0, 1, 3}));
  EXPECT_EQ(listed(match(Numbers{3}, right, {.tolerance = 1, .n_prev = 3})),
            (Numbers{-1, 1, 2, 3}));
}

TEST(Offsets, NameTheirColumnsAndStopAtTheEnd) {
  const Table left({{"t", std::vector{0s, 10s}}});
  const Table right({{"t", std::vector{0s, 5s, 30s}}, {"v", Numbers{1, 2, 3}}});
  Options options{.on = "t", .offset = {5s, "30s"}, .add = {Added::reason}};
  const Table markouts = join(left, right, options);
  EXPECT_EQ(names_in(markouts), (Texts{"t", "v_5s", "v_30s", "reason_5s", "reason_30s"}));
  EXPECT_EQ(shown(markouts["v_30s"]), "3 null");
  EXPECT_EQ(shown(read_names(markouts["reason_30s"])), R"("matched" "past_end")");
  options.past_end = PastEnd::match;
  EXPECT_EQ(shown(join(left, right, options)["v_30s"]), "3 3");
  EXPECT_EQ(names_in(join(left, right,
                          {.on = "t", .n_prev = 1, .offset = {-500ms, 1min}, .prefix = "q_"})),
            (Texts{"t", "q_v_-500ms_1", "q_v_-500ms_0", "q_v_1min_1", "q_v_1min_0"}));
  EXPECT_EQ(shown(join(left, right, {.on = "t", .offset = -1ns})["v"]), "null 2");
}

TEST(Offsets, AKeyThatALaterOneMovesOutOfRangeIsNamed) {
  const Numbers left{0, std::numeric_limits<std::int64_t>::max()};
  EXPECT_TRUE(refuses([&] { match(left, Numbers{1}, {.offset = {0, 1}}); }, ErrorCode::out_of_range,
                      {.side = Side::left, .row = 1}));
}

TEST(Offsets, RoundingHidesNoDisorder) {
  const std::vector left{1e-20, 0.0};
  EXPECT_TRUE(refuses([&] { match(left, std::vector{0.0}, {.require_sorted = true, .offset = 1}); },
                      ErrorCode::unsorted, {.side = Side::left, .row = 1}));
}

Offsets counting_offsets(std::size_t count) {
  std::vector<Distance> values;
  while (values.size() < count) values.emplace_back(values.size());
  return values;
}

TEST(Lists, MeaninglessOrOversizedOnesAreRefusedByName) {
  const std::vector<std::pair<Options, std::string_view>> refused{
      {{.direction = Direction::forward, .n_prev = 1}, "n_prev"},
      {{.direction = Direction::nearest, .n_prev = 1}, "direction"},
      {{.n_prev = -1}, "n_prev"},
      {{.n_prev = kMaxPreviousRows + 1}, "n_prev"},
      {{.offset = counting_offsets(0)}, "offset"},
      {{.offset = counting_offsets(kMaxOffsets + 1)}, "offset"},
      {{.n_prev = 10, .offset = counting_offsets((kMaxRowsFound / 11) + 1)}, "n_prev and offset"},
      {{.offset = {1, 2}, .how = How::inner}, "inner"},
      {{.offset = "inf"}, "offset"},
      {{.offset = "nan"}, "offset"},
      {{.offset = 1s}, "offset"},
      {{.offset = 0.5}, "offset"},
      {{.n_prev = 1, .strategy = Strategy::merge}, "n_prev"}};
  for (const auto& each : refused) {
    EXPECT_TRUE(refuses([&] { match(Numbers{1}, Numbers{1}, each.first); },
                        ErrorCode::invalid_option, {}, {each.second}));
  }
  EXPECT_TRUE(refuses([] { match(std::vector{1s}, std::vector{1s}, {.offset = 1}); },
                      ErrorCode::invalid_option, {}, {"offset", "duration"}));
  Numbers one_list(1);
  EXPECT_TRUE(refuses([&] { match_into(Numbers{1}, Numbers{1}, one_list, {.n_prev = 1}); },
                      ErrorCode::invalid_data));
  const Index index(Numbers{1});
  for (const Options& options :
       std::vector<Options>{{.require_match = 1}, {.n_prev = 1}, {.offset = {1, 2}}}) {
    EXPECT_TRUE(refuses([&] { static_cast<void>(index.find(1, {}, options)); },
                        ErrorCode::invalid_option, {}, {"use match"}));
  }
}

TEST(Lists, AResultOfTooManyColumnsIsRefused) {
  std::vector<NamedColumn> columns{{"t", Numbers{1}}};
  while (columns.size() <= 100) columns.push_back({std::to_string(columns.size()), Numbers{1}});
  const Table table(columns);
  EXPECT_TRUE(refuses([&] { join(table, table, {.on = "t", .n_prev = kMaxPreviousRows}); },
                      ErrorCode::invalid_option, {}, {"more than 1000000 columns"}));
}

TEST(Lists, TheLimitsThemselvesAreTaken) {
  Numbers previous(kMaxPreviousRows + 1, kNoMatch);
  previous.back() = 0;
  EXPECT_EQ(listed(match(Numbers{1}, Numbers{1}, {.n_prev = kMaxPreviousRows})), previous);
  const Rows most = match(Numbers{1}, Numbers{1, kMaxOffsets},
                          {.n_prev = 9, .offset = counting_offsets(kMaxOffsets)});
  ASSERT_EQ(most.size(), kMaxRowsFound);
  EXPECT_EQ((Numbers{most.end() - 3, most.end()}), (Numbers{-1, 0, 1}));
}

TEST(Lists, NamesThatWouldRepeatAreRefused) {
  const Table left({{"t", Numbers{1}}});
  const Table right({{"t", Numbers{1}}, {"v", Numbers{7}}});
  EXPECT_TRUE(refuses([&] { join(left, right, {.on = "t", .offset = {1, 1}}); },
                      ErrorCode::name_clash, {.column = "v_1"}));
  std::vector<Right> rights(2, {right, {.on = "t"}});
  EXPECT_EQ(names_in(join(left, rights)), (Texts{"t", "v", "v_right"}));
  std::vector<Report> too_few(1);
  EXPECT_TRUE(refuses([&] { join(left, rights, too_few); }, ErrorCode::invalid_option));
  rights.push_back(rights.back());
  EXPECT_TRUE(refuses([&] { join(left, rights); }, ErrorCode::name_clash, {}, {"prefix"}));
  const std::vector<Right> aged(2, {right, {.on = "t", .add = {Added::age}}});
  EXPECT_TRUE(refuses([&] { join(left, aged); }, ErrorCode::name_clash, {.column = "age"}));
}

}  // namespace
}  // namespace asofx::testing

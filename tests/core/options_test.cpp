#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/calls.hpp"
#include "differential/compare.hpp"
#include "examples.hpp"
#include "support/property.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using namespace std::chrono_literals;

TEST(Distance, ParsesDurationsExactly) {
  const std::vector<std::pair<std::string, std::chrono::nanoseconds>> spellings{
      {"7ns", 7ns},    {"7us", 7us},       {"500ms", 500ms},
      {"0.1s", 100ms}, {"2min", 2min},     {"2m", 2min},
      {"1.5h", 90min}, {"1h30min", 90min}, {"7d", 168h},
      {"1w", 168h},    {"0s", 0s},         {"9007199.254740993s", 9'007'199'254'740'993ns}};
  for (const auto& [text, duration] : spellings) {
    for (const Distance& distance : {Distance(text), Distance(duration)}) {
      EXPECT_EQ(distance.kind(), Distance::Kind::duration) << text;
      EXPECT_EQ(std::chrono::seconds(distance.whole()) + distance.nanoseconds() * 1ns, duration)
          << text;
    }
  }
}

TEST(Distance, ParsesNumbers) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::uint64_t>::max();
  EXPECT_EQ(Distance("5").kind(), Distance::Kind::integer);
  EXPECT_EQ(Distance("18446744073709551614").whole(), kMost - 1);
  EXPECT_EQ(Distance(std::string(60, '9')).whole(), kMost);
  EXPECT_EQ(Distance(std::string(60, '9') + "w").whole(), kMost);
  EXPECT_EQ(Distance("0.25").real(), 0.25);
  EXPECT_EQ(Distance("inf").real(), std::numeric_limits<double>::infinity());
  EXPECT_EQ(Distance(std::numeric_limits<std::int64_t>::min()).whole(), (kMost / 2) + 1);
  for (const char* text : {"-1", "-0.5", "-1ns"}) EXPECT_TRUE(Distance(text).negative()) << text;
}

TEST(Distance, RefusesOtherText) {
  for (const char* text : {"", " ", "s", "-", "--1", "+-1", "1x", "1h30", "1..5s", "1,5s", "1mo",
                           "1y", "1M", "0x10", ".s", "1s-1ms"}) {
    EXPECT_TRUE(refuses([&] { static_cast<void>(Distance(text)); }, ErrorCode::invalid_option))
        << text;
  }
}

TEST(Options, EveryListedOneIsSetFromText) {
  const std::vector<std::pair<std::string, Texts>> settings{
      {"on", {"a"}},
      {"left_on", {"b"}},
      {"right_on", {"c"}},
      {"by", {"d", "e,f"}},
      {"left_by", {"g"}},
      {"right_by", {"h"}},
      {"available_on", {"i"}},
      {"known_at", {"j"}},
      {"revision", {"k"}},
      {"skip_nulls", {"l", "m"}},
      {"direction", {"nearest"}},
      {"tolerance", {"2min"}},
      {"allow_exact_matches", {"false"}},
      {"null_keys", {"skip"}},
      {"nulls_equal", {"false"}},
      {"dates_at", {"17:00:30"}},
      {"require_sorted", {"true"}},
      {"duplicates", {"error"}},
      {"ties", {"forward"}},
      {"require_match", {"0.99"}},
      {"n_prev", {"4"}},
      {"offset", {"-1.5s", "30s"}},
      {"past_end", {"match"}},
      {"how", {"inner"}},
      {"columns", {}},
      {"prefix", {"p_"}},
      {"suffix", {"_q"}},
      {"add", {"age", "right_row", "reason", "matched_on"}},
      {"threads", {"3"}},
      {"strategy", {"sort_left"}},
      {"instruction_set", {"portable"}},
      {"block_rows", {"8"}},
      {"task_rows", {"5000000000"}}};
  Options options;
  Texts set;
  for (const auto& [name, values] : settings) set_option(options, set.emplace_back(name), values);
  Texts known;
  for (const OptionInfo& info : option_list()) known.emplace_back(info.name);
  EXPECT_EQ(known, set);

  EXPECT_EQ((Texts{options.on, options.left_on, options.right_on, options.suffix,
                   options.instruction_set}),
            (Texts{"a", "b", "c", "_q", "portable"}));
  EXPECT_EQ((std::vector{options.by, options.left_by, options.right_by, options.columns.value()}),
            (std::vector<Texts>{{"d", "e,f"}, {"g"}, {"h"}, {}}));
  EXPECT_EQ((Numbers{options.threads, options.block_rows, options.task_rows}),
            (Numbers{3, 8, 5'000'000'000}));
  EXPECT_EQ(options.tolerance.value().whole(), 120U);
  EXPECT_EQ(options.dates_at.value(), 17h + 30s);
  EXPECT_TRUE(!options.allow_exact_matches && !options.nulls_equal && options.require_sorted);
  EXPECT_TRUE(options.direction == Direction::nearest && options.null_keys == NullKeys::skip &&
              options.how == How::inner && options.strategy == Strategy::sort_left);
  EXPECT_TRUE(
      (options.add == std::vector{Added::age, Added::right_row, Added::reason, Added::matched_on}));
  EXPECT_EQ((Texts{options.available_on, options.known_at, options.revision, options.prefix}),
            (Texts{"i", "j", "k", "p_"}));
  EXPECT_EQ(options.skip_nulls, (Texts{"l", "m"}));
  EXPECT_TRUE(options.duplicates == Duplicates::error && options.ties == Ties::forward &&
              options.require_match == 0.99 && options.n_prev == 4 &&
              options.past_end == PastEnd::match && options.offset.is_list);
  for (const auto& [name, values] : settings) EXPECT_EQ(get_option(options, name), values);
}

/// Through text alone, as a front end or a checkpoint would. An option without values is unset.
Options copied(const Options& options) {
  Options copy;
  for (const OptionInfo& info : option_list()) {
    const Texts values = get_option(options, info.name);
    if (!values.empty()) set_option(copy, info.name, values);
    EXPECT_EQ(get_option(copy, info.name), values) << info.name;
  }
  return copy;
}

TEST(Options, SurviveTheirText) {
  EXPECT_FALSE(copied({}).tolerance || copied({}).duplicates || copied({}).columns);
  EXPECT_FALSE(copied({.offset = 5s}).offset.is_list);
  EXPECT_TRUE(copied({.offset = std::vector<Distance>{5s}}).offset.is_list);
  EXPECT_EQ(copied({.require_match = 0.1 + 0.2}).require_match, 0.1 + 0.2);
  EXPECT_EQ(copied({.dates_at = 9h + 5min}).dates_at, 9h + 5min);
  EXPECT_EQ(copied({.suffix = ""}).suffix, "");
  EXPECT_TRUE(
      refuses([] { get_option(Options(), "colour"); }, ErrorCode::invalid_option, {}, {"colour"}));
}

TEST(OptionTextProperty, CopiesGiveTheSameRows) {
  for_all_cases(500, {.most_rows = 20, .one_option_in = 2}, [](const Case& join) {
    Dice dice(join.seed);
    Judge judge(join);
    const Options options = copied(choose_options(join, Strategy::automatic, dice));
    const Keys left = keys_of(join.left, Side::left, dice);
    const Keys right = keys_of(join.right, Side::right, dice);
    Numbers rows;
    judge.hold(
        "match", options, [&] { rows = listed(match(left, right, options)); },
        [&] { judge.require_rows(rows); });
  });
}

TEST(Options, StrategyNamesParseBack) {
  for (const Strategy strategy : kStrategies) {
    Options options{.strategy = Strategy::merge};
    set_option(options, "strategy", to_string(strategy));
    EXPECT_TRUE(options.strategy == strategy) << to_string(strategy);
  }
}

TEST(Options, BadTextIsRefusedByName) {
  const std::vector<std::pair<std::string, Texts>> settings{
      {"colour", {"red"}},          {"direction", {"back"}},
      {"direction", {""}},          {"on", {}},
      {"on", {"a", "b"}},           {"nulls_equal", {"1"}},
      {"add", {"age", "x"}},        {"threads", {"2x"}},
      {"threads", {"99999999999"}}, {"tolerance", {"soon"}},
      {"dates_at", {"17"}},         {"dates_at", {"24:00"}},
      {"dates_at", {"17:60"}},      {"dates_at", {"17:00:"}},
      {"dates_at", {"1:2:3:4"}},    {"duplicates", {"any"}},
      {"ties", {"last"}},           {"require_match", {"99%"}},
      {"n_prev", {"1.5"}},          {"offset", {"5s", "soon"}},
      {"past_end", {"true"}}};
  for (const auto& setting : settings) {
    Options options;
    EXPECT_TRUE(refuses([&] { set_option(options, setting.first, setting.second); },
                        ErrorCode::invalid_option, {}, {setting.first}));
  }
}

TEST(Options, ContradictionsAreRefusedWhateverTheData) {
  const std::vector<Options> contradictions{{.on = "t", .left_on = "t"},
                                            {.by = {"a"}, .right_by = {"a"}},
                                            {.left_by = {"a"}, .right_by = {"a", "b"}},
                                            {.tolerance = -1},
                                            {.tolerance = -1ns},
                                            {.dates_at = 24h},
                                            {.dates_at = -1s},
                                            {.add = {Added::age, Added::age}},
                                            {.threads = -1},
                                            {.instruction_set = "abacus"},
                                            {.block_rows = -1},
                                            {.task_rows = -1}};
  const Table empty({{"t", Numbers{}}});
  for (const Options& options : contradictions) {
    EXPECT_TRUE(refuses([&] { validate(options); }, ErrorCode::invalid_option));
    EXPECT_TRUE(refuses([&] { join(empty, empty, options); }, ErrorCode::invalid_option));
  }
}

TEST(Options, TheBestInstructionSetIsTheDefault) {
  Report report;
  match(Numbers{1}, Numbers{1}, {}, &report);
  EXPECT_EQ(report.instruction_set, instruction_sets().front());
  EXPECT_EQ(instruction_sets().back(), "portable");
}

TEST(Options, NoStrategyChangesWhichOfTwoFaultsIsReported) {
  const std::vector right{std::chrono::seconds::max(), 0s};
  for (const Strategy strategy : kStrategies) {
    const Options options{.require_sorted = true, .strategy = strategy};
    EXPECT_TRUE(refuses([&] { match(std::vector{0ns}, right, options); }, ErrorCode::out_of_range,
                        {.side = Side::right, .row = 0}))
        << to_string(strategy);
  }
  Keys clocked(right);
  clocked.available_on = std::vector{0ns, 0ns};
  EXPECT_TRUE(refuses([&] { match(std::vector{0ns}, clocked, {.require_sorted = true}); },
                      ErrorCode::out_of_range, {.side = Side::right, .row = 0}));
}

TEST(Options, HugeExecutionSettingsChangeNothing) {
  constexpr int kMost = std::numeric_limits<int>::max();
  for (const Strategy strategy : kStrategies) {
    const Options options{.threads = kMost,
                          .strategy = strategy,
                          .block_rows = kMost,
                          .task_rows = std::numeric_limits<std::int64_t>::max()};
    EXPECT_EQ(listed(match(Numbers{0, 2, 4}, Numbers{1, 3}, options)), (Numbers{-1, 0, 1}));
  }
}

}  // namespace
}  // namespace asofx::testing

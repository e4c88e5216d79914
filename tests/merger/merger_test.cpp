#include "asofx/merger.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <numeric>
#include <set>

#include "asofx/system.hpp"
#include "runtime/arrow/array.hpp"
#include "support/property.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;
constexpr std::int64_t kNull = -1;

Numbers numbers_of(const Column& column) {
  Numbers numbers;
  for (std::int64_t row = 0; row < column.size(); ++row)
    numbers.push_back(column.at<std::int64_t>(row).value_or(kNull));
  return numbers;
}

Table table(Column keys, Column values) {
  return Table({{"t", std::move(keys)}, {"v", std::move(values)}});
}
Table three_rows() { return table(Numbers{10, 20, 30}, Numbers{1, 2, 3}); }
Table no_rows() { return table(Numbers{}, Numbers{}); }

TEST(Merger, OrdersColumnsByTypeThenFromTheOldestRow) {
  const Table frame(
      {{"p", std::vector{1.0}}, {"q", Numbers{2}}, {"t", Numbers{1}}, {"r", std::vector{3.0}}});
  const Table result = AsofMerger({.on = "t", .n_prev = {1}}).merge(Numbers{2}, {frame});
  std::string names;
  for (const NamedColumn& column : result.columns()) names += column.name + " ";
  EXPECT_EQ(names, "t p_1 p_0 r_1 r_0 q_1 q_0 ");
  EXPECT_EQ(result["r_0"].at<double>(0), 3.0);
}

TEST(Merger, HoldsAWindowBeforeTheLastKeyAndAllRowsFromItOn) {
  AsofMerger merger({.on = "t", .n_prev = {1}});
  merger.merge(Numbers{50}, {table(Numbers{10, 20, 30, 40, 50, 60}, Numbers{1, 2, 3, 4, 5, 6})});
  const HeldRows& held = merger.state().frames[0];
  EXPECT_EQ(numbers_of(held.rows["t"]), (Numbers{10, 30, 40, 50, 60}));
  EXPECT_TRUE(held.dropped[0]);
  EXPECT_TRUE(refuses([&] { merger.merge(Numbers{5, 40}, {no_rows()}); }, ErrorCode::out_of_range,
                      {.row = 1}, {"no longer held"}));
  EXPECT_EQ(numbers_of(merger.merge(Numbers{5, 41}, {no_rows()})["v_1"]), (Numbers{kNull, 3}));
}

TEST(Merger, KeepsNoneOfTheCallersMemory) {
  AsofMerger merger({.on = "t"});
  auto numbers = std::make_shared<Numbers>(Numbers{10, 20});
  const std::weak_ptr<Numbers> watched = numbers;
  {
    const Column column = Column::view("l", 2, {nullptr, numbers->data()}, numbers);
    merger.merge(Numbers{1}, {table(column, column)});
  }
  numbers.reset();
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(numbers_of(merger.merge(Numbers{15, 25}, {no_rows()})["v"]), (Numbers{10, 20}));
}

Numbers count_up(std::int64_t first, std::int64_t size) {
  Numbers numbers(static_cast<std::size_t>(size));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// The rows of `now` that lie in no buffer of `before`.
std::int64_t rows_copied(const Column& before, const Column& now) {
  std::int64_t rows = 0;
  for (const detail::Array& chunk : now.data().chunks) {
    if (std::ranges::count(before.data().chunks, chunk.value_buffer(),
                           &detail::Array::value_buffer) == 0)
      rows += chunk.length;
  }
  return rows;
}

TEST(Merger, WalksLargeFramesWithFewCopiesAndLetsTheirMemoryGo) {
  constexpr std::int64_t kRows = 100'000;
  const Table large = table(count_up(0, kRows), count_up(0, kRows));
  AsofMerger merger({.on = "t"});
  const Numbers groups{0, 1, 2};
  merger.merge(Numbers(3, 0), std::vector<Group>(3, {large}), {groups, 1});
  std::int64_t copied = 0;
  for (std::int64_t key = 500, next = kRows; key < kRows; key += 500, ++next) {
    const Table before = merger.state().frames[0].rows;
    const std::vector<Group> frames{{no_rows()}, {table(Numbers{next}, Numbers{0})}, {no_rows()}};
    ASSERT_EQ(numbers_of(merger.merge(Numbers(3, key), frames, {groups, 1})["v"]),
              Numbers(3, key - 1));
    for (const auto& [name, column] : merger.state().frames[0].rows.columns()) {
      copied += rows_copied(before[name], column);
      for (const detail::Array& chunk : column.data().chunks) ASSERT_LT(chunk.offset, chunk.length);
    }
  }
  EXPECT_LT(copied, 2 * (2 * 3 * kRows));  // Twice the cells that were given.
}

TEST(Merger, ReadsNoHeldKeyFarBeyondMain) {
  Numbers keys = count_up(0, 5000);
  keys[4001] = 0;
  AsofMerger merger({.on = "t"}, {1, {{table(keys, keys), {5000}, {false}}}});
  EXPECT_EQ(numbers_of(merger.merge(Numbers{7}, {no_rows()})["v"]), Numbers{6});
  EXPECT_THROW(merger.merge(Numbers{4500}, {no_rows()}), Error);
}

TEST(Merger, ReplacesTheEndOfManyHeldRows) {
  for (const std::int64_t from : {0, 9, 10, 11, 12, 3000, 4999, 5000}) {
    AsofMerger merger({.on = "t", .allow_exact_matches = {true}});
    merger.merge(Numbers{}, {table(count_up(0, 5000), count_up(0, 5000))});
    const Group later{table(Numbers{from}, Numbers{-7})};
    EXPECT_EQ(numbers_of(merger.merge(Numbers{10}, later)["v"]), Numbers{from <= 10 ? -7 : 10});
    const Numbers main = count_up(10, 5000);
    Numbers expected = main;
    std::ranges::replace_if(expected, [&](std::int64_t key) { return key >= from; }, -7);
    EXPECT_EQ(numbers_of(merger.merge(main, {no_rows()})["v"]), expected) << from;
  }
}

TEST(Merger, HoldsOneCopyOfADictionary) {
  const Column words = Numbers{70, 80, 90};
  const Column codes = Numbers{2, 1, 0};
  detail::Type type = codes.data().type;
  type.dictionary = std::make_shared<const detail::Type>(words.data().type);
  detail::Array chunk = codes.data().chunks[0];
  chunk.dictionary = std::make_shared<const detail::Array>(words.data().chunks[0]);
  const Table frame = table(Numbers{10, 20, 30}, detail::make_column(type, chunk));
  AsofMerger merger({.on = "t"});
  const auto dictionaries_after = [&](const Table& given) {
    merger.merge(Numbers{35}, std::vector<Group>(4, {given}), {Numbers{0}, 1});
    std::set<const void*> found;
    for (const detail::Array& held : merger.state().frames[0].rows["v"].data().chunks) {
      EXPECT_EQ(numbers_of(detail::make_column(words.data().type, *held.dictionary)),
                numbers_of(words));
      found.insert(held.dictionary->value_buffer());
    }
    return found;
  };
  const std::set<const void*> first = dictionaries_after(frame);
  EXPECT_EQ(first.size(), 1U);
  EXPECT_FALSE(first.contains(chunk.dictionary->value_buffer()));
  EXPECT_EQ(dictionaries_after(no_rows()), first);

  // The held dictionary and the frame's are merged once, for every lag and position.
  AsofMerger lagged({.on = "t", .prefixes = {{"a"}, {"b"}}, .n_prev = {1}});
  const Numbers positions{0, 0};
  lagged.merge(Numbers{35}, std::vector<Group>{{frame}}, {positions, 2});
  const std::vector<Group> later{{table(Numbers{40, 50, 60}, frame["v"])}};
  const Table result = lagged.merge(Numbers{45}, later, {positions, 2});
  EXPECT_EQ(result["av_1"].data().chunks[0].dictionary, result["bv_0"].data().chunks[0].dictionary);
}

TEST(Merger, RefusesBadInputAndStaysAsItWas) {
  AsofMerger merger({.on = "t"});
  merger.merge(Numbers{15}, {three_rows()});
  const auto refused = [&](const Column& main, const Table& frame, ErrorCode code,
                           std::string_view fragment) {
    return refuses([&] { merger.merge(main, {frame}); }, code, {}, {fragment});
  };
  const Table other = table(Numbers{10}, Numbers{9});
  EXPECT_TRUE(refused(Numbers{2, 1}, other, ErrorCode::unsorted, "(in main)"));
  EXPECT_TRUE(refused(std::vector{1.0}, other, ErrorCode::type_mismatch, "float64"));
  EXPECT_TRUE(refused(std::array{"a"}, other, ErrorCode::type_mismatch, "string"));
  EXPECT_TRUE(refused(Numbers{1}, table(Numbers{2, 1}, Numbers{0, 0}), ErrorCode::unsorted,
                      "group 0, frame 0"));
  EXPECT_TRUE(refused(Numbers{1}, table(Numbers{2}, std::vector{4.9}), ErrorCode::type_mismatch,
                      "it is float64"));
  EXPECT_TRUE(refused(Numbers{1}, Table({{"t", Numbers{2}}}), ErrorCode::missing_column, "\"v\""));
  const std::vector<Group> groups{{other}};
  EXPECT_TRUE(refuses([&] { merger.merge(Numbers{1, 2}, groups, {Numbers{0, 1}, 1}); },
                      ErrorCode::out_of_range, {.row = 1}, {"group 1"}));
  EXPECT_TRUE(refuses([&] { merger.merge(Numbers{1}, {other}, {.direction = Direction::forward}); },
                      ErrorCode::invalid_option, {}, {"direction"}));
  EXPECT_TRUE(
      refuses([&] { merger.merge(Numbers{1}, {other}, {.interrupted = [] { return true; }}); },
              ErrorCode::interrupted));
  EXPECT_EQ(numbers_of(merger.merge(Numbers{15, 35}, {no_rows()})["v"]), (Numbers{1, 3}));

  MergerState damaged = merger.state();
  ++damaged.frames[0].counts[0];
  EXPECT_TRUE(refuses([&] { AsofMerger({.on = "t"}, damaged); }, ErrorCode::invalid_data));
  AsofMerger filled({.on = "t", .fill_values_init = {{Table({{"v", std::vector{0.5}}})}}});
  EXPECT_TRUE(refuses([&] { filled.merge(Numbers{1}, {three_rows()}); }, ErrorCode::type_mismatch,
                      {}, {"fill_values_init"}));
}

/// The types of `main` and of the frames' keys.
enum class KeyKind : std::uint8_t { integer, mixed_widths, mixed_signs, real, mixed_units, text };

template <class T, class Convert>
Column converted(const Numbers& keys, Convert convert) {
  std::vector<T> values;
  for (const std::int64_t key : keys) values.push_back(static_cast<T>(convert(key)));
  return Column(std::move(values));
}

/// Keys that are not negative, in a form with the same order.
Column keys_as(KeyKind kind, bool is_main, const Numbers& keys) {
  using std::chrono::seconds;
  const auto same = [](std::int64_t key) { return key; };
  const auto time = [](std::int64_t key) { return seconds(key); };
  if (kind == KeyKind::text)
    return converted<std::string>(keys,
                                  [](std::int64_t key) { return std::to_string(key + 100'000); });
  if (kind == KeyKind::real)
    return converted<double>(keys, [](std::int64_t key) { return key - 9; });
  if (kind == KeyKind::mixed_units)
    return is_main ? converted<seconds>(keys, time)
                   : converted<std::chrono::milliseconds>(keys, time);
  if (kind == KeyKind::mixed_widths && is_main) return converted<std::int32_t>(keys, same);
  if (kind == KeyKind::mixed_signs && !is_main) return converted<std::uint64_t>(keys, same);
  return Numbers(keys);
}

struct Series {
  Numbers keys;
  Numbers values;
  Numbers fill;
};

struct Trial {
  explicit Trial(Dice& dice, std::int64_t most_rows)
      : kind(static_cast<KeyKind>(dice.below(6))),
        positions(dice.below(3) + 1),
        series(dice.pick<std::size_t>({1, 2, 5, 9})) {
    const auto span = dice.pick<std::int64_t>({3, most_rows, 5 * most_rows});
    const auto sorted_keys = [&](std::int64_t most) {
      Numbers keys(dice.between(0, most));
      for (std::int64_t& key : keys) key = dice.between(0, span);
      std::ranges::sort(keys);
      return keys;
    };
    main = sorted_keys(2 * most_rows);
    combinations.resize(main.size() * positions);
    for (std::int64_t& group : combinations) group = dice.between(0, std::ssize(series) - 1);

    const bool filled = dice.one_in(2);
    std::int64_t value = 0;
    options.prefixes.resize(positions);
    options.fill_values_init.resize(filled ? series.size() : 0);
    for (std::size_t frame = 0, frames = dice.below(2) + 1; frame < frames; ++frame) {
      options.n_prev.push_back(dice.pick({0, 1, 3}));
      options.allow_exact_matches.push_back(dice.one_in(2));
      for (std::vector<std::string>& prefixes : options.prefixes)
        prefixes.push_back(std::to_string(++value));
      for (std::size_t group = 0; group < series.size(); ++group) {
        Series& rows = series[group].emplace_back(Series{sorted_keys(most_rows), {}, {}});
        while (rows.values.size() < rows.keys.size()) rows.values.push_back(++value);
        for (int row = 0; row <= options.n_prev[frame]; ++row)
          rows.fill.push_back(filled ? ++value : kNull);
        if (filled) options.fill_values_init[group].push_back(Table({{"v", Numbers(rows.fill)}}));
      }
    }
  }

  /// The reference: the result's values for one key, from all the rows there are.
  [[nodiscard]] Numbers expected(std::size_t row) const {
    Numbers values;
    for (std::size_t position = 0; position < positions; ++position) {
      const std::vector<Series>& group = series[combinations[row * positions + position]];
      for (std::size_t frame = 0; frame < group.size(); ++frame) {
        const Series& rows = group[frame];
        Numbers seen = rows.fill;
        for (std::size_t i = 0; i < rows.keys.size(); ++i) {
          if (rows.keys[i] < main[row] ||
              (rows.keys[i] == main[row] && options.allow_exact_matches[frame]))
            seen.push_back(rows.values[i]);
        }
        values.insert(values.end(), seen.end() - options.n_prev[frame] - 1, seen.end());
      }
    }
    return values;
  }

  /// Merges the keys from `first` to `end` with the frames that `rows_of` cuts, and checks them.
  template <class RowsOf>
  void check(AsofMerger& merger, std::size_t first, std::size_t end, Dice& dice,
             RowsOf rows_of) const {
    const auto cut = [](const Numbers& all, std::size_t from, std::size_t to) {
      return Numbers(all.data() + from, all.data() + to);
    };
    std::vector<Group> groups(series.size());
    for (std::size_t group = 0; group < series.size(); ++group) {
      for (const Series& rows : series[group]) {
        const auto [from, to] = rows_of(rows);
        groups[group].push_back(
            table(keys_as(kind, false, cut(rows.keys, from, to)), cut(rows.values, from, to)));
      }
    }
    const Table result =
        merger.merge(keys_as(kind, true, cut(main, first, end)), groups,
                     {cut(combinations, first * positions, end * positions), positions},
                     {.threads = dice.pick({1, 2}),
                      .instruction_set = std::string(dice.pick_from(instruction_sets())),
                      .block_rows = dice.pick({0, 3, 64}),
                      .task_rows = dice.pick({0, 5})});
    ASSERT_EQ(result.rows(), static_cast<std::int64_t>(end - first));
    for (std::size_t row = first; row < end; ++row) {
      Numbers found;
      for (const NamedColumn& named : std::span(result.columns()).subspan(1))
        found.push_back(
            named.column.at<std::int64_t>(static_cast<std::int64_t>(row - first)).value_or(kNull));
      if (found != expected(row)) throw std::runtime_error("wrong row " + std::to_string(row));
    }
  }

  KeyKind kind;
  std::size_t positions;
  std::vector<std::vector<Series>> series;  ///< By group and frame.
  MergerOptions options{.on = "t"};
  Numbers main;
  Numbers combinations;
};

std::size_t rank_of(const Numbers& keys, std::int64_t key) {
  return static_cast<std::size_t>(std::ranges::lower_bound(keys, key) - keys.begin());
}

TEST(MergerProperty, OneCallAgreesWithTheReference) {
  for_all_dice(500, [](Dice& dice) {
    const Trial trial(dice, dice.one_in(10) ? 700 : 60);
    AsofMerger merger(trial.options);
    trial.check(merger, 0, trial.main.size(), dice,
                [](const Series& rows) { return std::pair(0, rows.keys.size()); });
  });
}

TEST(MergerProperty, AnyAllowedSplitGivesTheOneCallResult) {
  for_all_dice(3000, [](Dice& dice) {
    const Trial trial(dice, dice.pick({6, 40}));
    AsofMerger merger(trial.options);
    std::map<const Series*, std::size_t> supplied;
    for (std::size_t first = 0, end = 0; end < trial.main.size(); first = end) {
      end = std::min(trial.main.size(), first + dice.below(trial.main.size() / 2 + 2));
      trial.check(merger, first, end, dice, [&](const Series& rows) {
        // Through the last key or beyond, and now and then from rows that were supplied before.
        std::size_t& known = supplied[&rows];
        std::size_t from = known;
        if (known > 0 && dice.one_in(3)) from = rank_of(rows.keys, rows.keys[dice.below(known)]);
        if (end > 0) {
          const std::int64_t last = trial.main[end - 1] + dice.pick({0, 0, 7});
          known = std::max(known, rank_of(rows.keys, last + 1));
        }
        return std::pair(from, known);
      });
      if (dice.one_in(3)) merger = AsofMerger(trial.options, merger.state());
      if (dice.one_in(3)) merger = AsofMerger::restore(merger.save());
    }
  });
}

}  // namespace
}  // namespace asofx::testing

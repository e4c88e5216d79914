#include "checks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "differential/judge.hpp"
#include "kernels/sort.hpp"
#include "reference/data.hpp"
#include "trial.hpp"

namespace asofx::testing {
namespace {

using kernels::Metric;
using kernels::Rank;
using kernels::SearchTree;

std::int64_t rank_in(const std::int64_t* begin, const std::int64_t* end, std::int64_t probe,
                     Rank rank) {
  return (rank == Rank::below ? std::lower_bound(begin, end, probe)
                              : std::upper_bound(begin, end, probe)) -
         begin;
}

std::int64_t ordered(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value == 0 ? 0.0 : value);
  return bits < 0 ? bits ^ WordLimits::max() : bits;
}

void check_is_sorted_sees_a_descent_anywhere(Trial& trial) {
  std::int64_t* keys = trial.fenced(trial.sorted_keys(trial.count));
  require(trial.table.is_sorted(keys, trial.count), "sorted keys pass");
  for (std::size_t i = 1; i < trial.count; ++i) {
    std::swap(keys[i - 1], keys[i]);
    require(trial.table.is_sorted(keys, trial.count) == (keys[i - 1] == keys[i]),
            "two swapped keys pass only if they are equal");
    std::swap(keys[i - 1], keys[i]);
  }
}

void check_bounds(Trial& trial) {
  const Words values = trial.keys(trial.count + 1);
  const auto [lowest, highest] = trial.table.bounds(trial.fenced(values), values.size());
  require(lowest == *std::ranges::min_element(values), "the least is found");
  require(highest == *std::ranges::max_element(values), "the greatest is found");
}

std::size_t choose_key_count(Trial& trial) {
  return trial.dice.below(trial.dice.pick<std::size_t>({4, 40, 40, (2 * trial.count) + 1, 3'000}));
}

void check_rank(Trial& trial) {
  const Words probes = trial.sorted_keys(trial.count);
  const Words keys = trial.sorted_keys(choose_key_count(trial));
  const Rank rank = trial.dice.pick({Rank::below, Rank::through});
  const auto base = trial.dice.pick<std::int64_t>({0, -1, std::int64_t{1} << 40});
  std::int64_t* out = trial.output();
  trial.table.rank(trial.fenced(probes), trial.count, trial.fenced(keys), keys.size(), rank, base,
                   out);
  Words expected;
  for (const std::int64_t probe : probes) {
    expected.push_back(base + rank_in(keys.data(), keys.data() + keys.size(), probe, rank));
  }
  trial.require_output(out, expected);
}

void check_rank_stays_in_range_on_unsorted_input(Trial& trial) {
  const auto either = [&](std::size_t size) {
    return trial.dice.one_in(3) ? trial.sorted_keys(size) : trial.keys(size);
  };
  const Words probes = either(trial.count);
  const Words keys = either(choose_key_count(trial));
  std::int64_t* out = trial.output();
  trial.table.rank(trial.fenced(probes), trial.count, trial.fenced(keys), keys.size(),
                   trial.dice.pick({Rank::below, Rank::through}), 0, out);
  require(std::all_of(out, out + trial.count,
                      [&](std::int64_t rank) { return rank >= 0 && rank <= std::ssize(keys); }),
          "every rank lies within the keys");
}

void check_search(Trial& trial) {
  Words keys;
  Words starts{0};
  std::int64_t longest = 0;
  for (std::size_t runs = 1 + trial.dice.below(5); runs > 0; --runs) {
    const Words run =
        trial.sorted_keys(trial.dice.below(trial.dice.pick<std::size_t>({2, 11, 70, 700})));
    keys.insert(keys.end(), run.begin(), run.end());
    starts.push_back(std::ssize(keys));
    longest = std::max<std::int64_t>(longest, std::ssize(run));
  }
  const int levels = SearchTree::levels_for(longest) + trial.dice.pick({0, 0, 1});
  SearchTree tree;
  for (std::size_t level = 0, step = 1; std::cmp_less(level, levels); ++level) {
    Words entries;
    for (std::size_t i = 0; i < keys.size(); i += step) entries.push_back(keys[i]);
    for (const std::int64_t padding : trial.keys(SearchTree::kFanout)) entries.push_back(padding);
    tree.levels.at(level) = trial.fenced(entries);
    step *= SearchTree::kFanout;
  }

  const Rank rank = trial.dice.pick({Rank::below, Rank::through});
  const Words probes = trial.keys(trial.count);
  Words begins;
  Words ends;
  Words expected;
  for (const std::int64_t probe : probes) {
    const std::size_t run = trial.dice.below(starts.size() - 1);
    begins.push_back(starts[run]);
    ends.push_back(starts[run + 1]);
    expected.push_back(starts[run] +
                       rank_in(keys.data() + starts[run], keys.data() + ends.back(), probe, rank));
  }
  std::int64_t* out = trial.output();
  trial.table.search(tree, levels, trial.fenced(probes), trial.fenced(begins), trial.fenced(ends),
                     trial.count, rank, out);
  trial.require_output(out, expected);
}

template <class Number>
bool is_behind_nearer(const std::array<Number, 2>& distances, bool ties_forward, bool same_key) {
  return ties_forward && !same_key ? distances[0] < distances[1] : distances[0] <= distances[1];
}

/// `Number` holds keys and their distances: 128-bit integers, floats or doubles.
template <class Number>
void select_with(Trial& trial, Metric metric) {
  constexpr bool kWhole = std::is_same_v<Number, reference::Int>;
  const auto number = [&]() -> Number {
    if constexpr (kWhole) {
      return trial.keys(1)[0];
    } else {
      return trial.real<Number>();
    }
  };
  const auto word = [](Number key) {
    return kWhole ? static_cast<std::int64_t>(key) : ordered(static_cast<double>(key));
  };

  kernels::Selection selection{.metric = metric, .ties_forward = trial.dice.one_in(2)};
  std::optional<Number> tolerance;
  if (!trial.dice.one_in(3)) {
    const auto [low, high] = std::minmax({number(), number()});
    tolerance = low == high ? 0 : high - low;
    if constexpr (kWhole) selection.integer_tolerance = static_cast<std::uint64_t>(*tolerance);
    if constexpr (!kWhole) selection.float_tolerance = *tolerance;
  }

  const std::size_t absent_side = trial.dice.below(4);
  const std::array rows{trial.rows(1'000), trial.rows(1'000)};
  std::array<Words, 2> keys;
  Words left_keys;
  Words expected_rows;
  Words expected_keys;
  for (std::size_t i = 0; i < trial.count; ++i) {
    std::array three{number(), number(), number()};
    std::ranges::sort(three);
    left_keys.push_back(word(three[1]));
    const std::array<Number, 2> distances{three[1] - three[0], three[2] - three[1]};
    std::array<bool, 2> counts{};
    for (std::size_t side = 0; side < 2; ++side) {
      const bool present = side != absent_side && rows.at(side)[i] >= 0;
      keys.at(side).push_back(present ? word(three.at(2 * side))
                                      : static_cast<std::int64_t>(trial.dice.word()));
      counts.at(side) = present && !(tolerance && distances.at(side) > *tolerance);
    }
    const bool behind_wins =
        is_behind_nearer(distances, selection.ties_forward, three[0] == three[2]);
    const std::size_t side = counts[0] && (!counts[1] || behind_wins) ? 0 : 1;
    expected_rows.push_back(counts.at(side) ? rows.at(side)[i] : -1);
    expected_keys.push_back(keys.at(side)[i]);
  }

  const auto candidates = [&](std::size_t side) -> kernels::Candidates {
    if (side == absent_side) return {};
    return {trial.fenced(rows.at(side)), trial.fenced(keys.at(side))};
  };
  std::int64_t* out_rows = trial.output();
  std::int64_t* out_keys = trial.output();
  trial.table.select(selection, trial.fenced(left_keys), candidates(0), candidates(1), trial.count,
                     out_rows, out_keys);
  trial.require_output(out_rows, expected_rows);
  for (std::size_t i = 0; i < trial.count; ++i) {
    require(expected_rows[i] < 0 || out_keys[i] == expected_keys[i], "the chosen key is written");
  }
}

void check_select(Trial& trial) {
  const Metric metric = trial.dice.pick({Metric::integer, Metric::float32, Metric::float64});
  if (metric == Metric::integer) select_with<reference::Int>(trial, metric);
  if (metric == Metric::float32) select_with<float>(trial, metric);
  if (metric == Metric::float64) select_with<double>(trial, metric);
}

void check_fill_missing(Trial& trial) {
  const Words rows = trial.rows(std::int64_t{1} << 40);
  const std::int64_t filler = trial.dice.between(0, 9);
  Words expected;
  std::vector<std::uint64_t> bits((trial.count + 63) / 64);
  std::size_t present = 0;
  for (std::size_t i = 0; i < trial.count; ++i) {
    expected.push_back(rows[i] < 0 ? filler : rows[i]);
    if (rows[i] < 0) continue;
    bits[i / 64] |= std::uint64_t{1} << (i % 64);
    ++present;
  }
  std::int64_t* out = trial.output();
  std::uint64_t* out_bits = trial.fenced(std::vector(bits.size(), trial.dice.word()));
  require(
      trial.table.fill_missing(trial.fenced(rows), trial.count, filler, out, out_bits) == present,
      "present rows are counted");
  trial.require_output(out, expected);
  require(std::ranges::equal(bits, std::span(out_bits, bits.size())), "exactly their bits are set");
}

void check_gather(Trial& trial) {
  const Words values = trial.keys(1 + trial.dice.below(300));
  const auto first_row = trial.dice.pick<std::int64_t>({0, 7, std::int64_t{1} << 33});
  Words rows;
  Words expected;
  // Small steps make rows that shuffles can pick; the largest, rows in any order.
  const auto step = trial.dice.pick<std::size_t>({1, 2, 5, values.size()});
  std::size_t at = trial.dice.below(values.size());
  for (std::size_t i = 0; i < trial.count; ++i) {
    at = (at + trial.dice.below(step)) % values.size();
    rows.push_back(first_row + static_cast<std::int64_t>(at));
    expected.push_back(values[at]);
  }
  std::int64_t* out = trial.output();
  trial.table.gather(trial.fenced(values), {first_row, first_row + std::ssize(values) - 1},
                     trial.fenced(rows), trial.count, trial.dice.below(2) == 0, out);
  trial.require_output(out, expected);
}

/// The hash is unspecified, so the portable kernel on one word at a time is the scalar loop.
void check_hash_words(Trial& trial) {
  const Words keys = trial.keys(trial.count);
  const std::vector<std::uint64_t> words(keys.begin(), keys.end());
  const auto shift = static_cast<unsigned>(trial.dice.below(32));
  std::uint64_t* out = trial.fenced(std::vector(trial.count, ~std::uint64_t{0}));
  trial.table.hash_words(trial.fenced(words), trial.count, static_cast<int>(shift), out);
  for (std::size_t i = 0; i < trial.count; ++i) {
    std::uint64_t hash = 0;
    kernels::supported_kernels().back()->hash_words(&words[i], 1, 0, &hash);
    require(hash >> 32U == 0 && out[i] == hash >> shift, "a word has one 32-bit hash");
  }
}

void check_find_zeros(Trial& trial) {
  std::vector<std::uint32_t> values;
  std::vector<std::uint16_t> expected;
  for (const std::int64_t row : trial.rows(32)) {
    if (row < 0) expected.push_back(static_cast<std::uint16_t>(values.size()));
    values.push_back(row < 0 ? 0 : 1U << static_cast<unsigned>(row));
  }
  std::uint16_t* out = trial.fenced(std::vector<std::uint16_t>(trial.count, 0xffff));
  const std::size_t found = trial.table.find_zeros(trial.fenced(values), trial.count, out);
  require(std::ranges::equal(std::span(out, found), expected), "exactly the zeros are listed");
}

/// Keys of every width in bits, so that some just fit a word with their position and some just not.
void check_pair_sorter_is_stable(Trial& trial) {
  const kernels::PairSorter sorter;
  Words keys = trial.keys(trial.count);
  const auto narrowing = trial.dice.between(0, 12);
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  Words rows;
  for (std::int64_t& key : keys) {
    if (std::abs(key / 2) > 100) key /= std::int64_t{1} << narrowing;
    rows.push_back((rows.empty() ? 0 : rows.back()) +
                   trial.dice.pick<std::int64_t>({1, 2, 1LL << 33}));
    pairs.emplace_back(key, rows.back());
  }
  std::int64_t* sorted_keys = trial.fenced(keys);
  std::int64_t* sorted_rows = trial.fenced(rows);
  sorter.sort(trial.table, sorted_keys, sorted_rows, trial.count,
              trial.fenced(std::vector<std::uint64_t>(2 * trial.count)));
  std::ranges::sort(pairs);
  for (std::size_t i = 0; i < trial.count; ++i) std::tie(keys[i], rows[i]) = pairs[i];
  trial.require_output(sorted_keys, keys);
  trial.require_output(sorted_rows, rows);
}

void check_widen(Trial& trial) {
  std::vector<std::int32_t> values(trial.count);
  for (std::int32_t& value : values) value = static_cast<std::int32_t>(trial.dice.word());
  std::int64_t* out = trial.output();
  trial.table.widen(trial.fenced(values), trial.count, out);
  trial.require_output(out, Words(values.begin(), values.end()));
}

template <class Real>
void check_order(Trial& trial, bool (*kernel)(const Real*, std::size_t, std::int64_t*)) {
  std::vector<Real> values;
  Words expected;
  for (std::size_t i = 0; i < trial.count; ++i) {
    expected.push_back(ordered(values.emplace_back(trial.real<Real>())));
  }
  Real* in = trial.fenced(values);
  std::int64_t* out = trial.output();
  require(kernel(in, trial.count, out), "numbers pass");
  trial.require_output(out, expected);
  for (std::size_t i = 0; i < trial.count; ++i) {
    in[i] = std::copysign(std::numeric_limits<Real>::quiet_NaN(), values[i]);
    require(!kernel(in, trial.count, out), "a NaN is seen wherever it is");
    in[i] = values[i];
  }
}

void check_order_floats(Trial& trial) { check_order(trial, trial.table.order_floats); }

void check_order_doubles(Trial& trial) { check_order(trial, trial.table.order_doubles); }

constexpr auto kChecks = std::to_array<KernelCheck>({
    {"IsSortedSeesADescentAnywhere", 4, check_is_sorted_sees_a_descent_anywhere},
    {"Bounds", 10, check_bounds},
    {"Rank", 25, check_rank},
    {"RankStaysInRangeOnUnsortedInput", 10, check_rank_stays_in_range_on_unsorted_input},
    {"Search", 10, check_search},
    {"Select", 20, check_select},
    {"FillMissing", 10, check_fill_missing},
    {"Gather", 10, check_gather},
    {"HashWords", 5, check_hash_words},
    {"FindZeros", 10, check_find_zeros},
    {"PairSorterIsStable", 10, check_pair_sorter_is_stable},
    {"Widen", 5, check_widen},
    {"OrderFloats", 3, check_order_floats},
    {"OrderDoubles", 3, check_order_doubles},
});

}  // namespace

std::span<const KernelCheck> kernel_checks() { return kChecks; }

void run_trial(const KernelCheck& check, const kernels::Kernels& table, std::size_t length,
               Dice& dice) {
  Trial trial(table, length, dice, !dice.one_in(4));
  try {
    check.check(trial);
  } catch (const Disagreement& disagreement) {
    throw Disagreement(std::string(check.name) + " on " + std::string(table.name) + ", length " +
                       std::to_string(length) + ": " + disagreement.what());
  }
}

}  // namespace asofx::testing

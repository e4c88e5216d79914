#include "kernels/kernels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "checks.hpp"
#include "differential/dice.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

class KernelTrials : public ::testing::TestWithParam<KernelCheck> {};

/// Every instruction set, every small length and a few long ones.
TEST_P(KernelTrials, AgreeWithAScalarLoop) {
  constexpr std::size_t kSmallLengths = 140;
  for_all_dice(GetParam().rounds, [](Dice& dice) {
    for (const kernels::Kernels* table : kernels::supported_kernels()) {
      for (std::size_t i = 0; i < kSmallLengths + 4; ++i)
        run_trial(GetParam(), *table, i < kSmallLengths ? i : dice.below(2'100), dice);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Kernels, KernelTrials,
                         ::testing::ValuesIn(kernel_checks().begin(), kernel_checks().end()),
                         [](const auto& each) { return each.param.name; });

TEST(Kernel, FindZerosNumbersItsLongestInput) {
  const std::vector<std::uint32_t> zeros(65'536);
  std::vector<std::uint16_t> expected(zeros.size());
  std::iota(expected.begin(), expected.end(), 0);
  for (const kernels::Kernels* table : kernels::supported_kernels()) {
    std::vector<std::uint16_t> out(zeros.size());
    EXPECT_EQ(table->find_zeros(zeros.data(), zeros.size(), out.data()), zeros.size());
    EXPECT_EQ(out, expected) << table->name;
  }
}

/// The mean number of slots that finding a word reads, with linear probing in a table as full as
/// that of the entities gets. Random hashes give 1.83.
double mean_probes(const std::function<std::uint64_t(std::uint64_t)>& nth_word) {
  constexpr int kBits = 17;
  std::vector<std::uint8_t> taken(std::size_t{1} << kBits);
  std::vector<std::uint64_t> words(taken.size() / 8 * 5);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = nth_word(i);
  std::vector<std::uint64_t> homes(words.size());
  kernels::supported_kernels().front()->hash_words(words.data(), words.size(), 32 - kBits,
                                                   homes.data());
  std::size_t probes = words.size();
  for (std::uint64_t slot : homes) {
    for (; taken[slot] != 0; ++probes) slot = (slot + 1) % taken.size();
    taken[slot] = 1;
  }
  return static_cast<double>(probes) / static_cast<double>(words.size());
}

/// The first eight bytes, which is how a short string is hashed.
std::uint64_t word_of(const std::string& text) {
  std::uint64_t word = 0;
  text.copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

TEST(Kernel, HashSpreadsRegularPatterns) {
  constexpr double kMostProbes = 3;
  const auto expect_spread = [&](const std::string& name, const auto& nth_word) {
    EXPECT_LT(mean_probes(nth_word), kMostProbes) << name;
  };
  std::vector<std::uint64_t> strides{3, 60, 86'400, 86'400'000'000'000, 0x1'0000'0001, UINT64_MAX};
  for (int shift = 0; shift < 48; ++shift) strides.push_back(std::uint64_t{1} << shift);
  for (std::uint64_t power = 10; power < std::uint64_t{1} << 47; power *= 10)
    strides.push_back(power);
  for (const std::uint64_t stride : strides)
    expect_spread("stride " + std::to_string(stride), [&](std::uint64_t i) { return i * stride; });
  for (const std::uint64_t columns : {2, 16, 300, 4'096}) {
    expect_spread("pairs of ids, " + std::to_string(columns) + " to a row",
                  [&](std::uint64_t i) { return (i / columns) << 32 | i % columns; });
  }
  for (const double step : {1.0, 0.25, 0.01}) {
    expect_spread("doubles " + std::to_string(step) + " apart", [&](std::uint64_t i) {
      return std::bit_cast<std::uint64_t>(static_cast<double>(i) * step);
    });
  }
  for (const char* prefix : {"", "A", "ID"})
    expect_spread(prefix, [&](std::uint64_t i) { return word_of(prefix + std::to_string(i)); });
}

}  // namespace
}  // namespace asofx::testing

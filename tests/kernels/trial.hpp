#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "differential/dice.hpp"
#include "differential/fence.hpp"
#include "differential/judge.hpp"
#include "kernels/kernels.hpp"
#include "reference/data.hpp"

namespace asofx::testing {

using Words = std::vector<std::int64_t>;
using WordLimits = std::numeric_limits<std::int64_t>;

/// One call of a kernel: its length, its dice, and buffers that touch a guard page.
class Trial {
 public:
  Trial(const kernels::Kernels& kernels, std::size_t length, Dice& source, bool at_end)
      : table(kernels), count(length), dice(source), at_end_(at_end) {}

  template <class T>
  T* fenced(const std::vector<T>& values) {
    static std::array<Fence, 12> fences;
    return fences.at(used_++).place(values, at_end_);
  }

  std::int64_t* output() { return fenced(Words(count, 0x5a5a'5a5a'5a5a'5a5a)); }

  void require_output(const std::int64_t* out, const Words& expected) const {
    require_equal("the output", cells(out), cells(expected.data()));
  }

  /// Constant, narrow, wide, or around the extremes; the same for all calls in one trial.
  Words keys(std::size_t size) {
    Words result(size);
    for (std::int64_t& key : result) {
      if (shape_ == 1) key = dice.between(-3, 3);
      if (shape_ == 2) key = dice.between(-200, 200);
      if (shape_ == 3) key = static_cast<std::int64_t>(dice.word());
      if (shape_ == 4) {
        key = dice.pick<std::int64_t>({WordLimits::min() + 1, 0, WordLimits::max() - 1});
        key += dice.between(-1, 1);
      }
    }
    return result;
  }

  Words sorted_keys(std::size_t size) {
    Words result = keys(size);
    std::ranges::sort(result);
    return result;
  }

  /// Row numbers below `limit`, of which none, some or all are -1.
  Words rows(std::int64_t limit) {
    const auto missing = dice.pick<std::size_t>({1, 2, 20, 1'000'000});
    Words result(count);
    for (std::int64_t& row : result) row = dice.one_in(missing) ? -1 : dice.between(0, limit - 1);
    return result;
  }

  template <class Real>
  Real real() {
    using Limits = std::numeric_limits<Real>;
    const Real magnitude =
        shape_ < 3 ? static_cast<Real>(dice.below(30)) / 10
                   : dice.pick<Real>({0, Limits::denorm_min(), Limits::min(), 1e-20F, 1, 2, 0x1p24,
                                      0x1p25, Limits::max(), Limits::infinity()});
    return dice.one_in(2) ? -magnitude : magnitude;
  }

  const kernels::Kernels& table;
  std::size_t count;
  Dice& dice;

 private:
  [[nodiscard]] std::vector<reference::Cell> cells(const std::int64_t* words) const {
    std::vector<reference::Cell> result;
    result.reserve(count);
    for (std::size_t i = 0; i < count; ++i) result.emplace_back(reference::Int{words[i]});
    return result;
  }

  bool at_end_;
  std::size_t used_ = 0;
  std::size_t shape_ = dice.below(5);
};

}  // namespace asofx::testing

#include <cstddef>
#include <cstdint>
#include <span>

#include "differential/compare_arrow.hpp"
#include "differential/dice.hpp"

/// The bytes steer the generator of Arrow arrays, and say how often it damages one.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  asofx::testing::Dice dice(std::span(data, size));
  asofx::testing::check_any_column(dice, dice.pick<std::size_t>({0, 3, 8, 20}));
  return 0;
}

#include <cstddef>
#include <cstdint>
#include <span>

#include "differential/dice.hpp"
#include "differential/generate.hpp"
#include "stream/check.hpp"

/// The bytes steer the generator of joins, and then the calls that feed one to a stream. A
/// disagreement with the reference escapes as an exception, which prints both.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace asofx::testing;
  Dice dice(std::span(data, size));
  const Recipe recipe{.most_rows = 40, .one_option_in = dice.pick({0U, 2U, 4U, 8U})};
  check_stream(generate_case(dice, recipe), dice);
  return 0;
}

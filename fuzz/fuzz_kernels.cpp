#include <cstddef>
#include <cstdint>
#include <span>

#include "differential/dice.hpp"
#include "kernels/kernels.hpp"
#include "tests/kernels/checks.hpp"

/// The bytes choose a kernel and its input, which each instruction set then gets.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace asofx::testing;
  for (const asofx::kernels::Kernels* table : asofx::kernels::supported_kernels()) {
    Dice dice(std::span(data, size));
    const KernelCheck check = dice.pick_from(kernel_checks());
    run_trial(check, *table, dice.below(dice.pick<std::size_t>({40, 140, 140, 600})), dice);
  }
  return 0;
}

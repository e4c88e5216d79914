#pragma once

// Each kernel against a scalar loop. The suite and the fuzzer share these checks.

#include <cstddef>
#include <span>

#include "differential/dice.hpp"
#include "kernels/kernels.hpp"

namespace asofx::testing {

class Trial;

struct KernelCheck {
  const char* name;
  int rounds;  ///< How often the suite tries each length.
  void (*check)(Trial&);
};

std::span<const KernelCheck> kernel_checks();

/// One call, on buffers that touch a guard page. Throws `Disagreement`.
void run_trial(const KernelCheck& check, const kernels::Kernels& table, std::size_t length,
               Dice& dice);

}  // namespace asofx::testing

#pragma once

#include <cstddef>

#include "differential/dice.hpp"

namespace asofx::testing {

/// Imports a generated column of any type, and gives it every role in every verb. If `one_fault_in`
/// is 0 it is well-formed, and must come out of `take` and `join` with its values. Otherwise any
/// call may refuse it. Either way all that was exported must be released.
void check_any_column(Dice& dice, std::size_t one_fault_in);

}  // namespace asofx::testing

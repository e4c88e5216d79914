#pragma once

// Arrow arrays of every layout, nested, made without an Arrow library.

#include <cstddef>
#include <cstdint>

#include "differential/dice.hpp"
#include "differential/producer.hpp"

namespace asofx::testing {

/// An array without buffers, whose children and dictionaries nest at most `depth` deep.
Array any_type(Dice& dice, int depth);

/// Values of that type, with nulls, and an offset at every level. Unless `one_fault_in` is 0, it
/// says how rare faults are. They are those that a consumer can see: each buffer that is there is
/// as long as the lengths, the last string offset and the sizes of view buffers say.
Array any_array(const Array& type, std::int64_t length, Dice& dice, std::size_t one_fault_in = 0);

}  // namespace asofx::testing

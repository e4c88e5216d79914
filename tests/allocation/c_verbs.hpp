#pragma once

#include <cstdint>
#include <vector>

#include "support/verbs.hpp"

namespace asofx::testing {

/// Verbs through the C interface. ASOFX_OUT_OF_MEMORY becomes `std::bad_alloc`, and any other
/// failure, or a stream that is not released as promised, a `Disagreement`.
std::vector<Verb> sample_c_verbs(std::int64_t rows);

}  // namespace asofx::testing

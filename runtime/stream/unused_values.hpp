#pragma once

#include "runtime/arrow/array.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

/// Cuts the dictionaries of a gathered chunk down to the values that it uses, where they have
/// outgrown both its rows and the dictionaries of `latest`. Merged again and again, they would keep
/// every value that a feed ever had. Ordered ones stay whole.
void drop_unused_values(const Type& type, Array& gathered, const Array& latest,
                        Scheduler& scheduler);

}  // namespace asofx::detail

// The function of carry.h.

#include "asofx/carry.h"

#include <algorithm>
#include <string>

#include "asofx/carry.hpp"
#include "runtime/c/arguments.hpp"
#include "runtime/c/guard.hpp"

using namespace asofx;
using namespace asofx::c;

asofx_status asofx_carry(ArrowArrayStream* right, const asofx_left_range* left,
                         const asofx_options* options, int64_t* rows, int64_t capacity,
                         int64_t* count, asofx_error* error) {
  Taken taken(right);
  return guarded(error, [&] {
    required(count, "count") = 0;
    const std::span<std::int64_t> out = to_span(rows, capacity, "rows");
    const asofx_left_range& range = required(left, "left");
    const Rows kept = carry(Table::from_arrow(taken.get("right")),
                            {.first = to_value(range.first),
                             .last = to_value(range.last),
                             .known_from = to_value(range.known_from),
                             .known_until = to_value(range.known_until)},
                            to_options(options));
    *count = std::ssize(kept);
    if (kept.size() > out.size())
      throw ArgumentError("rows needs a capacity of " + std::to_string(kept.size()));
    std::ranges::copy(kept, out.begin());
  });
}

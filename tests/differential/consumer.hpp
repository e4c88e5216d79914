#pragma once

// Reads well-formed Arrow C data of any type as text, in which equal values are equal however they
// are chunked or encoded.

#include <string>
#include <vector>

#include "asofx/arrow_abi.h"
#include "asofx/table.hpp"

namespace asofx::testing {

inline constexpr const char* kNullText = "null";

/// One text for each row. Releases the stream; throws `std::bad_alloc` if that says ENOMEM.
std::vector<std::string> consume(ArrowArrayStream stream);

/// The same for a `Column` or a `Table`, through its export.
template <class Source>
std::vector<std::string> consume(const Source& source) {
  ArrowArrayStream stream{};
  source.to_arrow(&stream);
  return consume(stream);
}

}  // namespace asofx::testing

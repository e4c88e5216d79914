#pragma once

#include <string_view>

#include "asofx/error.hpp"
#include "asofx/table.hpp"
#include "runtime/arrow/type.hpp"

namespace asofx::detail {

/// Whether arrays of the two types can be chunks of one column.
bool is_same_type(const Type& one, const Type& other);

/// Throws unless `column` has the type of `expected`, which the message calls `whose`.
void require_type(const Column& column, const NamedColumn& expected, Side side,
                  std::string_view whose);

}  // namespace asofx::detail

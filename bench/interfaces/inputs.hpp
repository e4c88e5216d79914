#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "asofx/asofx.h"
#include "asofx/table.hpp"

namespace asofx::bench {

/// What a call reads. It outlives the call.
struct Inputs {
  Table left;
  Table right;
  std::vector<Table> left_pieces{};  ///< For a stream.
  std::vector<Table> right_pieces{};
  std::vector<asofx_setting> settings{};  ///< Ends with a null name.
};

/// Gives a number to compare between interfaces, such as the cells of a result.
using Call = std::function<std::int64_t()>;

/// The left rows that one call of "find" looks up.
inline constexpr std::int64_t kLookUps = 1000;

/// Empty for an unknown verb. What a user would do once, such as preparing an index, is done here.
Call in_cpp(std::string_view verb, const Inputs& in);
Call in_c(std::string_view verb, const Inputs& in);

}  // namespace asofx::bench

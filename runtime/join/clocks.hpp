#pragma once

// The rules that tie offsets to availability and to the end of the right side.

#include <algorithm>
#include <optional>

#include "runtime/keys/key_reader.hpp"

namespace asofx::detail {

/// Refuses `known_at` without availability, and looking ahead without saying what is known.
inline void check_clocks(const Options& options, bool has_known_at, bool has_availability) {
  if (has_known_at && !has_availability)
    throw Error(ErrorCode::invalid_option, "known_at has no meaning without available_on");
  if (has_availability && !has_known_at &&
      std::ranges::any_of(options.offset.values, &Distance::is_positive)) {
    throw Error(ErrorCode::invalid_option,
                "a positive offset with available_on needs known_at, to say up to when right rows "
                "count as available");
  }
}

inline bool stops_at_end(const Options& options, const Distance& offset, bool has_availability) {
  return offset.is_positive() && options.past_end == PastEnd::unmatched && !has_availability;
}

/// The right side's greatest key in common form, if it has one.
inline std::optional<std::int64_t> last_key(kernels::Bounds natural, const KeyMap& map) {
  if (natural.lowest > natural.highest) return std::nullopt;
  return clamp_int64(map(natural.highest));
}

}  // namespace asofx::detail

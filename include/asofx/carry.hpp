#pragma once

#include <optional>

#include "asofx/export.h"
#include "asofx/join.hpp"

namespace asofx {

/// What is known of some left rows. A null leaves that end open. `first` and `last` are of the left
/// key's type, and so of one type.
struct LeftRange {
  Value first = std::nullopt;  ///< No key is less, before any offset.
  Value last = std::nullopt;   ///< None is greater.
  /// The same of `known_at`. Without that option, `first` and `last` bound it.
  Value known_from = std::nullopt;
  Value known_until = std::nullopt;
};

/// The right rows that left rows in this range can match, ascending. For such rows, `join` with
/// these options gives the same answers against just those as against the whole table, row numbers
/// aside; also if other rows are put before or after both. So the result also holds the rows that
/// decide `past_end`, and, if "reason" is added or `require_match` is set, those behind a reason.
ASOFX_API Rows carry(const Table& right, const LeftRange& left, const Options& options);

}  // namespace asofx

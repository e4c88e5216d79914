#pragma once

#include <cstdint>
#include <functional>

#include "differential/case.hpp"
#include "differential/dice.hpp"
#include "stream/feed.hpp"

namespace asofx::testing {

enum class Outcome : std::uint8_t { refused, no_match, matches };

/// Feeds the case to a `Stream`, sometimes with more right tables or with late rows. Throws
/// `Disagreement` unless the rows come when due and are those of `join` and of the reference, or
/// the error names a true fault.
Outcome check_stream(
    Case join, Dice& dice,
    const Caller& caller = [](const std::function<void()>& call) { call(); });

}  // namespace asofx::testing

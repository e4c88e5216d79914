#pragma once

#include <span>

#include "asofx/stream.hpp"

namespace asofx::detail {

/// Refuses what no stream can do, whatever the data.
void validate_stream(std::span<const Options> joins, const StreamOptions& options);

}  // namespace asofx::detail

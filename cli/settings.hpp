#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cli/files/write.hpp"

namespace asofx::cli {

/// What every subcommand is told beside its jobs.
struct Settings {
  Destination destination{};
  bool quiet = false;  ///< Otherwise standard error shows progress, and a join's summary.
  std::int64_t memory_limit = 0;
  std::optional<std::size_t> cache_limit{};
};

}  // namespace asofx::cli

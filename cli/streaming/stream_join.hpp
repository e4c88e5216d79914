#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "asofx/stream.hpp"
#include "cli/files/write.hpp"
#include "cli/inputs/inputs.hpp"

namespace asofx::cli {

/// Why the inputs are not joined as streams.
struct Obstacle {
  Error error;          ///< The library's.
  std::string cause{};  ///< Empty if that says it all.
  std::string remedy{};
};

/// Joins the inputs a batch at a time, and commits the output. After an obstacle, nothing has been
/// written.
std::variant<StreamStats, Obstacle> stream_join(Inputs& inputs, std::int64_t memory_limit,
                                                TableWriter& writer, Progress& progress);

}  // namespace asofx::cli

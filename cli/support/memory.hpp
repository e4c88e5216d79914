#pragma once

#include <cstdint>

namespace asofx::cli {

/// Half of the machine's memory, or of the container's.
std::int64_t default_memory_limit();

/// How much of an input to read at once: work for each thread, and a small part of the limit.
std::int64_t batch_bytes(std::int64_t memory_limit);

}  // namespace asofx::cli

#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace asofx::testing {

/// Where docs/checkpoints.md puts the version, the kind and, without a note, the body.
inline constexpr std::size_t kVersionAt = 24;
inline constexpr std::size_t kBodyAt = 48;

/// A changed checkpoint of at least `kVersionAt` bytes, with its length and checksum right again.
inline std::string resealed(std::string checkpoint) {
  const std::uint64_t length = checkpoint.size();
  const std::uint64_t checksum = XXH3_64bits(checkpoint.data() + kVersionAt, length - kVersionAt);
  std::memcpy(&checkpoint[8], &length, sizeof length);
  std::memcpy(&checkpoint[16], &checksum, sizeof checksum);
  return checkpoint;
}

}  // namespace asofx::testing

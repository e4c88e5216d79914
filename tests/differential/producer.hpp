#pragma once

// A producer of Arrow C data that exports whatever it is told to, well-formed or not.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "asofx/arrow_abi.h"

namespace asofx::testing {

/// Null for an absent buffer.
using Buffer = std::shared_ptr<const void>;

/// A copy of `bytes` that starts `skew` bytes into an allocation and ends with it, so that a
/// sanitizer sees any read past the end.
Buffer copy_bytes(std::span<const std::byte> bytes, std::size_t skew = 0);

/// While one lives, this thread's copies end at a page that faults when touched, or start after
/// one.
class GuardPages {
 public:
  explicit GuardPages(bool at_end);
  GuardPages(const GuardPages&) = delete;
  GuardPages& operator=(const GuardPages&) = delete;
  ~GuardPages();
};

template <class T>
Buffer buffer_of(const std::vector<T>& values, std::size_t skew = 0) {
  return copy_bytes(std::as_bytes(std::span(values)), skew);
}

/// An array and its schema in one.
struct Array {
  std::string format{};
  std::string name{};
  std::int64_t length = 0;
  std::int64_t offset = 0;
  std::int64_t null_count = 0;
  std::vector<Buffer> buffers{};
  std::vector<Array> children{};
  std::shared_ptr<const Array> dictionary{};
};

/// Counts the root structs that were exported and released.
struct Ledger {
  int exported = 0;
  int released = 0;
  std::vector<std::thread::id> callers{};  ///< The thread of every callback.

  [[nodiscard]] int outstanding() const { return exported - released; }
};

/// `ledger` may be null, and must outlive the struct.
ArrowSchema export_schema(const Array& array, Ledger* ledger = nullptr);
ArrowArray export_array(const Array& array, Ledger* ledger = nullptr);

struct Stream {
  Array type{};
  std::vector<Array> chunks{};
  /// The call that fails with `kStreamFailure`: 0 is `get_schema`, 1 the first `get_next`.
  std::optional<std::size_t> failing_call{};
};

inline constexpr const char* kStreamFailure = "the disk is on fire";

ArrowArrayStream export_stream(Stream stream, Ledger* ledger = nullptr);

}  // namespace asofx::testing

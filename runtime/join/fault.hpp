#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "asofx/error.hpp"

namespace asofx::detail {

/// Of the faults that tasks meet, keeps the one in the first left row, so that which is reported
/// does not depend on their timing.
class FirstFault {
 public:
  /// Calls describe() for the message only if this row is the first so far.
  template <class Describe>
  void offer(std::int64_t row, ErrorCode code, Describe describe) {
    if (row >= row_) return;
    const std::scoped_lock guard(lock_);
    if (row >= row_) return;
    message_ = describe();
    code_ = code;
    row_ = row;
  }

  void reset() { row_ = INT64_MAX; }

  [[nodiscard]] std::optional<std::int64_t> row() const {
    const std::int64_t first = row_;
    return first != INT64_MAX ? std::optional(first) : std::nullopt;
  }

  /// Throws the fault, if there was one, at that row of this left column.
  void raise(std::string_view column) const {
    if (const std::int64_t row = row_; row != INT64_MAX)
      throw Error(code_, message_, {.side = Side::left, .column = std::string(column), .row = row});
  }

 private:
  std::atomic<std::int64_t> row_ = INT64_MAX;
  std::mutex lock_;
  ErrorCode code_ = ErrorCode::ambiguous;
  std::string message_;
};

}  // namespace asofx::detail

#pragma once

#include <span>
#include <vector>

#include "runtime/gather/gather.hpp"

namespace asofx::detail {

/// Keeps the rows whose bit is set in each of some bitmaps, without listing them.
class RowFilter {
 public:
  /// The bitmaps are the library's own, so they end in a whole word. They outlive the filter.
  RowFilter(std::vector<const std::uint64_t*> bitmaps, std::int64_t size, Scheduler& scheduler);

  [[nodiscard]] std::vector<Column> apply(std::span<const Column> columns) const;

 private:
  [[nodiscard]] std::uint64_t word_at(std::int64_t index) const;
  [[nodiscard]] Range words_of(std::int64_t task) const;

  std::vector<const std::uint64_t*> bitmaps_;
  std::int64_t size_;
  std::int64_t tasks_;
  Scheduler& scheduler_;
  std::vector<std::int64_t> firsts_;  ///< The rows kept before each task, then by all.
};

}  // namespace asofx::detail

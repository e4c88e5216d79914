#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/support/bits.hpp"
#include "runtime/support/dispatch.hpp"

namespace asofx::detail {

/// Finds the chunk of a row in about constant time. Columns chunked alike share one.
class Locator {
 public:
  /// `starts` are as in `ColumnData`.
  explicit Locator(std::vector<std::int64_t> starts);

  [[nodiscard]] const std::vector<std::int64_t>& starts() const { return starts_; }

  [[nodiscard]] std::uint32_t chunk_of(std::int64_t row) const {
    const std::uint32_t* cell = &cells_[static_cast<std::size_t>(row >> shift_)];
    return cell[0] == cell[1] ? cell[0] : search(row, cell);
  }

  /// The chunk that holds both rows, if one does.
  [[nodiscard]] std::optional<std::uint32_t> common_chunk(kernels::Bounds rows) const;

 private:
  [[nodiscard]] std::uint32_t search(std::int64_t row, const std::uint32_t* cell) const;

  std::vector<std::int64_t> starts_;
  std::vector<std::uint32_t> cells_;  ///< The chunk of every 2^shift_th row; empty for one chunk.
  int shift_ = 0;
};

/// Up to a block of row numbers, examined once for all the columns that they are gathered from.
class RowBlock {
 public:
  RowBlock(const Kernels& kernels, const std::int64_t* rows, std::int64_t count)
      : RowBlock(kernels, {.rows = rows}, count) {}
  RowBlock(const Kernels& kernels, kernels::Candidates found, std::int64_t count);
  /// `bounds` count -1 like any row.
  RowBlock(const Kernels& kernels, const std::int64_t* rows, std::int64_t count,
           kernels::Bounds bounds);

  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// The rows, with another of them in place of each -1. Meaningless if none is present.
  [[nodiscard]] const std::int64_t* rows() const { return rows_; }
  /// The rows as they were given.
  [[nodiscard]] const std::int64_t* given_rows() const { return given_rows_; }
  [[nodiscard]] kernels::Bounds given_bounds() const {
    return {.lowest = present_count_ < size_ ? -1 : bounds_.lowest, .highest = bounds_.highest};
  }
  [[nodiscard]] kernels::Bounds bounds() const { return bounds_; }
  /// Which rows were not -1.
  [[nodiscard]] const BlockBits& present() const { return present_; }
  [[nodiscard]] std::int64_t present_count() const { return present_count_; }

  /// Whether the rows lie too far apart for the processor to prefetch them by itself.
  [[nodiscard]] bool is_scattered() const {
    return bounds_.highest - bounds_.lowest > 4 * kBlockRows;
  }

  /// The chunk of each row.
  const std::uint32_t* chunks(const Locator& locator);

 private:
  Block<std::int64_t> filled_;
  Block<std::uint32_t> chunks_;
  BlockBits present_;
  const Kernels& kernels_;
  const std::int64_t* given_rows_;
  const std::int64_t* rows_;
  std::int64_t size_;
  std::int64_t present_count_;
  kernels::Bounds bounds_;
  const Locator* located_by_ = nullptr;
};

}  // namespace asofx::detail

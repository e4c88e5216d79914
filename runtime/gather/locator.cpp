#include "runtime/gather/locator.hpp"

#include <algorithm>

namespace asofx::detail {
namespace {

/// So many that few cells straddle chunks, unless that would make the table outgrow the cache.
constexpr std::int64_t kCellsPerChunk = 32;
constexpr std::int64_t kCachedCells = 1 << 14;

}  // namespace

Locator::Locator(std::vector<std::int64_t> starts) : starts_(std::move(starts)) {
  const std::int64_t chunks = std::ssize(starts_) - 1;
  if (chunks <= 1) return;
  const std::int64_t last_row = starts_.back() - 1;
  while (last_row >> shift_ > std::max(2 * chunks, std::min(chunks * kCellsPerChunk, kCachedCells)))
    ++shift_;
  cells_.resize(static_cast<std::size_t>(last_row >> shift_) + 2);
  std::uint32_t chunk = 0;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    const std::int64_t row = std::min(static_cast<std::int64_t>(cell) << shift_, last_row);
    while (starts_[chunk + 1] <= row) ++chunk;
    cells_[cell] = chunk;
  }
}

std::uint32_t Locator::search(std::int64_t row, const std::uint32_t* cell) const {
  const auto after =
      std::upper_bound(starts_.begin() + cell[0] + 1, starts_.begin() + cell[1] + 1, row);
  return static_cast<std::uint32_t>(after - starts_.begin() - 1);
}

std::optional<std::uint32_t> Locator::common_chunk(kernels::Bounds rows) const {
  if (cells_.empty()) return 0;
  const std::uint32_t chunk = chunk_of(rows.lowest);
  return rows.highest < starts_[chunk + 1] ? std::optional(chunk) : std::nullopt;
}

RowBlock::RowBlock(const Kernels& kernels, kernels::Candidates found, std::int64_t count)
    : RowBlock(kernels, found.rows, count,
               found.are_rising
                   ? kernels::Bounds{.lowest = found.rows[0], .highest = found.rows[count - 1]}
                   : kernels.bounds(found.rows, static_cast<std::size_t>(count))) {}

RowBlock::RowBlock(const Kernels& kernels, const std::int64_t* rows, std::int64_t count,
                   kernels::Bounds bounds)
    : kernels_(kernels),
      given_rows_(rows),
      rows_(rows),
      size_(count),
      present_count_(count),
      bounds_(bounds) {
  if (bounds_.lowest >= 0) {
    present_.fill(UINT64_MAX);
    return;
  }
  const auto size = static_cast<std::size_t>(count);
  present_count_ = static_cast<std::int64_t>(
      kernels.fill_missing(rows, size, bounds_.highest, filled_.data(), present_.data()));
  rows_ = filled_.data();
  bounds_ = kernels.bounds(rows_, size);
}

const std::uint32_t* RowBlock::chunks(const Locator& locator) {
  if (located_by_ != &locator) {
    located_by_ = &locator;
    if (const std::optional<std::uint32_t> chunk = locator.common_chunk(bounds_)) {
      std::fill_n(chunks_.data(), size_, *chunk);
    } else {
      std::transform(rows_, rows_ + size_, chunks_.data(),
                     [&](std::int64_t row) { return locator.chunk_of(row); });
    }
  }
  return chunks_.data();
}

}  // namespace asofx::detail

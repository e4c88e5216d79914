#include "runtime/gather/pieces.hpp"

#include <algorithm>

#include "asofx/error.hpp"

namespace asofx::detail {
namespace {

/// Shorter pieces stay in a nearer cache, but consumers pay for each chunk (`string-payload`).
constexpr std::int64_t kPieceTasks = 4;

std::int64_t rows_per_piece(std::int64_t size, const Scheduler& scheduler) {
  const std::int64_t share = 1 + size / scheduler.slices(size);
  const std::int64_t rows = std::min(share / kPieceTasks, scheduler.task_rows());
  return rows < scheduler.task_rows() ? share : rows * kPieceTasks;
}

/// Halves the rows until their offsets fit. One row does, since it came from one chunk.
void take_fitting(const Source& source, RowSpan rows, Slab& slab, std::vector<Array>& out) {
  try {
    out.push_back(source.take_into(slab, rows));
    return;
  } catch (const ChunkOverflow&) {
    if (rows.size() < 2) {
      throw Error(ErrorCode::out_of_range,
                  "one value is too large for this type's offsets; use its large variant",
                  {.column = source.type().name});
    }
  }
  take_fitting(source, rows.first(rows.size() / 2), slab, out);
  take_fitting(source, rows.subspan(rows.size() / 2), slab, out);
}

std::int64_t drop_unmatched(std::int64_t* rows, std::int64_t count) {
  std::int64_t kept = 0;
  for (std::int64_t first = 0; first < count; first += kBlockRows) {
    // From a copy, so that no load depends on a store.
    const std::int64_t size = std::min(kBlockRows, count - first);
    Block<std::int64_t> block;
    std::copy_n(rows + first, size, block.data());
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < size; ++i) {
      rows[kept] = block[i];
      kept += static_cast<std::int64_t>(block[i] >= 0);
    }
  }
  return kept;
}

}  // namespace

Pieces::Pieces(Sources sources, std::int64_t size, Unmatched unmatched, const Scheduler& scheduler)
    : sources_(std::move(sources)),
      size_(size),
      piece_rows_(rows_per_piece(size, scheduler)),
      unmatched_(unmatched) {
  restart();
}

void Pieces::restart() {
  pieces_ = std::vector<Piece>(static_cast<std::size_t>((size_ + piece_rows_ - 1) / piece_rows_));
  slabs_ = std::vector<Slab>(sources_.size());
  idle_rows_.clear();
  row_buffers_.clear();
}

std::int64_t* Pieces::rows_of(Piece& piece) {
  if (std::int64_t* rows = piece.rows) return rows;
  const std::scoped_lock guard(lock_);
  if (piece.rows == nullptr) {
    if (idle_rows_.empty()) idle_rows_.push_back(row_buffers_.emplace_back(piece_rows_).data());
    piece.rows = idle_rows_.back();
    idle_rows_.pop_back();
  }
  return piece.rows;
}

void Pieces::write(Range range, const std::int64_t* rows) {
  while (!range.empty()) {
    const std::int64_t index = range.begin / piece_rows_;
    const Range whole = Range{index * piece_rows_, size_}.head(piece_rows_);
    const std::int64_t count = std::min(range.end, whole.end) - range.begin;
    Piece& piece = pieces_[index];
    std::copy_n(rows, count, rows_of(piece) + (range.begin - whole.begin));
    if (piece.written.fetch_add(count) + count == whole.size()) gather(piece, whole.size());
    rows += count;
    range.begin += count;
  }
}

void Pieces::gather(Piece& piece, std::int64_t count) {
  std::int64_t* rows = piece.rows;
  if (unmatched_ == Unmatched::dropped) count = drop_unmatched(rows, count);
  piece.chunks.resize(sources_.size());
  try {
    for (std::size_t i = 0; i < sources_.size() && count > 0; ++i)
      take_fitting(*sources_[i], {rows, static_cast<std::size_t>(count)}, slabs_[i],
                   piece.chunks[i]);
  } catch (const Error&) {
    // These rows may be those of a strategy that is about to give up.
    piece.fault = std::current_exception();
  }
  const std::scoped_lock guard(lock_);
  idle_rows_.push_back(rows);
}

std::vector<Array> Pieces::chunks_of(std::size_t source) const {
  std::vector<Array> chunks;
  for (const Piece& piece : pieces_) {
    if (piece.fault) std::rethrow_exception(piece.fault);
    chunks.insert(chunks.end(), piece.chunks[source].begin(), piece.chunks[source].end());
  }
  if (chunks.empty()) chunks.push_back(sources_[source]->take({}));
  return chunks;
}

}  // namespace asofx::detail

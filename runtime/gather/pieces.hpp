#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/gather/source.hpp"

namespace asofx::detail {

/// Columns prepared once, for any number of gathers in the same call.
using Sources = std::vector<std::shared_ptr<const Source>>;

/// What becomes of the rows that are -1.
enum class Unmatched : std::uint8_t { null, dropped };

/// Gathers columns in which a row's place is not known in advance. The rows are cut into pieces,
/// and the task that completes one turns it into a chunk of each column. So row numbers are held
/// only for the pieces that tasks are in the middle of.
class Pieces {
 public:
  Pieces(Sources sources, std::int64_t size, Unmatched unmatched, const Scheduler& scheduler);

  /// Tasks call this at once, and write each row once.
  void write(Range range, const std::int64_t* rows);

  /// Forgets all that was written.
  void restart();

  /// Once every row is written. Throws for the first piece with a value that cannot be gathered.
  [[nodiscard]] std::vector<Array> chunks_of(std::size_t source) const;

 private:
  struct alignas(64) Piece {
    std::atomic<std::int64_t*> rows = nullptr;  ///< Lent from the first write to the last.
    std::atomic<std::int64_t> written = 0;
    std::vector<std::vector<Array>> chunks;  ///< By source.
    std::exception_ptr fault;
  };

  std::int64_t* rows_of(Piece& piece);
  void gather(Piece& piece, std::int64_t count);

  Sources sources_;
  std::int64_t size_;
  std::int64_t piece_rows_;
  Unmatched unmatched_;
  std::vector<Piece> pieces_;
  std::vector<Slab> slabs_;  ///< By source.
  std::mutex lock_;
  std::vector<Buffer<std::int64_t>> row_buffers_;
  std::vector<std::int64_t*> idle_rows_;
};

}  // namespace asofx::detail

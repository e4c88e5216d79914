#pragma once

#include <cstdint>
#include <future>

#include "cli/files/dataset.hpp"

namespace asofx::cli {

/// One pass over an input, which is decoded a batch ahead of its use.
class Feed {
 public:
  Feed(Dataset& dataset, std::int64_t batch_bytes);

  /// The first has a table, even if the input has no rows.
  Batch next();

  [[nodiscard]] bool is_done() const { return is_done_; }
  [[nodiscard]] double share_read() const { return is_done_ ? 1 : rest_.share_read; }

 private:
  void read_ahead();

  Dataset* dataset_;
  std::int64_t batch_bytes_;
  std::future<Batch> ahead_;
  Batch rest_{.share_read = 0};  ///< Read, and not yet given.
  std::int64_t slice_rows_ = 0;
  bool is_done_ = false;
};

}  // namespace asofx::cli

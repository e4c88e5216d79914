#include "cli/streaming/feed.hpp"

#include <arrow/table.h>

#include <algorithm>

#include "cli/support/parallel.hpp"

namespace asofx::cli {

Feed::Feed(Dataset& dataset, std::int64_t batch_bytes)
    : dataset_(&dataset), batch_bytes_(batch_bytes) {
  dataset.rewind(batch_bytes);
  read_ahead();
}

void Feed::read_ahead() {
  ahead_ = std::async(thread_count() > 1 ? std::launch::async : std::launch::deferred,
                      &Dataset::next, dataset_);
}

Batch Feed::next() {
  if (is_done_) return {};
  if (!rest_.table || rest_.table->num_rows() == 0) {
    const bool is_first = !rest_.table;
    rest_ = ahead_.get();
    is_done_ = !rest_.table;
    if (is_done_) return is_first ? Batch{empty_table(dataset_->schema())} : Batch{};
    read_ahead();
    // An Arrow file's batches are as large as its writer made them.
    slice_rows_ =
        1 + (rest_.table->num_rows() / (1 + (bytes_of(rest_.table) / (4 * batch_bytes_))));
  }
  Batch slice = rest_;
  slice.table = rest_.table->Slice(0, slice_rows_);
  rest_.table = rest_.table->Slice(slice.table->num_rows());
  rest_.first_row += slice.table->num_rows();
  return slice;
}

}  // namespace asofx::cli

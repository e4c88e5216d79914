#include "cli/streaming/witnesses.hpp"

#include <arrow/table.h>

#include <algorithm>
#include <span>

#include "cli/support/messages.hpp"

namespace asofx::cli {

/// An input's witnesses and a batch, in the order of the input and with no row twice.
class Witnesses::Merged {
 public:
  Merged(const Kept& kept, const Batch& batch)
      : kept_(kept),
        first_row_(batch.first_row),
        rows_(batch.table->num_rows()),
        before_(count_below(first_row_)),
        up_to_end_(count_below(first_row_ + rows_)),
        table_(batch.table) {
    if (kept.rows.empty()) return;
    table_ = concatenate({kept.table->Slice(0, before_), table_, kept.table->Slice(up_to_end_)});
  }

  [[nodiscard]] const ArrowTable& table() const { return table_; }

  /// Of a table that has a row for each of `table`.
  [[nodiscard]] ArrowTable batch_part(const ArrowTable& table) const {
    return table->Slice(before_, rows_);
  }

  [[nodiscard]] std::int64_t row_in_input(std::int64_t row) const {
    if (row >= before_ && row < before_ + rows_) return first_row_ + row - before_;
    return kept_
        .rows[static_cast<std::size_t>(row < before_ ? row : up_to_end_ + row - before_ - rows_)];
  }

  /// The witnesses, with the rows of `evidence` among them.
  [[nodiscard]] Kept joined_by(Evidence evidence) const {
    std::erase_if(evidence,
                  [&](std::int64_t row) { return row < before_ || row >= before_ + rows_; });
    for (std::int64_t i = 0; i < std::ssize(kept_.rows); ++i) {
      const std::int64_t inside = before_ + kept_.rows[static_cast<std::size_t>(i)] - first_row_;
      const std::int64_t outside = i < before_ ? i : before_ + rows_ + i - up_to_end_;
      evidence.push_back(i >= before_ && i < up_to_end_ ? inside : outside);
    }
    std::ranges::sort(evidence);
    evidence.erase(std::ranges::unique(evidence).begin(), evidence.end());
    if (evidence.size() == kept_.rows.size()) return kept_;
    const ArrowTable taken = to_arrow(take(to_library(table_), evidence));
    for (std::int64_t& row : evidence) row = row_in_input(row);
    return {arrow::Table::Make(table_->schema(), taken->columns()), std::move(evidence)};
  }

 private:
  [[nodiscard]] std::int64_t count_below(std::int64_t row) const {
    return std::ranges::lower_bound(kept_.rows, row) - kept_.rows.begin();
  }

  const Kept& kept_;
  std::int64_t first_row_;
  std::int64_t rows_;
  std::int64_t before_;
  std::int64_t up_to_end_;
  ArrowTable table_;
};

Witnesses::Witnesses(const Inputs& inputs) : inputs_(inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    kept_.push_back({empty_table(inputs[i].schema()), {}});
  }
}

std::size_t Witnesses::count() const {
  std::size_t count = 0;
  for (const Kept& kept : kept_) count += kept.rows.size();
  return count;
}

std::optional<Prepared> Witnesses::prepare(std::size_t input, const Batch& batch) {
  const Merged merged(kept_[input], batch);
  std::vector<Sample> samples;
  samples.reserve(kept_.size());
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    samples.push_back({i == input ? merged.table() : kept_[i].table});
  }
  std::optional<Prepared> prepared;
  try {
    prepared = cli::prepare(inputs_, samples)[input];
    prepared->table = merged.batch_part(prepared->table);
  } catch (const Refusal& refusal) {
    Place place = refusal.place();
    if (place.row) {
      place.row = refusal.input == input
                      ? merged.row_in_input(*place.row)
                      : kept_[refusal.input].rows[static_cast<std::size_t>(*place.row)];
    }
    doubt_ = inputs_[refusal.input].locate(relocated(refusal, place));
    if (!refusal.is_doubt) refuse();
  }
  kept_[input] = merged.joined_by(std::move(samples[input].evidence));
  return prepared;
}

}  // namespace asofx::cli

#include "cli/streaming/stream_join.hpp"

#include <arrow/table.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <utility>

#include "cli/files/shared_columns.hpp"
#include "cli/inputs/prepare.hpp"
#include "cli/streaming/feed.hpp"
#include "cli/streaming/witnesses.hpp"
#include "cli/support/memory.hpp"
#include "cli/support/parallel.hpp"

namespace asofx::cli {
namespace {

/// Small enough for its buffers to be reused from the cache.
constexpr std::int64_t kBatchForEachThread = 4 << 20;
constexpr std::int64_t kLargestPart = 32 << 20;
constexpr std::int64_t kLeastState = 4 << 20;
constexpr std::int64_t kFewestRowsAtOnce = 1 << 8;
constexpr std::int64_t kMostRowsAtOnce = 1 << 18;

/// One pass over the inputs. It throws the stream's errors as they are.
class Pass {
 public:
  /// Without a `writer`, it only shows that a pass would succeed.
  Pass(Inputs& inputs, Witnesses& witnesses, std::int64_t memory_limit, TableWriter* writer,
       Progress& progress)
      : witnesses_(witnesses),
        writer_(writer),
        progress_(progress),
        batch_bytes_(
            std::min(batch_bytes(memory_limit), kBatchForEachThread * std::min(thread_count(), 8))),
        options_{.ordered = true, .max_state_bytes = std::max(memory_limit / 2, kLeastState)} {
    for (std::size_t i = 0; i < inputs.size(); ++i) feeds_.emplace_back(inputs[i], batch_bytes_);
  }

  /// Empty if it met new witnesses. It then has looked for more, and must be run again.
  std::optional<StreamStats> run() {
    if (start() && join()) return stream_->stats();
    stream_.reset();
    for (std::size_t input = 0; input < feeds_.size(); ++input) {
      for (Batch batch = read(input); batch.table; batch = read(input)) {
        witnesses_.prepare(input, batch);
      }
    }
    if (witnesses_.count() == known_) witnesses_.refuse();
    return std::nullopt;
  }

 private:
  Batch read(std::size_t input) {
    const double before = feeds_[input].share_read();
    Batch batch = feeds_[input].next();
    progress_.advance((feeds_[input].share_read() - before) / static_cast<double>(feeds_.size()));
    return batch;
  }

  /// Lets the first batches settle each other's reading, which for most inputs is final.
  bool start() {
    std::vector<Batch> batches;
    batches.reserve(feeds_.size());
    for (std::size_t input = 0; input < feeds_.size(); ++input) batches.push_back(read(input));
    std::vector<std::optional<Prepared>> prepared(batches.size());
    for (bool is_settled = false; !is_settled; is_settled = witnesses_.count() == known_) {
      known_ = witnesses_.count();
      for (std::size_t i = 0; i < batches.size(); ++i)
        prepared[i] = witnesses_.prepare(i, batches[i]);
    }
    if (!std::ranges::all_of(prepared, &std::optional<Prepared>::has_value)) return false;

    std::vector<Options> joins;
    for (std::size_t i = 1; i < prepared.size(); ++i) joins.push_back(prepared[i]->options);
    stream_.emplace(joins, options_);
    for (std::size_t i = 0; i < prepared.size(); ++i) push(i, prepared[i]->table);
    return true;
  }

  /// Reads each input to its end, since a last row out of order would change the result.
  bool join() {
    const ArrowTable no_rows = to_output(stream_->take(0));
    schema_ = no_rows->schema();
    write({no_rows});
    for (std::optional<std::size_t> input; take_rows(), (input = next_input());) {
      const Batch batch = read(*input);
      if (!batch.table) {
        finish(*input);
        continue;
      }
      const std::optional<Prepared> prepared = witnesses_.prepare(*input, batch);
      if (!prepared || witnesses_.count() != known_) return false;
      push(*input, prepared->table);
    }
    write(std::exchange(taken_, {}));
    return true;
  }

  std::optional<std::size_t> next_input() {
    if (const auto right = stream_->waiting_for()) return *right + 1;
    const auto open = std::ranges::find_if_not(feeds_, &Feed::is_done);
    if (open == feeds_.end()) return std::nullopt;
    return open - feeds_.begin();
  }

  void push(std::size_t input, const ArrowTable& rows) {
    const Table batch = to_library(rows);
    input == 0 ? stream_->push_left(batch) : stream_->push_right(batch, input - 1);
    if (feeds_[input].is_done()) finish(input);
  }

  void finish(std::size_t input) {
    input == 0 ? stream_->finish_left() : stream_->finish_right(input - 1);
  }

  /// In parts of about a batch's size, going by the part before.
  void take_rows() {
    while (stream_->stats().left.held > 0 && !stream_->waiting_for()) {
      const ArrowTable rows = to_output(stream_->take(rows_at_once_));
      if (rows->num_rows() == 0) continue;
      const std::int64_t bytes = std::max<std::int64_t>(bytes_of(rows), 1);
      const bool is_full = rows->num_rows() == rows_at_once_;
      if (bytes < kLargestPart / 8 && is_full && rows_at_once_ < kMostRowsAtOnce)
        rows_at_once_ *= 2;
      if (bytes > kLargestPart && rows_at_once_ > kFewestRowsAtOnce) rows_at_once_ /= 2;
      // A part in which ordered dictionaries disagree comes unordered, but a file has one schema.
      taken_.push_back(arrow::Table::Make(schema_, conform(rows, schema_), rows->num_rows()));
      taken_bytes_ += bytes;
      if (taken_bytes_ < batch_bytes_) continue;
      write(std::exchange(taken_, {}));
      taken_bytes_ = 0;
    }
  }

  void write(const std::vector<ArrowTable>& parts) {
    Progress unshown(false);
    if (writer_ != nullptr && !parts.empty()) writer_->append(concatenate(parts), unshown);
  }

  Witnesses& witnesses_;
  TableWriter* writer_;
  Progress& progress_;
  std::int64_t batch_bytes_;
  StreamOptions options_;
  std::vector<Feed> feeds_;
  std::size_t known_ = 0;  ///< How many witnesses the first batches were prepared with.
  std::optional<Stream> stream_;
  Schema schema_;  ///< Of the output.
  std::int64_t rows_at_once_ = kFewestRowsAtOnce;
  std::vector<ArrowTable> taken_;  ///< Not yet written.
  std::int64_t taken_bytes_ = 0;
};

/// Empty for an error that joining in memory would meet too.
std::optional<Obstacle> obstacle_in(const Error& error) {
  switch (error.code()) {
    case ErrorCode::late_row:
      return Obstacle{error, "it is below an earlier one, so the input cannot be streamed",
                      "sort the input by this column"};
    case ErrorCode::state_limit:
      return Obstacle{error, "too many rows must be kept for later ones, so it cannot be streamed",
                      "bound the wait with --tolerance"};
    case ErrorCode::ambiguous:  // A later row, out of order, may be a better match than both.
      return Obstacle{error};
    default:
      return std::nullopt;
  }
}

std::optional<Obstacle> obstacle_in(std::span<const Job> jobs) {
  std::vector<Options> joins;
  for (const Job& job : jobs) joins.push_back(job.options);
  try {
    const Stream trial(joins);
    return std::nullopt;
  } catch (const Error& error) {
    return Obstacle{error, "these options rule out streaming (" + std::string(error.what()) + ")",
                    "do without them"};
  }
}

}  // namespace

std::variant<StreamStats, Obstacle> stream_join(Inputs& inputs, std::int64_t memory_limit,
                                                TableWriter& writer, Progress& progress) {
  if (auto obstacle = obstacle_in(inputs.jobs())) return *obstacle;
  Witnesses witnesses(inputs);
  // Where nothing can be taken back, nothing is written until a whole pass has succeeded.
  for (bool is_proven = false;;) {
    const bool writes = is_proven || writer.can_restart();
    progress.rewind();
    progress.begin(writes ? "streaming" : "checking", 100);
    if (writes && writer.is_terminal()) progress.close();
    std::optional<StreamStats> stats;
    try {
      stats = Pass(inputs, witnesses, memory_limit, writes ? &writer : nullptr, progress).run();
    } catch (const FileError&) {
      throw;
    } catch (const Error& error) {
      const auto obstacle = obstacle_in(error);
      if (!obstacle || is_proven) inputs.fail(error);
      if (writes) writer.restart();
      return *obstacle;
    }
    if (stats && writes) {
      writer.commit();
      return *stats;
    }
    if (is_proven) throw std::runtime_error("an input changed while it was being read");
    if (writes) writer.restart();
    is_proven = stats.has_value();
  }
}

}  // namespace asofx::cli

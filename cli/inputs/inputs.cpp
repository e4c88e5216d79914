#include "cli/inputs/inputs.hpp"

#include <arrow/table.h>

#include <stdexcept>
#include <utility>

#include "cli/inputs/prepare.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/memory.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

/// What the library may take to sort a row.
constexpr double kWorkPerRow = 32;

struct Size {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
};

/// The inputs, the work on them and the columns that the result adds.
double memory_needed(std::span<const Size> sizes, std::span<const Job> jobs) {
  double bytes = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto rows = static_cast<double>(sizes[i].rows);
    bytes += static_cast<double>(sizes[i].bytes) + (rows * kWorkPerRow);
    if (i == 0 || rows == 0) continue;
    // An input of few rows is mostly padding, so it counts as if it had more.
    bytes += static_cast<double>(sizes[0].rows) *
             static_cast<double>(rows_found(jobs[i - 1].options)) *
             static_cast<double>(sizes[i].bytes) / (rows + 8);
  }
  return bytes;
}

}  // namespace

Inputs::Inputs(std::span<const Job> jobs, bool keep_text, const std::string& output)
    : jobs_(jobs.begin(), jobs.end()), keep_text_(keep_text) {
  for (const Request& request : requests_of(jobs)) {
    datasets_.emplace_back(size() == 0 ? jobs.front().left : jobs[size() - 1].right, request,
                           output);
  }
}

std::optional<Loaded> Inputs::try_load(std::int64_t memory_limit, Progress& progress) {
  std::vector<Size> sizes;
  sizes.reserve(size());
  for (const Dataset& dataset : datasets_) {
    sizes.push_back({dataset.outline().rows.value_or(0), dataset.outline().least_bytes});
  }
  const auto fits = [&] {
    return memory_needed(sizes, jobs_) <= static_cast<double>(memory_limit);
  };
  if (!fits()) return std::nullopt;

  progress.rewind();
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < size(); ++i) {
    progress.begin(i == 0 ? "reading left" : "reading right",
                   static_cast<int>(15 + (45 * i / jobs_.size())));
    Dataset& dataset = datasets_[i];
    dataset.rewind(batch_bytes(memory_limit));
    std::vector<ArrowTable> tables;
    Size read;
    double share = 0;
    for (Batch batch = dataset.next(); batch.table; batch = dataset.next()) {
      // Batches may share a dictionary.
      read.bytes += tables.empty() ? bytes_of(batch.table)
                                   : bytes_of(concatenate({tables.back(), batch.table})) -
                                         bytes_of(tables.back());
      read.rows += batch.table->num_rows();
      sizes[i] = {std::max(sizes[i].rows, read.rows), std::max(sizes[i].bytes, read.bytes)};
      if (!fits()) return std::nullopt;
      tables.push_back(batch.table);
      progress.advance(batch.share_read - std::exchange(share, batch.share_read));
    }
    samples.push_back({tables.empty() ? empty_table(dataset.schema()) : concatenate(tables)});
  }

  try {
    const std::vector<Prepared> prepared = prepare(*this, samples);
    Loaded loaded{.left = to_library(prepared.front().table), .rights = {}};
    for (const Prepared& right : std::span(prepared).subspan(1)) {
      loaded.rights.push_back({to_library(right.table), right.options});
    }
    return loaded;
  } catch (const Refusal& refusal) {
    throw datasets_[refusal.input].locate(refusal);
  }
}

Loaded Inputs::load(std::int64_t memory_limit, Progress& progress) {
  std::optional<Loaded> loaded = try_load(memory_limit, progress);
  if (!loaded) throw std::runtime_error(too_large(memory_limit, "split the inputs"));
  return std::move(*loaded);
}

void Inputs::fail(const Error& error) const {
  const Place& place = error.place();
  if (!place.side) throw Error(error);
  throw datasets_[place.side == Side::left ? 0 : 1 + place.table.value_or(0)].locate(error);
}

std::string too_large(std::int64_t memory_limit, const std::string& also) {
  return "holding all rows would take more than the " + spell_size(memory_limit) +
         " of --memory-limit; " + also +
         ", raise the limit, or read fewer right columns with --columns";
}

}  // namespace asofx::cli

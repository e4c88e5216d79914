#include "runtime/stream/saved.hpp"

#include <algorithm>

#include "runtime/checkpoint/checkpoint.hpp"
#include "runtime/stream/options.hpp"

namespace asofx::detail {
namespace {

/// Leaves room to count on.
constexpr std::int64_t kMostRows = std::int64_t{1} << 62;

void write_input(CheckpointWriter& out, const SavedInput& saved) {
  const Progress& progress = saved.progress;
  out.integer(progress.finished ? 1 : 0);
  out.text(progress.watermark.key().format);
  out.integer(progress.watermark.natural());
  out.integer(progress.first_batch ? 1 : 0);
  if (!progress.first_batch) return;
  out.table(*progress.first_batch);
  out.integer(progress.rows);
  out.integer(progress.late);
  out.integer(progress.matched);
  out.integer(progress.greatest_key ? 1 : 0);
  out.integer(progress.greatest_key.value_or(0));
  out.table(*saved.rows);
  for (const std::int64_t number : saved.numbers) out.integer(number);
}

SavedInput read_input(CheckpointReader& in) {
  SavedInput saved;
  Progress& progress = saved.progress;
  progress.finished = in.integer() != 0;
  const std::string format = in.text();
  const std::int64_t watermark = in.integer();
  if (!format.empty()) {
    const std::optional<KeyType> type = KeyType::of(format);
    if (!type || type->kind == KeyType::Kind::null)
      CheckpointReader::refuse("a watermark is no key");
    progress.watermark = Watermark({format, watermark});
  }
  if (in.integer() == 0) return saved;
  progress.first_batch = in.table();
  progress.rows = in.integer();
  progress.late = in.integer();
  progress.matched = in.integer();
  const bool has_key = in.integer() != 0;
  if (const std::int64_t key = in.integer(); has_key) progress.greatest_key = key;
  saved.rows = in.table();
  for (std::int64_t row = 0; row < saved.rows->rows(); ++row) saved.numbers.push_back(in.integer());
  const auto is_row = [&](std::int64_t number) { return number >= 0 && number < progress.rows; };
  const auto is_count = [](std::int64_t count) { return count >= 0 && count <= kMostRows; };
  if (!std::ranges::all_of(std::array{progress.rows, progress.late, progress.matched}, is_count) ||
      !std::ranges::all_of(saved.numbers, is_row))
    CheckpointReader::refuse("the row counts contradict each other");
  return saved;
}

}  // namespace

std::string write_checkpoint(StreamState& state) {
  CheckpointWriter out(CheckpointKind::stream);
  out.integer(std::ssize(stream_option_list()));
  for (const OptionInfo& info : stream_option_list()) {
    out.text(info.name);
    out.text(get_option(state.options(), info.name)[0]);
  }
  out.integer(std::ssize(state.joins()));
  for (const Options& join : state.joins()) out.options(join);
  for (const SavedInput& saved : state.save()) write_input(out, saved);
  return out.finish();
}

std::unique_ptr<StreamState> read_checkpoint(std::string_view checkpoint) try {
  CheckpointReader in(checkpoint, CheckpointKind::stream);
  StreamOptions options;
  for (std::int64_t rest = in.count(); rest > 0; --rest) {
    const std::string name = in.text();
    set_option(options, name, in.text());
  }
  std::vector<Options> joins;
  for (std::int64_t rest = in.count(); rest > 0; --rest) joins.push_back(in.options());
  validate_stream(joins, options);
  std::vector<SavedInput> saved;
  while (saved.size() <= joins.size()) saved.push_back(read_input(in));
  in.finish();
  return std::make_unique<StreamState>(std::move(joins), options, saved);
} catch (const Error& error) {
  if (error.code() == ErrorCode::bad_checkpoint) throw;
  CheckpointReader::refuse(error.what());
}

}  // namespace asofx::detail

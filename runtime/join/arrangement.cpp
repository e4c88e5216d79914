#include "runtime/join/arrangement.hpp"

#include <algorithm>
#include <atomic>
#include <queue>

#include "runtime/strategies/merge_path.hpp"

namespace asofx::detail {
namespace {

/// A stretch costs one thread about a microsecond, so their number has a fixed bound too.
constexpr std::int64_t kFewStretches = 16;
constexpr std::int64_t kBlocksPerStretch = 2;
constexpr std::int64_t kMostStretches = 1 << 14;

/// Adjacent rows whose keys are all missing, or all present and in order.
struct Ascent {
  Range rows;
  bool is_missing = false;
  std::int64_t first_key = 0;
  std::int64_t last_key = 0;
};

void append(std::vector<Ascent>& ascents, const Ascent& next) {
  if (ascents.empty() || ascents.back().is_missing != next.is_missing ||
      ascents.back().last_key > next.first_key) {
    ascents.push_back(next);
    return;
  }
  ascents.back().rows.end = next.rows.end;
  ascents.back().last_key = next.last_key;
}

void append_block(std::vector<Ascent>& ascents, Range rows, KeyBlock block,
                  const Kernels& kernels) {
  const std::int64_t* keys = block.keys;
  if (block.missing == nullptr && kernels.is_sorted(keys, static_cast<std::size_t>(rows.size()))) {
    append(ascents, {.rows = rows, .first_key = keys[0], .last_key = keys[rows.size() - 1]});
    return;
  }
  const auto is_missing = [&](std::int64_t i) {
    return block.missing != nullptr && block.missing[i];
  };
  for (std::int64_t first = 0, end = 1; first < rows.size(); first = end++) {
    const bool missing = is_missing(first);
    while (end < rows.size() && is_missing(end) == missing &&
           (missing || keys[end - 1] <= keys[end]))
      ++end;
    append(ascents, {.rows = {rows.begin + first, rows.begin + end},
                     .is_missing = missing,
                     .first_key = missing ? 0 : keys[first],
                     .last_key = missing ? 0 : keys[end - 1]});
  }
}

/// Empty if a key is refused, or if there are more than `most`.
std::optional<std::vector<Ascent>> find_ascents(const KeyReader& keys, std::int64_t most,
                                                Scheduler& scheduler) {
  const std::int64_t tasks = scheduler.tasks(keys.size());
  std::vector<std::vector<Ascent>> parts(static_cast<std::size_t>(tasks));
  std::atomic<std::int64_t> room = most + tasks;
  const bool are_few = scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    std::vector<Ascent> ascents;
    KeyScratch scratch;
    const bool finished =
        worker.for_each_block(Range{0, keys.size()}.part(task, tasks), [&](Range rows) {
          const KeyBlock block = keys.read(rows, scratch);
          if (block.keys == nullptr) return false;
          const std::int64_t before = std::ssize(ascents);
          append_block(ascents, rows, block, scheduler.kernels());
          return std::ssize(ascents) == before || (room -= std::ssize(ascents) - before) >= 0;
        });
    parts[task] = std::move(ascents);
    return finished;
  });
  if (!are_few) return std::nullopt;
  std::vector<Ascent> all;
  for (const std::vector<Ascent>& part : parts) {
    for (const Ascent& ascent : part) append(all, ascent);
  }
  return all;
}

/// The end of the rows, from the first on, for which `holds` does. Gallops, as they are often few.
template <class Holds>
std::int64_t end_of_leading(Range rows, Holds holds) {
  if (holds(rows.end - 1)) return rows.end;
  std::int64_t stride = 1;
  for (; stride < rows.size() && holds(rows.begin + stride); stride *= 2) rows.begin += stride;
  return first_failing(Range{rows.begin + 1, rows.end}.head(stride), holds);
}

std::vector<std::int64_t> starts_of(const std::vector<Range>& stretches) {
  std::vector<std::int64_t> starts{0};
  starts.reserve(stretches.size() + 1);
  for (const Range& stretch : stretches) starts.push_back(starts.back() + stretch.size());
  return starts;
}

}  // namespace

Arrangement::Arrangement(std::vector<Range> stretches, std::vector<Range> left_out)
    : stretches_(std::move(stretches)),
      left_out_(std::move(left_out)),
      locator_(starts_of(stretches_)) {}

std::optional<Arrangement> Arrangement::find(const KeyReader& keys, Scheduler& scheduler) {
  const std::int64_t most = std::clamp(keys.size() / scheduler.block_rows() / kBlocksPerStretch,
                                       kFewStretches, kMostStretches);
  const std::optional<std::vector<Ascent>> ascents = find_ascents(keys, 2 * most, scheduler);
  if (!ascents) return std::nullopt;

  // Merges the ascents, each step taking all of one's rows that precede the next of any other.
  using Head = std::array<std::int64_t, 3>;  // The key and row that come next, and the end.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  std::vector<Range> left_out;
  for (const Ascent& ascent : *ascents) {
    if (ascent.is_missing) {
      left_out.push_back(ascent.rows);
    } else {
      heads.push({ascent.first_key, ascent.rows.begin, ascent.rows.end});
    }
  }
  std::vector<Range> stretches;
  while (!heads.empty()) {
    if (std::ssize(stretches) == most) return std::nullopt;
    const Range rest{heads.top()[1], heads.top()[2]};
    heads.pop();
    const std::int64_t end = end_of_leading(rest, [&](std::int64_t row) {
      return heads.empty() || Head{keys.at(row), row, 0} < heads.top();
    });
    stretches.push_back({rest.begin, end});
    if (end < rest.end) heads.push({keys.at(end), end, rest.end});
  }
  return Arrangement(std::move(stretches), std::move(left_out));
}

Column Arrangement::apply(const ColumnData& column) const {
  std::vector<Array> chunks;
  chunks.reserve(stretches_.size() + column.chunks.size());
  for (const Range& stretch : stretches_) {
    column.for_each_piece(stretch, [&](std::size_t chunk, Range piece, std::int64_t) {
      chunks.push_back(column.chunks[chunk].slice(piece));
    });
  }
  if (chunks.empty() && !column.chunks.empty()) chunks.push_back(column.chunks[0].slice({}));
  return make_column(column.type, std::move(chunks));
}

void Arrangement::rows_at(const Kernels& kernels, const std::int64_t* positions, std::int64_t count,
                          std::int64_t* out) const {
  const auto shift_of = [&](std::size_t stretch) {
    return stretches_[stretch].begin - locator_.starts()[stretch];
  };
  const kernels::Bounds bounds = kernels.bounds(positions, static_cast<std::size_t>(count));
  if (bounds.lowest >= 0 && stretch_of(bounds.lowest) == stretch_of(bounds.highest)) {
    std::transform(positions, positions + count, out,
                   [shift = shift_of(stretch_of(bounds.lowest))](std::int64_t position) {
                     return position + shift;
                   });
    return;
  }
  std::transform(positions, positions + count, out, [&](std::int64_t position) {
    return position < 0 ? -1 : position + shift_of(stretch_of(position));
  });
}

}  // namespace asofx::detail

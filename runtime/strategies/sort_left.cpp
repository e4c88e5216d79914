// Ranks each right key among its entity's left keys. That names the one left row that it is
// nearest behind (or ahead of); it is a candidate for all left rows beyond that one too, which a
// pass along each run settles. Time and memory beyond reading the right depend on the left alone.

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/runs/build.hpp"
#include "runtime/strategies/merge_path.hpp"
#include "runtime/strategies/strategies.hpp"

namespace asofx::detail {
namespace {

struct Best {
  std::int64_t key;
  std::int64_t row = -1;
};

/// The search for one neighbour: behind if `kStep` is 1, ahead if -1.
template <int kStep>
class Offers {
 public:
  Offers(const Runs& left, Rank rank, std::int64_t slices)
      : left_(left),
        left_rank_(rank == Rank::below ? Rank::through : Rank::below),
        slices_(static_cast<std::size_t>(slices)) {}

  void start(std::int64_t slice) {
    slices_[slice].assign(static_cast<std::size_t>(left_.size()) + 1, kNone);
  }

  /// Blocks come in the order of their rows.
  void offer(std::int64_t slice, const Kernels& kernels, const RunBlock& runs, Range rows,
             const std::int64_t* keys) {
    Block<std::int64_t> ranks;
    left_.rank(kernels, runs, keys, left_rank_, ranks.data());
    Best* best = slices_[slice].data();
    const std::int64_t* limits = (kStep > 0 ? runs.ends : runs.begins).data();
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      // Rows beyond all left rows of their entity go to a spare entry.
      Best& held = best[ranks[i] == limits[i] ? left_.size() : ranks[i] - (kStep < 0 ? 1 : 0)];
      if (kStep > 0 ? keys[i] >= held.key : keys[i] < held.key || held.row < 0)
        held = {keys[i], rows.begin + i};
    }
  }

  /// Each left row's neighbour, in left order.
  Buffer<Best> settle(Scheduler& scheduler) {
    const std::int64_t tasks = scheduler.tasks(left_.size());
    const auto part_of = [&](std::int64_t task) {
      return Range{0, left_.size()}.part(kStep > 0 ? task : tasks - 1 - task, tasks);
    };
    // First each part of the positions by itself, then with what its first run brings along.
    std::vector<Best>& best = slices_[0];
    std::vector<Best> brought(static_cast<std::size_t>(tasks), kNone);
    scheduler.run(tasks, [&](std::int64_t task, Worker&) {
      const Range part = part_of(task);
      for (const std::vector<Best>& other : std::span(slices_).subspan(1)) {
        for (std::int64_t at = part.begin; at < part.end; ++at)
          best[at] = better(best[at], other[at]);
      }
      for (EntityId id = id_at(part.begin); id < left_.id_bound() && left_.run(id).begin < part.end;
           ++id) {
        const Range run = overlap(left_.run(id), part);
        for (std::int64_t i = 1; i < run.size(); ++i) {
          const std::int64_t at = first_of(run) + kStep * i;
          best[at] = better(best[at - kStep], best[at]);
        }
      }
      return true;
    });
    for (std::int64_t task = 1; task < tasks; ++task) {
      const std::int64_t before = first_of(part_of(task)) - kStep;
      const EntityId id = id_at(before);
      if (id != id_at(before + kStep)) continue;
      brought[task] = better(id == id_at(first_of(part_of(task - 1))) ? brought[task - 1] : kNone,
                             best[before]);
    }
    Buffer<Best> by_row(left_.size());
    scheduler.run(tasks, [&](std::int64_t task, Worker&) {
      const Range part = part_of(task);
      const Range first_run = overlap(left_.run(id_at(first_of(part))), part);
      for (std::int64_t at = first_run.begin; at < first_run.end; ++at)
        best[at] = better(brought[task], best[at]);
      for (std::int64_t at = part.begin; at < part.end; ++at) by_row[left_.row(at)] = best[at];
      return true;
    });
    return by_row;
  }

 private:
  static constexpr Best kNone{.key = kStep > 0 ? INT64_MIN : INT64_MAX};

  static Range overlap(Range one, Range other) {
    return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
  }
  static std::int64_t first_of(Range range) { return kStep > 0 ? range.begin : range.end - 1; }

  /// The run of a position; `kAbsent` for those of missing keys, which come first.
  [[nodiscard]] EntityId id_at(std::int64_t position) const {
    const auto starts_by = [&](std::int64_t id) {
      return left_.run(static_cast<EntityId>(id)).begin <= position;
    };
    return static_cast<EntityId>(first_failing({kAbsent + 1, left_.id_bound()}, starts_by) - 1);
  }

  static Best better(Best one, Best other) {
    if (one.row < 0 || other.row < 0) return one.row < 0 ? other : one;
    return (std::pair(one.key, one.row) < std::pair(other.key, other.row)) == (kStep > 0) ? other
                                                                                          : one;
  }

  const Runs& left_;
  Rank left_rank_;
  std::vector<std::vector<Best>> slices_;
};

/// Which of the left's entities the right side has, for reasons. Tasks note them at once.
class SeenEntities {
 public:
  explicit SeenEntities(EntityId id_bound) : seen_(id_bound) {}

  void note(const EntityId* ids, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      if (!seen_[ids[i]].load(std::memory_order_relaxed))
        seen_[ids[i]].store(true, std::memory_order_relaxed);
    }
  }

  void mark(const EntityReader& left, Range rows, bool* known) const {
    Block<EntityId> ids;
    EntityReader::Cursor(left).read(rows, ids.data());
    for (std::int64_t i = 0; i < rows.size(); ++i) known[i] = seen_[ids[i]];
  }

 private:
  std::vector<std::atomic<bool>> seen_;
};

kernels::Candidates unpack(const Buffer<Best>& by_row, Range block, CandidateBlock& out) {
  if (!by_row) return {};
  for (std::int64_t i = 0; i < block.size(); ++i) {
    out.rows[i] = by_row[block.begin + i].row;
    out.keys[i] = by_row[block.begin + i].key;
  }
  return {.rows = out.rows.data(), .keys = out.keys.data()};
}

}  // namespace

bool sort_left(const Job& job) {
  Scheduler& scheduler = job.scheduler;
  Entities entities(job.right.by, job.scheduler.kernels());
  const std::optional<Runs> left = build_runs(
      job.left.keys, EntityReader::inserting(entities, job.left.by, job.nulls_equal, scheduler),
      scheduler);
  if (!left) return false;

  const Needs& needs = job.sink.needs();
  const std::int64_t slices = scheduler.slices(job.right.size());
  std::optional<Offers<1>> behind;
  std::optional<Offers<-1>> ahead;
  if (needs.behind) behind.emplace(*left, *needs.behind, slices);
  if (needs.ahead) ahead.emplace(*left, *needs.ahead, slices);
  const EntityReader right =
      EntityReader::finding(entities, job.right.by, job.nulls_equal, scheduler);
  SeenEntities seen(needs.reasons ? left->id_bound() : 0);
  const bool accepted = scheduler.run(slices, [&](std::int64_t slice, Worker& worker) {
    if (behind) behind->start(slice);
    if (ahead) ahead->start(slice);
    EntityReader::Cursor cursor(right);
    return worker.for_each_block(job.right.all().part(slice, slices), [&](Range block) {
      KeyScratch scratch;
      Block<EntityId> ids;
      const KeyBlock keys = job.right.keys.read(block, scratch);
      cursor.read(block, ids.data());
      if (!set_missing_aside(keys, block.size(), ids.data())) return false;
      if (needs.reasons) seen.note(ids.data(), block.size());
      RunBlock runs;
      left->locate(ids.data(), block.size(), runs);
      if (behind) behind->offer(slice, scheduler.kernels(), runs, block, keys.keys);
      if (ahead) ahead->offer(slice, scheduler.kernels(), runs, block, keys.keys);
      return true;
    });
  });
  if (!accepted) return false;

  const Buffer<Best> rows_behind = behind ? behind->settle(scheduler) : Buffer<Best>();
  const Buffer<Best> rows_ahead = ahead ? ahead->settle(scheduler) : Buffer<Best>();
  const EntityReader left_entities =
      EntityReader::finding(entities, job.left.by, job.nulls_equal, scheduler);
  return scheduler.for_each_block(job.left.size(), [&](Range block, Worker&) {
    KeyScratch scratch;
    std::array<CandidateBlock, 2> found;
    Block<bool> known;
    if (needs.reasons) seen.mark(left_entities, block, known.data());
    const KeyBlock keys = job.left.keys.read(block, scratch);
    job.sink.accept({.rows = block,
                     .keys = keys.keys,
                     .behind = unpack(rows_behind, block, found[0]),
                     .ahead = unpack(rows_ahead, block, found[1]),
                     .known = known.data(),
                     .missing = keys.missing});
    return true;
  });
}

}  // namespace asofx::detail

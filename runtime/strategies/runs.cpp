#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/strategies/merge.hpp"

namespace asofx::detail {
namespace {

/// Rows tested at once for being one entity. Those around a change of entity are encoded in full.
constexpr std::int64_t kUniformRows = 256;

/// So many runs in a task are cheap however short they are.
constexpr std::int64_t kFewRuns = 4096;

struct Run {
  EntityId id;
  Range rows;
};

/// Collects runs, and notices an entity that comes back.
class RunList {
 public:
  bool append(Run run) {
    if (!runs_.empty() && runs_.back().id == run.id) {
      runs_.back().rows.end = run.rows.end;
      return true;
    }
    if (run.id >= seen_.size()) seen_.resize(2 * std::size_t{run.id} + 1);
    if (seen_[run.id]) return false;
    // Left rows that can match nothing may come anywhere.
    seen_[run.id] = run.id != kUnmatchable && run.id != kAbsent;
    runs_.push_back(run);
    return true;
  }

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }

 private:
  std::vector<Run> runs_;
  std::vector<bool> seen_;
};

bool append_runs(const EntityReader& reader, EntityReader::Cursor& cursor, Range rows,
                 RunList& list) {
  if (!list.runs().empty() && reader.looks_uniform({rows.begin - 1, rows.end}))
    return list.append({list.runs().back().id, rows});
  Block<EntityId> ids;
  cursor.read(rows, ids.data());
  const EntityId* const end = ids.data() + rows.size();
  for (const EntityId* first = ids.data(); first != end;) {
    const EntityId* next = std::find_if(first, end, [&](EntityId id) { return id != *first; });
    if (!list.append(
            {*first, {rows.begin + (first - ids.data()), rows.begin + (next - ids.data())}}))
      return false;
    first = next;
  }
  return true;
}

/// Empty if some entity's rows are not adjacent.
std::optional<RunList> find_runs(const Job& job, const Input& side, std::int64_t shortest_mean,
                                 const EntityReader& reader) {
  const std::int64_t tasks = job.scheduler.tasks(side.size());
  std::vector<RunList> parts(static_cast<std::size_t>(tasks));
  const bool adjacent = job.scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    EntityReader::Cursor cursor(reader);
    RunList list;
    const Range part = side.all().part(task, tasks);
    const bool finished = worker.for_each_block(part, [&](Range block) {
      for (; !block.empty(); block.begin += kUniformRows) {
        if (!append_runs(reader, cursor, block.head(kUniformRows), list)) return false;
      }
      return (std::ssize(list.runs()) - kFewRuns) * shortest_mean <= block.end - part.begin;
    });
    parts[task] = std::move(list);
    return finished;
  });
  if (!adjacent) return std::nullopt;
  RunList all;
  for (const RunList& part : parts) {
    if (!std::ranges::all_of(part.runs(), [&](const Run& run) { return all.append(run); }))
      return std::nullopt;
  }
  return all;
}

}  // namespace

bool merge_runs(const Job& job, std::int64_t shortest_mean) {
  Entities entities(job.right.by, job.scheduler.kernels());
  const std::optional<RunList> right =
      find_runs(job, job.right, shortest_mean,
                EntityReader::inserting(entities, job.right.by, job.nulls_equal, job.scheduler));
  if (!right) return false;
  const std::optional<RunList> left =
      find_runs(job, job.left, 1,
                EntityReader::finding(entities, job.left.by, job.nulls_equal, job.scheduler));
  if (!left) return false;

  std::vector<Range> right_rows(entities.id_bound());
  for (const Run& run : right->runs()) right_rows[run.id] = run.rows;
  std::vector<RangePair> pairs;
  pairs.reserve(left->runs().size());
  for (const Run& run : left->runs())
    pairs.push_back({run.rows, std::exchange(right_rows[run.id], {})});
  // Entities of the right alone match nothing, but their keys are checked like any others.
  for (const Run& run : right->runs()) {
    if (!right_rows[run.id].empty())
      pairs.push_back({{job.left.size(), job.left.size()}, run.rows});
  }
  return merge_pairs(job, pairs);
}

}  // namespace asofx::detail

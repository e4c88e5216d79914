#include "runtime/merger/timeline.hpp"

#include "runtime/gather/detach.hpp"
#include "runtime/runs/carry.hpp"
#include "runtime/strategies/merge_path.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

void append_slice(const Column& column, Range rows, std::vector<Array>& chunks) {
  column.data().for_each_piece(rows, [&](std::size_t chunk, Range piece, std::int64_t) {
    chunks.push_back(column.data().chunks[chunk].slice(piece));
  });
}

Column slice(const Column& column, Range rows) {
  std::vector<Array> chunks;
  append_slice(column, rows, chunks);
  return make_column(column.data().type, std::move(chunks));
}

/// Each group's held rows, before any is replaced.
std::vector<GroupRun> held_runs(const FrameInput& input) {
  std::vector<GroupRun> runs(input.given.size());
  std::int64_t first = 0;
  for (std::size_t group = 0; input.held != nullptr && group < runs.size(); ++group) {
    runs[group].first_held = first;
    runs[group].held_rows = input.held->counts[group];
    first += runs[group].held_rows;
  }
  return runs;
}

/// The held keys that the call must read. Of many, that is up to the first after `main`, and
/// those that `given` replaces leave `run`. Bisection finds both, converting one key at a time.
Column keys_in_reach(const NamedColumn& held, const Column& main, const Column& given,
                     GroupRun& run, Scheduler& scheduler) {
  const Range all{run.first_held, run.first_held + run.held_rows};
  if (all.size() < kFewRows) return slice(held.column, all);
  const Column last = slice(main, {std::max<std::int64_t>(main.size() - 1, 0), main.size()});
  const Column first_given = slice(given, Range{0, given.size()}.head(1));
  const auto keys_at = [&](std::int64_t row) {
    return SortedKeys(
        {last, slice(held.column, {row, row + 1}), first_given}, held.name,
        [](std::size_t) { return std::string(); }, scheduler);
  };
  try {
    const std::int64_t end = first_failing(all, [&](std::int64_t row) {
      if (given.size() == 0) return true;
      const SortedKeys keys = keys_at(row);
      return keys[1][0] < keys[2][0];
    });
    const std::int64_t after = first_failing(Range{all.begin, end}, [&](std::int64_t row) {
      if (main.size() == 0) return false;
      const SortedKeys keys = keys_at(row);
      return keys[1][0] <= keys[0][0];
    });
    run.held_rows = end - all.begin;
    return slice(held.column, {all.begin, std::min(after + 1, end)});
  } catch (const Error&) {
    return slice(held.column, all);  // Reading them all reports the fault with its row and table.
  }
}

/// `main`, then each group's held keys and its new keys.
SortedKeys keys_of(const FrameInput& input, const Column& main, std::span<GroupRun> runs,
                   Scheduler& scheduler) {
  const NamedColumn& model = input.columns[0];
  const Column none = slice(model.column, {});
  std::vector<Column> columns{main};
  for (std::size_t group = 0; group < runs.size(); ++group) {
    const Column& given = input.given[group].empty() ? none : input.given[group][0];
    columns.push_back(keys_in_reach(model, main, given, runs[group], scheduler));
    columns.push_back(given);
  }
  const auto table_of = [&](std::size_t column) {
    if (column == 0) return std::string("main");
    return concat(column % 2 == 1 ? "the held rows of " : "",
                  frame_name((column - 1) / 2, input.index));
  };
  return {std::move(columns), model.name, table_of, scheduler};
}

}  // namespace

Timeline::Timeline(const FrameInput& input, const Column& main, Scheduler& scheduler)
    : input_(input), runs_(held_runs(input)), keys_(keys_of(input, main, runs_, scheduler)) {
  std::int64_t rows = 0;
  for (std::size_t group = 0; group < runs_.size(); ++group) {
    GroupRun& run = runs_[group];
    run.held = keys_[2 * group + 1];
    run.given = keys_[2 * group + 2];
    if (!run.given.empty() && !run.held.empty() && run.given[0] <= run.held.back()) {
      run.held = {run.held.begin(), std::ranges::lower_bound(run.held, run.given[0])};
      run.held_rows = std::ssize(run.held);
    }
    // A frame that reaches back to the very first key replaces the dropped rows too.
    run.dropped = !run.held.empty() && input.held->dropped[group];
    run.floor = rows;
    run.first = rows + (input.fill.empty() ? 0 : input.n_prev + 1);
    rows = run.first + run.size();
  }
}

template <class Visit>
void Timeline::for_each_part(std::size_t group, std::size_t column, Range rows, Visit visit) const {
  const GroupRun& run = runs_[group];
  const std::int64_t held = run.held_rows;
  if (rows.begin < held) {
    visit(input_.held->rows.columns()[column].column,
          Range{run.first_held + rows.begin, run.first_held + std::min(rows.end, held)}, true);
  }
  if (rows.end > held) {
    visit(input_.given[group][column], Range{std::max(rows.begin, held) - held, rows.end - held},
          false);
  }
}

std::vector<Column> Timeline::values() const {
  std::vector<Column> columns;
  for (std::size_t column = 1; column < input_.columns.size(); ++column) {
    std::vector<Array> chunks;
    for (std::size_t group = 0; group < runs_.size(); ++group) {
      if (!input_.fill.empty())
        append_slice(input_.fill[group][column - 1], {0, input_.n_prev + 1}, chunks);
      for_each_part(
          group, column, {0, runs_[group].size()},
          [&](const Column& part, Range rows, bool) { append_slice(part, rows, chunks); });
    }
    const ColumnData& model = input_.columns[column].column.data();
    if (chunks.empty() && !model.chunks.empty()) chunks.push_back(model.chunks[0].slice({}));
    columns.push_back(make_column(model.type, std::move(chunks)));
  }
  return columns;
}

void Timeline::require_held_rows(Combinations combinations) const {
  const Range all{0, std::ssize(main())};
  const auto positions = static_cast<std::int64_t>(combinations.positions);
  for (std::size_t group = 0; group < runs_.size(); ++group) {
    const GroupRun& run = runs_[group];
    if (!run.dropped) continue;
    const auto first_key_after = [&](std::int64_t row) {
      if (row >= run.size()) return all.end;
      return first_failing(
          all, [&](std::int64_t i) { return !counts(input_.rank, run.key(row), main()[i]); });
    };
    // These keys lie after the first row ever, but not after a whole window of the rows held.
    const std::int64_t end = first_key_after(input_.n_prev + 1) * positions;
    for (std::int64_t cell = first_key_after(0) * positions; cell < end; ++cell) {
      if (runs_.size() > 1 && std::cmp_not_equal(combinations.groups[cell], group)) continue;
      throw Error(ErrorCode::out_of_range,
                  concat("this key needs rows of ", frame_name(group, input_.index),
                         " that are no longer held; start main at or after the last call's last "
                         "key, or pass those rows again"),
                  {.side = Side::left, .column = input_.columns[0].name, .row = cell / positions});
    }
  }
}

HeldRows Timeline::carry(Scheduler& scheduler) const {
  std::vector<Detacher> detachers;
  detachers.reserve(input_.columns.size());
  for (const NamedColumn& model : input_.columns)
    detachers.emplace_back(model.column.data().type, scheduler);
  std::vector<std::int64_t> sizes;
  std::vector<bool> dropped;
  for (std::size_t group = 0; group < runs_.size(); ++group) {
    const GroupRun& run = runs_[group];
    Range kept{run.dropped ? 1 : 0, run.size()};
    if (!main().empty()) {
      const auto is_below = [&](std::int64_t row) { return run.key(row) < main().back(); };
      kept = rows_to_carry(kept, first_failing(kept, is_below), input_.n_prev);
    }
    const Range marker{0, kept.begin > 0 ? 1 : 0};
    for (std::size_t column = 0; column < detachers.size(); ++column) {
      const auto append = [&](const Column& part, Range rows, bool is_held) {
        is_held ? detachers[column].keep(part, rows) : detachers[column].copy(part, rows);
      };
      for_each_part(group, column, marker, append);
      for_each_part(group, column, kept, append);
    }
    sizes.push_back(marker.size() + kept.size());
    dropped.push_back(!marker.empty());
  }
  std::vector<NamedColumn> columns;
  columns.reserve(detachers.size());
  for (const auto& [name, model] : input_.columns)
    columns.push_back({name, detachers[columns.size()].finish(model)});
  return {Table(std::move(columns)), std::move(sizes), std::move(dropped)};
}

}  // namespace asofx::detail

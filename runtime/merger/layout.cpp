#include "runtime/merger/layout.hpp"

#include <algorithm>
#include <unordered_set>

#include "runtime/arrow/same_type.hpp"
#include "runtime/arrow/table.hpp"
#include "runtime/gather/gather.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

[[noreturn]] void refuse_option(const std::string& cause) {
  throw Error(ErrorCode::invalid_option, cause);
}

/// Refuses lists of unequal length. `frames` is the number in a group, as far as it is known.
void require_frames(const MergerOptions& options, std::optional<std::size_t> frames) {
  const auto require = [&](std::size_t size, std::string_view what) {
    if (!frames) frames = size;
    if (size == 0) refuse_option(concat(what, " is for no frame; a group needs at least one"));
    if (size != *frames) {
      refuse_option(concat(what, " is for ", size, " frames, but a group has ", *frames,
                           "; give one entry for each frame"));
    }
  };
  if (options.n_dfs_per_group) require(*options.n_dfs_per_group, "n_dfs_per_group");
  for (const auto& prefixes : options.prefixes) require(prefixes.size(), "a list of prefixes");
  if (!options.allow_exact_matches.empty())
    require(options.allow_exact_matches.size(), "allow_exact_matches");
  if (!options.n_prev.empty()) require(options.n_prev.size(), "n_prev");
  for (const Group& fill : options.fill_values_init)
    require(fill.size(), "a group of fill_values_init");
}

int n_prev_of(const MergerOptions& options, std::size_t frame) {
  return options.n_prev.empty() ? 0 : options.n_prev[frame];
}

bool is_consistent(const HeldRows& held, std::size_t groups, std::string_view on) {
  if (held.counts.size() != groups || held.dropped.size() != groups ||
      held.rows.columns().empty() || held.rows.columns()[0].name != on)
    return false;
  std::int64_t rest = held.rows.rows();
  for (std::size_t group = 0; group < groups; ++group) {
    if (held.counts[group] < (held.dropped[group] ? 1 : 0) || held.counts[group] > rest)
      return false;
    rest -= held.counts[group];
  }
  return rest == 0;
}

/// The table's columns in the order of `expected`. It may have no others, but for the key.
std::vector<Column> pick(const Table& table, std::span<const NamedColumn> expected,
                         std::string_view on) {
  std::vector<Column> picked;
  picked.reserve(expected.size());
  for (const NamedColumn& column : expected)
    picked.push_back(find_column(table, column.name, Side::right).column);
  for (const auto& [name, column] : table.columns()) {
    if (name != on && std::ranges::find(expected, name, &NamedColumn::name) == expected.end()) {
      throw Error(ErrorCode::type_mismatch, "this frame has no such column elsewhere; drop it",
                  {.side = Side::right, .column = name});
    }
  }
  return picked;
}

std::vector<NamedColumn> arrange(const Table& table, const MergerOptions& options) {
  std::vector<NamedColumn> columns{find_column(table, options.on, Side::right)};
  for (const NamedColumn& column : table.columns()) {
    if (column.name == options.on) continue;
    const auto has_its_type = [&](const NamedColumn& other) {
      return !options.order_by_type ||
             is_same_type(column.column.data().type, other.column.data().type);
    };
    const auto last = std::find_if(columns.rbegin(), columns.rend() - 1, has_its_type);
    columns.insert(last == columns.rend() - 1 ? columns.end() : last.base(), column);
  }
  return columns;
}

template <class Body>
void about(std::size_t group, std::size_t frame, std::string_view part, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    throw within(error, concat(part, frame_name(group, frame)));
  }
}

}  // namespace

void validate_merger(const MergerOptions& options, const MergerState& state) {
  if (options.on.empty()) refuse_option("name the key column with on");
  require_frames(options, state.frames.empty() ? std::nullopt : std::optional(state.frames.size()));
  for (const int n_prev : options.n_prev) {
    if (n_prev < 0 || n_prev > kMaxPreviousRows)
      refuse_option(concat("n_prev must be from 0 to ", kMaxPreviousRows, ", not ", n_prev));
  }
  for (std::size_t group = 0; group < options.fill_values_init.size(); ++group) {
    for (std::size_t frame = 0; frame < options.fill_values_init[group].size(); ++frame) {
      const std::int64_t rows = options.fill_values_init[group][frame].rows();
      if (rows != n_prev_of(options, frame) + 1) {
        refuse_option(concat("fill_values_init of ", frame_name(group, frame), " has ", rows,
                             " rows, but needs n_prev + 1 = ", n_prev_of(options, frame) + 1));
      }
    }
  }
  for (const HeldRows& held : state.frames) {
    if (!is_consistent(held, state.frames[0].counts.size(), options.on))
      throw Error(ErrorCode::invalid_data, "the state is damaged, or is another merger's");
  }
}

void validate_shape(const MergerOptions& options, const MergerState& state,
                    std::span<const Group> groups, std::size_t positions) {
  const auto require = [](std::size_t found, std::size_t wanted, std::string_view things,
                          std::string_view other) {
    if (found != wanted)
      refuse_option(concat("this call has ", found, " ", things, ", but ", other, " ", wanted));
  };
  if (groups.empty() || groups[0].empty() || positions == 0)
    refuse_option("a merge needs at least one group, one frame and one join position");
  for (const Group& group : groups)
    require(group.size(), groups[0].size(), "frames in a group", "its first group has");
  if (!state.frames.empty()) {
    constexpr std::string_view kFirst = "the first call had";
    require(groups[0].size(), state.frames.size(), "frames in a group", kFirst);
    require(groups.size(), state.frames[0].counts.size(), "groups", kFirst);
    require(positions, state.positions, "join positions", kFirst);
  }
  require_frames(options, groups[0].size());
  if (!options.fill_values_init.empty())
    require(groups.size(), options.fill_values_init.size(), "groups", "fill_values_init has");
  if (!options.prefixes.empty() && options.prefixes.size() < positions)
    require(positions, options.prefixes.size(), "join positions", "prefixes has lists for");
  std::size_t found = 0;
  for (std::size_t frame = 0; frame < groups[0].size(); ++frame)
    found += static_cast<std::size_t>(n_prev_of(options, frame)) + 1;
  if (positions > kMaxRowsFound / found) {
    refuse_option(concat("n_prev and the join positions ask for more than ", kMaxRowsFound,
                         " rows for each key"));
  }
}

std::string frame_name(std::size_t group, std::size_t frame) {
  return concat("group ", group, ", frame ", frame);
}

Error within(const Error& error, std::string_view table) {
  return Error(error.code(), concat(cause_of(error), " (in ", table, ")"), error.place());
}

FrameInput::FrameInput(const MergerOptions& options, const MergerState& state,
                       std::span<const Group> groups, std::size_t frame, Scheduler& scheduler)
    : index(frame),
      n_prev(n_prev_of(options, frame)),
      rank(!options.allow_exact_matches.empty() && options.allow_exact_matches[frame]
               ? Rank::through
               : Rank::below),
      held(state.frames.empty() ? nullptr : &state.frames[frame]),
      given(groups.size()) {
  if (held != nullptr) {
    columns = held->rows.columns();
  } else {
    const auto model = std::ranges::max_element(groups, {}, [&](const Group& group) {
      return std::pair(group[frame].rows() > 0, !group[frame].columns().empty());
    });
    about(static_cast<std::size_t>(model - groups.begin()), frame, "",
          [&] { columns = arrange((*model)[frame], options); });
  }

  // The types of a table without rows are often made up, so only rows fix them.
  bool is_typed = held != nullptr && held->rows.rows() > 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Table& table = groups[group][frame];
    if (table.columns().empty()) continue;
    about(group, frame, "", [&] {
      std::vector<Column> picked = pick(table, columns, options.on);
      if (table.rows() == 0) return;
      picked[0] = decode_fully(picked[0], scheduler);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (!is_typed) columns[i].column = picked[i];
        require_type(picked[i], columns[i], Side::right, "this frame's");
      }
      is_typed = true;
      given[group] = std::move(picked);
    });
  }
  if (!is_typed) columns[0].column = Column::view("n", 0, {});

  const std::span values = std::span(columns).subspan(1);
  for (std::size_t group = 0; group < options.fill_values_init.size(); ++group) {
    about(group, frame, "fill_values_init of ", [&] {
      fill.push_back(pick(options.fill_values_init[group][frame], values, options.on));
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!is_typed && group == 0) values[i].column = fill[0][i];
        require_type(fill[group][i], values[i], Side::right, "this frame's");
      }
    });
  }
}

std::vector<std::string> result_names(const MergerOptions& options,
                                      std::span<const FrameInput> frames, std::size_t positions) {
  std::vector<std::string> names{options.on};
  std::unordered_set<std::string> taken{options.on};
  const auto add = [&](std::string name) {
    if (!taken.insert(name).second) {
      throw Error(ErrorCode::name_clash,
                  "several result columns would have this name; give each position and frame a "
                  "prefix of its own",
                  {.column = name});
    }
    names.push_back(std::move(name));
  };
  for (std::size_t position = 0; position < positions; ++position) {
    for (const FrameInput& frame : frames) {
      const std::string prefix =
          options.prefixes.empty() ? "" : options.prefixes[position][frame.index];
      for (const NamedColumn& column : std::span(frame.columns).subspan(1)) {
        for (std::int64_t back = frame.n_prev; back >= 0; --back) {
          add(concat(prefix, column.name,
                     frame.n_prev > 0 ? concat("_", options.n_prev_suffix_start + back) : ""));
        }
      }
    }
  }
  return names;
}

}  // namespace asofx::detail

#include "cli/inputs/job.hpp"

#include <cstdint>

#include "asofx/join.hpp"

namespace asofx::cli {
namespace {

void check_names(const Names& left, const Names& right) {
  if (left.key.empty() || right.key.empty()) {
    throw Error(ErrorCode::invalid_option,
                "name the key column with --on, or with --left-on and --right-on");
  }
  if (left.entities.size() != right.entities.size()) {
    throw Error(ErrorCode::invalid_option, "give --left-by and --right-by together");
  }
}

void append_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const std::string& name : more) {
    if (!has(list, name)) list.push_back(name);
  }
}

std::vector<std::string> all_of(const Names& names) {
  std::vector<std::string> all{names.key};
  append_new(all, names.entities);
  append_new(all, names.others);
  return all;
}

Table without_rows(const std::vector<std::string>& names) {
  std::vector<NamedColumn> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name, std::vector<std::int64_t>()});
  return Table(std::move(columns));
}

/// Those of the right's `names` that the result leaves out, as a join of no rows shows.
std::vector<std::string> unattached(std::vector<std::string> names, const Options& options) {
  const std::string mark = "\037";
  const Table joined =
      join(without_rows(all_of(names_of(Side::left, options))), without_rows(names),
           {.on = options.on,
            .left_on = options.left_on,
            .right_on = options.right_on,
            .by = options.by,
            .left_by = options.left_by,
            .right_by = options.right_by,
            .columns = options.columns,
            .prefix = mark});
  for (const NamedColumn& column : joined.columns()) {
    if (column.name.starts_with(mark)) std::erase(names, column.name.substr(mark.size()));
  }
  return names;
}

/// Adds what one job needs of the request's side.
void extend(Request& request, const Job& job) {
  const Names names = names_of(request.side, job.options);
  if (request.key.empty()) request.key = names.key;
  append_new(request.compared, all_of(names));
  append_new(request.required, request.compared);
  append_new(request.mentioned, job.mentioned_columns);
  if (request.side == Side::left) return;
  request.only_mentioned = job.options.columns.has_value();
  if (job.options.columns) append_new(request.required, *job.options.columns);
  request.compared_only = unattached(request.required, job.options);
}

}  // namespace

Names names_of(Side side, const Options& options) {
  const bool is_left = side == Side::left;
  std::vector<std::string> others = is_left ? std::vector{options.known_at} : options.skip_nulls;
  if (!is_left) others.insert(others.end(), {options.available_on, options.revision});
  std::erase(others, "");
  return {options.on.empty() ? (is_left ? options.left_on : options.right_on) : options.on,
          options.by.empty() ? (is_left ? options.left_by : options.right_by) : options.by, others};
}

std::vector<Request> requests_of(std::span<const Job> jobs) {
  std::vector<Request> requests{{.side = Side::left}};
  int standard_inputs = jobs.front().left.path == "-" ? 1 : 0;
  for (const Job& job : jobs) {
    check_names(names_of(Side::left, job.options), names_of(Side::right, job.options));
    if (job.right.path == "-" && ++standard_inputs > 1) {
      throw Error(ErrorCode::invalid_option, "only one side can be standard input");
    }
    extend(requests.front(), job);
    extend(requests.emplace_back(Request{.side = Side::right}), job);
  }
  return requests;
}

}  // namespace asofx::cli

#include "asofx/join.hpp"

#include <algorithm>
#include <map>

#include "runtime/entities/shared.hpp"
#include "runtime/join/attachment.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/text.hpp"

namespace asofx {
namespace detail {
namespace {

/// A `Right` that borrows.
struct RightRef {
  RightRef(const Table& right, const Options& its_options) : table(&right), options(&its_options) {}
  RightRef(const Index& right, const Options& its_options)
      : index(&right.data()), options(&its_options) {
    if (!index->table)
      throw Error(ErrorCode::invalid_option,
                  "this index has no columns to attach; prepare it from a table, or use match");
    table = &*index->table;
  }

  const Table* table = nullptr;
  const IndexData* index = nullptr;
  const Options* options;
};

/// Calls step(i) for each right side. If there are several, an error says which it is about.
template <class Step>
void for_each_right(std::span<const RightRef> rights, Step step) {
  for (std::size_t i = 0; i < rights.size(); ++i) about_table(i, rights.size(), [&] { step(i); });
}

/// The left side of each join. An entity column that several of them use is encoded once.
std::vector<SideColumns> left_sides(const Table& left, std::span<const RightRef> rights) {
  std::vector<SideColumns> sides;
  sides.reserve(rights.size());
  for_each_right(rights, [&](std::size_t i) {
    const RightRef& right = rights[i];
    validate(*right.options);
    sides.emplace_back(left,
                       right.index != nullptr ? left_names_for(*right.index, *right.options)
                                              : names_for(Side::left, *right.options),
                       Side::left);
  });
  if (rights.size() < 2) return sides;
  std::map<std::string_view, std::vector<EntityColumn*>> uses;
  for (SideColumns& side : sides) {
    for (EntityColumn& column : side.by) uses[column.name].push_back(&column);
  }
  Scheduler scheduler(*rights[0].options, left.rows());
  for (const auto& [name, columns] : uses) {
    if (columns.size() < 2) continue;
    const Column encoded = encode_once(*columns[0], scheduler);
    for (EntityColumn* column : columns) column->column = encoded;
  }
  return sides;
}

Table join_all(const Table& left, std::span<const RightRef> rights, std::span<Report> reports) {
  std::vector<SideColumns> sides = left_sides(left, rights);
  ResultNames names(left);
  std::vector<std::unique_ptr<Attachment>> attachments;
  attachments.reserve(rights.size());
  for_each_right(rights, [&](std::size_t i) {
    attachments.push_back(std::make_unique<Attachment>(std::move(sides[i]), *rights[i].table,
                                                       rights[i].index, *rights[i].options, names));
  });

  const auto is_inner = [](const RightRef& right) { return right.options->how == How::inner; };
  const auto inner_count = std::ranges::count_if(rights, is_inner);
  std::vector<const std::uint64_t*> filters;
  for_each_right(rights, [&](std::size_t i) {
    using Drops = Attachment::Drops;
    const Drops own = is_inner(rights[i]) ? Drops::own_unmatched : Drops::none;
    const Report report =
        attachments[i]->run(inner_count > (is_inner(rights[i]) ? 1 : 0) ? Drops::any : own);
    if (!reports.empty()) reports[i] = report;
    if (is_inner(rights[i]) && report.matched < left.rows()) {
      filters.push_back(static_cast<const std::uint64_t*>(attachments[i]->matched().buffers[0]));
    }
  });

  std::vector<NamedColumn> result = left.columns();
  std::optional<RowFilter> kept;
  if (!filters.empty()) {
    kept.emplace(std::move(filters), left.rows(), attachments[0]->scheduler());
    result = gather_named(std::move(result),
                          [&](std::span<const Column> columns) { return kept->apply(columns); });
  }
  for_each_right(rights, [&](std::size_t i) { attachments[i]->finish(kept, result); });
  return Table(std::move(result));
}

Table join_one(const Table& left, const RightRef& right, Report* report) {
  return join_all(left, {&right, 1}, {report, report != nullptr ? 1U : 0U});
}

}  // namespace
}  // namespace detail

Table join(const Table& left, const Table& right, const Options& options, Report* report) {
  return detail::join_one(left, {right, options}, report);
}

Table join(const Table& left, const Index& right, const Options& options, Report* report) {
  return detail::join_one(left, {right, options}, report);
}

Table join(const Table& left, std::span<const Right> rights, std::span<Report> reports) {
  if (!reports.empty() && reports.size() != rights.size()) {
    throw Error(ErrorCode::invalid_option,
                detail::concat("there are ", rights.size(), " right sides, but room for ",
                               reports.size(), " reports"));
  }
  std::vector<detail::RightRef> borrowed;
  borrowed.reserve(rights.size());
  for (const Right& right : rights)
    std::visit([&](const auto& table) { borrowed.emplace_back(table, right.options); },
               right.table);
  return detail::join_all(left, borrowed, reports);
}

Table take(const Table& table, std::span<const std::int64_t> rows, int threads) {
  const Options options{.threads = threads};
  validate(options);
  detail::Scheduler scheduler(options, std::ssize(rows));
  return Table(detail::take_named(table.columns(), rows, table.rows(), scheduler),
               table.metadata());
}

}  // namespace asofx

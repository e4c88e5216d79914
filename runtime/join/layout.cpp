#include "runtime/join/layout.hpp"

#include <algorithm>
#include <unordered_set>

#include "runtime/arrow/table.hpp"
#include "runtime/options/names.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

constexpr std::size_t kMaxResultColumns = 1'000'000;

/// Whether the left has this right column already, as a key or entity of the same name.
bool is_shared(const std::string& name, const KeyNames& left, const KeyNames& right) {
  for (std::size_t i = 0; i < std::min(left.by.size(), right.by.size()); ++i) {
    if (name == left.by[i] && name == right.by[i]) return true;
  }
  return name == left.on && name == right.on;
}

}  // namespace

std::vector<NamedColumn> attached_columns(const KeyNames& left_names, const Table& right,
                                          const KeyNames& right_names, const Options& options) {
  std::vector<NamedColumn> attached;
  attached.reserve(options.columns ? options.columns->size() : right.columns().size());
  if (options.columns) {
    for (const std::string& name : *options.columns)
      attached.push_back(find_column(right, name, Side::right));
  } else {
    std::ranges::copy_if(right.columns(), std::back_inserter(attached),
                         [&](const NamedColumn& column) {
                           return !is_shared(column.name, left_names, right_names);
                         });
  }

  return attached;
}

ResultNames::ResultNames(const Table& left) {
  for (const NamedColumn& column : left.columns()) taken_.insert(column.name);
}

void ResultNames::claim(std::vector<std::string>& names, std::size_t attached,
                        const std::string& suffix) {
  for (std::size_t i = 0; i < attached; ++i) {
    if (taken_.contains(names[i])) names[i] += suffix;
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (taken_.insert(names[i]).second) continue;
    if (i >= attached)
      throw Error(
          ErrorCode::name_clash,
          "the join would make a second column of this name; set a prefix, or rename the other",
          {.column = names[i]});
    throw Error(ErrorCode::name_clash,
                "the result would have two columns of this name; choose another suffix or a "
                "prefix, or list the columns to attach",
                {.side = Side::right, .column = names[i]});
  }
}

std::vector<ResultColumn> result_columns(std::span<const NamedColumn> attached,
                                         const Options& options, ResultNames& names) {
  if (names.size() + (attached.size() + options.add.size()) * rows_found(options) >
      kMaxResultColumns) {
    throw Error(
        ErrorCode::invalid_option,
        concat("the result would have more than ", kMaxResultColumns,
               " columns; list fewer in columns, or lower n_prev or the number of offsets"));
  }
  std::vector<ResultColumn> columns;
  std::vector<std::string> wanted;
  const auto per_offset = static_cast<std::size_t>(options.n_prev) + 1;
  const auto add = [&](std::string_view name, std::optional<Added> added, std::size_t index) {
    const bool once_an_offset = added == Added::reason;
    for (std::size_t slot = 0; slot < rows_found(options); ++slot) {
      if (once_an_offset && !is_match_slot(slot, options)) continue;
      std::string& full = wanted.emplace_back(concat(options.prefix, name));
      if (options.offset.is_list) full += "_" + options.offset.values[slot / per_offset].text();
      if (options.n_prev > 0 && !once_an_offset)
        full += concat("_", per_offset - 1 - slot % per_offset);
      columns.push_back({.name = {}, .slot = slot, .added = added, .attached = index});
    }
  };
  for (std::size_t i = 0; i < attached.size(); ++i) add(attached[i].name, std::nullopt, i);
  for (const Added added : options.add) add(name_of(added), added, 0);
  names.claim(wanted, attached.size() * rows_found(options), options.suffix);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = std::move(wanted[i]);
  return columns;
}

}  // namespace asofx::detail

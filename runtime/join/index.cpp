#include "runtime/join/index.hpp"

#include <algorithm>

#include "runtime/gather/gather.hpp"
#include "runtime/join/ordered_column.hpp"
#include "runtime/runs/build.hpp"
#include "runtime/runs/empty_values.hpp"

namespace asofx {
namespace detail {

IndexData::IndexData(const SideColumns& right, const Options& options, Scheduler& scheduler)
    : names(right.names()),
      key_format(right.describe(right.on).type.format),
      clock_format(right.clock ? right.describe(*right.clock).type.format : ""),
      key(key_format, Side::right, names.on),
      clock(right.clock ? std::optional(KeyDescription(clock_format, Side::right, names.clock))
                        : std::nullopt),
      null_keys(options.null_keys),
      entities(right.by, scheduler.kernels()),
      runs(prepare(right, options, scheduler)) {
  for (EntityId id = 0; id < runs.id_bound(); ++id) {
    const Range run = runs.run(id);
    if (!run.empty())
      widen(bounds, {.lowest = runs.keys()[run.begin], .highest = runs.keys()[run.end - 1]});
  }
}

Runs IndexData::prepare(const SideColumns& right, const Options& options, Scheduler& scheduler) {
  const OrderedColumn keys(right, right.on, null_keys, scheduler);
  std::optional<OrderedColumn> times;
  std::optional<OrderedColumn> revisions;
  if (right.clock) times.emplace(right, *right.clock, null_keys, scheduler);
  if (right.revision) revisions.emplace(right, *right.revision, NullKeys::error, scheduler);
  const EmptyValues empty_values(right.skip_nulls, scheduler);
  if (options.require_sorted) keys.reader.require_order(scheduler);

  const bool skips = !right.skip_nulls.empty();
  Regrouping regrouping{.groups_per_entity = skips ? 2U : 1U, .apply = {}};
  if (times || revisions || skips) {
    regrouping.apply = [&](Range block, EntityId id_bound, EntityId* ids) {
      KeyScratch scratch;
      if (times && !set_missing_aside(times->reader.read(block, scratch), block.size(), ids))
        return false;
      Block<bool> empty;
      empty_values.mark(block, empty.data());
      for (std::int64_t i = 0; skips && i < block.size(); ++i)
        ids[i] += empty[i] && ids[i] != kAbsent ? id_bound : 0;
      return true;
    };
  }
  std::optional<Entries> entries =
      sort_entries(keys.reader, EntityReader::inserting(entities, right.by, true, scheduler),
                   regrouping, scheduler);
  if (!entries) {
    keys.reader.check();
    (times ? times->reader : keys.reader).refuse();
  }
  if (revisions) require_revisions(revisions->reader);
  if (times || revisions)
    history.emplace(*entries, times ? &times->reader : nullptr,
                    revisions ? &revisions->reader : nullptr, scheduler);
  return {std::move(*entries), scheduler};
}

RunView IndexData::view(const KeyMap& map, const KeyMap& clock_map, const Options& options) const {
  if (!map.is_identity() && bounds.lowest <= bounds.highest &&
      !(fits_int64(map(bounds.lowest)) && fits_int64(map(bounds.highest)))) {
    std::int64_t first = INT64_MAX;
    for (std::int64_t at = runs.run(kNullEntity).begin; at < runs.size(); ++at) {
      if (!fits_int64(map(runs.keys()[at]))) first = std::min(first, runs.row(at));
    }
    refuse_unfit_key(key, first);
  }
  return {.runs = runs,
          .map = map,
          .history = history ? &*history : nullptr,
          .clock_map = clock_map,
          .excluded_runs = names.skip_nulls.empty() ? 0 : entities.id_bound(),
          .duplicates = options.duplicates};
}

KeyNames left_names_for(const IndexData& index, const Options& options) {
  const auto differs = [](const auto& given, const auto& bound) {
    return !given.empty() && given != bound;
  };
  const KeyNames& bound = index.names;
  if (differs(options.right_on, bound.on) || differs(options.right_by, bound.by) ||
      differs(options.available_on, bound.clock) || differs(options.revision, bound.revision) ||
      differs(options.skip_nulls, bound.skip_nulls)) {
    throw Error(ErrorCode::invalid_option,
                "an index fixes right_on, right_by, available_on, revision and skip_nulls; leave "
                "them out, or prepare another index");
  }
  KeyNames names = names_for(Side::left, options);
  if (names.on.empty()) names.on = bound.on;
  if (names.by.empty()) names.by = bound.by;
  return names;
}

namespace {

std::shared_ptr<IndexData> make_index(const SideColumns& right, const Options& options) {
  validate(options);
  require_named_columns(right.names(), Side::right, options);
  Scheduler scheduler(options, right.size());
  return std::make_shared<IndexData>(right, options, scheduler);
}

}  // namespace
}  // namespace detail

Index::Index(const Keys& right, const Options& options)
    : data_(detail::make_index({right, Side::right}, options)) {}

Index::Index(const Table& right, const Options& options) {
  auto data =
      detail::make_index({right, detail::names_for(Side::right, options), Side::right}, options);
  detail::Scheduler scheduler(options, right.rows());
  std::vector<NamedColumn> columns = right.columns();
  for (NamedColumn& named : columns)
    named.column = detail::with_one_dictionary(named.column, scheduler);
  data->table.emplace(std::move(columns));
  data_ = std::move(data);
}

std::int64_t Index::rows() const { return data_->runs.size(); }

bool Index::is_consistent() const {
  return data_->runs.is_consistent(!data_->history) &&
         (!data_->history || data_->history->is_consistent(data_->runs));
}

}  // namespace asofx

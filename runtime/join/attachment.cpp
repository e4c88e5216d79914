#include "runtime/join/attachment.hpp"

#include <algorithm>

#include "runtime/join/reasons.hpp"
#include "runtime/options/names.hpp"

namespace asofx::detail {

Attachment::Attachment(SideColumns left, const Table& right, const IndexData* index,
                       const Options& options, ResultNames& names)
    : left_(std::move(left)),
      right_(right, index != nullptr ? index->names : names_for(Side::right, options), Side::right),
      options_(options),
      matcher_(left_, {.columns = &right_, .index = index}, options),
      slots_(rows_found(options)) {
  const std::vector<NamedColumn> attached =
      attached_columns(left_.names(), right, right_.names(), options);
  attached_ = attached.size();
  columns_ = result_columns(attached, options, names);
  std::vector<Column> gathered;
  gathered.reserve(attached_ + 1);
  for (const NamedColumn& named : attached) gathered.push_back(named.column);
  if (adds(Added::matched_on)) gathered.push_back(right_.on.column);
  sources_ = prepare_sources(gathered, scheduler());
}

bool Attachment::adds(Added added) const {
  return std::ranges::find(options_.add, added) != options_.add.end();
}

Report Attachment::run(Drops drops) {
  const std::int64_t size = left_.size();
  std::vector<Outputs> outputs;
  outputs.reserve(slots_.size());
  for (Slot& slot : slots_) {
    const bool drops_own = drops == Drops::own_unmatched && &slot.present == &matched();
    slot.is_deferred = drops != Drops::none && !drops_own;
    const Gather& gather =
        slot.gather.emplace(slot.is_deferred ? Sources() : sources_, size, scheduler(),
                            drops_own ? Unmatched::dropped : Unmatched::null);
    if (slot.is_deferred || adds(Added::right_row)) slot.rows = Buffer<std::int64_t>(size);
    if (adds(Added::reason) && is_match(slot)) slot.reasons = Buffer<Reason>(size);
    const Ages* ages = adds(Added::age) ? &slot.ages.emplace(matcher_.space(), size) : nullptr;
    outputs.push_back({.rows = slot.rows.data(),
                       .gather = &gather,
                       .ages = ages,
                       .reasons = slot.reasons.data()});
  }
  Report report = matcher_.run(outputs);
  for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].present = outputs[i].gather->present();
  report.matched = size - matched().null_count;
  return report;
}

/// The attached columns, then one for each value of `Added`, empty unless it is added.
std::vector<std::optional<Column>> Attachment::finish_slot(Slot& slot,
                                                           const std::optional<RowFilter>& kept) {
  std::vector<std::optional<Column>> columns(attached_ + kLastValue<Added> + 1);
  const auto added = [&](Added which) -> std::optional<Column>& {
    return columns[attached_ + static_cast<std::size_t>(which)];
  };
  if (adds(Added::right_row)) added(Added::right_row) = row_numbers(slot.rows, slot.present);
  if (slot.ages) added(Added::age) = slot.ages->finish(slot.present);
  if (slot.reasons) added(Added::reason) = reason_column(slot.reasons, left_.size());

  const auto keep = [&](const Column& column) {
    return kept ? kept->apply({&column, 1})[0] : column;
  };
  for (std::optional<Column>& column : columns) {
    if (column) column = keep(*column);
  }
  const bool nullable = options_.how == How::left || !is_match(slot);
  std::vector<Column> gathered;
  if (slot.is_deferred) {
    const Column rows = keep(
        row_numbers(std::exchange(slot.rows, {}), {.length = left_.size(), .buffers = {nullptr}}));
    gathered = take_columns(
        sources_,
        {rows.data().chunks[0].values<std::int64_t>(), static_cast<std::size_t>(rows.size())},
        right_.size(), scheduler(), nullable);
  } else {
    gathered = slot.gather->finish(slot.present, nullable);
  }
  std::copy_n(gathered.begin(), attached_, columns.begin());
  if (adds(Added::matched_on)) added(Added::matched_on) = gathered.back();
  return columns;
}

void Attachment::finish(const std::optional<RowFilter>& kept, std::vector<NamedColumn>& result) {
  std::vector<std::vector<std::optional<Column>>> columns;
  columns.reserve(slots_.size());
  for (Slot& slot : slots_) columns.push_back(finish_slot(slot, kept));
  for (ResultColumn& column : columns_) {
    const std::size_t index =
        column.added ? attached_ + static_cast<std::size_t>(*column.added) : column.attached;
    result.push_back({std::move(column.name), *columns[column.slot][index]});
  }
}

}  // namespace asofx::detail

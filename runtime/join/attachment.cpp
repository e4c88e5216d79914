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

Report Attachment::run(bool may_drop_rows) {
  deferred_ = may_drop_rows;
  const std::int64_t size = left_.size();
  std::vector<Outputs> outputs;
  outputs.reserve(slots_.size());
  for (Slot& slot : slots_) {
    const Gather& gather = slot.gather.emplace(deferred_ ? Sources() : sources_, size, scheduler());
    if (deferred_ || gather.needs_rows() || adds(Added::right_row))
      slot.rows = Buffer<std::int64_t>(size);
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
                                                           std::optional<RowSpan> kept) {
  std::vector<std::optional<Column>> columns(attached_ + kLastValue<Added> + 1);
  const auto added = [&](Added which) -> std::optional<Column>& {
    return columns[attached_ + static_cast<std::size_t>(which)];
  };
  if (slot.rows) added(Added::right_row) = row_numbers(slot.rows, slot.present);
  if (slot.ages) added(Added::age) = slot.ages->finish(slot.present);
  if (slot.reasons) added(Added::reason) = reason_column(slot.reasons, left_.size());

  RowSpan rows(slot.rows.data(), slot.rows ? static_cast<std::size_t>(left_.size()) : 0);
  Buffer<std::int64_t> kept_rows;
  if (kept) {
    for (std::optional<Column>& column : columns) {
      if (column) column = take_columns({&*column, 1}, *kept, left_.size(), scheduler())[0];
    }
    kept_rows = Buffer<std::int64_t>(std::ssize(*kept));
    scheduler().for_each_block(std::ssize(*kept), [&](Range block, Worker&) {
      for (std::int64_t i = block.begin; i < block.end; ++i) kept_rows[i] = rows[(*kept)[i]];
      return true;
    });
    rows = {kept_rows.data(), kept->size()};
  }
  const bool nullable = options_.how == How::left || !is_match(slot);
  const std::vector<Column> gathered =
      deferred_ ? take_columns(sources_, rows, right_.size(), scheduler(), nullable)
                : slot.gather->finish(rows, slot.present, nullable);
  std::copy_n(gathered.begin(), attached_, columns.begin());
  if (adds(Added::matched_on)) added(Added::matched_on) = gathered.back();
  return columns;
}

void Attachment::finish(std::optional<RowSpan> kept, std::vector<NamedColumn>& result) {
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

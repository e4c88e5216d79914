#include "runtime/stream/output.hpp"

#include <algorithm>

#include "runtime/stream/row.hpp"

namespace asofx::detail {
namespace {

std::size_t index_of(const Table& model, const Column& column) {
  const std::vector<NamedColumn>& all = model.columns();
  const auto is_it = [&](const NamedColumn& named) {
    return &named.column.data() == &column.data();
  };
  return static_cast<std::size_t>(std::ranges::find_if(all, is_it) - all.begin());
}

}  // namespace

StreamOutput::StreamOutput(const Input& left, const std::deque<Leg>& legs) : left_(left) {
  ResultNames names(left.model());
  for (const Leg& leg : legs) {
    about_table(parts_.size(), legs.size(), [&] {
      const Table& right = leg.right().model();
      const KeyNames right_names = names_for(Side::right, leg.options());
      const std::vector<NamedColumn> attached =
          attached_columns(names_for(Side::left, leg.options()), right, right_names, leg.options());
      Part& part =
          parts_.emplace_back(Part{leg, {}, result_columns(attached, leg.options(), names)});
      for (const NamedColumn& named : attached)
        part.attached.push_back(index_of(right, named.column));
      part.attached.push_back(index_of(right, right[right_names.on]));
    });
  }
}

std::optional<std::size_t> StreamOutput::source_of(const Part& part, const ResultColumn& column) {
  if (!column.added) return part.attached[column.attached];
  return column.added == Added::matched_on ? std::optional(part.attached.back()) : std::nullopt;
}

void StreamOutput::write_ages(const Leg& leg, std::size_t found, RowSpan slots,
                              const Ages& ages) const {
  FirstFault fault;
  for (Range rest{0, std::ssize(slots)}; !rest.empty(); rest.begin += kBlockRows) {
    const Range block = rest.head(kBlockRows);
    Block<std::int64_t> left_keys;
    CandidateBlock matches;
    for (std::int64_t i = 0; i < block.size(); ++i) {
      const std::int64_t slot = slots[block.begin + i];
      left_keys[i] = leg.left_key(found, slot);
      matches.rows[i] = leg.match(found, slot);
      matches.keys[i] = matches.rows[i] < 0 ? 0 : leg.right_key(matches.rows[i]);
    }
    ages.write({.rows = block, .keys = left_keys.data()},
               {.rows = matches.rows.data(), .keys = matches.keys.data()}, fault);
  }
  if (const std::optional<std::int64_t> row = fault.row()) {
    left_.numbering_rows(slots[*row] - *row,
                         [&] { fault.raise(names_for(Side::left, leg.options()).on); });
  }
}

void StreamOutput::append_columns(const Part& part, RowSpan slots, Scheduler& scheduler,
                                  std::vector<NamedColumn>& result) const {
  const Leg& leg = part.leg;
  const HeldTable& held = leg.right().held();
  const std::size_t found_count = rows_found(leg.options());
  const std::int64_t size = std::ssize(slots);

  // Each column comes once for each row found, so every `found_count`th is of the same row.
  std::vector<Column> gathered;
  for (std::size_t i = 0; i < part.columns.size(); i += found_count) {
    if (const std::optional<std::size_t> source = source_of(part, part.columns[i]))
      gathered.push_back(held.column(*source));
  }
  const Sources sources = prepare_sources(gathered, scheduler);
  std::vector<std::optional<Column>> columns(part.columns.size());
  for (std::size_t found = 0; found < found_count; ++found) {
    const Buffer<std::int64_t> rows(size);
    leg.copy_matches(found, slots, rows.data());
    const RowSpan matches(rows.data(), slots.size());
    const Gather gather(sources, size, scheduler);
    gather.write_all(matches, held.size());
    const Array present = gather.present();
    const std::vector<Column> taken = gather.finish(
        present, leg.options().how == How::left || !is_match_slot(found, leg.options()));
    auto next = taken.begin();
    for (std::size_t i = found; i < columns.size(); i += found_count) {
      if (part.columns[i].added == Added::right_row) {
        std::ranges::transform(matches, rows.data(), [&](std::int64_t slot) {
          return slot < 0 ? slot : held.number(slot);
        });
        columns[i] = row_numbers(rows, present);
      } else if (part.columns[i].added == Added::age) {
        const Ages ages(leg.space(), size);
        write_ages(leg, found, slots, ages);
        columns[i] = leg.knows_key_types() ? ages.finish(present) : Column::view("n", size, {});
      } else {
        columns[i] = *next++;
      }
    }
  }
  for (std::size_t i = 0; i < columns.size(); ++i)
    result.push_back({part.columns[i].name, std::move(*columns[i])});
}

Table StreamOutput::table(RowSpan slots, Scheduler& scheduler) const {
  std::vector<NamedColumn> result =
      take_named(left_.held().table().columns(), slots, left_.held().size(), scheduler);
  for (std::size_t i = 0; i < parts_.size(); ++i)
    about_table(i, parts_.size(), [&] { append_columns(parts_[i], slots, scheduler, result); });
  return Table(std::move(result));
}

void StreamOutput::prepare_rows() {
  std::size_t width = left_.model().columns().size();
  for (const NamedColumn& named : left_.model().columns()) require_row_type(named, Side::left);
  for (Part& part : parts_) {
    for (const ResultColumn& column : part.columns) {
      if (const std::optional<std::size_t> source = source_of(part, column))
        require_row_type(part.leg.right().model().columns()[*source], Side::right);
    }
    part.row_age_column =
        part.row_age.emplace(part.leg.space(), 1).finish({.length = 1, .buffers = {nullptr}});
    width += part.columns.size();
  }
  row_.assign(width, std::nullopt);
}

std::span<const Value> StreamOutput::row(std::int64_t slot) {
  if (row_.empty()) prepare_rows();
  auto out = row_.begin();
  for (std::size_t i = 0; i < left_.model().columns().size(); ++i)
    *out++ = value_at(left_.held().column(i), slot);
  for (const Part& part : parts_) {
    const HeldTable& held = part.leg.right().held();
    for (const ResultColumn& column : part.columns) {
      const std::int64_t match = part.leg.match(column.slot, slot);
      if (match < 0) {
        *out++ = std::nullopt;
      } else if (const std::optional<std::size_t> source = source_of(part, column)) {
        *out++ = value_at(held.column(*source), match);
      } else if (column.added == Added::right_row) {
        *out++ = held.number(match);
      } else {
        write_ages(part.leg, column.slot, {&slot, 1}, *part.row_age);
        *out++ = value_at(*part.row_age_column, 0);
      }
    }
  }
  return row_;
}

}  // namespace asofx::detail

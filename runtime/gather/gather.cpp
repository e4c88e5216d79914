#include "runtime/gather/gather.hpp"

#include <algorithm>
#include <numeric>

#include "asofx/error.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {

Sources prepare_sources(std::span<const Column> columns, Scheduler& scheduler) {
  SourceFactory factory(scheduler);
  Sources sources;
  sources.reserve(columns.size());
  for (const Column& column : columns) sources.push_back(factory.make(column));
  return sources;
}

Gather::Gather(Sources sources, std::int64_t size, Scheduler& scheduler, Unmatched unmatched)
    : scheduler_(scheduler), size_(size), present_(size), sources_(std::move(sources)) {
  flat_.reserve(sources_.size());
  Sources others;
  for (const std::shared_ptr<const Source>& source : sources_) {
    const auto* flat = dynamic_cast<const FlatSource*>(source.get());
    if (flat != nullptr && unmatched == Unmatched::null) {
      Slab slab;
      flat_.push_back({flat, flat->allocate(slab, size)});
    } else {
      others.push_back(source);
    }
  }
  if (!others.empty())
    pieces_ = std::make_unique<Pieces>(std::move(others), size, unmatched, scheduler);
}

std::vector<std::int64_t*> Gather::spare_buffers() const {
  std::vector<std::int64_t*> buffers;
  for (const auto& [source, target] : flat_) {
    if (source->type().width == sizeof(std::int64_t))
      buffers.push_back(reinterpret_cast<std::int64_t*>(target.values.data()));
  }
  return buffers;
}

void Gather::write(Range range, RowBlock& block) const {
  present_.bits.write(range, block.present());
  for (const auto& [source, target] : flat_) source->write(target, range, block);
  if (pieces_) pieces_->write(range, block.given_rows());
}

void Gather::write(Range range, const std::int64_t* rows) const {
  RowBlock block(scheduler_.kernels(), rows, range.size());
  write(range, block);
}

void Gather::restart() const {
  if (pieces_) pieces_->restart();
}

Array Gather::present() const {
  Array array{.length = size_};
  present_.attach_to(array, &scheduler_);
  return array;
}

std::vector<Column> Gather::finish(const Array& present, bool nullable) const {
  std::vector<Column> columns;
  columns.reserve(sources_.size());
  auto flat = flat_.begin();
  std::size_t others = 0;
  for (const std::shared_ptr<const Source>& source : sources_) {
    Type type = source->type();
    if (nullable) type.flags |= ARROW_FLAG_NULLABLE;
    if (flat != flat_.end() && flat->source == source.get()) {
      columns.push_back(
          make_column(std::move(type), flat->source->finish(flat->target, present, &scheduler_)));
      ++flat;
    } else {
      columns.push_back(make_column(std::move(type), pieces_->chunks_of(others++)));
    }
  }
  return columns;
}

void Gather::write_all(RowSpan rows, std::int64_t limit) const {
  const auto is_bad = [&](std::int64_t row) { return row < -1 || row >= limit; };
  const bool all_known = scheduler_.for_each_block(std::ssize(rows), [&](Range range, Worker&) {
    const kernels::Bounds bounds =
        scheduler_.kernels().bounds(&rows[range.begin], static_cast<std::size_t>(range.size()));
    if (is_bad(bounds.lowest) || is_bad(bounds.highest)) return false;
    RowBlock block(scheduler_.kernels(), &rows[range.begin], range.size(), bounds);
    write(range, block);
    return true;
  });
  if (!all_known) {
    const auto bad = std::ranges::find_if(rows, is_bad);
    throw Error(ErrorCode::out_of_range,
                concat("cannot take row ", *bad, " from a table of ", limit, " rows"),
                {.row = bad - rows.begin()});
  }
}

std::vector<Column> take_columns(Sources sources, RowSpan rows, std::int64_t limit,
                                 Scheduler& scheduler, bool nullable) {
  const Gather gather(std::move(sources), std::ssize(rows), scheduler);
  gather.write_all(rows, limit);
  const Array present = gather.present();
  return gather.finish(present, nullable || present.null_count != 0);
}

std::vector<NamedColumn> take_named(std::vector<NamedColumn> named, RowSpan rows,
                                    std::int64_t limit, Scheduler& scheduler) {
  return gather_named(std::move(named), [&](std::span<const Column> columns) {
    return take_columns(columns, rows, limit, scheduler);
  });
}

Column row_numbers(const Buffer<std::int64_t>& rows, Array present) {
  add_buffer(present, rows);
  return make_column(Type::of("l"), std::move(present));
}

Column with_one_dictionary(const Column& column, Scheduler& scheduler) {
  if (!column.data().type.dictionary ||
      dictionaries_of(column.data()).column.data().chunks.size() <= 1)
    return column;
  const Gather gather({&column, 1}, column.size(), scheduler);
  scheduler.for_each_block(column.size(), [&](Range range, Worker&) {
    Block<std::int64_t> rows;
    std::iota(rows.begin(), rows.begin() + range.size(), range.begin);
    gather.write(range, rows.data());
    return true;
  });
  return gather.finish(gather.present(), false)[0];
}

Column decode(const Column& column, Scheduler& scheduler) {
  const ColumnData& data = column.data();
  const Children values = data.type.dictionary ? dictionaries_of(data) : children_of(data, 1);
  const Buffer<std::int64_t> rows(data.size());
  scheduler.for_each_block(data.size(), [&](Range block, Worker&) {
    data.for_each_piece(block, [&](std::size_t chunk, Range piece, std::int64_t done) {
      const Array& array = data.chunks[chunk];
      std::int64_t* out = &rows[block.begin + done];
      for (std::int64_t i = piece.begin; i < piece.end; ++i)
        *out++ = array.is_valid(i) ? values.firsts[chunk] + value_index(data.type, array, i) : -1;
    });
    return true;
  });
  return take_columns({&values.column, 1}, {rows.data(), static_cast<std::size_t>(data.size())},
                      values.column.size(), scheduler)[0];
}

Column decode_fully(Column column, Scheduler& scheduler) {
  while (&column.data().type.value_type() != &column.data().type)
    column = decode(column, scheduler);
  return column;
}

}  // namespace asofx::detail

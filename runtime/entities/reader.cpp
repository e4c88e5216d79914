#include "runtime/entities/reader.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/prefetch.hpp"
#include "runtime/entities/strings.hpp"
#include "runtime/gather/gather.hpp"

namespace asofx::detail {
namespace {

using Kind = EntityType::Kind;

bool is_encoded(const Type& type) { return type.dictionary || type.layout == Layout::run_end; }

/// Whether reading the dictionaries once, and then the indices, beats decoding the column.
bool is_worth_its_dictionary(const ColumnData& column) {
  return column.type.dictionary && !is_encoded(*column.type.dictionary) &&
         dictionaries_of(column).column.size() <= 2 * column.size();
}

void look_up_indices(const Type& type, const Array& array, Range piece, const EntityId* dictionary,
                     EntityId* __restrict ids) {
  with_integer_type(type.format[0], [&]<class Index>(Index) {
    const auto* indices = array.values<Index>();
    const auto size = static_cast<std::uint64_t>(array.dictionary->length);
    for (std::int64_t i = piece.begin; i < piece.end; ++i) {
      const auto index = static_cast<std::uint64_t>(+indices[i]);
      if (index < size) {
        ids[i - piece.begin] = dictionary[index];
      } else if (array.is_valid(i)) {
        refuse_malformed("an index lies outside its dictionary");
      }
    }
  });
}

/// Whether the bytes are one item of `width`, repeated.
bool repeats(const void* items, std::int64_t count, std::int64_t width) {
  for (std::int64_t at = 0; at < count * width; at += 64)
    kernels::prefetch_ahead(static_cast<const char*>(items) + at, kernels::kPrefetchItems * 8);
  return width == 0 || std::memcmp(items, static_cast<const char*>(items) + width,
                                   static_cast<std::size_t>((count - 1) * width)) == 0;
}

bool is_uniform(const Type& type, const Array& array, Range piece) {
  if (array.may_have_nulls() &&
      count_set_bits(array.buffers[0], {array.offset + piece.begin, array.offset + piece.end}) !=
          piece.size())
    return false;
  if (type.layout == Layout::fixed || type.layout == Layout::view) {
    return repeats(
        static_cast<const char*>(array.buffers[1]) + (array.offset + piece.begin) * type.width,
        piece.size(), type.width);
  }
  if (type.layout != Layout::binary) return false;
  return with_offset_type(type, [&]<class Offset>(Offset) {
    using Unsigned = std::make_unsigned_t<Offset>;
    const std::string_view first = binary_at<Offset>(array, piece.begin);
    const auto* offsets = array.values<Unsigned>();
    Unsigned uneven = 0;
    for (std::int64_t i = piece.begin; i < piece.end; ++i)
      uneven |= (offsets[i + 1] - offsets[i]) ^ static_cast<Unsigned>(first.size());
    return uneven == 0 &&
           offsets[piece.begin] + first.size() * static_cast<std::size_t>(piece.size()) <=
               offsets[array.length] &&
           repeats(first.data(), piece.size(), std::ssize(first));
  });
}

}  // namespace

template <class Read>
Buffer<EntityId> EntityReader::read_in_parallel(std::int64_t size, Scheduler& scheduler,
                                                Read read) const {
  Buffer<EntityId> ids(size);
  const std::int64_t tasks = scheduler.tasks(size);
  scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    Cursor cursor(*this);
    return worker.for_each_block(Range{0, size}.part(task, tasks), [&](Range block) {
      read(cursor, block, &ids[block.begin]);
      return true;
    });
  });
  return ids;
}

EntityReader::EntityReader(const Entities& entities, Entities* growing,
                           std::span<const EntityColumn> columns, bool nulls_equal,
                           Scheduler& scheduler)
    : entities_(entities), growing_(growing), kernels_(scheduler.kernels()) {
  require_same_count(columns.size(), entities.columns());
  inputs_.reserve(columns.size());
  for (const EntityColumn& source : columns) {
    const std::size_t index = inputs_.size();
    Input& input = inputs_.emplace_back(
        Input{.column = source.column,
              .type = entities.type_for(index, source.format(), source.name),
              .null_id = nulls_equal || source.side == Side::right ? kNullEntity : kUnmatchable});
    while (is_encoded(input.column.data().type) && !is_worth_its_dictionary(input.column.data()))
      input.column = decode(input.column, scheduler);
    if (!input.column.data().type.dictionary) continue;
    Children values = dictionaries_of(input.column.data());
    input.dictionary_firsts = std::move(values.firsts);
    input.dictionary_ids = read_in_parallel(
        values.column.size(), scheduler, [&](Cursor& cursor, Range block, EntityId* ids) {
          read_column(index, values.column.data(), block, ids, cursor.writer());
        });
  }
}

void EntityReader::read_column(std::size_t column, const ColumnData& data, Range rows,
                               EntityId* ids, Entities::Writer* writer) const {
  const Input& input = inputs_[column];
  data.for_each_piece(rows, [&](std::size_t chunk, Range piece, std::int64_t done) {
    const Array& array = data.chunks[chunk];
    const std::int64_t count = piece.size();
    const std::int64_t first = array.offset + piece.begin;
    const bool has_nulls =
        array.may_have_nulls() && count_set_bits(array.buffers[0], {first, first + count}) != count;
    const auto replace_nulls = [&](auto* values, auto filler) {
      for (std::int64_t i = 0; has_nulls && i < count; ++i)
        values[i] = test_bit(array.buffers[0], first + i) ? values[i] : filler;
    };
    EntityId* out = ids + done;
    if (data.type.dictionary) {
      look_up_indices(data.type, array, piece,
                      input.dictionary_ids.data() + input.dictionary_firsts[chunk], out);
    } else if (input.type.kind == Kind::null) {
      std::fill_n(out, count, input.null_id);
    } else if (input.type.kind == Kind::bytes || input.type.kind == Kind::decimal) {
      encode_strings(entities_, column, data.type, array, piece, out, writer);
    } else {
      Block<std::int64_t> scratch;
      const std::int64_t* numbers = scratch.data();
      if (input.type.kind == Kind::boolean) {
        for (std::int64_t i = 0; i < count; ++i) scratch[i] = test_bit(array.buffers[1], first + i);
      } else if (input.type.number.is_natural() && !has_nulls) {
        numbers = array.values<std::int64_t>() + piece.begin;
      } else {
        input.type.number.to_natural(kernels_, array.buffers[1], first, count, scratch.data());
      }
      replace_nulls(scratch.data(), 0);  // Whatever lies under a null must not fill the codebook.
      entities_.encode_numbers(column, input.type, numbers, count, scratch.data(), out, writer);
    }
    replace_nulls(out, input.null_id);
  });
}

EntityReader::Cursor::Cursor(const EntityReader& reader) : reader_(reader) {
  if (reader.growing_ != nullptr) writer_.emplace(reader.growing_->writer());
}

void EntityReader::Cursor::read(Range rows, EntityId* ids) {
  const std::vector<Input>& inputs = reader_.inputs_;
  if (inputs.empty()) {
    std::fill_n(ids, rows.size(), kNullEntity);
    return;
  }
  reader_.read_column(0, inputs[0].column.data(), rows, ids, writer());
  for (std::size_t column = 1; column < inputs.size(); ++column) {
    Block<EntityId> column_ids;
    reader_.read_column(column, inputs[column].column.data(), rows, column_ids.data(), writer());
    reader_.entities_.combine(column, column_ids.data(), rows.size(), ids, writer());
  }
}

Buffer<EntityId> EntityReader::read_all(std::int64_t size, Scheduler& scheduler) const {
  return read_in_parallel(
      size, scheduler, [](Cursor& cursor, Range block, EntityId* ids) { cursor.read(block, ids); });
}

bool EntityReader::looks_uniform(Range rows) const {
  return std::ranges::all_of(inputs_, [&](const Input& input) {
    const ColumnData& data = input.column.data();
    const std::size_t chunk = data.chunk_of(rows.begin);
    const std::int64_t first = data.starts[chunk];
    return rows.end <= data.starts[chunk + 1] &&
           is_uniform(data.type, data.chunks[chunk], {rows.begin - first, rows.end - first});
  });
}

}  // namespace asofx::detail

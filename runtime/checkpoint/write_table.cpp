// Tables go out as sizes and values, never as offsets, so that read_table.cpp builds every offset
// itself.

#include <algorithm>
#include <cstring>
#include <map>

#include "runtime/checkpoint/checkpoint.hpp"
#include "runtime/gather/detach.hpp"

// NOLINTBEGIN(misc-no-recursion)
namespace asofx::detail {
namespace {

void write_type(const Type& type, CheckpointWriter& out) {
  out.text(type.format);
  out.text(type.name);
  out.text(type.metadata);
  out.integer(type.flags);
  out.integer(std::ssize(type.children));
  for (const Type& child : type.children) write_type(child, out);
  out.integer(type.dictionary ? 1 : 0);
  if (type.dictionary) write_type(*type.dictionary, out);
}

/// Writes the chunks of one column. They come from the gather, so the children of each hold its
/// rows' values, in order, and no others.
class ChunkWriter {
 public:
  explicit ChunkWriter(CheckpointWriter& out) : out_(out) {}

  void write(const Type& type, const Array& array) {
    out_.integer(array.length);
    // Also where the layout has no validity: no row may come for less than a bit.
    write_validity(array);
    if (type.dictionary) write_dictionary(type, array);
    write_values(type, array);
    for (std::size_t i = type.layout == Layout::run_end ? 1 : 0; i < type.children.size(); ++i)
      write(type.children[i], array.children[i]);
  }

 private:
  void write_values(const Type& type, const Array& array) {
    switch (type.layout) {
      case Layout::bits:
        write_bits(array, [&](std::int64_t i) {
          return array.is_valid(i) && test_bit(array.buffers[1], array.offset + i);
        });
        break;
      case Layout::fixed:
        write_fixed(array, 1, type.width);
        break;
      case Layout::binary:
      case Layout::view:
        write_strings(type, array);
        break;
      case Layout::list:
      case Layout::list_view:
        with_offset_type(type, [&]<class Offset>(Offset) {
          write_sizes(type, array, [&](std::int64_t i) {
            return type.layout == Layout::list
                       ? array.values<Offset>()[i + 1] - array.values<Offset>()[i]
                       : array.values<Offset>(2)[i];
          });
        });
        break;
      case Layout::sparse_union:
      case Layout::dense_union:
        write_fixed(array, 0, 1);
        break;
      case Layout::run_end:
        out_.integer(array.children[0].length);
        write_fixed(array.children[0], 1, type.children[0].width);
        break;
      default:
        break;
    }
  }

  template <class BitOf>
  void write_bits(const Array& array, BitOf bit_of) {
    char* bytes = out_.append((array.length + 7) / 8);
    for (std::int64_t i = 0; i < array.length; ++i)
      bytes[i / 8] = static_cast<char>(bytes[i / 8] | (bit_of(i) ? 1 << (i % 8) : 0));
  }

  void write_validity(const Array& array) {
    if (array.may_have_nulls()) {
      write_bits(array, [&](std::int64_t i) { return array.is_valid(i); });
      return;
    }
    std::fill_n(out_.append(array.length / 8), array.length / 8, '\xff');
    if (const auto rest = array.length % 8) *out_.append(1) = static_cast<char>((1 << rest) - 1);
  }

  /// A null is written as zeros, whatever lies under it.
  void write_fixed(const Array& array, std::size_t buffer, std::int64_t width) {
    if (array.length == 0 || width == 0) return;
    char* bytes = out_.append(array.length * width);
    std::copy_n(static_cast<const char*>(array.buffers[buffer]) + array.offset * width,
                array.length * width, bytes);
    for (std::int64_t i = 0; array.may_have_nulls() && i < array.length; ++i) {
      if (!array.is_valid(i)) std::fill_n(bytes + i * width, width, '\0');
    }
  }

  template <class SizeOf>
  void write_sizes(const Type& type, const Array& array, SizeOf size_of) {
    const std::int64_t width = type.layout == Layout::view ? 4 : type.width;
    char* bytes = out_.append(array.length * width);
    for (std::int64_t i = 0; i < array.length; ++i) {
      const std::int64_t size = size_of(i);
      std::memcpy(bytes + i * width, &size, static_cast<std::size_t>(width));
    }
  }

  void write_strings(const Type& type, const Array& array) {
    const auto text_of = [&](std::int64_t i) {
      return array.is_valid(i) ? bytes_at(type, array, i) : std::string_view();
    };
    std::int64_t total = 0;
    write_sizes(type, array, [&](std::int64_t i) {
      const std::int64_t size = std::ssize(text_of(i));
      total += size;
      return size;
    });
    char* bytes = out_.append(total);
    for (std::int64_t i = 0; i < array.length; ++i)
      bytes = std::ranges::copy(text_of(i), bytes).out;
  }

  /// Its number within the column, and the first time its values.
  void write_dictionary(const Type& type, const Array& array) {
    // What the reader would refuse is refused now, while the state is still there.
    for (std::int64_t i = 0; i < array.length; ++i) {
      if (array.is_valid(i)) value_index(type, array, i);
    }
    auto& numbers = dictionaries_[&type];
    const auto [entry, is_new] = numbers.try_emplace(array.dictionary.get(), std::ssize(numbers));
    out_.integer(entry->second);
    if (is_new) write(*type.dictionary, *array.dictionary);
  }

  CheckpointWriter& out_;
  std::map<const Type*, std::map<const Array*, std::int64_t>> dictionaries_;
};

/// The fewest bytes that the rows take, up to a little over the limit.
std::int64_t least_bytes(const Table& table) {
  double bytes = 0;
  for (const auto& [name, column] : table.columns()) {
    const Type& type = column.data().type;
    const std::int64_t width = type.layout == Layout::fixed ? type.width : 0;
    bytes += static_cast<double>(column.size()) * (static_cast<double>(width) + 0.125);
  }
  return static_cast<std::int64_t>(std::min(bytes, static_cast<double>(kMaxCheckpointBytes + 1)));
}

}  // namespace

void CheckpointWriter::table(const Table& table) {
  const std::int64_t least = least_bytes(table);
  require_room(least);
  // With room for text and row numbers too, since growing would copy all that came before.
  bytes_.reserve(bytes_.size() + static_cast<std::size_t>(least + 24 * table.rows()));
  const Options one_thread{.threads = 1};
  Scheduler scheduler(one_thread, 0);
  text(table.metadata());
  integer(std::ssize(table.columns()));
  for (const auto& [name, column] : table.columns()) {
    const Type& type = column.data().type;
    Detacher detacher(type, scheduler);
    detacher.copy(column, {0, column.size()});
    const Column compact = detacher.finish(column);
    text(name);
    write_type(type, *this);
    integer(std::ssize(compact.data().chunks));
    ChunkWriter writer(*this);
    for (const Array& chunk : compact.data().chunks) writer.write(type, chunk);
  }
}

}  // namespace asofx::detail
// NOLINTEND(misc-no-recursion)

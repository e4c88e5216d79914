// The reverse of write_table.cpp. It trusts nothing: what it returns is well-formed Arrow data
// throughout, but that text is not checked to be UTF-8.

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "asofx/error.hpp"
#include "runtime/arrow/import.hpp"
#include "runtime/checkpoint/checkpoint.hpp"
#include "runtime/gather/source.hpp"

// NOLINTBEGIN(misc-no-recursion)
namespace asofx::detail {
namespace {

void require(bool holds, std::string_view fault) {
  if (!holds) CheckpointReader::refuse(fault);
}

/// Consumers get a bare pointer to metadata, and believe the sizes in it.
std::string read_metadata(CheckpointReader& in) {
  std::string metadata = in.text();
  std::string_view rest = metadata;
  const auto skip = [&](std::size_t size) {
    require(size <= rest.size(), "metadata reaches past its end");
    rest.remove_prefix(size);
  };
  const auto number = [&] {
    std::uint32_t value = 0;
    rest.copy(reinterpret_cast<char*>(&value), sizeof value);
    skip(sizeof value);
    return std::size_t{value};
  };
  for (std::size_t strings = rest.empty() ? 0 : 2 * number(); strings > 0; --strings)
    skip(number());
  return metadata;
}

Type read_type(CheckpointReader& in, int depth) {
  require(depth <= kMaxNesting, "types nest too deep");
  Type type = Type::of(in.text());
  type.name = in.text();
  type.metadata = read_metadata(in);
  type.flags = in.integer();
  for (std::int64_t children = in.count(); children > 0; --children)
    type.children.push_back(read_type(in, depth + 1));
  if (in.integer() != 0) type.dictionary = std::make_shared<const Type>(read_type(in, depth + 1));
  require(type.layout != Layout::run_end || type.children.empty() || !type.children[0].dictionary,
          "run ends are not integers");
  return type;
}

/// Passes a type through the import, which knows the children that each must have.
Type admitted(Type type) {
  ArrowArrayStream stream;
  make_column(std::move(type), std::vector<Array>()).to_arrow(&stream);
  return import_stream(&stream).type;
}

Buffer<char> copy_of(std::string_view bytes) {
  const Buffer<char> copy(std::ssize(bytes) + 1);  // Never a null pointer.
  *std::ranges::copy(bytes, copy.data()).out = '\0';
  return copy;
}

/// Reads the chunks of one column.
class ChunkReader {
 public:
  explicit ChunkReader(CheckpointReader& in) : in_(in) {}

  Array read(const Type& type) {
    Array array{.length = in_.integer()};
    require(array.length >= 0 && array.length <= 8 * kMaxCheckpointBytes,
            "a length is out of range");
    const std::string_view validity = bits(array);
    if (type.has_validity()) {
      const Buffer<char> copy = copy_of(validity);
      array.null_count = array.length - count_set_bits(copy.data(), {0, array.length});
      add_buffer(array, array.null_count == 0 ? Buffer<char>() : copy);
    }
    if (type.dictionary) array.dictionary = read_dictionary(type);
    read_values(type, array);
    for (std::int64_t i = 0; type.dictionary && i < array.length; ++i) {
      if (array.is_valid(i)) value_index(type, array, i);
    }
    return array;
  }

 private:
  void read_values(const Type& type, Array& array) {
    switch (type.layout) {
      case Layout::null:
        break;
      case Layout::bits:
        add_buffer(array, copy_of(bits(array)));
        break;
      case Layout::fixed:
        add_buffer(array, copy_of(in_.bytes(array.length, type.width)));
        break;
      case Layout::view:
        read_views(array);
        break;
      case Layout::binary:
      case Layout::list:
      case Layout::list_view:
        with_offset_type(type, [&]<class Offset>(Offset) { read_sized<Offset>(type, array); });
        break;
      case Layout::fixed_list:
        require(type.width == 0 || array.length <= INT64_MAX / type.width, "a list is too long");
        add_child(type, array, array.length * type.width);
        break;
      case Layout::structure:
        while (array.children.size() < type.children.size()) add_child(type, array, array.length);
        break;
      case Layout::sparse_union:
      case Layout::dense_union:
        read_unions(type, array);
        break;
      case Layout::run_end:
        read_runs(type, array);
        break;
    }
  }

  std::string_view bits(const Array& array) { return in_.bytes((array.length + 7) / 8); }

  void add_child(const Type& type, Array& parent, std::int64_t length) {
    parent.children.push_back(read(type.children[parent.children.size()]));
    require(parent.children.back().length == length, "a child array has the wrong length");
  }

  template <class Offset>
  void read_sized(const Type& type, Array& array) {
    const Buffer<char> stored = copy_of(in_.bytes(array.length, sizeof(Offset)));
    const auto* sizes = reinterpret_cast<const Offset*>(stored.data());
    const Buffer<Offset> offsets(array.length + 1);
    offsets[0] = 0;
    for (std::int64_t i = 0; i < array.length; ++i) {
      require(sizes[i] >= 0 && sizes[i] <= std::numeric_limits<Offset>::max() - offsets[i],
              "a size is out of range");
      offsets[i + 1] = offsets[i] + sizes[i];
    }
    add_buffer(array, offsets);
    if (type.layout == Layout::binary) {
      add_buffer(array, copy_of(in_.bytes(offsets[array.length])));
      return;
    }
    if (type.layout == Layout::list_view) add_buffer(array, stored);
    add_child(type, array, offsets[array.length]);
  }

  /// Each data buffer is a stretch of the stored text, short enough for a view's offset.
  void read_views(Array& array) {
    const std::string_view stored = in_.bytes(array.length, sizeof(std::int32_t));
    const Buffer<StringView> views(array.length + 1);
    std::int64_t total = 0;
    for (std::int64_t i = 0; i < array.length; ++i) {
      views[i] = {};
      std::memcpy(&views[i].size, stored.data() + i * 4, sizeof views[i].size);
      total += views[i].size;
      require(views[i].size >= 0 && total <= kMaxCheckpointBytes, "a size is out of range");
    }
    const Buffer<char> text = copy_of(in_.bytes(total));
    add_buffer(array, views);
    add_buffer(array, text);
    std::vector<std::int64_t> sizes{0};
    const char* next = text.data();
    for (StringView& view : std::span(views.data(), static_cast<std::size_t>(array.length))) {
      if (sizes.back() + view.size > INT32_MAX) {
        array.buffers.push_back(next);
        sizes.push_back(0);
      }
      view.buffer = view.offset = 0;
      const bool is_inline = view.size <= StringView::kInlineBytes;
      std::copy_n(next, is_inline ? view.size : 4, reinterpret_cast<char*>(&view) + 4);
      if (!is_inline) {
        view.buffer = static_cast<std::int32_t>(sizes.size() - 1);
        view.offset = static_cast<std::int32_t>(sizes.back());
      }
      sizes.back() += view.size;
      next += view.size;
    }
    const Buffer<std::int64_t> kept_sizes(std::ssize(sizes));
    std::ranges::copy(sizes, kept_sizes.data());
    add_buffer(array, kept_sizes);
  }

  void read_unions(const Type& type, Array& array) {
    const bool is_dense = type.layout == Layout::dense_union;
    require(type.union_codes.size() <= INT8_MAX + 1, "a union has too many members");
    require(!is_dense || array.length <= INT32_MAX, "a union is too long");
    add_buffer(array, copy_of(in_.bytes(array.length)));
    const Buffer<std::int32_t> offsets(is_dense ? array.length + 1 : 0);
    std::vector<std::int64_t> lengths(type.children.size(), is_dense ? 0 : array.length);
    for (std::int64_t i = 0; i < array.length; ++i) {
      const auto code = std::ranges::find(type.union_codes, array.values<std::int8_t>(0)[i]);
      require(code != type.union_codes.end(), "a union has an unknown type code");
      if (is_dense)
        offsets[i] = static_cast<std::int32_t>(lengths[code - type.union_codes.begin()]++);
    }
    if (is_dense) add_buffer(array, offsets);
    for (const std::int64_t length : lengths) add_child(type, array, length);
  }

  void read_runs(const Type& type, Array& array) {
    Array ends{.length = in_.count(), .buffers = {nullptr}};
    add_buffer(ends, copy_of(in_.bytes(ends.length, type.children[0].width)));
    std::int64_t last = 0;
    with_integer_type(type.children[0].format[0], [&]<class End>(End) {
      for (std::int64_t i = 0; i < ends.length; ++i) {
        const std::int64_t before =
            std::exchange(last, static_cast<std::int64_t>(ends.values<End>()[i]));
        require(last > before, "run ends do not increase");
      }
    });
    require(last == array.length, "the runs do not end with their array");
    array.children.push_back(ends);
    add_child(type, array, ends.length);
  }

  std::shared_ptr<const Array> read_dictionary(const Type& type) {
    auto& known = dictionaries_[&type];
    const std::int64_t number = in_.integer();
    require(number >= 0 && number <= std::ssize(known), "a dictionary is missing");
    if (number == std::ssize(known))
      known.push_back(std::make_shared<const Array>(read(*type.dictionary)));
    return known[number];
  }

  CheckpointReader& in_;
  std::map<const Type*, std::vector<std::shared_ptr<const Array>>> dictionaries_;
};

Column read_column(CheckpointReader& in) {
  const Type type = admitted(read_type(in, 0));
  ChunkReader reader(in);
  std::vector<Array> chunks;
  for (std::int64_t left = in.count(); left > 0; --left) chunks.push_back(reader.read(type));
  return make_column(type, std::move(chunks));
}

}  // namespace

Table CheckpointReader::table() {
  try {
    std::string metadata = read_metadata(*this);
    std::vector<NamedColumn> columns;
    for (std::int64_t left = count(); left > 0; --left) {
      std::string name = text();
      columns.push_back({std::move(name), read_column(*this)});
    }
    return Table(std::move(columns), std::move(metadata));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::bad_checkpoint) throw;
    refuse(error.what());
  }
}

}  // namespace asofx::detail
// NOLINTEND(misc-no-recursion)

#include "runtime/arrow/import.hpp"

#include <bit>
#include <cerrno>
#include <cstring>
#include <new>
#include <system_error>

#include "asofx/error.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

/// Rows and sizes stay far enough below 2^63 that sums of them cannot overflow.
constexpr std::int64_t kMaxExtent = std::int64_t{1} << 56;

/// Moves a foreign struct in, and releases it exactly once.
template <class Struct>
class Foreign {
 public:
  Foreign() = default;
  explicit Foreign(Struct* source) {
    if (source == nullptr) return;
    value_ = *source;
    source->release = nullptr;
  }
  Foreign(const Foreign&) = delete;
  Foreign& operator=(const Foreign&) = delete;
  ~Foreign() {
    if (is_live()) value_.release(&value_);
  }

  [[nodiscard]] bool is_live() const { return value_.release != nullptr; }
  Struct* get() { return &value_; }

 private:
  Struct value_{};
};

void require(bool holds, std::string_view fault) {
  if (!holds) refuse_malformed(fault);
}

std::string copy_metadata(const char* metadata) {
  if (metadata == nullptr) return {};
  std::size_t size = 0;
  const auto next_number = [&] {
    std::int32_t number = 0;
    std::memcpy(&number, metadata + size, sizeof number);
    require(number >= 0, "a metadata length is negative");
    size += sizeof number;
    return static_cast<std::size_t>(number);
  };
  for (std::size_t strings = 2 * next_number(); strings > 0; --strings) {
    const std::size_t length = next_number();
    size += length;
  }
  return {metadata, size};
}

bool has_right_children(const Type& type) {
  const std::size_t count = type.children.size();
  switch (type.layout) {
    case Layout::structure:
      return true;
    case Layout::list:
    case Layout::list_view:
    case Layout::fixed_list:
      return count == 1;
    case Layout::sparse_union:
    case Layout::dense_union:
      return count == type.union_codes.size();
    case Layout::run_end:
      return count == 2 && type.children[0].is_integer();
    default:
      return count == 0;
  }
}

Type import_type(const ArrowSchema* schema, int depth) {
  require(schema != nullptr && schema->release != nullptr && schema->format != nullptr,
          "a schema is missing or already released");
  if (depth > kMaxNesting)
    throw Error(ErrorCode::out_of_range,
                concat("types nest more than ", kMaxNesting, " levels deep"));
  Type type = Type::of(schema->format);
  if (schema->name != nullptr) type.name = schema->name;
  type.metadata = copy_metadata(schema->metadata);
  type.flags = schema->flags;
  require(schema->n_children == 0 || (schema->n_children > 0 && schema->children != nullptr),
          "a schema's children are missing");
  for (std::int64_t i = 0; i < schema->n_children; ++i)
    type.children.push_back(import_type(schema->children[i], depth + 1));
  require(has_right_children(type), "a type has the wrong children");
  if (schema->dictionary != nullptr) {
    require(type.is_integer(), "dictionary indices are not integers");
    type.dictionary = std::make_shared<const Type>(import_type(schema->dictionary, depth + 1));
  }
  return type;
}

/// A view array has any number of data buffers besides.
std::size_t buffer_count(Layout layout) {
  switch (layout) {
    case Layout::null:
    case Layout::run_end:
      return 0;
    case Layout::fixed_list:
    case Layout::structure:
    case Layout::sparse_union:
      return 1;
    case Layout::binary:
    case Layout::view:
    case Layout::list_view:
      return 3;
    default:
      return 2;
  }
}

/// Requires a buffer of `count` items, and makes it safe to read them through typed pointers.
void admit_buffer(Array& array, std::size_t index, std::int64_t count, std::int64_t width) {
  if (count == 0 || width == 0) return;
  require(count <= kMaxExtent / width, "a length is out of range");
  const void*& buffer = array.buffers[index];
  require(buffer != nullptr, "a buffer is missing");
  const std::uintptr_t alignment = std::uintptr_t{1}
                                   << std::countr_zero(static_cast<std::uint64_t>(width) | 8);
  if (reinterpret_cast<std::uintptr_t>(buffer) % alignment == 0) return;
  const Buffer<std::byte> copy(count * width);
  std::memcpy(copy.data(), buffer, static_cast<std::size_t>(count * width));
  buffer = copy.data();
  array.owner = keep_alive(std::move(array.owner), copy);
}

void admit_buffers(const Type& type, Array& array) {
  const std::int64_t end = array.offset + array.length;
  switch (type.layout) {
    case Layout::bits:
      admit_buffer(array, 1, (end + 7) / 8, 1);
      break;
    case Layout::fixed:
      admit_buffer(array, 1, end, type.width);
      break;
    case Layout::list:
      admit_buffer(array, 1, end + 1, type.width);
      break;
    case Layout::binary: {
      admit_buffer(array, 1, end + 1, type.width);
      const std::int64_t bytes = with_offset_type(type, [&]<class Offset>(Offset) -> std::int64_t {
        return array.values<Offset>()[array.length];
      });
      require(bytes >= 0, "a string offset is negative");
      admit_buffer(array, 2, bytes, 1);
      array.string_offset_width = static_cast<int>(type.width);
      break;
    }
    case Layout::view: {
      const std::size_t sizes = array.buffers.size() - 1;
      admit_buffer(array, 1, end, type.width);
      admit_buffer(array, sizes, std::ssize(array.buffers) - 3, sizeof(std::int64_t));
      for (std::size_t i = 2; i < sizes; ++i)
        admit_buffer(array, i, static_cast<const std::int64_t*>(array.buffers[sizes])[i - 2], 1);
      break;
    }
    case Layout::list_view:
      admit_buffer(array, 1, end, type.width);
      admit_buffer(array, 2, end, type.width);
      break;
    case Layout::dense_union:
      admit_buffer(array, 1, end, type.width);
      [[fallthrough]];
    case Layout::sparse_union:
      admit_buffer(array, 0, end, 1);
      break;
    default:
      break;
  }
}

/// How many values of each child a row takes, where that is fixed.
std::int64_t child_values_per_row(const Type& type) {
  if (type.layout == Layout::fixed_list) return type.width;
  return type.layout == Layout::structure || type.layout == Layout::sparse_union ? 1 : 0;
}

Array import_chunk(const Type& type, const ArrowArray* source,
                   const std::shared_ptr<const void>& owner) {
  require(source != nullptr && source->release != nullptr,
          "an array is missing or already released");
  require(source->n_buffers == 0 || (source->n_buffers > 0 && source->buffers != nullptr),
          "an array's buffers are missing");
  require(source->n_children == std::ssize(type.children) &&
              (source->n_children == 0 || source->children != nullptr),
          "an array's children do not match its type");
  Array array{.length = source->length,
              .offset = source->offset,
              .null_count = source->null_count,
              .owner = owner};
  // Polars gives the null type a buffer that the specification does not.
  if (type.layout != Layout::null)
    array.buffers.assign(source->buffers, source->buffers + source->n_buffers);
  admit(type, array);

  const std::int64_t per_row = child_values_per_row(type);
  array.children.reserve(type.children.size());
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    const Array& child =
        array.children.emplace_back(import_chunk(type.children[i], source->children[i], owner));
    require(per_row == 0 || child.length / per_row >= array.offset + array.length,
            "a child array is shorter than its parent");
  }
  if (type.layout == Layout::run_end)
    require(array.children[0].length <= array.children[1].length, "a run has no value");
  if (type.dictionary)
    array.dictionary =
        std::make_shared<const Array>(import_chunk(*type.dictionary, source->dictionary, owner));
  return array;
}

Array import_root(const Type& type, Foreign<ArrowArray>& root) {
  const auto owner = std::make_shared<Foreign<ArrowArray>>(root.get());
  return import_chunk(type, owner->get(), owner);
}

}  // namespace

void admit(const Type& type, Array& array) {
  require(array.length >= 0 && array.length <= kMaxExtent && array.offset >= 0 &&
              array.offset <= kMaxExtent,
          "a length or offset is out of range");
  const std::size_t expected = buffer_count(type.layout);
  require(type.layout == Layout::view ? array.buffers.size() >= expected
                                      : array.buffers.size() == expected,
          "an array's buffers do not match its type");
  require(array.null_count >= -1 && array.null_count <= array.length,
          "a null count is out of range");
  if (!type.has_validity() || array.length == 0) {
    array.null_count = 0;
  } else if (array.buffers[0] == nullptr) {
    require(array.null_count <= 0, "an array has nulls but no validity bitmap");
    array.null_count = 0;
  }
  if (array.length > 0) admit_buffers(type, array);
}

ColumnData import_array(ArrowSchema* schema, ArrowArray* array) {
  Foreign<ArrowSchema> own_schema(schema);
  Foreign<ArrowArray> own_array(array);
  Type type = import_type(own_schema.get(), 0);
  std::vector<Array> chunks;
  chunks.push_back(import_root(type, own_array));
  return {std::move(type), std::move(chunks)};
}

ColumnData import_stream(ArrowArrayStream* stream) {
  Foreign<ArrowArrayStream> own_stream(stream);
  stream = own_stream.get();
  require(own_stream.is_live() && stream->get_schema != nullptr && stream->get_next != nullptr,
          "a stream is missing or already released");
  const auto check = [&](int status) {
    if (status == 0) return;
    if (status == ENOMEM) throw std::bad_alloc();
    const char* message =
        stream->get_last_error != nullptr ? stream->get_last_error(stream) : nullptr;
    throw Error(ErrorCode::invalid_data,
                "the Arrow stream failed: " +
                    (message != nullptr ? message : std::generic_category().message(status)));
  };
  Foreign<ArrowSchema> schema;
  check(stream->get_schema(stream, schema.get()));
  Type type = import_type(schema.get(), 0);
  std::vector<Array> chunks;
  while (true) {
    Foreign<ArrowArray> batch;
    check(stream->get_next(stream, batch.get()));
    if (!batch.is_live()) return {std::move(type), std::move(chunks)};
    chunks.push_back(import_root(type, batch));
  }
}

}  // namespace asofx::detail

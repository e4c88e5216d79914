#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "asofx/table.hpp"
#include "runtime/arrow/type.hpp"
#include "runtime/support/bits.hpp"
#include "runtime/support/block.hpp"

namespace asofx::detail {

/// One chunk, laid out as an `ArrowArray`. Its structure has been checked and its buffers are
/// aligned; offsets and indices within them are checked where they are used. An index counts from
/// `offset`.
struct Array {
  template <class T>
  [[nodiscard]] const T* values(std::size_t buffer = 1) const {
    return static_cast<const T*>(buffers[buffer]) + offset;
  }

  /// Null for the null type.
  [[nodiscard]] const void* value_buffer() const {
    return buffers.size() > 1 ? buffers[1] : nullptr;
  }

  /// For layouts with a validity bitmap.
  [[nodiscard]] bool may_have_nulls() const { return null_count != 0; }
  [[nodiscard]] bool is_valid(std::int64_t index) const {
    return null_count == 0 || test_bit(buffers[0], offset + index);
  }

  /// Refuses strings that would end outside these, since readers trust an array's last offset.
  [[nodiscard]] Array slice(Range range) const;

  std::int64_t length = 0;
  std::int64_t offset = 0;
  std::int64_t null_count = 0;  ///< -1 if unknown. Always 0 where there is no bitmap.
  std::vector<const void*> buffers{};
  std::vector<Array> children{};
  std::shared_ptr<const Array> dictionary{};
  std::shared_ptr<const void> owner{};
  int string_offset_width = 0;  ///< Set for foreign strings, whose inner offsets may be wild.
};

/// What a `Column` holds. No chunk is empty, unless it is the only one: that keeps a dictionary.
struct ColumnData {
  ColumnData(Type column_type, std::vector<Array> arrays);

  [[nodiscard]] std::int64_t size() const { return starts.back(); }

  [[nodiscard]] std::size_t chunk_of(std::int64_t row) const {
    return chunks.size() == 1 ? 0
                              : static_cast<std::size_t>(std::ranges::upper_bound(starts, row) -
                                                         starts.begin() - 1);
  }

  /// Calls visit(chunk number, indices in that chunk, rows of `range` before them).
  template <class Visit>
  void for_each_piece(Range range, Visit&& visit) const {
    std::int64_t row = range.begin;
    for (std::size_t chunk = range.empty() ? 0 : chunk_of(row); row < range.end; ++chunk) {
      const std::int64_t end = std::min(range.end, starts[chunk + 1]);
      visit(chunk, Range{row - starts[chunk], end - starts[chunk]}, row - range.begin);
      row = end;
    }
  }

  Type type;
  std::vector<Array> chunks;
  std::vector<std::int64_t> starts;  ///< Each chunk's first row, then the size.
};

inline Column make_column(Type type, std::vector<Array> chunks) {
  return Column(std::make_shared<const ColumnData>(std::move(type), std::move(chunks)));
}

inline Column make_column(Type type, Array chunk) {
  std::vector<Array> chunks;
  chunks.push_back(std::move(chunk));
  return make_column(std::move(type), std::move(chunks));
}

/// Calls visit(T{}) with the C++ type of an integer format.
template <class Visit>
decltype(auto) with_integer_type(char format, Visit&& visit) {
  switch (format) {
    case 'c':
      return visit(std::int8_t{});
    case 'C':
      return visit(std::uint8_t{});
    case 's':
      return visit(std::int16_t{});
    case 'S':
      return visit(std::uint16_t{});
    case 'i':
      return visit(std::int32_t{});
    case 'I':
      return visit(std::uint32_t{});
    case 'L':
      return visit(std::uint64_t{});
    default:
      return visit(std::int64_t{});
  }
}

/// Calls visit(T{}) with the type of the offsets.
template <class Visit>
decltype(auto) with_offset_type(const Type& type, Visit&& visit) {
  return type.width == 4 ? visit(std::int32_t{}) : visit(std::int64_t{});
}

[[noreturn]] void refuse_malformed(std::string_view fault);

/// An element of the view layout.
struct StringView {
  static constexpr std::int32_t kInlineBytes = 12;

  std::int32_t size;
  std::int32_t prefix;  ///< With the next two, the whole value if it is short enough.
  std::int32_t buffer;
  std::int32_t offset;
};

/// A non-null value of the binary layout.
template <class Offset>
std::string_view binary_at(const Array& array, std::int64_t index) {
  const auto* offsets = array.values<Offset>();
  const Offset begin = offsets[index];
  const Offset end = offsets[index + 1];
  if (begin < 0 || end < begin || end > offsets[array.length])
    refuse_malformed("string offsets decrease");
  return {static_cast<const char*>(array.buffers[2]) + begin,
          static_cast<std::size_t>(end - begin)};
}

/// A non-null value of the view layout.
inline std::string_view view_at(const Array& array, std::int64_t index) {
  const StringView& view = array.values<StringView>()[index];
  const auto size = static_cast<std::size_t>(view.size);
  if (size <= StringView::kInlineBytes)
    return {reinterpret_cast<const char*>(&view) + sizeof view.size, size};
  const auto buffer = static_cast<std::size_t>(view.buffer);
  if (buffer >= array.buffers.size() - 3 || view.size < 0 || view.offset < 0 ||
      std::int64_t{view.offset} + view.size >
          static_cast<const std::int64_t*>(array.buffers.back())[buffer]) {
    refuse_malformed("a string view points outside its buffers");
  }
  return {static_cast<const char*>(array.buffers[2 + buffer]) + view.offset, size};
}

/// The bytes of a non-null value of the fixed, binary or view layout.
std::string_view bytes_at(const Type& type, const Array& array, std::int64_t index);

/// Where a non-null row of a dictionary or run-end encoded array finds its value.
std::int64_t value_index(const Type& type, const Array& array, std::int64_t index);

}  // namespace asofx::detail

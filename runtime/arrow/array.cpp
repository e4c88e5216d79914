#include "runtime/arrow/array.hpp"

#include "asofx/error.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {

Array Array::slice(Range range) const {
  if (string_offset_width != 0) {
    const auto offset_at = [&](std::int64_t index) -> std::int64_t {
      return string_offset_width == 4 ? values<std::int32_t>()[index]
                                      : values<std::int64_t>()[index];
    };
    if (offset_at(range.end) < 0 || offset_at(range.end) > offset_at(length))
      refuse_malformed("string offsets decrease");
  }
  Array part = *this;
  part.offset += range.begin;
  part.length = range.size();
  if (null_count != 0 && part.length != length) part.null_count = -1;
  return part;
}

ColumnData::ColumnData(Type column_type, std::vector<Array> arrays)
    : type(std::move(column_type)), chunks(std::move(arrays)) {
  const auto is_empty = [](const Array& chunk) { return chunk.length == 0; };
  if (!std::ranges::all_of(chunks, is_empty)) {
    std::erase_if(chunks, is_empty);
  } else if (chunks.size() > 1) {
    chunks.resize(1);
  }
  starts.reserve(chunks.size() + 1);
  starts.push_back(0);
  for (const Array& chunk : chunks) starts.push_back(starts.back() + chunk.length);
}

void refuse_malformed(std::string_view fault) {
  throw Error(ErrorCode::invalid_data, concat("malformed Arrow data: ", fault));
}

std::string_view bytes_at(const Type& type, const Array& array, std::int64_t index) {
  if (type.layout == Layout::view) return view_at(array, index);
  if (type.layout == Layout::binary) {
    return with_offset_type(type,
                            [&]<class Offset>(Offset) { return binary_at<Offset>(array, index); });
  }
  return {static_cast<const char*>(array.buffers[1]) + (array.offset + index) * type.width,
          static_cast<std::size_t>(type.width)};
}

std::int64_t value_index(const Type& type, const Array& array, std::int64_t index) {
  const bool runs = type.layout == Layout::run_end;
  const std::int64_t found =
      with_integer_type((runs ? type.children[0] : type).format[0], [&]<class T>(T) {
        if (!runs) return static_cast<std::int64_t>(array.values<T>()[index]);
        const T* ends = array.children[0].values<T>();
        const auto over = [&](T end) {
          return static_cast<std::int64_t>(end) <= array.offset + index;
        };
        return static_cast<std::int64_t>(
            std::partition_point(ends, ends + array.children[0].length, over) - ends);
      });
  if (found < 0 || found >= (runs ? array.children[1] : *array.dictionary).length) {
    refuse_malformed(runs ? "the runs end before the array does"
                          : "an index lies outside its dictionary");
  }
  return found;
}

}  // namespace asofx::detail

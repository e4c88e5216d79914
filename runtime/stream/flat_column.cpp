#include <cstring>
#include <limits>

#include "asofx/error.hpp"
#include "runtime/stream/growing.hpp"
#include "runtime/stream/held_column.hpp"

namespace asofx::detail {
namespace {

class FlatColumn final : public HeldColumn {
 public:
  explicit FlatColumn(const Type& type)
      : data_(std::make_shared<ColumnData>(type, std::vector<Array>(1))),
        column_(data_),
        type_(data_->type),
        array_(data_->chunks[0]) {
    if (type.layout != Layout::null) array_.buffers.resize(type.layout == Layout::binary ? 3 : 2);
    if (type.layout == Layout::binary) values_.grow_to(type.width, std::byte{});
    publish(0);
  }

  const Column& column() override { return column_; }

  [[nodiscard]] std::int64_t bytes() const override {
    return own_bytes(type_, array_) + validity_.size() / 8;
  }

  void append(const ColumnData& rows, Scheduler& /*scheduler*/) override {
    for (const Array& chunk : rows.chunks) {
      if (chunk.length > 0) append_chunk(chunk);
    }
  }

  void truncate(std::int64_t size) noexcept override {
    validity_.truncate(size);
    booleans_.truncate(size);
    if (type_.layout == Layout::binary) {
      with_offset_type(type_,
                       [&]<class Offset>(Offset) { text_.truncate(offsets<Offset>()[size]); });
    }
    values_.truncate((size + (type_.layout == Layout::binary ? 1 : 0)) * type_.width);
    publish(size);
  }

  void keep(RowSpan rows) noexcept override {
    validity_.keep(rows);
    booleans_.keep(rows);
    if (type_.layout == Layout::binary) {
      with_offset_type(type_, [&]<class Offset>(Offset) { keep_texts<Offset>(rows); });
    } else if (type_.layout == Layout::fixed) {
      constexpr std::integral_constant<std::size_t, 8> kWord;
      const auto width = static_cast<std::size_t>(type_.width);
      width == kWord ? keep_values(rows, kWord) : keep_values(rows, width);
    }
    truncate(std::ssize(rows));
  }

 private:
  template <class Offset>
  [[nodiscard]] Offset* offsets() const {
    return reinterpret_cast<Offset*>(values_.data());
  }

  void append_chunk(const Array& chunk) {
    const Range stored{chunk.offset, chunk.offset + chunk.length};
    if (validity_.size() > 0 ||
        (chunk.may_have_nulls() && count_set_bits(chunk.buffers[0], stored) < chunk.length)) {
      validity_.append(nullptr, {validity_.size(), array_.length});
      validity_.append(chunk.may_have_nulls() ? chunk.buffers[0] : nullptr, stored);
      data_->type.flags |= ARROW_FLAG_NULLABLE;
    }
    if (type_.layout == Layout::bits) {
      booleans_.append(chunk.buffers[1], stored);
    } else if (type_.layout == Layout::binary) {
      with_offset_type(type_, [&]<class Offset>(Offset) { append_texts<Offset>(chunk); });
    } else if (type_.width > 0) {
      values_.append(static_cast<const std::byte*>(chunk.buffers[1]) + stored.begin * type_.width,
                     chunk.length * type_.width);
    }
    publish(array_.length + chunk.length);
  }

  template <class Offset>
  void append_texts(const Array& chunk) {
    using Unsigned = std::make_unsigned_t<Offset>;
    const std::int64_t count = chunk.length;
    const auto* __restrict given = chunk.values<Offset>();
    auto* __restrict out = reinterpret_cast<Unsigned*>(values_.extend(count * type_.width));
    const Unsigned shift = static_cast<Unsigned>(text_.size()) - static_cast<Unsigned>(given[0]);
    Offset falls = given[0] < 0;
    for (std::int64_t i = 0; i < count; ++i) {
      falls |= given[i + 1] < given[i];
      out[i] = static_cast<Unsigned>(given[i + 1]) + shift;
    }
    if (falls != 0) refuse_malformed("string offsets decrease");
    const std::int64_t size = given[count] - given[0];
    if (size > std::numeric_limits<Offset>::max() - text_.size()) {
      throw Error(ErrorCode::state_limit,
                  "the text held would outgrow this type's offsets; use its large variant",
                  {.column = type_.name});
    }
    if (size > 0) text_.append(static_cast<const char*>(chunk.buffers[2]) + given[0], size);
  }

  template <class Width>
  void keep_values(RowSpan rows, Width width) {
    std::byte* values = values_.data();
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::memmove(values + i * width, values + static_cast<std::size_t>(rows[i]) * width, width);
  }

  /// Row i's end is written after row i has been read, and later rows read only from there on.
  template <class Offset>
  void keep_texts(RowSpan rows) {
    auto* ends = offsets<Offset>();
    Offset size = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Offset begin = ends[rows[i]];
      const Offset length = ends[rows[i] + 1] - begin;
      std::memmove(text_.data() + size, text_.data() + begin, static_cast<std::size_t>(length));
      size += length;
      ends[i + 1] = size;
    }
  }

  void publish(std::int64_t size) {
    array_.length = data_->starts[1] = size;
    if (type_.layout == Layout::null) return;
    const bool nullable = validity_.size() > 0;
    array_.null_count = nullable ? -1 : 0;
    array_.buffers[0] = nullable ? validity_.data() : nullptr;
    array_.buffers[1] = type_.layout == Layout::bits ? booleans_.data() : values_.data();
    if (type_.layout == Layout::binary) array_.buffers[2] = text_.data();
  }

  std::shared_ptr<ColumnData> data_;
  Column column_;
  const Type& type_;
  Array& array_;
  GrowingBits validity_;  ///< Empty while no row is null.
  GrowingBits booleans_;
  Growing<std::byte> values_;  ///< Or offsets.
  Growing<char> text_;
};

}  // namespace

std::unique_ptr<HeldColumn> make_flat_column(const Type& type) {
  return std::make_unique<FlatColumn>(type);
}

}  // namespace asofx::detail

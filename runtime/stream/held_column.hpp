#pragma once

#include <cstdint>
#include <memory>

#include "runtime/gather/source.hpp"

namespace asofx::detail {

/// A stream's own copy of a column's rows.
class HeldColumn {
 public:
  HeldColumn() = default;
  HeldColumn(const HeldColumn&) = delete;
  HeldColumn& operator=(const HeldColumn&) = delete;
  virtual ~HeldColumn() = default;

  /// The rows, until the next change. A gather from it lasts longer.
  [[nodiscard]] virtual const Column& column() = 0;
  [[nodiscard]] virtual std::int64_t bytes() const = 0;

  /// `rows` has this column's type. After an error, truncate.
  virtual void append(const ColumnData& rows, Scheduler& scheduler) = 0;
  /// Undoes the last `append`, given the size before it.
  virtual void truncate(std::int64_t size) noexcept = 0;

  /// Keeps these rows, which ascend, in two steps of which only the first can fail.
  virtual void prepare_to_keep(RowSpan /*rows*/, Scheduler& /*scheduler*/) {}
  virtual void keep(RowSpan rows) noexcept = 0;
};

/// Holds the null type, booleans, fixed widths and strings with offsets in buffers that it reuses.
/// Its `column()` is always the same object, so a reader made for it sees each change.
std::unique_ptr<HeldColumn> make_flat_column(const Type& type);

/// Holds any type, chunk by chunk.
std::unique_ptr<HeldColumn> make_chunked_column(const Type& type);

inline bool is_flat(const Type& type) {
  return !type.dictionary && (type.layout == Layout::null || type.layout == Layout::bits ||
                              type.layout == Layout::fixed || type.layout == Layout::binary);
}

/// The bytes of the rows themselves, without validity, children or shared text.
inline std::int64_t own_bytes(const Type& type, const Array& array) {
  if (type.layout == Layout::bits) return array.length / 8;
  const std::int64_t slots = type.layout == Layout::fixed_list ? 0 : array.length * type.width;
  if (type.layout != Layout::binary || array.length == 0) return slots;
  return slots + with_offset_type(type, [&]<class Offset>(Offset) {
           // Malformed offsets are refused later, and must not overflow here.
           const auto at = [&](std::int64_t index) {
             return std::clamp<std::int64_t>(array.values<Offset>()[index], 0,
                                             std::int64_t{1} << 48);
           };
           return at(array.length) - at(0);
         });
}

}  // namespace asofx::detail

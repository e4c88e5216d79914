#include "runtime/stream/watermark.hpp"

#include <algorithm>

#include "runtime/arrow/type.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

using Kind = KeyType::Kind;

/// The least natural key of the column's type that is not below `key`, as far as int64 goes.
std::int64_t round_up(TypedKey key, const KeyDescription& column,
                      std::optional<std::chrono::seconds> dates_at) {
  if (key.format == column.type.format) return key.natural;
  const KeyDescription given(key.format, column.side, column.name);
  if (given.type.kind == Kind::integer && column.type.kind == Kind::real) {
    const Int128 number = Int128{key.natural} + (given.type.is_uint64() ? Int128{1} << 63 : 0);
    return double_to_natural(static_cast<double>(number));
  }
  std::optional<KeySpace> space;
  try {
    space.emplace(given, column, dates_at, true);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::type_mismatch) throw;
    throw Error(error.code(),
                concat("the watermark is ", type_name(key.format), ", which does not compare with ",
                       type_name(column.type.format), "; give it in the column's type"),
                column.place());
  }
  return clamp_int64(space->right.floor_inverse(space->left(key.natural) - 1) + 1);
}

}  // namespace

TypedKey Watermark::raised_to(TypedKey promise, const KeyDescription& column,
                              std::optional<std::chrono::seconds> dates_at) const {
  if (column.type.kind != Kind::null)
    return {column.type.format, std::max(natural_, round_up(promise, column, dates_at))};
  if (!is_set()) return promise;
  const KeyDescription held(format_, column.side, column.name);
  if (held.type.kind == Kind::integer && KeyType::of(promise.format)->kind == Kind::real) {
    const KeyDescription real(promise.format, column.side, column.name);
    return promise.natural > round_up(key(), real, dates_at) ? promise : key();
  }
  return round_up(promise, held, dates_at) > natural_ ? promise : key();
}

std::optional<std::int64_t> Watermark::floor_in(const KeyDescription& other) const {
  // A float's tolerance is rounded by the widths of both sides.
  if (!is_set() || other.type.kind == Kind::real || KeyType::of(format_)->kind != other.type.kind)
    return std::nullopt;
  const std::int64_t least = round_up(key(), other, std::nullopt);
  return least > INT64_MIN ? std::optional(least - 1) : std::nullopt;
}

TypedKey promise_of(const Value& value, const KeyDescription& column, const Kernels& kernels) {
  const std::optional<KeyType> type = KeyType::of(value.format());
  if (!type) {
    throw Error(ErrorCode::type_mismatch,
                concat("a watermark cannot be ", type_name(value.format()),
                       "; give it in the column's type"),
                column.place());
  }
  std::int64_t natural = 0;
  if (!type->to_natural(kernels, value.bytes(), 0, 1, &natural))
    throw Error(ErrorCode::null_key, "the watermark is null or NaN", column.place());
  return {value.format(), natural};
}

}  // namespace asofx::detail

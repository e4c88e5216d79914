#pragma once

// How the keys of two sides compare: both are mapped to one *common* int64 form.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "asofx/error.hpp"
#include "asofx/options.hpp"
#include "runtime/keys/key_type.hpp"
#include "runtime/keys/zone.hpp"

namespace asofx::detail {

using Int128 = __int128;

inline bool fits_int64(Int128 value) { return value >= INT64_MIN && value <= INT64_MAX; }

inline std::int64_t clamp_int64(Int128 value) {
  return static_cast<std::int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX));
}

inline Int128 floor_divide(Int128 value, std::int64_t divisor) {
  // Wide division is a library call; nearly all values are narrow.
  const Int128 quotient =
      fits_int64(value) ? Int128{static_cast<std::int64_t>(value) / divisor} : value / divisor;
  return quotient - (quotient * divisor > value ? 1 : 0);
}

/// Takes one side's natural keys to the common form, keeping their order.
struct KeyMap {
  [[nodiscard]] bool is_linear() const { return zone == nullptr && real_offset == 0; }
  [[nodiscard]] bool is_identity() const { return factor == 1 && shift == 0 && is_linear(); }

  /// The common form, which may not fit.
  [[nodiscard]] Int128 operator()(Int128 natural) const {
    if (real_offset != 0) return add_real_offset(static_cast<std::int64_t>(natural));
    const Int128 ticks = natural * factor;
    return ticks + shift - (zone == nullptr ? 0 : zone_offset(ticks + time_of_day));
  }

  /// The greatest natural key that maps to at most `common`. Not for a map with an offset.
  [[nodiscard]] Int128 floor_inverse(Int128 common) const;

  Int128 shift = 0;  ///< A date's time of day, the bias of uint64, and an offset.
  std::int64_t factor = 1;
  const Zone* zone = nullptr;  ///< In which a date's time of day is meant.
  std::int64_t time_of_day = 0;
  std::int64_t ticks_per_second = 1;
  double real_offset = 0;
  bool rounds_to_float = false;

 private:
  [[nodiscard]] Int128 zone_offset(Int128 local) const;
  [[nodiscard]] std::int64_t add_real_offset(std::int64_t natural) const;
};

/// A key column as errors name it.
struct KeyDescription {
  /// Throws unless `format` can be a key.
  KeyDescription(std::string_view format, Side key_side, std::string_view column);

  [[nodiscard]] Place place(std::optional<std::int64_t> row = std::nullopt) const {
    return {side, std::string(name), row};
  }

  KeyType type{};
  Side side;
  std::string_view name;
};

/// Whether one side is uint64 and the other a different integer type, so that no int64 form holds
/// both.
inline bool mixes_uint64(const KeyType& left, const KeyType& right) {
  return left.kind == right.kind && left.is_uint64() != right.is_uint64();
}

/// Whether integers with these natural bounds fit both int64 and uint64.
inline bool fits_either_sign(const KeyType& type, kernels::Bounds bounds) {
  return type.is_uint64() ? bounds.highest < 0 : bounds.lowest >= 0;
}

struct KeySpace {
  /// Throws if the types do not go together. Where `mixes_uint64`, the common form is the right's
  /// if `left_fits_right`, and otherwise the left's. Its unit is fine enough for `offsets` too.
  KeySpace(const KeyDescription& left_key, const KeyDescription& right_key,
           std::optional<std::chrono::seconds> dates_at, bool left_fits_right,
           std::span<const Distance> offsets = {});

  /// The rule for `Kernels::select`. Throws if the tolerance does not suit the keys.
  [[nodiscard]] kernels::Selection selection(const std::optional<Distance>& tolerance) const;

  /// The map of left keys moved by one of `offsets`, backwards if `sign` is -1. Throws, naming
  /// `option`, if that does not suit the keys.
  [[nodiscard]] KeyMap left_moved_by(const Distance& offset, std::string_view option,
                                     int sign = 1) const;

  KeyMap left;
  KeyMap right;
  KeyType type;           ///< The left's, unless that is the null type.
  std::int64_t tick = 1;  ///< Nanoseconds of the common unit.
  kernels::Metric metric = kernels::Metric::integer;

 private:
  void require_suitable(const Distance& distance, std::string_view option) const;
  [[nodiscard]] Int128 ticks_of(const Distance& distance) const;
  [[nodiscard]] double real_of(const Distance& distance) const;
};

/// Refuses a key whose common form does not fit.
[[noreturn]] void refuse_unfit_key(const KeyDescription& key, std::optional<std::int64_t> row);

/// Refuses `count` null or NaN keys, the first of them in `row`.
[[noreturn]] void refuse_null_keys(const KeyDescription& key, std::optional<std::int64_t> row,
                                   std::int64_t count);

}  // namespace asofx::detail

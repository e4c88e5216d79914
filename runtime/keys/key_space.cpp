#include "runtime/keys/key_space.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/arrow/type.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

using Kind = KeyType::Kind;
using kernels::Metric;

constexpr Int128 kUint64Bias = Int128{1} << 63;

std::string_view remedy_for(const KeyType& left, const KeyType& right) {
  const auto pair_is = [&](Kind one, Kind other) {
    return std::minmax(left.kind, right.kind) == std::minmax(one, other);
  };
  if (pair_is(Kind::integer, Kind::real))
    return "a float cannot hold every integer, so cast one side to the other's type";
  if (pair_is(Kind::naive, Kind::zoned))
    return "a time without a zone is no instant, so give that side its zone";
  if (pair_is(Kind::date, Kind::naive) || pair_is(Kind::date, Kind::zoned)) {
    return "say at what time of day a date counts, such as dates_at=\"17:00\" (midnight could leak "
           "a day)";
  }
  return "cast one side to the other's type";
}

[[noreturn]] void refuse_pair(const KeyDescription& left, const KeyDescription& right) {
  throw Error(
      ErrorCode::type_mismatch,
      concat("this key is ", type_name(right.type.format), " but the left key ", quote(left.name),
             " is ", type_name(left.type.format), "; ", remedy_for(left.type, right.type)),
      right.place());
}

/// The coarsest of Arrow's units, no coarser than `tick`, in which the duration is whole.
std::int64_t refine_tick(std::int64_t tick, const Distance& duration) {
  const Int128 length = Int128{duration.whole()} * kNanosecondsPerSecond + duration.nanoseconds();
  while (length % tick != 0)
    tick = tick > kNanosecondsPerSecond ? kNanosecondsPerSecond : tick / 1000;
  return tick;
}

}  // namespace

std::int64_t KeyMap::add_real_offset(std::int64_t natural) const {
  const double sum = natural_to_double(natural) + real_offset;
  return double_to_natural(rounds_to_float ? static_cast<float>(sum) : sum);
}

/// Also takes off what a date64 has beyond a whole day. Otherwise the map would fall where the
/// clock skips an hour, and `floor_inverse` could not bisect it.
Int128 KeyMap::zone_offset(Int128 local) const {
  const std::int64_t day = ticks_per_second * 86'400;
  const Int128 on_the_day = floor_divide(local - time_of_day, day) * day + time_of_day;
  const std::int64_t seconds = clamp_int64(floor_divide(on_the_day, ticks_per_second));
  return Int128{zone->offset_at_local(seconds)} * ticks_per_second + (local - on_the_day);
}

Int128 KeyMap::floor_inverse(Int128 common) const {
  if (zone == nullptr) return floor_divide(common - shift, factor);
  const Int128 beyond_any_offset = Int128{ticks_per_second} * 2 * 86'400;
  Int128 low = floor_divide(common - shift - beyond_any_offset, factor);
  for (Int128 high = floor_divide(common - shift + beyond_any_offset, factor) + 1;
       high - low > 1;) {
    const Int128 middle = low + (high - low) / 2;
    ((*this)(middle) <= common ? low : high) = middle;
  }
  return low;
}

KeyDescription::KeyDescription(std::string_view format, Side key_side, std::string_view column)
    : side(key_side), name(column) {
  const std::optional<KeyType> parsed = KeyType::of(format);
  if (!parsed) {
    throw Error(
        ErrorCode::type_mismatch,
        concat("rows cannot be ordered by ", type_name(format),
               "; cast it to an integer, float32, float64, timestamp, date, time or duration"),
        place());
  }
  type = *parsed;
}

KeySpace::KeySpace(const KeyDescription& left_key, const KeyDescription& right_key,
                   std::optional<std::chrono::seconds> dates_at, bool left_fits_right,
                   std::span<const Distance> offsets)
    // The null type, which an empty or all-null column often has, goes with any other.
    : type((left_key.type.kind == Kind::null ? right_key : left_key).type) {
  const KeyType& left_type = type;
  const KeyType& right_type = right_key.type.kind == Kind::null ? left_type : right_key.type;
  tick = std::min(left_type.tick, right_type.tick);
  for (const Distance& offset : offsets) tick = refine_tick(tick, offset);
  left.factor = left_type.tick / tick;
  right.factor = right_type.tick / tick;
  if (left_type.kind != right_type.kind) {
    const bool dates_left = left_type.kind == Kind::date;
    const KeyType& dates = dates_left ? left_type : right_type;
    const KeyType& times = dates_left ? right_type : left_type;
    if (dates.kind != Kind::date || !times.is_timestamp() || !dates_at)
      refuse_pair(left_key, right_key);
    KeyMap& map = dates_left ? left : right;
    map.ticks_per_second = kNanosecondsPerSecond / tick;
    map.time_of_day = dates_at->count() * map.ticks_per_second;
    map.shift = map.time_of_day;
    if (times.kind == Kind::zoned) map.zone = &Zone::named(times.zone());
  } else if (mixes_uint64(left_type, right_type)) {
    const bool moved_is_uint64 = (left_fits_right ? left_type : right_type).is_uint64();
    (left_fits_right ? left : right).shift = moved_is_uint64 ? kUint64Bias : -kUint64Bias;
  } else if (left_type.kind == Kind::real) {
    metric =
        left_type.storage == 'f' && right_type.storage == 'f' ? Metric::float32 : Metric::float64;
  }
}

void KeySpace::require_suitable(const Distance& distance, std::string_view option) const {
  using Given = Distance::Kind;
  std::string_view wanted;
  if (type.is_temporal() && distance.kind() != Given::duration)
    wanted = R"(a duration with a unit, such as "500ms" or "1h")";
  if (type.kind == Kind::integer && distance.kind() != Given::integer) wanted = "a whole number";
  if (type.kind == Kind::real && distance.kind() == Given::duration)
    wanted = "a number without a unit";
  if (!wanted.empty())
    throw Error(ErrorCode::invalid_option, concat("the keys are ", type_name(type.format),
                                                  ", so the ", option, " must be ", wanted));
}

/// Of the magnitude, rounded down.
Int128 KeySpace::ticks_of(const Distance& distance) const {
  if (!type.is_temporal()) return distance.whole();
  return floor_divide(Int128{distance.whole()} * kNanosecondsPerSecond + distance.nanoseconds(),
                      tick);
}

double KeySpace::real_of(const Distance& distance) const {
  const double value = distance.kind() == Distance::Kind::real
                           ? distance.real()
                           : static_cast<double>(distance.whole()) * (distance.negative() ? -1 : 1);
  return metric == Metric::float32 ? static_cast<float>(value) : value;
}

kernels::Selection KeySpace::selection(const std::optional<Distance>& tolerance) const {
  if (!tolerance) return {.metric = metric};
  require_suitable(*tolerance, "tolerance");
  return {.metric = metric,
          .integer_tolerance =
              static_cast<std::uint64_t>(std::min<Int128>(ticks_of(*tolerance), UINT64_MAX)),
          .float_tolerance = real_of(*tolerance)};
}

KeyMap KeySpace::left_moved_by(const Distance& offset, std::string_view option, int sign) const {
  require_suitable(offset, option);
  KeyMap map = left;
  if (metric == Metric::integer) {
    map.shift += ticks_of(offset) * (offset.negative() ? -sign : sign);
    return map;
  }
  map.real_offset = real_of(offset) * sign;
  map.rounds_to_float = metric == Metric::float32;
  if (!std::isfinite(map.real_offset))
    throw Error(ErrorCode::invalid_option,
                concat("the ", option, " is too large for ", type_name(type.format), " keys"));
  return map;
}

void refuse_unfit_key(const KeyDescription& key, std::optional<std::int64_t> row) {
  throw Error(ErrorCode::out_of_range,
              key.type.is_temporal()
                  ? "this key, with any offset, does not fit 64 bits in the finest unit in use; "
                    "cast to a coarser unit, or filter it out"
                  : "this key, with any offset, and the other side's keys fit no one 64-bit "
                    "integer type; filter or shift one side",
              key.place(row));
}

void refuse_null_keys(const KeyDescription& key, std::optional<std::int64_t> row,
                      std::int64_t count) {
  throw Error(
      ErrorCode::null_key,
      concat("the key is null", key.type.kind == Kind::real ? " or NaN" : "", " (", count,
             count == 1 ? " row" : " rows",
             " in all); fill or drop such rows, or leave them unmatched with null_keys=\"skip\""),
      key.place(row));
}

}  // namespace asofx::detail

// What a leg holds: how keys come in, and which rows may go.

#include "runtime/stream/leg.hpp"

#include <algorithm>

#include "runtime/join/clocks.hpp"
#include "runtime/join/matcher.hpp"

namespace asofx::detail {
namespace {

/// A right row's key, entity and clocks, and its entry in a run with spare room.
constexpr std::int64_t kRightRowBytes = 64;

/// The left's keys must fit the right's type: its later rows cannot have a say.
KeySpace space_of(const SideColumns& left, const NamedColumn& left_column, const SideColumns& right,
                  const NamedColumn& right_column, const Options& options,
                  std::span<const Distance> offsets) {
  return {left.describe(left_column), right.describe(right_column), options.dates_at, true,
          offsets};
}

/// Until then nothing can match, and it is not known what a key with an offset has to fit.
bool has_key_types(const SideColumns& left, const SideColumns& right) {
  return !is_untyped(left.on.column) && !is_untyped(right.on.column);
}

KeySpace checked_space(const SideColumns& left, const SideColumns& right, const Options& options) {
  Options checked = options;
  if (!has_key_types(left, right)) checked.offset = {};
  const Matcher checks_types(left, {.columns = &right}, checked);
  return space_of(left, left.on, right, right.on, options, options.offset.values);
}

std::optional<KeySpace> clock_space(const SideColumns& left, const SideColumns& right,
                                    const Options& options) {
  if (!right.clock) return std::nullopt;
  return space_of(left, left.clock ? *left.clock : left.on, right, *right.clock, options, {});
}

/// Appends a block's keys, and returns which of them are missing.
const bool* append_keys(const OrderedColumn& column, Range block, KeyScratch& scratch,
                        Growing<std::int64_t>& out) {
  const KeyBlock read = column.reader.read(block, scratch);
  if (read.keys == nullptr) column.reader.refuse();
  out.append(read.keys, block.size());
  return read.missing;
}

}  // namespace

Leg::Reader::Reader(Leg& leg, const Table& table, Side side)
    : columns(table, names_for(side, leg.options_), side),
      empty_values(columns.skip_nulls, leg.scheduler_),
      entities(EntityReader::inserting(leg.entities_, columns.by, leg.options_.nulls_equal,
                                       leg.scheduler_)) {
  const NullKeys null_keys = leg.options_.null_keys;
  if (side == Side::right) {
    keys.emplace_back(columns, columns.on, null_keys, leg.scheduler_, leg.space_.right);
    if (columns.clock) clock.emplace(columns, *columns.clock, null_keys, leg.scheduler_);
    if (columns.revision)
      revision.emplace(columns, *columns.revision, NullKeys::error, leg.scheduler_);
    return;
  }
  for (const KeyMap& map : leg.probe_maps_)
    keys.emplace_back(columns, columns.on, null_keys, leg.scheduler_, map);
  if (leg.clock_space_) {
    clock.emplace(columns, columns.clock ? *columns.clock : columns.on, null_keys, leg.scheduler_,
                  leg.clock_space_->left);
  }
}

Leg::Leg(const Options& options, const Input& left, const Input& right)
    : options_(options),
      left_(left),
      right_(right),
      scheduler_(options, 0),
      left_model_(left.model(), names_for(Side::left, options), Side::left),
      right_model_(right.model(), names_for(Side::right, options), Side::right),
      space_(checked_space(left_model_, right_model_, options)),
      clock_space_(clock_space(left_model_, right_model_, options)),
      entities_(right_model_.by, scheduler_.kernels()),
      writer_(entities_.writer()),
      held_(options, clock_space_ ? clock_space_->right : KeyMap(), scheduler_.kernels()),
      probes_(rows_found(options) / per_offset()),
      matches_(rows_found(options)) {
  if (has_key_types(left_model_, right_model_)) {
    for (const Distance& offset : options.offset.values)
      probe_maps_.push_back(space_.left_moved_by(offset, "offset"));
  }
  probe_maps_.resize(probes_.size(), space_.left);
  const Reader checks_types(*this, right.model(), Side::right);
}

bool Leg::knows_key_types() const {
  return (left_model_.on.column.format() != "n" || left_.progress().finished) &&
         (right_model_.on.column.format() != "n" || right_.progress().finished);
}

std::int64_t Leg::bytes_per_row(Side side) const {
  return side == Side::right ? kRightRowBytes
                             : 8 * (std::ssize(probes_) + std::ssize(matches_) + 2);
}

void Leg::append(const Reader& reader) {
  for (Range rest{0, reader.columns.size()}; !rest.empty(); rest.begin += scheduler_.block_rows()) {
    const Range block = rest.head(scheduler_.block_rows());
    reader.columns.side == Side::left ? append_left(reader, block) : append_right(reader, block);
  }
}

void Leg::read_ids(const Reader& reader, Range block, EntityId* ids) {
  EntityReader::Cursor(reader.entities, writer_).read(block, ids);
}

void Leg::append_left(const Reader& reader, Range block) {
  EntityId* ids = ids_.extend(block.size());
  read_ids(reader, block, ids);
  const auto append = [&](const OrderedColumn& column, Growing<std::int64_t>& out) {
    KeyScratch scratch;
    const bool* missing = append_keys(column, block, scratch, out);
    for (std::int64_t i = 0; missing != nullptr && i < block.size(); ++i)
      ids[i] = missing[i] ? kUnmatchable : ids[i];
  };
  for (std::size_t offset = 0; offset < probes_.size(); ++offset)
    append(reader.keys[offset], probes_[offset]);
  if (reader.clock) append(*reader.clock, known_at_);
}

void Leg::append_right(const Reader& reader, Range block) {
  SlotKeys& slots = held_.slots();
  const std::int64_t first = slots.ids.size();
  read_ids(reader, block, slots.ids.extend(block.size()));
  const auto exclude_where = [&](const bool* flags) {
    for (std::int64_t i = 0; flags != nullptr && i < block.size(); ++i) {
      if (flags[i]) slots.exclude(first + i);
    }
  };
  KeyScratch scratch;
  exclude_where(append_keys(reader.keys[0], block, scratch, slots.keys));
  if (reader.clock) exclude_where(append_keys(*reader.clock, block, scratch, slots.availability));
  if (reader.revision) {
    if (block.begin == 0) require_revisions(reader.revision->reader);
    append_keys(*reader.revision, block, scratch, slots.revisions);
  }
  if (!reader.columns.skip_nulls.empty()) {
    reader.empty_values.mark(block, scratch.missing.data());
    exclude_where(scratch.missing.data());
  }
}

void Leg::exclude(Side side, std::int64_t slot) {
  if (side == Side::left) {
    ids_[slot] = kUnmatchable;
  } else {
    held_.slots().exclude(slot);
  }
}

void Leg::truncate(Side side, std::int64_t size) noexcept {
  if (side == Side::right) {
    held_.truncate(size);
    return;
  }
  for (Growing<std::int64_t>& probes : probes_) probes.truncate(size);
  known_at_.truncate(size);
  ids_.truncate(size);
}

/// No later left key, moved by `offset`, lies below this in the form it shares with `right`.
std::int64_t Leg::least_left(const NamedColumn& right, const KeySpace& space,
                             const Distance* offset) const {
  const Watermark& watermark = left_.progress().watermark;
  if (!watermark.is_set() || is_untyped(right.column)) return INT64_MIN;
  // Until the left has a type, the space takes it to have the right's.
  const std::optional<std::int64_t> natural = is_untyped(left_model_.on.column)
                                                  ? watermark.floor_in(right_model_.describe(right))
                                                  : watermark.natural();
  if (!natural) return INT64_MIN;
  return clamp_int64(
      (offset != nullptr ? space.left_moved_by(*offset, "offset") : space.left)(*natural));
}

void Leg::find_carry(Range pending, Growing<std::int64_t>& carried) {
  std::optional<std::int64_t> least_key;
  std::int64_t least_known_at = INT64_MAX;
  if (!left_.progress().finished) {
    least_key = INT64_MAX;
    for (const Distance& offset : options_.offset.values)
      least_key = std::min(*least_key, least_left(right_model_.on, space_, &offset));
    if (options_.offset.values.empty()) least_key = least_left(right_model_.on, space_, nullptr);
    // The watermark says nothing about a `known_at` column.
    least_known_at = clock_space_ && !left_model_.clock
                         ? least_left(*right_model_.clock, *clock_space_, nullptr)
                         : INT64_MIN;
  }
  for (std::int64_t slot = pending.begin; slot < pending.end; ++slot) {
    if (ids_[slot] == kUnmatchable) continue;
    for (const Growing<std::int64_t>& probes : probes_)
      least_key = std::min(least_key.value_or(INT64_MAX), probes[slot]);
    if (clock_space_) least_known_at = std::min(least_known_at, known_at_[slot]);
  }
  if (!least_key) return;
  const Reach reach(options_, space_, {.lowest = *least_key, .highest = INT64_MAX}, least_known_at,
                    scheduler_.kernels());
  held_.find_carry(reach, entities(), carried);
}

void Leg::keep(Side side, RowSpan slots) noexcept {
  if (side == Side::right) {
    held_.keep(slots);
    answered_ = 0;  // The matches are slots, which have moved.
    return;
  }
  for (Growing<std::int64_t>& probes : probes_) probes.keep(slots);
  for (Growing<std::int64_t>& matches : matches_) matches.keep(slots);
  known_at_.keep(slots);
  ids_.keep(slots);
  answered_ = std::ranges::lower_bound(slots, answered_) - slots.begin();
}

bool Leg::stops_at_end(std::size_t offset) const {
  return !options_.offset.values.empty() &&
         detail::stops_at_end(options_, options_.offset.values[offset], clock_space_.has_value());
}

std::optional<std::int64_t> Leg::greatest_key() const {
  const std::optional<std::int64_t> natural = right_.progress().greatest_key;
  return natural ? std::optional(clamp_int64(space_.right(*natural))) : std::nullopt;
}

}  // namespace asofx::detail

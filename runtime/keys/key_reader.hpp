#pragma once

#include <cstdint>
#include <optional>

#include "runtime/gather/values.hpp"
#include "runtime/keys/key_space.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

/// The bounds of no keys.
inline constexpr kernels::Bounds kNoBounds{.lowest = INT64_MAX, .highest = INT64_MIN};

inline void widen(kernels::Bounds& bounds, kernels::Bounds other) {
  bounds = {.lowest = std::min(bounds.lowest, other.lowest),
            .highest = std::max(bounds.highest, other.highest)};
}

struct KeyScratch {
  Block<std::int64_t> keys;
  Block<bool> missing;
};

struct KeyBlock {
  /// Null if the block holds a key that must be refused; `KeyReader::check` then says which.
  const std::int64_t* keys = nullptr;
  /// Which keys are null or NaN, and so arbitrary. Null if none is.
  const bool* missing = nullptr;
};

/// Reads a key column in common form, a block at a time, in place where it is stored so.
/// Immutable: threads share it.
class KeyReader {
 public:
  /// `column` is neither dictionary nor run-end encoded, and outlives the reader.
  KeyReader(const ColumnData& column, const KeyDescription& description, const KeyMap& map,
            NullKeys null_keys, const Kernels& kernels)
      : column_(column),
        description_(description),
        map_(map),
        null_keys_(null_keys),
        kernels_(kernels),
        values_(column, std::make_shared<const Locator>(column.starts)) {}

  [[nodiscard]] std::int64_t size() const { return column_.size(); }
  [[nodiscard]] const KeyDescription& description() const { return description_; }

  /// Reads another column, of the same type, in the same way.
  [[nodiscard]] KeyReader with_column(const ColumnData& column) const {
    return {column, description_, map_, null_keys_, kernels_};
  }
  [[nodiscard]] const ColumnData& column() const { return column_; }

  /// At most a block of rows, and at least one.
  KeyBlock read(Range rows, KeyScratch& scratch) const;

  /// For strategies that need every key: null if any is missing, too.
  const std::int64_t* read_complete(Range rows, KeyScratch& scratch) const {
    const KeyBlock block = read(rows, scratch);
    return block.missing == nullptr ? block.keys : nullptr;
  }

  /// Whether the keys of `rows`, as read, keep their order, also after the row before if that is
  /// in `run`.
  [[nodiscard]] bool is_ordered(const std::int64_t* keys, Range rows, Range run) const {
    return (rows.begin == run.begin || at(rows.begin - 1) <= keys[0]) &&
           kernels_.is_sorted(keys, static_cast<std::size_t>(rows.size()));
  }

  /// Null unless the keys are complete and ordered.
  const std::int64_t* read_ordered(Range rows, Range run, KeyScratch& scratch) const {
    const std::int64_t* keys = read_complete(rows, scratch);
    return keys != nullptr && is_ordered(keys, rows, run) ? keys : nullptr;
  }

  /// True only if no key is missing or refused, judging without reading them.
  [[nodiscard]] bool is_surely_complete() const {
    return map_.is_identity() && description_.type.kind != KeyType::Kind::real &&
           description_.type.kind != KeyType::Kind::null &&
           std::ranges::none_of(column_.chunks, &Array::may_have_nulls);
  }

  /// One key; arbitrary if it is missing or refused.
  [[nodiscard]] std::int64_t at(std::int64_t row) const;

  /// The keys of up to a block of rows; arbitrary for -1.
  void gather(const std::int64_t* rows, std::int64_t count, std::int64_t* out) const {
    RowBlock block(kernels_, rows, count);
    gather(block, out);
  }
  void gather(RowBlock& block, std::int64_t* out) const;

  /// Throws for the first key that is null and not skipped, or else for the first that does not
  /// fit, or else, with `order_remedy` given, for the first that is less than the one before.
  void check(std::string_view order_remedy = {}) const;

  /// Throws as `check` does for `require_sorted`, but passes keys that are in order in parallel.
  void require_order(Scheduler& scheduler) const;

  /// Throws as `require_order` does for this row.
  [[noreturn]] void refuse_unsorted(std::int64_t row,
                                    std::string_view remedy = kSortedRemedy) const;

  /// Throws as `check` does, once reading has met a refused key.
  [[noreturn]] void refuse() const;

  /// The least and greatest key in natural form, or `kNoBounds`.
  [[nodiscard]] kernels::Bounds natural_bounds(Scheduler& scheduler) const;

 private:
  static constexpr std::string_view kSortedRemedy =
      "require_sorted asks for keys in order, so sort this side or drop that option";
  KeyBlock read_natural(Range rows, KeyScratch& scratch) const;

  const ColumnData& column_;
  KeyDescription description_;
  KeyMap map_;
  NullKeys null_keys_;
  const Kernels& kernels_;
  FixedValues values_;
};

}  // namespace asofx::detail

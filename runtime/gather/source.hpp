#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "runtime/arrow/array.hpp"
#include "runtime/gather/locator.hpp"
#include "runtime/gather/slab.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

using RowSpan = std::span<const std::int64_t>;

/// Thrown when the rows asked for are too many for one chunk's offsets or run ends.
struct ChunkOverflow : std::exception {};

/// Which rows of a result are not null. Tasks fill it block by block.
struct Validity {
  Validity() = default;
  explicit Validity(std::int64_t size) : bits(size) {}

  /// Makes this the first buffer of `array`, which must not have one yet. Null if all are set.
  /// With a scheduler, the nulls are counted in parallel.
  void attach_to(Array& array, Scheduler* scheduler = nullptr) const;

  Bitmap bits;
};

class SourceFactory;

/// A column prepared for gathering. Immutable: threads share it.
class Source {
 public:
  Source(Column column, SourceFactory& factory);
  virtual ~Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// The result's type: the column's, but for dictionary indices that had to be widened.
  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] bool may_have_nulls() const { return may_have_nulls_; }

  /// One chunk of these rows, null for -1, on the calling thread.
  [[nodiscard]] Array take(RowSpan rows) const {
    Slab slab;
    return take_into(slab, rows);
  }
  /// The same, as one of many chunks.
  [[nodiscard]] virtual Array take_into(Slab& slab, RowSpan rows) const = 0;

 protected:
  [[nodiscard]] const ColumnData& column() const { return column_.data(); }

  /// Which rows of the block are present and not null.
  void gather_validity(RowBlock& block, BlockBits& out) const;

  /// Calls visit(rows' range within `rows`, block) for each block.
  template <class Visit>
  void for_each_block(RowSpan rows, Visit&& visit) const {
    for (Range rest{0, std::ssize(rows)}; !rest.empty(); rest.begin += kBlockRows) {
      const Range range = rest.head(kBlockRows);
      RowBlock block(kernels_, rows.data() + range.begin, range.size());
      visit(range, block);
    }
  }

  /// Where a row's value lies.
  struct Found {
    const Array& array;
    std::size_t chunk;
    std::int64_t index;
  };

  /// Calls on_value(i, found) or on_null(i) for each of `rows` in turn. Returns an array of their
  /// length, with its validity if the layout has one.
  template <class OnValue, class OnNull>
  Array visit_rows(RowSpan rows, OnValue&& on_value, OnNull&& on_null) const {
    const Validity validity(std::ssize(rows));
    for_each_block(rows, [&](Range range, RowBlock& block) {
      BlockBits valid;
      gather_validity(block, valid);
      validity.bits.write(range, valid);
      const std::uint32_t* chunks = block.present_count() > 0 ? block.chunks(*locator_) : nullptr;
      for (std::int64_t i = 0; i < range.size(); ++i) {
        if (chunks != nullptr && test_bit(valid.data(), i)) {
          on_value(range.begin + i, Found{column().chunks[chunks[i]], chunks[i],
                                          block.rows()[i] - column().starts[chunks[i]]});
        } else {
          on_null(range.begin + i);
        }
      }
    });
    Array array{.length = std::ssize(rows)};
    if (type_.has_validity()) validity.attach_to(array);
    return array;
  }

  Column column_;
  Type type_;
  const Kernels& kernels_;
  std::shared_ptr<const Locator> locator_;
  bool may_have_nulls_;
};

/// Makes the sources of one gather, which share locators.
class SourceFactory {
 public:
  explicit SourceFactory(Scheduler& scheduler) : scheduler_(scheduler) {}

  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }
  std::unique_ptr<Source> make(const Column& column);
  std::shared_ptr<const Locator> locator_for(const ColumnData& column);

 private:
  Scheduler& scheduler_;
  std::shared_ptr<const Locator> last_locator_;
};

/// Appends a buffer to an array under construction, and keeps it alive.
template <class Storage>
void add_buffer(Array& array, const Storage& storage) {
  array.buffers.push_back(storage.data());
  array.owner = keep_alive(std::move(array.owner), storage);
}

/// One child of every chunk, or every distinct dictionary, end to end.
struct Children {
  Column column;
  std::vector<std::int64_t> firsts;  ///< For each chunk of the parent, its first row in `column`.
};

Children children_of(const ColumnData& parent, std::size_t child);
Children dictionaries_of(const ColumnData& parent);

}  // namespace asofx::detail

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/gather/flat.hpp"
#include "runtime/gather/pieces.hpp"

namespace asofx::detail {

Sources prepare_sources(std::span<const Column> columns, Scheduler& scheduler);

/// The one gather: some columns, at the same rows. Flat columns are filled as blocks of rows
/// arrive, while those are in cache; the others, and all if rows are dropped, in `Pieces`.
class Gather {
 public:
  Gather(Sources sources, std::int64_t size, Scheduler& scheduler,
         Unmatched unmatched = Unmatched::null);
  Gather(std::span<const Column> columns, std::int64_t size, Scheduler& scheduler)
      : Gather(prepare_sources(columns, scheduler), size, scheduler) {}

  /// Result buffers with 8 bytes a row, which are anybody's to use until those rows are written.
  [[nodiscard]] std::vector<std::int64_t*> spare_buffers() const;

  /// Tasks call this at once, with up to a block each, and write each row once.
  void write(Range range, RowBlock& block) const;
  void write(Range range, const std::int64_t* rows) const;

  /// Writes all rows, each of which is -1 or less than `limit`, or this throws.
  void write_all(RowSpan rows, std::int64_t limit) const;

  /// Lets all rows be written again.
  void restart() const;

  /// Once every row is written: an array of their number whose one buffer tells which rows
  /// were not -1.
  [[nodiscard]] Array present() const;

  /// With `nullable`, every column is declared so, whatever its source says.
  [[nodiscard]] std::vector<Column> finish(const Array& present, bool nullable) const;

 private:
  struct Flat {
    const FlatSource* source;
    FlatSource::Target target;
  };

  Scheduler& scheduler_;
  std::int64_t size_;
  Validity present_;
  Sources sources_;
  std::vector<Flat> flat_;
  std::unique_ptr<Pieces> pieces_;  ///< Of the other sources, if there are any.
};

/// Gathers rows that are known already. Each is -1 or less than `limit`, or this throws.
/// The columns are declared nullable if `nullable` is set, or if any row is -1.
std::vector<Column> take_columns(Sources sources, RowSpan rows, std::int64_t limit,
                                 Scheduler& scheduler, bool nullable = false);

inline std::vector<Column> take_columns(std::span<const Column> columns, RowSpan rows,
                                        std::int64_t limit, Scheduler& scheduler,
                                        bool nullable = false) {
  return take_columns(prepare_sources(columns, scheduler), rows, limit, scheduler, nullable);
}

/// Keeps the names of the columns that `gather` takes and returns.
template <class GatherColumns>
std::vector<NamedColumn> gather_named(std::vector<NamedColumn> named, GatherColumns gather) {
  std::vector<Column> columns;
  columns.reserve(named.size());
  for (const NamedColumn& each : named) columns.push_back(each.column);
  columns = gather(columns);
  for (std::size_t i = 0; i < named.size(); ++i) named[i].column = columns[i];
  return named;
}

/// `take_columns`, keeping the names.
std::vector<NamedColumn> take_named(std::vector<NamedColumn> named, RowSpan rows,
                                    std::int64_t limit, Scheduler& scheduler);

/// Row numbers as a column. `present` is as `Gather::present` gives it.
Column row_numbers(const Buffer<std::int64_t>& rows, Array present);

/// The same values, but if its chunks have different dictionaries, with one for them all. That
/// saves merging them for each gather.
Column with_one_dictionary(const Column& column, Scheduler& scheduler);

/// The column with its outermost dictionary or run-end encoding undone.
Column decode(const Column& column, Scheduler& scheduler);

/// The column without any such encoding.
Column decode_fully(Column column, Scheduler& scheduler);

}  // namespace asofx::detail

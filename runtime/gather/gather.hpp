#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/gather/flat.hpp"

namespace asofx::detail {

/// Columns prepared once, for any number of gathers in the same call.
using Sources = std::vector<std::shared_ptr<const Source>>;

Sources prepare_sources(std::span<const Column> columns, Scheduler& scheduler);

/// The one gather: some columns, at the same rows. Flat columns are filled as blocks of rows
/// arrive, while those are in cache; the others at the end.
class Gather {
 public:
  Gather(Sources sources, std::int64_t size, Scheduler& scheduler);
  Gather(std::span<const Column> columns, std::int64_t size, Scheduler& scheduler)
      : Gather(prepare_sources(columns, scheduler), size, scheduler) {}

  /// Whether `finish` needs the rows again.
  [[nodiscard]] bool needs_rows() const { return flat_.size() < sources_.size(); }

  /// Result buffers with 8 bytes a row, which are anybody's to use until those rows are written.
  [[nodiscard]] std::vector<std::int64_t*> spare_buffers() const;

  /// Tasks call this at once on disjoint ranges. A range may be written again.
  void write(Range range, RowBlock& block) const;

  /// Writes all rows, each of which is -1 or less than `limit`, or this throws.
  void write_all(RowSpan rows, std::int64_t limit) const;

  /// Once every row is written: an array of the result's length whose one buffer tells which rows
  /// were not -1.
  [[nodiscard]] Array present() const;

  /// With `nullable`, every column is declared so, whatever its source says.
  [[nodiscard]] std::vector<Column> finish(RowSpan rows, const Array& present, bool nullable) const;

 private:
  struct Flat {
    const FlatSource* source;
    FlatSource::Target target;
  };

  [[nodiscard]] std::vector<Array> take_in_chunks(const Source& source, RowSpan rows) const;

  Scheduler& scheduler_;
  std::int64_t size_;
  Validity present_;
  Sources sources_;
  std::vector<Flat> flat_;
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

/// The same, keeping the names.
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

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "asofx/stream.hpp"
#include "runtime/join/ordered_column.hpp"
#include "runtime/stream/held_table.hpp"
#include "runtime/stream/watermark.hpp"
#include "runtime/support/error.hpp"

namespace asofx::detail {

/// A column of the null type takes the type of the first batch that has another.
inline bool is_untyped(const Column& column) { return column.data().type.layout == Layout::null; }

/// How far an input has come.
struct Progress {
  std::optional<Table> first_batch;  ///< Its columns, without rows.
  Watermark watermark;
  std::optional<std::int64_t> greatest_key;  ///< In natural form. Late rows do not count.
  std::int64_t rows = 0;
  std::int64_t late = 0;
  std::int64_t matched = 0;
  bool finished = false;
};

/// All that a stream needs to go on with an input.
struct SavedInput {
  Progress progress{};
  std::optional<Table> rows{};
  std::vector<std::int64_t> numbers{};  ///< Of those rows.
};

/// The left input of a stream, or a right one: its columns, its progress and the rows held.
class Input {
 public:
  /// Reads what the order of a table is judged by. It borrows `columns`.
  struct Reader {
    Reader(const Input& input, const SideColumns& columns, Scheduler& scheduler);

    OrderedColumn key;
    std::optional<OrderedColumn> availability;
  };

  /// What accepting a batch does to the progress.
  struct Verdict {
    std::optional<std::int64_t> watermark;
    std::optional<std::int64_t> greatest_key;
  };

  /// `joins` are those that read it, and outlive it. The saved rows are to be appended next.
  Input(Side side, std::span<const Options> joins, const StreamOptions& options,
        const SavedInput& saved);

  [[nodiscard]] Side side() const { return side_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] HeldTable& held() { return held_; }
  [[nodiscard]] const HeldTable& held() const { return held_; }

  /// The columns held, without rows. Before the first batch, those named, of the null type.
  [[nodiscard]] const Table& model() const { return model_; }
  /// Where each of them stands in the first batch.
  [[nodiscard]] std::span<const std::size_t> places() const { return places_; }

  /// The new `Progress::first_batch`, if this batch gives the columns, or a type to one of them.
  [[nodiscard]] std::optional<Table> columns_learnt_from(const Table& batch) const;
  /// The batch with the model's columns. Throws if it has others.
  [[nodiscard]] Table conform(const Table& batch, Scheduler& scheduler) const;

  /// Throws if the input is finished.
  void require_open() const;
  /// Lists the rows below the watermark in `late`. Throws unless the options allow their order.
  Verdict judge(const Reader& reader, Growing<std::int64_t>& late) const;
  void accept(const Verdict& verdict, std::int64_t rows, std::int64_t late);

  /// No later row lies below this, in common form. Empty while nothing is known.
  [[nodiscard]] std::optional<Int128> watermark_in(const KeyMap& map) const {
    if (!progress_.watermark.is_set() || watermarked_.type.kind == KeyType::Kind::null)
      return std::nullopt;
    return map(progress_.watermark.natural());
  }

  /// The watermark after this promise; it borrows from the value. Throws if that is no watermark.
  [[nodiscard]] TypedKey watermark_after(const Value& promise, const Kernels& kernels) const;
  void set_watermark(TypedKey key) { progress_.watermark.set(key); }
  void count_matched(std::int64_t rows) { progress_.matched += rows; }
  void finish() { progress_.finished = true; }

  /// Calls step(). An error's row, counted from `first_slot`, becomes the row's number.
  template <class Step>
  void numbering_rows(std::int64_t first_slot, Step&& step) const {
    try {
      step();
    } catch (const Error& error) {
      Place place = error.place();
      if (!place.row) throw;
      place.row = held_.number(first_slot + *place.row);
      throw placed(error, std::move(place));
    }
  }

 private:
  [[nodiscard]] Table choose_model();
  [[nodiscard]] KeyDescription describe_watermarked() const;

  Side side_;
  std::span<const Options> joins_;
  const StreamOptions& options_;
  Progress progress_;
  std::vector<std::size_t> places_;
  Table model_;
  KeyDescription watermarked_;  ///< The key, or the right's availability.
  HeldTable held_;
};

}  // namespace asofx::detail

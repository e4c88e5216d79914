#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/export.h"
#include "asofx/options.hpp"
#include "asofx/table.hpp"
#include "asofx/value.hpp"

namespace asofx {

namespace detail {
class StreamState;
}

/// What becomes of a row below its input's watermark.
enum class LateRows : std::uint8_t {
  error,  ///< Its batch is refused.
  count,  ///< It is left out of the join, and counted in `InputStats::late`.
};

struct StreamOptions {
  /// Promises that each input comes in order, so that every row raises its watermark.
  bool ordered = false;
  LateRows late_rows = LateRows::error;
  /// A batch that would take the rows held past this size is refused.
  std::int64_t max_state_bytes = std::int64_t{1} << 30;
};

/// As `option_list`, `set_option` and `get_option`, for a stream's own options.
ASOFX_API std::span<const OptionInfo> stream_option_list();
ASOFX_API void set_option(StreamOptions& options, std::string_view name, std::string_view value);
ASOFX_API std::vector<std::string> get_option(const StreamOptions& options, std::string_view name);

struct InputStats {
  std::int64_t rows = 0;  ///< Accepted so far, late ones included.
  std::int64_t late = 0;
  /// In memory: left rows not yet taken, or right rows. Right rows that can no longer match go in
  /// bulk: at `save`, at the limit, and once they are many.
  std::int64_t held = 0;
  /// Of a right table: the left rows taken that it matched at the first offset.
  std::int64_t matched = 0;
  bool finished = false;
};

struct StreamStats {
  InputStats left;
  std::vector<InputStats> rights;
  std::int64_t state_bytes = 0;  ///< What `max_state_bytes` limits.
};

/// A join whose inputs arrive over time. All the rows taken, in turn, are the `join` of all the
/// rows pushed, and row numbers count through all batches of an input.
///
/// A call that throws leaves the stream as it was. One thread at a time may use a stream, and all
/// its work runs on that thread. `right` numbers the right tables from 0.
class ASOFX_API Stream {
 public:
  /// Refuses `Added::reason`, `require_match` and a forced strategy.
  explicit Stream(Options options, StreamOptions stream_options = {});
  /// With the options of each right table's join. All must name the same left key.
  explicit Stream(std::span<const Options> joins, StreamOptions stream_options = {});
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  /// Adds rows, in any order at or above the input's watermark. The stream copies what it needs.
  /// An input's first batch, which may be empty, fixes its columns' names and types; a column of
  /// the null type goes with any other. Nothing can be taken until every input has had a batch.
  void push_left(const Table& batch);
  void push_right(const Table& batch, std::size_t right = 0);

  /// Adds one row: a value of the column's own type, or a null, for each column of the first batch.
  /// The columns are numbers, booleans, times, or strings with offsets. Once the stream has grown
  /// to its working size, neither this, nor `advance`, nor `take_row` allocates.
  void push_left(std::span<const Value> row);
  void push_right(std::span<const Value> row, std::size_t right = 0);

  /// Promises that no later row of the input has a key below `watermark`; for a right table with
  /// `available_on`, an availability. A watermark below an earlier one changes nothing.
  void advance_left(const Value& watermark);
  void advance_right(const Value& watermark, std::size_t right = 0);
  void advance(const Value& watermark);  ///< All inputs.

  /// Promises that the input has no more rows.
  void finish_left();
  void finish_right(std::size_t right = 0);
  void finish();  ///< All inputs, after which every row can be taken.

  /// The result for the first left rows, at most `max_left_rows`, that no later input can change.
  /// It has no columns while an input has had no batch; if all are finished, that is an error.
  Table take(std::int64_t max_left_rows = INT64_MAX);

  /// The next such row of the result, or an empty span. It lasts until the next call of any kind.
  /// `take(0)` gives the columns, which must be of the types that a row can be pushed with. The
  /// values' formats are null-terminated.
  std::span<const Value> take_row();

  /// The right table that the first left row not yet taken is waiting for. Empty if that row can
  /// be taken, or there is none. Reading that input next, or else the left, holds the fewest rows.
  [[nodiscard]] std::optional<std::size_t> waiting_for();

  [[nodiscard]] StreamStats stats() const;
  [[nodiscard]] const std::vector<Options>& joins() const;
  [[nodiscard]] const StreamOptions& options() const;
  /// For later batches, such as after one was refused. Refuses less than the stream holds.
  void set_max_state_bytes(std::int64_t bytes);

  /// A checkpoint of the options and the state, from which `restore` goes on as this stream would.
  [[nodiscard]] std::string save();
  /// Refuses anything but a whole, unaltered checkpoint of a stream.
  static Stream restore(std::string_view checkpoint);

 private:
  explicit Stream(std::unique_ptr<detail::StreamState> state);

  std::unique_ptr<detail::StreamState> state_;
};

}  // namespace asofx

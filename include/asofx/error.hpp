#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "asofx/export.h"

namespace asofx {

enum class ErrorCode : std::uint8_t {
  invalid_option,   ///< An unknown option, a bad value, or options that contradict each other.
  missing_column,   ///< A named column does not exist.
  name_clash,       ///< A name means two columns, in an input or in the result.
  type_mismatch,    ///< A column cannot be a key or entity, or not against the other side's.
  null_key,         ///< A key is null or NaN.
  out_of_range,     ///< A key, an age or a size does not fit.
  unsorted,         ///< `require_sorted` or a forced strategy needs an order that the input lacks.
  invalid_data,     ///< Malformed Arrow data, unequal lengths, or a stream that failed.
  interrupted,      ///< `Options::interrupted` returned true.
  ambiguous,        ///< `duplicates` or `ties` is "error", and two right rows are equally good.
  too_few_matches,  ///< Fewer rows matched than `require_match` asks.
  late_row,         ///< A row lies below its watermark, or comes after its input was finished.
  state_limit,      ///< A stream would hold more than `max_state_bytes`.
  bad_checkpoint,   ///< A checkpoint is truncated, altered, foreign, too large or too new.
};

enum class Side : std::uint8_t { left, right };

/// Where the input went wrong, as far as that is known. Rows count from 0.
struct Place {
  std::optional<Side> side{};
  std::string column{};
  std::optional<std::int64_t> row{};
  std::optional<std::size_t> table{};  ///< Which join, where there are several right tables.
};

/// What every function throws on bad input. `what()` gives the place, the cause and the remedy.
class ASOFX_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& cause_and_remedy, Place place = {});

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  [[nodiscard]] const Place& place() const noexcept { return place_; }

 private:
  ErrorCode code_;
  Place place_;
};

}  // namespace asofx

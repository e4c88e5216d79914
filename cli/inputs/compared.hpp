#pragma once

#include <cstdint>
#include <string>

#include "asofx/error.hpp"
#include "asofx/options.hpp"
#include "cli/text/cells.hpp"

namespace asofx::cli {

/// A key, clock, revision or entity column on its way from the file's form to the one that is
/// compared.
struct Compared {
  Side side = Side::left;
  std::string name{};
  Chunks values{};
  bool from_csv = false;
  Spelling spelling{};
  std::string timezone{};
  std::string entity_spaces{};
  bool is_key = false;     ///< Or a clock. Typed outputs show these as they are compared.
  bool lost_zone = false;  ///< Its own zone is unknown, its offsets having been folded into UTC.

  /// Throws an error that shows the value in `row` and goes on with `fault`.
  [[noreturn]] void refuse(std::int64_t row, const std::string& fault) const;
  /// The same, as a `Doubt`.
  [[noreturn]] void doubt(std::int64_t row, const std::string& fault) const;
};

/// A refusal that rows not yet seen may lift.
struct Doubt : Error {
  using Error::Error;
};

/// Reads text keys as numbers or times, applies time zones, and makes both keys floats if one is.
/// A column may be aligned with several others, and again.
void align_keys(Compared& left, Compared& right, const Options& options);

/// Reads text as numbers or times, for a column that is compared only with itself.
void type_revision(Compared& revision);

/// Gives a CSV entity column the type of the other side's, if that has one, and otherwise one
/// spelling to names that differ only in the spaces around them or the encoding of their accents.
void align_entities(Compared& left, Compared& right);

}  // namespace asofx::cli

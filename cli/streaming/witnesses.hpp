#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cli/inputs/prepare.hpp"

namespace asofx::cli {

/// Prepares a batch at a time just as whole inputs would be.
///
/// How text is read depends on all of a column: one late decimal makes floats of it. So each batch
/// is prepared together with the witnesses, the few rows of each input that have been `Evidence`.
/// A batch that adds a witness may have changed the reading of those before it. Once a pass over
/// all inputs adds none, every batch in it was read as the whole would be.
class Witnesses {
 public:
  explicit Witnesses(const Inputs& inputs);

  /// It only grows.
  [[nodiscard]] std::size_t count() const;

  /// Empty while the reading is in doubt. Throws a refusal that no further row can lift.
  std::optional<Prepared> prepare(std::size_t input, const Batch& batch);

  /// Throws the doubt that `prepare` last met.
  [[noreturn]] void refuse() const { throw FileError(doubt_.value()); }

 private:
  struct Kept {
    ArrowTable table;
    std::vector<std::int64_t> rows;  ///< Their numbers in the input, ascending.
  };
  class Merged;

  const Inputs& inputs_;
  std::vector<Kept> kept_;
  std::optional<FileError> doubt_;
};

}  // namespace asofx::cli

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "differential/case.hpp"
#include "differential/judge.hpp"
#include "reference/data.hpp"
#include "reference/input.hpp"

namespace asofx::testing {

/// What a stream has been told of a right table.
struct Told {
  std::size_t rows = 0;
  reference::Cell watermark{};  ///< In the column's own type; null while there is none.
  bool finished = false;
};

/// Says by the reference's keys and answers which left rows a stream must not hold back.
class Promptness {
 public:
  /// The judge has answers. Both outlive this object.
  Promptness(const Case& join, const Judge& judge);

  [[nodiscard]] bool is_due(std::size_t left_row, const Told& right) const;

 private:
  [[nodiscard]] bool is_due_at(std::size_t offset, std::size_t left_row,
                               const reference::Key& watermark, std::size_t right_rows) const;

  const Case& join_;
  const Judge& judge_;
  reference::Input input_;
};

}  // namespace asofx::testing

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/table.hpp"
#include "asofx/value.hpp"
#include "keys.hpp"

namespace asofx::bench {

/// Trades or quotes in time order: "time", "symbol" (5,000 strings, the nth of which has 1/n of the
/// first's rows) and some float64 columns.
class Ticks {
 public:
  /// The times of any two span about the same day.
  Ticks(std::size_t rows, std::vector<std::string> value_names, std::uint64_t seed);

  [[nodiscard]] std::size_t rows() const { return times_.span().size(); }
  [[nodiscard]] std::int64_t time(std::size_t row) const { return times_.span()[row]; }

  /// A view of these rows.
  [[nodiscard]] Table table(std::size_t begin, std::size_t end) const;
  /// Replaces `values` with this row's.
  void read(std::size_t row, std::vector<Value>& values) const;

 private:
  Words times_;
  std::vector<std::int32_t> offsets_{0};
  std::string symbols_;
  std::vector<std::string> value_names_;
  std::vector<std::vector<double>> values_;
};

}  // namespace asofx::bench

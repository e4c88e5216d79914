#pragma once

// One input of a generated join, cut into batches or rows.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/table.hpp"
#include "asofx/value.hpp"
#include "differential/dice.hpp"
#include "reference/data.hpp"

namespace asofx::testing {

using RowList = std::vector<std::size_t>;

/// `begin` up to `end`.
RowList rows_between(std::size_t begin, std::size_t end);

enum class Encodings : std::uint8_t {
  flat,          ///< Those that single rows can have.
  views,         ///< String views too.
  dictionaries,  ///< Dictionaries too, for batches of at most `kMostDictionaryRows`.
};
inline constexpr std::size_t kMostDictionaryRows = 48;

/// A side's columns and two payloads. Each keeps one encoding, but every batch has its own layout
/// and dictionaries.
class Batches {
 public:
  Batches(const reference::Table& table, Side side, Encodings encodings, Dice& dice);

  /// With `untyped`, a column that has values only in other rows may come as the null type.
  [[nodiscard]] Table batch(const RowList& rows, Dice& dice, bool untyped = false) const;
  /// The values borrow from this object.
  [[nodiscard]] std::vector<Value> row(std::size_t row) const;

 private:
  struct Source {
    std::string name;
    reference::Column column;
    std::string format{};
    bool may_be_dictionary = false;
    std::vector<std::uint8_t> encoding{};  ///< The first choices of `lay_out`, which decide it.
  };

  static Column lay_out_rows(const Source& source, const RowList& rows, Dice& dice);

  std::vector<Source> sources_;
};

/// Ruins the values of a batch, as a caller may who uses its buffers again.
void overwrite(const Table& batch);

}  // namespace asofx::testing

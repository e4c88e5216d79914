#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "asofx/table.hpp"
#include "asofx/value.hpp"
#include "reference/data.hpp"

namespace asofx::testing {

/// What a stream has given. Tables are read only at the end, so they must outlast all later calls.
class Taken {
 public:
  void add(const Table& table);
  void add(std::span<const Value> row);

  /// Requires the names, types and values of `expected`, which has no dictionaries. The values of
  /// booleans are passed over, as `Column` cannot read them.
  void require_equal_to(const Table& expected) const;

 private:
  /// A `Value` that owns its text.
  struct Owned {
    std::string format;
    reference::Cell cell;
  };
  using Row = std::vector<Owned>;

  std::vector<std::variant<Table, Row>> parts_;
};

}  // namespace asofx::testing

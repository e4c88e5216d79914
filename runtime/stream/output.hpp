#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/join/age.hpp"
#include "runtime/join/layout.hpp"
#include "runtime/stream/leg.hpp"

namespace asofx::detail {

/// Makes a stream's result from left slots that every leg has answered.
class StreamOutput {
 public:
  /// Throws if names clash. The arguments outlive it.
  StreamOutput(const Input& left, const std::deque<Leg>& legs);

  [[nodiscard]] Table table(RowSpan slots, Scheduler& scheduler) const;

  /// It lasts until the next call, and borrows from the rows held.
  std::span<const Value> row(std::int64_t slot);

 private:
  /// What one leg adds.
  struct Part {
    const Leg& leg;
    std::vector<std::size_t> attached;  ///< Among the columns held; the last is the key.
    std::vector<ResultColumn> columns;
    std::optional<Ages> row_age{};
    std::optional<Column> row_age_column{};
  };

  /// The held column that a result column is gathered from; empty for one that is computed.
  static std::optional<std::size_t> source_of(const Part& part, const ResultColumn& column);
  void append_columns(const Part& part, RowSpan slots, Scheduler& scheduler,
                      std::vector<NamedColumn>& result) const;
  void write_ages(const Leg& leg, std::size_t found, RowSpan slots, const Ages& ages) const;
  void prepare_rows();

  const Input& left_;
  std::vector<Part> parts_;
  std::vector<Value> row_;  ///< Empty until a row is asked for.
};

}  // namespace asofx::detail

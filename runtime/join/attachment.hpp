#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/gather/filter.hpp"
#include "runtime/join/layout.hpp"
#include "runtime/join/matcher.hpp"

namespace asofx::detail {

/// What one right side adds to a join: for each row found, a gather of the same columns.
class Attachment {
 public:
  /// Checks the options and claims the columns' names. `index` is null unless it was prepared
  /// from `right`.
  Attachment(SideColumns left, const Table& right, const IndexData* index, const Options& options,
             ResultNames& names);
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() = default;

  Scheduler& scheduler() { return matcher_.scheduler(); }

  /// Which left rows the join may drop.
  enum class Drops : std::uint8_t { none, own_unmatched, any };

  /// Matches, and gathers as it goes wherever it can tell which rows stay.
  Report run(Drops drops);

  /// An array whose validity tells which left rows matched.
  [[nodiscard]] const Array& matched() const {
    return slots_[static_cast<std::size_t>(options_.n_prev)].present;
  }

  /// Appends the columns, for the `kept` left rows or else for all.
  void finish(const std::optional<RowFilter>& kept, std::vector<NamedColumn>& result);

 private:
  /// One of the rows found for each left row.
  struct Slot {
    Buffer<std::int64_t> rows{};
    std::optional<Gather> gather{};
    std::optional<Ages> ages{};
    Buffer<Reason> reasons{};
    Array present{};
    bool is_deferred = false;  ///< Gathered only once the kept rows are known.
  };

  [[nodiscard]] bool adds(Added added) const;
  [[nodiscard]] bool is_match(const Slot& slot) const {
    return is_match_slot(static_cast<std::size_t>(&slot - slots_.data()), options_);
  }
  std::vector<std::optional<Column>> finish_slot(Slot& slot, const std::optional<RowFilter>& kept);

  SideColumns left_;
  SideColumns right_;
  const Options& options_;
  Matcher matcher_;
  Sources sources_;  ///< The attached columns, then the key if `matched_on` is added.
  std::size_t attached_ = 0;

  std::vector<Slot> slots_;
  std::vector<ResultColumn> columns_;
};

}  // namespace asofx::detail

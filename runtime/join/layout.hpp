#pragma once

// Which columns a join's result has, and what they are called.

#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "runtime/join/sides.hpp"

namespace asofx::detail {

/// Hands out the names of a result's new columns, and throws rather than give one twice.
class ResultNames {
 public:
  explicit ResultNames(const Table& left);

  /// Names the columns of one right side, in their order: each takes the suffix if an earlier side
  /// has its name. The first `attached` come from the input; the others are made by the join.
  void claim(std::vector<std::string>& names, std::size_t attached, const std::string& suffix);

  [[nodiscard]] std::size_t size() const { return taken_.size(); }

 private:
  std::unordered_set<std::string> taken_;
};

/// The right columns that the options attach.
std::vector<NamedColumn> attached_columns(const KeyNames& left_names, const Table& right,
                                          const KeyNames& right_names, const Options& options);

/// A column that one right side adds to the result.
struct ResultColumn {
  std::string name;
  std::size_t slot;  ///< Which of the rows found for each left row, in the order of `match`.
  std::optional<Added> added{};
  std::size_t attached = 0;  ///< Which attached column, unless it is an added one.
};

/// Whether a slot holds the match at some offset, rather than a row before it.
inline bool is_match_slot(std::size_t slot, const Options& options) {
  return (slot + 1) % (static_cast<std::size_t>(options.n_prev) + 1) == 0;
}

/// The columns that one right side adds, in their order, with names claimed from `names`.
std::vector<ResultColumn> result_columns(std::span<const NamedColumn> attached,
                                         const Options& options, ResultNames& names);

}  // namespace asofx::detail

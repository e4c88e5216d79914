#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "runtime/arrow/array.hpp"
#include "runtime/support/scheduler.hpp"

namespace asofx::detail {

/// Fewer held rows than this cost less to copy and read again than to treat apart.
inline constexpr std::int64_t kFewRows = 1024;

/// Builds a column that keeps none of the caller's memory alive. Each dictionary is copied once.
/// The type and the columns that it is given outlive it.
class Detacher {
 public:
  Detacher(const Type& type, Scheduler& scheduler) : type_(type), scheduler_(scheduler) {}

  /// Appends rows of the caller's.
  void copy(const Column& column, Range rows);

  /// Appends rows that were detached before. A long piece stays where it is until its length falls
  /// below a power of two: over half of its memory is in use, and all its copies cost linear time.
  void keep(const Column& column, Range rows);

  /// Lets later rows share the dictionaries of a chunk that was detached before, where theirs have
  /// the same values.
  void follow(const Array& held) { adopt_dictionaries(type_, held); }

  /// Without rows, it has one empty chunk like `model`'s, if that has any.
  [[nodiscard]] Column finish(const Column& model);

 private:
  void copy_pending();
  Array copy_chunk(const Type& type, const Array& chunk);
  void copy_shared_parts(const Type& type, Array& gathered);
  void adopt_dictionaries(const Type& type, const Array& held);

  const Type& type_;
  Scheduler& scheduler_;
  std::vector<Array> chunks_;
  std::vector<Array> pending_;  ///< To be copied together, after `chunks_`.
  /// The detached form of each dictionary, by its type and memory.
  std::map<std::vector<std::intptr_t>, std::shared_ptr<const Array>> dictionaries_;
  std::map<const Type*, std::shared_ptr<const Array>> latest_;  ///< Of those, by type.
};

}  // namespace asofx::detail

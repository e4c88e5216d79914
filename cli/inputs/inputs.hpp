#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "asofx/join.hpp"
#include "cli/files/dataset.hpp"
#include "cli/inputs/job.hpp"
#include "cli/support/progress.hpp"

namespace asofx::cli {

/// Whole inputs, ready for the library.
struct Loaded {
  Table left;
  std::vector<Right> rights;

  [[nodiscard]] const Table& right() const { return std::get<Table>(rights.front().table); }
};

/// The inputs of one job or more: number 0 is the left, which they share, and their rights follow.
class Inputs {
 public:
  /// CSV columns that are not compared stay text if `keep_text`, and otherwise get the types that
  /// they show. `output` is the path that the command writes.
  Inputs(std::span<const Job> jobs, bool keep_text, const std::string& output);

  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }
  [[nodiscard]] bool keep_text() const { return keep_text_; }
  [[nodiscard]] std::size_t size() const { return datasets_.size(); }
  [[nodiscard]] Dataset& operator[](std::size_t input) { return datasets_[input]; }
  [[nodiscard]] const Dataset& operator[](std::size_t input) const { return datasets_[input]; }

  /// Reads every row, unless their join would take more than `memory_limit`.
  std::optional<Loaded> try_load(std::int64_t memory_limit, Progress& progress);
  /// The same, for work that has no other way.
  Loaded load(std::int64_t memory_limit, Progress& progress);

  /// Throws the library's error, as a `FileError` if it is about an input.
  [[noreturn]] void fail(const Error& error) const;

  /// Calls the library on whole inputs.
  template <class Call>
  auto naming_files(Call call) const {
    try {
      return call();
    } catch (const Error& error) {
      fail(error);
    }
  }

 private:
  std::vector<Job> jobs_;
  bool keep_text_;
  std::deque<Dataset> datasets_;
};

/// Such as "the join would take more than the 8 GiB of --memory-limit", and what `also` helps
/// beside a higher limit and fewer columns.
std::string too_large(std::int64_t memory_limit, const std::string& also);

}  // namespace asofx::cli

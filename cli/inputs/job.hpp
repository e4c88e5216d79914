#pragma once

#include <span>
#include <string>
#include <vector>

#include "asofx/options.hpp"
#include "cli/files/read.hpp"

namespace asofx::cli {

/// What every subcommand is told about its two inputs and how they match.
struct Job {
  Source left{};
  Source right{};
  Options options{};
  std::vector<std::string> mentioned_columns{};  ///< The values of all options that name columns.
  std::vector<std::string> summarised{};  ///< Right columns in which words for no value are nulls.
  std::vector<std::string> measured{};    ///< Those of them that must be numbers or times.
};

/// The columns of one side that decide matches.
struct Names {
  std::string key;
  std::vector<std::string> entities;
  std::vector<std::string> others;  ///< The clock, the revision and `skip_nulls`.
};

Names names_of(Side side, const Options& options);

/// What the jobs need of the left input, which they share, and then of each right one.
std::vector<Request> requests_of(std::span<const Job> jobs);

}  // namespace asofx::cli

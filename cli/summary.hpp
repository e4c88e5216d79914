#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "asofx/join.hpp"
#include "asofx/stream.hpp"

namespace asofx::cli {

/// How the join of one right input went.
struct Summary {
  std::int64_t left_rows = 0;
  std::int64_t right_rows = 0;
  std::int64_t matched = 0;
  std::string method{};
};

Summary summary_of(const Report& report);
std::vector<Summary> summaries_of(const StreamStats& stats);

/// One line, on standard error.
void print_summary(const Summary& summary, std::chrono::steady_clock::time_point start);

}  // namespace asofx::cli

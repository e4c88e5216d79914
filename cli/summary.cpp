#include "cli/summary.hpp"

#include <cstdio>

#include "cli/support/messages.hpp"

namespace asofx::cli {

Summary summary_of(const Report& report) {
  return {report.left_rows, report.right_rows, report.matched,
          std::string(to_string(report.strategy)) + ", " + std::string(report.instruction_set) +
              ", " + std::to_string(report.threads) +
              (report.threads == 1 ? " thread" : " threads")};
}

std::vector<Summary> summaries_of(const StreamStats& stats) {
  std::vector<Summary> summaries;
  summaries.reserve(stats.rights.size());
  for (const InputStats& right : stats.rights) {
    summaries.push_back({stats.left.rows, right.rows, right.matched, "streamed"});
  }
  return summaries;
}

void print_summary(const Summary& summary, std::chrono::steady_clock::time_point start) {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::string share;
  if (summary.left_rows > 0) {
    // Rounded down, so that 100.0% means every row.
    const std::int64_t per_mille = summary.matched * 1000 / summary.left_rows;
    share = " (" + std::to_string(per_mille / 10) + "." + std::to_string(per_mille % 10) + "%)";
  }
  std::fprintf(stderr, "matched %s of %s left rows%s against %s right rows in %.2f s (%s)\n",
               with_commas(summary.matched).c_str(), with_commas(summary.left_rows).c_str(),
               share.c_str(), with_commas(summary.right_rows).c_str(), elapsed.count(),
               summary.method.c_str());
}

}  // namespace asofx::cli

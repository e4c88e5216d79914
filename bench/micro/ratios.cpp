#include "ratios.hpp"

#include <iomanip>
#include <ios>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/system.hpp"

namespace asofx::bench {

void RatioReporter::ReportRuns(const std::vector<Run>& runs) {
  ConsoleReporter::ReportRuns(runs);
  for (const Run& run : runs) {
    if (run.run_type == Run::RT_Iteration || run.aggregate_name == "median") {
      times_[run.run_name.function_name] = run.GetAdjustedRealTime();
    }
  }
}

void RatioReporter::Finalize() {
  GetOutputStream() << '\n';
  const auto print_sorted = [this](const std::string& contender) {
    const std::string name = "sorted/" + contender;
    print_ratio("as fast as the better scalar loop: " + name + "/one_thread", "sorted/scalar",
                name + "/one_thread");
    print_ratio("the time of the memory floor:      " + name + "/all_threads",
                name + "/all_threads", "sorted/floor");
  };
  for (const std::string_view instruction_set : instruction_sets()) {
    print_sorted("match_into/" + std::string(instruction_set));
  }
  print_sorted("match");
  for (const std::string name :
       {"index/match_into/one_thread", "index/match_into/all_threads", "index/find"}) {
    print_ratio("as fast as std::upper_bound:       " + name, "index/upper_bound", name);
  }
  print_ratio("the time of the one-thread join:   stream/batches", "stream/batches", "stream/join");
}

std::optional<double> RatioReporter::fastest(std::string_view prefix) const {
  std::optional<double> least;
  for (const auto& [name, time] : times_) {
    if (name.starts_with(prefix) && (!least || time < *least)) least = time;
  }
  return least;
}

void RatioReporter::print_ratio(std::string_view label, std::string_view numerator,
                                std::string_view denominator) {
  const std::optional<double> above = fastest(numerator);
  const std::optional<double> below = fastest(denominator);
  if (!above || !below) return;
  GetOutputStream() << std::fixed << std::setprecision(2) << std::setw(7) << *above / *below << "x "
                    << label << '\n';
}

}  // namespace asofx::bench

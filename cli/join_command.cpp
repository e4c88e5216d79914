#include "cli/join_command.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <variant>
#include <vector>

#include "asofx/join.hpp"
#include "asofx/system.hpp"
#include "cli/inputs/prepare.hpp"
#include "cli/streaming/stream_join.hpp"
#include "cli/summary.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

constexpr std::size_t kCacheWhileStreaming = 64 << 20;

/// Up to this size a join is done in memory, which is faster; a larger one is first tried as a
/// stream. Where only reading shows the size, the trial itself takes that much, so it is shorter.
std::int64_t small_join(const Inputs& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].outline().rows) return 256 << 20;
  }
  return std::int64_t{2} << 30;
}

[[noreturn]] void refuse(const Inputs& inputs, const Obstacle& obstacle,
                         std::int64_t memory_limit) {
  if (obstacle.cause.empty()) inputs.fail(obstacle.error);
  inputs.fail({obstacle.error.code(),
               obstacle.cause + ", and " + too_large(memory_limit, obstacle.remedy),
               obstacle.error.place()});
}

std::vector<Summary> join_inputs(Inputs& inputs, const Settings& settings, TableWriter& writer,
                                 Progress& progress) {
  const std::int64_t limit = settings.memory_limit;
  std::optional<Loaded> loaded = inputs.try_load(std::min(limit, small_join(inputs)), progress);
  if (!loaded) {
    set_cache_limit(settings.cache_limit.value_or(kCacheWhileStreaming));
    const auto outcome = stream_join(inputs, limit, writer, progress);
    if (const auto* stats = std::get_if<StreamStats>(&outcome)) return summaries_of(*stats);
    set_cache_limit(settings.cache_limit.value_or(kDefaultCacheLimit));
    if (limit > small_join(inputs)) loaded = inputs.try_load(limit, progress);
    if (!loaded) refuse(inputs, std::get<Obstacle>(outcome), limit);
  }

  progress.begin("joining", 70);
  std::vector<Report> reports(loaded->rights.size());
  const Table joined =
      inputs.naming_files([&] { return join(loaded->left, loaded->rights, reports); });
  progress.begin("writing", 100);
  writer.write(to_output(joined), progress);
  std::vector<Summary> summaries;
  std::ranges::transform(reports, std::back_inserter(summaries), summary_of);
  return summaries;
}

}  // namespace

void run_join(std::span<const Job> jobs, const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  TableWriter writer(settings.destination);
  Progress progress(!settings.quiet);
  Inputs inputs(jobs, writer.is_text(), settings.destination.path);
  const std::vector<Summary> summaries = join_inputs(inputs, settings, writer, progress);
  progress.close();
  for (std::size_t i = 0; !settings.quiet && i < jobs.size(); ++i) {
    if (jobs.size() > 1) std::fprintf(stderr, "%s: ", printable(jobs[i].right.path).c_str());
    print_summary(summaries[i], start);
  }
}

}  // namespace asofx::cli

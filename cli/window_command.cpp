#include "cli/window_command.hpp"

#include <chrono>
#include <cmath>

#include "cli/inputs/prepare.hpp"
#include "cli/summary.hpp"

namespace asofx::cli {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (!has(names, name)) names.push_back(name);
}

/// Makes the job read what a join would that attached the summarised columns at both ends of the
/// window: those columns alone, and keys of a type that suits the distances.
void request_inputs(Job& job, const Window& extent) {
  for (const Aggregate& each : extent.agg) {
    add_once(job.summarised, each.column);
    if (each.statistic != Statistic::count && each.statistic != Statistic::first &&
        each.statistic != Statistic::last)
      add_once(job.measured, each.column);
    if (each.weight.empty()) continue;
    add_once(job.summarised, each.weight);
    add_once(job.measured, each.weight);
  }
  job.options.columns = job.summarised;
  job.mentioned_columns.insert(job.mentioned_columns.end(), job.summarised.begin(),
                               job.summarised.end());
  for (const std::optional<Distance>& reach : {extent.before, extent.after}) {
    if (reach && std::isfinite(reach->real())) job.options.offset.values.push_back(*reach);
  }
}

}  // namespace

void run_window(Job job, const Window& extent, const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  validate(extent, job.options);
  const Options options = job.options;
  request_inputs(job, extent);
  TableWriter writer(settings.destination);
  Progress progress(!settings.quiet);
  Inputs inputs({&job, 1}, writer.is_text(), settings.destination.path);
  const Loaded loaded = inputs.load(settings.memory_limit, progress);

  progress.begin("summarising", 70);
  Report report;
  const Table result = inputs.naming_files(
      [&] { return window(loaded.left, loaded.right(), extent, options, &report); });

  progress.begin("writing", 100);
  writer.write(to_output(result), progress);
  progress.close();
  if (!settings.quiet) print_summary(summary_of(report), start);
}

}  // namespace asofx::cli

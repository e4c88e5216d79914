#include <benchmark/benchmark.h>

#include <cstddef>
#include <exception>
#include <iostream>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>

#include "contest.hpp"
#include "probe.h"
#include "ratios.hpp"

namespace {

constexpr double kSortedRows = 10e6;
constexpr double kIndexKeys = 100e6;
constexpr double kIndexLookups = 1e6;
constexpr double kTrades = 2e6;

/// Reads what Google Benchmark left of the command line.
double parse_scale(std::span<char*> arguments) {
  const std::string flag = "--scale=";
  double scale = 1;
  for (const std::string argument : arguments) {
    const bool parsed =
        argument.starts_with(flag) && std::istringstream(argument.substr(flag.size())) >> scale;
    if (!parsed || scale * kIndexLookups < 1 || scale > 100) {
      throw std::invalid_argument(
          argument + ": expected --scale=FACTOR, from 0.000001 to 100, or a flag from --help");
    }
  }
  return scale;
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const double scale = parse_scale(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
  const auto scaled = [scale](double rows) { return static_cast<std::size_t>(rows * scale); };

  benchmark::AddCustomContext("scale", std::to_string(scale));
  benchmark::AddCustomContext("floor vector bits", std::to_string(asofx_floor_vector_bits()));
  asofx::bench::add_sorted_match(scaled(kSortedRows));
  asofx::bench::add_index_lookups(scaled(kIndexKeys), scaled(kIndexLookups));
  asofx::bench::add_stream_ticks(scaled(kTrades));

  asofx::bench::RatioReporter reporter;
  const std::size_t benchmarks_run = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return benchmarks_run > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "asofx_bench: " << error.what() << '\n';
  return 1;
}

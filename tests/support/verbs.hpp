#pragma once

// One call of each verb, for tests that vary its circumstances and expect the same result.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "asofx/options.hpp"
#include "asofx/table.hpp"

namespace asofx::testing {

struct Verb {
  std::string name;
  /// Takes the options of execution, and gives its result as a table. Threads may share it.
  std::function<Table(Options)> run;
};

/// Two tables with a zoned key "t", entities "g" of short and long strings, and numbers "v". The
/// right has a column of each nested layout too.
struct Sides {
  Table left;
  Table right;
};

Sides sample_sides(std::int64_t rows, bool in_key_order);

/// Through the C++ interface. Those that take an `Index` share one.
std::vector<Verb> sample_verbs(std::int64_t rows);

/// Options that cut even a few rows into several blocks and tasks.
inline Options in_small_tasks(int threads) {
  return {.threads = threads, .block_rows = 16, .task_rows = 8};
}

}  // namespace asofx::testing

// Two tasks of a `Scheduler` each increment a counter: "together" the same one, which TSan must
// report, or "apart" their own, which it must not.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "asofx/options.hpp"
#include "runtime/support/scheduler.hpp"

namespace {

[[gnu::noinline]] void increment(std::int64_t& counter) { ++counter; }

bool count_in_two_tasks(bool together) {
  const asofx::Options options{.task_rows = 1};
  asofx::detail::Scheduler scheduler(options, 2);
  std::array<std::int64_t, 2> counters{1, 1};
  // Relaxed, so that it makes the tasks take turns on two threads without ordering them for TSan.
  std::atomic<int> turn = 0;
  const auto await = [&](int number) {
    while (turn.load(std::memory_order_relaxed) < number) std::this_thread::yield();
  };
  scheduler.run(2, [&](std::int64_t task, asofx::detail::Worker&) {
    await(static_cast<int>(task));
    increment(counters.at(together ? 0 : task));
    turn.fetch_add(1, std::memory_order_relaxed);
    await(2);
    return true;
  });
  return counters[0] + counters[1] == 4;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test too.
  const bool together = argc > 1 && std::string_view(argv[1]) == "together";
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 2);
  const bool counted = tbb::task_arena(2).execute([&] {
    // The first round starts the worker, which orders the two threads by itself.
    return count_in_two_tasks(false) && count_in_two_tasks(together);
  });
  return counted ? EXIT_SUCCESS : EXIT_FAILURE;
}

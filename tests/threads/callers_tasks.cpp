#include "threads/callers_tasks.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>

#include <cstddef>
#include <functional>

namespace asofx::testing {

void callers_parallel_for(std::size_t count, void (*body)(std::size_t)) {
  tbb::parallel_for(std::size_t{0}, count, [body](std::size_t number) { body(number); });
}

bool in_cancelled_task(const std::function<void()>& body) {
  tbb::task_group group;
  return tbb::canceled == group.run_and_wait([&] {
    group.cancel();
    body();
  });
}

}  // namespace asofx::testing

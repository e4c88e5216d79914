#pragma once

// A caller's own uses of oneTBB, compiled without TSan for the reason that spawn.cpp is.

#include <cstddef>
#include <functional>

namespace asofx::testing {

void callers_parallel_for(std::size_t count, void (*body)(std::size_t));

/// Calls `body` on this thread, in a task whose group is cancelled. Says whether it was.
bool in_cancelled_task(const std::function<void()>& body);

}  // namespace asofx::testing

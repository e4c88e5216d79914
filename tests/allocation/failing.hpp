#pragma once

// Fails each allocation of a call in turn. Linking `test_allocation` replaces operator new, through
// which the library also takes its huge pages.

#include <cstddef>
#include <cstdint>
#include <functional>

namespace asofx::testing {

/// Runs a call while an allocation, on any thread, is set to fail. False if it threw `bad_alloc`.
using Attempt = std::function<bool(const std::function<void()>&)>;

struct Failures {
  std::int64_t count = 0;
  std::size_t largest_bytes = 0;
};

/// Repeats `trial`, which sets up, makes one `attempt`, checks the outcome by throwing, and frees
/// all that it made. The first allocation of the attempt fails, next time the second, and so on
/// until none is left: once alone, and once with all that follow it. Throws `Disagreement`, naming
/// the allocation, where a trial throws or leaks.
Failures fail_each_allocation(const std::function<void(const Attempt& attempt)>& trial);

/// The calls of operator new so far, on all threads.
std::int64_t allocations_made();

}  // namespace asofx::testing

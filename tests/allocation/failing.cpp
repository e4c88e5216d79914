#include "allocation/failing.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <latch>
#include <new>
#include <string>

#include "asofx/system.hpp"
#include "differential/judge.hpp"

namespace asofx::testing {
namespace {

constexpr std::int64_t kNever = INT64_MAX;

std::atomic<std::int64_t> made = 0;
std::atomic<std::int64_t> live = 0;
// The numbers of the first and the last allocation that fail.
std::atomic<std::int64_t> first_failure = kNever;
std::atomic<std::int64_t> last_failure = kNever;
std::atomic<std::size_t> refused_bytes = 0;

void* allocate(std::size_t size, std::align_val_t alignment) noexcept {
  size = std::max<std::size_t>(size, 1);
  const std::int64_t number = made++;
  if (number == first_failure) refused_bytes = size;
  if (number >= first_failure && number <= last_failure) return nullptr;
  void* memory = nullptr;
  const std::size_t unit = std::max(static_cast<std::size_t>(alignment), sizeof memory);
  if (::posix_memalign(&memory, unit, size) != 0) return nullptr;
  ++live;
  return memory;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

[[gnu::noinline]] void release(void* memory) noexcept {
  if (memory != nullptr) --live;
  std::free(memory);
}

std::int64_t live_blocks() {
  set_cache_limit(0);
  set_cache_limit(kDefaultCacheLimit);
  return live;
}

/// oneTBB ends the process if an allocation fails while one of its workers starts another.
void start_workers() {
  const int threads = tbb::this_task_arena::max_concurrency();
  std::latch all_running(threads);
  tbb::parallel_for(
      0, threads, [&](int /*index*/) { all_running.arrive_and_wait(); }, tbb::simple_partitioner());
}

struct Plan {
  std::int64_t successes;
  bool recovers;

  bool operator()(const std::function<void()>& call) const {
    last_failure = recovers ? made + successes : kNever;
    first_failure = made + successes;
    try {
      call();
    } catch (const std::bad_alloc&) {
      first_failure = kNever;
      require(refused_bytes != 0, "bad_alloc is thrown only after a failed allocation");
      return false;
    } catch (...) {
      first_failure = kNever;
      throw;
    }
    first_failure = kNever;
    return true;
  }
};

/// The size of the allocation that failed, or 0 if the attempt made too few.
std::size_t run(const std::function<void(const Attempt&)>& trial, Plan plan) {
  // What a process keeps for good, such as a time zone or an arena, is allocated only once.
  constexpr int kRepeats = 4;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    refused_bytes = 0;
    const std::int64_t before = live_blocks();
    trial(plan);
    if (live_blocks() <= before) return refused_bytes;
  }
  throw Disagreement("memory leaks");
}

}  // namespace

Failures fail_each_allocation(const std::function<void(const Attempt&)>& trial) {
  start_workers();
  for (Failures failures;; ++failures.count) {
    for (const bool recovers : {true, false}) {
      try {
        const std::size_t bytes = run(trial, {.successes = failures.count, .recovers = recovers});
        if (bytes == 0) return failures;
        failures.largest_bytes = std::max(failures.largest_bytes, bytes);
      } catch (const std::exception& error) {
        throw Disagreement("where allocation " + std::to_string(failures.count) +
                           (recovers ? " fails: " : " and all later ones fail: ") + error.what());
      }
    }
  }
}

std::int64_t allocations_made() { return made; }

}  // namespace asofx::testing

// A sanitizer has its own version of each form, so none can be left to call another.
using asofx::testing::allocate;
using asofx::testing::or_throw;
using asofx::testing::release;
using Alignment = std::align_val_t;
using Quietly = const std::nothrow_t&;
constexpr Alignment kUsual{alignof(std::max_align_t)};

void* operator new(std::size_t size) { return or_throw(allocate(size, kUsual)); }
void* operator new[](std::size_t size) { return or_throw(allocate(size, kUsual)); }
void* operator new(std::size_t size, Alignment to) { return or_throw(allocate(size, to)); }
void* operator new(std::size_t size, Quietly) noexcept { return allocate(size, kUsual); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete[](void* memory) noexcept { release(memory); }
void operator delete[](void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, Alignment) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, Alignment) noexcept { release(memory); }

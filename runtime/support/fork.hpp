#pragma once

#include <pthread.h>

#include <mutex>

namespace asofx::detail {

/// Makes `fork` wait for a lock that the whole process shares, so that no child inherits it from a
/// thread that the child lacks. Call it once, as the library loads. Its holder takes no other such.
template <std::mutex& kLock>
bool hold_across_forks() noexcept {
  const auto unlock = [] { kLock.unlock(); };
  return ::pthread_atfork([] { kLock.lock(); }, unlock, unlock) == 0;
}

}  // namespace asofx::detail

// Apart from the scheduler because TSan must not instrument it: half of how oneTBB hands tasks over
// is in its headers, and TSan cannot see the other half, in its library.

#include "runtime/support/spawn.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>

namespace asofx::detail {

void spawn_and_wait(int count, void (*call)(void*, int), void* context) {
  // Isolated: cancelling a caller's own oneTBB algorithm must not leave a result half written.
  tbb::task_group_context group(tbb::task_group_context::isolated);
  tbb::parallel_for(
      0, count, [=](int index) { call(context, index); }, tbb::simple_partitioner(), group);
}

}  // namespace asofx::detail

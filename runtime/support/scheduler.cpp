#include "runtime/support/scheduler.hpp"

#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <list>
#include <mutex>

#include "asofx/error.hpp"
#include "runtime/support/spawn.hpp"

#ifdef __SANITIZE_THREAD__
#define ASOFX_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define ASOFX_TSAN
#endif
#endif
#ifdef ASOFX_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace asofx::detail {
namespace {

/// Below twice this, waking a thread costs more than it saves.
constexpr std::int64_t kTaskRows = 32 * kBlockRows;
constexpr std::int64_t kTasksPerThread = 8;
constexpr std::chrono::milliseconds kPollInterval{25};

/// oneTBB's workers do not survive a fork, so any other process runs serially.
const pid_t kLoadingProcess = ::getpid();

#ifdef ASOFX_TSAN
void acquire(void* event) { __tsan_acquire(event); }
void release(void* event) { __tsan_release(event); }
#else
void acquire(void* /*event*/) {}
void release(void* /*event*/) {}
#endif

/// Calls work(i) for each i below `count`, and tells TSan what oneTBB guarantees: the calls come
/// after the fork and before the join. They stay unordered among themselves.
template <class Work>
void fork_and_join(int count, const Work& work) {
  struct Shared {
    const Work& work;
    std::uint64_t fork = 0;
    std::uint64_t join = 0;
  } shared{work};
  const auto call = [](void* context, int index) {
    Shared& given = *static_cast<Shared*>(context);
    acquire(&given.fork);
    given.work(index);
    release(&given.join);
  };
  release(&shared.fork);
  spawn_and_wait(count, call, &shared);
  acquire(&shared.join);
}

}  // namespace

/// An arena of a given size, on loan. Arenas are reused and never destroyed: oneTBB 2021.8 gets
/// slower with each one that is made, and calls that run at once must not share one's threads.
class Scheduler::Arena {
 public:
  explicit Arena(int size) {
    const std::scoped_lock guard(pool().lock);
    std::list<tbb::task_arena>& idle = pool().idle;
    const auto found = std::ranges::find(idle, size, &tbb::task_arena::max_concurrency);
    if (found == idle.end()) {
      held_.emplace_back(size);
    } else {
      held_.splice(held_.end(), idle, found);
    }
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    const std::scoped_lock guard(pool().lock);
    pool().idle.splice(pool().idle.end(), held_);
  }

  tbb::task_arena& get() { return held_.front(); }

 private:
  struct Pool {
    std::mutex lock;
    std::list<tbb::task_arena> idle;
  };
  static Pool& pool() {
    static Pool& instance = *new Pool;
    return instance;
  }

  std::list<tbb::task_arena> held_;
};

Scheduler::Scheduler(const Options& options, std::int64_t rows)
    : kernels_(kernels_for(options.instruction_set)),
      interrupted_(options.interrupted),
      block_rows_(options.block_rows > 0 ? std::min<std::int64_t>(options.block_rows, kBlockRows)
                                         : kBlockRows),
      task_rows_(options.task_rows > 0 ? options.task_rows : kTaskRows) {
  if (options.threads == 1 || rows / task_rows_ < 2 || ::getpid() != kLoadingProcess) return;
  const int available = tbb::this_task_arena::max_concurrency();
  threads_ = options.threads > 0 ? options.threads : available;
  workers_ = static_cast<int>(std::min<std::int64_t>(threads_, available));
  threads_ = std::min(threads_, workers_ * kTasksPerThread);
  if (workers_ > 1 && workers_ < available) arena_ = std::make_unique<Arena>(workers_);
}

Scheduler::~Scheduler() = default;

std::int64_t Scheduler::slices(std::int64_t rows) const {
  return std::clamp<std::int64_t>(rows / task_rows_, 1, threads_);
}

std::int64_t Scheduler::tasks(std::int64_t rows) const {
  return threads_ == 1 ? 1
                       : std::clamp<std::int64_t>(rows / task_rows_, 1, threads_ * kTasksPerThread);
}

void Scheduler::poll() {
  blocks_until_poll_ = kBlocksPerPoll;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_poll_) return;
  next_poll_ = now + kPollInterval;
  if (interrupted_()) throw Error(ErrorCode::interrupted, "the join was interrupted");
}

bool Scheduler::run(std::int64_t tasks, const std::function<bool(std::int64_t, Worker&)>& body) {
  stopped_ = false;
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::int64_t> next_task = 0;
  std::mutex failure_lock;
  std::exception_ptr failure;

  // Relaxed, or it would order the tasks for TSan and hide races between them.
  const auto claim = [&] { return next_task.fetch_add(1, std::memory_order_relaxed); };
  const auto work = [&](int index) {
    Worker worker(*this, index, interrupted_ && std::this_thread::get_id() == caller);
    try {
      for (std::int64_t task = claim(); task < tasks; task = claim()) {
        if (!worker.proceed() || !body(task, worker)) {
          stopped_ = true;
          return;
        }
      }
    } catch (...) {
      stopped_ = true;
      const std::scoped_lock lock(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };
  const auto workers = static_cast<int>(std::min<std::int64_t>(workers_, tasks));
  const auto in_parallel = [&] { fork_and_join(workers, work); };
  if (workers <= 1) {
    work(0);
  } else if (arena_) {
    arena_->get().execute(in_parallel);
  } else {
    // While it waits, this thread must not pick up a task of the caller's that needs its locks.
    tbb::this_task_arena::isolate(in_parallel);
  }
  if (failure) std::rethrow_exception(failure);
  return !stopped_;
}

}  // namespace asofx::detail

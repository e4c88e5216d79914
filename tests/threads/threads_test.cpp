#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/consumer.hpp"
#include "support/child.hpp"
#include "support/verbs.hpp"
#include "threads/callers_tasks.hpp"

namespace asofx::testing {
namespace {

/// The sample verbs, with their serial results.
class Threads : public ::testing::Test {
 protected:
  Threads() {
    for (const Verb& verb : verbs_) expected_.push_back(consume(verb.run({.threads = 1})));
  }

  [[nodiscard]] std::size_t verb_count() const { return verbs_.size(); }

  /// Higher numbers go round the verbs again, on other numbers of threads.
  [[nodiscard]] bool is_right(std::size_t number) const {
    const std::size_t verb = number % verb_count();
    const Options execution = in_small_tasks(static_cast<int>(number / verb_count() % 4));
    return consume(verbs_[verb].run(execution)) == expected_[verb];
  }

  [[nodiscard]] bool all_are_right(std::size_t round = 0) const {
    for (std::size_t verb = 0; verb < verb_count(); ++verb) {
      if (!is_right(round * verb_count() + verb)) return false;
    }
    return true;
  }

 private:
  std::vector<Verb> verbs_ = sample_verbs(300);
  std::vector<std::vector<std::string>> expected_;
};

TEST_F(Threads, ShareTablesAndOneIndex) {
  std::vector<std::future<bool>> threads(16);
  for (std::size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::async(std::launch::async, [this, i] { return all_are_right(i); });
  for (std::future<bool>& thread : threads) EXPECT_TRUE(thread.get());
}

TEST_F(Threads, ShareFreedPages) {
  const std::vector<std::int64_t> keys(140'000);
  std::vector<std::future<bool>> threads(4);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::async(std::launch::async, [&, last = static_cast<std::int64_t>(i)] {
      const Index index(std::vector<std::int64_t>(last + 1));
      bool right = true;
      for (int round = 0; round < 5; ++round)
        right &= std::ranges::count(match(keys, index), last) == std::ssize(keys);
      return right;
    });
  }
  for (std::future<bool>& thread : threads) EXPECT_TRUE(thread.get());
}

/// A caller's `parallel_for`. Its atomics show TSan where the tasks begin and end.
class CallersTasks : public Threads {
 protected:
  static void in_tasks(std::size_t count, const std::function<void(std::size_t)>& body) {
    static std::atomic<const std::function<void(std::size_t)>*> shared;
    static std::atomic<std::size_t> finished;
    shared = &body;
    finished = 0;
    callers_parallel_for(count, [](std::size_t number) {
      (*shared.load())(number);
      ++finished;
    });
    EXPECT_EQ(finished, count);
  }
};

TEST_F(CallersTasks, MayJoin) {
  in_tasks(8 * verb_count(),
           [this](std::size_t number) { EXPECT_TRUE(is_right(number)) << number; });
}

/// A thread that took up another of the caller's tasks while it waits would lock this twice.
TEST_F(CallersTasks, MayJoinUnderALock) {
  std::recursive_mutex lock;
  int depth = 0;
  in_tasks(4 * verb_count(), [&](std::size_t number) {
    const std::scoped_lock guard(lock);
    EXPECT_EQ(++depth, 1);
    EXPECT_TRUE(is_right(number)) << number;
    --depth;
  });
}

TEST_F(CallersTasks, GetWholeResultsWhenCancelled) {
  const bool cancelled = in_cancelled_task([&] {
    EXPECT_TRUE(all_are_right(0));
    EXPECT_TRUE(all_are_right(2));
  });
  EXPECT_TRUE(cancelled);
}

class Fork : public Threads {
 protected:
  /// Forks while another thread does `work` again and again. Each child does it too, or its own.
  static void expect_children_unharmed(int children, const std::function<bool()>& work,
                                       const std::function<bool()>& childs_work = {}) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "a child may inherit a held lock of GCC's ASan allocator";
#endif
    std::atomic<bool> started = false;
    const std::jthread other([&](const std::stop_token& stop) {
      for (started = true; !stop.stop_requested();) EXPECT_TRUE(work());
    });
    while (!started) std::this_thread::yield();
    for (int child = 0; child < children; ++child)
      ASSERT_TRUE(holds_in_child(childs_work ? childs_work : work));
  }
};

TEST_F(Fork, AfterParallelJoins) {
  ASSERT_TRUE(all_are_right());
  EXPECT_TRUE(holds_in_child(
      [this] { return all_are_right() && holds_in_child([this] { return all_are_right(2); }); }));
  EXPECT_TRUE(all_are_right());
}

TEST_F(Fork, WhileAnotherThreadJoins) {
  expect_children_unharmed(8, [this] { return all_are_right(2); });
}

TEST_F(Fork, WhileAnotherThreadReadsATimeZone) {
  const std::int64_t zero = 0;
  const Column date = Column::view("tdD", 1, {nullptr, &zero});
  const auto match_in = [&](std::string_view format) {
    return match(date, Column::view(format, 1, {nullptr, &zero}),
                 {.dates_at = std::chrono::hours(1)})[0];
  };
  // An unknown zone is looked for anew each time. The child must not throw too: the C++ runtime's
  // unwinder has a lock of its own, which a fork can inherit.
  const auto read_unknown_zone = [&] {
    try {
      match_in("tss:No/Such_Zone");
      return false;
    } catch (const Error& error) {
      return error.code() == ErrorCode::type_mismatch;
    }
  };
  expect_children_unharmed(20, read_unknown_zone, [&] { return match_in("tss:+01:00") == 0; });
}

TEST_F(Fork, WhileAnotherThreadLimitsTheCache) {
  expect_children_unharmed(20, [] {
    set_cache_limit(kDefaultCacheLimit);
    return true;
  });
}

}  // namespace
}  // namespace asofx::testing

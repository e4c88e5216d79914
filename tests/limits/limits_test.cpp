// Input at each stated limit is taken. Past it, the refusal comes before the work: each test runs
// in a child with far less memory and processor time than that work would need.

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <functional>
#include <iostream>
#include <new>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/asofx.hpp"
#include "support/child.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

constexpr rlim_t kMoreBytes = rlim_t{64} << 20U;
constexpr rlim_t kProcessorSeconds = 5;

bool set_caps() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * static_cast<rlim_t>(::sysconf(_SC_PAGESIZE)) + kMoreBytes;
  const rlimit memory{bytes, bytes};
  const rlimit time{kProcessorSeconds, kProcessorSeconds};
  return pages > 0 && ::setrlimit(RLIMIT_AS, &memory) == 0 && ::setrlimit(RLIMIT_CPU, &time) == 0;
}

::testing::AssertionResult refuses_under_caps(const std::function<void()>& call, ErrorCode code,
                                              std::string_view limit) {
  return holds_in_child([&] {
    if (!set_caps()) return false;
    const ::testing::AssertionResult refused = refuses(call, code, {}, {limit});
    std::cerr << refused.message();
    return static_cast<bool>(refused);
  });
}

Table counting(std::size_t rows) {
  Numbers keys(rows);
  std::iota(keys.begin(), keys.end(), 0);
  return Table({{"t", Numbers(keys)}, {"v", Numbers(keys)}});
}

std::vector<Distance> offsets_back(std::size_t count) {
  std::vector<Distance> offsets;
  offsets.reserve(count);
  while (offsets.size() < count) offsets.emplace_back(-std::ssize(offsets));
  return offsets;
}

/// One row of structs within structs, `depth` levels below the column. A ring never ends.
class Nest {
 public:
  explicit Nest(std::size_t depth, bool is_ring = false) : levels_(depth + 1) {
    for (std::size_t i = 0; i <= depth; ++i) {
      Level& level = levels_[i];
      Level& next = levels_[(i + 1) % levels_.size()];
      level.next_schema = &next.schema;
      level.next_array = &next.array;
      level.schema.format = "+s";
      level.schema.n_children = level.array.n_children = i < depth || is_ring ? 1 : 0;
      level.schema.children = &level.next_schema;
      level.schema.release = [](ArrowSchema* self) { self->release = nullptr; };
      level.array.length = level.array.n_buffers = 1;
      level.array.buffers = &level.validity;
      level.array.children = &level.next_array;
      level.array.release = [](ArrowArray* self) { self->release = nullptr; };
    }
  }

  [[nodiscard]] Column column() const {
    Level root = levels_.front();
    return Column::from_arrow(&root.schema, &root.array);
  }

 private:
  struct Level {
    ArrowSchema schema{};
    ArrowArray array{};
    ArrowSchema* next_schema = nullptr;
    ArrowArray* next_array = nullptr;
    const void* validity = nullptr;
  };
  std::vector<Level> levels_;
};

TEST(Limit, OfNesting) {
  const Nest deepest(64);
  const Table right({{"t", Numbers{0}}, {"v", deepest.column()}});
  EXPECT_EQ(join(counting(3), right, {.on = "t"})["v_right"].size(), 3);
  for (const std::size_t depth : {0, 65, 100'000}) {
    const Nest nest(depth, depth == 0);
    EXPECT_TRUE(refuses_under_caps([&] { static_cast<void>(nest.column()); },
                                   ErrorCode::out_of_range, "64"));
  }
}

class LimitOfRows : public ::testing::Test {
 protected:
  /// A result of even a hundred columns would not fit under the cap.
  void expect_refused(const Options& options, std::string_view limit) const {
    const Index index(large_, {.on = "t"});
    for (const auto& call : std::vector<std::function<void()>>{
             [&] { join(large_, large_, options); }, [&] { join(large_, index, options); },
             [&] { match(large_["t"], index, options); }}) {
      EXPECT_TRUE(refuses_under_caps(call, ErrorCode::invalid_option, limit));
    }
  }

  static void expect_taken(const Options& options) {
    EXPECT_EQ(match(Numbers{1}, Numbers{0, 1}, options).size(), rows_found(options));
  }

  Table large_ = counting(100'000);
};

TEST_F(LimitOfRows, Previous) {
  expect_taken({.n_prev = kMaxPreviousRows});
  for (const int n_prev : {kMaxPreviousRows + 1, INT32_MAX}) {
    expect_refused({.on = "t", .n_prev = n_prev}, "10000");
    const auto merge = [&] {
      AsofMerger({.on = "t", .n_prev = {n_prev}}).merge(large_["t"], Group{large_});
    };
    EXPECT_TRUE(refuses_under_caps(merge, ErrorCode::invalid_option, "10000"));
  }
}

TEST_F(LimitOfRows, AtOffsets) {
  expect_taken({.offset = offsets_back(kMaxOffsets)});
  expect_refused({.on = "t", .offset = offsets_back(kMaxOffsets + 1)}, "10000");
  expect_refused({.on = "t", .offset = offsets_back(20 * kMaxOffsets)}, "10000");
}

TEST_F(LimitOfRows, PreviousAtOffsets) {
  expect_taken({.n_prev = 99, .offset = offsets_back(1'000)});
  expect_refused({.on = "t", .n_prev = 99, .offset = offsets_back(1'001)}, "100000");
  expect_refused({.on = "t", .n_prev = kMaxPreviousRows, .offset = offsets_back(kMaxOffsets)},
                 "100000");
}

TEST(Limit, OfPeriods) {
  const auto audit_of = [](const Column& keys, const Distance& every) {
    const Table table({{"t", keys}});
    return audit(table, table, {.on = "t"}, every);
  };
  EXPECT_EQ(audit_of(Numbers{0, kMaxPeriods - 1}, 1).count("matched"), 2);
  const auto expect_refused = [&](const Column& keys, const Distance& every) {
    EXPECT_TRUE(
        refuses_under_caps([&] { audit_of(keys, every); }, ErrorCode::invalid_option, "every"));
  };
  expect_refused(Numbers{0, kMaxPeriods}, 1);
  expect_refused(Numbers{INT64_MIN, INT64_MAX}, 1);
  expect_refused(std::vector{-1e300, 1e300}, 1e-300);
}

TEST(Limit, OfNearbyRows) {
  const Table table = counting(3);
  EXPECT_NO_THROW(explain(table, table, 0, {.on = "t"}, kMaxNearby));
  for (const std::int64_t nearby : {kMaxNearby + 1, INT64_MAX}) {
    EXPECT_TRUE(refuses_under_caps([&] { explain(table, table, 0, {.on = "t"}, nearby); },
                                   ErrorCode::invalid_option, "10000"));
  }
}

/// This also shows that the cap holds.
TEST(Limit, OfTheSystemsMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan ends a program whose operator new fails";
#endif
  const Table table = counting(100'000);
  EXPECT_TRUE(holds_in_child([&] {
    if (!set_caps()) return false;
    try {
      join(table, table, {.on = "t", .n_prev = 100});
      return false;
    } catch (const std::bad_alloc&) {
      return match(table["t"], table["t"])[99'999] == 99'999;
    }
  }));
}

}  // namespace
}  // namespace asofx::testing

// Checkpoints of every released version stay readable. Add samples; never change one.

#include <gtest/gtest.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "asofx/merger.hpp"
#include "asofx/stream.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

std::string sample(const std::string& name) {
  std::ifstream file(ASOFX_SAMPLES "/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Sample, MergerOfVersion1) {
  AsofMerger merger = AsofMerger::restore(sample("merger-1.bin"));
  const Table merged = merger.merge(Numbers{5, 50}, {Table(std::vector<NamedColumn>())});
  EXPECT_EQ(merged["x_v_1"].at<std::int64_t>(0), -1);
  EXPECT_EQ(merged["x_v_2"].at<std::int64_t>(1), 4);
  EXPECT_EQ(merged["x_s_2"].text_at(1), std::nullopt);
  EXPECT_EQ(merged["x_s_1"].text_at(1), "e");
}

TEST(Sample, StreamOfVersion1) {
  Stream stream = Stream::restore(sample("stream-1.bin"));
  EXPECT_EQ(stream.stats().left.rows, 4);
  stream.finish();
  const Table rest = stream.take();
  ASSERT_EQ(rest.rows(), 2);
  EXPECT_EQ(rest["bid_1"].at<std::int64_t>(0), 2);
  EXPECT_EQ(rest["bid_0"].at<std::int64_t>(1), 4);
  EXPECT_EQ(rest["s"].text_at(1), "b");
}

TEST(Sample, APythonStreamOpensAnywhere) {
  Stream stream = Stream::restore(sample("python-stream-1.bin"));
  stream.finish();
  EXPECT_EQ(stream.take()["bid"].at<std::int64_t>(3), 4);
}

TEST(Sample, APythonMergerOpensOnlyThere) {
  EXPECT_TRUE(refuses([] { AsofMerger::restore(sample("python-merger-1.bin")); },
                      ErrorCode::bad_checkpoint, {}, {"Python"}));
}

}  // namespace
}  // namespace asofx::testing

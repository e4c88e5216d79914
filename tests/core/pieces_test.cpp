// Results that are gathered piece by piece, and sweeps in rounds, at the default sizes.

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "examples.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

/// Enough left rows for several rounds on two threads, and for chunks that share their memory.
constexpr std::int64_t kPieceLeftRows = 1'200'000;
constexpr std::int64_t kPieceStep = 12;

/// Mostly short, with a stretch of long ones.
std::string note_of(std::int64_t row) {
  return std::string(row / 1'000 == 7 ? 40 : row % 5, '-') + std::to_string(row);
}

/// Every key from 0, or every twelfth. Entities change with each right key, and come in threes.
Table stepping_table(std::int64_t step) {
  Numbers keys;
  Numbers entities;
  Texts notes;
  for (std::int64_t key = 0; key < kPieceLeftRows; key += step) {
    keys.push_back(key);
    entities.push_back(key / kPieceStep % 3);
    if (step > 1) notes.push_back(note_of(key / step));
  }
  std::vector<NamedColumn> columns{{"t", std::move(keys)}, {"g", std::move(entities)}};
  if (step > 1) columns.push_back({"note", notes});
  return Table(std::move(columns));
}

TEST(Pieces, StringsOfASweepInRounds) {
  const Table left = stepping_table(1);
  const Table right = stepping_table(kPieceStep);
  for (const Direction direction : {Direction::backward, Direction::forward}) {
    const Table result =
        join(left, right, {.on = "t", .by = {"g"}, .direction = direction, .threads = 2});
    const Column& notes = result.columns().back().column;
    for (std::int64_t row = 0; row < kPieceLeftRows; ++row) {
      const bool moves_on = direction == Direction::forward && row % kPieceStep != 0;
      const std::int64_t match = row / kPieceStep + (moves_on ? 3 : 0);
      ASSERT_EQ(notes.text_at(row),
                match < right.rows() ? std::optional(note_of(match)) : std::nullopt)
          << row;
    }
  }
}

TEST(Pieces, InnerJoinKeepsColumnsTogether) {
  const Table result = join(stepping_table(1), stepping_table(kPieceStep),
                            {.on = "t", .tolerance = 8, .how = How::inner, .add = {Added::age}});
  ASSERT_EQ(names_in(result), (Texts{"t", "g", "g_right", "note", "age"}));
  ASSERT_EQ(result.rows(), kPieceLeftRows / kPieceStep * 9);
  const std::vector<NamedColumn>& columns = result.columns();
  for (std::int64_t row = 0; row < result.rows(); ++row) {
    ASSERT_EQ(columns[0].column.at<std::int64_t>(row), row / 9 * kPieceStep + row % 9);
    ASSERT_EQ(columns[2].column.at<std::int64_t>(row), row / 9 % 3);
    ASSERT_EQ(columns[3].column.text_at(row), note_of(row / 9));
    ASSERT_EQ(columns[4].column.at<std::int64_t>(row), row % 9);
  }
}

/// The merge gathers row 1 for the first left rows, before it meets the late row that replaces it.
TEST(Pieces, OnlyTheResultsValuesMustBeWellFormed) {
  Numbers keys{0, 10};
  std::vector<std::int32_t> offsets{0, 2, 1};
  for (std::int32_t row = 2; row < 1'000; ++row) {
    keys.push_back(row == 998 ? 10 : 10 * row);
    offsets.push_back(row);
  }
  const std::string bytes(1'000, 'x');
  const Table right(
      {{"t", keys}, {"note", Column::view("u", 1'000, {nullptr, offsets.data(), bytes.data()})}});
  Options options{.on = "t", .threads = 1, .block_rows = 1, .task_rows = 1};
  const Table left({{"t", Numbers(8, 15)}});
  EXPECT_EQ(shown(join(left, right, options).columns().back().column),
            R"("x" "x" "x" "x" "x" "x" "x" "x")");
  options.direction = Direction::forward;
  EXPECT_TRUE(refuses([&] { join(Table({{"t", Numbers(8, 5)}}), right, options); },
                      ErrorCode::invalid_data, {}, {"offsets"}));
}

}  // namespace
}  // namespace asofx::testing

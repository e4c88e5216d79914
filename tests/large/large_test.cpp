// Row numbers and string offsets that do not fit 32 bits.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/case.hpp"
#include "differential/judge.hpp"
#include "reference/data.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Zeros, which take no memory until they are written.
template <class T>
std::shared_ptr<T> zeros(std::int64_t count) {
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  ::madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<T*>(memory), [bytes](T* values) { ::munmap(values, bytes); }};
}

/// The right side is a short table, into which equal rows are inserted after its first. The
/// reference answers for the short one, where two such rows stand for them all.
class ManyRows : public ::testing::TestWithParam<Strategy> {
 protected:
  static constexpr std::int64_t kShortRows = 5'000;
  /// The short table's rows then lie on both sides of row 2^32.
  static constexpr std::int64_t kInserted = (std::int64_t{1} << 32) - kShortRows / 2;

  static std::int64_t stretched(std::int64_t row) { return row > 0 ? row + kInserted : row; }

  template <class T>
  static Column column_of(const reference::Column& column, bool stretch) {
    const std::int64_t rows = std::ssize(column.cells) + (stretch ? kInserted : 0);
    const std::shared_ptr<T> values = zeros<T>(rows);
    for (std::int64_t row = 0; row < std::ssize(column.cells); ++row) {
      values.get()[stretch ? stretched(row) : row] =
          static_cast<T>(std::get<reference::Int>(column.cells[row]));
    }
    return Column::view(kArrowFormat<T>, rows, {nullptr, values.get()}, values);
  }

  static Table table_of(const reference::Table& table, bool stretch) {
    std::vector<NamedColumn> columns{{"t", column_of<std::int32_t>(table.on, stretch)}};
    if (!table.by.empty()) columns.push_back({"g", column_of<std::int8_t>(table.by[0], stretch)});
    return Table(columns);
  }

  /// Keys rise by `step` every second row from `first`, and the entities come in runs.
  static reference::Table rising(std::int64_t rows, std::int64_t first, std::int64_t step) {
    reference::Table table;
    if (GetParam() != Strategy::merge) table.by.emplace_back();
    for (std::int64_t row = 0; row < rows; ++row) {
      const reference::Int key = first + row / 2 * step;
      table.on.cells.emplace_back(key);
      if (!table.by.empty()) table.by[0].cells.emplace_back(key / 1'000);
    }
    return table;
  }
};

TEST_P(ManyRows, AreMatchedAndGathered) {
  const Case join_case{.left = rising(600, -1, 37),
                       .right = rising(kShortRows, 0, 4),
                       .rules = {.direction = reference::Direction::nearest}};
  Options options{.on = "t",
                  .direction = Direction::nearest,
                  .columns = {{"t"}},
                  .add = {Added::right_row},
                  .strategy = GetParam()};
  if (!join_case.left.by.empty()) options.by = {"g"};
  const Table right = table_of(join_case.right, true);
  const Table joined = join(table_of(join_case.left, false), right, options);

  const Judge judge(join_case);
  Numbers expected;
  for (const reference::Answer& answer : judge.answers()) {
    const std::int64_t row = std::ssize(expected);
    expected.push_back(stretched(answer.row));
    ASSERT_EQ(joined["right_row"].at<std::int64_t>(row).value_or(kNoMatch), expected.back());
    if (answer.row < 0) continue;
    ASSERT_EQ(joined["t_right"].at<std::int32_t>(row), answer.row / 2 * 4);
  }
  EXPECT_EQ(expected.front(), 0);
  EXPECT_GT(std::ranges::max(expected), std::int64_t{1} << 32);
}

// `sort` and `index` would need 17 bytes and more for each row.
INSTANTIATE_TEST_SUITE_P(Strategies, ManyRows,
                         ::testing::Values(Strategy::merge, Strategy::runs, Strategy::sweep,
                                           Strategy::sort_left),
                         [](const auto& each) { return std::string(to_string(each.param)); });

/// Three strings of about a mebibyte, each gathered 700 times: 2.05 GiB.
class LongStrings : public ::testing::Test {
 protected:
  static constexpr std::int64_t kRows = 2'100;

  LongStrings() {
    for (std::size_t i = 0; i < 3; ++i) {
      std::string& text = texts_.emplace_back((std::size_t{1} << 20U) + i, '\0');
      for (std::size_t at = 0; at < text.size(); ++at)
        text[at] = static_cast<char>('a' + (at + i) % 23);
      bytes_ += text;
      offsets_.push_back(static_cast<std::int32_t>(bytes_.size()));
    }
    for (std::int64_t row = 0; row < kRows; ++row) keys_.push_back(row % 3);
  }

  /// On one thread, since each thread makes chunks of its own.
  [[nodiscard]] Column gathered(const Column& strings) const {
    const Table right({{"t", Numbers{0, 1, 2}}, {"v", strings}});
    Column column = join(Table({{"t", keys_}}), right, {.on = "t", .threads = 1})["v"];
    EXPECT_EQ(column.format(), strings.format());
    for (std::int64_t row = 0; row < kRows; ++row)
      EXPECT_TRUE(column.text_at(row) == texts_[row % 3]) << row;
    return column;
  }

  std::vector<std::string> texts_;
  std::string bytes_;
  std::vector<std::int32_t> offsets_{0};
  Numbers keys_;
};

TEST_F(LongStrings, KeepTheirNarrowOffsets) {
  EXPECT_EQ(gathered(Column::view("u", 3, {nullptr, offsets_.data(), bytes_.data()})).size(),
            kRows);
}

TEST_F(LongStrings, AreReadBeyondNarrowOffsets) {
  const Table large({{"v", gathered(texts_)}});
  ASSERT_EQ(large["v"].format(), "U");
  EXPECT_TRUE(take(large, Numbers{kRows - 1})["v"].text_at(0) == texts_[2]);
  const Rows rows = match({Numbers{2, 2, 2}, {texts_}}, {keys_, {large["v"]}});
  EXPECT_EQ(Numbers(rows.begin(), rows.end()), (Numbers{kRows - 3, kRows - 2, kRows - 1}));
}

}  // namespace
}  // namespace asofx::testing

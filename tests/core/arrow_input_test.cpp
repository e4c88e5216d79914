#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/producer.hpp"
#include "examples.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using Int32s = std::vector<std::int32_t>;

Array numbers_named(const std::string& name) {
  return {.format = "l", .name = name, .length = 2, .buffers = {nullptr, buffer_of(Numbers{1, 2})}};
}

Array strings_at(const Int32s& offsets) {
  return {.format = "u",
          .length = 2,
          .buffers = {nullptr, buffer_of(offsets), buffer_of(std::vector{'a', 'b'})}};
}

Array dictionary_at(const Int32s& codes) {
  return {.format = "i",
          .length = 2,
          .buffers = {nullptr, buffer_of(codes)},
          .dictionary = std::make_shared<Array>(strings_at({0, 1, 2}))};
}

Array batch_of(std::vector<Array> columns) {
  return {.format = "+s", .length = 2, .buffers = {nullptr}, .children = std::move(columns)};
}

template <class Result>
Result imported(const Array& array, Ledger* ledger = nullptr) {
  ArrowSchema schema = export_schema(array, ledger);
  ArrowArray data = export_array(array, ledger);
  return Result::from_arrow(&schema, &data);
}

Stream three_batches() {
  const Array batch = batch_of({numbers_named("t"), numbers_named("v")});
  return {.type = batch, .chunks = {batch, batch, batch}};
}

Table imported(const Stream& stream, Ledger& ledger) {
  ArrowArrayStream exported = export_stream(stream, &ledger);
  Table table = Table::from_arrow(&exported);
  EXPECT_EQ(exported.release, nullptr);
  return table;
}

TEST(ArrowInput, IsReleasedOnceWhenTheLastUserGoes) {
  Ledger left;
  Ledger right;
  std::optional<Table> joined =
      join(imported(three_batches(), left), imported(three_batches(), right),
           {.on = "t", .block_rows = 1, .task_rows = 1});
  EXPECT_EQ(right.outstanding(), 0);
  EXPECT_EQ(left.outstanding(), 3) << "the result shares the left's batches";

  ArrowArrayStream stream{};
  joined->to_arrow(&stream);
  joined.reset();
  ArrowArray batch{};
  ASSERT_EQ(stream.get_next(&stream, &batch), 0);
  stream.release(&stream);
  EXPECT_EQ(stream.release, nullptr);

  // The specification lets a consumer keep a child and release its parent.
  ArrowArray column = *batch.children[1];
  batch.children[1]->release = nullptr;
  batch.release(&batch);
  EXPECT_EQ(batch.release, nullptr);
  EXPECT_EQ(left.outstanding(), 1);
  EXPECT_EQ(static_cast<const std::int64_t*>(column.buffers[1])[column.offset + 1], 2);
  column.release(&column);
  EXPECT_EQ(left.outstanding(), 0);

  for (const Ledger* ledger : {&left, &right}) {
    EXPECT_EQ(std::ranges::count(ledger->callers, std::this_thread::get_id()),
              std::ssize(ledger->callers));
  }
}

TEST(ArrowInput, IsReleasedWhenTheJoinIsRefused) {
  Ledger ledger;
  EXPECT_TRUE(refuses(
      [&] {
        join(imported(three_batches(), ledger), imported(three_batches(), ledger),
             {.on = "t", .require_sorted = true});
      },
      ErrorCode::unsorted, {.side = Side::left, .column = "t", .row = 2}));
  EXPECT_EQ(ledger.outstanding(), 0);
}

TEST(ArrowInput, AFailingStreamGivesItsMessageAndIsReleased) {
  for (std::size_t call = 0; call <= 4; ++call) {
    Stream stream = three_batches();
    stream.failing_call = call;
    Ledger ledger;
    EXPECT_TRUE(
        refuses([&] { imported(stream, ledger); }, ErrorCode::invalid_data, {}, {kStreamFailure}));
    EXPECT_EQ(ledger.outstanding(), 0) << call;
  }
}

TEST(ArrowInput, ReleasedStructsAreRefused) {
  Ledger ledger;
  ArrowSchema schema = export_schema(numbers_named("t"), &ledger);
  ArrowArray array{};
  ArrowArrayStream stream{};
  EXPECT_TRUE(refuses([&] { Column::from_arrow(&schema, &array); }, ErrorCode::invalid_data));
  EXPECT_EQ(schema.release, nullptr);
  EXPECT_EQ(ledger.outstanding(), 0);
  EXPECT_TRUE(refuses([&] { Table::from_arrow(&stream); }, ErrorCode::invalid_data));
  EXPECT_TRUE(refuses([] { Table::from_arrow(nullptr, nullptr); }, ErrorCode::invalid_data));
}

TEST(ArrowInput, BrokenStructureIsRefusedAndReleased) {
  const std::vector<std::pair<const char*, std::function<void(Array&)>>> faults{
      {"empty format", [](Array& a) { a.format = ""; }},
      {"unknown format", [](Array& a) { a.format = "?"; }},
      {"unknown unit", [](Array& a) { a.format = "tsx:"; }},
      {"negative width", [](Array& a) { a.format = "w:-1"; }},
      {"decimal without a scale", [](Array& a) { a.format = "d:"; }},
      {"negative length", [](Array& a) { a.length = -1; }},
      {"negative offset", [](Array& a) { a.offset = -1; }},
      {"overflowing offset", [](Array& a) { a.offset = INT64_MAX; }},
      {"shorter than its batch", [](Array& a) { a.length = 1; }},
      {"nulls without a bitmap", [](Array& a) { a.null_count = 1; }},
      {"too few buffers", [](Array& a) { a.buffers.pop_back(); }},
      {"too many buffers", [](Array& a) { a.buffers.emplace_back(); }},
      {"no values", [](Array& a) { a.buffers[1] = nullptr; }},
      {"a child of a number", [](Array& a) { a.children = {numbers_named("")}; }},
      {"a list without a child", [](Array& a) { a.format = "+l"; }},
      {"a dictionary with real codes", [](Array& a) { (a = dictionary_at({0, 1})).format = "f"; }},
  };
  for (const auto& [name, damage] : faults) {
    Array batch = batch_of({numbers_named("t"), numbers_named("v")});
    damage(batch.children[1]);
    Ledger ledger;
    EXPECT_TRUE(refuses([&] { imported<Table>(batch, &ledger); }, ErrorCode::invalid_data)) << name;
    EXPECT_EQ(ledger.outstanding(), 0) << name;
  }
}

TEST(ArrowInput, OnlyAStructIsATable) {
  EXPECT_TRUE(refuses([] { imported<Table>(numbers_named("t")); }, ErrorCode::invalid_data));
}

TEST(ArrowInput, ABatchMustFitItsSchema) {
  Stream stream = three_batches();
  stream.chunks[2].children.pop_back();
  Ledger ledger;
  EXPECT_TRUE(refuses([&] { imported(stream, ledger); }, ErrorCode::invalid_data));
  EXPECT_EQ(ledger.outstanding(), 0);
}

TEST(ArrowInput, EndlessNestingIsRefused) {
  Array nested = numbers_named("t");
  for (int depth = 0; depth < 100; ++depth) nested = batch_of({nested});
  EXPECT_TRUE(refuses([&] { imported<Table>(nested); }, ErrorCode::out_of_range, {}, {"nest"}));
}

/// Buffers whose contents point outside their data.
std::vector<std::pair<const char*, Array>> wild_strings() {
  const auto view_at = [](std::int32_t heap, std::int32_t offset) -> Array {
    return {.format = "vu",
            .length = 2,
            .buffers = {nullptr, buffer_of(Int32s{0, 0, 0, 0, 20, 0, heap, offset}),
                        buffer_of(std::vector<char>(20)), buffer_of(Numbers{20})}};
  };
  return {{"falling offsets", strings_at({0, 900, 2})},
          {"a negative offset", strings_at({-900, 1, 2})},
          {"a code past the dictionary", dictionary_at({0, 2})},
          {"a negative code", dictionary_at({0, -1})},
          {"a view of no buffer", view_at(1, 0)},
          {"a view past its buffer", view_at(0, 1)}};
}

TEST(ArrowInput, WildEntitiesAreRefused) {
  for (const auto& wild : wild_strings()) {
    const Keys tame{Numbers{1, 2}, {Texts{"a", "b"}}};
    const auto keys = [&] { return Keys{Numbers{1, 2}, {imported<Column>(wild.second)}}; };
    EXPECT_TRUE(refuses([&] { match(keys(), tame); }, ErrorCode::invalid_data)) << wild.first;
    EXPECT_TRUE(refuses([&] { match(tame, keys()); }, ErrorCode::invalid_data)) << wild.first;
  }
}

/// A slice would make the wild offset its last, which gives the size of the buffer.
TEST(ArrowInput, WildOffsetsEndNoSlice) {
  for (const std::int32_t wild : {900, -900}) {
    Array batch = batch_of({strings_at({0, wild, 2})});
    batch.length = 1;
    EXPECT_TRUE(refuses([&] { imported<Table>(batch); }, ErrorCode::invalid_data));

    Array one = numbers_named("t");
    one.length = 1;
    ArrowArrayStream stream = export_stream({.type = one, .chunks = {one, one}});
    const Table unevenly_chunked(
        {{"t", Column::from_arrow(&stream)}, {"v", imported<Column>(strings_at({0, wild, 2}))}});
    unevenly_chunked.to_arrow(&stream);
    EXPECT_TRUE(refuses([&] { Table::from_arrow(&stream); }, ErrorCode::invalid_data, {},
                        {"string offsets"}));
  }
}

TEST(ArrowInput, WildOffsetsAreNotGathered) {
  const Array list{.format = "+l",
                   .length = 2,
                   .buffers = {nullptr, buffer_of(Int32s{0, 1, 900})},
                   .children = {numbers_named("item")}};
  const Array dense_union{
      .format = "+ud:0",
      .length = 2,
      .buffers = {buffer_of(std::vector<char>{0, 0}), buffer_of(Int32s{0, 900})},
      .children = {numbers_named("a")}};
  for (const Array& wild : {strings_at({0, 900, 2}), strings_at({-900, 1, 2}), list, dense_union}) {
    EXPECT_TRUE(refuses([&] { take(imported<Table>(batch_of({wild})), Numbers{1, 0}); },
                        ErrorCode::invalid_data))
        << wild.format;
  }
}

}  // namespace
}  // namespace asofx::testing

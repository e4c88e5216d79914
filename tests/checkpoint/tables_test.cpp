// Arrow C++ makes tables of every layout, and judges what comes back from a checkpoint.

#include <arrow/c/bridge.h>
#include <arrow/chunked_array.h>
#include <arrow/compare.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "arrow/random_arrays.hpp"
#include "asofx/asofx.hpp"
#include "differential/judge.hpp"
#include "reseal.hpp"
#include "runtime/checkpoint/checkpoint.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

using arrow::field;
using detail::CheckpointKind;

/// One type of each layout and width of offsets. With `any_bytes`, every bit pattern is a value.
TypePointer nested_type(Dice& dice, int depth, bool any_bytes, bool may_encode = true) {
  if (depth == 0) {
    return dice.pick<TypePointer>(
        {arrow::null(), arrow::boolean(), arrow::int16(), arrow::fixed_size_binary(0),
         arrow::month_day_nano_interval(), arrow::large_binary(), arrow::binary_view(),
         any_bytes ? arrow::binary() : arrow::utf8(),
         any_bytes ? arrow::int64() : arrow::timestamp(arrow::TimeUnit::NANO, "Europe/Paris")});
  }
  if (may_encode && dice.one_in(3)) {
    const TypePointer values = nested_type(dice, depth - 1, any_bytes, false);
    return dice.one_in(2) ? arrow::dictionary(arrow::uint8(), values, dice.one_in(2))
                          : arrow::run_end_encoded(arrow::int32(), values);
  }
  const TypePointer a = nested_type(dice, depth - 1, any_bytes);
  const arrow::FieldVector members{field("a", a, arrow::key_value_metadata({"unit"}, {"kg"})),
                                   field("b", nested_type(dice, 0, any_bytes))};
  return dice.pick<TypePointer>(
      {arrow::list(a), arrow::large_list(members[0]), arrow::list_view(a),
       arrow::large_list_view(a), arrow::fixed_size_list(a, dice.pick({0, 3})),
       arrow::struct_(members), arrow::struct_(arrow::FieldVector{}),
       any_bytes ? arrow::list(a) : arrow::map(arrow::utf8(), a),
       arrow::sparse_union(members, {7, 2}), arrow::dense_union(members, {0, 127})});
}

std::shared_ptr<arrow::Table> chunked_table(Dice& dice, bool any_bytes) {
  const TypePointer type = nested_type(dice, dice.pick({0, 1, 2, 3}), any_bytes);
  arrow::ArrayVector chunks;
  for (int more = dice.pick({0, 1, 1, 3}); more > 0; --more) {
    chunks.push_back(RandomArrays(dice).make(type, dice.between(0, any_bytes ? 4 : 80)));
    if (dice.one_in(3)) chunks.push_back(chunks.back());
  }
  const auto metadata = arrow::key_value_metadata({"key", ""}, {"value", "x"});
  return arrow::Table::Make(arrow::schema({field("v", type, metadata)}, metadata),
                            {std::make_shared<arrow::ChunkedArray>(chunks, type)});
}

std::string saved(const std::shared_ptr<arrow::Table>& table) {
  ArrowArrayStream stream{};
  require_ok(
      arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(table), &stream));
  detail::CheckpointWriter out(CheckpointKind::stream);
  out.table(Table::from_arrow(&stream));
  return out.finish();
}

arrow::Result<std::shared_ptr<arrow::Table>> imported(const Table& table) {
  ArrowArrayStream stream{};
  table.to_arrow(&stream);
  ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::ImportRecordBatchReader(&stream));
  return reader->ToTable();
}

TEST(TableProperty, ComesBackEqual) {
  for_all_dice(1500, [](Dice& dice) {
    const auto table = chunked_table(dice, false);
    std::string checkpoint = saved(table);
    const Table restored = detail::CheckpointReader(checkpoint, CheckpointKind::stream).table();
    checkpoint.assign(checkpoint.size(), 'x');
    const auto back = value_or_throw(imported(restored));
    require_ok(back->ValidateFull());
    require(back->schema()->Equals(*table->schema(), true), "the schema differs");
    require(back->column(0)->Equals(*table->column(0)), table->schema()->ToString().c_str());
  });
}

TEST(TableProperty, WithARightChecksumDamageIsRefusedOrHarmless) {
  int accepted = 0;
  int refused = 0;
  for_all_dice(300, [&](Dice& dice) {
    const std::string good = saved(chunked_table(dice, true));
    for (int trial = 0; trial < 30; ++trial) {
      std::string bad = good;
      char& byte = bad[kBodyAt + dice.below(bad.size() - kBodyAt)];
      byte = static_cast<char>(byte + dice.pick({1, -1, 2, 64, 128}));
      bad = resealed(bad);
      try {
        const Table table = detail::CheckpointReader(bad, CheckpointKind::stream).table();
        ++accepted;
        std::vector<std::int64_t> rows(static_cast<std::size_t>(table.rows()));
        std::iota(rows.begin(), rows.end(), 0);
        require(take(table, rows).rows() == table.rows(), "rows are missing");
        // A changed format may name a type whose values have rules of their own.
        if (const auto back = imported(table); back.ok()) require_ok((*back)->Validate());
      } catch (const Error& error) {
        require(error.code() == ErrorCode::bad_checkpoint, error.what());
        ++refused;
      }
    }
  });
  EXPECT_GT(accepted, 100);
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace asofx::testing

// A stream carries every column type, nested too, with other dictionaries in each batch.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/any_array.hpp"
#include "differential/consumer.hpp"
#include "differential/dice.hpp"
#include "differential/judge.hpp"
#include "differential/producer.hpp"
#include "support/property.hpp"

namespace asofx::testing {
namespace {

using Lines = std::vector<std::string>;

/// Ascending keys in "t", and values of one type in "v".
class Payloads {
 public:
  explicit Payloads(Dice& dice) : type_(any_type(dice, dice.pick({0, 1, 2, 3}))) {}

  /// The stream must not keep any part of it: `ledger` counts what is not released.
  Table next(std::int64_t rows, Dice& dice, Ledger& ledger) {
    std::vector<std::int64_t> keys(static_cast<std::size_t>(rows));
    for (std::int64_t& key : keys) key = now_ += dice.between(0, 3);
    keys_.insert(keys_.end(), keys.begin(), keys.end());
    const Array& values = chunks_.emplace_back(any_array(type_, rows, dice));
    ArrowSchema schema = export_schema(values);
    ArrowArray array = export_array(values, &ledger);
    return Table({{"t", std::move(keys)}, {"v", Column::from_arrow(&schema, &array)}});
  }

  [[nodiscard]] Table whole() const {
    ArrowArrayStream values = export_stream({.type = type_, .chunks = chunks_});
    return Table({{"t", keys_}, {"v", Column::from_arrow(&values)}});
  }

 private:
  Array type_;
  std::int64_t now_ = 0;
  std::vector<std::int64_t> keys_;
  std::vector<Array> chunks_;
};

void check_payloads(Dice& dice) {
  const Options options{.on = "t",
                        .tolerance = dice.pick({1, 1'000}),
                        .n_prev = dice.pick({0, 0, 2}),
                        .how = dice.pick({How::left, How::inner})};
  Ledger ledger;
  Payloads left(dice);
  Payloads right(dice);
  asofx::Stream stream(options, {.ordered = true});
  std::vector<Table> taken;
  const auto one_save_in = dice.pick<std::size_t>({2, 10, 1'000});
  for (int rounds = dice.pick({2, 6, 6, 6, 70}); rounds > 0; --rounds) {
    stream.push_left(left.next(dice.between(0, 6), dice, ledger));
    stream.push_right(right.next(dice.between(0, 6), dice, ledger));
    require(ledger.outstanding() == 0, "the stream keeps none of the caller's buffers");
    if (dice.one_in(2)) taken.push_back(stream.take(dice.between(0, 12)));
    if (!dice.one_in(one_save_in)) continue;
    const std::string saved = stream.save();
    if (dice.one_in(2)) stream = asofx::Stream::restore(saved);
  }
  stream.finish();
  taken.push_back(stream.take());

  Lines found;
  for (const Table& part : taken) std::ranges::move(consume(part), std::back_inserter(found));
  require(found == consume(join(left.whole(), right.whole(), options)), "the rows are the join's");
}

TEST(StreamProperty, CarriesEveryColumnType) { for_all_dice(500, check_payloads); }

}  // namespace
}  // namespace asofx::testing

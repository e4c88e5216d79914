#include "differential/compare_arrow.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "asofx/audit.hpp"
#include "asofx/merger.hpp"
#include "asofx/window.hpp"
#include "differential/any_array.hpp"
#include "differential/consumer.hpp"
#include "differential/judge.hpp"
#include "differential/producer.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Record batches of the one column "v", which may reach beyond its batch at both ends.
Stream any_batches(Dice& dice, std::size_t one_fault_in) {
  Array type = any_type(dice, 3);
  type.name = "v";
  Stream stream;
  for (std::size_t count = 1 + dice.below(3); count > 0; --count) {
    Array& batch = stream.chunks.emplace_back(Array{.format = "+s",
                                                    .length = dice.pick({4, 0, 1, 19}),
                                                    .offset = dice.pick({0, 0, 2}),
                                                    .buffers = {nullptr}});
    const std::int64_t length = batch.offset + batch.length + dice.pick({0, 0, 1});
    batch.children.push_back(any_array(type, length, dice, one_fault_in));
  }
  // A damaged type may describe only the one batch that was made for it.
  const auto same_type = [](const auto& self, const Array& one, const Array& other) -> bool {
    const auto same = [&](const Array& a, const Array& b) { return self(self, a, b); };
    return one.format == other.format && std::ranges::equal(one.children, other.children, same) &&
           !one.dictionary == !other.dictionary &&
           (!one.dictionary || same(*one.dictionary, *other.dictionary));
  };
  stream.type = stream.chunks.front();
  std::erase_if(stream.chunks,
                [&](const Array& batch) { return !same_type(same_type, batch, stream.type); });
  return stream;
}

void require_taken(const Column& column, const Numbers& rows, const std::vector<std::string>& all) {
  const std::vector<std::string> found = consume(column);
  require(found.size() == rows.size(), "each row is gathered");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // `all` holds the rows of a table, in brackets.
    require('[' + found[i] + " ]" == (rows[i] < 0 ? "[null ]" : all[rows[i]]),
            "a gathered value is that of its row");
  }
}

void drain(const Table& table) {
  ArrowArrayStream stream{};
  table.to_arrow(&stream);
  ArrowArray batch{};
  while (stream.get_next(&stream, &batch) == 0 && batch.release != nullptr) batch.release(&batch);
  stream.release(&stream);
}

void use(const Stream& stream, Ledger& ledger, bool is_sound, Dice& dice) {
  const auto attempt = [&](const std::function<void()>& call) {
    try {
      call();
    } catch (const Error& error) {
      if (is_sound && error.code() == ErrorCode::invalid_data) throw;
    }
  };
  ArrowArrayStream exported = export_stream(stream, &ledger);
  const Column values = Table::from_arrow(&exported)["v"];
  Numbers keys(static_cast<std::size_t>(values.size()));
  std::iota(keys.begin(), keys.end(), 0);
  const Table right({{"t", keys}, {"v", values}});
  Numbers rows(dice.below(30));
  for (std::int64_t& row : rows) row = dice.between(-1, values.size() - 1);
  const Table left({{"t", rows}});
  const Options on_t{.on = "t", .block_rows = dice.pick({0, 1, 8})};
  Options by_v = on_t;
  by_v.by = {"v"};

  if (is_sound) {
    const std::vector<std::string> all = consume(export_stream(stream));
    require_taken(values, keys, all);
    require_taken(take(right, rows)["v"], rows, all);
    require_taken(join(left, right, on_t)["v"], rows, all);
  }
  attempt([&] { drain(take(take(right, keys), rows)); });
  attempt([&] { drain(join(right, right, on_t)); });
  attempt([&] { join(right, Index(right, by_v)); });
  attempt([&] { join(right, right, {.on = "v", .null_keys = NullKeys::skip}); });
  attempt([&] { join(left, right, {.on = "t", .skip_nulls = {"v"}}); });
  const char* statistic = dice.pick({"v:count", "v:last", "v:min", "v:mean"});
  attempt([&] { window(left, right, {.before = 2, .agg = {statistic}}, on_t); });
  attempt([&] { dice.one_in(2) ? audit(right, right, by_v) : explain(right, right, 0, by_v); });
  attempt([&] {
    AsofMerger merger({.on = dice.pick({"t", "t", "v"}), .n_prev = {1}});
    for (int call = 0; call < 2; ++call) merger.merge(right[merger.options().on], Group{right});
  });
  for (const std::int64_t row : rows)
    attempt([&] { static_cast<void>(std::string(values.text_at(row).value_or(""))); });
}

}  // namespace

void check_any_column(Dice& dice, std::size_t one_fault_in) {
  Ledger ledger;
  try {
    use(any_batches(dice, one_fault_in), ledger, one_fault_in == 0, dice);
  } catch (const Error&) {
    if (one_fault_in == 0) throw;
  }
  require(ledger.exported > 0 && ledger.outstanding() == 0, "all input is released");
}

}  // namespace asofx::testing

#include "stream/feed.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "asofx/error.hpp"
#include "differential/convert.hpp"
#include "differential/judge.hpp"

namespace asofx::testing {
namespace {

using reference::Cell;
using reference::Int;
using reference::is_empty;
using reference::is_null;
using reference::Kind;
using reference::Type;

constexpr std::size_t kCallsShown = 60;
constexpr std::size_t kLongInput = 1'000;

/// The same promise or a weaker one in another type, if that type holds it.
std::optional<std::pair<Cell, Type>> in_another_type(const Cell& cell, Type type, Dice& dice) {
  if (const double* real = std::get_if<double>(&cell)) {
    if (dice.one_in(2)) return {{cell, type_of("g")}};
    if (std::abs(*real) > 1e15) return std::nullopt;
    return {{static_cast<Int>(std::floor(*real)), type_of("l")}};
  }
  const Int exact = std::get<Int>(cell) * type.tick;
  if (type.is_integer()) type = type_of(dice.pick({"c", "i", "l", "S", "L"}));
  if (type.kind == Kind::time) type = type_of(dice.pick({"tts", "ttm", "ttu", "ttn"}));
  if (type.kind == Kind::timestamp || type.kind == Kind::duration)
    type.tick = dice.pick<std::int64_t>({1, 1'000, 1'000'000, reference::kSecond});
  const Int ticks = (exact / type.tick) - (exact % type.tick < 0 ? 1 : 0);
  if (ticks < type.lowest() || ticks > type.highest()) return std::nullopt;
  return {{ticks, type}};
}

}  // namespace

const reference::Column& watermarked(const reference::Table& table, Side side) {
  return side == Side::right && table.clock ? *table.clock : table.on;
}

Feed::Input::Input(const reference::Table& table, std::size_t number, Encodings encodings,
                   Dice& dice)
    : index(number),
      clock(watermarked(table, number == 0 ? Side::left : Side::right)),
      least_from(table.rows() + 1),
      batches(table, number == 0 ? Side::left : Side::right, encodings, dice) {
  for (std::size_t row = table.rows(); row-- > 0;) {
    const Cell& cell = clock.cells[row];
    const Cell& later = least_from[row + 1];
    least_from[row] = !is_empty(cell) && (is_null(later) || cell < later) ? cell : later;
  }
}

Feed::Feed(std::span<const reference::Table* const> tables, const std::vector<Options>& joins,
           StreamOptions options, Dice& dice, Caller caller)
    : dice_(dice),
      caller_(std::move(caller)),
      options_(options),
      encodings_(
          dice.pick({Encodings::flat, Encodings::flat, Encodings::views, Encodings::dictionaries})),
      most_rows_(dice.pick<std::size_t>({2, 6, 20, kMostDictionaryRows - 1})),
      one_save_in_(dice.pick({2U, 4U, 16U, 4'000U})),
      one_take_in_(dice.pick({1U, 1U, 3U, 20U})),
      untyped_(encodings_ != Encodings::flat && dice.one_in(3)),
      stream_(joins, options) {
  for (const reference::Table* table : tables)
    inputs_.emplace_back(*table, inputs_.size(), encodings_, dice);
  if (std::max(tables[0]->rows(), tables[1]->rows()) < kLongInput) return;
  one_save_in_ = dice.pick({100U, 4'000U});
  most_rows_ = encodings_ == Encodings::dictionaries ? kMostDictionaryRows - 1
                                                     : dice.pick({100U, 300U, 3'000U});
}

std::string Feed::history() const {
  std::string text = options_.ordered ? "ordered:" : "unordered:";
  for (const std::string& name : history_) text += " " + name;
  return text;
}

void Feed::call(std::string name, const std::function<void()>& step) {
  history_.push_back(std::move(name));
  if (history_.size() > kCallsShown) history_.pop_front();
  caller_(step);
}

/// Any input, or the one that has come least far.
Feed::Input& Feed::choose_input() {
  if (dice_.one_in(2)) return inputs_[dice_.below(inputs_.size())];
  return *std::ranges::min_element(inputs_, {}, [](const Input& input) {
    const std::size_t per_mille = 1'000 * input.told.rows / input.least_from.size();
    return std::pair(input.told.finished, per_mille);
  });
}

void Feed::push_batch(Input& input, const RowList& rows) {
  const Table batch = input.batches.batch(rows, dice_, untyped_);
  call("push" + std::to_string(input.index) + "(" + std::to_string(rows.size()) + ")", [&] {
    input.index == 0 ? stream_.push_left(batch) : stream_.push_right(batch, input.index - 1);
  });
  overwrite(batch);
  input.has_columns = true;
}

void Feed::push(Input& input) {
  Told& told = input.told;
  const std::size_t size = dice_.below(most_rows_ + 1);
  const RowList rows =
      rows_between(told.rows, std::min(told.rows + size, input.clock.cells.size()));
  if (encodings_ == Encodings::flat && input.has_columns && dice_.one_in(2)) {
    for (const std::size_t row : rows) {
      const std::vector<Value> values = input.batches.row(row);
      call("row" + std::to_string(input.index), [&] {
        input.index == 0 ? stream_.push_left(values) : stream_.push_right(values, input.index - 1);
      });
    }
  } else {
    push_batch(input, rows);
  }
  for (const std::size_t row : rows) {
    const Cell& cell = input.clock.cells[row];
    if (is_empty(cell)) continue;
    if (cell < told.watermark) input.late.push_back(row);
    if (options_.ordered) told.watermark = std::max(told.watermark, cell);
  }
  told.rows += rows.size();
}

/// The next rows, and then an old one.
void Feed::push_late_row(Input& input) {
  const Told& told = input.told;
  if (told.rows == 0 || options_.late_rows == LateRows::count) return;
  RowList rows = rows_between(
      told.rows, std::min(told.rows + dice_.below(most_rows_), input.clock.cells.size()));
  const Cell& old = input.clock.cells[rows.emplace_back(dice_.below(told.rows))];
  if (is_empty(old) || old >= told.watermark) return;
  const std::optional<std::string> before =
      dice_.one_in(one_save_in_) ? std::optional(stream_.save()) : std::nullopt;
  try {
    push_batch(input, rows);
  } catch (const Error&) {
    require(!before || stream_.save() == before, "a refused batch changes nothing");
    return;
  }
  throw Disagreement("a late row was accepted");
}

void Feed::advance(Input& input) {
  const std::size_t next = input.told.rows;
  std::size_t from = dice_.one_in(4) ? dice_.below(next + 1) : next;
  if (options_.late_rows == LateRows::count)
    from = std::min(from + dice_.below(4), input.clock.cells.size());
  std::pair<Cell, Type> promise{input.least_from[from], input.clock.type};
  if (is_null(promise.first)) return;
  const auto other = options_.late_rows == LateRows::error && dice_.one_in(3)
                         ? in_another_type(promise.first, promise.second, dice_)
                         : std::nullopt;
  const auto& [cell, type] = other ? *other : promise;
  const std::string format = format_of(type);
  const Value value = value_of(cell, type, format);
  call("advance" + std::to_string(input.index) + "(" + to_text(cell) + " " + format + ")", [&] {
    input.index == 0 ? stream_.advance_left(value) : stream_.advance_right(value, input.index - 1);
  });
  if (!other) input.told.watermark = std::max(input.told.watermark, cell);
}

void Feed::finish(Input& input) {
  call("finish" + std::to_string(input.index),
       [&] { input.index == 0 ? stream_.finish_left() : stream_.finish_right(input.index - 1); });
  input.told.finished = true;
}

void Feed::take() {
  if (dice_.one_in(2)) {
    take_all();
  } else if (dice_.one_in(4)) {
    call("waiting_for", [&] { static_cast<void>(stream_.waiting_for()); });
  } else if (encodings_ == Encodings::flat && dice_.one_in(2)) {
    for (std::size_t count = dice_.below(most_rows_ + 1); count > 0; --count) {
      std::span<const Value> row;
      call("take_row", [&] { row = stream_.take_row(); });
      taken_.add(row);
    }
  } else {
    const auto most = static_cast<std::int64_t>(dice_.below(most_rows_ + 1));
    std::optional<Table> rows;
    call("take(" + std::to_string(most) + ")", [&] { rows = stream_.take(most); });
    require(rows.value().rows() <= most, "take keeps to its limit");
    taken_.add(rows.value());
  }
}

void Feed::take_all() {
  std::optional<Table> rows;
  call("take", [&] { rows = stream_.take(); });
  taken_.add(rows.value());
  const InputStats left = stream_.stats().left;
  const std::optional<std::size_t> awaited = stream_.waiting_for();
  require(awaited.has_value() == (left.held > 0), "the rows that take leaves are waiting");
  if (!awaited || rules_.empty() || !std::ranges::all_of(inputs_, &Input::has_columns)) return;
  const auto first = static_cast<std::size_t>(left.rows - left.held);
  if (rules_[*awaited].is_due(first, inputs_[*awaited + 1].told))
    throw Disagreement("left row " + std::to_string(first) + " is due, but held back");
}

void Feed::save() {
  std::string saved;
  call("save", [&] { saved = stream_.save(); });
  if (dice_.one_in(2)) call("restore", [&] { stream_ = Stream::restore(saved); });
}

void Feed::run(std::span<const Promptness> rules) {
  if (!untyped_) rules_ = rules;  // A watermark counts only once its column has a type.
  const auto is_finished = [](const Input& input) { return input.told.finished; };
  while (!std::ranges::all_of(inputs_, is_finished)) {
    Input& input = choose_input();
    if (input.told.finished) continue;
    if (dice_.one_in(8)) advance(input);
    if (dice_.one_in(8)) push_late_row(input);
    push(input);
    if (dice_.one_in(options_.ordered ? 4 : 1)) advance(input);
    if (input.told.rows == input.clock.cells.size() && dice_.one_in(2)) finish(input);
    if (dice_.one_in(one_save_in_)) save();
    if (dice_.one_in(one_take_in_)) take();
    if (dice_.one_in(one_save_in_)) save();
  }
  take_all();
  const StreamStats stats = stream_.stats();
  require(stats.left.held == 0, "every row is taken in the end");
  for (const Input& input : inputs_) {
    const InputStats& counted = input.index == 0 ? stats.left : stats.rights[input.index - 1];
    require(counted.finished && counted.rows == std::ssize(input.clock.cells) &&
                counted.late == std::ssize(input.late),
            "the stats count every row, and the late ones");
  }
}

}  // namespace asofx::testing

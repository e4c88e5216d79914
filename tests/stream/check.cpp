#include "stream/check.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/join.hpp"
#include "asofx/stream.hpp"
#include "differential/calls.hpp"
#include "differential/convert.hpp"
#include "differential/judge.hpp"
#include "differential/layout.hpp"
#include "stream/batches.hpp"
#include "stream/promptness.hpp"

namespace asofx::testing {
namespace {

using reference::Cell;
using reference::Int;

RowList all_rows(const reference::Table& table) { return rows_between(0, table.rows()); }

/// A stream takes integers in the right's signedness, whatever the left's keys.
void drop_unfit_left_rows(Case& join) {
  RowList rows = all_rows(join.left);
  const auto drop = [&](const reference::Column& left, const reference::Type& right) {
    if (!left.type.is_integer()) return;
    const reference::Type common = format_of(right) == "L" ? right : reference::Type();
    std::erase_if(rows, [&](std::size_t row) {
      const Int* key = std::get_if<Int>(&left.cells[row]);
      return key != nullptr && (*key < common.lowest() || *key > common.highest());
    });
  };
  drop(join.left.on, join.right.on.type);
  if (join.right.clock) drop(join.left.clock.value_or(join.left.on), join.right.clock->type);
  join.left = rows_of(join.left, rows);
}

/// A stream also wants the key of a right row without availability to fit the finest unit.
void drop_unfit_keys_without_clock(Case& join) {
  for (std::size_t row = 0; join.right.clock && row < join.right.rows(); ++row) {
    if (!reference::is_empty(join.right.clock->cells[row])) continue;
    Case alone{
        .left = rows_of(join.left, {}), .right = rows_of(join.right, {row}), .rules = join.rules};
    alone.left.clock = alone.right.clock = {};
    if (Judge(alone).refusal()) join.right.on.cells[row] = {};
  }
}

/// Leaves the rows as they are, or brings them in the order of their watermark, or nearly so.
void arrange_arrival(reference::Table& table, Side side, std::size_t disorder, Dice& dice) {
  const std::vector<Cell>& cells = watermarked(table, side).cells;
  RowList rows = all_rows(table);
  RowList places = rows;
  std::erase_if(places, [&](std::size_t row) { return reference::is_empty(cells[row]); });
  RowList sorted = places;
  std::ranges::stable_sort(sorted,
                           [&](std::size_t a, std::size_t b) { return cells[a] < cells[b]; });
  for (std::size_t i = 0; i < places.size(); ++i) rows[places[i]] = sorted[i];
  for (std::size_t i = 0; disorder > 0 && i + disorder < rows.size(); i += 1 + dice.below(4))
    std::swap(rows[i], rows[i + dice.below(disorder + 1)]);
  table = rows_of(table, rows);
}

std::optional<reference::Refusal> refusal_of(const Case& join, bool with_age) {
  Judge judge(join);
  if (with_age) judge.expect_ages();
  return judge.refusal();
}

bool has_age(const Options& options) { return std::ranges::count(options.add, Added::age) > 0; }

/// The same left against some of the right's rows, perhaps in another direction.
Case another_right(Case join, Dice& dice) {
  RowList rows = all_rows(join.right);
  std::erase_if(rows, [&](std::size_t /*row*/) { return dice.one_in(3); });
  join.right = rows_of(join.right, rows);
  if (dice.one_in(2)) join.rules.tolerance.reset();
  if (join.rules.n_prev == 0)
    join.rules.direction = static_cast<reference::Direction>(dice.below(3));
  return join;
}

Options choose_stream_options(const Case& join, std::size_t number, Dice& dice) {
  Options options = choose_options(join, Strategy::automatic, dice);
  name_columns(join, options);
  if (join.rules.offsets.size() < 2 && dice.one_in(4)) options.how = How::inner;
  if (number > 0) options.prefix = "r" + std::to_string(number) + "_";
  if (dice.one_in(4)) options.columns = {{"label"}};
  options.add = {Added::right_row};
  if (dice.one_in(2)) options.add.push_back(Added::matched_on);
  if (dice.one_in(2)) options.add.push_back(Added::age);
  dice.shuffle(options.add);
  return options;
}

/// Of several faults a stream may meet another first, so the row that it blames is judged alone.
void require_true_fault(const Error& error, const Case& join, const Options& options) {
  const auto is_cause = [&](const Case& part) {
    const auto refusal = refusal_of(part, has_age(options));
    if (!refusal) return false;
    // The reference looks no further after either of these.
    using Cause = reference::Refusal::Cause;
    return code_of(refusal->cause) == error.code() || refusal->cause == Cause::option ||
           refusal->cause == Cause::null_key;
  };
  const Place& place = error.place();
  bool is_true = !place.row && is_cause(join);
  if (place.row) {
    const bool is_left = place.side == Side::left;
    const reference::Table& table = is_left ? join.left : join.right;
    const auto row = static_cast<std::size_t>(*place.row);
    require(row < table.rows(), "the error names a row that was pushed");
    Case part{
        .left = rows_of(join.left, {}), .right = rows_of(join.right, {}), .rules = join.rules};
    (is_left ? part.left : part.right) = rows_of(table, {row});
    if (error.code() == ErrorCode::null_key) {
      const std::vector<Field> fields = fields_of(table, place.side.value());
      const auto blamed = std::ranges::find(fields, place.column, &Field::name);
      require(blamed != fields.end() && reference::is_empty(blamed->column->cells[row]) &&
                  (!join.rules.skip_null_keys || place.column == options.revision),
              "a null key is refused where it is, unless it is to be skipped");
      return;
    }
    const auto is_greater = [&](const Cell& key) { return key > table.on.cells[row]; };
    is_true = error.code() == ErrorCode::unsorted
                  ? join.rules.require_sorted &&
                        std::ranges::any_of(std::span(table.on.cells).first(row), is_greater)
                  : is_cause(part);
    part.right = join.right;
    // A fault in a match may come before one in later right rows, which leaves nothing to judge by.
    const bool is_in_match = is_left && (error.code() == ErrorCode::ambiguous ||
                                         error.code() == ErrorCode::out_of_range);
    is_true = is_true || (is_in_match && (is_cause(part) || !Judge(part).has_answers()));
  }
  if (!is_true) throw Disagreement(std::string("no such fault: ") + error.what());
}

RowList rows_but(const reference::Table& table, const RowList& late) {
  RowList rows = all_rows(table);
  std::erase_if(rows, [&](std::size_t row) { return std::ranges::binary_search(late, row); });
  return rows;
}

Table table_of(const reference::Table& table, Side side, const RowList& rows, Dice& dice) {
  return Batches(table, side, Encodings::flat, dice).batch(rows, dice);
}

/// The rows taken are `join`'s, whose matches are the reference's.
Outcome require_result(const Feed& feed, std::deque<Case> cases, const std::vector<Options>& joins,
                       Dice& dice) {
  const RowList in_time = rows_but(cases[0].left, feed.late(0));
  const Table left = table_of(cases[0].left, Side::left, in_time, dice);
  std::vector<Right> rights;
  bool has_matches = false;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    cases[i].left = rows_of(cases[i].left, in_time);
    const reference::Table& right = cases[i].right;
    rights.push_back({table_of(right, Side::right, all_rows(right), dice), joins[i]});
    const Judge judge(cases[i]);
    require(!judge.refusal(), "the stream refuses what the reference does");
    has_matches = has_matches || judge.matched() > 0;
    Options options = joins[i];
    options.how = How::left;
    options.columns.emplace();
    options.add = {Added::right_row};
    const Table matches = join(left, std::get<Table>(rights.back().table), options);
    std::vector<std::int64_t> rows;
    for (const auto& [name, column] : std::span(matches.columns()).last(rows_found(options))) {
      for (std::int64_t row = 0; row < column.size(); ++row)
        rows.push_back(column.at<std::int64_t>(row).value_or(-1));
    }
    judge.require_rows(rows);
  }
  feed.taken().require_equal_to(join(left, rights));
  return has_matches ? Outcome::matches : Outcome::no_match;
}

}  // namespace

Outcome check_stream(Case join, Dice& dice, const Caller& caller) {
  join.rules.require_match.reset();
  drop_unfit_left_rows(join);
  drop_unfit_keys_without_clock(join);
  StreamOptions options;
  if (!dice.one_in(4)) {
    const auto disorder = dice.pick<std::size_t>({0, 0, 0, 1, 10});
    arrange_arrival(join.left, Side::left, disorder, dice);
    arrange_arrival(join.right, Side::right, disorder, dice);
    options.ordered = disorder == 0 && dice.one_in(2);
  }
  std::deque<Case> cases{join};
  const bool is_sound = !refusal_of(join, true);
  for (std::size_t more = is_sound ? dice.pick({0U, 0U, 0U, 1U, 2U}) : 0; more > 0; --more) {
    if (refusal_of(cases.emplace_back(another_right(join, dice)), true)) cases.pop_back();
  }
  if (is_sound && dice.one_in(6)) {
    options = {.ordered = dice.one_in(2), .late_rows = LateRows::count};
    for (Case& each : cases) each.rules.skip_null_keys = true;
  }

  std::vector<Options> joins;
  std::vector<const reference::Table*> tables{&cases[0].left};
  std::deque<Judge> judges;
  std::vector<Promptness> rules;
  for (const Case& each : cases) {
    joins.push_back(choose_stream_options(each, joins.size(), dice));
    tables.push_back(&each.right);
    if (is_sound && options.late_rows == LateRows::error)
      rules.emplace_back(each, judges.emplace_back(each));
  }
  std::optional<Feed> feed;
  try {
    std::optional<Error> refusal;
    try {
      feed.emplace(tables, joins, options, dice, caller).run(rules);
    } catch (const Error& error) {
      refusal = error;
    }
    for (std::size_t i = 0; feed && i < cases.size(); ++i) {
      // A late right row keeps its number, as one with a null key does.
      for (const std::size_t row : feed->late(i + 1)) cases[i].right.on.cells[row] = {};
    }
    if (!refusal) return require_result(feed.value(), cases, joins, dice);
    const std::size_t table = refusal->place().table.value_or(0);
    require_true_fault(*refusal, cases.at(table), joins.at(table));
    return Outcome::refused;
  } catch (const std::runtime_error& failure) {
    throw Disagreement(std::string(failure.what()) + "\n" + (feed ? feed->history() : "") +
                       "\nAs it was fed:\n" + to_text(join));
  }
}

}  // namespace asofx::testing

#include "support/verbs.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "differential/any_array.hpp"
#include "differential/dice.hpp"
#include "differential/producer.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

Column in_chunks(const Array& type, std::int64_t rows, Dice& dice) {
  const Array first = any_array(type, rows / 2, dice);
  ArrowArrayStream stream =
      export_stream({.type = first, .chunks = {first, any_array(type, rows - rows / 2, dice)}});
  return Column::from_arrow(&stream);
}

Column typed(const char* format, const Buffer& values, std::int64_t rows) {
  return Column::view(format, rows, {nullptr, values.get()}, values);
}

std::vector<NamedColumn> flat_columns(std::int64_t rows, bool in_key_order, Dice& dice) {
  Numbers keys;
  Numbers values;
  std::vector<std::string> entities;
  for (std::int64_t row = 0; row < rows; ++row) {
    keys.push_back(600 * (in_key_order ? row : dice.between(0, rows)));
    values.push_back(dice.between(0, 99));
    const std::int64_t entity = dice.between(0, rows / 2);
    entities.push_back((entity % 2 == 0 ? "e" : "an entity named ") + std::to_string(entity));
  }
  return {{"t", typed("tss:Europe/Oslo", buffer_of(keys), rows)},
          {"g", entities},
          {"v", std::move(values)}};
}

Table table_of(const Rows& rows) { return Table({{"rows", Numbers(rows.begin(), rows.end())}}); }

Table table_of(const Findings& findings) {
  return Table({{"findings", std::vector{findings.text, findings.json, findings.html}}});
}

Options by_entity(Options options) {
  options.on = "t";
  options.by = {"g"};
  return options;
}

Table only_flat(const Table& table) {
  return Table({table.columns().begin(), table.columns().begin() + 3});
}

void add_matches(const Sides& sorted, const Sides& shuffled, std::vector<Verb>& verbs) {
  for (const Strategy strategy : {Strategy::merge, Strategy::runs, Strategy::sweep, Strategy::sort,
                                  Strategy::sort_left, Strategy::index}) {
    const auto keys_of = [&](const Table& table) -> Keys {
      if (strategy == Strategy::merge) return table["t"];
      if (strategy == Strategy::runs) return {table["t"], {table["t"]}};
      return {table["t"], {table["g"]}};
    };
    const Sides& sides = strategy <= Strategy::sweep ? sorted : shuffled;
    verbs.push_back(
        {"match_" + std::string(to_string(strategy)),
         [strategy, left = keys_of(sides.left), right = keys_of(sides.right)](Options options) {
           options.strategy = strategy;
           options.direction = Direction::nearest;
           return table_of(match(left, right, options));
         }});
  }
  const auto rows = sorted.left.rows();
  const Column dates = typed("tdD", buffer_of(std::vector<std::int32_t>(rows)), rows);
  verbs.push_back({"match_dates", [=](Options options) {
                     options.dates_at = std::chrono::hours(5);
                     return table_of(match(dates, shuffled.right["t"], options));
                   }});
}

void add_joins(const Sides& sorted, const Sides& shuffled, std::vector<Verb>& verbs) {
  verbs.push_back({"join_nested", [=](Options options) {
                     options.add = {Added::age, Added::reason, Added::matched_on};
                     return join(sorted.left, sorted.right, by_entity(options));
                   }});
  verbs.push_back({"join_history", [=](Options options) {
                     options.available_on = "t";
                     options.revision = "v";
                     options.skip_nulls = {"v"};
                     options.n_prev = 1;
                     options.offset = {"-1h", "-10min"};
                     return join(shuffled.left, only_flat(shuffled.right), by_entity(options));
                   }});
  const Index index(only_flat(shuffled.right), by_entity({}));
  verbs.push_back({"join_several", [=](const Options& options) {
                     std::vector<Right> rights{{index, options},
                                               {only_flat(sorted.right), by_entity(options)}};
                     rights[1].options.how = How::inner;
                     rights[1].options.prefix = "second_";
                     return join(shuffled.left, rights);
                   }});
  verbs.push_back(
      {"index_join", [=](const Options& options) { return join(shuffled.left, index, options); }});
  verbs.push_back({"index_window", [=](const Options& options) {
                     const Window extent{.before = "5h",
                                         .agg = {"v:sum", "v:std", "v:max", "g:last"},
                                         .row_range = true};
                     return window(shuffled.left, index, extent, options);
                   }});
  verbs.push_back({"index_audit", [=](const Options& options) {
                     return table_of(audit(shuffled.left, index, options, "1d"));
                   }});
  verbs.push_back({"index_explain", [=](const Options& options) {
                     return table_of(explain(shuffled.left, index, 1, options));
                   }});
}

}  // namespace

Sides sample_sides(std::int64_t rows, bool in_key_order) {
  Dice dice(1);
  const Array text{.format = "u"};
  const Array names{.format = "i", .dictionary = std::make_shared<Array>(text)};
  std::vector<NamedColumn> right = flat_columns(rows, in_key_order, dice);
  for (const Array& type : std::vector<Array>{
           {.format = "+l", .children = {{.format = "+s", .children = {text, names}}}},
           {.format = "+ud:0,1", .children = {{.format = "vu"}, {.format = "b"}}},
           {.format = "+r", .children = {{.format = "i"}, text}}}) {
    right.push_back({type.format, in_chunks(type, rows, dice)});
  }
  return {Table(flat_columns(rows, in_key_order, dice)), Table(std::move(right))};
}

std::vector<Verb> sample_verbs(std::int64_t rows) {
  const Sides sorted = sample_sides(rows, true);
  const Sides shuffled = sample_sides(rows, false);
  std::vector<Verb> verbs;
  add_matches(sorted, shuffled, verbs);
  add_joins(sorted, shuffled, verbs);
  verbs.push_back({"window", [=](const Options& options) {
                     return window(sorted.left, sorted.right,
                                   {.before = "1h", .agg = {"v:mean", "v:min"}},
                                   by_entity(options));
                   }});
  verbs.push_back({"merger", [=](const Options& options) {
                     AsofMerger merger({.on = "t", .n_prev = {1}});
                     return merger.merge(sorted.left["t"], Group{only_flat(sorted.right)}, options);
                   }});
  return verbs;
}

}  // namespace asofx::testing

#include "runtime/stream/input.hpp"

#include <algorithm>
#include <set>

#include "runtime/arrow/same_type.hpp"
#include "runtime/arrow/table.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

Column without_rows(const Column& column) {
  return make_column(column.data().type, std::vector<Array>());
}

std::set<std::string> named_columns(Side side, std::span<const Options> joins) {
  std::set<std::string> all;
  for (const Options& join : joins) {
    const KeyNames names = names_for(side, join);
    all.insert({names.on, names.clock, names.revision});
    all.insert(names.by.begin(), names.by.end());
    all.insert(names.skip_nulls.begin(), names.skip_nulls.end());
    if (side == Side::right && join.columns) all.insert(join.columns->begin(), join.columns->end());
  }
  return all;
}

/// The column at `place` if it has that name, which need then not be the only one.
const Column& column_named(const Table& table, const std::string& name, std::size_t place,
                           Side side) {
  return place < table.columns().size() && table.columns()[place].name == name
             ? table.columns()[place].column
             : find_column(table, name, side).column;
}

/// Calls on_low(row) for each key below `least`, which with `rises` follows the keys. Returns the
/// greatest of the others.
template <class OnLow>
std::optional<std::int64_t> screen(const KeyReader& keys, std::int64_t least, bool rises,
                                   const Kernels& kernels, OnLow on_low) {
  std::optional<std::int64_t> greatest;
  const auto pass = [&](std::int64_t key) {
    greatest = std::max(greatest.value_or(key), key);
    if (rises) least = key;
  };
  KeyScratch scratch;
  for (Range rest{0, keys.size()}; !rest.empty(); rest.begin += kBlockRows) {
    const Range rows = rest.head(kBlockRows);
    const auto count = static_cast<std::size_t>(rows.size());
    const KeyBlock block = keys.read(rows, scratch);
    if (block.missing == nullptr && kernels.is_sorted(block.keys, count) &&
        block.keys[0] >= least) {
      pass(block.keys[count - 1]);
      continue;
    }
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      if (block.missing != nullptr && block.missing[i]) continue;
      block.keys[i] < least ? on_low(rows.begin + i) : pass(block.keys[i]);
    }
  }
  return greatest;
}

}  // namespace

Input::Reader::Reader(const Input& input, const SideColumns& columns, Scheduler& scheduler)
    : key(columns, columns.on, NullKeys::skip, scheduler) {
  if (input.side_ == Side::right && columns.clock)
    availability.emplace(columns, *columns.clock, NullKeys::skip, scheduler);
}

Input::Input(Side side, std::span<const Options> joins, const StreamOptions& options,
             const SavedInput& saved)
    : side_(side),
      joins_(joins),
      options_(options),
      progress_(saved.progress),
      model_(choose_model()),
      watermarked_(describe_watermarked()),
      held_(model_, saved.numbers, progress_.rows) {
  if (const Watermark given = progress_.watermark; given.is_set())
    progress_.watermark.set(Watermark().raised_to(given.key(), watermarked_, joins[0].dates_at));
}

Table Input::choose_model() {
  const std::set<std::string> named = named_columns(side_, joins_);
  std::vector<NamedColumn> columns;
  if (!progress_.first_batch) {
    columns.reserve(named.size());
    for (const std::string& name : named) columns.push_back({name, Column::view("n", 0, {})});
    return Table(std::move(columns));
  }
  const std::vector<NamedColumn>& all = progress_.first_batch->columns();
  for (const std::string& name : named) {
    if (!name.empty()) find_column(*progress_.first_batch, name, side_);
  }
  for (std::size_t place = 0; place < all.size(); ++place) {
    if (side_ == Side::right && joins_[0].columns && !named.contains(all[place].name)) continue;
    columns.push_back({all[place].name, without_rows(all[place].column)});
    places_.push_back(place);
  }
  return Table(std::move(columns));
}

KeyDescription Input::describe_watermarked() const {
  const SideColumns columns(model_, names_for(side_, joins_[0]), side_);
  const NamedColumn& named = side_ == Side::right && columns.clock ? *columns.clock : columns.on;
  return columns.describe(find_column(model_, named.name, side_));
}

std::optional<Table> Input::columns_learnt_from(const Table& batch) const {
  if (!progress_.first_batch) {
    std::vector<NamedColumn> columns = batch.columns();
    for (NamedColumn& named : columns) named.column = without_rows(named.column);
    return Table(std::move(columns));
  }
  std::vector<NamedColumn> columns;
  for (const std::size_t place : places_) {
    const NamedColumn& known = progress_.first_batch->columns()[place];
    if (!is_untyped(known.column) || batch.rows() == 0) continue;
    const Column& given = column_named(batch, known.name, place, side_);
    if (is_untyped(given)) continue;
    if (columns.empty()) columns = progress_.first_batch->columns();
    columns[place].column = without_rows(given);
  }
  return columns.empty() ? std::nullopt : std::optional(Table(std::move(columns)));
}

Table Input::conform(const Table& batch, Scheduler& scheduler) const {
  std::vector<NamedColumn> columns;
  columns.reserve(places_.size());
  for (const NamedColumn& wanted : model_.columns()) {
    Column column = column_named(batch, wanted.name, places_[columns.size()], side_);
    if (is_untyped(column) && !is_untyped(wanted.column)) {
      const std::vector<std::int64_t> none(static_cast<std::size_t>(batch.rows()), -1);
      column = take_columns({&wanted.column, 1}, none, 0, scheduler)[0];
    } else {
      require_type(column, wanted, side_, "the first batch's");
    }
    columns.push_back({wanted.name, std::move(column)});
  }
  if (batch.columns().size() > columns.size() && (side_ == Side::left || !joins_[0].columns)) {
    const auto other = std::ranges::find_if(batch.columns(), [&](const NamedColumn& given) {
      return std::ranges::count(batch.columns(), given.name, &NamedColumn::name) >
             std::ranges::count(columns, given.name, &NamedColumn::name);
    });
    throw Error(ErrorCode::type_mismatch, "the first batch had no such column; drop it",
                {.side = side_, .column = other->name});
  }
  return Table(std::move(columns));
}

void Input::require_open() const {
  if (progress_.finished)
    throw Error(ErrorCode::late_row, "this input is finished, and takes no more rows",
                {.side = side_});
}

Input::Verdict Input::judge(const Reader& reader, Growing<std::int64_t>& late) const {
  const Kernels& kernels = kernels_for(joins_[0].instruction_set);
  const KeyReader& keys = reader.key.reader;
  std::optional<std::int64_t> greatest_key;
  if (std::ranges::any_of(joins_, &Options::require_sorted)) {
    greatest_key = screen(keys, progress_.greatest_key.value_or(INT64_MIN), true, kernels,
                          [&](std::int64_t row) { keys.refuse_unsorted(row); });
  }
  const KeyReader& watermarked = reader.availability ? reader.availability->reader : keys;
  const auto on_late = [&](std::int64_t row) {
    if (options_.late_rows == LateRows::error) {
      throw Error(ErrorCode::late_row,
                  concat(options_.ordered ? "this row lies below an earlier row or the watermark; "
                                            "sort the input, or drop ordered and advance the "
                                            "watermark by hand"
                                          : "this row lies below the watermark; advance that later",
                         R"(, or leave such rows out with late_rows="count")"),
                  watermarked.description().place(row));
    }
    late.push_back(row);
  };
  const std::optional<std::int64_t> greatest =
      screen(watermarked, progress_.watermark.natural(), options_.ordered, kernels, on_late);
  return {.watermark = options_.ordered ? greatest : std::nullopt,
          .greatest_key = reader.availability ? greatest_key : greatest};
}

void Input::accept(const Verdict& verdict, std::int64_t rows, std::int64_t late) {
  if (verdict.watermark) progress_.watermark.set({watermarked_.type.format, *verdict.watermark});
  progress_.greatest_key = std::max(progress_.greatest_key, verdict.greatest_key);
  progress_.rows += rows;
  progress_.late += late;
}

TypedKey Input::watermark_after(const Value& promise, const Kernels& kernels) const {
  return progress_.watermark.raised_to(promise_of(promise, watermarked_, kernels), watermarked_,
                                       joins_[0].dates_at);
}

}  // namespace asofx::detail

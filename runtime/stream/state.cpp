// How rows enter a stream, and how it lets them go.

#include "runtime/stream/state.hpp"

#include <algorithm>

#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

// Looking for dead right rows costs about as much as the rows that stay, so many more are let in
// first; but not so many that they leave the cache. `./run bench micro` set these.
constexpr std::int64_t kLeastSlack = 1024;
constexpr std::int64_t kSlackPerRow = 16;
constexpr std::int64_t kCachedSlack = 1 << 16;

/// At the limit, dropping dead rows must free this part of it, or it would be due at every push.
constexpr std::int64_t kHeadroom = 64;

/// Entities without rows are forgotten once there are this many, and several for each row held.
constexpr std::int64_t kSpareEntities = 1 << 16;
constexpr std::int64_t kEntitiesPerRow = 4;

}  // namespace

template <class Step>
void StreamState::for_each_leg(std::size_t index, Step step) {
  if (index != kLeftInput) {
    step(legs_[index - 1]);
    return;
  }
  for (std::size_t i = 0; i < legs_.size(); ++i) about(i + 1, [&] { step(legs_[i]); });
}

StreamState::Readers::Readers(StreamState& state, std::size_t index, const Table& rows)
    : table(rows) {
  const Input& input = state.input(index);
  state.for_each_leg(index, [&](Leg& leg) { legs.emplace_back(leg, table, input.side()); });
  order.emplace(input, legs.front().columns, state.scheduler_);
}

StreamState::StreamState(std::vector<Options> joins, StreamOptions options,
                         std::span<const SavedInput> saved)
    : joins_(std::move(joins)), options_(options), scheduler_(joins_[0], 0) {
  inlets_.push_back({Input(Side::left, joins_, options_, saved[kLeftInput])});
  for (std::size_t index = 1; index < saved.size(); ++index) {
    about(index, [&] {
      const Options& join = joins_[index - 1];
      inlets_.push_back({Input(Side::right, {&join, 1}, options_, saved[index])});
      legs_.emplace_back(join, input(kLeftInput), input(index));
    });
  }
  if (std::ranges::all_of(
          saved, [](const SavedInput& each) { return each.progress.first_batch.has_value(); })) {
    output_.emplace(input(kLeftInput), legs_);
  }
  for (std::size_t index = 0; index < saved.size(); ++index) {
    Inlet& inlet = inlets_[index];
    for_each_leg(index, [&](const Leg& leg) {
      inlet.bytes_per_row += leg.bytes_per_row(inlet.input.side());
    });
    if (!saved[index].rows || saved[index].rows->rows() == 0) continue;
    about(index, [&] {
      const Table rows = inlet.input.conform(*saved[index].rows, scheduler_);
      if (bytes_with(index, rows) > options_.max_state_bytes) refuse_size(index, 0);
      inlet.input.numbering_rows(0, [&] { append(index, Readers(*this, index, rows)); });
    });
  }
}

std::int64_t StreamState::bytes() const {
  std::int64_t total = 0;
  for (const Inlet& inlet : inlets_)
    total += inlet.input.held().bytes() + inlet.input.held().size() * inlet.bytes_per_row;
  return total;
}

void StreamState::set_options(const StreamOptions& options) {
  if (bytes() > options.max_state_bytes) collect_all();
  if (bytes() > options.max_state_bytes) {
    throw Error(
        ErrorCode::state_limit,
        concat("the stream already holds ", bytes(), " bytes, so max_state_bytes cannot be ",
               options.max_state_bytes, "; take the finished rows, or give a higher limit"));
  }
  options_ = options;
}

StreamStats StreamState::stats() const {
  StreamStats stats{.left = {}, .rights = {}, .state_bytes = bytes()};
  for (const Inlet& inlet : inlets_) {
    const Progress& progress = inlet.input.progress();
    const bool is_left = inlet.input.side() == Side::left;
    (is_left ? stats.left : stats.rights.emplace_back()) =
        InputStats{.rows = progress.rows,
                   .late = progress.late,
                   .held = is_left ? pending().size() : inlet.input.held().size(),
                   .matched = progress.matched,
                   .finished = progress.finished};
  }
  return stats;
}

/// Judges without copying the rows, and so may miss their children and shared text.
Int128 StreamState::bytes_with(std::size_t index, const Table& rows) const {
  Int128 total = bytes() + Int128{rows.rows()} * inlets_[index].bytes_per_row;
  for (const NamedColumn& named : rows.columns()) {
    for (const Array& chunk : named.column.data().chunks)
      total += own_bytes(named.column.data().type, chunk);
  }
  return total;
}

void StreamState::refuse_size(std::size_t index, std::int64_t rows) const {
  std::int64_t right_rows = 0;
  for (const Leg& leg : legs_) right_rows += leg.right().held().size();
  throw Error(
      ErrorCode::state_limit,
      concat("with these ", rows,
             " rows the stream would reach max_state_bytes=", options_.max_state_bytes, "; ",
             pending().size(), " left rows are waiting or not taken, and ", right_rows,
             " right rows can still match. Take the finished rows, advance every watermark, "
             "set a tolerance, push smaller batches, or raise the limit"),
      {.side = inlets_[index].input.side()});
}

void StreamState::append(std::size_t index, const Readers& readers) {
  auto reader = readers.legs.begin();
  for_each_leg(index, [&](Leg& leg) { leg.append(*reader++); });
  input(index).held().append(readers.table, scheduler_);
  if (index == kLeftInput) is_late_.grow_to(pending().end, false);
}

void StreamState::truncate(std::size_t index, std::int64_t size) noexcept {
  input(index).held().truncate(size);
  for_each_leg(index, [&](Leg& leg) { leg.truncate(input(index).side(), size); });
  if (index == kLeftInput) is_late_.truncate(size);
}

/// False, with nothing changed, if there is no room.
bool StreamState::try_accept(std::size_t index, const Readers& readers, std::int64_t limit) {
  if (bytes_with(index, readers.table) > limit) return false;
  Input& target = input(index);
  const std::int64_t first = target.held().size();
  try {
    Input::Verdict verdict;
    late_.truncate(0);
    target.numbering_rows(first, [&] {
      append(index, readers);
      verdict = target.judge(*readers.order, late_);
    });
    if (bytes() > limit) {
      truncate(index, first);
      return false;
    }
    target.accept(verdict, readers.table.rows(), late_.size());
  } catch (...) {
    truncate(index, first);
    throw;
  }
  for (const std::int64_t row : late_.all()) {
    for_each_leg(index, [&](Leg& leg) { leg.exclude(target.side(), first + row); });
    if (index == kLeftInput) is_late_[first + row] = true;
  }
  return true;
}

void StreamState::accept(std::size_t index, const Readers& readers) {
  input(index).require_open();
  if (is_worth_collecting(index)) collect(index);
  inlets_[index].follows_take = false;
  if (try_accept(index, readers, options_.max_state_bytes)) return;
  collect_all();
  const std::int64_t limit = options_.max_state_bytes - options_.max_state_bytes / kHeadroom;
  if (!try_accept(index, readers, limit)) refuse_size(index, readers.table.rows());
}

void StreamState::push(std::size_t index, const Table& batch) {
  if (batch.rows() == 0) return;  // The types of a table without rows are often made up.
  const Table rows = input(index).conform(batch, scheduler_);
  accept(index, Readers(*this, index, rows));
}

void StreamState::push(std::size_t index, std::span<const Value> row) {
  Inlet& inlet = inlets_[index];
  const Side side = inlet.input.side();
  const std::optional<Table>& first_batch = inlet.input.progress().first_batch;
  if (!first_batch) {
    throw Error(ErrorCode::missing_column,
                "the columns are not known yet; push a batch first, which may be empty",
                {.side = side});
  }
  if (row.size() != first_batch->columns().size()) {
    throw Error(ErrorCode::invalid_data,
                concat("the row has ", row.size(), " values, but there are ",
                       first_batch->columns().size(), " columns"),
                {.side = side});
  }
  if (!inlet.row_readers)
    inlet.row_readers.emplace(*this, index, inlet.row.emplace(inlet.input.model(), side).table());
  const std::span<const std::size_t> places = inlet.input.places();
  for (std::size_t column = 0; column < places.size(); ++column)
    inlet.row->set(column, row[places[column]]);
  accept(index, *inlet.row_readers);
}

bool StreamState::is_worth_collecting(std::size_t index) const {
  if (index == kLeftInput) return taken_ > 0 && taken_ >= pending().size();
  // Just after a take the fewest right rows are ahead of the left, so it pays to wait for one.
  const Inlet& inlet = inlets_[index];
  return inlet.input.held().size() >= inlet.collect_at * (inlet.follows_take ? 1 : 2);
}

void StreamState::collect(std::size_t index) {
  slots_.truncate(0);
  if (index == kLeftInput) {
    for (std::int64_t slot = taken_; slot < pending().end; ++slot) {
      if (!is_late_[slot]) slots_.push_back(slot);
    }
  } else {
    legs_[index - 1].find_carry(pending(), slots_);
  }
  if (slots_.size() < input(index).held().size()) {
    input(index).held().keep(slots_.all(), scheduler_);
    for_each_leg(index, [&](Leg& leg) { leg.keep(input(index).side(), slots_.all()); });
  }
  if (index == kLeftInput) {
    is_late_.keep(slots_.all());
    taken_ = 0;
    return;
  }
  const std::int64_t live = slots_.size();
  const std::int64_t work = live + pending().size() + legs_[index - 1].entities();
  inlets_[index].collect_at =
      live + std::max({kLeastSlack, work, std::min(kSlackPerRow * live, kCachedSlack)});
}

void StreamState::collect_all() {
  for (std::size_t index = 0; index < inputs(); ++index) collect(index);
}

std::vector<SavedInput> StreamState::save() {
  collect_all();
  std::vector<SavedInput> saved;
  saved.reserve(inputs());
  for (const Inlet& inlet : inlets_) {
    const HeldTable& held = inlet.input.held();
    SavedInput& each = saved.emplace_back(SavedInput{inlet.input.progress(), held.table()});
    each.numbers.reserve(static_cast<std::size_t>(held.size()));
    for (std::int64_t slot = 0; slot < held.size(); ++slot)
      each.numbers.push_back(held.number(slot));
  }
  return saved;
}

bool StreamState::is_cluttered() const {
  std::int64_t rows = 0;
  for (const Inlet& inlet : inlets_) rows += inlet.input.held().size();
  return std::ranges::any_of(legs_, [&](const Leg& leg) {
    return leg.entities() > kSpareEntities + kEntitiesPerRow * rows;
  });
}

}  // namespace asofx::detail

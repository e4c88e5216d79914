// How finished rows leave a stream.

#include <algorithm>
#include <numeric>

#include "runtime/stream/state.hpp"

namespace asofx::detail {

bool StreamState::can_take() const {
  if (output_) return true;
  const auto is_finished = [](const Inlet& inlet) { return inlet.input.progress().finished; };
  for (std::size_t index = 0; index < inputs() && std::ranges::all_of(inlets_, is_finished);
       ++index) {
    const Input& each = inlets_[index].input;
    if (each.progress().first_batch) continue;
    about(index, [&] {
      throw Error(ErrorCode::missing_column,
                  "this input never had a batch, so its columns are unknown; push an empty one",
                  {.side = each.side()});
    });
  }
  return false;
}

std::int64_t StreamState::answer(Range wanted) {
  for (std::size_t i = 0; i < legs_.size() && !wanted.empty(); ++i)
    wanted.end = about(i + 1, [&] { return legs_[i].answer(wanted); });
  return wanted.end;
}

bool StreamState::is_in_result(std::int64_t slot) const {
  return !is_late_[slot] && std::ranges::all_of(legs_, [&](const Leg& leg) {
    return leg.options().how == How::left || leg.count_matched({slot, slot + 1}) > 0;
  });
}

void StreamState::mark_taken(std::int64_t end) {
  for (std::size_t i = 0; i < legs_.size() && end > taken_; ++i) {
    inlets_[i + 1].input.count_matched(legs_[i].count_matched({taken_, end}));
    inlets_[i + 1].follows_take = true;
  }
  taken_ = end;
}

Table StreamState::take(std::int64_t max_left_rows) {
  if (max_left_rows < 0)
    throw Error(ErrorCode::invalid_option, "max_left_rows must not be negative");
  if (!can_take()) return Table({});
  const Range finished{taken_, answer(pending().head(std::min(max_left_rows, pending().size())))};
  slots_.truncate(0);
  std::int64_t* kept = slots_.extend(finished.size());
  std::iota(kept, kept + finished.size(), finished.begin);
  const auto is_inner = [](const Options& join) { return join.how == How::inner; };
  if (input(kLeftInput).progress().late > 0 || std::ranges::any_of(joins_, is_inner)) {
    const auto leaves = [&](std::int64_t slot) { return !is_in_result(slot); };
    slots_.truncate(std::remove_if(kept, kept + finished.size(), leaves) - kept);
  }
  Table result = output_->table(slots_.all(), scheduler_);
  mark_taken(finished.end);
  return result;
}

std::span<const Value> StreamState::take_row() {
  if (!can_take()) return {};
  std::span<const Value> row;
  while (row.empty() && !pending().empty() && answer(pending().head(1)) > taken_) {
    if (is_in_result(taken_)) row = output_->row(taken_);
    mark_taken(taken_ + 1);
  }
  return row;
}

std::optional<std::size_t> StreamState::waiting_for() {
  for (std::size_t i = 0; i < legs_.size() && !pending().empty(); ++i) {
    if (!legs_[i].right().progress().first_batch ||
        about(i + 1, [&] { return legs_[i].answer(pending().head(1)); }) == taken_)
      return i;
  }
  return std::nullopt;
}

}  // namespace asofx::detail

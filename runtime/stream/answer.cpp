// When a leg's left rows are finished, and what they match.

#include <algorithm>

#include "runtime/stream/leg.hpp"

namespace asofx::detail {
namespace {

/// Blocks start at this size and grow, since all rows after one that must wait are searched in
/// vain.
constexpr std::int64_t kFirstBlock = 16;

/// Stands for a right row that may still come.
constexpr std::int64_t kFutureRow = INT64_MAX;

}  // namespace

std::int64_t Leg::answer(Range wanted) {
  answered_ = std::max(answered_, wanted.begin);
  for (std::int64_t size = kFirstBlock; answered_ < wanted.end;
       size = std::min(4 * size, kBlockRows)) {
    const Range block = Range{answered_, wanted.end}.head(std::min(size, scheduler_.block_rows()));
    Range rows{block.begin, end_of_closed(block)};
    for (std::size_t offset = 0; offset < probes_.size() && !rows.empty(); ++offset)
      rows.end = answer_at(offset, rows);
    answered_ = rows.end;
    if (rows.end < block.end) break;
  }
  return std::min(answered_, wanted.end);
}

/// The first of `rows` for which a later right row could count behind it, or be available to it, or
/// move the end of the right side past it.
std::int64_t Leg::end_of_closed(Range rows) const {
  if (right_.progress().finished) return rows.end;
  constexpr Int128 kBelowAll = Int128{INT64_MIN} - 1;
  const auto stop_above = [&](const Growing<std::int64_t>& keys, Int128 most) {
    const auto count = static_cast<std::size_t>(rows.size());
    if (count > 1 && scheduler_.kernels().bounds(&keys[rows.begin], count).highest <= most) return;
    std::int64_t slot = rows.begin;
    while (slot < rows.end && (keys[slot] <= most || ids_[slot] == kUnmatchable)) ++slot;
    rows.end = slot;
  };
  if (clock_space_) {
    stop_above(known_at_, right_.watermark_in(clock_space_->right).value_or(kBelowAll) - 1);
    return rows.end;
  }
  const Int128 closed = right_.watermark_in(space_.right).value_or(kBelowAll) -
                        (options_.allow_exact_matches ? 1 : 0);
  const std::optional<std::int64_t> greatest = greatest_key();
  const Int128 reached = greatest ? *greatest : kBelowAll;
  for (std::size_t offset = 0; offset < probes_.size(); ++offset)
    stop_above(probes_[offset], stops_at_end(offset) ? std::min(closed, reached) : closed);
  return rows.end;
}

/// The first row whose match a right row at the watermark could take, or tie with.
std::int64_t Leg::end_of_decided(const Selector& selector, const Neighbours& found) const {
  if (found.ahead.rows == nullptr || clock_space_ || right_.progress().finished)
    return found.rows.end;
  const std::int64_t watermark = clamp_int64(right_.watermark_in(space_.right).value_or(INT64_MIN));
  // By default the first of equal keys ahead stays the match.
  const bool first_stays = !options_.duplicates && !right_model_.revision;
  const EntityId* ids = &ids_[found.rows.begin];
  CandidateBlock ahead;
  for (std::int64_t i = 0; i < found.rows.size(); ++i) {
    const std::int64_t key = found.ahead.keys[i];
    const bool stays =
        found.ahead.rows[i] >= 0 && (key < watermark || (first_stays && key == watermark));
    ahead.rows[i] = stays || ids[i] == kUnmatchable ? found.ahead.rows[i] : kFutureRow;
    ahead.keys[i] = stays ? key : watermark;
  }
  Neighbours worst = found;
  worst.ahead = {.rows = ahead.rows.data(), .keys = ahead.keys.data()};
  CandidateBlock scratch;
  const std::int64_t* matches = selector.select(worst, scratch).rows;
  Block<bool> tied;
  if (options_.ties == Ties::error) selector.mark_ties(worst, matches, tied.data());
  for (std::int64_t i = 0; i < found.rows.size(); ++i) {
    if (matches[i] == kFutureRow ||
        (options_.ties == Ties::error && ahead.rows[i] == kFutureRow && tied[i]))
      return found.rows.begin + i;
  }
  return found.rows.end;
}

/// Records the matches of the first rows, and returns where the finished ones end.
std::int64_t Leg::answer_at(std::size_t offset, Range rows) {
  const Kernels& kernels = scheduler_.kernels();
  const Selector selector(options_, space_, {.keys = options_.direction != Direction::backward},
                          stops_at_end(offset) ? greatest_key() : std::nullopt, kernels);
  const Queries queries{.rows = rows,
                        .keys = &probes_[offset][rows.begin],
                        .ids = &ids_[rows.begin],
                        .known_at = clock_space_ ? &known_at_[rows.begin] : nullptr};
  const std::size_t match = (offset + 1) * per_offset() - 1;
  CandidateBlock swept;
  if (const std::optional<Neighbours> found =
          held_.sweep(queries, selector.needs(), entities(), swept)) {
    record(selector, *found, match);
    return rows.end;
  }
  Lookup lookup(held_.runs(entities()), kernels);
  Neighbours found = lookup.find(queries, selector.needs());
  found.rows.end = end_of_decided(selector, found);
  if (found.rows.empty()) return rows.begin;
  record(selector, found, match);
  for (std::size_t back = 1; back < per_offset(); ++back)
    record(selector, lookup.previous(), match - back);
  return found.rows.end;
}

void Leg::copy_matches(std::size_t found, RowSpan left, std::int64_t* out) const {
  const std::int64_t* matches = matches_[found].data();
  if (!left.empty() && left.back() - left.front() + 1 == std::ssize(left)) {
    std::copy_n(matches + left.front(), left.size(), out);
  } else {
    std::ranges::transform(left, out, [&](std::int64_t slot) { return matches[slot]; });
  }
}

void Leg::record(const Selector& selector, const Neighbours& found, std::size_t index) {
  const std::int64_t count = found.rows.size();
  CandidateBlock scratch;
  const std::int64_t* matches = selector.select(found, scratch).rows;
  matches_[index].grow_to(found.rows.end, -1);
  std::copy_n(matches, count, &matches_[index][found.rows.begin]);
  if (options_.ties != Ties::error && options_.duplicates != Duplicates::error) return;

  // The message names rows, not slots.
  Neighbours numbered = found;
  const std::array lists{&matches, &numbered.behind.rows, &numbered.ahead.rows,
                         &numbered.rivals_behind, &numbered.rivals_ahead};
  std::array<Block<std::int64_t>, lists.size()> numbers;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (*lists[i] == nullptr) continue;
    std::transform(*lists[i], *lists[i] + count, numbers[i].data(),
                   [&](std::int64_t slot) { return slot < 0 ? slot : right_.held().number(slot); });
    *lists[i] = numbers[i].data();
  }
  FirstFault fault;
  selector.check_decided(numbered, matches, fault);
  left_.numbering_rows(0, [&] { fault.raise(left_model_.on.name); });
}

}  // namespace asofx::detail

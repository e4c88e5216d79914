#include "runtime/stream/growing_runs.hpp"

#include <algorithm>

#include "runtime/strategies/merge_path.hpp"

namespace asofx::detail {
namespace {

using kernels::SearchTree;

constexpr std::int64_t kFirstSize = 64;
constexpr std::int64_t kFirstRoom = 2;
/// Runs keep their room for the next rows, unless it exceeds their needs so many times.
constexpr std::int64_t kMostSpare = 8;

}  // namespace

GrowingRuns::GrowingRuns(bool has_availability, bool has_revisions)
    : has_availability_(has_availability), has_revisions_(has_revisions) {
  reserve(kFirstSize);
}

GrowingRuns::Entry GrowingRuns::entry_at(std::int64_t position) const {
  const std::int64_t slot = slots_[position];
  return {keys()[position],
          history_ ? history_->precedence(position, slot) : History::Precedence{0, 0, slot}};
}

inline void GrowingRuns::put(std::int64_t position, const Entry& entry) {
  slots_[position] = entry.precedence.back();
  if (history_) history_->set(position, entry.precedence);
  for (const Buffer<std::int64_t>& level : levels_) {
    level[position] = entry.key;
    if (position % SearchTree::kFanout != 0) break;
    position /= SearchTree::kFanout;
  }
}

void GrowingRuns::reserve(std::int64_t size) {
  std::vector<Buffer<std::int64_t>> levels;
  for (int level = 0; level < SearchTree::levels_for(size); ++level) {
    const std::int64_t count = ((size - 1) >> (level * SearchTree::kFanoutBits)) + 1;
    std::fill_n(levels.emplace_back(Entries::allocate_keys(count)).data(), count, 0);
    for (std::int64_t i = 0; i << (level * SearchTree::kFanoutBits) < used_; ++i)
      levels.back()[i] = keys()[i << (level * SearchTree::kFanoutBits)];
  }
  const Buffer<std::int64_t> slots(size);
  std::copy_n(slots_.data(), used_, slots.data());
  if (has_availability_ || has_revisions_) {
    History history(size, has_availability_, has_revisions_);
    for (std::int64_t at = 0; at < size; ++at)
      history.set(at, at < used_ ? history_->precedence(at, 0) : History::Precedence{0, INT64_MAX});
    history.summarise({0, size});
    history_ = std::move(history);
  }
  levels_ = std::move(levels);
  std::ranges::transform(levels_, tree_.levels.begin(), &Buffer<std::int64_t>::data);
  slots_ = slots;
  rows_ = slots_.data();
  size_ = size;
}

void GrowingRuns::make_room(EntityId id) {
  const Range old{run_begins_[id], run_ends_[id]};
  const std::int64_t room = std::max(2 * old.size(), kFirstRoom);
  const std::int64_t begin = old.end == used_ ? old.begin : used_;
  if (begin + room > size_) reserve(2 * (begin + room));
  if (begin != old.begin) {
    for (std::int64_t i = 0; i < old.size(); ++i) put(begin + i, entry_at(old.begin + i));
    if (history_) history_->summarise({begin, begin + old.size()});
  }
  run_begins_[id] = begin;
  run_ends_[id] = begin + old.size();
  room_ends_[id] = used_ = begin + room;
}

inline void GrowingRuns::add(EntityId id, const Entry& entry) {
  if (run_ends_[id] == room_ends_[id]) make_room(id);
  const std::int64_t position = run_ends_[id]++;
  put(position, entry);
  const std::int64_t before = position - run_begins_[id];
  if ((history_ || keys()[position - (before > 0 ? 1 : 0)] > entry.key) && settled_[id] < 0) {
    unsettled_.push_back(id);
    settled_[id] = before;
  }
}

/// Sorts from where the least new entry belongs, so a row costs as much as it is out of order.
void GrowingRuns::settle(EntityId id) {
  const Range run{run_begins_[id], run_ends_[id]};
  Range changed{run.begin + settled_[id], run.end};
  Entry least = entry_at(changed.begin);
  bool in_order = true;
  for (std::int64_t at = std::max(changed.begin, run.begin + 1); at < run.end; ++at) {
    in_order = in_order && entry_at(at - 1) < entry_at(at);
    least = std::min(least, entry_at(at));
  }
  if (!in_order) {
    changed.begin = first_failing(Range{run.begin, changed.begin},
                                  [&](std::int64_t at) { return entry_at(at) < least; });
    scratch_.truncate(0);
    for (std::int64_t at = changed.begin; at < run.end; ++at) scratch_.push_back(entry_at(at));
    std::ranges::sort(scratch_.all());
    for (std::int64_t i = 0; i < changed.size(); ++i) put(changed.begin + i, scratch_[i]);
  }
  if (history_) history_->summarise(changed);
  settled_[id] = -1;
}

void GrowingRuns::catch_up(const SlotKeys& slots, EntityId ids) {
  try {
    for (Growing<std::int64_t>* bounds : {&run_begins_, &run_ends_, &room_ends_})
      bounds->grow_to(ids, 0);
    settled_.grow_to(ids, -1);
    begins_ = run_begins_.data();
    ends_ = run_ends_.data();
    id_bound_ = ids;
    for (std::int64_t slot = taken_in_; slot < slots.keys.size(); ++slot) {
      if (slots.ids[slot] == kAbsent) continue;
      add(slots.ids[slot], {slots.keys[slot],
                            {has_revisions_ ? slots.revisions[slot] : 0,
                             has_availability_ ? slots.availability[slot] : 0, slot}});
    }
    taken_in_ = slots.keys.size();
    for (const EntityId id : unsettled_.all()) settle(id);
    unsettled_.truncate(0);
  } catch (...) {
    clear();
    throw;
  }
}

void GrowingRuns::clear() noexcept {
  if (used_ > kMostSpare * (taken_in_ + id_bound_)) {
    std::fill_n(run_begins_.data(), id_bound_, 0);
    std::fill_n(room_ends_.data(), id_bound_, 0);
    used_ = 0;
  }
  std::copy_n(run_begins_.data(), id_bound_, run_ends_.data());
  for (const EntityId id : unsettled_.all()) settled_[id] = -1;
  unsettled_.truncate(0);
  taken_in_ = 0;
}

}  // namespace asofx::detail

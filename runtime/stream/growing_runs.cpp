#include "runtime/stream/growing_runs.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "runtime/runs/lookup.hpp"

namespace asofx::detail {
namespace {

using kernels::SearchTree;

constexpr std::int64_t kFanout = SearchTree::kFanout;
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

void GrowingRuns::index_keys(Range positions) {
  for (std::size_t level = 1; level < levels_.size() && !positions.empty(); ++level) {
    positions = {(positions.begin + kFanout - 1) / kFanout,
                 (positions.end + kFanout - 1) / kFanout};
    for (std::int64_t i = positions.begin; i < positions.end; ++i)
      levels_[level][i] = levels_[level - 1][i * kFanout];
  }
}

void GrowingRuns::put(std::int64_t position, const Entry& entry) {
  levels_[0][position] = entry.key;
  slots_[position] = entry.precedence.back();
  if (history_) history_->set(position, entry.precedence);
}

void GrowingRuns::move(Range positions, std::int64_t to) {
  move_values(levels_[0].data(), positions, to);
  move_values(slots_.data(), positions, to);
  if (history_) history_->move(positions, to);
}

void GrowingRuns::reserve(std::int64_t size) {
  std::vector<Buffer<std::int64_t>> levels;
  for (int level = 0; level < SearchTree::levels_for(size); ++level) {
    const std::int64_t count = ((size - 1) >> (level * SearchTree::kFanoutBits)) + 1;
    std::fill_n(levels.emplace_back(Entries::allocate_keys(count)).data(), count, 0);
  }
  std::copy_n(keys(), used_, levels[0].data());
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
  index_keys({0, used_});
}

void GrowingRuns::make_room(EntityId id, std::int64_t count) {
  const Range old{run_begins_[id], run_ends_[id]};
  const std::int64_t room = std::max({2 * old.size(), old.size() + count, kFirstRoom});
  const std::int64_t begin = old.end == used_ ? old.begin : used_;
  if (begin + room > size_) reserve(2 * (begin + room));
  if (begin != old.begin) {
    move(old, begin);
    summarise({begin, begin + old.size()});
  }
  run_begins_[id] = begin;
  run_ends_[id] = begin + old.size();
  room_ends_[id] = used_ = begin + room;
}

void GrowingRuns::summarise(Range positions) {
  index_keys(positions);
  if (history_) history_->summarise(positions);
}

/// Adds the keys and slots to their runs, unsettled.
void GrowingRuns::distribute(const SlotKeys& given, Range rows) {
  const EntityId* ids = given.ids.data();
  const std::int64_t* given_keys = given.keys.data();
  std::int64_t* ends = run_ends_.data();
  const std::int64_t* room_ends = room_ends_.data();
  std::int64_t* keys = levels_[0].data();
  std::int64_t* slots = slots_.data();
  for (std::int64_t slot = rows.begin; slot < rows.end; ++slot) {
    const EntityId id = ids[slot];
    if (id == kAbsent) continue;
    if (ends[id] == room_ends[id]) {
      make_room(id, 1);
      keys = levels_[0].data();
      slots = slots_.data();
    }
    const std::int64_t position = ends[id]++;
    keys[position] = given_keys[slot];
    slots[position] = slot;
  }
}

/// The same for rows of one entity.
void GrowingRuns::extend(const SlotKeys& given, Range rows) {
  const EntityId id = given.ids[rows.begin];
  if (run_ends_[id] + rows.size() > room_ends_[id]) make_room(id, rows.size());
  std::copy_n(&given.keys[rows.begin], rows.size(), &levels_[0][run_ends_[id]]);
  std::iota(&slots_[run_ends_[id]], &slots_[run_ends_[id]] + rows.size(), rows.begin);
  run_ends_[id] += rows.size();
}

/// Sorts the `fresh` positions into the settled ones from `begin` up to them, and returns the first
/// that has changed. Only entries above the least fresh one move, each once.
std::int64_t GrowingRuns::merge_in(std::int64_t begin, Range fresh) {
  scratch_.truncate(0);
  for (std::int64_t at = fresh.begin; at < fresh.end; ++at) scratch_.push_back(entry_at(at));
  std::ranges::sort(scratch_.all());
  std::int64_t end = fresh.begin;
  for (std::int64_t count = fresh.size(); count > 0; --count) {
    const Entry& entry = scratch_[count - 1];
    const auto is_less = [&](std::int64_t at) { return entry_at(at) < entry; };
    const Range above{end_of_stretch<-1>(end, {begin, end}, std::not_fn(is_less)), end};
    move(above, above.begin + count);
    put(above.begin + count - 1, entry);
    end = above.begin;
  }
  return end;
}

/// Puts the entity's new entries in order, and makes them searchable.
void GrowingRuns::settle(const SlotKeys& given, EntityId id) {
  const Range run{run_begins_[id], run_ends_[id]};
  Range changed{run.begin + settled_[id], run.end};
  if (changed.empty()) return;
  for (std::int64_t at = changed.begin; history_ && at < run.end; ++at) {
    history_->set(at, {has_revisions_ ? given.revisions[slots_[at]] : 0,
                       has_availability_ ? given.availability[slots_[at]] : 0});
  }
  const Range pairs{std::max(changed.begin, run.begin + 1), run.end};
  // Slots ascend, so without a history equal keys are in order.
  const std::int64_t* keys = levels_[0].data();
  std::int64_t doubts = 0;
  for (std::int64_t at = pairs.begin; at < pairs.end; ++at)
    doubts += (history_ ? keys[at - 1] >= keys[at] : keys[at - 1] > keys[at]) ? 1 : 0;
  bool in_order = true;
  for (std::int64_t at = pairs.begin; doubts > 0 && in_order && at < pairs.end; ++at)
    in_order = entry_at(at - 1) < entry_at(at);
  if (!in_order) changed.begin = merge_in(run.begin, changed);
  summarise(changed);
  settled_[id] = run.size();
}

void GrowingRuns::catch_up(const SlotKeys& given, EntityId ids) {
  try {
    for (Growing<std::int64_t>* each : {&run_begins_, &run_ends_, &room_ends_, &settled_})
      each->grow_to(ids, 0);
    begins_ = run_begins_.data();
    ends_ = run_ends_.data();
    id_bound_ = ids;
    const Range fresh{taken_in_, given.keys.size()};
    for (Range rest = fresh; !rest.empty(); rest.begin += kBlockRows) {
      const Range rows = rest.head(kBlockRows);
      const EntityId* first = &given.ids[rows.begin];
      const bool is_one_run =
          *first != kAbsent && std::equal(first + 1, first + rows.size(), first);
      is_one_run ? extend(given, rows) : distribute(given, rows);
    }
    taken_in_ = fresh.end;
    if (fresh.size() < ids) {
      for (std::int64_t slot = fresh.begin; slot < fresh.end; ++slot)
        settle(given, given.ids[slot]);
    } else {
      for (EntityId id = 0; id < ids; ++id) settle(given, id);
    }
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
  std::fill_n(settled_.data(), id_bound_, 0);
  taken_in_ = 0;
}

}  // namespace asofx::detail

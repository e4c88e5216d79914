#include "runtime/stream/held_keys.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/join/sides.hpp"
#include "runtime/strategies/merge_path.hpp"

namespace asofx::detail {

HeldKeys::HeldKeys(const Options& options, const KeyMap& clock_map, const Kernels& kernels)
    : kernels_(kernels),
      runs_(!options.available_on.empty(), !options.revision.empty()),
      view_{.runs = runs_,
            .history = runs_.history(),
            .clock_map = clock_map,
            .duplicates = options.duplicates},
      is_plain_(options.direction == Direction::backward && rows_found(options) == 1 &&
                !names_for(Side::right, options).by.empty() && !view_.decides_equal_keys()),
      sweeps_(is_plain_) {}

void HeldKeys::truncate(std::int64_t size) noexcept {
  slots_.keys.truncate(size);
  slots_.ids.truncate(size);
  slots_.availability.truncate(size);
  slots_.revisions.truncate(size);
}

bool HeldKeys::can_sweep(EntityId ids) {
  if (!sweeps_) return false;
  const std::int64_t from = std::max<std::int64_t>(ordered_ - 1, 0);
  latest_.grow_to(ids, -1);
  ordered_ = slots_.keys.size();
  sweeps_ = ordered_ - from < 2 ||
            kernels_.is_sorted(&slots_.keys[from], static_cast<std::size_t>(ordered_ - from));
  return sweeps_;
}

void HeldKeys::restart_sweep() noexcept {
  std::ranges::fill(latest_.all(), -1);
  swept_ = 0;
}

/// False if a key lies behind the sweep.
template <Rank kRank>
bool HeldKeys::sweep_past(const Queries& queries, std::int64_t* out) {
  const std::int64_t* keys = slots_.keys.data();
  const EntityId* ids = slots_.ids.data();
  const std::int64_t size = slots_.keys.size();
  std::int64_t* __restrict latest = latest_.data();
  std::int64_t next = swept_;
  std::int64_t done = 0;
  for (; done < queries.rows.size(); ++done) {
    const EntityId id = queries.ids[done];
    if (id != kUnmatchable) {
      const std::int64_t key = queries.keys[done];
      if (next > 0 && !counts(kRank, keys[next - 1], key)) break;
      for (; next < size && counts(kRank, keys[next], key); ++next) latest[ids[next]] = next;
    }
    out[done] = latest[id];
  }
  swept_ = next;
  return done == queries.rows.size();
}

std::optional<Neighbours> HeldKeys::sweep(const Queries& queries, const Needs& needs, EntityId ids,
                                          CandidateBlock& out) {
  if (!can_sweep(ids)) return std::nullopt;
  std::int64_t* rows = out.rows.data();
  sweeps_ = needs.behind == Rank::below ? sweep_past<Rank::below>(queries, rows)
                                        : sweep_past<Rank::through>(queries, rows);
  if (!sweeps_) return std::nullopt;
  for (std::int64_t i = 0; needs.keys && i < queries.rows.size(); ++i)
    out.keys[i] = rows[i] < 0 ? 0 : slots_.keys[rows[i]];
  return Neighbours{.rows = queries.rows,
                    .keys = queries.keys,
                    .behind = {.rows = rows, .keys = out.keys.data()}};
}

const RunView& HeldKeys::runs(EntityId ids) {
  runs_.catch_up(slots_, ids);
  return view_;
}

void HeldKeys::find_carry(const Reach& reach, EntityId ids, Growing<std::int64_t>& carried) {
  const std::int64_t size = slots_.keys.size();
  marks_.truncate(0);
  marks_.grow_to(size / 64 + 1, 0);
  const auto mark = [&](std::int64_t slot) { marks_[slot / 64] |= std::uint64_t{1} << slot % 64; };
  if (can_sweep(ids)) {
    if (swept_ > 0 && slots_.keys[swept_ - 1] >= reach.keys.lowest) restart_sweep();
    const EntityId any = kNullEntity;
    std::int64_t ignored = 0;
    sweep_past<Rank::below>({.rows = {0, 1}, .keys = &reach.keys.lowest, .ids = &any}, &ignored);
    for (const std::int64_t slot : latest_.all().subspan(kAbsent + 1)) {
      if (slot >= 0 && slots_.keys[slot] >= reach.within_tolerance.lowest) mark(slot);
    }
    for (std::int64_t slot = swept_; slot < size; ++slot) {
      if (slots_.ids[slot] != kAbsent) mark(slot);
    }
  } else {
    const RunView& view = runs(ids);
    for (EntityId id = kAbsent + 1; id < ids; ++id) {
      const Range run = runs_.run(id);
      if (run.empty()) continue;
      positions_.grow_to(run.size(), 0);
      const std::int64_t count = carry_of(view, run, reach, positions_.data());
      for (std::int64_t i = 0; i < count; ++i) mark(runs_.row(positions_[i]));
    }
  }
  for (std::int64_t word = 0; word < marks_.size(); ++word) {
    for (std::uint64_t bits = marks_[word]; bits != 0; bits &= bits - 1)
      carried.push_back(word * 64 + std::countr_zero(bits));
  }
}

void HeldKeys::keep(std::span<const std::int64_t> carried) noexcept {
  slots_.keys.keep(carried);
  slots_.ids.keep(carried);
  slots_.availability.keep(carried);
  slots_.revisions.keep(carried);
  runs_.clear();
  restart_sweep();
  ordered_ = 0;
  sweeps_ = is_plain_;
}

}  // namespace asofx::detail

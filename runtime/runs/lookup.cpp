#include "runtime/runs/lookup.hpp"

#include <algorithm>

namespace asofx::detail {

void rank_in_runs(const RunView& view, const RunBlock& runs, const std::int64_t* keys, Rank rank,
                  const Kernels& kernels, std::int64_t* out) {
  if (view.map.is_identity()) {
    view.runs.rank(kernels, runs, keys, rank, out);
    return;
  }
  // The runs are in another form than the probes, and converting the probes is cheaper.
  Block<std::int64_t> probes;
  Block<bool> below_all;
  for (std::int64_t i = 0; i < runs.size; ++i) {
    const Int128 probe = view.map.floor_inverse(Int128{keys[i]} - (rank == Rank::below ? 1 : 0));
    probes[i] = clamp_int64(probe);
    below_all[i] = probe < INT64_MIN;
  }
  view.runs.rank(kernels, runs, probes.data(), Rank::through, out);
  for (std::int64_t i = 0; i < runs.size; ++i) out[i] = below_all[i] ? runs.begins[i] : out[i];
}

Neighbours Lookup::find(const Queries& queries, const Needs& needs) {
  queries_ = queries;
  wants_keys_ = needs.keys;
  view_.runs.locate(queries.ids, queries.rows.size(), located_);
  Neighbours found{.rows = queries.rows, .keys = queries.keys, .known = known_.data()};
  for (std::int64_t i = 0; needs.reasons && i < located_.size; ++i)
    known_[i] = located_.ends[i] > located_.begins[i];
  Block<std::int64_t> ranks;
  if (needs.behind) {
    rank_in_runs(view_, located_, queries.keys, *needs.behind, kernels_, ranks.data());
    step_behind(ranks.data());
    found.behind = read(behind_);
    found.rivals_behind = rivals(behind_);
  }
  if (needs.ahead) {
    if (needs.ahead != needs.behind)
      rank_in_runs(view_, located_, queries.keys, *needs.ahead, kernels_, ranks.data());
    step_ahead(ranks.data());
    found.ahead = read(ahead_);
    found.rivals_ahead = rivals(ahead_);
  }
  return found;
}

Neighbours Lookup::previous() {
  Block<std::int64_t> ranks;
  for (std::int64_t i = 0; i < located_.size; ++i)
    ranks[i] = std::max(behind_.positions[i], located_.begins[i]);
  for (std::int64_t i = 0; view_.decides_equal_keys() && i < located_.size; ++i) {
    ranks[i] =
        end_of_equal_keys<-1>(view_.runs.keys(), ranks[i], {located_.begins[i], located_.ends[i]});
  }
  step_behind(ranks.data());
  return {.rows = queries_.rows,
          .keys = queries_.keys,
          .behind = read(behind_),
          .rivals_behind = rivals(behind_)};
}

void Lookup::step_behind(const std::int64_t* ranks) {
  const std::int64_t count = located_.size;
  std::int64_t* __restrict positions = behind_.positions.data();
  const std::int64_t* begins = located_.begins.data();
  if (queries_.known_at == nullptr) {
    for (std::int64_t i = 0; i < count; ++i)
      positions[i] = (ranks[i] - 1) | (ranks[i] - 1 - begins[i]) >> 63;
  } else {
    for (std::int64_t i = 0; i < count; ++i) view_.history->prefetch(ranks[i] - 1);
    for (std::int64_t i = 0; i < count; ++i)
      positions[i] = nearest_available<-1>(i, {begins[i], ranks[i]});
  }
  if (view_.duplicates) decide(behind_, Duplicates::last);
}

void Lookup::step_ahead(const std::int64_t* ranks) {
  const std::int64_t count = located_.size;
  std::int64_t* __restrict positions = ahead_.positions.data();
  const std::int64_t* ends = located_.ends.data();
  for (std::int64_t i = 0; i < count; ++i) positions[i] = ranks[i] | (ends[i] - 1 - ranks[i]) >> 63;
  if (!view_.decides_equal_keys()) return;
  // The nearest key that has an available row, and then the last such row of that key.
  const bool clocked = queries_.known_at != nullptr;
  for (std::int64_t i = 0; clocked && i < count; ++i) view_.history->prefetch(ranks[i]);
  for (std::int64_t i = 0; i < count; ++i) {
    const Range rest{ranks[i], ends[i]};
    const std::int64_t first = clocked ? nearest_available<1>(i, rest) : positions[i];
    const std::int64_t last = first < 0 ? -1 : end_of_equal_keys<1>(view_.runs.keys(), first, rest);
    positions[i] = clocked && last > first ? nearest_available<-1>(i, {first, last + 1}) : last;
  }
  decide(ahead_, Duplicates::first);
}

/// Each position is the last of the entries that are alike in key, revision and availability.
void Lookup::decide(Side& side, Duplicates by_default) const {
  const Duplicates policy = view_.duplicates.value_or(by_default);
  if (policy == Duplicates::last) return;
  for (std::int64_t i = 0; i < located_.size; ++i) {
    const std::int64_t last = side.positions[i];
    const std::int64_t first = last < 0 ? last : view_.first_alike(last, located_.begins[i]);
    side.positions[i] = first;
    if (policy == Duplicates::error) side.rivals[i] = first < last ? view_.runs.row(last) : -1;
  }
}

const std::int64_t* Lookup::rivals(const Side& side) const {
  return view_.duplicates == Duplicates::error ? side.rivals.data() : nullptr;
}

kernels::Candidates Lookup::read(Side& side) const {
  const std::int64_t count = located_.size;
  const std::int64_t* positions = side.positions.data();
  const RowBlock block(kernels_, positions, count);
  kernels::Candidates found{.rows = positions};
  if (view_.runs.rows() != nullptr && block.present_count() > 0) {
    std::int64_t* __restrict rows = side.found.rows.data();
    gather_words(view_.runs.rows(), block, rows);
    for (std::int64_t i = 0; block.present_count() < count && i < count; ++i)
      rows[i] |= positions[i] >> 63;
    found.rows = rows;
  }
  if (!wants_keys_) return found;
  std::int64_t* __restrict out = side.found.keys.data();
  if (block.present_count() > 0) {
    gather_words(view_.runs.keys(), block, out);
  } else {
    std::fill_n(out, count, 0);
  }
  if (!view_.map.is_identity()) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<std::int64_t>(view_.map(out[i]));
  }
  found.keys = out;
  return found;
}

}  // namespace asofx::detail

// Sweeps through time, keeping each entity's latest right row. Slices of time are swept at once,
// each from an empty carry; a second pass completes the left rows whose neighbour lay in an
// earlier slice. The rows ahead come from the same sweep, run on mirrored time.
// Where the result has no room to lend for what lies between the passes, time is taken in rounds.

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/prefetch.hpp"
#include "runtime/strategies/carry.hpp"
#include "runtime/strategies/merge_path.hpp"
#include "runtime/strategies/strategies.hpp"

namespace asofx::detail {
namespace {

/// Rows between changes of side above which a loop for each side beats the loop without branches.
constexpr std::int64_t kRowsPerTurn = 24;

/// A thread's left rows in a round: enough to make up for waiting at its end, and for stitching.
constexpr std::int64_t kRoundTasks = 16;
constexpr std::int64_t kRoundRowsPerEntity = 4;

/// One side of a slice, a block at a time. Mirrored (`kStep` is -1), it runs from the last row to
/// the first with complemented keys, which therefore rise.
template <int kStep>
class Feed {
 public:
  Feed(const Job& job, const Input& side, EntityReader::Cursor& cursor, Range rows)
      : job_(job), side_(side), cursor_(cursor), unread_(rows) {
    ids = id_store_.data() + kIdsBefore;
  }

  [[nodiscard]] bool is_last_block() const { return unread_.empty(); }

  /// Loads a block if the current one is used up. False if its keys are not in order.
  bool refill() {
    if (count > 0 || unread_.empty()) return true;
    count = std::min(unread_.size(), job_.scheduler.block_rows());
    const Range block = kStep > 0 ? Range{unread_.begin, unread_.begin + count}
                                  : Range{unread_.end - count, unread_.end};
    (kStep > 0 ? unread_.begin : unread_.end) += kStep * count;
    keys = side_.keys.read_ordered(block, side_.all(), scratch_);
    if (keys == nullptr) return false;
    ids = id_store_.data() + kIdsBefore;
    cursor_.read(block, ids);
    row = kStep > 0 ? block.begin : block.end - 1;
    if constexpr (kStep < 0) {
      std::transform(std::reverse_iterator(keys + count), std::reverse_iterator(keys),
                     mirrored_.data(), [](std::int64_t key) { return ~key; });
      std::reverse(ids, ids + count);
      keys = mirrored_.data();
    }
    return true;
  }

  void skip(std::int64_t rows) {
    keys += rows;
    ids += rows;
    row += kStep * rows;
    count -= rows;
  }

  // The unused rest of the block. ids[-1] may be written.
  const std::int64_t* keys = nullptr;
  EntityId* ids = nullptr;
  std::int64_t row = 0;
  std::int64_t count = 0;

 private:
  static constexpr std::size_t kIdsBefore = 16;

  const Job& job_;
  const Input& side_;
  EntityReader::Cursor& cursor_;
  Range unread_;
  alignas(64) std::array<EntityId, kIdsBefore + kBlockRows> id_store_;
  KeyScratch scratch_;
  Block<std::int64_t> mirrored_;
};

template <int kStep>
void record(const Feed<kStep>& right, Range indices, std::int64_t* __restrict latest) {
  const EntityId* ids = right.ids;
  const std::int64_t first_row = right.row;
#pragma GCC unroll 4
  for (std::int64_t j = indices.begin; j < indices.end; ++j) latest[ids[j]] = first_row + kStep * j;
}

/// Takes `count` left rows, and the right rows up to the last one's rank, in their merged order.
/// `out` is where the first left row's entry goes.
template <int kStep>
void interleave(const Feed<kStep>& left, const Feed<kStep>& right, const std::int64_t* ranks,
                std::int64_t count, std::int64_t* __restrict latest, std::int64_t* __restrict out) {
  const EntityId* left_ids = left.ids;
  const std::int64_t steps = count + ranks[count - 1];
  std::int32_t turns = 0;
  for (std::int64_t i = 1; i < count; ++i)
    turns += static_cast<std::int32_t>(ranks[i]) != static_cast<std::int32_t>(ranks[i - 1]);
  if (steps > turns * kRowsPerTurn) {
    std::int64_t taken = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      kernels::prefetch_ahead(out + kStep * i, kStep * kernels::kPrefetchItems);
      if (ranks[i] != taken) record(right, {std::exchange(taken, ranks[i]), ranks[i]}, latest);
      out[kStep * i] = latest[left_ids[i]];
    }
    return;
  }
  // Which side comes next is unpredictable, so every step does the work of both: it records the
  // last right row taken, perhaps again, and answers the next left row, perhaps too early.
  std::array<std::uint8_t, 2 * kBlockRows> is_left;
  std::memset(is_left.data(), 0, static_cast<std::size_t>(steps));
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < count; ++i) {
    if (i % 8 == 0) kernels::prefetch_ahead(out + kStep * i, kStep * kernels::kPrefetchItems);
    is_left[ranks[i] + i] = 1;
  }
  right.ids[-1] = kAbsent;
  const EntityId* right_ids = right.ids;
  const std::int64_t first_row = right.row;
  std::int64_t i = 0;
#pragma GCC unroll 4
  for (std::int64_t step = 0; step < steps; ++step) {
    const std::int64_t j = step - i - 1;
    latest[right_ids[j]] = first_row + kStep * j;
    out[kStep * i] = latest[left_ids[i]];
    i += is_left[step];
  }
}

/// What the tasks of a sweep share.
struct Sides {
  const Job& job;
  const EntityReader& left;
  const EntityReader& right;
};

/// The sweep for one neighbour: behind if `kStep` is 1, ahead if -1.
template <int kStep>
class Pass {
 public:
  /// Unless `in_rounds`, the first round takes all rows.
  Pass(const Sides& sides, Rank rank, bool in_rounds)
      : job_(sides.job),
        entities_(sides.left.entities()),
        rank_(rank),
        rest_{job_.left.all(), job_.right.all()},
        carries_(static_cast<std::size_t>(job_.scheduler.slices(rest_.size()))) {
    if (!in_rounds) whole_ = job_.sink.workspace();
    cursors_.reserve(carries_.size());
    while (cursors_.size() < carries_.size())
      cursors_.push_back({EntityReader::Cursor(sides.left), EntityReader::Cursor(sides.right)});
  }

  [[nodiscard]] bool is_finished() const { return rest_.size() == 0; }
  /// The left rows of the last round.
  [[nodiscard]] Range rows() const { return rows_; }

  bool sweep_round() {
    const RangePair round = take_round();
    rows_ = round.left;
    if (whole_ == nullptr && (!own_ || own_size_ < rows_.size())) {
      own_ = {};
      own_ = Buffer<std::int64_t>(own_size_ = rows_.size());
    }
    const std::int64_t count = std::ssize(carries_);
    slices_.clear();
    for (std::int64_t slice = 0; slice < count; ++slice) {
      slices_.push_back(merge_path(job_.left.keys, job_.right.keys, round,
                                   Range{0, round.size()}.part(slice, count), rank_));
      if (!slices_.back().is_valid()) return false;
    }
    if (!job_.scheduler.run(
            count, [&](std::int64_t slice, Worker& worker) { return sweep_slice(slice, worker); }))
      return false;
    if constexpr (kStep < 0) std::ranges::reverse(carries_);
    last_.stitch(carries_, entities_.id_bound(), job_.scheduler);
    if constexpr (kStep < 0) std::ranges::reverse(carries_);
    return true;
  }

  /// Whether the right side has each row's entity, once all is swept.
  void mark_known(Range block, bool* known) const {
    Block<std::int64_t> any_row;
    last_.resolve(entry_of(block.begin), block.size(), any_row.data());
    std::transform(any_row.data(), any_row.data() + block.size(), known,
                   [](std::int64_t row) { return row >= 0; });
  }

  /// The neighbours of a block of the last round.
  kernels::Candidates complete(Range block, CandidateBlock& out) const {
    auto slice = std::ranges::upper_bound(slices_, block.begin, {},
                                          [](const RangePair& pair) { return pair.left.end; });
    for (std::int64_t row = block.begin; row < block.end; ++slice) {
      const std::int64_t end = std::min(block.end, slice->left.end);
      carries_[slice - slices_.begin()].resolve(entry_of(row), end - row,
                                                out.rows.data() + (row - block.begin));
      row = end;
    }
    kernels::Candidates found{.rows = out.rows.data()};
    add_keys(job_, block, found, out.keys);
    return found;
  }

 private:
  /// A left row's entity's entry in its slice's carry.
  [[nodiscard]] std::int64_t* entry_of(std::int64_t row) const {
    return whole_ != nullptr ? whole_ + row : own_.data() + (row - rows_.begin);
  }

  RangePair take_round() {
    const std::int64_t rows =
        std::ssize(carries_) *
        std::max(kRoundTasks * std::min(job_.scheduler.task_rows(), job_.left.size()),
                 kRoundRowsPerEntity * entities_.id_bound());
    if (whole_ != nullptr || rest_.left.size() <= rows) return std::exchange(rest_, {});
    const std::int64_t left_cut = kStep > 0 ? rest_.left.begin + rows : rest_.left.end - rows;
    const std::int64_t right_cut =
        first_failing(rest_.right, [&, probe = job_.left.keys.at(left_cut)](std::int64_t row) {
          return counts(rank_, job_.right.keys.at(row), probe);
        });
    const RangePair earlier{{rest_.left.begin, left_cut}, {rest_.right.begin, right_cut}};
    const RangePair later{{left_cut, rest_.left.end}, {right_cut, rest_.right.end}};
    rest_ = kStep > 0 ? later : earlier;
    return kStep > 0 ? earlier : later;
  }

  bool sweep_slice(std::int64_t slice, Worker& worker) {
    // In mirrored time, the keys that a rank did not count are those that the other rank does.
    const Rank rank = (kStep > 0) == (rank_ == Rank::below) ? Rank::below : Rank::through;
    Feed<kStep> left(job_, job_.left, cursors_[slice][0], slices_[slice].left);
    Feed<kStep> right(job_, job_.right, cursors_[slice][1], slices_[slice].right);
    Carry carry = std::move(carries_[slice]);
    carry.clear();
    Block<std::int64_t> ranks;
    while (true) {
      if (!worker.proceed() || !left.refill() || !right.refill()) return false;
      if (left.count == 0 && right.count == 0) break;
      carry.cover(entities_.id_bound());

      // The left rows whose ranks this right block settles.
      std::int64_t settled = left.count;
      if (!right.is_last_block()) {
        const std::int64_t last = right.keys[right.count - 1];
        settled = std::partition_point(left.keys, left.keys + left.count,
                                       [&](std::int64_t key) { return !counts(rank, last, key); }) -
                  left.keys;
      }
      std::int64_t taken = 0;
      if (settled > 0) {
        job_.scheduler.kernels().rank(left.keys, static_cast<std::size_t>(settled), right.keys,
                                      static_cast<std::size_t>(right.count), rank, 0, ranks.data());
        taken = ranks[settled - 1];
        carry.prefetch(left.ids, settled);
        carry.prefetch(right.ids, taken);
        interleave(left, right, ranks.data(), settled, carry.rows(), entry_of(left.row));
      }
      if (settled < left.count || left.count == 0) {
        record(right, {taken, right.count}, carry.rows());
        taken = right.count;
      }
      left.skip(settled);
      right.skip(taken);
    }
    carries_[slice] = std::move(carry);
    return true;
  }

  const Job& job_;
  const Entities& entities_;
  Rank rank_;
  RangePair rest_;
  Range rows_;
  std::int64_t* whole_ = nullptr;  ///< The entries of all left rows, or else
  Buffer<std::int64_t> own_;       ///< those of one round.
  std::int64_t own_size_ = 0;
  std::vector<RangePair> slices_;
  std::vector<Carry> carries_;
  std::vector<std::array<EntityReader::Cursor, 2>> cursors_;  ///< Each slice's, left and right.
  Carry last_;
};

/// Hands the sink the rows of a round.
bool complete(const Job& job, Range rows, const std::optional<Pass<1>>& behind,
              const std::optional<Pass<-1>>& ahead) {
  const Needs& needs = job.sink.needs();
  const std::int64_t tasks = job.scheduler.tasks(rows.size());
  return job.scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    return worker.for_each_block(rows.part(task, tasks), [&](Range block) {
      KeyScratch scratch;
      std::array<CandidateBlock, 2> found;
      Block<bool> known;
      if (needs.reasons)
        behind ? behind->mark_known(block, known.data()) : ahead->mark_known(block, known.data());
      job.sink.accept({.rows = block,
                       .keys = needs.keys ? job.left.keys.read(block, scratch).keys : nullptr,
                       .behind = behind ? behind->complete(block, found[0]) : kernels::Candidates(),
                       .ahead = ahead ? ahead->complete(block, found[1]) : kernels::Candidates(),
                       .known = known.data()});
      return true;
    });
  });
}

}  // namespace

bool sweep(const Job& job) {
  const Needs& needs = job.sink.needs();
  Entities entities(job.right.by, job.scheduler.kernels());
  const EntityReader left =
      EntityReader::inserting(entities, job.left.by, job.nulls_equal, job.scheduler);
  const EntityReader right =
      EntityReader::inserting(entities, job.right.by, job.nulls_equal, job.scheduler);
  const Sides sides{.job = job, .left = left, .right = right};
  std::optional<Pass<1>> behind;
  std::optional<Pass<-1>> ahead;
  // Rounds go one way through time, so the other neighbour is found first. Whether an entity is
  // unknown shows only at the end.
  if (needs.behind && needs.ahead && !ahead.emplace(sides, *needs.ahead, false).sweep_round())
    return false;
  const bool in_rounds = !needs.reasons && !job.sink.can_lend();
  const auto sweep_all = [&](auto& pass) {
    while (pass.sweep_round() && complete(job, pass.rows(), behind, ahead)) {
      if (pass.is_finished()) return true;
    }
    return false;
  };
  return needs.behind ? sweep_all(behind.emplace(sides, *needs.behind, in_rounds))
                      : sweep_all(ahead.emplace(sides, *needs.ahead, in_rounds));
}

}  // namespace asofx::detail

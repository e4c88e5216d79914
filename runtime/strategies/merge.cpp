#include "runtime/strategies/merge.hpp"

#include <algorithm>
#include <vector>

namespace asofx::detail {
namespace {

/// Ranks rising probes in a stretch of right rows, which it reads and checks a block at a time.
class RankCursor {
 public:
  RankCursor(const Job& job, Rank rank, Worker& worker) : job_(job), rank_(rank), worker_(worker) {}

  /// The ranks to come lie within `rows`, which is part of `run`.
  void start(Range rows, Range run) {
    unread_ = rows;
    window_ = {rows.begin, rows.begin};
    run_ = run;
  }

  /// Writes each rank, as a row number, plus `step`.
  bool rank(const std::int64_t* probes, std::int64_t count, std::int64_t step, std::int64_t* out) {
    while (true) {
      if (window_.empty() && !unread_.empty() && !advance()) return false;
      std::int64_t settled = count;
      if (!unread_.empty()) {
        const auto is_settled = [&, last = keys_[window_.size() - 1]](std::int64_t probe) {
          return !counts(rank_, last, probe);
        };
        if (!is_settled(probes[count - 1]))
          settled = std::partition_point(probes, probes + count, is_settled) - probes;
      }
      job_.scheduler.kernels().rank(probes, static_cast<std::size_t>(settled), keys_,
                                    static_cast<std::size_t>(window_.size()), rank_,
                                    window_.begin + step, out);
      if (settled == count) break;
      probes += settled;
      out += settled;
      count -= settled;
      window_.begin = window_.end;
    }
    const std::int64_t passed = out[count - 1] - step - window_.begin;
    keys_ += passed;
    window_.begin += passed;
    return true;
  }

  /// Checks the rows that no probe reached.
  bool finish() {
    while (!unread_.empty()) {
      if (!advance()) return false;
    }
    return true;
  }

 private:
  bool advance() {
    window_ = unread_.head(job_.scheduler.block_rows());
    unread_.begin = window_.end;
    keys_ = job_.right.keys.read_ordered(window_, run_, scratch_);
    return keys_ != nullptr && worker_.proceed();
  }

  KeyScratch scratch_;
  const Job& job_;
  Rank rank_;
  Worker& worker_;
  Range run_;
  Range unread_;
  Range window_;
  const std::int64_t* keys_ = nullptr;  ///< Of the window.
};

/// One task: a stretch of the merged order of all pairs.
class MergeTask {
 public:
  /// `offsets` has the rows of all pairs before each, then of all.
  MergeTask(const Job& job, std::span<const RangePair> pairs, std::span<const std::int64_t> offsets,
            Range steps, Worker& worker)
      : job_(job),
        needs_(job.sink.needs()),
        pairs_(pairs),
        offsets_(offsets),
        steps_(steps),
        worker_(worker),
        main_rank_(needs_.behind.value_or(needs_.ahead.value_or(Rank::below))),
        main_(job, main_rank_, worker),
        second_(job, needs_.ahead.value_or(Rank::below), worker) {}

  bool run() {
    if (steps_.empty()) return true;
    const auto pair_at = [&](std::int64_t step) {
      return static_cast<std::size_t>(std::ranges::upper_bound(offsets_, step) - offsets_.begin() -
                                      1);
    };
    const std::size_t last = pair_at(steps_.end - 1);
    if (!start(pair_at(steps_.begin))) return false;
    const Range left{part_.left.begin, last == pair_ ? part_.left.end : part_of(last).left.end};
    if (!worker_.for_each_block(left, [&](Range block) { return merge_block(block); }))
      return false;
    while (pair_ < last) {
      if (!next_pair()) return false;
    }
    return main_.finish();
  }

 private:
  [[nodiscard]] bool needs_two_ranks() const {
    return needs_.behind && needs_.ahead && needs_.behind != needs_.ahead;
  }

  [[nodiscard]] RangePair part_of(std::size_t pair) const {
    const Range steps{std::max(steps_.begin, offsets_[pair]) - offsets_[pair],
                      std::min(steps_.end, offsets_[pair + 1]) - offsets_[pair]};
    return steps.size() == pairs_[pair].size()
               ? pairs_[pair]
               : merge_path(job_.left.keys, job_.right.keys, pairs_[pair], steps, main_rank_);
  }

  bool start(std::size_t pair) {
    pair_ = pair;
    part_ = part_of(pair);
    const Range run = pairs_[pair].right;
    main_.start(part_.right, run);
    if (needs_two_ranks() && !part_.left.empty()) {
      const auto first_rank = [&, probe = job_.left.keys.at(part_.left.begin)](std::int64_t row) {
        return counts(needs_.ahead.value_or(Rank::below), job_.right.keys.at(row), probe);
      };
      second_.start(
          {part_.size() == pairs_[pair].size() ? run.begin : first_failing(run, first_rank),
           run.end},
          run);
    }
    return part_.is_valid();
  }

  bool next_pair() { return main_.finish() && start(pair_ + 1); }

  bool merge_block(Range block) {
    const std::int64_t* keys = job_.left.keys.read_complete(block, scratch_);
    if (keys == nullptr) return false;
    std::int64_t* behind =
        needs_.behind ? job_.sink.place_for(block, behind_.rows.data()) : nullptr;
    std::int64_t* ahead = needs_.ahead ? job_.sink.place_for(block, ahead_.rows.data()) : nullptr;
    for (std::int64_t row = block.begin; row < block.end;) {
      while (row >= part_.left.end) {
        if (!next_pair()) return false;
      }
      const Range rows{row, std::min(block.end, part_.left.end)};
      const std::int64_t done = row - block.begin;
      // Rows that can match nothing may be of several entities, and so in any order.
      const bool must_be_ordered = job_.left.by.empty() || !pairs_[pair_].right.empty();
      if ((must_be_ordered && !job_.left.keys.is_ordered(keys + done, rows, pairs_[pair_].left)) ||
          !find(keys + done, rows.size(), behind != nullptr ? behind + done : nullptr,
                ahead != nullptr ? ahead + done : nullptr)) {
        return false;
      }
      if (needs_.reasons)
        std::fill_n(known_.data() + done, rows.size(), !pairs_[pair_].right.empty());
      row = rows.end;
    }
    const bool is_one_pair = part_.left.begin <= block.begin;
    Neighbours found{
        .rows = block,
        .keys = keys,
        .behind = {.rows = behind, .are_rising = is_one_pair},
        .ahead = {.rows = ahead,
                  .are_rising = is_one_pair && ahead != nullptr && ahead[block.size() - 1] >= 0},
        .known = known_.data()};
    add_keys(job_, block, found.behind, behind_.keys);
    add_keys(job_, block, found.ahead, ahead_.keys);
    job_.sink.accept(found);
    return true;
  }

  bool find(const std::int64_t* probes, std::int64_t count, std::int64_t* behind,
            std::int64_t* ahead) {
    if (behind != nullptr && !main_.rank(probes, count, -1, behind)) return false;
    if (ahead != nullptr && behind != nullptr && !needs_two_ranks()) {
      std::transform(behind, behind + count, ahead, [](std::int64_t row) { return row + 1; });
    } else if (ahead != nullptr &&
               !(behind != nullptr ? second_ : main_).rank(probes, count, 0, ahead)) {
      return false;
    }
    // Ranks rise, so the rows outside the run are at the ends.
    const Range run = pairs_[pair_].right;
    for (std::int64_t i = 0; behind != nullptr && i < count && behind[i] < run.begin; ++i)
      behind[i] = -1;
    for (std::int64_t i = count - 1; ahead != nullptr && i >= 0 && ahead[i] >= run.end; --i)
      ahead[i] = -1;
    return true;
  }

  const Job& job_;
  const Needs& needs_;
  std::span<const RangePair> pairs_;
  std::span<const std::int64_t> offsets_;
  Range steps_;
  Worker& worker_;
  Rank main_rank_;
  std::size_t pair_ = 0;
  RangePair part_;  ///< This task's share of that pair.
  RankCursor main_;
  RankCursor second_;
  KeyScratch scratch_;
  CandidateBlock behind_;
  CandidateBlock ahead_;
  Block<bool> known_;
};

}  // namespace

bool merge_pairs(const Job& job, std::span<const RangePair> pairs) {
  std::vector<std::int64_t> offsets{0};
  offsets.reserve(pairs.size() + 1);
  for (const RangePair& pair : pairs) offsets.push_back(offsets.back() + pair.size());
  const std::int64_t tasks = job.scheduler.tasks(offsets.back());
  return job.scheduler.run(tasks, [&](std::int64_t task, Worker& worker) {
    return MergeTask(job, pairs, offsets, Range{0, offsets.back()}.part(task, tasks), worker).run();
  });
}

bool merge_sorted(const Job& job) {
  return merge_pairs(job, std::array{RangePair{job.left.all(), job.right.all()}});
}

}  // namespace asofx::detail

#include "runtime/runs/partition.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/prefetch.hpp"

namespace asofx::detail {

namespace {

/// Nearly sorted input has whole blocks of one group, which are counted and copied at once.
bool is_one_group(const EntityId* groups, Range block) {
  return groups[block.begin] == groups[block.end - 1] &&
         std::equal(groups + block.begin + 1, groups + block.end, groups + block.begin);
}

void copy_block(const EntrySource& source, Range block, const std::int64_t* block_keys,
                std::int64_t* keys, std::int64_t* rows) {
  std::copy_n(block_keys, block.size(), keys);
  if (source.rows != nullptr) {
    std::copy_n(source.rows + block.begin, block.size(), rows);
  } else {
    std::iota(rows, rows + block.size(), block.begin);
  }
}

/// A task's share: those rows of a slice whose group is in a band. Each slice has a counter for
/// each group, so there are no more slices than rows a group, and bands make up the difference.
class Shares {
 public:
  Shares(std::int64_t size, EntityId group_count, const Scheduler& scheduler)
      : size_(size),
        slices_(std::clamp<std::int64_t>(size / group_count, 1, scheduler.slices(size))),
        bands_(std::bit_floor(static_cast<EntityId>(scheduler.slices(size) / slices_))),
        stripe_bits_(std::countr_zero(std::bit_floor(
            std::clamp(group_count / bands_ / kStripesPerBand, 1U, kWidestStripe)))) {}

  [[nodiscard]] std::int64_t slices() const { return slices_; }

  /// Calls whole(slice, block) for each block that is one group, and some(slice, block, index_at,
  /// count) for the others, where index_at(i) gives those of its rows that this task takes.
  template <class Whole, class Some>
  void for_each_block(const EntityId* groups, Scheduler& scheduler, Whole whole, Some some) const {
    scheduler.run(slices_ * bands_, [&](std::int64_t task, Worker& worker) {
      const std::int64_t slice = task / bands_;
      const auto is_own = [band = task % bands_, mask = bands_ - 1, shift = stripe_bits_](
                              EntityId group) { return (group >> shift & mask) == band; };
      return worker.for_each_block(Range{0, size_}.part(slice, slices_), [&](Range block) {
        if (is_one_group(groups, block)) {
          if (is_own(groups[block.begin])) whole(slice, block);
        } else if (bands_ == 1) {
          some(slice, block, [](std::int64_t i) { return i; }, block.size());
        } else {
          Block<std::uint16_t> own;
          std::int64_t count = 0;
          for (std::int64_t i = 0; i < block.size(); ++i) {
            own[count] = static_cast<std::uint16_t>(i);
            count += static_cast<std::int64_t>(is_own(groups[block.begin + i]));
          }
          some(slice, block, [&](std::int64_t i) { return std::int64_t{own[i]}; }, count);
        }
        return true;
      });
    });
  }

 private:
  // Bands take stripes of groups in turn, since neighbouring groups are often alike in size.
  static constexpr EntityId kStripesPerBand = 16;
  static constexpr EntityId kWidestStripe = 512;

  std::int64_t size_;
  std::int64_t slices_;
  EntityId bands_;
  int stripe_bits_;
};

/// Turns each slice's count of each group into the position of its first entry, and returns those
/// of the groups.
std::vector<std::int64_t> lay_out(std::int64_t* cursors, std::int64_t slices, std::int64_t stride,
                                  EntityId group_count, Scheduler& scheduler) {
  const std::int64_t tasks = scheduler.tasks(slices * group_count);
  std::vector<std::int64_t> firsts(static_cast<std::size_t>(tasks) + 1);
  scheduler.run(tasks, [&](std::int64_t task, Worker&) {
    const Range part = Range{0, group_count}.part(task, tasks);
    for (std::int64_t slice = 0; slice < slices; ++slice) {
      const std::int64_t* counts = cursors + slice * stride;
      firsts[task + 1] += std::reduce(counts + part.begin, counts + part.end);
    }
    return true;
  });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<std::int64_t> starts(std::size_t{group_count} + 1);
  starts.back() = firsts.back();
  scheduler.run(tasks, [&](std::int64_t task, Worker&) {
    const Range part = Range{0, group_count}.part(task, tasks);
    std::int64_t position = firsts[task];
    for (std::int64_t group = part.begin; group < part.end; ++group) {
      starts[group] = position;
      for (std::int64_t slice = 0; slice < slices; ++slice)
        position += std::exchange(cursors[slice * stride + group], position);
    }
    return true;
  });
  return starts;
}

}  // namespace

Entries partition(const EntrySource& source, const EntityId* groups, EntityId group_count,
                  Scheduler& scheduler) {
  const Shares shares(source.size, group_count, scheduler);
  const std::int64_t stride = (std::int64_t{group_count} + 7) / 8 * 8;
  const Buffer<std::int64_t> cursors(shares.slices() * stride);
  scheduler.for_each_block(shares.slices() * stride, [&](Range block, Worker&) {
    std::fill_n(&cursors[block.begin], block.size(), 0);
    return true;
  });
  shares.for_each_block(
      groups, scheduler,
      [&](std::int64_t slice, Range block) {
        cursors[slice * stride + groups[block.begin]] += block.size();
      },
      [&](std::int64_t slice, Range block, auto index_at, std::int64_t count) {
        std::int64_t* counts = &cursors[slice * stride];
        for (std::int64_t i = 0; i < count; ++i) ++counts[groups[block.begin + index_at(i)]];
      });

  Entries entries{
      .keys = Entries::allocate_keys(source.size),
      .rows = Buffer<std::int64_t>(source.size),
      .starts = lay_out(cursors.data(), shares.slices(), stride, group_count, scheduler)};
  const auto copy = [&](std::int64_t slice, Range block) {
    KeyScratch scratch;
    std::int64_t& first = cursors[slice * stride + groups[block.begin]];
    copy_block(source, block, source.read(block, scratch).keys, &entries.keys[first],
               &entries.rows[first]);
    first += block.size();
  };
  const auto scatter = [&](std::int64_t slice, Range block, auto index_at, std::int64_t count) {
    std::int64_t* __restrict next = &cursors[slice * stride];
    std::int64_t* __restrict keys = entries.keys.data();
    std::int64_t* __restrict rows = entries.rows.data();
    KeyScratch scratch;
    const std::int64_t* block_keys = source.read(block, scratch).keys;
    // Positions first, so that the scattered stores can be prefetched.
    constexpr std::int64_t kPrefetchRows = 24;
    Block<std::int64_t> positions;
    for (std::int64_t i = 0; i < count; ++i)
      positions[i] = next[groups[block.begin + index_at(i)]]++;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto ahead =
          static_cast<std::size_t>(positions[std::min(i + kPrefetchRows, count - 1)]);
      kernels::prefetch_ahead(keys, ahead);
      kernels::prefetch_ahead(rows, ahead);
      const std::int64_t index = block.begin + index_at(i);
      keys[positions[i]] = block_keys[index_at(i)];
      rows[positions[i]] = source.rows != nullptr ? source.rows[index] : index;
    }
  };
  shares.for_each_block(groups, scheduler, copy, scatter);
  return entries;
}

}  // namespace asofx::detail

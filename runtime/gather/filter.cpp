#include "runtime/gather/filter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace asofx::detail {

RowFilter::RowFilter(std::vector<const std::uint64_t*> bitmaps, std::int64_t size,
                     Scheduler& scheduler)
    : bitmaps_(std::move(bitmaps)),
      size_(size),
      tasks_(scheduler.tasks(size)),
      scheduler_(scheduler),
      firsts_(static_cast<std::size_t>(tasks_) + 1) {
  scheduler.run(tasks_, [&](std::int64_t task, Worker&) {
    const Range words = words_of(task);
    std::int64_t count = 0;
    for (std::int64_t index = words.begin; index < words.end; ++index)
      count += std::popcount(word_at(index));
    firsts_[task + 1] = count;
    return true;
  });
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
}

std::uint64_t RowFilter::word_at(std::int64_t index) const {
  std::uint64_t word = UINT64_MAX;
  for (const std::uint64_t* bitmap : bitmaps_) word &= bitmap[index];
  return word;
}

Range RowFilter::words_of(std::int64_t task) const {
  return Range{0, (size_ + 63) / 64}.part(task, tasks_);
}

std::vector<Column> RowFilter::apply(std::span<const Column> columns) const {
  const Gather gather(columns, firsts_.back(), scheduler_);
  scheduler_.run(tasks_, [&](std::int64_t task, Worker& worker) {
    std::array<std::int64_t, kBlockRows + 64> rows;  // A block, and the rest of its last word.
    std::int64_t count = 0;
    std::int64_t index = words_of(task).begin;
    return worker.for_each_block({firsts_[task], firsts_[task + 1]}, [&](Range block) {
      for (; count < block.size(); ++index) {
        std::uint64_t word = word_at(index);
        if (word == UINT64_MAX) {
          std::iota(rows.data() + count, rows.data() + count + 64, index * 64);
          count += 64;
          continue;
        }
        for (; word != 0; word &= word - 1) rows[count++] = index * 64 + std::countr_zero(word);
      }
      gather.write(block, rows.data());
      std::copy(rows.data() + block.size(), rows.data() + count, rows.data());
      count -= block.size();
      return true;
    });
  });
  return gather.finish(gather.present(), false);
}

}  // namespace asofx::detail

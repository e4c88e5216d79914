#include "runtime/strategies/carry.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "kernels/prefetch.hpp"

namespace asofx::detail {

void Carry::reserve(EntityId id_bound) {
  if (id_bound <= capacity_) return;
  capacity_ = std::max<std::int64_t>(id_bound, 2 * capacity_);
  Buffer<std::int64_t> larger(capacity_);
  std::copy_n(rows_.data(), size_, larger.data());
  rows_ = std::move(larger);
}

void Carry::cover(EntityId id_bound) {
  reserve(id_bound);
  for (std::int64_t* entries = rows(); size_ < id_bound; ++size_) entries[size_] = ~size_;
}

void Carry::resolve(const std::int64_t* entries, std::int64_t count, std::int64_t* out) const {
  const std::int64_t* carried = rows();
  for (std::int64_t i = 0; size_ > kCachedEntries && i < count; ++i)
    __builtin_prefetch(carried + (~entries[i] & entries[i] >> 63));
  for (std::int64_t first = 0; first < count; first += 8) {
    kernels::prefetch_ahead(entries + first, kernels::kPrefetchItems);
    const std::int64_t end = std::min(first + 8, count);
    std::int64_t any = -1;
    if (end == first + 8) {
      std::copy_n(entries + first, 8, out + first);
      any = std::reduce(entries + first, entries + first + 8, std::int64_t{0}, std::bit_or());
    }
    for (std::int64_t i = first; any < 0 && i < end; ++i) {
      const std::int64_t open = entries[i] >> 63;
      out[i] = (carried[~entries[i] & open] & open) | (entries[i] & ~open);
    }
  }
}

void Carry::stitch(std::span<Carry> slices, EntityId id_bound, Scheduler& scheduler) {
  scheduler.run(std::ssize(slices), [&](std::int64_t slice, Worker&) {
    slices[slice].cover(id_bound);
    return true;
  });
  reserve(id_bound);
  const std::int64_t known = std::exchange(size_, id_bound);
  scheduler.for_each_block(id_bound, [&](Range ids, Worker&) {
    std::int64_t* __restrict latest = rows() + ids.begin;
    std::fill(latest + std::clamp<std::int64_t>(known - ids.begin, 0, ids.size()),
              latest + ids.size(), -1);
    for (const Carry& carry : slices) {
      std::int64_t* entries = carry.rows() + ids.begin;
      for (std::int64_t i = 0; i < ids.size(); ++i) {
        const std::int64_t own = std::exchange(entries[i], latest[i]);
        latest[i] = own < 0 ? latest[i] : own;
      }
    }
    return true;
  });
}

}  // namespace asofx::detail

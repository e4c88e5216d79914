#include "runtime/support/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <span>

#include "asofx/system.hpp"
#include "runtime/support/fork.hpp"

namespace asofx {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

struct Pages {
  void* memory;
  std::size_t size;
};

void free_pages(Pages pages) { ::operator delete(pages.memory, std::align_val_t{kHugePage}); }

constinit std::mutex cache_lock;
[[maybe_unused]] const bool kForkIsSafe = detail::hold_across_forks<cache_lock>();

/// Keeps freed large blocks for the next join, since clearing fresh pages can cost a third of it.
/// Trivially destructible, so results may be freed while the process exits.
class PageCache {
 public:
  /// The smallest block that fits and wastes at most a quarter; `memory` is null if there is none.
  Pages take(std::size_t size) {
    // Never waits: the lock's holder may be returning pages to the system.
    const std::unique_lock guard(cache_lock, std::try_to_lock);
    if (!guard) return {};
    Pages* best = nullptr;
    for (Pages& pages : std::span(blocks_.data(), count_)) {
      if (pages.size >= size && pages.size <= size + size / 4 &&
          (best == nullptr || pages.size <= best->size))
        best = &pages;
    }
    return best != nullptr ? remove(best) : Pages{};
  }

  void give(Pages pages) {
#ifdef MADV_FREE
    ::madvise(pages.memory, pages.size, MADV_FREE);  // The system may take them back at any time.
#endif
    const std::unique_lock guard(cache_lock, std::try_to_lock);
    if (!guard || pages.size > limit_) {
      free_pages(pages);
      return;
    }
    while (count_ == blocks_.size() || bytes_ + pages.size > limit_)
      free_pages(remove(blocks_.data()));
    blocks_[count_++] = pages;
    bytes_ += pages.size;
  }

  void set_limit(std::size_t bytes) {
    const std::scoped_lock guard(cache_lock);
    limit_ = bytes;
    while (bytes_ > limit_) free_pages(remove(blocks_.data()));
  }

 private:
  Pages remove(Pages* block) {
    const Pages pages = *block;
    std::copy(block + 1, blocks_.data() + count_--, block);
    bytes_ -= pages.size;
    return pages;
  }

  std::array<Pages, 128> blocks_{};  ///< Oldest first.
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t limit_ = kDefaultCacheLimit;
};

constinit PageCache page_cache;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

void set_cache_limit(std::size_t bytes) { page_cache.set_limit(bytes); }

std::shared_ptr<void> detail::allocate_bytes(std::size_t size) {
  if (size < kHugePage / 2) {
    return {::operator new(round_up(size, kCacheLine), std::align_val_t{kCacheLine}),
            [](void* memory) { ::operator delete(memory, std::align_val_t{kCacheLine}); }};
  }
  if (size > PTRDIFF_MAX) throw std::bad_alloc();
  size = round_up(size, kHugePage);
  Pages pages = page_cache.take(size);
  if (pages.memory == nullptr) {
    pages = {.memory = ::operator new(size, std::align_val_t{kHugePage}), .size = size};
#ifdef MADV_HUGEPAGE
    // Faulting in small pages costs more than the join. A refusal only means that we get those.
    ::madvise(pages.memory, size, MADV_HUGEPAGE);
#endif
  }
  return {pages.memory, [pages](void* /*memory*/) { page_cache.give(pages); }};
}

}  // namespace asofx

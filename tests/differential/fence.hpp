#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <ranges>
#include <system_error>

namespace asofx::testing {

/// Memory between two pages that fault when touched.
class Fence {
 public:
  Fence() : Fence(std::size_t{1} << 18U) {}
  explicit Fence(std::size_t bytes)
      : capacity_((bytes / page_ + 1) * page_),
        mapping_(
            mmap(nullptr, capacity_ + (2 * page_), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED || mprotect(begin(), capacity_, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "mapping guard pages");
    }
  }
  Fence(const Fence&) = delete;
  Fence(Fence&&) = delete;
  Fence& operator=(const Fence&) = delete;
  Fence& operator=(Fence&&) = delete;
  ~Fence() { munmap(mapping_, capacity_ + (2 * page_)); }

  /// Copies `values` so that they end at the last page, or else start at the first.
  template <class Range, class T = std::ranges::range_value_t<Range>>
  T* place(const Range& values, bool at_end) {
    T* const first = static_cast<T*>(begin());
    T* const start = at_end ? first + (capacity_ / sizeof(T)) - values.size() : first;
    std::ranges::copy(values, start);
    return start;
  }

 private:
  [[nodiscard]] void* begin() const { return static_cast<std::byte*>(mapping_) + page_; }

  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t capacity_;
  void* mapping_;
};

}  // namespace asofx::testing

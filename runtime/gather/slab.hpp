#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "runtime/support/memory.hpp"

namespace asofx::detail {

/// Memory for the chunks of one result column. Each is too small for a huge page of its own, and
/// faulting in small pages costs more than gathering. Threads share it.
class Slab {
 public:
  /// Uninitialised values, aligned to a cache line. Copies share them, and may outlive the slab.
  template <class T>
  class Part {
   public:
    Part() = default;
    explicit Part(const std::shared_ptr<void>& memory)
        : memory_(std::static_pointer_cast<T>(memory)) {}

    [[nodiscard]] T* data() const { return memory_.get(); }
    T& operator[](std::int64_t index) const { return data()[index]; }

   private:
    std::shared_ptr<T> memory_;
  };

  /// The first part takes no more than it needs.
  template <class T>
  Part<T> allocate(std::int64_t count) {
    return Part<T>(take_bytes(static_cast<std::size_t>(count) * sizeof(T)));
  }

  /// Whether the parts so far are too large to stay in cache.
  [[nodiscard]] bool exceeds_cache();

 private:
  std::shared_ptr<void> take_bytes(std::size_t size);

  std::mutex lock_;
  std::shared_ptr<void> block_;
  std::size_t block_size_ = 0;
  std::size_t block_used_ = 0;
  std::size_t total_ = 0;
};

}  // namespace asofx::detail

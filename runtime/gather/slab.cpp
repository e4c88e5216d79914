#include "runtime/gather/slab.hpp"

#include <algorithm>
#include <bit>

namespace asofx::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kCachedBytes = std::size_t{4} << 20;
constexpr std::size_t kLargestBlock = std::size_t{32} << 20;
/// A block has room for at least so many parts like its first, which bounds the unused end.
constexpr std::size_t kPartsPerBlock = 4;

}  // namespace

bool Slab::exceeds_cache() {
  const std::scoped_lock guard(lock_);
  return total_ > kCachedBytes;
}

std::shared_ptr<void> Slab::take_bytes(std::size_t size) {
  const std::scoped_lock guard(lock_);
  const std::size_t earlier = total_;
  total_ += size;
  if (size > earlier / kPartsPerBlock || size > kLargestBlock / kPartsPerBlock || size == 0)
    return allocate_bytes(size);
  size = (size + kCacheLine - 1) / kCacheLine * kCacheLine;
  if (size > block_size_ - block_used_) {
    // Sizes that recur, so that a later join finds these blocks in the cache of freed ones.
    const std::size_t block_size = std::clamp(std::bit_ceil(earlier), kCacheLine, kLargestBlock);
    block_ = allocate_bytes(block_size);
    block_size_ = block_size;
    block_used_ = 0;
  }
  block_used_ += size;
  return {block_, static_cast<std::byte*>(block_.get()) + (block_used_ - size)};
}

}  // namespace asofx::detail

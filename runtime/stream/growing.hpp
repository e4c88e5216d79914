#pragma once

// Arrays that grow at the end and shrink in place. They keep their memory, so that a stream which
// has reached its working size does not allocate.

#include <algorithm>
#include <cstdint>
#include <span>

#include "runtime/support/bits.hpp"
#include "runtime/support/memory.hpp"

namespace asofx::detail {

template <class T>
class Growing {
 public:
  Growing() = default;
  Growing(const Growing&) = delete;
  Growing& operator=(const Growing&) = delete;
  Growing(Growing&&) noexcept = default;
  Growing& operator=(Growing&&) noexcept = default;
  ~Growing() = default;

  /// Never null.
  [[nodiscard]] T* data() const { return values_.data(); }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::span<T> all() const { return {data(), static_cast<std::size_t>(size_)}; }
  T& operator[](std::int64_t index) const { return values_[index]; }

  /// Adds `count` uninitialised values, and returns the first.
  T* extend(std::int64_t count) {
    if (size_ + count > capacity_) reserve(std::max(size_ + count, 2 * capacity_));
    size_ += count;
    return data() + size_ - count;
  }
  void push_back(T value) { *extend(1) = value; }
  void append(const T* values, std::int64_t count) { std::copy_n(values, count, extend(count)); }
  /// Adds copies of `filler` up to that size.
  void grow_to(std::int64_t size, T filler) {
    if (const std::int64_t count = size - size_; count > 0)
      std::fill_n(extend(count), count, filler);
  }

  void truncate(std::int64_t size) { size_ = std::min(size_, size); }

  /// Keeps these values, which ascend, as far as there are any.
  void keep(std::span<const std::int64_t> indices) {
    T* values = data();
    const auto count = std::ranges::lower_bound(indices, size_) - indices.begin();
    for (std::int64_t i = 0; i < count; ++i) values[i] = values[indices[i]];
    size_ = count;
  }

 private:
  static constexpr std::int64_t kFirstCapacity = 8;

  void reserve(std::int64_t capacity) {
    const Buffer<T> larger(capacity);
    std::copy_n(data(), size_, larger.data());
    values_ = larger;
    capacity_ = capacity;
  }

  Buffer<T> values_{kFirstCapacity};
  std::int64_t size_ = 0;
  std::int64_t capacity_ = kFirstCapacity;
};

/// An Arrow bitmap.
class GrowingBits {
 public:
  [[nodiscard]] const void* data() const { return bytes_.data(); }
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Appends a range of `bits`, or as many ones if that is null.
  void append(const void* bits, Range range) {
    bytes_.grow_to((size_ + range.size()) / 8 + 2, 0);
    const auto* source = static_cast<const std::uint8_t*>(bits);
    for (; !range.empty(); range.begin += 8) {
      const std::int64_t count = range.head(8).size();
      unsigned byte = 0xFF;
      if (source != nullptr) {
        const std::int64_t skipped = range.begin & 7;
        byte = static_cast<unsigned>(source[range.begin >> 3]) >> skipped;
        if (skipped + count > 8) byte |= unsigned{source[(range.begin >> 3) + 1]} << (8 - skipped);
      }
      const unsigned both = (bytes_[size_ >> 3] & ((1U << (size_ & 7)) - 1)) | byte << (size_ & 7);
      bytes_[size_ >> 3] = static_cast<std::uint8_t>(both);
      bytes_[(size_ >> 3) + 1] = static_cast<std::uint8_t>(both >> 8);
      size_ += count;
    }
  }

  void truncate(std::int64_t size) { size_ = std::min(size_, size); }

  /// As `Growing::keep`.
  void keep(std::span<const std::int64_t> indices) {
    const auto count = std::ranges::lower_bound(indices, size_) - indices.begin();
    for (std::int64_t i = 0; i < count; ++i) {
      const unsigned others = bytes_[i >> 3] & ~(1U << (i & 7));
      bytes_[i >> 3] = static_cast<std::uint8_t>(
          others | static_cast<unsigned>(test_bit(data(), indices[i])) << (i & 7));
    }
    size_ = count;
  }

 private:
  Growing<std::uint8_t> bytes_;
  std::int64_t size_ = 0;
};

}  // namespace asofx::detail

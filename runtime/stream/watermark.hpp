#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/keys/key_space.hpp"

namespace asofx::detail {

/// A key of some type, in natural form. It borrows the format.
struct TypedKey {
  std::string_view format;
  std::int64_t natural;
};

/// The least key that an input may still bring. It is of the type of the input's column, or as it
/// was given while that has the null type.
class Watermark {
 public:
  Watermark() = default;
  explicit Watermark(TypedKey key) : format_(key.format), natural_(key.natural) {}

  [[nodiscard]] bool is_set() const { return !format_.empty(); }
  [[nodiscard]] TypedKey key() const { return {format_, natural_}; }
  /// INT64_MIN unless it is set.
  [[nodiscard]] std::int64_t natural() const { return natural_; }

  /// What this becomes with one more promise about `column`. Throws if they do not compare.
  [[nodiscard]] TypedKey raised_to(TypedKey promise, const KeyDescription& column,
                                   std::optional<std::chrono::seconds> dates_at) const;

  /// A key of `other` that is below every key at or above this, whatever their type turns out to
  /// be. Empty if none is certain.
  [[nodiscard]] std::optional<std::int64_t> floor_in(const KeyDescription& other) const;

  /// Allocates only for a format longer than any before.
  void set(TypedKey key) {
    if (format_ != key.format) format_ = key.format;
    natural_ = key.natural;
  }

 private:
  std::string format_;
  std::int64_t natural_ = INT64_MIN;
};

/// Throws, blaming `column`, unless the value can be a watermark.
TypedKey promise_of(const Value& value, const KeyDescription& column, const Kernels& kernels);

}  // namespace asofx::detail

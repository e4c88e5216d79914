#pragma once

// Turns the C interface's arguments into the C++ interface's.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "asofx/asofx.h"
#include "asofx/join.hpp"
#include "runtime/c/guard.hpp"

struct asofx_index {
  asofx::Index index;
};

namespace asofx::c {

/// `data` may be null only when `count` is 0.
template <class T, class Count>
std::span<T> to_span(T* data, Count count, const char* name) {
  if (count == 0) return {};
  if (std::cmp_less(count, 0)) throw ArgumentError(std::string(name) + " has a negative length");
  return {&required(data, name), static_cast<std::size_t>(count)};
}

/// Takes a setting in place of `set_option`, for a call that has options of its own.
using SetOption = std::function<void(Options&, std::string_view, std::span<const std::string>)>;

Options to_options(const asofx_options* given, const SetOption& set = {});
Column to_column(const asofx_array& array);
Keys to_keys(const asofx_keys& keys);
Value to_value(const asofx_value& value);

std::string_view to_bytes(const void* checkpoint, std::size_t size);

/// Hands over the bytes of `save()`.
asofx_status give_checkpoint(asofx_checkpoint* out, asofx_error* error,
                             const std::function<std::string()>& save);

/// Refuses a report that cannot be written, before any work is done.
void check_report(const asofx_report* out);
void write_report(const Report& report, asofx_report* out);

/// Owns a caller's Arrow struct from the start of a call, so that every failure releases it.
template <class Arrow>
class Taken {
 public:
  explicit Taken(Arrow* source) noexcept {
    if (source == nullptr) return;
    value_ = *source;
    source->release = nullptr;
  }
  Taken(const Taken&) = delete;
  Taken& operator=(const Taken&) = delete;
  ~Taken() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  Arrow* get(const char* name) {
    if (value_.release == nullptr) {
      throw ArgumentError(std::string(name) + " is NULL or already released");
    }
    return &value_;
  }

 private:
  Arrow value_{};
};

}  // namespace asofx::c

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "keys.hpp"

namespace asofx::bench {

/// Two arrays of keys, room for a right row per left key, and the rows that belong there.
struct Problem {
  Words left;
  Words right;
  Words out;
  Words expected;
};

/// Makes a value on first use, so that a benchmark that is filtered out costs nothing. Copies share
/// the value.
template <class T>
class Lazy {
 public:
  explicit Lazy(std::function<T()> make) : make_(std::move(make)) {}

  const T& operator()() const {
    std::optional<T>& value = *value_;
    if (!value) return value.emplace(make_());
    return *value;
  }

 private:
  std::function<T()> make_;
  std::shared_ptr<std::optional<T>> value_ = std::make_shared<std::optional<T>>();
};

enum class Check : std::uint8_t { rows, none };

/// Registers `contender`, timed by the wall clock. One untimed call comes first. Under
/// `Check::rows`, that call must fill `out` with the expected rows, or the run ends in an
/// exception.
void add_contender(const std::string& name, const Lazy<Problem>& problem,
                   const std::function<void(const Problem&)>& contender, Check check = Check::rows);

/// `match` on two sorted arrays of `rows` keys, against scalar loops and the memory floor.
void add_sorted_match(std::size_t rows);

/// Random look-ups in an `Index`, against `std::upper_bound`.
void add_index_lookups(std::size_t keys, std::size_t lookups);

/// A `Stream` of trades and ten times as many quotes: in batches, against the one-thread `join`,
/// and a tenth of them row by row, for the latencies.
void add_stream_ticks(std::size_t trades);

}  // namespace asofx::bench

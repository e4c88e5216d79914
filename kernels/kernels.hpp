#pragma once

// The loops of a join, compiled once per instruction set. They use no threads and allocate nothing.
// Keys are int64 whatever the column's type; a row number of -1 means "none".

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace asofx::kernels {

/// Which keys the rank of a probe counts.
enum class Rank : std::uint8_t {
  below,    ///< Those less than the probe.
  through,  ///< Those equal to it too.
};

struct Bounds {
  std::int64_t lowest;
  std::int64_t highest;
};

/// Level 0 holds keys that are sorted within runs, and each further level every `kFanout`th entry
/// of the one below. `kFanout` entries past the end of each level must be readable.
struct SearchTree {
  static constexpr int kFanoutBits = 3;
  static constexpr std::int64_t kFanout = std::int64_t{1} << kFanoutBits;

  /// The levels needed to search a run of this length.
  static constexpr int levels_for(std::int64_t length) {
    int count = 1;
    for (std::int64_t rest = length - 1; rest >= kFanout; rest >>= kFanoutBits) ++count;
    return count;
  }

  std::array<const std::int64_t*, 64 / kFanoutBits> levels{};
};

/// How two keys are subtracted. Float keys are doubles in the form that `order_doubles` gives.
enum class Metric : std::uint8_t { integer, float32, float64 };

/// What `select` needs to know of the options. The defaults set no limit.
struct Selection {
  Metric metric = Metric::integer;
  std::uint64_t integer_tolerance = UINT64_MAX;
  double float_tolerance = __builtin_inf();
  bool ties_forward = false;  ///< Of two different keys equally near, take the one ahead.
};

/// One neighbour of each left row. `rows` is null when that side is not asked for.
struct Candidates {
  const std::int64_t* rows = nullptr;
  const std::int64_t* keys = nullptr;  ///< Arbitrary where the row is -1.
  bool are_rising = false;             ///< True only if the rows never decrease.
};

struct Kernels {
  std::string_view name;

  /// Whether the keys never decrease.
  bool (*is_sorted)(const std::int64_t* keys, std::size_t count);

  /// The least and greatest of at least one value.
  Bounds (*bounds)(const std::int64_t* values, std::size_t count);

  /// out[i] = base + the rank of probes[i] in keys. Both must be sorted; if they are not, each
  /// result is still between base and base + key_count.
  void (*rank)(const std::int64_t* probes, std::size_t count, const std::int64_t* keys,
               std::size_t key_count, Rank rank, std::int64_t base, std::int64_t* out);

  /// out[i] = begins[i] + the rank of probes[i] in the run from begins[i] to ends[i]. Probes come
  /// in any order. The tree must have at least `levels` levels, enough for the longest such run.
  void (*search)(const SearchTree& tree, int levels, const std::int64_t* probes,
                 const std::int64_t* begins, const std::int64_t* ends, std::size_t count, Rank rank,
                 std::int64_t* out);

  /// Drops candidates beyond the tolerance and takes the nearer of the rest. Writes its row or -1,
  /// and its key. At least one side must be present.
  void (*select)(const Selection& selection, const std::int64_t* left_keys, Candidates behind,
                 Candidates ahead, std::size_t count, std::int64_t* rows, std::int64_t* keys);

  /// Copies rows with `filler` in place of -1, and sets a bit of `present` for each of the others,
  /// whose number it returns. Writes whole words of `present`, the bits past `count` as zero.
  std::size_t (*fill_missing)(const std::int64_t* rows, std::size_t count, std::int64_t filler,
                              std::int64_t* out, std::uint64_t* present);

  /// out[i] = values[rows[i] - span.lowest]. Prefetches what follows `span`, and `out`.
  /// `bypass_cache` says that `out` is part of an array too large to stay there. Other threads
  /// then see it only after this one's next atomic read-modify-write or full fence.
  void (*gather)(const std::int64_t* values, Bounds span, const std::int64_t* rows,
                 std::size_t count, bool bypass_cache, std::int64_t* out);

  /// A 32-bit hash of each word, the same on every instruction set, shifted right by `shift`.
  void (*hash_words)(const std::uint64_t* words, std::size_t count, int shift, std::uint64_t* out);

  /// Writes the indices of the zeros among at most 65,536 values, and returns how many there are.
  /// `out` has room for `count`.
  std::size_t (*find_zeros)(const std::uint32_t* values, std::size_t count, std::uint16_t* out);

  void (*widen)(const std::int32_t* values, std::size_t count, std::int64_t* out);

  /// Maps floats to integers of the same order, -0 as 0: the bits of the double, with all but the
  /// sign inverted if it is negative. Returns false if any value is NaN.
  bool (*order_floats)(const float* values, std::size_t count, std::int64_t* out);
  bool (*order_doubles)(const double* values, std::size_t count, std::int64_t* out);
};

/// The tables that this processor can run, best first.
std::span<const Kernels* const> supported_kernels();

}  // namespace asofx::kernels

// Included once per instruction set.
#if defined(ASOFX_KERNELS_GATHER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASOFX_KERNELS_GATHER_INL
#undef ASOFX_KERNELS_GATHER_INL
#else
#define ASOFX_KERNELS_GATHER_INL
#endif

#include <hwy/highway.h>

#include "kernels/kernels.hpp"
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace asofx::kernels::HWY_NAMESPACE {

inline std::size_t fill_missing(const std::int64_t* rows, std::size_t count, std::int64_t filler,
                                std::int64_t* out, std::uint64_t* present) {
  std::size_t total = 0;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t word = 0;
    for_each_vector(HWY_MIN(count - first, 64), [&](auto d, std::size_t i) HWY_ATTR {
      const auto row = hn::LoadU(d, rows + first + i);
      const auto found = hn::Gt(row, hn::Set(d, -1));
      hn::StoreU(hn::IfThenElse(found, row, hn::Set(d, filler)), d, out + first + i);
      std::array<std::uint8_t, 8> bits;
      hn::StoreMaskBits(d, found, bits.data());
      word |= std::uint64_t{bits[0]} << i;
    });
    present[first / 64] = word;
    total += hwy::PopCount(word);
  }
  return total;
}

/// Loads lane by lane: gather instructions took twice as long on AVX2 and AVX-512 (Zen 5).
HWY_INLINE void gather_lanes(const std::int64_t* values, std::int64_t first_row,
                             const std::int64_t* rows, std::size_t count,
                             std::int64_t* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i) out[i] = values[rows[i] - first_row];
}

/// Rows that rise slowly lie within two vectors of values, from which shuffles pick them. False
/// if these rows do not. `values` has at least two vectors up to `span.highest`.
template <class V>
HWY_INLINE bool gather_nearby(const std::int64_t* values, Bounds span, const std::int64_t* rows,
                              V& out) {
  const Wide d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const std::int64_t first = HWY_MIN(rows[0], span.highest + 1 - 2 * lanes);
  const auto index = hn::Sub(hn::LoadU(d, rows), hn::Set(d, first));
  if (!hn::AllTrue(d, hn::Eq(hn::And(index, hn::Set(d, -2 * lanes)), hn::Zero(d)))) return false;
  const auto lane = hn::IndicesFromVec(d, hn::And(index, hn::Set(d, lanes - 1)));
  const std::int64_t* nearby = values + (first - span.lowest);
  out = hn::IfThenElse(hn::Lt(index, hn::Set(d, lanes)),
                       hn::TableLookupLanes(hn::LoadU(d, nearby), lane),
                       hn::TableLookupLanes(hn::LoadU(d, nearby + lanes), lane));
  return true;
}

inline constexpr std::size_t kLineWords = 8;

/// For vectors of a cache line. Gathers leading lines, and returns how many rows those are: it
/// stops once shuffles have failed so often that the branch is a guess.
inline std::size_t gather_lines(const std::int64_t* values, Bounds span, const std::int64_t* rows,
                                std::size_t count, bool bypass_cache,
                                std::int64_t* HWY_RESTRICT out) {
  const Wide d;
  const auto size = static_cast<std::size_t>(span.highest - span.lowest) + 1;
  const std::int64_t* const source = values;
  std::array<std::int64_t, 2 * kLineWords> padded{};
  if (size < padded.size()) {
    for (std::size_t i = 0; i < size; ++i) padded[i] = values[i];
    values = padded.data();
    span.highest = span.lowest + std::ssize(padded) - 1;
  }
  // Streaming stores spare reading each line before it is written, a third of a wide join's
  // traffic. A fence after each block would cost a twentieth of `upsample`.
  const bool streams =
      bypass_cache && reinterpret_cast<std::uintptr_t>(out) % (kLineWords * sizeof *out) == 0;
  std::size_t i = 0;
  for (int failures_left = 24; failures_left > 0 && i + kLineWords <= count; i += kLineWords) {
    prefetch_ahead(source, size + i);
    auto line = hn::Zero(d);
    if (!gather_nearby(values, span, rows + i, line)) {
      std::array<std::int64_t, kLineWords> words;
      gather_lanes(values, span.lowest, rows + i, kLineWords, words.data());
      line = hn::LoadU(d, words.data());
      --failures_left;
    }
    if (streams) {
      hn::Stream(line, d, out + i);
    } else {
      prefetch_ahead(out, kPrefetchItems + i);
      hn::StoreU(line, d, out + i);
    }
  }

  return i;
}

inline void gather(const std::int64_t* values, Bounds span, const std::int64_t* rows,
                   std::size_t count, bool bypass_cache, std::int64_t* HWY_RESTRICT out) {
  std::size_t i = hn::Lanes(Wide()) == kLineWords
                      ? gather_lines(values, span, rows, count, bypass_cache, out)
                      : 0;
  for (; i + kLineWords <= count; i += kLineWords) {
    prefetch_ahead(values, static_cast<std::size_t>(span.highest - span.lowest) + i);
    prefetch_ahead(out, kPrefetchItems + i);
    gather_lanes(values, span.lowest, rows + i, kLineWords, out + i);
  }
  gather_lanes(values, span.lowest, rows + i, count - i, out + i);
}

}  // namespace asofx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Included once per instruction set.
#if defined(ASOFX_KERNELS_SEARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASOFX_KERNELS_SEARCH_INL
#undef ASOFX_KERNELS_SEARCH_INL
#else
#define ASOFX_KERNELS_SEARCH_INL
#endif

#include <hwy/highway.h>

#include "kernels/kernels.hpp"
#include "kernels/rank-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace asofx::kernels::HWY_NAMESPACE {

/// Searches that descend together, so that each one's prefetch lands while the others work.
inline constexpr std::size_t kSearchBatch = 256;

/// The rank of a probe among the first `count` keys of a node.
template <Rank kRank>
HWY_INLINE std::int64_t rank_in_node(const std::int64_t* node, std::int64_t count,
                                     std::int64_t probe) {
  const Wide d;
  std::int64_t differing = 0;
  for (std::int64_t k = 0; k < SearchTree::kFanout; k += static_cast<std::int64_t>(hn::Lanes(d))) {
    const auto in_run = hn::Lt(hn::Iota(d, k), hn::Set(d, count));
    const auto mask = differs<kRank>(hn::LoadU(d, node + k), hn::Set(d, probe));
    differing += static_cast<std::int64_t>(hn::CountTrue(d, hn::And(in_run, mask)));
  }
  return kRank == Rank::below ? differing : count - differing;
}

/// Turns ranks in the level above into the part of one node, in this level, that each run covers.
HWY_INLINE void narrow(int level, bool top, const std::int64_t* begins, const std::int64_t* ends,
                       const std::int64_t* ranks, std::size_t count, std::int64_t* firsts,
                       std::int64_t* counts) {
  const int shift = level * SearchTree::kFanoutBits;
  for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto round_up = hn::Set(d, (std::int64_t{1} << shift) - 1);
    auto first = hn::BitCast(
        d, hn::ShiftRightSame(hn::BitCast(du, hn::Add(hn::LoadU(d, begins + i), round_up)), shift));
    auto end = hn::BitCast(
        d, hn::ShiftRightSame(hn::BitCast(du, hn::Add(hn::LoadU(d, ends + i), round_up)), shift));
    if (!top) {
      const auto node_end = hn::ShiftLeft<SearchTree::kFanoutBits>(hn::LoadU(d, ranks + i));
      first = hn::Max(first, hn::Sub(node_end, hn::Set(d, SearchTree::kFanout)));
      end = hn::Min(end, node_end);
    }
    hn::StoreU(first, d, firsts + i);
    hn::StoreU(hn::Sub(end, first), d, counts + i);
  });
}

/// A lone search has no others to work on while it waits. So it fetches all children of a node
/// along with the node, and one grandchild for the sake of the page that they share.
HWY_INLINE void prefetch_descendants(const SearchTree& tree, int level, std::int64_t first) {
  constexpr auto kFanout = static_cast<std::size_t>(SearchTree::kFanout);
  const auto node = static_cast<std::size_t>(first);
  for (std::size_t i = 0; level > 0 && i < kFanout; ++i)
    prefetch_ahead(tree.levels[level - 1], (node + i) * kFanout);
  if (level > 1) prefetch_ahead(tree.levels[level - 2], node * kFanout * kFanout);
}

template <Rank kRank>
void search_by(const SearchTree& tree, int levels, const std::int64_t* probes,
               const std::int64_t* begins, const std::int64_t* ends, std::size_t count,
               std::int64_t* out) {
  std::array<std::int64_t, kSearchBatch> firsts;
  std::array<std::int64_t, kSearchBatch> lengths;
  for (std::size_t at = 0; at < count; at += kSearchBatch) {
    const std::size_t batch = HWY_MIN(kSearchBatch, count - at);
    for (int level = levels - 1; level >= 0; --level) {
      narrow(level, level == levels - 1, begins + at, ends + at, out + at, batch, firsts.data(),
             lengths.data());
      const std::int64_t* entries = tree.levels[level];
      const std::int64_t* below = tree.levels[HWY_MAX(level - 1, 0)];
      const int spread = level > 0 ? SearchTree::kFanoutBits : 0;
      if (count == 1) prefetch_descendants(tree, level, firsts[0]);
      for (std::size_t i = 0; i < batch; ++i) {
        const std::int64_t found =
            firsts[i] + rank_in_node<kRank>(entries + firsts[i], lengths[i], probes[at + i]);
        out[at + i] = found;
        prefetch_ahead(below, static_cast<std::size_t>(found << spread) - 1);
      }
    }
  }
}

inline void search(const SearchTree& tree, int levels, const std::int64_t* probes,
                   const std::int64_t* begins, const std::int64_t* ends, std::size_t count,
                   Rank kind, std::int64_t* out) {
  (kind == Rank::below ? search_by<Rank::below>
                       : search_by<Rank::through>)(tree, levels, probes, begins, ends, count, out);
}

}  // namespace asofx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

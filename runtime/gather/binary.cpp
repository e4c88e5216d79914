#include <algorithm>
#include <cstring>

#include "kernels/prefetch.hpp"
#include "runtime/gather/nested.hpp"

namespace asofx::detail {
namespace {

/// Short values are copied with one move of this size, where their chunk has that much left.
constexpr std::int64_t kCopyBytes = 32;
constexpr std::int64_t kPrefetchRows = 32;

/// A block that has bytes to copy.
struct Measured {
  Range range;
  kernels::Bounds bounds;
  bool are_short;  ///< Whether one move copies each value.
};

template <class Offset>
class BinarySource final : public Source {
 public:
  BinarySource(const Column& column, SourceFactory& factory) : Source(column, factory) {
    for (const Array& chunk : column.data().chunks) {
      if (chunk.length == 0) break;
      const auto* offsets = chunk.values<Offset>();
      chunks_.push_back({offsets, static_cast<const char*>(chunk.buffers[2]),
                         column.data().starts[chunks_.size()], offsets[chunk.length]});
    }
  }

  /// Measures all values, then copies them.
  [[nodiscard]] Array take_into(Slab& slab, RowSpan rows) const override {
    const std::int64_t count = std::ssize(rows);
    const Validity validity(count);
    const Slab::Part<Offset> offsets = slab.allocate<Offset>(count + 1);
    offsets[0] = 0;
    std::vector<Measured> blocks;
    for_each_block(rows, [&](Range range, RowBlock& block) {
      BlockBits valid;
      gather_validity(block, valid);
      validity.bits.write(range, valid);
      const bool are_short = measure(block, valid, &offsets[range.begin]);
      if (offsets[range.end] > offsets[range.begin])
        blocks.push_back({range, block.given_bounds(), are_short});
    });
    const Slab::Part<char> bytes = slab.allocate<char>(std::int64_t{offsets[count]} + kCopyBytes);
    for (const Measured& measured : blocks) {
      const Range range = measured.range;
      RowBlock block(kernels_, &rows[range.begin], range.size(), measured.bounds);
      with_chunks(block, [&](auto chunk_of) {
        copy(block, chunk_of, measured.are_short, &offsets[range.begin], bytes.data());
      });
    }
    // The last move may have brought along bytes of rows that are not in the result.
    std::memset(&bytes[offsets[count]], 0, kCopyBytes);
    Array array{.length = count};
    validity.attach_to(array);
    add_buffer(array, offsets);
    add_buffer(array, bytes);
    return array;
  }

 private:
  struct Chunk {
    [[nodiscard]] const Offset* offset_of(std::int64_t row) const {
      return offsets + (row - first_row);
    }

    /// Whether all values from the lowest row to the highest are well formed and short.
    [[nodiscard]] bool are_short(kernels::Bounds rows) const {
      using Unsigned = std::make_unsigned_t<Offset>;
      const auto* at = reinterpret_cast<const Unsigned*>(offset_of(rows.lowest));
      const std::int64_t count = rows.highest - rows.lowest + 1;
      Unsigned sizes = 0;
      for (std::int64_t i = 0; i < count; ++i) sizes |= at[i + 1] - at[i];
      const std::int64_t begin = *offset_of(rows.lowest);
      const std::int64_t end = *offset_of(rows.highest + 1);
      return sizes < kCopyBytes && begin >= 0 && begin <= end && end <= size &&
             size - end >= kCopyBytes;
    }

    const Offset* offsets;
    const char* bytes;
    std::int64_t first_row;
    std::int64_t size;
  };

  /// Calls visit(chunk_of), where chunk_of(i) holds row i of the block.
  template <class Visit>
  auto with_chunks(RowBlock& block, Visit visit) const {
    if (const std::optional<std::uint32_t> only = locator_->common_chunk(block.bounds()))
      return visit([chunk = chunks_[*only]](std::int64_t) { return chunk; });
    return visit([chunks = chunks_.data(), numbers = block.chunks(*locator_)](std::int64_t i) {
      return chunks[numbers[i]];
    });
  }

  /// Continues `offsets`, and tells whether the values are all short.
  bool measure(RowBlock& block, const BlockBits& valid, Offset* offsets) const {
    if (block.present_count() == 0) {
      std::fill_n(offsets + 1, block.size(), offsets[0]);
      return false;
    }
    const bool all_valid = !may_have_nulls_ && block.present_count() == block.size();
    const std::optional<std::uint32_t> only = locator_->common_chunk(block.bounds());
    if (all_valid && only && !block.is_scattered() && chunks_[*only].are_short(block.bounds())) {
      measure_short(block, chunks_[*only], offsets);
      return true;
    }
    return with_chunks(block, [&](auto chunk_of) {
      if (all_valid) return measure_in(block, chunk_of, [](std::int64_t) { return true; }, offsets);
      return measure_in(
          block, chunk_of, [&](std::int64_t i) { return test_bit(valid.data(), i); }, offsets);
    });
  }

  /// Also fetches the values, for which `copy` has less time to spare.
  [[gnu::noinline]] static void measure_short(const RowBlock& block, Chunk chunk,
                                              Offset* __restrict offsets) {
    const std::int64_t count = block.size();
    const std::int64_t* rows = block.rows();
    const Offset* last = chunk.offset_of(block.bounds().highest);
    const char* values = chunk.bytes + *chunk.offset_of(block.bounds().lowest);
    const auto stride = static_cast<std::size_t>((chunk.bytes + *last - values) / count + 1);
    auto total = static_cast<std::uint64_t>(offsets[0]);
    const auto step = [&](std::int64_t i) {
      const Offset* offset = chunk.offset_of(rows[i]);
      total += static_cast<std::uint64_t>(offset[1] - offset[0]);
      offsets[i + 1] = static_cast<Offset>(total);
    };
    std::int64_t i = 0;
    for (; i + 8 <= count; i += 8) {
      const auto at = static_cast<std::size_t>(i);
      kernels::prefetch_ahead(last, 2 * at);
      kernels::prefetch_ahead(offsets + i, kernels::kPrefetchItems);
      kernels::prefetch_ahead(values, at * stride);
      kernels::prefetch_ahead(values, (at + 4) * stride);
      for (std::int64_t k = i; k < i + 8; ++k) step(k);
    }
    for (; i < count; ++i) step(i);
    checked_offset<Offset>(static_cast<std::int64_t>(total));
  }

  template <class ChunkOf, class IsValid>
  [[gnu::noinline]] static bool measure_in(const RowBlock& block, ChunkOf chunk_of,
                                           IsValid is_valid, Offset* __restrict offsets) {
    const std::int64_t count = block.size();
    const std::int64_t* rows = block.rows();
    const auto offset_of = [&](std::int64_t i) { return chunk_of(i).offset_of(rows[i]); };
    for (std::int64_t i = 0; block.is_scattered() && i < count; ++i)
      __builtin_prefetch(offset_of(i));
    // Each of these collects signs, so that the loop has no branch.
    std::uint64_t malformed = 0;
    std::uint64_t cramped = 0;
    auto total = static_cast<std::uint64_t>(offsets[0]);
    const auto step = [&](std::int64_t i) {
      const auto begin = static_cast<std::uint64_t>(std::int64_t{offset_of(i)[0]});
      const auto end = static_cast<std::uint64_t>(std::int64_t{offset_of(i)[1]});
      const auto limit = static_cast<std::uint64_t>(chunk_of(i).size);
      const std::uint64_t size = end - begin;
      malformed |= begin | size | (limit - end);
      cramped |= (kCopyBytes - size) | (limit - kCopyBytes - begin);
      total += is_valid(i) ? size : 0;
      offsets[i + 1] = static_cast<Offset>(total);
    };
    std::int64_t i = 0;
    for (const Offset* last = offset_of(count - 1); i + 8 <= count; i += 8) {
      kernels::prefetch_ahead(last, static_cast<std::size_t>(i));
      kernels::prefetch_ahead(offsets + i, kernels::kPrefetchItems);
      for (std::int64_t k = i; k < i + 8; ++k) step(k);
    }
    for (; i < count; ++i) step(i);
    if (malformed >> 63 != 0) refuse_malformed("string offsets decrease");
    checked_offset<Offset>(static_cast<std::int64_t>(total));
    return cramped >> 63 == 0;
  }

  template <class ChunkOf>
  [[gnu::noinline]] static void copy(const RowBlock& block, ChunkOf chunk_of, bool are_short,
                                     const Offset* offsets, char* __restrict out) {
    const std::int64_t count = block.size();
    const std::int64_t* rows = block.rows();
    const auto start_of = [&](std::int64_t i) {
      return chunk_of(i).bytes + *chunk_of(i).offset_of(rows[i]);
    };
    std::int64_t i = 0;
    if (are_short && !block.is_scattered()) {
      const auto ahead = static_cast<std::size_t>(offsets[count] - offsets[0]);
      for (const char* next_values = start_of(count - 1); i + 4 <= count; i += 4) {
        kernels::prefetch_ahead(out + offsets[i], ahead);
        kernels::prefetch_ahead(next_values, static_cast<std::size_t>(offsets[i] - offsets[0]));
        for (std::int64_t k = i; k < i + 4; ++k)
          std::memcpy(out + offsets[k], start_of(k), kCopyBytes);
      }
    }
    Block<const char*> starts;
    for (std::int64_t k = i; k < count; ++k) starts[k] = start_of(k);
    for (; i < count; ++i) {
      __builtin_prefetch(starts[std::min(i + kPrefetchRows, count - 1)]);
      if (are_short) {
        std::memcpy(out + offsets[i], starts[i], kCopyBytes);
      } else if (offsets[i + 1] > offsets[i]) {
        std::memcpy(out + offsets[i], starts[i],
                    static_cast<std::size_t>(offsets[i + 1] - offsets[i]));
      }
    }
  }

  std::vector<Chunk> chunks_;
};

}  // namespace

std::unique_ptr<Source> make_binary_source(const Column& column, SourceFactory& factory) {
  return with_offset_type(column.data().type, [&]<class Offset>(Offset) -> std::unique_ptr<Source> {
    return std::make_unique<BinarySource<Offset>>(column, factory);
  });
}

}  // namespace asofx::detail

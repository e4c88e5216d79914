#include "runtime/keys/key_reader.hpp"

#include <algorithm>

#include "runtime/support/text.hpp"

namespace asofx::detail {

KeyBlock KeyReader::read_natural(Range rows, KeyScratch& scratch) const {
  const KeyType& type = description_.type;
  KeyBlock block{.keys = scratch.keys.data()};
  const auto mark_missing = [&](std::int64_t first, std::int64_t count, auto is_missing) {
    if (block.missing == nullptr) std::fill_n(scratch.missing.data(), rows.size(), false);
    block.missing = scratch.missing.data();
    for (std::int64_t i = 0; i < count; ++i) scratch.missing[first + i] |= is_missing(i);
  };
  column_.for_each_piece(rows, [&](std::size_t chunk, Range piece, std::int64_t done) {
    const Array& array = column_.chunks[chunk];
    const Range stored{array.offset + piece.begin, array.offset + piece.end};
    std::int64_t* out = scratch.keys.data() + done;
    if (type.is_natural() && piece.size() == rows.size()) {
      block.keys = array.values<std::int64_t>() + piece.begin;
    } else if (!type.to_natural(kernels_, array.value_buffer(), stored.begin, stored.size(), out)) {
      mark_missing(done, piece.size(), [&](std::int64_t i) { return is_natural_nan(out[i]); });
    }
    if (array.may_have_nulls() && count_set_bits(array.buffers[0], stored) != stored.size()) {
      mark_missing(done, piece.size(),
                   [&](std::int64_t i) { return !test_bit(array.buffers[0], stored.begin + i); });
    }
  });
  return block;
}

KeyBlock KeyReader::read(Range rows, KeyScratch& scratch) const {
  const KeyBlock block = read_natural(rows, scratch);
  if (block.missing != nullptr && null_keys_ == NullKeys::error) return {};
  if (map_.is_identity()) return block;

  std::int64_t* out = scratch.keys.data();
  if (block.missing == nullptr && map_.is_linear()) {
    // The map keeps order, so if the extremes fit, wrapping arithmetic is exact for all.
    const kernels::Bounds bounds =
        kernels_.bounds(block.keys, static_cast<std::size_t>(rows.size()));
    if (!fits_int64(map_(bounds.lowest)) || !fits_int64(map_(bounds.highest))) return {};
    std::transform(
        block.keys, block.keys + rows.size(), out,
        [factor = static_cast<std::uint64_t>(map_.factor),
         shift = static_cast<std::uint64_t>(map_.shift)](std::int64_t key) {
          return static_cast<std::int64_t>(static_cast<std::uint64_t>(key) * factor + shift);
        });
  } else {
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      const Int128 common = block.missing != nullptr && block.missing[i] ? 0 : map_(block.keys[i]);
      if (!fits_int64(common)) return {};
      out[i] = static_cast<std::int64_t>(common);
    }
  }
  return {.keys = out, .missing = block.missing};
}

std::int64_t KeyReader::at(std::int64_t row) const {
  const std::size_t chunk = column_.chunk_of(row);
  const Array& array = column_.chunks[chunk];
  const std::int64_t index = row - column_.starts[chunk];
  std::int64_t key = 0;
  if (description_.type.is_natural()) {
    key = array.values<std::int64_t>()[index];
  } else {
    description_.type.to_natural(kernels_, array.value_buffer(), array.offset + index, 1, &key);
  }
  return static_cast<std::int64_t>(map_(key));
}

void KeyReader::gather(RowBlock& block, std::int64_t* out) const {
  const std::int64_t count = block.size();
  if (block.present_count() == 0) {
    std::fill_n(out, count, 0);
  } else if (description_.type.is_natural()) {
    values_.gather(block, out);
  } else {
    Block<std::int64_t> stored;
    values_.gather(block, stored.data());
    description_.type.to_natural(kernels_, stored.data(), 0, count, out);
  }
  if (!map_.is_identity())
    std::transform(out, out + count, out,
                   [&](std::int64_t key) { return static_cast<std::int64_t>(map_(key)); });
}

void KeyReader::check(std::string_view order_remedy) const {
  std::int64_t nulls = 0;
  std::optional<std::int64_t> first_null;
  std::optional<std::int64_t> first_unfit;
  std::optional<std::int64_t> first_fall;
  std::int64_t previous = INT64_MIN;
  KeyScratch scratch;
  for (Range rest{0, size()}; !rest.empty(); rest.begin += kBlockRows) {
    const Range rows = rest.head(kBlockRows);
    const KeyBlock block = read_natural(rows, scratch);
    if (block.missing == nullptr && map_.is_identity() && (order_remedy.empty() || first_fall))
      continue;
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      if (block.missing != nullptr && block.missing[i]) {
        if (nulls++ == 0) first_null = rows.begin + i;
        continue;
      }
      if (!first_unfit && !fits_int64(map_(block.keys[i]))) first_unfit = rows.begin + i;
      if (!first_fall && block.keys[i] < previous) first_fall = rows.begin + i;
      previous = block.keys[i];
    }
  }
  if (first_null && null_keys_ == NullKeys::error)
    refuse_null_keys(description_, first_null, nulls);
  if (first_unfit) refuse_unfit_key(description_, first_unfit);
  if (first_fall && !order_remedy.empty()) refuse_unsorted(*first_fall, order_remedy);
}

void KeyReader::refuse_unsorted(std::int64_t row, std::string_view remedy) const {
  throw Error(ErrorCode::unsorted, concat("the key is less than the one before it; ", remedy),
              description_.place(row));
}

void KeyReader::require_order(Scheduler& scheduler) const {
  // Another map could take different keys to one, and so hide their disorder.
  const bool in_order =
      map_.is_linear() && scheduler.for_each_block(size(), [&](Range rows, Worker&) {
        KeyScratch scratch;
        return read_ordered(rows, {0, size()}, scratch) != nullptr;
      });
  if (!in_order) check(kSortedRemedy);
}

void KeyReader::refuse() const {
  check();
  throw Error(ErrorCode::invalid_data, "the keys changed while they were read",
              description_.place());
}

kernels::Bounds KeyReader::natural_bounds(Scheduler& scheduler) const {
  struct alignas(64) Part {
    kernels::Bounds bounds = kNoBounds;
  };
  std::vector<Part> parts(static_cast<std::size_t>(scheduler.workers()));
  scheduler.for_each_block(size(), [&](Range rows, Worker& worker) {
    KeyScratch scratch;
    const KeyBlock block = read_natural(rows, scratch);
    kernels::Bounds& bounds = parts[worker.index()].bounds;
    if (block.missing == nullptr)
      widen(bounds, kernels_.bounds(block.keys, static_cast<std::size_t>(rows.size())));
    for (std::int64_t i = 0; block.missing != nullptr && i < rows.size(); ++i) {
      if (!block.missing[i]) widen(bounds, {.lowest = block.keys[i], .highest = block.keys[i]});
    }
    return true;
  });
  kernels::Bounds all = kNoBounds;
  for (const Part& part : parts) widen(all, part.bounds);
  return all;
}

}  // namespace asofx::detail

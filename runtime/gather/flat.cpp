#include "runtime/gather/flat.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace asofx::detail {

FlatSource::FlatSource(const Column& column, SourceFactory& factory) : Source(column, factory) {
  if (type_.layout == Layout::fixed || type_.layout == Layout::view)
    values_.emplace(column.data(), locator_);
  if (type_.layout == Layout::view) collect_view_buffers();
  if (type_.dictionary) dictionary_.emplace(column.data(), type_, factory);
}

void FlatSource::collect_view_buffers() {
  view_buffer_sizes_ = std::make_shared<std::vector<std::int64_t>>();
  for (const Array& chunk : column().chunks) {
    if (chunk.length == 0) break;
    const std::span buffers(chunk.buffers.begin() + 2, chunk.buffers.end() - 1);
    const std::span sizes(static_cast<const std::int64_t*>(chunk.buffers.back()), buffers.size());
    // Slices of one array list the same buffers.
    const bool repeats =
        buffers.size() <= view_buffers_.size() &&
        std::ranges::equal(buffers, std::span(view_buffers_).last(buffers.size())) &&
        std::ranges::equal(sizes, std::span(*view_buffer_sizes_).last(sizes.size()));
    if (!repeats) {
      view_buffers_.insert(view_buffers_.end(), buffers.begin(), buffers.end());
      view_buffer_sizes_->insert(view_buffer_sizes_->end(), sizes.begin(), sizes.end());
    }
    first_view_buffers_.push_back(static_cast<std::int32_t>(view_buffers_.size() - buffers.size()));
  }
  view_buffer_sizes_->reserve(1);  // Consumers refuse a null pointer, even to no sizes.
}

FlatSource::Target FlatSource::allocate(Slab& slab, std::int64_t rows) const {
  Target target;
  if (values_) target.values = slab.allocate<std::byte>(rows * type_.width);
  target.exceeds_cache = slab.exceeds_cache();
  if (type_.layout == Layout::bits) target.booleans = Bitmap(rows);
  if (may_have_nulls_) target.validity = Validity(rows);
  return target;
}

void FlatSource::write(const Target& target, Range rows, RowBlock& block) const {
  if (may_have_nulls_) {
    BlockBits valid;
    gather_validity(block, valid);
    target.validity.bits.write(rows, valid);
  }
  if (type_.layout == Layout::bits) {
    BlockBits values{};
    if (block.present_count() > 0) gather_bits(column(), 1, *locator_, block, values);
    target.booleans.write(rows, values);
  }
  if (!values_) return;
  void* out = target.values.data() + rows.begin * type_.width;
  if (block.present_count() == 0) {
    std::memset(out, 0, static_cast<std::size_t>(rows.size() * type_.width));
  } else if (dictionary_ && !dictionary_->codes.empty()) {
    recode_indices(block, out);
  } else {
    values_->gather(block, out, target.exceeds_cache);
    if (!first_view_buffers_.empty() && first_view_buffers_.back() != 0)
      rebase_views(block, static_cast<StringView*>(out));
  }
}

void FlatSource::rebase_views(RowBlock& block, StringView* views) const {
  const std::uint32_t* chunks = block.chunks(*locator_);
  for (std::int64_t i = 0; i < block.size(); ++i) {
    const std::int32_t shift =
        views[i].size > StringView::kInlineBytes ? first_view_buffers_[chunks[i]] : 0;
    views[i].buffer = static_cast<std::int32_t>(std::int64_t{views[i].buffer} + shift);
  }
}

void FlatSource::recode_indices(RowBlock& block, void* out) const {
  const std::uint32_t* chunks = block.chunks(*locator_);
  Block<std::int64_t> codes;
  with_integer_type(column().type.format[0], [&]<class Index>(Index) {
    Block<Index> indices;
    values_->gather(block, indices.data());
    for (std::int64_t i = 0; i < block.size(); ++i) {
      const Array& chunk = column().chunks[chunks[i]];
      const bool known = std::cmp_greater_equal(indices[i], 0) &&
                         std::cmp_less(indices[i], chunk.dictionary->length);
      if (!known && chunk.is_valid(block.rows()[i] - column().starts[chunks[i]]))
        refuse_malformed("an index lies outside its dictionary");
      codes[i] =
          known
              ? dictionary_
                    ->codes[dictionary_->firsts[chunks[i]] + static_cast<std::int64_t>(indices[i])]
              : 0;
    }
  });
  with_integer_type(type_.format[0], [&]<class Index>(Index) {
    std::transform(codes.data(), codes.data() + block.size(), static_cast<Index*>(out),
                   [](std::int64_t code) { return static_cast<Index>(code); });
  });
}

Array FlatSource::finish(const Target& target, const Array& present, Scheduler* scheduler) const {
  Array array{.length = present.length};
  if (type_.layout == Layout::null) return array;
  // For stores that bypassed the cache. Other threads have had one on asking for their next task.
  if (target.exceeds_cache) std::atomic_thread_fence(std::memory_order_seq_cst);
  if (may_have_nulls_) {
    target.validity.attach_to(array, scheduler);
  } else {
    array = present;
  }
  if (values_) {
    add_buffer(array, target.values);
  } else {
    add_buffer(array, target.booleans);
  }
  if (dictionary_) array.dictionary = dictionary_->values;
  if (type_.layout == Layout::view) {
    array.buffers.insert(array.buffers.end(), view_buffers_.begin(), view_buffers_.end());
    array.buffers.push_back(view_buffer_sizes_->data());
    array.owner = keep_alive(std::move(array.owner), view_buffer_sizes_, column_);
  }
  return array;
}

Array FlatSource::take_into(Slab& slab, RowSpan rows) const {
  const Target target = allocate(slab, std::ssize(rows));
  const Validity validity(std::ssize(rows));
  for_each_block(rows, [&](Range range, RowBlock& block) {
    validity.bits.write(range, block.present());
    write(target, range, block);
  });
  Array present{.length = std::ssize(rows)};
  validity.attach_to(present);
  return finish(target, present);
}

}  // namespace asofx::detail

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "runtime/arrow/same_type.hpp"
#include "runtime/gather/detach.hpp"
#include "runtime/gather/gather.hpp"
#include "runtime/stream/held_column.hpp"
#include "runtime/stream/unused_values.hpp"

namespace asofx::detail {
namespace {

/// So many short chunks in a row are joined, which bounds the chunks that a gather has to list.
constexpr std::ptrdiff_t kLooseChunks = 32;

/// Without the dictionaries that it shares with the chunk `before` it, which may be null.
// NOLINTNEXTLINE(misc-no-recursion)
std::int64_t all_bytes(const Type& type, const Array& array, const Array* before) {
  std::int64_t bytes = own_bytes(type, array) + std::int64_t{sizeof array};
  for (std::size_t i = 0; type.layout == Layout::view && i + 3 < array.buffers.size(); ++i)
    bytes += static_cast<const std::int64_t*>(array.buffers.back())[i];
  for (std::size_t i = 0; i < array.children.size(); ++i) {
    bytes += all_bytes(type.children[i], array.children[i],
                       before != nullptr ? &before->children[i] : nullptr);
  }
  if (array.dictionary && (before == nullptr || before->dictionary != array.dictionary))
    bytes += all_bytes(*type.dictionary, *array.dictionary, nullptr);
  return bytes;
}

class ChunkedColumn final : public HeldColumn {
 public:
  explicit ChunkedColumn(Type type) : type_(std::move(type)) {}

  const Column& column() override {
    if (!column_) column_ = make_column(type_, chunks_);
    return *column_;
  }

  [[nodiscard]] std::int64_t bytes() const override { return bytes_; }

  void append(const ColumnData& rows, Scheduler& scheduler) override {
    join_loose_chunks(scheduler);
    const Column given = make_column(type_, rows.chunks);
    Detacher detacher(type_, scheduler);
    if (!chunks_.empty()) detacher.follow(chunks_.back());
    detacher.copy(given, {0, rows.size()});
    const Column copy = detacher.finish(given);
    for (const Array& chunk : copy.data().chunks) {
      if (chunk.may_have_nulls()) type_.flags |= ARROW_FLAG_NULLABLE;
      if (chunk.length > 0) push(chunk);
    }
  }

  void truncate(std::int64_t size) noexcept override {
    for (column_.reset(); size_ > size; chunks_.pop_back()) {
      size_ -= chunks_.back().length;
      bytes_ -= bytes_of(chunks_.back());
    }
  }

  void prepare_to_keep(RowSpan rows, Scheduler& scheduler) override {
    kept_ = rows.empty() ? std::vector<Array>() : copy_of(column(), rows, scheduler);
  }

  void keep(RowSpan /*rows*/) noexcept override { replace_from(0, std::move(kept_)); }

 private:
  /// What one of `chunks_` adds to those before it.
  [[nodiscard]] std::int64_t bytes_of(const Array& chunk) const {
    return all_bytes(type_, chunk, &chunk == chunks_.data() ? nullptr : &chunk - 1);
  }

  void push(Array chunk) {
    const Array& added = chunks_.emplace_back(std::move(chunk));
    size_ += added.length;
    bytes_ += bytes_of(added);
    column_.reset();
  }

  /// Cannot fail if it starts at 0, or leaves no more chunks than there were.
  void replace_from(std::int64_t row, std::vector<Array> chunks) {
    truncate(row);
    if (row == 0) {
      chunks_ = std::move(chunks);
      for (const Array& chunk : chunks_) {
        size_ += chunk.length;
        bytes_ += bytes_of(chunk);
      }
      return;
    }
    for (Array& chunk : chunks) push(std::move(chunk));
  }

  /// In few chunks with one dictionary, unless that would change the type.
  std::vector<Array> copy_of(const Column& source, RowSpan rows, Scheduler& scheduler) const {
    Column joined = take_columns({&source, 1}, rows, source.size(), scheduler)[0];
    Detacher detacher(type_, scheduler);
    if (joined.data().type.flags == type_.flags && is_same_type(joined.data().type, type_)) {
      std::vector<Array> chunks = joined.data().chunks;
      for (Array& chunk : chunks) drop_unused_values(type_, chunk, chunks_.back(), scheduler);
      joined = make_column(type_, std::move(chunks));
      detacher.copy(joined, {0, joined.size()});
    } else {
      for (auto first = rows.begin(); first != rows.end();) {
        const auto gap = std::adjacent_find(
            first, rows.end(), [](std::int64_t row, std::int64_t next) { return next > row + 1; });
        const auto end = gap == rows.end() ? gap : gap + 1;
        detacher.copy(source, {*first, end[-1] + 1});
        first = end;
      }
    }
    return detacher.finish(source).data().chunks;
  }

  void join_loose_chunks(Scheduler& scheduler) {
    if (++appends_ % kLooseChunks != 0 || std::ssize(chunks_) < kLooseChunks) return;
    const auto first =
        std::find_if(chunks_.rbegin(), chunks_.rbegin() + kLooseChunks, [](const Array& chunk) {
          return chunk.length >= kFewRows;
        }).base();
    if (chunks_.end() - first < 2) return;
    const Column loose = make_column(type_, std::vector<Array>(first, chunks_.end()));
    std::vector<std::int64_t> rows(static_cast<std::size_t>(loose.size()));
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<Array> joined = copy_of(loose, rows, scheduler);
    if (joined.size() < loose.data().chunks.size())
      replace_from(size_ - loose.size(), std::move(joined));
  }

  Type type_;
  std::vector<Array> chunks_;
  std::vector<Array> kept_;
  std::optional<Column> column_;
  std::int64_t size_ = 0;
  std::int64_t bytes_ = 0;
  std::int64_t appends_ = 0;
};

}  // namespace

std::unique_ptr<HeldColumn> make_chunked_column(const Type& type) {
  return std::make_unique<ChunkedColumn>(type);
}

}  // namespace asofx::detail

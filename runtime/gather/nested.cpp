#include "runtime/gather/nested.hpp"

#include <algorithm>
#include <numeric>

#include "asofx/error.hpp"

namespace asofx::detail {
namespace {

using RowList = std::vector<std::int64_t>;

/// Turns rows into rows of the children, and gathers those.
class NestedSource final : public Source {
 public:
  NestedSource(const Column& column, SourceFactory& factory) : Source(column, factory) {
    for (std::size_t i = 0; i < type_.children.size(); ++i) {
      Children all = children_of(column.data(), i);
      children_.push_back({factory.make(all.column), std::move(all.firsts)});
      type_.children[i] = children_.back().source->type();
    }
    // These layouts have no validity of their own: a null row is a null in a child.
    if (type_.layout == Layout::run_end) type_.children[1].flags |= ARROW_FLAG_NULLABLE;
    if (!type_.union_codes.empty()) type_.children[0].flags |= ARROW_FLAG_NULLABLE;
  }

  [[nodiscard]] Array take_into(Slab& slab, RowSpan rows) const override {
    switch (type_.layout) {
      case Layout::list:
      case Layout::list_view:
        return with_offset_type(
            type_, [&]<class Offset>(Offset) { return take_lists<Offset>(slab, rows); });
      case Layout::dense_union:
        return take_dense_unions(slab, rows);
      case Layout::run_end:
        return take_runs(slab, rows);
      default:
        return take_aligned(slab, rows);
    }
  }

 private:
  struct Child {
    std::unique_ptr<Source> source;
    std::vector<std::int64_t> firsts;
  };

  void add_child(Slab& slab, Array& parent, const RowList& rows) const {
    const std::size_t index = parent.children.size();
    const Type& type = type_.children[index];
    Array& child = parent.children.emplace_back(children_[index].source->take_into(slab, rows));
    // Under a null parent, a field declared never null keeps the placeholder that it was given.
    if ((type.flags & ARROW_FLAG_NULLABLE) == 0 && type.has_validity() &&
        !children_[index].source->may_have_nulls() &&
        (!child.dictionary || child.dictionary->length > 0)) {
      child.null_count = 0;
      child.buffers[0] = nullptr;
    }
  }

  /// Structs, sparse unions and fixed-size lists, whose children have a fixed number of values a
  /// row.
  [[nodiscard]] Array take_aligned(Slab& slab, RowSpan rows) const {
    const std::int64_t per_row = type_.layout == Layout::fixed_list ? type_.width : 1;
    const bool is_union = type_.layout == Layout::sparse_union;
    const Buffer<std::int8_t> codes(is_union ? std::ssize(rows) : 0);
    RowList firsts(rows.size(), -1);
    std::vector<std::size_t> chunks(rows.size());
    Array array = visit_rows(
        rows,
        [&](std::int64_t i, Found found) {
          firsts[i] = (found.array.offset + found.index) * per_row;
          chunks[i] = found.chunk;
          if (is_union) codes[i] = type_.union_codes[union_child(found)];
        },
        [&](std::int64_t i) {
          if (is_union) codes[i] = null_code();
        });
    if (is_union) add_buffer(array, codes);
    RowList items(rows.size() * static_cast<std::size_t>(per_row), -1);
    for (const Child& child : children_) {
      for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
        if (firsts[i] >= 0)
          std::iota(items.begin() + i * per_row, items.begin() + (i + 1) * per_row,
                    child.firsts[chunks[i]] + firsts[i]);
      }
      add_child(slab, array, items);
    }
    return array;
  }

  template <class Offset>
  [[nodiscard]] Array take_lists(Slab& slab, RowSpan rows) const {
    const bool is_view = type_.layout == Layout::list_view;
    const Buffer<Offset> offsets(std::ssize(rows) + 1);
    const Buffer<Offset> sizes(std::ssize(rows));
    RowList firsts(rows.size());
    Array array = visit_rows(
        rows,
        [&](std::int64_t i, Found found) {
          const Offset* stored = found.array.values<Offset>() + found.index;
          const std::int64_t length = found.array.children[0].length;
          const Offset second = is_view ? found.array.values<Offset>(2)[found.index] : stored[1];
          if (*stored < 0 || *stored > length || second < (is_view ? 0 : *stored) ||
              second > (is_view ? length - *stored : length)) {
            refuse_malformed("a list lies outside its values");
          }
          firsts[i] = children_[0].firsts[found.chunk] + *stored;
          sizes[i] = is_view ? second : second - *stored;
        },
        [&](std::int64_t i) { sizes[i] = 0; });
    offsets[0] = 0;
    for (std::int64_t i = 0; i < std::ssize(rows); ++i)
      offsets[i + 1] = checked_offset<Offset>(std::int64_t{offsets[i]} + sizes[i]);
    RowList items(static_cast<std::size_t>(offsets[std::ssize(rows)]));
    for (std::int64_t i = 0; i < std::ssize(rows); ++i)
      std::iota(items.begin() + offsets[i], items.begin() + offsets[i + 1], firsts[i]);
    add_buffer(array, offsets);
    if (is_view) add_buffer(array, sizes);
    add_child(slab, array, items);
    return array;
  }

  [[nodiscard]] std::size_t union_child(Found found) const {
    const auto code =
        std::ranges::find(type_.union_codes, found.array.values<std::int8_t>(0)[found.index]);
    if (code == type_.union_codes.end()) refuse_malformed("a union has an unknown type code");
    return static_cast<std::size_t>(code - type_.union_codes.begin());
  }

  [[nodiscard]] std::int8_t null_code() const {
    if (children_.empty())
      throw Error(ErrorCode::type_mismatch,
                  "a union without members cannot hold a null; leave the column out",
                  {.column = type_.name});
    return type_.union_codes[0];
  }

  [[nodiscard]] Array take_dense_unions(Slab& slab, RowSpan rows) const {
    const Buffer<std::int8_t> codes(std::ssize(rows));
    const Buffer<std::int32_t> offsets(std::ssize(rows));
    std::vector<RowList> items(children_.size());
    const auto append = [&](std::int64_t i, std::size_t child, std::int64_t row) {
      offsets[i] = checked_offset<std::int32_t>(std::ssize(items[child]));
      items[child].push_back(row);
    };
    Array array = visit_rows(
        rows,
        [&](std::int64_t i, Found found) {
          const std::size_t child = union_child(found);
          const std::int32_t offset = found.array.values<std::int32_t>()[found.index];
          if (offset < 0 || offset >= found.array.children[child].length)
            refuse_malformed("a union's offset lies outside its values");
          codes[i] = type_.union_codes[child];
          append(i, child, children_[child].firsts[found.chunk] + offset);
        },
        [&](std::int64_t i) {
          codes[i] = null_code();
          append(i, 0, -1);
        });
    add_buffer(array, codes);
    add_buffer(array, offsets);
    for (const RowList& list : items) add_child(slab, array, list);
    return array;
  }

  [[nodiscard]] Array take_runs(Slab& slab, RowSpan rows) const {
    RowList values;
    RowList ends;
    const auto append = [&](std::int64_t i, std::int64_t value) {
      if (values.empty() || values.back() != value) {
        values.push_back(value);
        ends.emplace_back();
      }
      ends.back() = i + 1;
    };
    Array array = visit_rows(
        rows,
        [&](std::int64_t i, Found found) {
          append(i,
                 children_[1].firsts[found.chunk] + value_index(type_, found.array, found.index));
        },
        [&](std::int64_t i) { append(i, -1); });
    Array& stored_ends =
        array.children.emplace_back(Array{.length = std::ssize(ends), .buffers = {nullptr}});
    with_integer_type(type_.children[0].format[0], [&]<class End>(End) {
      const Buffer<End> narrow(std::ssize(ends));
      std::ranges::transform(ends, narrow.data(), checked_offset<End>);
      add_buffer(stored_ends, narrow);
    });
    add_child(slab, array, values);
    return array;
  }

  std::vector<Child> children_;
};

}  // namespace

std::unique_ptr<Source> make_nested_source(const Column& column, SourceFactory& factory) {
  return std::make_unique<NestedSource>(column, factory);
}

}  // namespace asofx::detail

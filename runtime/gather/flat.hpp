#pragma once

#include <optional>

#include "runtime/gather/dictionary.hpp"
#include "runtime/gather/source.hpp"
#include "runtime/gather/values.hpp"

namespace asofx::detail {

/// A column whose result has a size known in advance, so that tasks can fill it in any order:
/// nulls, booleans, fixed-width values, dictionary indices and string views.
class FlatSource final : public Source {
 public:
  struct Target {
    Slab::Part<std::byte> values;
    Bitmap booleans;
    Validity validity;  ///< Only if the column has nulls of its own.
    bool exceeds_cache = false;
  };

  FlatSource(const Column& column, SourceFactory& factory);

  [[nodiscard]] Target allocate(Slab& slab, std::int64_t rows) const;
  void write(const Target& target, Range rows, RowBlock& block) const;
  /// `present` has the result's length, and as its only buffer which rows were not -1.
  [[nodiscard]] Array finish(const Target& target, const Array& present,
                             Scheduler* scheduler = nullptr) const;

  [[nodiscard]] Array take_into(Slab& slab, RowSpan rows) const override;

 private:
  void collect_view_buffers();
  void rebase_views(RowBlock& block, StringView* views) const;
  void recode_indices(RowBlock& block, void* out) const;

  std::optional<FixedValues> values_;
  std::optional<SharedDictionary> dictionary_;
  // The data buffers of all chunks of a view column, and where each chunk's come in that list.
  std::vector<const void*> view_buffers_;
  std::shared_ptr<std::vector<std::int64_t>> view_buffer_sizes_;
  std::vector<std::int32_t> first_view_buffers_;
};

}  // namespace asofx::detail

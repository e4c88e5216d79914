#include "runtime/stream/unused_values.hpp"

#include <vector>

#include "runtime/gather/source.hpp"

namespace asofx::detail {

// NOLINTNEXTLINE(misc-no-recursion)
void drop_unused_values(const Type& type, Array& gathered, const Array& latest,
                        Scheduler& scheduler) {
  for (std::size_t i = 0; i < gathered.children.size(); ++i)
    drop_unused_values(type.children[i], gathered.children[i], latest.children[i], scheduler);
  if (!gathered.dictionary || (type.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0 ||
      gathered.dictionary->length <= 2 * (gathered.length + latest.dictionary->length))
    return;

  std::vector<std::int64_t> codes(static_cast<std::size_t>(gathered.dictionary->length), -1);
  std::vector<std::int64_t> used;
  const auto code_of = [&](std::int64_t row) {
    const std::int64_t index = value_index(type, gathered, row);
    if (codes[index] < 0) {
      codes[index] = std::ssize(used);
      used.push_back(index);
    }
    return codes[index];
  };
  with_integer_type(type.format[0], [&]<class Index>(Index) {
    const Buffer<Index> indices(gathered.offset + gathered.length);
    for (std::int64_t row = 0; row < gathered.length; ++row)
      indices[gathered.offset + row] =
          static_cast<Index>(gathered.is_valid(row) ? code_of(row) : 0);
    gathered.buffers.pop_back();
    add_buffer(gathered, indices);
  });
  const Column values = make_column(*type.dictionary, *gathered.dictionary);
  gathered.dictionary =
      std::make_shared<const Array>(SourceFactory(scheduler).make(values)->take(used));
}

}  // namespace asofx::detail

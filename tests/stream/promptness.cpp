#include "stream/promptness.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include "reference/keys.hpp"

namespace asofx::testing {

using reference::Key;

Promptness::Promptness(const Case& join, const Judge& judge)
    : join_(join), judge_(judge), input_(join.left, join.right, join.rules) {}

bool Promptness::is_due(std::size_t left_row, const Told& right) const {
  if (right.finished) return true;
  if (reference::is_null(right.watermark)) return false;
  if (const auto& available = join_.right.clock) {
    const reference::Scale scale(join_.left.clock.value_or(join_.left.on), available->type,
                                 {.dates_at = join_.rules.dates_at});
    return input_.known_at[left_row] < scale.keys_of({available->type, {right.watermark}})[0];
  }
  const Key watermark = input_.scale.keys_of({join_.right.on.type, {right.watermark}})[0].value();
  if (input_.scale.first_unfit({watermark})) return false;
  for (std::size_t offset = 0; offset < input_.left_keys.size(); ++offset) {
    if (!is_due_at(offset, left_row, watermark, right.rows)) return false;
  }
  return true;
}

bool Promptness::is_due_at(std::size_t offset, std::size_t left_row, const Key& watermark,
                           std::size_t right_rows) const {
  const reference::Rules& rules = join_.rules;
  const std::optional<Key>& key = input_.left_keys[offset][left_row];
  if (!key) return true;
  if (rules.allow_exact_matches ? *key >= watermark : *key > watermark) return false;
  if (!rules.offsets.empty() && rules.offsets[offset].approximately() > 0 &&
      !rules.match_past_end &&
      std::ranges::none_of(std::span(input_.right_keys).first(right_rows),
                           [&](const std::optional<Key>& other) { return other >= key; }))
    return false;
  if (rules.direction == reference::Direction::backward) return true;

  const Key reach = input_.scale.minus(watermark, *key);
  if (input_.scale.is_beyond_tolerance(reach)) return true;
  const std::int64_t match = judge_.list(offset)[left_row].row;
  if (match < 0) return false;
  const Key matched = input_.right_keys[static_cast<std::size_t>(match)].value();
  return matched >= *key ? matched < watermark : input_.scale.minus(*key, matched) < reach;
}

}  // namespace asofx::testing

#include "differential/consumer.hpp"

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "differential/formats.hpp"
#include "differential/judge.hpp"

namespace asofx::testing {
namespace {

/// One array. A slot counts from the start of its buffers, a row from its offset.
struct Reader {
  [[nodiscard]] std::string text_at(std::int64_t row) const {
    require(row >= 0 && row < array.length, "a row lies within its array");
    const std::int64_t slot = array.offset + row;
    if (format == "n") return kNullText;
    if (format == "+r") return run_at(slot);
    if (format.starts_with("+u")) return member_at(slot);
    if (array.null_count != 0 && array.buffers[0] != nullptr && !bit(0, slot)) return kNullText;
    if (schema.dictionary != nullptr)
      return Reader{*schema.dictionary, *array.dictionary}.text_at(number(1, slot, width()));
    if (format.starts_with('+')) return '[' + items_at(slot) + ']';
    if (format == "b") return bit(1, slot) ? "true" : "false";
    const std::string_view bytes = bytes_at(slot);
    return (std::to_string(bytes.size()) + ':').append(bytes);
  }

  [[nodiscard]] std::int64_t width() const { return static_cast<std::int64_t>(width_of(format)); }

  [[nodiscard]] Reader child(std::int64_t index) const {
    return {*schema.children[index], *array.children[index]};
  }

  [[nodiscard]] std::string_view bytes(std::int64_t buffer, std::int64_t begin,
                                       std::int64_t size) const {
    if (size == 0) return {};
    return {static_cast<const char*>(array.buffers[buffer]) + begin,
            static_cast<std::size_t>(size)};
  }

  [[nodiscard]] std::int64_t number(std::int64_t buffer, std::int64_t slot,
                                    std::int64_t size) const {
    std::int64_t value = 0;
    std::memcpy(&value, bytes(buffer, slot * size, size).data(), static_cast<std::size_t>(size));
    return value;
  }

  [[nodiscard]] bool bit(std::int64_t buffer, std::int64_t slot) const {
    return (number(buffer, slot / 8, 1) >> (slot % 8) & 1) != 0;
  }

  [[nodiscard]] std::string_view bytes_at(std::int64_t slot) const {
    if (is_binary(format)) {
      const std::int64_t begin = number(1, slot, width());
      return bytes(2, begin, number(1, slot + 1, width()) - begin);
    }
    if (!format.starts_with('v')) return bytes(1, slot * width(), width());
    const auto field = [&](std::int64_t index) { return number(1, 4 * slot + index, 4); };
    return field(0) <= std::int64_t{kLongestInlineView} ? bytes(1, 16 * slot + 4, field(0))
                                                        : bytes(2 + field(2), field(3), field(0));
  }

  [[nodiscard]] std::string run_at(std::int64_t slot) const {
    const Reader ends = child(0);
    std::int64_t run = 0;
    while (run < ends.array.length && ends.number(1, ends.array.offset + run, ends.width()) <= slot)
      ++run;
    return child(1).text_at(run);
  }

  /// The type codes are taken to count from 0.
  [[nodiscard]] std::string member_at(std::int64_t slot) const {
    const std::int64_t code = number(0, slot, 1);
    const std::string text =
        child(code).text_at(format.starts_with("+ud") ? number(1, slot, 4) : slot);
    return text == kNullText ? text : std::to_string(code) + '=' + text;
  }

  [[nodiscard]] std::string items_at(std::int64_t slot) const {
    std::int64_t count = format == "+s" ? 1 : width();
    std::int64_t first = slot * count;
    if (is_list(format) || format.starts_with("+v")) {
      first = number(1, slot, width());
      count = is_list(format) ? number(1, slot + 1, width()) - first : number(2, slot, width());
    }
    std::string text;
    for (std::int64_t i = 0; i < array.n_children; ++i) {
      for (std::int64_t row = first; row < first + count; ++row)
        text += child(i).text_at(row) + ' ';
    }
    return text;
  }

  const ArrowSchema& schema;
  const ArrowArray& array;
  std::string_view format = schema.format;
};

/// Releases `value` when it goes, if that is live by then.
template <class Struct>
auto releasing(Struct& value) {
  const auto release = [](Struct* held) {
    if (held->release != nullptr) held->release(held);
  };
  return std::unique_ptr<Struct, decltype(release)>(&value, release);
}

void require_success(int status) {
  if (status == ENOMEM) throw std::bad_alloc();
  require(status == 0, "the stream gives its batches");
}

}  // namespace

std::vector<std::string> consume(ArrowArrayStream stream) {
  const auto own_stream = releasing(stream);
  ArrowSchema schema{};
  const auto own_schema = releasing(schema);
  require_success(stream.get_schema(&stream, &schema));
  std::vector<std::string> rows;
  while (true) {
    ArrowArray array{};
    const auto own_array = releasing(array);
    require_success(stream.get_next(&stream, &array));
    if (array.release == nullptr) return rows;
    for (std::int64_t row = 0; row < array.length; ++row)
      rows.push_back(Reader{schema, array}.text_at(row));
  }
}

}  // namespace asofx::testing

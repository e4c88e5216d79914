#include "differential/any_array.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "differential/formats.hpp"

namespace asofx::testing {
namespace {

using Words = std::vector<std::int64_t>;

class ArrayWriter {
 public:
  ArrayWriter(const Array& type, std::int64_t length, Dice& dice, std::size_t one_fault_in)
      : type_(type),
        dice_(dice),
        one_fault_in_(one_fault_in),
        array_{.format = type.format,
               .name = type.name,
               .length = length,
               .offset = dice.pick({0, 0, 1, 9})} {}

  Array write() && {
    const std::string& format = type_.format;
    if (format != "n" && format != "+r" && !format.starts_with("+u")) add_validity();
    if (type_.dictionary) {
      add_codes();
    } else if (format == "+r") {
      add_runs();
    } else if (format.starts_with('+')) {
      add_nested();
    } else if (is_binary(format)) {
      add_strings();
    } else if (format.starts_with('v')) {
      add_views();
    } else if (format != "n") {
      add_bytes(format == "b" ? (slots() + 7) / 8 : slots() * width());
    }
    if (is_faulty()) damage();
    return std::move(array_);
  }

 private:
  [[nodiscard]] std::int64_t slots() const { return array_.offset + array_.length; }
  [[nodiscard]] std::int64_t width() const {
    return static_cast<std::int64_t>(width_of(type_.format));
  }
  bool is_faulty() { return one_fault_in_ != 0 && dice_.one_in(one_fault_in_); }
  std::size_t skew() { return dice_.pick<std::size_t>({0, 0, 0, 1, 4}); }

  void spoil(Words& words) {
    if (words.empty() || !is_faulty()) return;
    std::int64_t& word = words[dice_.below(words.size())];
    word = dice_.pick<std::int64_t>(
        {word + 1, word - 1, -1, 100, 900, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX});
  }

  Buffer narrowed(const Words& words, std::int64_t bytes_each) {
    const auto size = static_cast<std::size_t>(bytes_each);
    std::vector<std::byte> bytes(words.size() * size);
    for (std::size_t i = 0; i < words.size(); ++i) std::memcpy(&bytes[i * size], &words[i], size);
    return buffer_of(bytes, skew());
  }

  void add_words(Words words, std::int64_t bytes_each) {
    spoil(words);
    array_.buffers.push_back(narrowed(words, bytes_each));
  }

  /// Few different ones, so that values repeat. They take one choice from a fuzzer's tape.
  std::vector<std::uint8_t> bytes(std::int64_t count) {
    Dice noise(dice_.below(256));
    std::vector<std::uint8_t> result(static_cast<std::size_t>(count));
    for (std::uint8_t& byte : result) byte = noise.pick<std::uint8_t>({0, 0, 0, 'a', 0x7f, 0xff});
    return result;
  }

  void add_bytes(std::int64_t count) { array_.buffers.push_back(buffer_of(bytes(count), skew())); }

  /// Usually of the length asked for.
  void add_child(std::int64_t length) {
    const Array& type = type_.children[array_.children.size()];
    length = is_faulty() ? length / 2 : length;
    array_.children.push_back(any_array(type, length, dice_, one_fault_in_));
  }

  void add_validity() {
    if (dice_.one_in(2)) {
      array_.null_count = -1;
      add_bytes((slots() + 7) / 8);
    } else {
      array_.buffers.emplace_back();
    }
  }

  Words words_below(std::int64_t bound) {
    Words words(static_cast<std::size_t>(slots()));
    for (std::int64_t& word : words) word = dice_.between(0, bound - 1);
    return words;
  }

  Words offsets(std::int64_t longest) {
    Words result{dice_.between(0, 2)};
    for (const std::int64_t size : words_below(longest + 1)) result.push_back(result.back() + size);
    return result;
  }

  void add_codes() {
    const std::int64_t entries = dice_.between(1, 5);
    add_words(words_below(entries), width());
    array_.dictionary =
        std::make_shared<Array>(any_array(*type_.dictionary, entries, dice_, one_fault_in_));
  }

  void add_strings() {
    Words ends = offsets(dice_.pick({3, 7, 40}));
    const std::int64_t size = ends.back();
    spoil(ends);
    ends.back() = ends.back() == size ? size : -1;
    array_.buffers.push_back(narrowed(ends, width()));
    add_bytes(size);
  }

  void add_views() {
    constexpr std::int64_t kHeapBytes = 40;
    std::vector<std::vector<std::uint8_t>> heaps(dice_.below(3));
    for (auto& heap : heaps) heap = bytes(kHeapBytes);
    Words fields;
    for (const std::int64_t size : words_below(heaps.empty() ? 13 : kHeapBytes + 1)) {
      std::int32_t head[3] = {};
      if (std::cmp_less_equal(size, kLongestInlineView)) {
        std::ranges::copy(bytes(size), reinterpret_cast<std::uint8_t*>(head));
      } else {
        head[1] = static_cast<std::int32_t>(dice_.below(heaps.size()));
        head[2] = static_cast<std::int32_t>(dice_.between(0, kHeapBytes - size));
        std::memcpy(head, heaps[head[1]].data() + head[2], sizeof *head);
      }
      fields.insert(fields.end(), {size, head[0], head[1], head[2]});
    }
    add_words(std::move(fields), 4);
    for (const auto& heap : heaps) array_.buffers.push_back(buffer_of(heap));
    Words sizes(heaps.size(), kHeapBytes);
    if (!sizes.empty() && is_faulty()) sizes[0] = dice_.pick<std::int64_t>({5, -1, INT64_MIN});
    array_.buffers.push_back(narrowed(sizes, 8));
  }

  void add_runs() {
    Words ends;
    for (std::int64_t end = 0; end < slots();) ends.push_back(end += dice_.between(1, 4));
    spoil(ends);
    Array& stored = array_.children.emplace_back(type_.children[0]);
    stored.length = std::ssize(ends);
    stored.buffers = {nullptr, narrowed(ends, static_cast<std::int64_t>(width_of(stored.format)))};
    add_child(std::ssize(ends));
  }

  void add_nested() {
    const std::string& format = type_.format;
    std::int64_t child_length = slots() + dice_.between(0, 2);
    if (format.starts_with("+u")) add_words(words_below(std::ssize(type_.children)), 1);
    if (format.starts_with("+ud")) add_words(words_below(child_length = 3), 4);
    if (format.starts_with("+w")) child_length *= width();
    if (is_list(format)) {
      const Words ends = offsets(2);
      add_words(ends, width());
      child_length = ends.back();
    }
    if (format.starts_with("+v")) {
      add_words(words_below(4), width());
      add_words(words_below(4), width());
      child_length = 6;
    }
    while (array_.children.size() < type_.children.size()) add_child(child_length);
  }

  void damage() {
    const auto extreme = dice_.pick<std::int64_t>({-1, -2, INT64_MIN, INT64_MAX});
    // The last buffer of a view array is read as the sizes of the others.
    const bool may_shift_buffers = !array_.format.starts_with('v');
    switch (dice_.below(9)) {
      case 0:
        array_.length = extreme;
        break;
      case 1:
        array_.offset = extreme;
        break;
      case 2:
        array_.null_count = dice_.pick<std::int64_t>({0, 1, array_.length, extreme});
        break;
      case 3:
        if (may_shift_buffers) array_.buffers.resize(dice_.below(5));
        break;
      case 4:
        if (!array_.buffers.empty()) array_.buffers[dice_.below(array_.buffers.size())] = nullptr;
        break;
      case 5:
        array_.children.resize(dice_.below(3), Array{.format = "n", .length = slots()});
        break;
      case 6:
        array_.dictionary.reset();
        break;
      default:
        damage_format();
    }
  }

  /// Only an empty array may have any format, whatever its buffers.
  void damage_format() {
    array_.length = array_.offset = array_.null_count = 0;
    array_.format.resize(dice_.below(array_.format.size() + 2), ':');
    for (std::size_t more = dice_.below(6); more > 0; --more)
      array_.format += dice_.pick_from(std::string_view("+:,-0128dlstuvw"));
  }

  const Array& type_;
  Dice& dice_;
  std::size_t one_fault_in_;
  Array array_;
};

}  // namespace

Array any_type(Dice& dice, int depth) {
  if (depth == 0 || dice.one_in(3)) {
    return {.format = dice.pick({"u",   "U",    "vu",     "z",   "vz",      "l",  "n", "b",
                                 "c",   "S",    "i",      "L",   "e",       "f",  "g", "w:0",
                                 "w:3", "w:11", "d:20,2", "tdD", "tsn:UTC", "tin"})};
  }
  Array type{.format = dice.pick({"+s", "+l", "+L", "+vl", "+vL", "+w:0", "+w:2", "+us:0,1",
                                  "+ud:0,1", "+r", "c", "I", "l"})};
  if (!type.format.starts_with('+')) {
    type.dictionary = std::make_shared<Array>(any_type(dice, depth - 1));
    return type;
  }
  if (type.format == "+r") type.children.push_back({.format = dice.pick({"s", "i", "l"})});
  std::size_t count = type.format.starts_with("+u") ? 2 : 1;
  if (type.format == "+s") count = dice.below(3);
  for (; count > 0; --count) type.children.push_back(any_type(dice, depth - 1));
  return type;
}

Array any_array(const Array& type, std::int64_t length, Dice& dice, std::size_t one_fault_in) {
  return ArrayWriter(type, length, dice, one_fault_in).write();
}

}  // namespace asofx::testing

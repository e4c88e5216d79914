#include "cli/text/cells.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <unordered_set>
#include <utility>
#include <vector>

#include "cli/support/failure.hpp"
#include "cli/support/parallel.hpp"

namespace asofx::cli {
namespace {

bool is_tidy_cell(const std::optional<std::string_view>& cell) {
  return !cell || (!cell->empty() && trim(*cell).size() == cell->size());
}

template <class Test>
std::optional<std::int64_t> find_row(const Chunks& text, Evidence* evidence, Test test) {
  std::int64_t row = 0;
  for (const auto& chunk : text->chunks()) {
    for (const auto cell : arrow::StringArray(chunk->data())) {
      if (cell && test(*cell)) return evidence->emplace_back(row);
      ++row;
    }
  }
  return std::nullopt;
}

bool is_nan(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  return cell.size() == 3 && strncasecmp(cell.data(), "nan", cell.size()) == 0;
}

/// A quick test that spares most scripts the normalising, which Arrow does slowly.
bool may_be_decomposed(std::string_view cell) {
  constexpr unsigned char kFirstAccent = 0xCC;  // It starts U+0300.
  // Half-open ranges in which no character combines or is replaced: Greek and Cyrillic, Vietnamese,
  // punctuation, kana and Han, and Hangul syllables. UTF-8 sorts as its characters do.
  constexpr std::array<std::string_view, 12> kBounds{"\u0388", "\u0483", "\u1E00", "\u1F71",
                                                     "\u2002", "\u20D0", "\u3041", "\u3099",
                                                     "\u309B", "\uA66F", "\uAC00", "\uD7A4"};
  for (; !cell.empty(); cell.remove_prefix(1)) {
    if (static_cast<unsigned char>(cell.front()) < kFirstAccent) continue;
    if ((std::ranges::upper_bound(kBounds, cell) - kBounds.begin()) % 2 == 0) return true;
  }
  return false;
}

}  // namespace

Parsed better(Parsed first, const std::function<Parsed()>& second) {
  if (first.values || first.ambiguous) return first;
  Parsed other = second();
  return other.values || other.ambiguous || other.row > first.row ? std::move(other)
                                                                  : std::move(first);
}

std::string_view trim(std::string_view cell) {
  constexpr std::array<std::string_view, 3> kBlanks{" ", "\t", "\u00A0"};
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view blank : kBlanks) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
  }
  return cell;
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 12> kWords{"NA",  "N/A",  "n/a",  "#N/A", "<NA>", "NaN",
                                                    "nan", "NULL", "null", "None", "NaT",  "\\N"};
  return cell.empty() || (cell.size() <= 4 && std::ranges::find(kWords, cell) != kWords.end());
}

std::optional<std::int64_t> find_cell(const Chunks& text, Evidence* evidence,
                                      const std::function<bool(std::string_view)>& test) {
  return find_row(text, evidence, [&](std::string_view cell) { return test(trim(cell)); });
}

std::optional<std::int64_t> first_value(const Chunks& text, Evidence* evidence) {
  return find_cell(text, evidence, [](std::string_view cell) { return !is_missing(cell); });
}

bool is_tidy(const Chunks& text, Evidence* evidence) {
  return !find_row(text, evidence, [](std::string_view cell) { return !is_tidy_cell(cell); });
}

bool is_ascii(const Chunks& text, Evidence* evidence) {
  return !find_row(cast(decoded(text), arrow::utf8()), evidence, [](std::string_view cell) {
    return std::ranges::any_of(cell, [](unsigned char byte) { return byte >= 0x80; });
  });
}

bool is_surely_composed(const Chunks& text, Evidence* evidence) {
  return !find_row(cast(decoded(text), arrow::utf8()), evidence, may_be_decomposed);
}

std::vector<std::string> distinct_texts(const Chunks& text, Evidence* evidence) {
  const Chunks plain = cast(decoded(text), arrow::large_utf8());
  std::unordered_set<std::string_view> seen;
  std::vector<std::string> distinct;
  std::int64_t row = 0;
  for (const auto& chunk : plain->chunks()) {
    for (const auto cell : arrow::LargeStringArray(chunk->data())) {
      if (cell && seen.insert(*cell).second) {
        distinct.emplace_back(*cell);
        evidence->push_back(row);
      }
      ++row;
    }
  }
  return distinct;
}

Parsed parse_cells(const Chunks& text, Evidence* evidence, const Type& type,
                   const CellParser& parser) {
  arrow::ArrayVector chunks(text->chunks().size());
  parallel_for(text->num_chunks(), [&](int chunk) {
    const CellParser parse = parser;  // NOLINT(performance-unnecessary-copy-initialization)
    arrow::Int64Builder values;
    check(values.Reserve(text->chunk(chunk)->length()));
    for (const auto raw : arrow::StringArray(text->chunk(chunk)->data())) {
      const std::string_view cell = trim(raw.value_or(""));
      if (is_missing(cell)) {
        values.UnsafeAppendNull();
      } else if (const std::optional<std::int64_t> bits = parse(cell)) {
        values.UnsafeAppend(*bits);
      } else {
        break;
      }
    }
    chunks[static_cast<std::size_t>(chunk)] = unwrap(unwrap(values.Finish())->View(type));
  });
  std::int64_t row = 0;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    row += chunks[i]->length();
    if (chunks[i]->length() < text->chunks()[i]->length())
      return {.row = evidence->emplace_back(row)};
  }
  return {.values = std::make_shared<arrow::ChunkedArray>(std::move(chunks), type)};
}

Chunks null_missing(const Chunks& text) {
  arrow::ArrayVector chunks = text->chunks();
  parallel_for(text->num_chunks(), [&](int chunk) {
    arrow::StringBuilder kept;
    for (const auto raw : arrow::StringArray(text->chunk(chunk)->data())) {
      const std::string_view cell = raw.value_or("");
      check(is_missing(trim(cell)) || is_nan(trim(cell)) ? kept.AppendNull() : kept.Append(cell));
    }
    chunks[static_cast<std::size_t>(chunk)] = unwrap(kept.Finish());
  });
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), text->type());
}

Chunks tidy_cells(const Chunks& text) {
  arrow::ArrayVector chunks = text->chunks();
  parallel_for(text->num_chunks(), [&](int chunk) {
    const arrow::StringArray cells(text->chunk(chunk)->data());
    bool all_tidy = true;
    for (const auto cell : cells) all_tidy = all_tidy && is_tidy_cell(cell);
    if (all_tidy) return;
    arrow::StringBuilder tidy;
    for (const auto raw : cells) {
      const std::string_view cell = trim(raw.value_or(""));
      check(cell.empty() ? tidy.AppendNull() : tidy.Append(cell));
    }
    chunks[static_cast<std::size_t>(chunk)] = unwrap(tidy.Finish());
  });
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), text->type());
}

}  // namespace asofx::cli

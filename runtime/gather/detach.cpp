#include "runtime/gather/detach.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "runtime/gather/gather.hpp"

// NOLINTBEGIN(misc-no-recursion)
namespace asofx::detail {
namespace {

bool has_dictionary(const Type& type) {
  return type.dictionary || std::ranges::any_of(type.children, has_dictionary);
}

std::vector<std::int64_t> first_rows(std::int64_t count) {
  std::vector<std::int64_t> rows(static_cast<std::size_t>(count));
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// Copies a gathered array of views, with just the text that they point at.
Array copy_views(const Array& array) {
  struct Storage {
    std::vector<std::uint8_t> validity;
    std::vector<StringView> views;
    std::vector<std::string> texts;
    std::vector<std::int64_t> sizes;
  };
  const auto storage = std::make_shared<Storage>();
  auto& [validity, views, texts, sizes] = *storage;
  if (array.may_have_nulls()) {
    const auto* bits = static_cast<const std::uint8_t*>(array.buffers[0]);
    validity.assign(bits, bits + (array.length + 7) / 8);
  }
  views.resize(static_cast<std::size_t>(array.length) + 1);  // Never a null pointer.
  texts.emplace_back();
  for (std::int64_t i = 0; i < array.length; ++i) {
    if (!array.is_valid(i)) continue;
    const std::string_view text = view_at(array, i);
    views[i] = array.values<StringView>()[i];
    if (text.size() <= StringView::kInlineBytes) continue;
    if (texts.back().size() + text.size() > INT32_MAX) texts.emplace_back();
    views[i].buffer = static_cast<std::int32_t>(texts.size() - 1);
    views[i].offset = static_cast<std::int32_t>(texts.back().size());
    texts.back() += text;
  }
  Array copy{.length = array.length,
             .null_count = array.null_count,
             .buffers = {validity.empty() ? nullptr : validity.data(), views.data()},
             .owner = storage};
  for (const std::string& text : texts) {
    copy.buffers.push_back(text.data());
    sizes.push_back(std::ssize(text));
  }
  copy.buffers.push_back(sizes.data());
  return copy;
}

void append_memory(const Array& array, std::vector<std::intptr_t>& out) {
  out.insert(out.end(), {array.offset, array.length, std::ssize(array.buffers)});
  for (const void* buffer : array.buffers) out.push_back(reinterpret_cast<std::intptr_t>(buffer));
  for (const Array& child : array.children) append_memory(child, out);
  if (array.dictionary) append_memory(*array.dictionary, out);
}

std::vector<std::intptr_t> identity_of(const Type& type, const Array& array) {
  std::vector identity{reinterpret_cast<std::intptr_t>(&type)};
  append_memory(array, identity);
  return identity;
}

/// False for values that are not just bytes.
bool has_same_values(const Type& type, const Array& one, const Array& other) {
  const bool is_bytes =
      type.layout == Layout::fixed || type.layout == Layout::binary || type.layout == Layout::view;
  if (!is_bytes || type.dictionary || one.length != other.length) return false;
  for (std::int64_t i = 0; i < one.length; ++i) {
    if (one.is_valid(i) != other.is_valid(i) ||
        (one.is_valid(i) && bytes_at(type, one, i) != bytes_at(type, other, i)))
      return false;
  }
  return true;
}

auto magnitude(std::int64_t rows) { return std::bit_width(static_cast<std::uint64_t>(rows)); }

}  // namespace

void Detacher::copy(const Column& column, Range rows) {
  // The caller's chunks are joined, however many they are.
  if (rows.size() >= kFewRows) copy_pending();
  column.data().for_each_piece(rows, [&](std::size_t chunk, Range piece, std::int64_t) {
    pending_.push_back(column.data().chunks[chunk].slice(piece));
  });
  if (rows.size() >= kFewRows) copy_pending();
}

void Detacher::keep(const Column& column, Range rows) {
  column.data().for_each_piece(rows, [&](std::size_t index, Range piece, std::int64_t done) {
    const Array& chunk = column.data().chunks[index];
    adopt_dictionaries(type_, chunk);
    if (piece.size() >= kFewRows && magnitude(piece.size()) == magnitude(chunk.length)) {
      copy_pending();
      chunks_.push_back(chunk.slice(piece));
    } else {
      copy(column, Range{rows.begin + done, rows.end}.head(piece.size()));
    }
  });
}

Column Detacher::finish(const Column& model) {
  if (chunks_.empty() && pending_.empty() && !model.data().chunks.empty())
    pending_.push_back(model.data().chunks[0].slice({}));
  copy_pending();
  return make_column(type_, std::move(chunks_));
}

void Detacher::copy_pending() {
  if (pending_.empty()) return;
  const Column column = make_column(type_, std::exchange(pending_, {}));
  if (has_dictionary(type_)) {
    // Merged dictionaries would grow from call to call, and could outgrow their indices' type.
    for (const Array& chunk : column.data().chunks) chunks_.push_back(copy_chunk(type_, chunk));
    return;
  }
  const Column copy =
      take_columns({&column, 1}, first_rows(column.size()), column.size(), scheduler_)[0];
  for (const Array& chunk : copy.data().chunks)
    copy_shared_parts(type_, chunks_.emplace_back(chunk));
}

Array Detacher::copy_chunk(const Type& type, const Array& chunk) {
  Array copy =
      SourceFactory(scheduler_).make(make_column(type, chunk))->take(first_rows(chunk.length));
  copy_shared_parts(type, copy);
  return copy;
}

/// Copies what a gather shares with its source: the text of views, and dictionaries.
void Detacher::copy_shared_parts(const Type& type, Array& gathered) {
  if (type.layout == Layout::view) gathered = copy_views(gathered);
  if (gathered.dictionary) {
    auto& copy = dictionaries_[identity_of(type, *gathered.dictionary)];
    if (!copy) {
      auto& latest = latest_[&type];
      if (!latest || !has_same_values(*type.dictionary, *latest, *gathered.dictionary))
        latest = std::make_shared<const Array>(copy_chunk(*type.dictionary, *gathered.dictionary));
      copy = latest;
    }
    gathered.dictionary = copy;
  }
  for (std::size_t child = 0; child < gathered.children.size(); ++child)
    copy_shared_parts(type.children[child], gathered.children[child]);
}

void Detacher::adopt_dictionaries(const Type& type, const Array& held) {
  if (held.dictionary) {
    dictionaries_.emplace(identity_of(type, *held.dictionary), held.dictionary);
    latest_[&type] = held.dictionary;
  }
  for (std::size_t child = 0; child < held.children.size(); ++child)
    adopt_dictionaries(type.children[child], held.children[child]);
}

}  // namespace asofx::detail
// NOLINTEND(misc-no-recursion)

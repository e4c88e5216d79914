#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/type_traits.h>

#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

#include "cli/inputs/compared.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"
#include "cli/text/numbers.hpp"
#include "cli/text/times.hpp"

namespace asofx::cli {
namespace {

[[noreturn]] void refuse_against(const Compared& entity, std::int64_t row, const Type& type) {
  entity.doubt(row, "cannot be read as the other side's entities, which are " + type->ToString() +
                        "; correct it, or store those as text");
}

void read_as(Compared& entity, const Type& type) {
  if (!first_value(entity.values, entity.spelling.evidence)) {
    entity.values = nulls(entity.values->length(), type);
    return;
  }
  Chunks values = tidy_cells(entity.values);
  const bool is_number = arrow::is_numeric(type->id());
  if (is_number || arrow::is_temporal(type->id())) {
    const Parsed parsed = is_number ? parse_numbers(values, entity.spelling, Fidelity::by_value)
                                    : parse_times(values, entity.spelling);
    if (!parsed.values) refuse_against(entity, parsed.row, type);
    values = parsed.values;
    // The join compares integers, and times, of different types by value.
    if (!is_number || (arrow::is_integer(type->id()) && arrow::is_integer(values->type()->id()))) {
      entity.values = values;
      return;
    }
  }
  const Type wanted = arrow::is_integer(type->id()) ? arrow::int64() : type;
  const auto conversion = [&](const Chunks& cells) { return cast(cells, wanted); };
  try {
    entity.values = conversion(values);
  } catch (const std::runtime_error&) {
    refuse_against(entity, first_refused_row(values, conversion), type);
  }
}

/// Whether spaces around its cells may be layout.
bool is_loose(const Compared& entity) { return entity.from_csv && entity.entity_spaces != "keep"; }

bool has_tidy_cells(const Compared& entity) {
  return is_tidy(entity.values, entity.spelling.evidence);
}

/// Gives each name one spelling, which some cell has: trimming would make a formula of " =1".
class Spellings {
 public:
  /// `known` are the other side's spellings. If they are `exact`, their spaces belong to the names.
  Spellings(std::vector<std::string> known, bool exact) : known_(std::move(known)) {
    for (const std::string_view name : known_) {
      if (exact) exact_.insert(name);
      if (!exact || trim(name) == name) spellings_.try_emplace(trim(name), name);
    }
  }

  [[nodiscard]] bool is_exact(std::string_view cell) const { return exact_.contains(cell); }

  /// Empty for a blank cell. The result is valid while this and all cells given to it are.
  std::string_view spelling_of(std::string_view cell) {
    if (is_exact(cell)) return cell;
    const std::string_view name = trim(cell);
    return name.empty() ? name : spellings_.try_emplace(name, cell).first->second;
  }

 private:
  std::vector<std::string> known_;
  std::unordered_set<std::string_view> exact_;
  std::unordered_map<std::string_view, std::string_view> spellings_;
};

/// Unless the user said to drop spaces, refuses to make one entity of two different cells.
void respell(Compared& entity, Spellings& names) {
  std::unordered_map<std::string_view, std::string_view> first_cells;
  arrow::ArrayVector chunks;
  std::int64_t row = 0;
  for (const auto& chunk : entity.values->chunks()) {
    arrow::StringBuilder spelled;
    for (const auto raw : arrow::StringArray(chunk->data())) {
      const std::string_view cell = raw.value_or("");
      const std::string_view name = is_loose(entity) ? names.spelling_of(cell) : cell;
      const auto [entry, is_new] = first_cells.try_emplace(name, cell);
      if (is_new) entity.spelling.evidence->push_back(row);
      const std::string_view first = entry->second;
      if (first != cell && !name.empty() && entity.entity_spaces.empty()) {
        entity.doubt(row, "differs from " + in_quotes(first) +
                              " only in the spaces around it; make them one entity with "
                              "--entity-spaces drop, or two with --entity-spaces keep");
      }
      // Only a typed file tells the empty string from null.
      const bool is_null = !raw || (name.empty() && !names.is_exact(cell));
      check(is_null ? spelled.AppendNull() : spelled.Append(name));
      ++row;
    }
    chunks.push_back(unwrap(spelled.Finish()));
  }
  entity.values = std::make_shared<arrow::ChunkedArray>(std::move(chunks), entity.values->type());
}

/// `follows` says that `other` has its final spellings.
void align_with(Compared& entity, const Compared& other, bool follows) {
  const Type type = value_type(other.values);
  if (!is_text(type) && type->id() != arrow::Type::NA) {
    read_as(entity, type);
    return;
  }
  const bool exact = !is_loose(other);
  if (has_tidy_cells(entity) && (exact || !follows || !is_text(type) || has_tidy_cells(other)))
    return;
  std::vector<std::string> known;
  if (exact || follows) known = distinct_texts(other.values, other.spelling.evidence);
  if (other.from_csv) std::erase(known, "");
  Spellings names(std::move(known), exact);
  respell(entity, names);
}

}  // namespace

void align_entities(Compared& left, Compared& right) {
  // A column that is also the key, or an entity twice over, may have its type already.
  if (left.from_csv && is_text(left.values->type())) align_with(left, right, false);
  if (right.from_csv && is_text(right.values->type())) align_with(right, left, true);
}

}  // namespace asofx::cli

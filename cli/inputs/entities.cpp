#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <cstddef>
#include <optional>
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

/// Whether cells that differ only in outer spaces, or in how accents are encoded, may be one name.
bool is_loose(const Compared& entity) { return entity.from_csv && entity.entity_spaces != "keep"; }

/// Whether its cells spell each name in the one usual way.
bool is_plain(const Compared& entity) {
  return is_tidy(entity.values, entity.spelling.evidence) &&
         is_surely_composed(entity.values, entity.spelling.evidence);
}

/// What all spellings of a name have in common.
std::vector<std::string> names_in(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return decomposed(cells);
}

/// What each of the distinct `cells` is compared as; nothing for null. All spellings of a name get
/// one that some cell has: trimming would make a formula of " =1". `known` are the other side's
/// spellings, which go first. If they are `exact`, their spaces belong to the names.
std::vector<std::optional<std::string_view>> spellings_of(const std::vector<std::string>& cells,
                                                          bool are_loose,
                                                          const std::vector<std::string>& known,
                                                          bool exact) {
  const std::vector<std::string> names = names_in(cells);
  const std::vector<std::string> known_names = names_in(known);
  std::unordered_set<std::string_view> exact_cells;
  std::unordered_map<std::string_view, std::string_view> by_name;
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (exact) exact_cells.insert(known[i]);
    if (!exact || trim(known[i]) == known[i]) by_name.try_emplace(known_names[i], known[i]);
  }
  std::vector<std::optional<std::string_view>> spellings(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    // Only a typed file tells the empty string from null.
    if (exact_cells.contains(cells[i]) || (!are_loose && !cells[i].empty())) {
      spellings[i] = cells[i];
    } else if (!names[i].empty()) {
      spellings[i] = by_name.try_emplace(names[i], cells[i]).first->second;
    }
  }
  return spellings;
}

[[noreturn]] void refuse_to_merge(const Compared& entity, std::int64_t row, std::string_view cell,
                                  std::string_view first) {
  entity.doubt(row, "differs from " + in_quotes(first) + " only in " +
                        (trim(cell) == trim(first) ? "the spaces around it"
                                                   : "how Unicode encodes its letters") +
                        "; make them one entity with --entity-spaces drop, or two with "
                        "--entity-spaces keep");
}

/// Unless the user said to, refuses to make one entity of two different cells.
void respell(Compared& entity, const std::vector<std::string>& known, bool exact) {
  Evidence first_rows;
  const std::vector<std::string> cells = distinct_texts(entity.values, &first_rows);
  std::ranges::copy(first_rows, std::back_inserter(*entity.spelling.evidence));
  const auto spellings = spellings_of(cells, is_loose(entity), known, exact);

  std::unordered_map<std::string_view, std::string_view> first_cells;
  std::unordered_map<std::string_view, std::optional<std::string_view>> by_cell;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    by_cell.emplace(cells[i], spellings[i]);
    const std::string_view spelling = spellings[i].value_or("");
    const auto [first, is_new] = first_cells.try_emplace(spelling, cells[i]);
    if (!is_new && !spelling.empty() && entity.entity_spaces.empty()) {
      refuse_to_merge(entity, first_rows[i], cells[i], first->second);
    }
  }
  if (std::equal(cells.begin(), cells.end(), spellings.begin())) return;

  arrow::ArrayVector chunks;
  for (const auto& chunk : entity.values->chunks()) {
    arrow::StringBuilder spelled;
    for (const auto cell : arrow::StringArray(chunk->data())) {
      const auto spelling = cell ? by_cell.at(*cell) : std::nullopt;
      check(spelling ? spelled.Append(*spelling) : spelled.AppendNull());
    }
    chunks.push_back(unwrap(spelled.Finish()));
  }
  entity.values = std::make_shared<arrow::ChunkedArray>(std::move(chunks), entity.values->type());
}

/// Whether `other` may spell a name differently than the plain `entity` does.
bool may_differ(const Compared& other, const Compared& entity) {
  if (is_loose(other)) return !is_plain(other);
  return !is_ascii(entity.values, entity.spelling.evidence) &&
         !is_surely_composed(other.values, other.spelling.evidence);
}

/// `follows` says that `other` has its final spellings.
void align_with(Compared& entity, const Compared& other, bool follows) {
  const Type type = value_type(other.values);
  if (!is_text(type) && type->id() != arrow::Type::NA) {
    read_as(entity, type);
    return;
  }
  const bool exact = !is_loose(other);
  const bool other_leads = is_text(type) && (exact || follows);
  if (is_plain(entity) && !(other_leads && may_differ(other, entity))) return;
  std::vector<std::string> known;
  if (other_leads) known = distinct_texts(other.values, other.spelling.evidence);
  if (other.from_csv) std::erase(known, "");
  respell(entity, known, exact);
}

}  // namespace

void align_entities(Compared& left, Compared& right) {
  // A column that is also the key, or an entity twice over, may have its type already.
  if (left.from_csv && is_text(left.values->type())) align_with(left, right, false);
  if (right.from_csv && is_text(right.values->type())) align_with(right, left, true);
}

}  // namespace asofx::cli

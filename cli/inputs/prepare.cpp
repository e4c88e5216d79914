#include "cli/inputs/prepare.hpp"

#include <arrow/table.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>

#include "cli/inputs/compared.hpp"
#include "cli/support/failure.hpp"
#include "cli/text/inference.hpp"

namespace asofx::cli {
namespace {

constexpr std::string_view kHiddenPrefix = "\037asofx output ";

/// One side between its file and the library.
class Input {
 public:
  Input(const Dataset& dataset, Sample& sample)
      : dataset_(dataset), table_(sample.table), evidence_(&sample.evidence) {}

  /// The column as it will be compared. Asking twice gives the same object.
  Compared& compared(const std::string& name) {
    const Compared fresh{.side = dataset_.request().side,
                         .name = name,
                         .values = table_->GetColumnByName(name),
                         .from_csv = dataset_.is_untyped(name),
                         .spelling = spelling(),
                         .timezone = dataset_.source().timezone,
                         .entity_spaces = dataset_.source().entity_spaces};
    return compared_.try_emplace(name, fresh).first->second;
  }

  /// Turns a CSV column's words for no value into nulls, in the output too.
  void read_nulls(const std::string& name) {
    if (!dataset_.is_untyped(name)) return;
    const int at = table_->schema()->GetFieldIndex(name);
    table_ = unwrap(table_->SetColumn(at, table_->field(at), null_missing(table_->column(at))));
  }

  [[nodiscard]] bool is_compared(const std::string& name) const { return compared_.contains(name); }

  /// Also adds its hidden columns to `attached`, if that list is given. `number` tells them from
  /// those of other inputs.
  ArrowTable finish(bool keep_text, std::size_t number, std::vector<std::string>* attached) const {
    arrow::FieldVector fields;
    std::vector<Chunks> columns;
    for (int i = 0; i < table_->num_columns(); ++i) {
      const auto& field = table_->field(i);
      const std::string& name = field->name();
      const bool is_shown = !has(dataset_.request().compared_only, name);
      const Chunks as_read = table_->column(i);
      if (is_trailing_separator(name, as_read)) continue;
      const Chunks shown = is_shown ? output_form(name, as_read, keep_text) : as_read;
      const Chunks values = is_compared(name) ? compared_.at(name).values : shown;
      fields.push_back(
          field->WithType(values->type())->WithNullable(field->nullable() || values != as_read));
      columns.push_back(values);
      if (!is_shown || shown == values) continue;

      const std::string hidden = std::string(kHiddenPrefix) + std::to_string(number) + " " + name;
      fields.push_back(field->WithName(hidden)->WithType(shown->type()));
      columns.push_back(shown);
      if (attached) attached->insert(std::ranges::find(*attached, name) + 1, hidden);
    }
    return arrow::Table::Make(arrow::schema(fields, table_->schema()->metadata()), columns);
  }

 private:
  [[nodiscard]] Spelling spelling() const {
    return {dataset_.outline().separator.value_or(','), dataset_.source().decimal_mark,
            dataset_.source().time_format, evidence_};
  }

  /// A separator at the end of each line makes a column without name or cells.
  [[nodiscard]] bool is_trailing_separator(const std::string& name, const Chunks& column) const {
    return name.empty() && dataset_.outline().separator &&
           !find_cell(column, evidence_, [](std::string_view cell) { return !cell.empty(); });
  }

  [[nodiscard]] Chunks output_form(const std::string& name, const Chunks& column,
                                   bool keep_text) const {
    if (!dataset_.is_untyped(name) || keep_text) return column;
    if (is_compared(name) && compared_.at(name).is_key) return compared_.at(name).values;
    if (is_compared(name) && is_text(compared_.at(name).values->type())) return column;
    return infer_type(column, spelling());
  }

  const Dataset& dataset_;
  ArrowTable table_;
  Evidence* evidence_;
  std::map<std::string, Compared> compared_;
};

void align_ordered(Input& left, Input& right, const Options& options) {
  const std::string left_key = names_of(Side::left, options).key;
  align_keys(left.compared(left_key), right.compared(names_of(Side::right, options).key), options);
  if (!options.available_on.empty()) {
    align_keys(left.compared(options.known_at.empty() ? left_key : options.known_at),
               right.compared(options.available_on), {.dates_at = options.dates_at});
  }
  if (!options.revision.empty()) type_revision(right.compared(options.revision));
}

void align_by(Input& left, Input& right, const Options& options) {
  const Names left_names = names_of(Side::left, options);
  const Names right_names = names_of(Side::right, options);
  for (std::size_t i = 0; i < left_names.entities.size(); ++i) {
    align_entities(left.compared(left_names.entities[i]), right.compared(right_names.entities[i]));
  }
}

void for_each_right(std::size_t jobs, const std::function<void(std::size_t)>& step) {
  for (std::size_t i = 0; i < jobs; ++i) {
    try {
      step(i);
    } catch (const Error& error) {
      if (!error.place().side) throw;
      throw Refusal(error, error.place().side == Side::left ? 0 : i + 1,
                    dynamic_cast<const Doubt*>(&error) != nullptr);
    }
  }
}

bool is_hidden(const arrow::Field& field) {
  return field.name().find(kHiddenPrefix) != std::string::npos;  // `prefix` may come before it.
}

}  // namespace

std::vector<Prepared> prepare(const Inputs& inputs, std::span<Sample> samples) {
  const std::vector<Job>& jobs = inputs.jobs();
  Input left(inputs[0], samples[0]);
  std::vector<Input> rights;
  rights.reserve(jobs.size());
  for_each_right(jobs.size(), [&](std::size_t i) {
    Input& right = rights.emplace_back(inputs[i + 1], samples[i + 1]);
    for (const std::string& name : jobs[i].options.skip_nulls) right.read_nulls(name);
    for (const std::string& name : jobs[i].summarised) right.read_nulls(name);
    for (const std::string& name : jobs[i].measured) type_revision(right.compared(name));
  });

  // A later pair of columns may change a left column's type, which earlier pairs must then follow.
  for (const bool is_first_pass : {true, false}) {
    for_each_right(jobs.size(), [&](std::size_t i) {
      align_ordered(left, rights[i], jobs[i].options);
      if (is_first_pass || i + 1 < jobs.size()) align_by(left, rights[i], jobs[i].options);
    });
  }
  std::vector<Prepared> prepared{{.table = left.finish(inputs.keep_text(), 0, nullptr)}};
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Prepared& right = prepared.emplace_back(Prepared{.options = jobs[i].options});
    auto& attached = right.options.columns;
    right.table = rights[i].finish(inputs.keep_text(), i + 1, attached ? &*attached : nullptr);
  }
  return prepared;
}

ArrowTable to_output(const Table& joined) {
  const ArrowTable table = to_arrow(joined);
  arrow::FieldVector fields;
  std::vector<Chunks> columns;
  for (int i = 0; i < table->num_columns();) {
    // A run of hidden columns, one for each row found, replaces as many before it.
    int end = i;
    while (end < table->num_columns() && is_hidden(*table->field(end))) ++end;
    const auto run = static_cast<std::size_t>(end - i);
    if (run == 0 || run > fields.size()) {
      fields.push_back(table->field(i));
      columns.push_back(table->column(i++));
      continue;
    }
    for (std::size_t at = fields.size() - run; i < end; ++i, ++at) {
      fields[at] = table->field(i)->WithName(fields[at]->name());
      columns[at] = table->column(i);
    }
  }
  return arrow::Table::Make(arrow::schema(fields, table->schema()->metadata()), columns,
                            table->num_rows());
}

}  // namespace asofx::cli

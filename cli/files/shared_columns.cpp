#include "cli/files/shared_columns.hpp"

#include <arrow/array/builder_binary.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <stdexcept>

#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"
#include "cli/support/types.hpp"
#include "cli/text/inference.hpp"

namespace asofx::cli {
namespace {

/// Where each column of `shared` is in `file`.
std::vector<int> positions_in(const Schema& file, const Schema& shared) {
  const bool is_same_order = file->field_names() == shared->field_names();
  std::vector<int> positions;
  positions.reserve(shared->fields().size());
  for (int i = 0; i < shared->num_fields(); ++i) {
    positions.push_back(is_same_order ? i : file->GetFieldIndex(shared->field(i)->name()));
  }
  return positions;
}

std::shared_ptr<arrow::Field> merge_fields(std::shared_ptr<arrow::Field> shared,
                                           std::shared_ptr<arrow::Field> file) {
  if (is_dictionary(shared->type()->id()) != is_dictionary(file->type()->id())) {
    for (auto* field : {&shared, &file}) *field = (*field)->WithType(value_type((*field)->type()));
  }
  auto widening = arrow::Field::MergeOptions::Permissive();
  widening.promote_decimal_to_float = false;  // It would round in silence.
  return shared->MergeWith(file, widening).ValueOr(nullptr);
}

std::string kind_of(const Outline& outline) {
  return outline.separator ? "CSV separated by " + in_quotes({&*outline.separator, 1})
                           : "Parquet or Arrow";
}

Chunks values_of(const std::string& key, std::span<const Listed> files) {
  arrow::StringBuilder values;
  for (const Listed& file : files) {
    if (std::ranges::count(file.partitions, key, &Partition::key) != 1) {
      throw std::runtime_error(file.path + " must lie in one folder that gives the column " +
                               in_quotes(key) + ", as other files do; move it, or use a glob");
    }
    const auto& value = std::ranges::find(file.partitions, key, &Partition::key)->value;
    check(value ? values.Append(*value) : values.AppendNull());
  }
  return std::make_shared<arrow::ChunkedArray>(unwrap(values.Finish()));
}

}  // namespace

Schema with_roomy_dictionaries(const Schema& schema) {
  return rewrite(schema, [](const Type& type) {
    const auto* dictionary = dynamic_cast<const arrow::DictionaryType*>(type.get());
    if (dictionary == nullptr) return type;
    Type values = dictionary->value_type();
    if (values->id() == arrow::Type::STRING_VIEW) values = arrow::large_utf8();
    if (values->id() == arrow::Type::BINARY_VIEW) values = arrow::large_binary();
    return arrow::dictionary(
        dictionary->bit_width() < 32 ? arrow::int32() : dictionary->index_type(), values,
        dictionary->ordered());
  });
}

void merge_columns(Outline& shared, const Outline& file, const std::string& first_file) {
  if (file.separator != shared.separator) {
    throw std::runtime_error("it is " + kind_of(file) + ", but " + first_file + " is " +
                             kind_of(shared) + "; choose files of one kind with a glob");
  }
  const auto refuse = [&](const std::string& name, const std::string& fault) {
    throw std::runtime_error("its column " + in_quotes(name) + " " + fault +
                             "; make the files agree, or leave a right column out with --columns");
  };
  const std::vector<int> positions = positions_in(file.schema, shared.schema);
  arrow::FieldVector fields = shared.schema->fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto earlier = fields[i];
    if (positions[i] < 0)
      refuse(earlier->name(), "is missing or repeated, unlike in " + first_file);
    const auto& field = file.schema->field(positions[i]);
    fields[i] = merge_fields(earlier, field);
    if (!fields[i]) {
      refuse(field->name(), "is " + field->type()->ToString() + ", but " +
                                earlier->type()->ToString() + " in the files before it");
    }
  }
  for (int i = 0; i < file.schema->num_fields(); ++i) {
    if (std::ranges::count(positions, i) != 1) {
      refuse(file.schema->field(i)->name(), "is not in " + first_file + ", or not as often");
    }
  }
  shared.schema = arrow::schema(fields, shared.schema->metadata());
}

std::vector<Chunks> conform(const ArrowTable& table, const Schema& shared) {
  std::vector<Chunks> columns;
  for (const int position : positions_in(table->schema(), shared)) {
    if (position < 0) throw std::runtime_error("it changed while it was being read");
    const auto& field = shared->field(static_cast<int>(columns.size()));
    Chunks column = table->column(position);
    try {
      if (!column->type()->Equals(field->type())) column = cast(column, field->type());
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error("its column " + in_quotes(field->name()) + " does not fit " +
                               field->type()->ToString() +
                               ", which other files need: " + failure.what());
    }
    columns.push_back(column);
  }
  return columns;
}

ArrowTable partition_columns(std::span<const Listed> files, const Schema& stored,
                             const Request& request, bool typed) {
  std::vector<std::string> taken = stored->field_names();
  arrow::FieldVector fields;
  std::vector<Chunks> columns;
  for (const std::string& key : request.in_folder_names) {
    if (has(taken, key) || !request.needs(key)) continue;
    taken.push_back(key);
    Chunks values = values_of(key, files);
    if (typed && !has(request.compared, key)) {
      Evidence unused;
      const Chunks inferred = infer_type(values, {.evidence = &unused});
      const auto type = inferred->type()->id();
      if (arrow::is_integer(type) || arrow::is_date(type)) values = inferred;
    }
    fields.push_back(arrow::field(key, values->type()));
    columns.push_back(values);
  }
  return arrow::Table::Make(arrow::schema(fields), columns, std::ssize(files));
}

}  // namespace asofx::cli

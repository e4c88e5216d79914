#include "cli/support/columns.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>
#include <arrow/compute/initialize.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <stdexcept>

#include "cli/support/failure.hpp"

namespace asofx::cli {
namespace {

namespace compute = arrow::compute;

/// Registering the kernels takes milliseconds, which a join of typed files does without.
arrow::Datum call(const std::string& function, const std::vector<arrow::Datum>& arguments,
                  const compute::FunctionOptions* options = nullptr) {
  static const arrow::Status registered = compute::Initialize();
  check(registered);
  return unwrap(compute::CallFunction(function, arguments, options));
}

std::vector<std::string> call_on_texts(const std::string& function,
                                       const std::vector<std::string>& texts,
                                       const compute::FunctionOptions* options) {
  arrow::LargeStringBuilder builder;
  check(builder.AppendValues(texts));
  const arrow::LargeStringArray made(call(function, {unwrap(builder.Finish())}, options).array());
  std::vector<std::string> result;
  result.reserve(texts.size());
  for (std::int64_t i = 0; i < made.length(); ++i) result.push_back(made.GetString(i));
  return result;
}

}  // namespace

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

Table to_library(const ArrowTable& table) {
  ArrowArrayStream stream{};
  check(arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(table), &stream));
  return Table::from_arrow(&stream);
}

ArrowTable to_arrow(const Table& table) {
  ArrowArrayStream stream{};
  table.to_arrow(&stream);
  return unwrap(unwrap(arrow::ImportRecordBatchReader(&stream))->ToTable());
}

ArrowTable concatenate(const std::vector<ArrowTable>& tables) {
  return tables.size() == 1 ? tables.front() : unwrap(arrow::ConcatenateTables(tables));
}

ArrowTable empty_table(const Schema& schema) {
  std::vector<Chunks> columns;
  for (const auto& field : schema->fields()) columns.push_back(nulls(0, field->type()));
  return arrow::Table::Make(schema, columns);
}

Schema select_fields(const Schema& schema, const std::vector<int>& numbers) {
  arrow::FieldVector fields;
  for (const int number : numbers) fields.push_back(schema->field(number));
  return arrow::schema(fields, schema->metadata());
}

std::int64_t bytes_of(const ArrowTable& table) { return arrow::util::TotalBufferSize(*table); }

Type value_type(const Type& type) {
  const auto* dictionary = dynamic_cast<const arrow::DictionaryType*>(type.get());
  return dictionary != nullptr ? dictionary->value_type() : type;
}

Type value_type(const Chunks& column) { return value_type(column->type()); }

Chunks decoded(const Chunks& column) { return cast(column, value_type(column)); }

bool is_text(const Type& type) {
  return arrow::is_string(type->id()) || type->id() == arrow::Type::STRING_VIEW;
}

Chunks nulls(std::int64_t length, const Type& type) {
  return std::make_shared<arrow::ChunkedArray>(unwrap(arrow::MakeArrayOfNull(type, length)));
}

Chunks cast(const Chunks& column, const Type& type) {
  return unwrap(compute::Cast(column, type)).chunked_array();
}

Chunks assume_zone(const Chunks& naive_times, const std::string& zone) {
  const compute::AssumeTimezoneOptions options(zone);
  return call("assume_timezone", {naive_times}, &options).chunked_array();
}

ArrowTable keep_rows(const ArrowTable& table, const std::vector<bool>& keep) {
  arrow::BooleanBuilder mask;
  check(mask.AppendValues(keep));
  return call("filter", {table, unwrap(mask.Finish())}).table();
}

std::vector<std::string> lower_case(const std::vector<std::string>& texts) {
  return call_on_texts("utf8_lower", texts, nullptr);
}

std::vector<std::string> decomposed(const std::vector<std::string>& texts) {
  const compute::Utf8NormalizeOptions options(compute::Utf8NormalizeOptions::NFD);
  return call_on_texts("utf8_normalize", texts, &options);
}

std::string show_value(const Chunks& column, std::int64_t row) {
  return unwrap(column->GetScalar(row))->ToString();
}

std::int64_t first_refused_row(const Chunks& column,
                               const std::function<Chunks(const Chunks&)>& convert) {
  std::int64_t begin = 0;
  for (std::int64_t end = column->length(); end - begin > 1;) {
    const std::int64_t half = (end - begin) / 2;
    try {
      convert(column->Slice(begin, half));
      begin += half;
    } catch (const std::runtime_error&) {
      end = begin + half;
    }
  }
  return begin;
}

}  // namespace asofx::cli

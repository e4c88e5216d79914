#include "cli/support/types.hpp"

#include <arrow/extension_type.h>

#include <algorithm>

namespace asofx::cli {
namespace {

Type storage_of(const Type& type) {
  const auto* extension = dynamic_cast<const arrow::ExtensionType*>(type.get());
  return extension != nullptr ? extension->storage_type() : type;
}

arrow::FieldVector rewrite(arrow::FieldVector fields,
                           const std::function<Type(const Type&)>& rule) {
  for (auto& field : fields) field = field->WithType(cli::rewrite(field->type(), rule));
  return fields;
}

Type with_fields(const Type& type, const arrow::FieldVector& fields) {
  switch (type->id()) {
    case arrow::Type::STRUCT:
      return arrow::struct_(fields);
    case arrow::Type::LIST:
      return arrow::list(fields[0]);
    case arrow::Type::LARGE_LIST:
      return arrow::large_list(fields[0]);
    case arrow::Type::LIST_VIEW:
      return arrow::list_view(fields[0]);
    case arrow::Type::LARGE_LIST_VIEW:
      return arrow::large_list_view(fields[0]);
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(
          fields[0], dynamic_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(
          fields[0], dynamic_cast<const arrow::MapType&>(*type).keys_sorted());
    default:
      return type;
  }
}

}  // namespace

bool contains(const Type& type, const std::function<bool(const arrow::DataType&)>& test) {
  const Type storage = storage_of(type);
  return test(*storage) || std::ranges::any_of(storage->fields(), [&](const auto& field) {
           return contains(field->type(), test);
         });
}

Type rewrite(const Type& type, const std::function<Type(const Type&)>& rule) {
  const Type storage = storage_of(type);
  const Type rewritten = rule(with_fields(storage, rewrite(storage->fields(), rule)));
  return rewritten->Equals(storage) ? type : rewritten;
}

Schema rewrite(const Schema& schema, const std::function<Type(const Type&)>& rule) {
  return arrow::schema(rewrite(schema->fields(), rule), schema->metadata());
}

}  // namespace asofx::cli

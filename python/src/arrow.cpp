// Columns and tables, in and out through the Arrow PyCapsule interface.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace asofx::python {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";

template <class Struct>
Struct* unwrap(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<Struct*>(pointer);
}

template <class Data>
Data import_array(nb::handle source) {
  const nb::object capsules = source.attr("__arrow_c_array__")();
  auto* schema = unwrap<ArrowSchema>(capsules[0], "arrow_schema");
  auto* array = unwrap<ArrowArray>(capsules[1], "arrow_array");
  return without_gil([&] { return Data::from_arrow(schema, array); });
}

/// Reads without the interpreter lock: a producer may wait for threads of its own that need it.
template <class Data>
Data import_arrow(nb::handle source) {
  if (const nb::object method = nb::getattr(source, "__arrow_c_stream__", nb::none());
      !method.is_none()) {
    const nb::object capsule = method();
    auto* stream = unwrap<ArrowArrayStream>(capsule, kStreamCapsule);
    return without_gil([&] { return Data::from_arrow(stream); });
  }
  return import_array<Data>(source);
}

/// The protocol lets a producer ignore the requested schema.
template <class Data>
nb::capsule export_arrow(const Data& data, nb::handle /*requested_schema*/) {
  using Stream = Exported<ArrowArrayStream>;
  auto stream = std::make_unique<Stream>();
  data.to_arrow(stream.get());
  return {stream.release(), kStreamCapsule,
          [](void* pointer) noexcept { delete static_cast<Stream*>(pointer); }};
}

template <class Data>
void bind_protocol(nb::class_<Data>& type) {
  type.def_static("from_arrow", import_arrow<Data>);
  type.def("__arrow_c_stream__", export_arrow<Data>,
           nb::arg("requested_schema").none() = nb::none());
}

Table table_of(const nb::list& names, const nb::list& columns) {
  std::vector<NamedColumn> named;
  named.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    named.push_back({std::string(utf8_of(names[i])), nb::cast<Column>(columns[i])});
  }
  return Table(std::move(named));
}

template <auto kMember>
nb::list list_of(const Table& table) {
  nb::list items;
  for (const NamedColumn& column : table.columns()) items.append(column.*kMember);
  return items;
}

}  // namespace

void bind_arrow(nb::class_<Column>& column, nb::class_<Table>& table) {
  bind_protocol(column);
  column.def_static("nulls", [](std::int64_t length) { return Column::view("n", length, {}); });
  column.def("__len__", &Column::size);

  bind_protocol(table);
  table.def_static("from_batch", import_array<Table>);
  table.def_static("of", table_of);
  table.def_prop_ro("column_names", list_of<&NamedColumn::name>);
  table.def_prop_ro("columns", list_of<&NamedColumn::column>);
  table.def("__len__", &Table::rows);
  table.def("__repr__", [](const Table& self) {
    return nb::str("<asofx.Table of {} rows: {}>")
        .format(self.rows(), list_of<&NamedColumn::name>(self));
  });
}

}  // namespace asofx::python

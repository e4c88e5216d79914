// The extension module `asofx._core`. Its interface is described in asofx/_core.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <exception>
#include <optional>
#include <string_view>

#include "asofx/asofx.hpp"
#include "bindings.hpp"

namespace asofx::python {
namespace {

const char* exception_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_option:
      return "OptionError";
    case ErrorCode::missing_column:
    case ErrorCode::name_clash:
      return "ColumnError";
    case ErrorCode::type_mismatch:
      return "TypeMismatchError";
    case ErrorCode::null_key:
      return "NullKeyError";
    case ErrorCode::out_of_range:
      return "OutOfRangeError";
    case ErrorCode::unsorted:
      return "UnsortedError";
    case ErrorCode::ambiguous:
      return "AmbiguousMatchError";
    case ErrorCode::too_few_matches:
      return "TooFewMatchesError";
    case ErrorCode::late_row:
      return "LateRowError";
    case ErrorCode::state_limit:
      return "StateLimitError";
    case ErrorCode::bad_checkpoint:
      return "CheckpointError";
    case ErrorCode::invalid_data:
    case ErrorCode::interrupted:
      break;
  }
  return "Error";
}

/// Messages quote the input, which need not be UTF-8.
nb::object to_str(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const Place& place = error.place();
    std::optional<std::string_view> side;
    if (place.side) side = *place.side == Side::left ? "left" : "right";
    const nb::object type =
        nb::module_::import_("asofx._errors").attr(exception_name(error.code()));
    const nb::object column = place.column.empty() ? nb::none() : to_str(place.column);
    PyErr_SetObject(type.ptr(),
                    type(to_str(error.what()), side, column, place.row, place.table).ptr());
  }
}

void bind_system(nb::module_& module) {
  module.def("version", version);
  module.def("set_cache_limit", set_cache_limit, nb::arg("bytes"),
             "Limit the freed memory that is kept for later joins; 0 keeps none.");
  module.def("instruction_sets", [] {
    nb::list names;
    for (const std::string_view name : instruction_sets()) names.append(name);
    return names;
  });
}

}  // namespace
}  // namespace asofx::python

NB_MODULE(_core, module) {
  namespace python = asofx::python;
  nanobind::register_exception_translator(python::raise_in_python);
  nanobind::class_<asofx::Column> column(module, "Column");
  nanobind::class_<asofx::Table> table(
      module, "Table",
      "An immutable table that any reader of Arrow streams takes, many times over.");
  python::bind_system(module);
  python::bind_options(module);
  python::bind_arrow(column, table);
  python::bind_numpy(column);
  python::bind_calls(module);
  python::bind_merger(module);
  python::bind_stream(module);
  python::bind_window(module);
  python::bind_audit(module);
  python::bind_carry(module);
}

// `match`, `join` and `Index`.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "asofx/asofx.hpp"
#include "bindings.hpp"
#include "numpy.hpp"

namespace asofx::python {
namespace {

/// Overloads of `match` and `join` for one kind of right side.
template <class RightKeys, class RightTable>
void bind_verbs(nb::module_& module) {
  const auto def = [&](const char* name, auto function) {
    module.def(name, function, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  };
  def("match",
      [](const Keys& left, const RightKeys& right, const nb::dict& keywords, Report* report) {
        const Rows rows = run(
            keywords, [&](const Options& options) { return match(left, right, options, report); });
        return to_numpy(rows.data(), rows.size(), rows);
      });
  def("join",
      [](const Table& left, const RightTable& right, const nb::dict& keywords, Report* report) {
        return run(keywords,
                   [&](const Options& options) { return join(left, right, options, report); });
      });
}

/// Takes a tuple of a table or index, its keywords and its report (or `None`) for each right side.
Table join_all(const Table& left, const nb::list& sides) {
  std::vector<Right> rights;
  rights.reserve(sides.size());
  for (const nb::handle side : sides) {
    const nb::object table = side[0];
    const Options options = to_options(nb::cast<nb::dict>(side[1]));
    rights.push_back(nb::isinstance<Index>(table) ? Right{nb::cast<Index>(table), options}
                                                  : Right{nb::cast<Table>(table), options});
  }
  std::vector<Report> reports(rights.size());
  Table joined = run(nb::dict(), [&](const Options& polling) {
    for (Right& right : rights) right.options.interrupted = polling.interrupted;
    return join(left, rights, reports);
  });
  for (std::size_t i = 0; i < reports.size(); ++i) {
    if (auto* report = nb::cast<Report*>(sides[i][2])) *report = reports[i];
  }
  return joined;
}

void construct_keys(Keys* self, const Column& on, std::vector<Column> by,
                    std::optional<Column> known_at, std::optional<Column> available_on,
                    std::optional<Column> revision, std::vector<Column> skip_nulls) {
  new (self) Keys(on, std::move(by));
  self->known_at = std::move(known_at);
  self->available_on = std::move(available_on);
  self->revision = std::move(revision);
  self->skip_nulls = std::move(skip_nulls);
}

template <class Source>
void construct_index(Index* self, const Source& right, const nb::dict& keywords) {
  new (self) Index(run(keywords, [&](const Options& options) { return Index(right, options); }));
}

std::optional<std::int64_t> find(const Index& index, nb::handle key, const nb::list& entity,
                                 const nb::dict& keywords, const nb::tuple& known_at) {
  std::vector<Value> values;
  values.reserve(entity.size());
  for (const nb::handle part : entity) values.push_back(to_value(part));
  const Value clock = known_at.empty() ? Value(std::nullopt) : to_value(known_at[0]);
  const std::int64_t row =
      index.find(to_value(key), values, to_options(keywords), known_at.empty() ? nullptr : &clock);
  return row == kNoMatch ? std::nullopt : std::optional(row);
}

void bind_report(nb::module_& module) {
  nb::class_<Report>(module, "Report", "How a call ran. Pass one as `report=` to have it filled.")
      .def(nb::init<>())
      .def_prop_ro("strategy", [](const Report& self) { return to_string(self.strategy); })
      .def_ro("instruction_set", &Report::instruction_set)
      .def_ro("threads", &Report::threads)
      .def_ro("left_rows", &Report::left_rows)
      .def_ro("right_rows", &Report::right_rows)
      .def_ro("matched", &Report::matched)
      .def("__repr__", [](nb::handle self) {
        return nb::str(
                   "Report(strategy={0.strategy!r}, instruction_set={0.instruction_set!r}, "
                   "threads={0.threads}, left_rows={0.left_rows}, right_rows={0.right_rows}, "
                   "matched={0.matched})")
            .format(self);
      });
}

}  // namespace

Value to_value(nb::handle object) {
  if (object.is_none()) return std::nullopt;
  if (nb::isinstance<nb::str>(object)) return utf8_of(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::bytes bytes; nb::try_cast(object, bytes)) {
    return std::string_view(bytes.c_str(), bytes.size());
  }
  if (nb::isinstance<nb::tuple>(object)) {
    const auto bits = nb::cast<std::int64_t>(object[1]);
    return {nb::cast<std::string_view>(object[0]), &bits, sizeof bits};
  }
  if (std::int64_t integer = 0; nb::try_cast(object, integer)) return integer;
  if (std::uint64_t integer = 0; nb::try_cast(object, integer)) return integer;
  throw Error(ErrorCode::out_of_range, "an integer does not fit 64 bits", {.side = Side::left});
}

void bind_calls(nb::module_& module) {
  bind_report(module);
  nb::class_<Keys>(module, "Keys")
      .def("__init__", construct_keys, nb::arg(), nb::arg(), nb::arg("known_at") = nb::none(),
           nb::arg("available_on") = nb::none(), nb::arg("revision") = nb::none(),
           nb::arg("skip_nulls") = nb::tuple());
  nb::class_<Index>(module, "Index")
      .def("__init__", construct_index<Table>)
      .def("__init__", construct_index<Keys>)
      .def("find", find, nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("__len__", &Index::rows);
  bind_verbs<Keys, Table>(module);
  bind_verbs<Index, Index>(module);
  module.def("join_all", join_all);
}

}  // namespace asofx::python

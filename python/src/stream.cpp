// The core of `Stream`. Its one caller keeps other threads out while the interpreter lock is off.

#include "asofx/stream.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace asofx::python {
namespace {

/// A right table's number; empty for the left.
using Input = std::optional<std::size_t>;

void construct_stream(Stream* self, const nb::list& joins, const nb::dict& keywords) {
  StreamOptions own;
  to_options(keywords, [&](Options&, std::string_view name, std::span<const std::string> values) {
    if (values.size() != 1)
      throw Error(ErrorCode::invalid_option, std::string(name) + " takes one value");
    set_option(own, name, values[0]);
  });
  std::vector<Options> parsed;
  for (const nb::handle join : joins) parsed.push_back(to_options(nb::cast<nb::dict>(join)));
  new (self) Stream(parsed, own);
}

/// The options that are set, as text that `to_options` takes.
template <class AnyOptions>
nb::dict to_keywords(const AnyOptions& options, std::span<const OptionInfo> known) {
  nb::dict keywords;
  for (const OptionInfo& option : known) {
    const std::vector<std::string> values = get_option(options, option.name);
    const bool is_list = option.kind == OptionInfo::Kind::list;
    if (!values.empty() && (is_list || !values[0].empty()))
      keywords[nb::cast(option.name)] = is_list ? nb::cast(values) : nb::cast(values[0]);
  }
  return keywords;
}

nb::list joins_of(const Stream& stream) {
  nb::list joins;
  for (const Options& options : stream.joins()) {
    const nb::dict keywords = to_keywords(options, option_list());
    if (options.columns) keywords["columns"] = *options.columns;
    joins.append(keywords);
  }
  return joins;
}

nb::tuple stats_of(const Stream& stream) {
  const auto counts = [](const InputStats& input) {
    return nb::make_tuple(input.rows, input.late, input.held, input.matched, input.finished);
  };
  const StreamStats stats = stream.stats();
  nb::list rights;
  for (const InputStats& right : stats.rights) rights.append(counts(right));
  return nb::make_tuple(counts(stats.left), rights, stats.state_bytes);
}

}  // namespace

void bind_stream(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Stream>(module, "Stream")
      .def("__init__", construct_stream)
      .def(
          "push",
          [](Stream& self, const Table& batch, Input right) {
            right ? self.push_right(batch, *right) : self.push_left(batch);
          },
          nb::arg(), nb::arg().none(), unlocked)
      .def(
          "advance",
          [](Stream& self, nb::handle watermark, Input right) {
            const Value value = to_value(watermark);
            right ? self.advance_right(value, *right) : self.advance_left(value);
          },
          nb::arg().none(), nb::arg().none())
      .def(
          "advance_all",
          [](Stream& self, nb::handle watermark) { self.advance(to_value(watermark)); },
          nb::arg().none())
      .def(
          "finish",
          [](Stream& self, Input right) { right ? self.finish_right(*right) : self.finish_left(); },
          nb::arg().none())
      .def("finish_all", &Stream::finish)
      .def("take", &Stream::take, unlocked)
      .def("waiting_for", &Stream::waiting_for, unlocked)
      .def("set_max_state_bytes", &Stream::set_max_state_bytes)
      .def("stats", stats_of)
      .def_prop_ro("joins", joins_of)
      .def_prop_ro(
          "options",
          [](const Stream& self) { return to_keywords(self.options(), stream_option_list()); })
      .def("save", save_with_note<Stream>)
      .def_static("restore", restore_with_note<Stream>);
}

}  // namespace asofx::python

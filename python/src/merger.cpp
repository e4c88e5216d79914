// The core of `AsofMerger`. Python keeps the state between calls, since values may be its objects.

#include "asofx/merger.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace asofx::python {
namespace {

using Matrix = nb::ndarray<const std::int64_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

void construct_merger(AsofMerger* self, const nb::dict& options, std::vector<Group> fill,
                      std::size_t positions, std::vector<HeldRows> held) {
  new (self) AsofMerger(
      {.on = std::string(utf8_of(nb::str(options["on"]))),
       .n_dfs_per_group = nb::cast<std::optional<std::size_t>>(options["n_dfs_per_group"]),
       .prefixes = nb::cast<std::vector<std::vector<std::string>>>(options["prefixes"]),
       .allow_exact_matches = nb::cast<std::vector<bool>>(options["allow_exact_matches"]),
       .n_prev = nb::cast<std::vector<int>>(options["n_prev"]),
       .n_prev_suffix_start = nb::cast<std::int32_t>(options["n_prev_suffix_start"]),
       .fill_values_init = std::move(fill),
       .order_by_type = false},  // pandas' dtypes, not Arrow's, decide the order.
      {.positions = positions, .frames = std::move(held)});
}

std::pair<Table, std::vector<HeldRows>> merge(AsofMerger& merger, const Column& main,
                                              const std::vector<Group>& groups,
                                              const std::optional<Matrix>& matrix,
                                              const nb::dict& keywords) {
  Table result = run(keywords, [&](const Options& options) {
    if (!matrix) return merger.merge(main, groups.at(0), options);
    return merger.merge(main, groups, {{matrix->data(), matrix->size()}, matrix->shape(1)},
                        options);
  });
  return {std::move(result), merger.state().frames};
}

/// As `construct_merger` takes them.
nb::dict options_of(const AsofMerger& merger) {
  const MergerOptions& options = merger.options();
  nb::dict found;
  found["on"] = options.on;
  found["n_dfs_per_group"] = options.n_dfs_per_group;
  found["prefixes"] = options.prefixes;
  found["allow_exact_matches"] = options.allow_exact_matches;
  found["n_prev"] = options.n_prev;
  found["n_prev_suffix_start"] = options.n_prev_suffix_start;
  return found;
}

}  // namespace

void bind_merger(nb::module_& module) {
  nb::class_<HeldRows>(module, "HeldRows")
      .def(nb::init<Table, std::vector<std::int64_t>, std::vector<bool>>())
      .def_ro("rows", &HeldRows::rows)
      .def_ro("counts", &HeldRows::counts)
      .def_ro("dropped", &HeldRows::dropped);
  nb::class_<AsofMerger>(module, "Merger")
      .def("__init__", construct_merger)
      .def("merge", merge, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def_prop_ro("options", options_of)
      .def_prop_ro("positions", [](const AsofMerger& self) { return self.state().positions; })
      .def_prop_ro("held", [](const AsofMerger& self) { return self.state().frames; })
      .def("save", save_with_note<const AsofMerger>)
      .def_static("restore", restore_with_note<AsofMerger>);
}

}  // namespace asofx::python

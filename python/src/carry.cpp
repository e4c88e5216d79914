// `carry`.

#include "asofx/carry.hpp"

#include <nanobind/nanobind.h>

#include "bindings.hpp"
#include "numpy.hpp"

namespace asofx::python {

void bind_carry(nb::module_& module) {
  module.def("carry", [](const Table& right, const nb::tuple& ends, const nb::dict& keywords) {
    const LeftRange left{.first = to_value(ends[0]),
                         .last = to_value(ends[1]),
                         .known_from = to_value(ends[2]),
                         .known_until = to_value(ends[3])};
    const Rows rows =
        run(keywords, [&](const Options& options) { return carry(right, left, options); });
    return to_numpy(rows.data(), rows.size(), rows);
  });
}

}  // namespace asofx::python

#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "asofx/checkpoint.hpp"
#include "asofx/error.hpp"
#include "asofx/options.hpp"
#include "asofx/stream.hpp"
#include "asofx/table.hpp"

namespace asofx::python {

namespace nb = nanobind;

/// Lets other Python threads run during `work`, which must not touch Python objects.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// One of the Arrow C interface's structs, released with this object unless a consumer took it.
template <class Struct>
struct Exported : Struct {
  Exported() : Struct{} {}
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    if (this->release != nullptr) this->release(this);
  }
};

/// Borrows the UTF-8 of a `str`. A lone surrogate raises Python's error.
inline std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

/// Takes a keyword in place of `set_option`, for a call that has options of its own.
using SetOption = std::function<void(Options&, std::string_view, std::span<const std::string>)>;

/// Options from keyword arguments. `None` leaves an option at its default.
Options to_options(const nb::dict& keywords, const SetOption& set = {});

/// Runs `call(options)` without the interpreter lock. If a signal handler raises meanwhile, as
/// Ctrl-C's does, the call ends with that exception.
template <class Call>
auto run(Options options, const Call& call) {
  std::exception_ptr raised;
  options.interrupted = [&raised] {
    const nb::gil_scoped_acquire held;
    if (!raised && PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nb::python_error());
    return raised != nullptr;
  };
  try {
    auto result = without_gil([&] { return call(options); });
    if (!raised) return result;
  } catch (const Error&) {
    if (!raised) throw;
  }
  std::rethrow_exception(raised);
}

template <class Call>
auto run(const nb::dict& keywords, const Call& call) {
  return run(to_options(keywords), call);
}

inline std::string_view bytes_in(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// The checkpoint of a stream or a merger, with a note.
template <class Saved>
nb::bytes save_with_note(Saved& saved, const nb::bytes& note) {
  const std::string_view text = bytes_in(note);
  const std::string checkpoint = without_gil([&] { return with_note(saved.save(), text); });
  return nb::bytes(checkpoint.data(), checkpoint.size());
}

/// The stream or merger of a checkpoint, and its note.
template <class Saved>
nb::tuple restore_with_note(const nb::bytes& checkpoint) {
  const std::string_view bytes = bytes_in(checkpoint);
  std::string_view note;
  Saved saved = without_gil([&] {
    note = note_of(bytes);
    // Only a merger refuses a note, and removing it takes a copy.
    if constexpr (std::is_same_v<Saved, Stream>) return Saved::restore(bytes);
    return Saved::restore(with_note(std::string(bytes), ""));
  });
  return nb::make_tuple(std::move(saved), nb::bytes(note.data(), note.size()));
}

/// Takes what `asofx._scalars.to_value` gives, and borrows from it.
Value to_value(nb::handle object);

void bind_options(nb::module_& module);
void bind_arrow(nb::class_<Column>& column, nb::class_<Table>& table);
void bind_numpy(nb::class_<Column>& column);
void bind_calls(nb::module_& module);
void bind_merger(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_window(nb::module_& module);
void bind_audit(nb::module_& module);
void bind_carry(nb::module_& module);

}  // namespace asofx::python

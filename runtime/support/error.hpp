#pragma once

#include <string>
#include <utility>

#include "asofx/error.hpp"

namespace asofx::detail {

/// The message without its place.
std::string cause_of(const Error& error);

/// The same error at another place.
inline Error placed(const Error& error, Place place) {
  return {error.code(), cause_of(error), std::move(place)};
}

/// Calls step(). If there are several right tables, an error says that it is about this one.
template <class Step>
decltype(auto) about_table(std::size_t table, std::size_t tables, Step&& step) {
  try {
    return step();
  } catch (const Error& error) {
    if (tables == 1) throw;
    Place place = error.place();
    place.table = table;
    throw placed(error, std::move(place));
  }
}

}  // namespace asofx::detail

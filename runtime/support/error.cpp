#include "runtime/support/error.hpp"

#include <functional>
#include <utility>
#include <vector>

#include "runtime/support/text.hpp"

namespace asofx {
namespace {

/// Such as `left column "t", row 5: `.
std::string describe(const Place& place) {
  std::vector<std::string> parts;
  if (place.table) parts.push_back(detail::concat("right table ", *place.table));
  std::string side;
  if (place.side) side = place.side == Side::left ? "left " : "right ";
  if (!place.column.empty()) {
    parts.push_back(detail::concat(side, "column ", detail::quote(place.column)));
  } else if (place.side) {
    parts.push_back(side + "side");
  }
  if (place.row) parts.push_back(detail::concat("row ", *place.row));
  return parts.empty() ? "" : detail::list_names(parts, ", ", std::identity()) + ": ";
}

}  // namespace

Error::Error(ErrorCode code, const std::string& cause_and_remedy, Place place)
    : std::runtime_error(describe(place) + cause_and_remedy),
      code_(code),
      place_(std::move(place)) {}

std::string detail::cause_of(const Error& error) {
  return error.what() + describe(error.place()).size();
}

}  // namespace asofx

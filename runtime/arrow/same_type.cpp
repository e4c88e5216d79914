#include "runtime/arrow/same_type.hpp"

#include <algorithm>

#include "runtime/arrow/array.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {

// NOLINTBEGIN(misc-no-recursion)
bool is_same_type(const Type& one, const Type& other) {
  const auto is_same_child = [&](const Type& child, const Type& its_like) {
    return child.flags == its_like.flags && is_same_type(child, its_like) &&
           (one.layout != Layout::structure || child.name == its_like.name);
  };
  return one.format == other.format && one.extension() == other.extension() &&
         std::ranges::equal(one.children, other.children, is_same_child) &&
         (one.dictionary && other.dictionary ? is_same_type(*one.dictionary, *other.dictionary)
                                             : one.dictionary == other.dictionary);
}
// NOLINTEND(misc-no-recursion)

void require_type(const Column& column, const NamedColumn& expected, Side side,
                  std::string_view whose) {
  if (is_same_type(column.data().type, expected.column.data().type)) return;
  const auto describe = [](const Column& of) {
    const Type& type = of.data().type;
    return concat(type.dictionary ? "a dictionary of " : "", type_name(type.value_type().format));
  };
  const std::string found = describe(column);
  const std::string wanted = describe(expected.column);
  throw Error(ErrorCode::type_mismatch,
              concat("it is ", found, ", but ", whose, " is ", found == wanted ? "another " : "",
                     wanted, "; cast it"),
              {.side = side, .column = expected.name});
}

}  // namespace asofx::detail

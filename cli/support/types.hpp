#pragma once

// Types that lie within others: in lists, maps, structs and the storage of extensions.

#include <functional>

#include "cli/support/columns.hpp"

namespace asofx::cli {

/// Whether the type, or one at any depth within it, passes the test.
bool contains(const Type& type, const std::function<bool(const arrow::DataType&)>& test);

/// The type with `rule` applied at every depth, innermost first. An extension whose storage changes
/// gives way to that storage.
Type rewrite(const Type& type, const std::function<Type(const Type&)>& rule);
Schema rewrite(const Schema& schema, const std::function<Type(const Type&)>& rule);

}  // namespace asofx::cli
